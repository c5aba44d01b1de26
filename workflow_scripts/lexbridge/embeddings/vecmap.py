"""Unsupervised VecMap (Artetxe, Labaka and Agirre 2018): an orthogonal map from no dictionary."""

import logging

import numpy as np

from lexbridge.embeddings.mappings import Spaces, procrustes
from lexbridge.evaluation.neighbours import centred, cosine_blocks, top_mean
from lexbridge.progress import bar
from lexbridge.settings.methods import VecmapSettings

log = logging.getLogger(__name__)

_LEAST_GAIN = 1e-6
_BLOCK_ROWS = 256  # a block of cosines is read several times, so it should stay in the cache


def vecmap(spaces: Spaces, settings: VecmapSettings, seed: int) -> np.ndarray:
    """The map with the highest mean best cosine, of one search for each of `seed_words`."""
    source, target = spaces.source, spaces.target
    counts = np.unique(np.minimum(settings.seed_words, min(len(source), len(target))))
    searches = []
    with bar(len(counts)) as advance:
        for count in counts:
            searches.append(_search(source, target, count, settings, seed))
            advance()
    return max(searches, key=lambda search: search[0])[1]


def _search(
    source: np.ndarray, target: np.ndarray, count: int, settings: VecmapSettings, seed: int
) -> tuple[float, np.ndarray]:
    """Alternate between Procrustes and a dictionary, which is first guessed among `count` words.

    Each score is kept with a probability that doubles whenever the mean best cosine stalls; a
    stall at 1 ends the search.
    """
    rng, share = np.random.default_rng(seed), settings.first_share
    profiles = _profiles(source[:count]), _profiles(target[:count])
    rows, columns, _ = _induce(*profiles, settings.neighbours, 1, rng)
    mapping = procrustes(source[rows], target[columns])  # of words that may lie beyond `words`
    source, target = source[: settings.words], target[: settings.words]
    best, stalled = -np.inf, 0
    while True:
        rows, columns, fit = _induce(source @ mapping, target, settings.neighbours, share, rng)
        best, stalled = (fit, 0) if fit > best + _LEAST_GAIN else (best, stalled + 1)
        if stalled >= settings.patience:
            if share >= 1:
                log.info("from %d seed words: mean best cosine %.4f", count, fit)
                return fit, mapping
            share, stalled = min(1, 2 * share), 0
        mapping = procrustes(source[rows], target[columns])


def _profiles(vectors: np.ndarray) -> np.ndarray:
    """Each word's sorted similarities to the others: the same under any rotation or reordering."""
    left, values, _ = np.linalg.svd(vectors, full_matrices=False)
    return centred(np.sort((left * values) @ left.T, axis=1))


def _induce(
    source: np.ndarray, target: np.ndarray, k: int, share: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, float]:
    """Every word's match by CSLS, both ways, as paired row numbers; and the mean best cosine."""
    ways = [(source, target, _BLOCK_ROWS), (target, source, _BLOCK_ROWS)]
    hubness = [np.concatenate([top_mean(b, k) for b in cosine_blocks(*way)]) for way in ways]
    matches, fits = [], []
    for way, penalty in zip(ways, reversed(hubness), strict=True):
        chosen, highest = [], []
        for block in cosine_blocks(*way):
            highest.append(block.max(axis=1))
            block -= penalty / 2
            if share < 1:
                block *= rng.integers(2**16, size=block.shape, dtype=np.uint16) < share * 2**16
            chosen.append(block.argmax(axis=1))
        matches.append(np.concatenate(chosen))
        fits.append(np.concatenate(highest).mean())
    rows = np.concatenate([np.arange(len(source)), matches[1]])
    return rows, np.concatenate([matches[0], np.arange(len(target))]), float(np.mean(fits))
