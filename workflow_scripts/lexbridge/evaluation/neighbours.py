"""Cosine and CSLS search, a block of queries at a time, so that memory stays near the vectors'."""

from collections.abc import Iterator

import numpy as np

_BLOCK_SCORES = 1 << 23


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length 1; a row of zeros stays as it is."""
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return vectors / np.where(norms > 0, norms, 1)


def centred(vectors: np.ndarray) -> np.ndarray:
    """Give the rows length 1, take their mean away, and give them length 1 again."""
    vectors = unit(vectors)
    return unit(vectors - vectors.mean(axis=0))


def cosine_blocks(
    queries: np.ndarray, candidates: np.ndarray, rows: int | None = None
) -> Iterator[np.ndarray]:
    """Yield consecutive row blocks of the cosine matrix of two sets of unit vectors."""
    rows = rows or max(1, _BLOCK_SCORES // len(candidates))
    for start in range(0, len(queries), rows):
        yield queries[start : start + rows] @ candidates.T


def csls_blocks(
    source: np.ndarray, target: np.ndarray, queries: np.ndarray, k: int
) -> Iterator[np.ndarray]:
    """Yield row blocks of CSLS(x, y) = 2 cos(x, y) - r(x) - r(y) (Conneau et al. 2018).

    x runs over the rows of `source` numbered in `queries`, y over all of `target`. r is the mean
    cosine to the `k` nearest rows of the whole other side, or to all if it has fewer.
    """
    source, target = unit(source), unit(target)
    hubness = np.concatenate([top_mean(block, k) for block in cosine_blocks(target, source)])
    for block in cosine_blocks(source[queries], target):
        yield 2 * block - top_mean(block, k)[:, None] - hubness


def nearest(scores: np.ndarray, k: int) -> np.ndarray:
    """The columns of each row's `k` highest scores, in no order."""
    return np.argpartition(scores, -k, axis=1)[:, -k:]


def top_mean(scores: np.ndarray, k: int) -> np.ndarray:
    k = min(k, scores.shape[1])
    return np.sort(np.partition(scores, -k, axis=1)[:, -k:], axis=1).mean(axis=1)
