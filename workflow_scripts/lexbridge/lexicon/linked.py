"""A parallel text with its word links, and which of its words are function words.

Those are told from content words by how the text uses them, with no list. Terms and headwords are
found from both.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from lexbridge.alignment import POSTERIOR
from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.bitext import Bitext
from lexbridge.alignment.spelling import Spellings, code_points
from lexbridge.corpus.markup import token_spans
from lexbridge.corpus.sentences import Sentences, incidence
from lexbridge.corpus.text import normalise
from lexbridge.sparse import best_in_groups
from lexbridge.weights import Features, Weights, shipped

_LOWEST_FREQUENCY, _HIGHEST_FREQUENCY = -2.5, 2.0  # log counts, from those of an average token
_USUAL_DEVIATION = 1.7  # of the tokens' log counts; real text has this much or more
# With fewer words than this, nouns may be as common as function words, and no labelled text is like
# that. Only short words that follow several others may then be function words, at twice the chance.
_SMALL_VOCABULARY = 500
_PARTS = 40  # of the text, over which a word's spread is measured


@dataclass(frozen=True, eq=False)
class Side:
    """One language's sentences, both as tokens and as raw text."""

    language: str
    words: list[str]
    tokens: Sentences  # of places in `words`
    sentences: Sequence[str]  # the raw text, numbered as in `tokens`

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.tokens.ids, minlength=len(self.words))

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(self.words)

    @cached_property
    def has_letter(self) -> np.ndarray:
        """For each word, whether it is neither punctuation nor a number."""
        return np.array([any(map(_is_letter, word)) for word in self.words], dtype=bool)

    @cached_property
    def is_punctuation(self) -> np.ndarray:
        is_number = np.array([word[0].isnumeric() for word in self.words], dtype=bool)
        return ~self.has_letter & ~is_number

    @property
    def strings(self) -> list[str]:
        """Each token's word."""
        return np.array(self.words, object)[self.tokens.ids].tolist()

    @cached_property
    def text(self) -> str:
        """The raw sentences, each followed by a line end."""
        return "".join(f"{sentence}\n" for sentence in self.sentences)

    @property
    def characters(self) -> np.ndarray:
        """The code points of `text`, made anew each time since they are large."""
        return code_points(self.text)

    @cached_property
    def spans(self) -> np.ndarray:
        """int32 [tokens, 2]: where each token starts and ends in `text`."""
        ids, strings, offset = self.tokens.ids, self.strings, 0
        spans = np.empty((len(ids), 2), np.int32)
        is_plain = np.zeros(len(self.sentences), bool)  # nothing but its tokens and spaces
        bounds = pairwise([*self.tokens.starts.tolist(), len(ids)])
        for n, (sentence, (first, end)) in enumerate(zip(self.sentences, bounds, strict=True)):
            tokens, bare = strings[first:end], sentence.replace(" ", "")
            joined = "".join(tokens)
            if len(joined) == len(bare) and joined == bare.lower().replace("\u2019", "'"):
                is_plain[n] = True
            elif tokens:
                spans[first:end] = np.add(token_spans(sentence, tokens, self.language), offset)
            offset += len(sentence) + 1

        # In the plain sentences, the tokens share out the characters that are not spaces.
        sizes = np.array([len(sentence) + 1 for sentence in self.sentences], int)
        is_letter = np.repeat(is_plain, sizes) & (self.characters != ord(" "))
        is_letter[sizes.cumsum() - 1] = False
        places, plain = np.flatnonzero(is_letter), np.repeat(is_plain, self.tokens.lengths)
        lengths = np.array(list(map(len, self.words)), int)[ids[plain]]
        ends = lengths.cumsum()
        spans[plain, 0], spans[plain, 1] = places[ends - lengths], places[ends - 1] + 1
        return spans

    @cached_property
    def opens_sentence(self) -> np.ndarray:
        """For each token, whether it is its sentence's first."""
        return np.diff(self.tokens.owners, prepend=-1) > 0

    @cached_property
    def opens_clause(self) -> np.ndarray:
        """For each token, whether it begins its sentence or follows punctuation."""
        return self.opens_sentence | np.roll(self.is_punctuation[self.tokens.ids], 1)

    @cached_property
    def closes_clause(self) -> np.ndarray:
        """For each token, whether it ends its sentence or precedes punctuation."""
        return np.roll(self.opens_sentence | self.is_punctuation[self.tokens.ids], -1)

    @cached_property
    def is_capitalised(self) -> np.ndarray:
        """For each token, whether the raw text gives it a capital."""
        return np.char.isupper(self.characters[self.spans[:, 0]].view("<U1"))

    @cached_property
    def usually_capitalised(self) -> np.ndarray:
        """For each word, whether it has a capital inside a clause."""
        inside = ~self.opens_clause & self.has_letter[self.tokens.ids]
        votes = np.where(self.is_capitalised[inside], 1, -1)
        balance = np.bincount(self.tokens.ids[inside], votes, len(self.words))
        is_rare = self.counts[self.tokens.ids[inside]] < 3
        nouns_have_capitals = 3 * (votes[is_rare] > 0).sum() > is_rare.sum()  # as in German
        return np.where(balance == 0, nouns_have_capitals, balance > 0)

    @cached_property
    def capitals(self) -> dict[str, str]:
        """The commonest spelling of each word that mostly has capitals inside a clause."""
        ids, size = self.tokens.ids, len(self.words)
        inside = ~self.opens_clause
        places = np.flatnonzero(np.char.isupper(self.characters.view("<U1"))).astype(np.int32)
        upper = places.searchsorted(self.spans[:, 1])  # [tokens] capital letters
        upper -= places.searchsorted(self.spans[:, 0])
        # The start of a clause shows nothing, unless the word has further capitals.
        counted = inside | (upper > 1)
        capitalised = np.bincount(ids[counted & (upper > 0)], minlength=size)
        is_usual = 2 * capitalised > np.bincount(ids[counted], minlength=size)
        chosen = np.flatnonzero(counted & (upper > 0) & is_usual[ids])
        kinds = ids[chosen].astype(np.int64) * 64 + np.minimum(upper[chosen], 63)
        _, first, counts = np.unique(kinds, return_index=True, return_counts=True)
        best = chosen[first[best_in_groups(ids[chosen[first]], counts)]]
        spelt = zip(ids[best].tolist(), self.spans[best].tolist(), strict=True)
        pairs = ((self.words[word], self.text[start:end]) for word, (start, end) in spelt)
        return {
            word: text for word, text in pairs if text != word == normalise(text, self.language)
        }

    @cached_property
    def usage(self) -> dict[str, np.ndarray]:
        """Figures for each word, each relative to its language and text."""
        return _measure_usage(self)

    def ids_of(self, sentence: int) -> list[int]:
        start = self.tokens.starts[sentence]
        return self.tokens.ids[start : start + self.tokens.lengths[sentence]].tolist()

    def tokens_of(self, sentence: int) -> list[str]:
        return [self.words[word] for word in self.ids_of(sentence)]

    def written(self, sentence: int, positions: Iterable[int]) -> str:
        """Some tokens of a sentence as it spells them, with an ellipsis for any gap."""
        start, wanted = self.tokens.starts[sentence], set(positions)
        firsts = sorted(start + position for position in wanted if position - 1 not in wanted)
        lasts = sorted(start + position for position in wanted if position + 1 not in wanted)
        runs = zip(self.spans[firsts, 0], self.spans[lasts, 1], strict=True)
        return " \u2026 ".join(self.text[begin:end] for begin, end in runs)


