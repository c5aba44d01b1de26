"""Writing a vector as a weighted sum of anchors: words that both spaces have.

Each function yields blocks of (anchor numbers, weights), both [vectors in the block, k].
"""

from collections.abc import Iterator

import numpy as np

from lexbridge.evaluation.neighbours import cosine_blocks, nearest, unit

Mixtures = Iterator[tuple[np.ndarray, np.ndarray]]

_RIDGE = 1e-6
_FIRST_SUPPORT = 64


def locally_linear(vectors: np.ndarray, anchors: np.ndarray, k: int) -> Mixtures:
    """Sakuma and Yoshinaga (2019): the affine sum of k nearest anchors that is closest to x.

    `anchors` are row numbers of `vectors`. No anchor is its own neighbour.
    """
    k = min(k, max(1, len(anchors) - 1))
    for block, cosines in _cosines(vectors, anchors):
        chosen = nearest(cosines, k)
        gaps = (block[:, None] - vectors[anchors[chosen]]).astype(np.float64)
        gram = gaps @ gaps.mT
        ridge = _RIDGE * np.einsum("nkk->n", gram) / k
        gram += np.where(ridge > 0, ridge, 1)[:, None, None] * np.eye(k)
        weights = np.linalg.solve(gram, np.ones((len(block), k, 1)))[..., 0]
        yield chosen, weights / weights.sum(axis=1, keepdims=True)


def focus(vectors: np.ndarray, anchors: np.ndarray) -> Mixtures:
    """Dobler and de Melo (2023): the sparsemax of the cosines to all other anchors."""
    for _, cosines in _cosines(vectors, anchors):
        k = min(_FIRST_SUPPORT, len(anchors))
        while True:  # only the largest few get any weight: widen until the last gets none
            chosen = nearest(cosines, k)
            weights = sparsemax(np.take_along_axis(cosines, chosen, axis=1))
            if k == len(anchors) or not weights.min(axis=1).any():
                break
            k = min(4 * k, len(anchors))
        yield chosen, weights


def sparsemax(scores: np.ndarray) -> np.ndarray:
    """Each row's nearest point on the probability simplex (Martins and Astudillo 2016)."""
    running = np.cumsum(-np.sort(-scores.astype(np.float64), axis=1), axis=1)
    threshold = ((running - 1) / np.arange(1, scores.shape[1] + 1)).max(axis=1, keepdims=True)
    return np.maximum(scores - threshold, 0)


def _cosines(vectors: np.ndarray, anchors: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of vectors, with their cosines to the anchors. An anchor's own is below any other."""
    places = np.full(len(vectors), -1)  # among the anchors
    places[anchors] = np.arange(len(anchors))
    start, directions = 0, unit(vectors)
    for cosines in cosine_blocks(directions, directions[anchors]):
        end = start + len(cosines)
        rows = np.flatnonzero(places[start:end] >= 0)
        cosines[rows, places[start:end][rows]] = -3
        yield vectors[start:end], cosines
        start = end
