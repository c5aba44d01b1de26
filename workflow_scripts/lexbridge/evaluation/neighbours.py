"""Cosine and CSLS search among words and sentences.

It takes a block of queries at a time, so that memory stays near the vectors' own.
"""

from collections.abc import Iterator, Mapping
from itertools import permutations

import numpy as np

from lexbridge.corpus.sentences import RESERVED, Sentences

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


def retrieval_accuracy(
    vectors: Mapping[str, np.ndarray], sentences: Mapping[str, Sentences], k: int = 10
) -> float:
    """The share of sentences, in %, whose nearest sentence by CSLS is their translation.

    A sentence is the sum of its known words' vectors; `vectors` has no rows for reserved ids.
    Every ordered pair of languages counts, on the sentences that both have.
    """
    sums = {language: _sums(vectors[language], side) for language, side in sentences.items()}
    hits = []
    for source, target in permutations(sentences, 2):
        both = (sentences[source].lengths > 0) & (sentences[target].lengths > 0)
        if both.any():
            rows = np.arange(both.sum())
            blocks = csls_blocks(sums[source][both], sums[target][both], rows, k)
            hits.append(np.concatenate([block.argmax(axis=1) for block in blocks]) == rows)
    return 100 * float(np.concatenate(hits).mean()) if hits else 0.0


def _sums(vectors: np.ndarray, sentences: Sentences) -> np.ndarray:
    rows = (ids[ids >= RESERVED] - RESERVED for ids in sentences.split())
    return np.stack([vectors[known].sum(axis=0) for known in rows])  # [sentences, size]
