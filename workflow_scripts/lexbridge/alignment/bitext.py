"""Sentence pairs as the aligner reads them: word ids, and grids of cells.

A pair's grid has a row for each token of the first sentence and a column for each of the second.
No array has an entry for each cell of a whole corpus: cells exist for one batch at a time, pair
after pair.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from lexbridge.alignment.spelling import Spellings
from lexbridge.compiled import LANES, Index, blocks, compiled, in_parallel
from lexbridge.corpus.sentences import Sentences, Vocabulary, number_tokens
from lexbridge.errors import LexbridgeError

TokenPairs = Sequence[Sequence[Sequence[str]]]

_MOST_TOKENS = 2000  # in a sentence: the grid of such a pair takes about 1 GB
_BANDS_PER_DOUBLING = 12  # of the first sentence's length
_FNV_PRIME = np.uint64(0x100000001B3)

_BLOCK_PAIRS = 1 << 19  # of words, whose co-occurrences are held at once
_LEAST_COSINE = 0.05  # of two stems' sentences, for a first guess at their links
_RELIABLE_LETTERS = 5  # shorter words are often alike by chance


@dataclass
class Bitext:
    """A parallel text, the source first. Its words are numbered from 0.

    Its grid and its alike words are worked out once, for both training and aligning.
    """

    sides: Sequence[Sentences]
    spellings: Sequence[Spellings]
    _alike: csr_array | None = field(default=None, init=False, repr=False)

    @classmethod
    def of(cls, pairs: TokenPairs, words: Sequence[Sequence[str]] | None = None) -> Self:
        """From pairs of token lists. Unless `words` are given, common words come first."""
        sides = [[pair[side] for pair in pairs] for side in (0, 1)]
        return cls.encode(sides, words or [Vocabulary.build(side).words for side in sides])

    @classmethod
    def encode(
        cls, sides: Iterable[Iterable[Sequence[str]]], words: Sequence[Sequence[str]]
    ) -> Self:
        """Number each side's `words`, and then its other tokens as they come."""
        sentences, all_words = zip(*map(number_tokens, sides, words), strict=True)
        return cls(sentences, list(map(Spellings, all_words)))

    def __len__(self) -> int:
        return len(self.sides[0])

    @property
    def shape(self) -> tuple[int, int]:
        """Of a table [first words, second words]."""
        return len(self.spellings[0]), len(self.spellings[1])

    @cached_property
    def grid(self) -> "Grid":
        return Grid(self.sides)

    def first(self, count: int) -> Self:
        return replace(self, sides=[side.take(np.arange(count)) for side in self.sides])

    def without(self, unwanted: np.ndarray) -> Self:
        """With those pairs made empty."""
        return replace(self, sides=[side.emptied(unwanted) for side in self.sides])

    def tokens(self, side: int) -> Iterator[list[str]]:
        words = np.array(self.spellings[side].words, object)
        for start, end in pairwise(_starts(self.sides[side].lengths).tolist()):
            yield words[self.sides[side].ids[start:end]].tolist()

    def alike_words(self, threads: int = 1) -> csr_array:
        """[first words, second words]: up to one link for co-occurring words spelt alike."""
        first, second = self.spellings

        def weigh(rows: np.ndarray, columns: np.ndarray, _: np.ndarray) -> np.ndarray:
            likeness = first.likeness(second, rows, columns)
            close = np.flatnonzero(likeness > 0.5)
            shorter = np.minimum(first.lengths[rows[close]], second.lengths[columns[close]])
            reliability = np.minimum(shorter / _RELIABLE_LETTERS, 1)
            reliability[likeness[close] == 1] = 1
            weights = np.zeros_like(likeness)
            weights[close] = np.square((2 * likeness[close] - 1) * reliability)
            return weights

        def word_presence(side: int) -> csr_array:
            return _presence(self.grid.sides[side], self.shape[side])

        if self._alike is None:
            presence = in_parallel(word_presence, (0, 1), threads)
            self._alike = _weigh_cooccurrences(presence, weigh, threads)
        return self._alike

    def associated_stems(self, stems: Sequence[np.ndarray], threads: int) -> csr_array:
        """[first stems, second stems]: a first guess at the links, from the sentences shared."""

        def stem_presence(side: int) -> csr_array:
            count = stems[side].max(initial=-1) + 1
            return _presence(self.grid.sides[side].grouped(stems[side]), count)

        presence = in_parallel(stem_presence, (0, 1), threads)
        counts = [np.diff(side.indptr).astype(np.float32) + 2 for side in presence]

        def weigh(rows: np.ndarray, columns: np.ndarray, shared: np.ndarray) -> np.ndarray:
            repeats = shared - 1  # one shared sentence is no evidence
            cosine = repeats / np.sqrt(counts[0][rows] * counts[1][columns])
            return repeats * cosine * (cosine > _LEAST_COSINE)

        return _weigh_cooccurrences(presence, weigh, threads)


