"""One side of a text as the runs of words that could be terms."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from lexbridge.corpus.markup import KEYBOARD_MARKS, remove_markup
from lexbridge.corpus.normalising import respell
from lexbridge.lexicon.function_words import FUNCTION_WORD
from lexbridge.lexicon.linked import Side

LONGEST_NGRAM = 7  # words
_HYPHENS = ("-", "\u2010", "\u2011")
_SPELLINGS_COMPARED = 40  # occurrences from which an n-gram's usual spelling is chosen


@dataclass(frozen=True)
class Occurrences:
    """Places of n-grams in a text. Each array is [occurrences]."""

    start: np.ndarray  # a word
    length: np.ndarray
    ngram: np.ndarray

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, chosen: np.ndarray) -> "Occurrences":
        return Occurrences(self.start[chosen], self.length[chosen], self.ngram[chosen])

    @property
    def end(self) -> np.ndarray:
        return self.start + self.length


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
        words = ids[first]
        compounds: dict[bytes, int] = {}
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

    @cached_property
    def is_content(self) -> np.ndarray:
        return self.function < FUNCTION_WORD

    def neighbour_function(self, found: Occurrences) -> tuple[np.ndarray, np.ndarray]:
        """`function` of the word before each occurrence, and of the next; 1 for punctuation."""
        follows = np.append(self.follows, False)
        return (
            np.where(follows[found.start], self.function[found.start - 1], 1),
            np.where(follows[found.end], self.function.take(found.end, mode="clip"), 1),
        )

    def letters(self, found: Occurrences) -> np.ndarray:
        """Each occurrence's length in the raw text."""
        spans = self.side.spans
        return spans[self.last_token[found.end - 1], 1] - spans[self.first_token[found.start], 0]

    def spell(self, found: Occurrences) -> dict[int, tuple[str, tuple[str, ...]]]:
        """Each n-gram's usual spelling, and its tokens.

        That spelling is the commonest one away from the start of a clause, if it occurs there.
        """
        side = self.side
        opens = side.opens_clause[self.first_token[found.start]]
        order = np.lexsort((opens, found.ngram))
        found, opens = found[order], opens[order]
        head = np.searchsorted(found.ngram, found.ngram)
        compared = (opens == opens[head]) & (np.arange(len(head)) - head < _SPELLINGS_COMPARED)
        found, opens = found[compared], opens[compared]
        first, last = self.first_token[found.start], self.last_token[found.end - 1]
        spans = zip(side.spans[first, 0].tolist(), side.spans[last, 1].tolist(), strict=True)
        texts = [side.text[start:end] for start, end in spans]
        needs_lowering = (opens & ~self._usually_capitalised[side.tokens.ids[first]]).tolist()

        spelt = {}
        ngrams, heads = np.unique(found.ngram, return_index=True)
        bounds = pairwise([*heads.tolist(), len(found)])
        for ngram, (begin, end) in zip(ngrams.tolist(), bounds, strict=True):
            tokens = tuple(side.strings[first[begin] : last[begin] + 1])
            seen = texts[begin:end]
            text = max(sorted(set(seen), reverse=True), key=seen.count) if seen[1:] else seen[0]
            if text.lower() != " ".join(tokens):
                text = _plain(text, tokens, side.language)
            if needs_lowering[begin] and text[1:].islower():
                text = tokens[0][0] + text[1:]
            spelt[ngram] = text, tokens
        return spelt

    @cached_property
    def _usually_capitalised(self) -> np.ndarray:
        """For each of the side's words, whether it has a capital inside a clause."""
        side = self.side
        inside = ~side.opens_clause & side.has_letter[side.tokens.ids]
        votes = np.where(side.is_capitalised[inside], 1, -1)
        balance = np.bincount(side.tokens.ids[inside], votes, len(side.words))
        is_rare = side.counts[side.tokens.ids[inside]] < 3
        nouns_have_capitals = 3 * (votes[is_rare] > 0).sum() > is_rare.sum()  # as in German
        return np.where(balance == 0, nouns_have_capitals, balance > 0)


def _plain(text: str, tokens: tuple[str, ...], language: str) -> str:
    """Raw text without the markup and the keyboard marks that its tokens lack."""
    joined = "".join(tokens)
    if "<" not in joined and "%" not in joined:
        text = remove_markup(text, language)
    for mark in KEYBOARD_MARKS:
        text = text if mark in joined else text.replace(mark, "")
    return " ".join(respell(text).split())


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
