"""A language's words, their counts and their ids."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np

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
    def build(cls, sentences: Iterable[Sequence[str]], min_count: int) -> Self:
        """Keep the words that occur at least `min_count` times."""
        counts = Counter(word for sentence in sentences for word in sentence)
        return cls({word: count for word, count in counts.items() if count >= min_count})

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
        return np.array([self._ids.get(token, UNK) for token in tokens], dtype=np.int64)