class FlatSentences(NamedTuple):
    """One language's sentences, in the form that compiled code reads."""

    ids: np.ndarray  # int32 [tokens]
    starts: np.ndarray  # int64 [sentences + 1]: where each begins in `ids`

    def occurrences(self, words: int, weights: np.ndarray) -> csr_array:
        """[sentences, words]: an entry for each token whose weight is not 0."""
        parts = weights, self.ids, self.starts.astype(np.int32)
        table = csr_array(parts, (len(self.starts) - 1, words), copy=True)
        table.eliminate_zeros()
        return table

    def grouped(self, groups: np.ndarray) -> "FlatSentences":
        """With each word's group, such as its stem, in its place."""
        return FlatSentences(groups.take(self.ids), self.starts)

    def first_mentions(self, words: int) -> "FlatSentences":
        """For each token, the position at which its word first comes in its sentence."""
        positions = np.empty_like(self.ids)
        _first_mentions(self, np.full(words, -1, np.int32), positions)
        return FlatSentences(positions, self.starts)


class Batch(NamedTuple):
    """Consecutive sentence pairs. Each list has an item for the first side and the second."""

    pairs: slice
    tokens: list[slice]  # of the corpus
    sides: list[FlatSentences]
    cell_starts: np.ndarray  # int64 [pairs + 1]

    def places(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each cell's pair in the batch, its row and its column. `cells` must be sorted."""
        counts = np.diff(np.searchsorted(cells, self.cell_starts))
        pairs = np.repeat(np.arange(len(counts)), counts)
        widths = np.diff(self.sides[1].starts)[pairs]
        return pairs, *np.divmod(cells - self.cell_starts[pairs], widths)

    def look_up(self, table: csr_array, sides: Sequence[FlatSentences]) -> np.ndarray:
        """[cells]: the table's entry for each cell's two ids in `sides`: words, or their stems."""
        cells = np.empty(self.cell_starts[-1], np.float32)
        last_tokens = np.full(table.shape[0], -1, np.int32)
        row = np.zeros(table.shape[1], np.float32)
        parts = table.data, table.indices.view(np.uint32), table.indptr
        _look_up(*parts, *sides, self.cell_starts, last_tokens, row, cells)
        return cells


class Grid:
    """The sentence pairs of a corpus that have both sides."""

    def __init__(self, sides: Sequence[Sentences]) -> None:
        self.sentences = len(sides[0])
        first, second = (side.lengths for side in sides)
        complete = np.flatnonzero((first > 0) & (second > 0))
        longest = np.maximum(first, second)[complete].max(initial=0)
        if longest > _MOST_TOKENS:
            raise LexbridgeError(
                f"A sentence has {longest:,} tokens, and the aligner takes at most "
                f"{_MOST_TOKENS:,}. Split it, or lower `max_tokens`."
            )
        # Pairs are sorted by length, so that those which share vector registers need little
        # padding. `rows` has each one's number in `sides`.
        bands = (_BANDS_PER_DOUBLING * np.log2(first[complete])).astype(int)
        self.rows = complete[np.lexsort((second[complete], bands))]
        self.lengths = [side.lengths[self.rows].astype(np.int64) for side in sides]
        self.sides = [
            FlatSentences(side.take(self.rows).ids.astype(np.int32), _starts(lengths))
            for side, lengths in zip(sides, self.lengths, strict=True)
        ]

    def batches(self, cells: int) -> list[Batch]:
        """Batches of about so many cells."""
        if not len(self.rows):
            return []
        sizes = self.lengths[0] * self.lengths[1]
        group_sizes = np.add.reduceat(sizes, np.arange(0, len(sizes), LANES))
        return [
            self._batch(slice(LANES * groups.start, min(LANES * groups.stop, len(sizes))))
            for groups in blocks(group_sizes, cells)
        ]

    def copies(self) -> np.ndarray:
        """float32 [pairs]: how often the corpus has each pair, itself included."""
        keys = _fingerprints(self.sides[0], np.zeros(len(self.rows), np.uint64))
        keys = _fingerprints(self.sides[1], keys)
        _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        return sizes[groups].astype(np.float32)

    def _batch(self, pairs: slice) -> Batch:
        tokens = [slice(side.starts[pairs.start], side.starts[pairs.stop]) for side in self.sides]
        lengths = [side[pairs] for side in self.lengths]
        sides = [FlatSentences(self.sides[n].ids[tokens[n]], _starts(lengths[n])) for n in (0, 1)]
        return Batch(pairs, tokens, sides, _starts(lengths[0] * lengths[1]))


def _presence(side: FlatSentences, words: int) -> csr_array:
    """[words, sentences]: 1 if the sentence has the word."""
    table = side.occurrences(words, np.ones(len(side.ids), np.float32)).T.tocsr()
    table.sum_duplicates()
    table.data[:] = 1
    return table


def _weigh_cooccurrences(
    presence: Sequence[csr_array], weigh: Callable[..., np.ndarray], threads: int
) -> csr_array:
    """`weigh(rows, columns, shared sentences)`, a block at a time: only its nonzeros are kept."""
    first, second = presence[0], presence[1].T.tocsr()

    def block(words: slice) -> csr_array:
        table = first[words] @ second
        rows = np.repeat(np.arange(words.start, words.stop, dtype=np.int32), np.diff(table.indptr))
        table.data = weigh(rows, table.indices, table.data)
        table.eliminate_zeros()
        return table.copy()

    # A word costs the most entries that its row can have, and a little for the time to find them.
    cooccurrences = first @ np.diff(second.indptr).astype(np.float32)
    costs = np.minimum(cooccurrences, second.shape[1]) + cooccurrences / 16
    return vstack(in_parallel(block, blocks(costs, _BLOCK_PAIRS), threads), "csr")


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(lengths)])


