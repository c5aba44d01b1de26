"""Linear maps from one language's vectors to another's.

Procrustes and RCSLS learn from a dictionary, and VecMap from none.
"""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from lexbridge.evaluation.neighbours import centred, cosine_blocks, nearest, top_mean
from lexbridge.progress import bar
from lexbridge.settings.methods import ProcrustesSettings, RcslsSettings, VecmapSettings

log = logging.getLogger(__name__)

_LEAST_GAIN = 1e-6  # in VecMap's mean best cosine, for a step to count as progress
_BLOCK_ROWS = 256  # a block of cosines is read several times, so it should stay in the cache


@dataclass(frozen=True)
class Spaces:
    """What a mapping learns from. The vectors have length 1, and frequent words come first."""

    source: np.ndarray  # [source words, size]
    target: np.ndarray  # [target words, size]
    pairs: np.ndarray  # [n, 2]: the rows of known translations; none for an unsupervised method
    dev_retrieval: Callable[[np.ndarray], float]  # scores a map on held-out sentences

    def pairs_of_first(self, words: int) -> np.ndarray:
        """The pairs of so many of the most frequent source words."""
        return self.pairs[np.isin(self.pairs[:, 0], np.unique(self.pairs[:, 0])[:words])]


def fit_procrustes(spaces: Spaces, settings: ProcrustesSettings, seed: int) -> np.ndarray:
    pairs = spaces.pairs_of_first(settings.dictionary_words)
    return procrustes(spaces.source[pairs[:, 0]], spaces.target[pairs[:, 1]])


