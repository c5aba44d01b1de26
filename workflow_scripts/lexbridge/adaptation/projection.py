"""Giving the words of one space rows in another: the projections of Sato et al., and later ones."""

from collections.abc import Callable, Sequence

import numpy as np

from lexbridge.adaptation.anchors import Mixtures, focus, locally_linear
from lexbridge.embeddings.procrustes import procrustes
from lexbridge.errors import LexbridgeError
from lexbridge.formats.word2vec import Vectors

METHODS = ("linear", "llm", "focus", "fvt", "random")
_REBUILDING = ("linear", "llm")


def project(
    new: Vectors,
    old: Vectors,
    method: str,
    *,
    shared: str | None = None,
    neighbours: int = 10,
    fit_scale: bool = False,
    respell: Callable[[str], Sequence[str]] | None = None,
    seed: int = 0,
) -> np.ndarray:
    """A row in `old`'s space for each word of `new`.

    `shared` is `copy` or `rebuild`, for the words that both have. `respell` cuts a word into
    `old`'s pieces, for `fvt`.
    """
    anchors = np.array([row for row, word in enumerate(new.words) if word in old.rows], dtype=int)
    known = old.matrix[[old.rows[new.words[row]] for row in anchors]]
    if not len(anchors) and method not in ("fvt", "random"):
        raise LexbridgeError(
            "The two vocabularies share no word, so nothing anchors a projection. Check that they "
            "are in one language, and tokenized alike."
        )
    if method == "linear":
        rows = _linear(new.matrix, anchors, known, fit_scale)
    elif method == "llm":
        rows = _mix(locally_linear(new.matrix, anchors, neighbours), known)
    elif method == "focus":
        rows = _mix(focus(new.matrix, anchors), known)
    elif method == "fvt":
        rows = _mean_of_pieces(new.words, old, respell)
    elif method == "random":
        noise = np.random.default_rng(seed).standard_normal((len(new.words), old.matrix.shape[1]))
        rows = old.matrix.mean(axis=0) + noise * old.matrix.std(axis=0)
    else:
        raise LexbridgeError(f"There is no projection `{method}`. Choose from: {METHODS}.")
    if shared == "copy" or (shared is None and method not in _REBUILDING):
        rows[anchors] = known
    return rows.astype(np.float32, copy=False)


def _linear(
    vectors: np.ndarray, anchors: np.ndarray, known: np.ndarray, fit_scale: bool
) -> np.ndarray:
    if vectors.shape[1] != known.shape[1]:
        raise LexbridgeError(
            f"The linear map needs vectors of one size, not {vectors.shape[1]} and "
            f"{known.shape[1]}. Use llm or focus."
        )
    if not fit_scale:
        return vectors @ procrustes(vectors[anchors], known)
    # The anchors get the old rows' mean and spread. Least squares would shrink them.
    centred, centre = vectors - vectors[anchors].mean(axis=0), known.mean(axis=0)
    scale = np.linalg.norm(known - centre) / max(float(np.linalg.norm(centred[anchors])), 1e-12)
    return centre + scale * centred @ procrustes(centred[anchors], known - centre)


def _mix(mixtures: Mixtures, known: np.ndarray) -> np.ndarray:
    from scipy.sparse import csr_array

    blocks = []
    for chosen, weights in mixtures:
        starts = np.arange(0, chosen.size + 1, chosen.shape[1])
        values = weights.astype(np.float32).ravel()
        blocks.append(
            csr_array((values, chosen.ravel(), starts), (len(chosen), len(known))) @ known
        )
    return np.concatenate(blocks)


def _mean_of_pieces(
    words: Sequence[str], old: Vectors, respell: Callable[[str], Sequence[str]] | None
) -> np.ndarray:
    """Gee et al. (2022). A word with no known piece gets the mean of all rows."""
    if respell is None:
        raise LexbridgeError("fvt needs a subword model, whose pieces can spell the new tokens.")
    rows = np.tile(old.matrix.mean(axis=0), (len(words), 1))
    for row, word in zip(rows, words, strict=True):
        if pieces := [old.rows[piece] for piece in respell(word) if piece in old.rows]:
            row[:] = old.matrix[pieces].mean(axis=0)
    return rows
