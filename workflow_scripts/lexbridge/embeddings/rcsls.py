"""RCSLS (Joulin et al. 2018): a linear map trained on the score that it is tested by."""

from collections.abc import Iterator

import numpy as np

from lexbridge.embeddings.procrustes import procrustes
from lexbridge.evaluation.neighbours import cosine_blocks, nearest


def rcsls(
    source: np.ndarray, target: np.ndarray, pairs: np.ndarray, k: int, rate: float, iterations: int
) -> Iterator[tuple[np.ndarray, float]]:
    """Yield R and its loss at the Procrustes start, and after each step that lowers the loss.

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


def _neighbour_means(queries: np.ndarray, candidates: np.ndarray, k: int) -> np.ndarray:
    k = min(k, len(candidates))
    blocks = cosine_blocks(queries, candidates)
    return np.concatenate([candidates[nearest(block, k)].mean(axis=1) for block in blocks])
