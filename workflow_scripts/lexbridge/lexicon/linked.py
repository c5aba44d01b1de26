"""A parallel text with its word links, from which terms and headwords are found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.encoding import without_pairs
from lexbridge.corpus.sentences import Sentences
from lexbridge.corpus.spans import token_spans


@dataclass(frozen=True, eq=False)
class Side:
    language: str
    words: list[str]
    tokens: Sentences  # of places in `words`
    sentences: Sequence[str]  # the raw text, numbered as in `tokens`

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.tokens.ids, minlength=len(self.words))

    @cached_property
    def has_letter(self) -> np.ndarray:
        """For each word, whether it is neither punctuation nor a number."""
        return np.array([any(map(_is_letter, word)) for word in self.words], dtype=bool)

    @cached_property
    def is_punctuation(self) -> np.ndarray:
        is_number = np.array([word[0].isnumeric() for word in self.words], dtype=bool)
        return ~self.has_letter & ~is_number

    @cached_property
    def strings(self) -> list[str]:
        """Each token's word."""
        return [self.words[word] for word in self.tokens.ids.tolist()]

    @cached_property
    def text(self) -> str:
        """The raw sentences, each followed by a line end."""
        return "".join(f"{sentence}\n" for sentence in self.sentences)

    @cached_property
    def characters(self) -> np.ndarray:
        """The code points of `text`."""
        return np.frombuffer(self.text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)

    @cached_property
    def spans(self) -> np.ndarray:
        """[tokens, 2]: where each token starts and ends in `text`."""
        tokens = self.strings
        bounds = pairwise([*self.tokens.starts.tolist(), len(tokens)])
        spans = chain.from_iterable(
            token_spans(sentence, tokens[first:end], self.language)
            for sentence, (first, end) in zip(self.sentences, bounds, strict=True)
            if end > first
        )
        within = np.fromiter(chain.from_iterable(spans), np.int64, 2 * len(tokens)).reshape(-1, 2)
        lengths = np.array([len(sentence) + 1 for sentence in self.sentences], dtype=np.int64)
        return within + (np.cumsum(lengths) - lengths)[self.tokens.owners, None]

    @cached_property
    def opens_clause(self) -> np.ndarray:
        """For each token, whether it begins its sentence or follows punctuation."""
        return (self.tokens.positions == 0) | np.roll(self.is_punctuation[self.tokens.ids], 1)

    @cached_property
    def closes_clause(self) -> np.ndarray:
        """For each token, whether it ends its sentence or precedes punctuation."""
        return np.roll((self.tokens.positions == 0) | self.is_punctuation[self.tokens.ids], -1)

    @cached_property
    def is_capitalised(self) -> np.ndarray:
        """For each token, whether the raw text gives it a capital."""
        return np.char.isupper(self.characters[self.spans[:, 0]].view("<U1"))


def shared_sides(source: Side, target: Side) -> list[Side]:
    """Both sides, without the tokens of a sentence that only one of them has."""
    alone = (source.tokens.lengths > 0) != (target.tokens.lengths > 0)
    sides = []
    for side in (source, target):
        [tokens] = without_pairs([side.tokens], alone & (side.tokens.lengths > 0))
        sides.append(side if tokens is side.tokens else replace(side, tokens=tokens))
    return sides


@dataclass(frozen=True, eq=False)
class LinkedText:
    source: Side
    target: Side
    sentence: np.ndarray  # [links]
    source_position: np.ndarray  # [links]
    target_position: np.ndarray  # [links]

    def reversed(self) -> "LinkedText":
        return LinkedText(
            self.target, self.source, self.sentence, self.target_position, self.source_position
        )

    @cached_property
    def linked_tokens(self) -> tuple[np.ndarray, np.ndarray]:
        """Each link's two ends, as places in the two sides' `tokens.ids`."""
        return (
            self.source.tokens.starts[self.sentence] + self.source_position,
            self.target.tokens.starts[self.sentence] + self.target_position,
        )

    @cached_property
    def link_counts(self) -> csr_array:
        """[source words, target words]"""
        return self._by_words(np.ones(len(self.sentence)))

    @cached_property
    def translation_shares(self) -> csr_array:
        """[source words, target words]: how much of a word's use each target word translates.

        A target token with several links, such as a verb that has absorbed a pronoun and an
        auxiliary, counts for little.
        """
        source, target = self.linked_tokens
        occurrences = self.source.counts[self.source.tokens.ids[source]] + 1
        sharers = np.bincount(source)[source] * np.bincount(target)[target] ** 2
        return self._by_words(1 / (occurrences * sharers))

    def _by_words(self, weights: np.ndarray) -> csr_array:
        source, target = self.linked_tokens
        words = self.source.tokens.ids[source], self.target.tokens.ids[target]
        return csr_array((weights, words), shape=(len(self.source.words), len(self.target.words)))


def _is_letter(character: str) -> bool:
    return character.isalpha() or "\ue000" <= character <= "\uf8ff"  # or one for private use