@compiled
def _fingerprints(side: FlatSentences, keys: np.ndarray) -> np.ndarray:
    """Mix each sentence into its key, by FNV-1a over its length and its ids."""
    for pair in range(len(keys)):
        key = keys[pair] ^ np.uint64(side.starts[pair + 1] - side.starts[pair])
        for token in range(side.starts[pair], side.starts[pair + 1]):
            key = (key * _FNV_PRIME) ^ np.uint64(side.ids[token])
        keys[pair] = key * _FNV_PRIME
    return keys


@compiled
def _first_mentions(side: FlatSentences, first_tokens: np.ndarray, positions: np.ndarray) -> None:
    for pair in range(len(side.starts) - 1):
        start = side.starts[pair]
        for token in range(start, side.starts[pair + 1]):
            word = Index(side.ids[token])
            first_tokens[word] = token if first_tokens[word] < start else first_tokens[word]
            positions[token] = first_tokens[word] - start


@compiled
def _look_up(
    data: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
    first: FlatSentences,
    second: FlatSentences,
    cell_starts: np.ndarray,
    last_tokens: np.ndarray,
    row: np.ndarray,
    cells: np.ndarray,
) -> None:
    """Unpack a word's row of the table once, and fill the cells of all its tokens from that."""
    earlier_tokens = np.empty(len(first.ids), np.int32)  # of the same word
    pairs = np.empty(len(first.ids), np.int32)
    for pair in range(len(cell_starts) - 1):
        for token in range(first.starts[pair], first.starts[pair + 1]):
            pairs[token] = pair
            earlier_tokens[token] = last_tokens[first.ids[token]]
            last_tokens[first.ids[token]] = token
    for word in range(len(last_tokens)):
        token = last_tokens[word]
        if token < 0:
            continue
        entries = range(Index(indptr[word]), Index(indptr[word + 1]))
        for entry in entries:
            row[indices[entry]] = data[entry]
        while token >= 0:
            pair = pairs[token]
            start, end = Index(second.starts[pair]), Index(second.starts[pair + 1])
            cell = Index(cell_starts[pair]) + Index(token - first.starts[pair]) * (end - start)
            for j in range(end - start):
                cells[cell + j] = row[np.uint32(second.ids[start + j])]
            token = earlier_tokens[token]
        for entry in entries:
            row[indices[entry]] = 0
