"""What can be told of the words that share a sentence pair, before any alignment."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from lexbridge.alignment.grid import Grid, Side
from lexbridge.alignment.spelling import Spellings
from lexbridge.compiled import blocks, in_parallel

_BLOCK_PAIRS = 1 << 19
_LEAST_COSINE = 0.05

Weigh = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def alike_words(grid: Grid, spellings: Sequence[Spellings], threads: int) -> csr_array:
    """[first words, second words]: up to one link for words that meet and are spelt alike."""
    ours, theirs = spellings

    def weigh(rows: np.ndarray, columns: np.ndarray, _: np.ndarray) -> np.ndarray:
        likeness = ours.likeness(theirs, rows, columns)
        close = np.flatnonzero(likeness > 0.5)
        shorter = np.minimum(ours.lengths[rows[close]], theirs.lengths[columns[close]])
        reliability = np.where(likeness[close] == 1, 1, np.minimum(shorter / 5, 1))
        weights = np.zeros_like(likeness)
        weights[close] = np.square((2 * likeness[close] - 1) * reliability)
        return weights

    sizes = len(ours), len(theirs)
    first, second = in_parallel(lambda n: _presence(grid.sides[n], sizes[n]), (0, 1), threads)
    return _weighed_meetings(first, second, weigh, threads)


def associated_stems(grid: Grid, stems: Sequence[np.ndarray], threads: int) -> csr_array:
    """[first stems, second stems]: a first guess at the links, from the sentences they share."""

    def presence(side: int) -> csr_array:
        return _presence(grid.sides[side].grouped(stems[side]), stems[side].max(initial=-1) + 1)

    first, second = in_parallel(presence, (0, 1), threads)
    ours, theirs = (np.diff(side.indptr).astype(np.float32) + 2 for side in (first, second))

    def weigh(rows: np.ndarray, columns: np.ndarray, met: np.ndarray) -> np.ndarray:
        repeats = met - 1  # any two words meet once
        cosine = repeats / np.sqrt(ours[rows] * theirs[columns])
        return repeats * cosine * (cosine > _LEAST_COSINE)

    return _weighed_meetings(first, second, weigh, threads)


def _presence(side: Side, words: int) -> csr_array:
    """[words, sentences]: 1 if the sentence has the word."""
    table = side.occurrences(words, np.ones(len(side.ids), np.float32)).T.tocsr()
    table.sum_duplicates()
    table.data[:] = 1
    return table


def _weighed_meetings(first: csr_array, second: csr_array, weigh: Weigh, threads: int) -> csr_array:
    """`weigh(rows, columns, shared sentences)`, a block at a time: only its nonzeros are kept."""
    sentences = second.T.tocsr()

    def block(words: slice) -> csr_array:
        met = first[words] @ sentences
        rows = np.repeat(np.arange(words.start, words.stop, dtype=np.int32), np.diff(met.indptr))
        met.data = weigh(rows, met.indices, met.data)
        met.eliminate_zeros()
        return met.copy()

    cells = first @ np.diff(sentences.indptr).astype(np.float32)
    pairs = np.minimum(cells, sentences.shape[1]) + cells / 16  # at most, and the time to find them
    return vstack(in_parallel(block, blocks(pairs, _BLOCK_PAIRS), threads), "csr")