def procrustes(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The orthogonal W that brings `source @ W` closest to `target`."""
    left, _, right = np.linalg.svd((source.T @ target).astype(np.float64), full_matrices=False)
    return (left @ right).astype(np.float32)


def fit_rcsls(spaces: Spaces, settings: RcslsSettings, seed: int) -> np.ndarray:
    """The map, of those after each step, with the best dev sentence retrieval."""
    pairs = spaces.pairs_of_first(settings.dictionary_words)
    descent = settings.neighbours, settings.learning_rate, settings.steps
    tried = []
    for mapping, loss in rcsls(spaces.source, spaces.target, pairs, *descent):
        score = spaces.dev_retrieval(mapping)
        log.info("loss %.4f, dev retrieval %.1f%%", loss, score)
        tried.append((score, mapping))
    steps = tried[1:] or tried  # the Procrustes start counts only if no step lowered the loss
    _, best = max(steps, key=lambda step: step[0])
    return best


def rcsls(
    source: np.ndarray, target: np.ndarray, pairs: np.ndarray, k: int, rate: float, iterations: int
) -> Iterator[tuple[np.ndarray, float]]:
    """RCSLS (Joulin et al. 2018): a linear map R trained on the score that it is tested by.

    Yields R and its loss at the Procrustes start, and after each step that lowers the loss.
    The vectors have length 1, and `pairs` [n, 2] has their row numbers. R is not constrained.
    A step that raises the loss is undone, and halves the rate.
    """
    mapping = procrustes(source[pairs[:, 0]], target[pairs[:, 1]])
    loss, gradient = loss_and_gradient(mapping, source, target, pairs, k)
    yield mapping, loss
    for _ in range(iterations):
        tried = mapping - rate * gradient
        new_loss, new_gradient = loss_and_gradient(tried, source, target, pairs, k)
        if new_loss < loss:
            mapping, loss, gradient = tried, new_loss, new_gradient
            yield mapping, loss
        else:
            rate /= 2


def loss_and_gradient(
    mapping: np.ndarray, source: np.ndarray, target: np.ndarray, pairs: np.ndarray, k: int
) -> tuple[float, np.ndarray]:
    """The mean of -2 xR.y + the mean of the k largest xR.y' + the mean of the k largest x'R.y."""
    x, y = source[pairs[:, 0]], target[pairs[:, 1]]
    near_x = _neighbour_means(x @ mapping, target, k)
    near_y = _neighbour_means(y @ mapping.T, source, k)
    gradient = (x.T @ (near_x - 2 * y) + near_y.T @ y) / len(pairs)
    return float((gradient * mapping).sum()), gradient  # given the neighbours, it is linear in R


def fit_vecmap(spaces: Spaces, settings: VecmapSettings, seed: int) -> np.ndarray:
    """Unsupervised VecMap (Artetxe, Labaka and Agirre 2018), which gives an orthogonal map.

    Of one search for each of `seed_words`, it keeps the map with the highest mean best cosine.
    """
    source, target = spaces.source, spaces.target
    counts = np.unique(np.minimum(settings.seed_words, min(len(source), len(target))))
    searches = []
    with bar(len(counts)) as advance:
        for count in counts:
            searches.append(_self_learn(source, target, count, settings, seed))
            advance()
    return max(searches, key=lambda search: search[0])[1]


def _neighbour_means(queries: np.ndarray, candidates: np.ndarray, k: int) -> np.ndarray:
    k = min(k, len(candidates))
    blocks = cosine_blocks(queries, candidates)
    return np.concatenate([candidates[nearest(block, k)].mean(axis=1) for block in blocks])


def _self_learn(
    source: np.ndarray, target: np.ndarray, count: int, settings: VecmapSettings, seed: int
) -> tuple[float, np.ndarray]:
    """Alternate between Procrustes and a dictionary, which is first guessed among `count` words.

    Each score is kept with a probability that doubles whenever the mean best cosine stalls; a
    stall at 1 ends the search.
    """
    rng, share = np.random.default_rng(seed), settings.first_share
    profiles = _similarity_profiles(source[:count]), _similarity_profiles(target[:count])
    rows, columns, _ = _induce_dictionary(*profiles, settings.neighbours, 1, rng)
    mapping = procrustes(source[rows], target[columns])  # of words that may lie beyond `words`
    source, target = source[: settings.words], target[: settings.words]
    best, stalled = -np.inf, 0
    while True:
        rows, columns, fit = _induce_dictionary(
            source @ mapping, target, settings.neighbours, share, rng
        )
        stalled += 1
        if fit > best + _LEAST_GAIN:
            best, stalled = fit, 0
        if stalled >= settings.patience:
            if share >= 1:
                log.info("from %d seed words: mean best cosine %.4f", count, fit)
                return fit, mapping
            share, stalled = min(1, 2 * share), 0
        mapping = procrustes(source[rows], target[columns])


def _similarity_profiles(vectors: np.ndarray) -> np.ndarray:
    """Each word's sorted similarities to the others: the same under any rotation or reordering."""
    left, values, _ = np.linalg.svd(vectors, full_matrices=False)
    return centred(np.sort((left * values) @ left.T, axis=1))


def _induce_dictionary(
    source: np.ndarray, target: np.ndarray, k: int, share: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, float]:
    """Every word's match by CSLS, both ways, as paired row numbers; and the mean best cosine."""
    forward, forward_fit = _best_matches(source, target, k, share, rng)
    backward, backward_fit = _best_matches(target, source, k, share, rng)
    source_rows = np.concatenate([np.arange(len(source)), backward])
    target_rows = np.concatenate([forward, np.arange(len(target))])
    return source_rows, target_rows, float(np.mean([forward_fit, backward_fit]))


def _best_matches(
    queries: np.ndarray, candidates: np.ndarray, k: int, share: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.floating]:
    """Each query's best candidate by CSLS among a random `share`, and the mean best cosine."""
    blocks = cosine_blocks(candidates, queries, _BLOCK_ROWS)
    hubness = np.concatenate([top_mean(block, k) for block in blocks])
    matches, best_cosines = [], []
    for block in cosine_blocks(queries, candidates, _BLOCK_ROWS):
        best_cosines.append(block.max(axis=1))
        block -= hubness / 2
        if share < 1:
            block *= rng.integers(2**16, size=block.shape, dtype=np.uint16) < share * 2**16
        matches.append(block.argmax(axis=1))
    return np.concatenate(matches), np.concatenate(best_cosines).mean()
