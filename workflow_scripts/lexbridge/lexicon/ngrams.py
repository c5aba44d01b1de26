"""One side of a text as the runs of words that could be terms."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lexbridge.corpus.markup import KEYBOARD_MARKS, remove_markup
from lexbridge.corpus.normalising import respell
from lexbridge.lexicon.linked import Side

LONGEST_NGRAM = 7  # words
_HYPHENS = ("-", "\u2010", "\u2011")
_SPELLINGS_COMPARED = 15  # occurrences from which an n-gram's usual spelling is chosen


@dataclass(frozen=True)
class Ngrams:
    """The text's words, without punctuation. Here a compound with hyphens is one word."""

    side: Side
    first_token: np.ndarray  # [words] a place in side.tokens.ids
    last_token: np.ndarray  # [words]
    function: np.ndarray  # [words] the probability that it is a function word; 1 for a number
    follows: np.ndarray  # [words] whether only a space, or nothing, parts it from the word before
    # [LONGEST_NGRAM, words] the number of the n-gram of each length that starts here, or -1
    numbers: np.ndarray

    @classmethod
    def build(cls, side: Side, function_probabilities: np.ndarray) -> Self:
        ids = side.tokens.ids
        gap = side.spans[:, 0] - np.roll(side.spans[:, 1], 1)
        before = side.characters[side.spans[:, 0] - 1]
        is_space = np.isin(before, (ord(" "), 0xA0, 0x202F))
        touches = (gap <= 0) & (side.tokens.positions > 0)
        adjoins = touches | ((gap == 1) & is_space & (side.tokens.positions > 0))

        is_word = ~side.is_punctuation[ids]
        is_hyphen = np.isin(ids, [n for n, word in enumerate(side.words) if word in _HYPHENS])
        joins = is_hyphen & touches & np.roll(touches & is_word, -1) & np.roll(is_word, 1)
        first = np.flatnonzero(is_word & ~np.roll(joins, 1))
        last = np.flatnonzero(is_word & ~np.roll(joins, -1))
        follows = (adjoins & np.roll(is_word, 1))[first]

        function = np.where(side.has_letter, function_probabilities, 1)[ids]
        words, compounds = ids[first], {}  # type: np.ndarray, dict[bytes, int]
        for place in np.flatnonzero(last > first).tolist():
            parts = slice(first[place], last[place] + 1)
            words[place] = len(side.words) + compounds.setdefault(
                ids[parts].tobytes(), len(compounds)
            )
            function[first[place]] = function[parts].min()
        return cls(side, first, last, function[first], follows, _number_ngrams(words, follows))

    def __len__(self) -> int:
        return len(self.first_token)

    @cached_property
    def counts(self) -> np.ndarray:
        """How often each n-gram occurs."""
        return np.bincount(self.numbers[self.numbers >= 0])

    @cached_property
    def word_of_token(self) -> np.ndarray:
        """For each token, the word that it is part of; -1 for punctuation."""
        tokens = np.arange(len(self.side.tokens.ids))
        word = np.searchsorted(self.first_token, tokens, side="right") - 1
        return np.where(self.side.is_punctuation[self.side.tokens.ids], -1, word)

    def tokens(self, start: int, length: int) -> tuple[str, ...]:
        ids = self.side.tokens.ids[
            self.first_token[start] : self.last_token[start + length - 1] + 1
        ]
        return tuple(map(self.side.words.__getitem__, ids.tolist()))

    def usual_spelling(self, starts: np.ndarray, length: int) -> str:
        """How the n-gram at `starts` is mostly written, where it doesn't open a clause."""
        side, first = self.side, self.first_token[starts]
        inside = ~side.opens_clause[first]
        chosen = starts[inside] if inside.any() else starts
        chosen = chosen[:: 1 + len(chosen) // _SPELLINGS_COMPARED]
        begins = side.spans[self.first_token[chosen], 0].tolist()
        ends = side.spans[self.last_token[chosen + length - 1], 1].tolist()
        spellings = Counter(side.text[begin:end] for begin, end in zip(begins, ends, strict=True))
        text = max(spellings, key=lambda spelling: (spellings[spelling], spelling))
        tokens = self.tokens(starts[0], length)
        if text.lower() != " ".join(tokens):
            text = respell(remove_markup(text, side.language))
            for mark in KEYBOARD_MARKS:
                text = text if mark in "".join(tokens) else text.replace(mark, "")
        if not inside.any() and not self._usually_capitalised[side.tokens.ids[first[0]]]:
            return tokens[0][:1] + text[1:] if text[1:2].islower() else text
        return text

    @cached_property
    def _usually_capitalised(self) -> np.ndarray:
        side, inside = self.side, ~self.side.opens_clause
        votes = np.where(side.is_capitalised[inside], 1, -1)
        return np.bincount(side.tokens.ids[inside], votes, len(side.words)) > 0


def _number_ngrams(words: np.ndarray, follows: np.ndarray) -> np.ndarray:
    """Give equal runs of words the same number."""
    numbers = np.full((LONGEST_NGRAM, len(words)), -1)
    numbers[0] = words
    used = vocabulary = words.max(initial=0) + 1
    starts = np.arange(len(words))
    continued = np.append(follows, False)
    for length in range(1, LONGEST_NGRAM):
        starts = starts[continued[starts + length]]
        keys = numbers[length - 1, starts] * vocabulary + words[starts + length]
        distinct, inverse = np.unique(keys, return_inverse=True)
        numbers[length, starts] = used + inverse
        used += len(distinct)
    return numbers
