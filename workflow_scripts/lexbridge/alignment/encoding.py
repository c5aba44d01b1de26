"""Sentence pairs as the aligner reads them: word ids, and each id's spelling."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lexbridge.alignment.spelling import Spellings
from lexbridge.corpus.sentences import Sentences, Vocabulary

TokenPairs = Sequence[Sequence[Sequence[str]]]


@dataclass(frozen=True)
class Bitext:
    """Each field has the source's and then the target's. Words are numbered from 0."""

    sides: Sequence[Sentences]
    spellings: Sequence[Spellings]

    @classmethod
    def of(cls, pairs: TokenPairs, words: Sequence[Sequence[str]] | None = None) -> Self:
        """From pairs of token lists. Unless `words` are given, common words come first."""
        sides = [[pair[side] for pair in pairs] for side in (0, 1)]
        return cls.encode(sides, words or [Vocabulary.build(side, 1).words for side in sides])

    @classmethod
    def encode(
        cls, sides: Iterable[Iterable[Sequence[str]]], words: Sequence[Sequence[str]]
    ) -> Self:
        """Number each side's `words`, and then its other tokens as they come."""
        sentences, spellings = zip(*map(_encode, sides, words), strict=True)
        return cls(sentences, spellings)

    def __len__(self) -> int:
        return len(self.sides[0])

    def first(self, count: int) -> Self:
        return replace(self, sides=[side.take(np.arange(count)) for side in self.sides])

    def without(self, unwanted: np.ndarray) -> Self:
        """With those pairs made empty."""
        return replace(self, sides=[side.emptied(unwanted) for side in self.sides])

    def tokens(self, side: int) -> Iterator[list[str]]:
        sentences, words = self.sides[side], np.array(self.spellings[side].words, object)
        for start, length in zip(
            sentences.starts.tolist(), sentences.lengths.tolist(), strict=True
        ):
            yield words[sentences.ids[start : start + length]].tolist()


def _encode(
    sentences: Iterable[Sequence[str]], words: Sequence[str]
) -> tuple[Sentences, Spellings]:
    numbers: defaultdict[str, int] = defaultdict(lambda: len(numbers))
    numbers.update(zip(words, range(len(words)), strict=True))
    ids, lengths = array("i"), array("q")
    for sentence in sentences:
        ids.extend(map(numbers.__getitem__, sentence))
        lengths.append(len(sentence))
    return Sentences(np.array(ids), np.array(lengths)), Spellings(list(numbers))