def _shared_sides(source: Side, target: Side) -> list[Side]:
    """Both sides, without the tokens of a sentence that only one of them has."""
    alone = (source.tokens.lengths > 0) != (target.tokens.lengths > 0)
    sides = []
    for side in (source, target):
        tokens = side.tokens.emptied(alone)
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
        return self._reversed

    @cached_property
    def _reversed(self) -> "LinkedText":
        positions = self.target_position, self.source_position
        text = LinkedText(self.target, self.source, self.sentence, *positions)
        vars(text)["linked_tokens"] = self.linked_tokens[::-1]  # one copy serves both
        return text

    def links_of(self, sentence: int) -> list[tuple[int, int]]:
        """Each link's source position and target position. Links are sorted by sentence."""
        bounds = np.array([sentence, sentence + 1], self.sentence.dtype)
        here = slice(*self.sentence.searchsorted(bounds))
        sources, targets = self.source_position[here], self.target_position[here]
        return list(zip(sources.tolist(), targets.tolist(), strict=True))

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


def link(
    source: Side, target: Side, aligner: Aligner, symmetrization: str = POSTERIOR, threads: int = 1
) -> LinkedText:
    """Align the sentences that both sides have."""
    spellings = [source.spellings, target.spellings]
    source, target = _shared_sides(source, target)
    text = Bitext([source.tokens, target.tokens], spellings)
    links = aligner.align(text, symmetrization, threads)
    return LinkedText(source, target, links.pairs, links.first, links.second)


def function_probabilities(text: LinkedText, weights: Weights | None = None) -> np.ndarray:
    """For each source word, the probability that it is a function word."""
    features = function_features(text)
    probabilities = expit((weights or shipped("function_words")).logits(features).astype(float))
    if len(text.source.words) >= _SMALL_VOCABULARY:
        return probabilities
    is_short = np.maximum(features["length"], features["translation's length"]) < 0
    ids, size = text.source.tokens.ids, len(text.source.words)
    is_free = np.diff(incidence(ids, np.roll(ids, 1), (size, size)).indptr) > 1
    return np.minimum(2 * probabilities, 1) * (is_short & is_free)


