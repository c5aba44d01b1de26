"""Every pair of words that meet in a sentence pair, laid out in batches."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from lexbridge.corpus.sentences import Sentences

_PADDING = np.iinfo(np.int64).max
_BATCH_CELLS = 150_000  # so that a batch's arrays stay in the processor's cache


@dataclass(frozen=True)
class Batch:
    """Each pair of fields is for the first language and the second."""

    rows: np.ndarray  # sentence numbers
    words: tuple[np.ndarray, np.ndarray]  # [length, batch]
    lengths: tuple[np.ndarray, np.ndarray]
    pairs: np.ndarray  # [first length, batch, second length]: numbers of word pairs


class Grid:
    """Word pair n is (`words[0][n]`, `words[1][n]`). Padding has the number after the last."""

    def __init__(self, first: Sentences, second: Sentences) -> None:
        width = int(second.ids.max(initial=0)) + 1
        self.batches, found = [], []
        for rows in _groups(first.lengths, second.lengths):
            ours, theirs = first.take(rows), second.take(rows)
            words = ours.padded().T, theirs.padded().T
            keys = words[0][:, :, None] * width + words[1].T
            keys[np.arange(len(words[0]))[:, None] >= ours.lengths] = _PADDING
            keys[:, np.arange(len(words[1])) >= theirs.lengths[:, None]] = _PADDING
            distinct, local = np.unique(keys, return_inverse=True)
            found.append(distinct)
            lengths = ours.lengths, theirs.lengths
            self.batches.append(Batch(rows, words, lengths, local.astype(np.int32)))
        # So far each batch has numbered its own pairs.
        keys = np.sort(np.concatenate([[_PADDING], *found]))
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
        self.words = tuple(side.astype(np.int32) for side in np.divmod(keys[:-1], width))
        for batch, distinct in zip(self.batches, found, strict=True):
            batch.pairs[:] = np.searchsorted(keys, distinct)[batch.pairs]

    def __len__(self) -> int:
        return len(self.words[0])

    def matrix(self, values: np.ndarray, shape: tuple[int, ...]) -> csr_array:
        """A table from a value for each word pair."""
        starts = np.searchsorted(self.words[0], np.arange(shape[0] + 1, dtype=np.int32))
        return csr_array((values, self.words[1].copy(), starts), shape)


def _groups(first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
    """The sentences that both languages have, in groups of similar lengths."""
    bands = (4 * np.log2(np.maximum(first, 1))).astype(int)
    order = np.lexsort((second, bands))
    order = order[(first[order] > 0) & (second[order] > 0)]
    groups = []
    for band in np.split(order, np.flatnonzero(np.diff(bands[order])) + 1):
        filled = np.cumsum(first[band] * second[band]) // _BATCH_CELLS
        groups += np.split(band, np.flatnonzero(np.diff(filled)) + 1)
    return [group for group in groups if len(group)]
