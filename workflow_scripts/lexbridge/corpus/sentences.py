"""Vocabularies, and sentences of word ids stored end to end without padding."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, repeat
from typing import TYPE_CHECKING, Self

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Reserved ids have no spelling, so a word that looks like one is an ordinary word.
UNK, BOS, EOS = 0, 1, 2
RESERVED = 3


class Vocabulary:
    """Words in order of falling count. Word i has the id `RESERVED + i`."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self.words = sorted(counts, key=lambda word: (-counts[word], word))
        self.counts = [counts[word] for word in self.words]
        self._ids = {word: RESERVED + i for i, word in enumerate(self.words)}

    @classmethod
    def build(cls, sentences: Iterable[Sequence[str]]) -> Self:
        return cls(Counter(chain.from_iterable(sentences)))

    @classmethod
    def from_text(cls, text: str) -> Self:
        rows = (line.split("\t") for line in text.split("\n") if line)
        return cls({word: int(count) for word, count in rows})

    def to_text(self) -> str:
        """A word, a tab and its count on each line."""
        rows = zip(self.words, self.counts, strict=True)
        return "".join(f"{word}\t{count}\n" for word, count in rows)

    def __len__(self) -> int:
        """The number of ids, reserved ones included: the height of an embedding table."""
        return RESERVED + len(self.words)

    def frequent(self, min_count: int) -> list[str]:
        return self.words[: sum(count >= min_count for count in self.counts)]

    def __contains__(self, word: object) -> bool:
        return word in self._ids

    def encode(self, tokens: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self._ids.get, tokens, repeat(UNK)), np.int64)

    def encode_all(self, sentences: Sequence[Sequence[str]]) -> "Sentences":
        lengths = np.fromiter(map(len, sentences), np.int64)
        return Sentences(self.encode(chain.from_iterable(sentences)), lengths)


@dataclass(frozen=True)
class Sentences:
    """One language's side of a corpus. A sentence that the language lacks has length 0."""

    ids: np.ndarray  # [tokens]
    lengths: np.ndarray  # [sentences]

    @classmethod
    def join(cls, sentences: Sequence[np.ndarray | Sequence[int]]) -> Self:
        lengths = np.array([len(sentence) for sentence in sentences], dtype=np.int64)
        return cls(np.concatenate([[], *sentences]).astype(np.int64), lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> np.ndarray:
        """For each sentence, where it begins in `ids`."""
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def owners(self) -> np.ndarray:
        """For each token, its sentence."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def positions(self) -> np.ndarray:
        """For each token, its place in its sentence."""
        return np.arange(len(self.ids)) - self.starts[self.owners]

    @cached_property
    def mirror(self) -> np.ndarray:
        """The permutation of tokens that reverses every sentence."""
        return (self.starts + self.lengths - 1)[self.owners] - self.positions

    def incidence(self, words: int) -> "csr_array":
        """[words, sentences]: 1 where a word occurs."""
        owners = np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)
        return incidence(self.ids.astype(np.int32), owners, (words, len(self)))

    def reversed(self) -> "Sentences":
        return Sentences(self.ids[self.mirror], self.lengths)

    def split(self) -> list[np.ndarray]:
        """The ids of each sentence."""
        return np.split(self.ids, self.starts[1:])

    def padded(self) -> np.ndarray:
        """The ids as [sentences, longest], with 0 after each sentence's end."""
        grid = np.zeros((len(self), self.lengths.max()), dtype=np.int64)
        grid[self.owners, self.positions] = self.ids
        return grid

    def take(self, rows: np.ndarray) -> "Sentences":
        lengths = self.lengths[rows]
        shifts = np.repeat(self.starts[rows] - (np.cumsum(lengths) - lengths), lengths)
        return Sentences(self.ids[np.arange(len(shifts)) + shifts], lengths)

    def emptied(self, unwanted: np.ndarray) -> "Sentences":
        """With no tokens in the sentences that the mask marks."""
        if not self.lengths[unwanted].any():
            return self
        return Sentences(self.ids[np.repeat(~unwanted, self.lengths)], self.lengths * ~unwanted)

    def enclose(self, first: int, last: int) -> "Sentences":
        """Put a token before and after every sentence that is not missing."""
        present = self.lengths > 0
        lengths = self.lengths + 2 * present
        starts = np.cumsum(lengths) - lengths
        ids = np.full(lengths.sum(), last)
        ids[starts[present]] = first
        ids[starts[self.owners] + self.positions + 1] = self.ids
        return Sentences(ids, lengths)


def number_tokens(
    sentences: Iterable[Sequence[str]], words: Sequence[str] = ()
) -> tuple[Sentences, list[str]]:
    """The sentences as int32 ids from 0, and each id's token: `words`, then others as they come."""
    numbers = defaultdict(count(len(words)).__next__, zip(words, count()))
    ids, lengths = array("i"), array("q")
    for sentence in sentences:
        ids.extend(map(numbers.__getitem__, sentence))
        lengths.append(len(sentence))
    return Sentences(np.array(ids), np.array(lengths)), list(numbers)


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> "csr_array":
    """A table with a 1 at each given cell, however often the cell is given."""
    from scipy.sparse import csr_array  # neural training runs without SciPy

    table = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
    table.data[:] = 1
    return table


def total_lengths(sides: Mapping[str, Sentences]) -> np.ndarray:
    """For each sentence, its tokens in all languages together."""
    return np.sum([side.lengths for side in sides.values()], axis=0)


def concatenate(parts: Sequence[Sentences]) -> Sentences:
    return Sentences(
        np.concatenate([part.ids for part in parts]),
        np.concatenate([part.lengths for part in parts]),
    )


def shifted(enclosed: Sentences, directions: Sequence[bool]) -> tuple[Sentences, np.ndarray]:
    """A language model's inputs and outputs, once for each direction. True is backward."""
    text = concatenate([enclosed.reversed() if backward else enclosed for backward in directions])
    inputs = text.ids[text.positions < text.lengths[text.owners] - 1]
    return Sentences(inputs, np.maximum(text.lengths - 1, 0)), text.ids[text.positions > 0]