def translated_mean(text: LinkedText, values: np.ndarray, target_values: np.ndarray) -> np.ndarray:
    """For each source word, the mean value of its translations.

    Its own value stands in where an occurrence has no translation to itself.
    """
    shares = text.translation_shares
    return shares @ target_values + (1 - shares.sum(axis=1)) * values


def function_features(text: LinkedText) -> Features:
    """For each source word, how the text uses it and its translations."""
    usage, target_usage = text.source.usage, text.target.usage
    translated = {name: translated_mean(text, usage[name], target_usage[name]) for name in usage}
    greater = {name: np.maximum(usage[name], translated[name]) for name in usage}
    counts = text.source.counts
    main_share = text.translation_shares.max(axis=1).toarray().ravel()
    reliability = usage["frequency"] - _LOWEST_FREQUENCY
    return {
        "frequency": usage["frequency"],
        "translation's frequency": translated["frequency"],
        "length": usage["length"],
        "translation's length": translated["length"],
        "translation follows common words": translated["common before"],
        "translation precedes common words": translated["common after"],
        "capitalised": greater["capitalised"],
        "left untranslated": _kept_shares(text),
        "translated consistently": (main_share * (counts + 1) + 1) / (counts + 2),
        "evenly spread": reliability * usage["spread"],
        "closes clauses": reliability * greater["closing"],
        "follows common words": reliability * greater["common before"],
        "precedes common words": reliability * usage["common after"],
    }


def _kept_shares(text: LinkedText) -> np.ndarray:
    """The share of each word's occurrences that are linked to the same string, as names are.

    Words of one or two letters, such as "in", may be the same in two languages by chance.
    """
    same = text.source.spellings.twins(text.target.spellings)
    same[[len(word) <= 2 for word in text.source.words]] = -1
    source, target = text.linked_tokens
    words = text.source.tokens.ids[source]
    kept = same[words] == text.target.tokens.ids[target]
    return np.bincount(words[kept], minlength=len(same)) / (text.source.counts + 1)


def _measure_usage(side: Side) -> dict[str, np.ndarray]:
    """A function word is frequent, short and evenly spread. It seldom closes a clause, stands
    beside rarer words than a content word does, and has no capital inside a sentence.
    """
    ids, size = side.tokens.ids, len(side.words)
    frequency = np.log(side.counts + 0.5)
    frequency -= _word_means(side, frequency[ids])[1]
    # A text with few different words has a narrow range of counts, which is stretched.
    deviation = np.sqrt(_word_means(side, frequency[ids] ** 2)[1])
    frequency *= np.clip(_USUAL_DEVIATION / max(deviation, 1e-9), 1, 3)
    commonness = np.clip(frequency, 0, 3)[ids]
    before, usual_before = _word_means(side, np.roll(commonness, 1), ~side.opens_clause)
    after, usual_after = _word_means(side, np.roll(commonness, -1), ~side.closes_clause)
    closing, usual_closing = _word_means(side, side.closes_clause + 1e-3, smoothing=5)
    inside = ids[~side.opens_clause]
    capitals = np.bincount(inside, side.is_capitalised[~side.opens_clause], size)
    length = np.log([len(word) for word in side.words])
    part = side.tokens.owners * _PARTS // len(side.tokens)
    parts = np.diff(incidence(ids, part, (size, _PARTS)).indptr)  # in which each word occurs
    parts_if_even = _PARTS * (1 - (1 - 1 / _PARTS) ** side.counts)
    return {
        "frequency": np.clip(frequency, _LOWEST_FREQUENCY, _HIGHEST_FREQUENCY),
        "spread": np.log((parts + 1) / (parts_if_even + 1)),
        "length": length - np.log(np.exp(length).mean()),
        "closing": np.log((closing + 1e-9) / (usual_closing + 1e-9)),
        "common before": before - usual_before,
        "common after": after - usual_after,
        "capitalised": capitals / (np.bincount(inside, minlength=size) + 1),
    }


def _word_means(
    side: Side, values: np.ndarray, counted: np.ndarray | bool = True, smoothing: float = 2
) -> tuple[np.ndarray, float]:
    """Each word's mean of `values` [tokens], drawn toward the mean of all words; and that mean."""
    counted = counted & ~side.is_punctuation[side.tokens.ids]
    ids, values = side.tokens.ids[counted], values[counted]
    overall = float(values.sum() / max(1, len(values)))
    sums = np.bincount(ids, values, len(side.words))
    counts = np.bincount(ids, minlength=len(side.words))
    return (sums + smoothing * overall) / (counts + smoothing), overall


def _is_letter(character: str) -> bool:
    return character.isalpha() or "\ue000" <= character <= "\uf8ff"  # or one for private use
