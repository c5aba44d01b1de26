"""Finding a text's terms, of one word or more, and how each of them is translated."""

from dataclasses import dataclass
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from lexbridge.lexicon.function_words import function_probabilities, translated_mean, word_means
from lexbridge.lexicon.linked import LinkedText
from lexbridge.lexicon.ngrams import LONGEST_NGRAM, Ngrams

MOST_TERMS = 5000  # in each direction
_MOST_TRANSLATIONS = 8
_LONGEST_TERM = 6  # words
_FUNCTION_WORD = 0.5  # the probability from which a word can't begin or end a term
_REACH = 2  # words by which a translation may be longer or shorter, at each end, than its links

P = {
    "floor": 0.15,
    "inner": 0.3,
    "single": 0.35,
    "cons": 1.0,
    "close": 1.0,
    "dice": 1.0,
    "cover": 1.0,
    "pure": 2.0,
    "unl": 0.6,
    "least": 0.25,
    "assoc": 0.5,
    "first": 1.0,
    "cnt": 0.0,
    "tlen": 1.0,
    "verb": 1.0,
}


class Translation(NamedTuple):
    text: str
    tokens: tuple[str, ...]
    score: float  # count / (the term's occurrences + 1)
    count: int  # type: ignore[assignment]
    sentences: list[int]


class Term(NamedTuple):
    text: str
    tokens: tuple[str, ...]
    count: int  # type: ignore[assignment]
    score: float  # how much it looks like a term
    translations: list[Translation]


@dataclass(frozen=True)
class _Occurrences:
    """Places of n-grams in a text."""

    start: np.ndarray
    length: np.ndarray
    ngram: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "_Occurrences":
        return _Occurrences(self.start[chosen], self.length[chosen], self.ngram[chosen])

    @property
    def end(self) -> np.ndarray:
        return self.start + self.length


def find_terms(text: LinkedText) -> tuple[list[Term], list[Term]]:
    """The source's terms and the target's, best first."""
    if not len(text.sentence):
        return [], []
    sides = text.source, text.target
    ngrams = list(map(Ngrams.build, sides, function_probabilities(text)))
    closing = [_closing_rates(side) for side in ngrams]
    return (
        _terms(text, ngrams[0], ngrams[1], closing[0], closing[1]),
        _terms(text.reversed(), ngrams[1], ngrams[0], closing[1], closing[0]),
    )


def _terms(
    text: LinkedText,
    source: Ngrams,
    target: Ngrams,
    closing: np.ndarray,
    target_closing: np.ndarray,
) -> list[Term]:
    found = _candidates(source)
    if not len(found.start) or not len(target):
        return []
    termhood = _termhood(source, found, closing, translated_mean(text, closing, target_closing))
    shortlist = np.argsort(-termhood, kind="stable")[: 2 * MOST_TERMS]
    found = found[np.isin(found.ngram, shortlist)]
    translated, translations = _translate(text, source, target, found)
    terms, size = found.ngram[translated], len(source.counts)

    keys, counts = np.unique(terms * len(target.counts) + translations.ngram, return_counts=True)
    commonest = np.zeros(size)
    np.maximum.at(commonest, keys // len(target.counts), counts)
    consistency = (commonest + np.bincount(terms, minlength=size)) / 2 / (source.counts + 1)
    scores = termhood * consistency ** P["cons"]
    best = np.argsort(-scores, kind="stable")[: min(MOST_TERMS, np.count_nonzero(scores))]

    places, translated_at = _places(found.ngram), _places(terms)
    sentences = source.side.tokens.owners[source.first_token[found.start[translated]]]
    spelt = _Spellings(target, translations)
    by_text: dict[str, Term] = {}
    for ngram in best.tolist():
        starts, length = found.start[places[ngram]], int(found.length[places[ngram][0]])
        here, uses = translated_at[ngram], {}  # type: np.ndarray, dict[int, list[int]]
        for number, sentence in zip(
            translations.ngram[here].tolist(), sentences[here].tolist(), strict=False
        ):
            uses.setdefault(number, []).append(sentence)
        commonest_first = sorted(uses, key=lambda number: -len(uses[number]))
        listed = [
            Translation(
                *spelt[number],
                round(len(uses[number]) / (len(starts) + 1), 4),
                len(uses[number]),
                sorted(set(uses[number])),
            )
            for number in commonest_first[:_MOST_TRANSLATIONS]
        ]
        spelling, tokens = source.usual_spelling(starts, length), source.tokens(starts[0], length)
        term = Term(spelling, tokens, len(starts), round(float(scores[ngram]), 4), listed)
        by_text.setdefault("".join(tokens), term)
    return list(by_text.values())


class _Spellings(dict):
    def __init__(self, ngrams, found):
        self.ngrams, self.found, self.places = ngrams, found, _places(found.ngram)

    def __missing__(self, number):
        starts, length = (
            self.found.start[self.places[number]],
            int(self.found.length[self.places[number][0]]),
        )
        self[number] = (
            self.ngrams.usual_spelling(starts, length),
            self.ngrams.tokens(starts[0], length),
        )
        return self[number]


def _places(numbers: np.ndarray) -> dict[int, np.ndarray]:
    """Where each number stands in the array."""
    order = np.argsort(numbers, kind="stable")
    distinct, firsts = np.unique(numbers[order], return_index=True)
    bounds = pairwise([*firsts.tolist(), len(order)])
    return {n: order[first:end] for n, (first, end) in zip(distinct.tolist(), bounds, strict=True)}


def _candidates(ngrams: Ngrams) -> _Occurrences:
    """The n-grams that recur, and that begin and end with a content word."""
    shorter, start = np.nonzero(ngrams.numbers[:_LONGEST_TERM] >= 0)
    found = _Occurrences(start, shorter + 1, ngrams.numbers[shorter, start])
    is_content = ngrams.function < _FUNCTION_WORD
    return found[is_content[start] & is_content[found.end - 1] & (ngrams.counts[found.ngram] > 1)]


def _closing_rates(ngrams: Ngrams) -> np.ndarray:
    """For each word, how much oftener than others it ends a phrase, as nouns do and verbs don't."""
    side = ngrams.side
    rates, usual = word_means(side, np.roll(side.opens_clause, -1) + 1e-3, smoothing=3)
    return (rates + 1e-9) / (usual + 1e-9)


def _termhood(
    ngrams: Ngrams, found: _Occurrences, closing: np.ndarray, translated_closing: np.ndarray
) -> np.ndarray:
    size, counts, function = len(ngrams.counts), ngrams.counts, ngrams.function
    follows = np.append(ngrams.follows, False)
    before = np.where(follows[found.start], function[found.start - 1], 1)
    after = np.where(follows[found.end], function.take(found.end, mode="clip"), 1)
    whole = np.bincount(
        found.ngram, np.maximum(before, P["floor"]) * np.maximum(after, P["floor"]), size
    )

    nested = np.zeros(size)
    contexts = np.zeros(size)
    for start, is_open in ((found.start - 1, 1 - before), (found.start, 1 - after)):
        longer = ngrams.numbers[found.length, start]
        inside = (longer >= 0) & (is_open > 0.3)
        np.maximum.at(nested, found.ngram[inside], counts[longer[inside]] - 1)
    free = 1 - nested / np.maximum(counts, 1)
    # distinct contexts
    word = ngrams.numbers[0]
    key = (word[found.start - 1] * 1000003 + word.take(found.end, mode="clip")) * size + found.ngram
    contexts = np.bincount(np.unique(key) % size, minlength=size)
    evidence = whole * free * contexts / np.maximum(counts, 1)

    _, firsts = np.unique(found.ngram, return_index=True)
    one = found[firsts]
    ids = ngrams.side.tokens.ids
    last = ids[ngrams.last_token[one.end - 1]]
    running = np.concatenate([[0], np.cumsum(function)])
    inner = running[one.end] - running[one.start]
    noun = np.minimum(np.sqrt(closing[last] * translated_closing[last]), 1)
    single = (one.length == 1) & (ngrams.first_token[one.start] == ngrams.last_token[one.start])
    score = np.log1p(evidence[one.ngram]) * P["inner"] ** inner * noun ** P["close"]
    score *= np.where(single, P["single"], 1)
    termhood = np.zeros(size)
    termhood[one.ngram] = score
    return termhood


def _translate(
    text: LinkedText, source: Ngrams, target: Ngrams, found: _Occurrences
) -> tuple[np.ndarray, _Occurrences]:
    """The occurrences that are translated as a unit, and the n-gram that translates each."""
    ends = [
        side.word_of_token[at]
        for side, at in zip((source, target), text.linked_tokens, strict=False)
    ]
    kept = (ends[0] >= 0) & (ends[1] >= 0)
    linked, linked_to = ends[0][kept], ends[1][kept]
    content, target_content = 1 - source.function, 1 - target.function
    sure = source.function[linked] < _FUNCTION_WORD
    linked, linked_to = linked[sure], linked_to[sure]
    sure = target.function[linked_to] < _FUNCTION_WORD
    lowest, highest = np.full(len(source), len(target)), np.full(len(source), -1)
    np.minimum.at(lowest, linked[sure], linked_to[sure])
    np.maximum.at(highest, linked[sure], linked_to[sure])
    np.full(len(target), -1)

    # The window of target words around each occurrence's links.
    inside = found.start[:, None] + np.minimum(np.arange(_LONGEST_TERM), found.length[:, None] - 1)
    low, high = lowest[inside].min(axis=1), highest[inside].max(axis=1)
    anchored = np.flatnonzero((high >= 0) & (high - low < LONGEST_NGRAM + _REACH))
    found, low, high = found[anchored], low[anchored], high[anchored]

    rows, starts, lengths = [], [], []
    is_content = np.append(target.function < _FUNCTION_WORD, [False] * _REACH)
    for left, right in product(range(-_REACH, _REACH + 1), repeat=2):
        start, length = low + left, high + right - low - left + 1
        fits = (length > 0) & (length <= LONGEST_NGRAM) & (start <= high) & (high + right >= low)
        fits &= is_content[start] & is_content[high + right]
        row = np.flatnonzero(fits)
        row = row[target.numbers[length[row] - 1, start[row]] >= 0]
        rows.append(row), starts.append(start[row]), lengths.append(length[row])
    row, start, length = map(np.concatenate, (rows, starts, lengths))
    options = _Occurrences(start, length, target.numbers[length - 1, start])
    term = found[row]

    _, pair, together = np.unique(
        term.ngram * len(target.counts) + options.ngram, return_inverse=True, return_counts=True
    )
    dice = 2 * together[pair] / (source.counts[term.ngram] + target.counts[options.ngram])
    back_low, back_high = np.full(len(target), len(source)), np.full(len(target), -1)
    np.minimum.at(back_low, linked_to, linked)
    np.maximum.at(back_high, linked_to, linked)

    def agreement(span, other, low, high, weight):
        total, agreed = np.zeros(len(row)), np.zeros(len(row))
        active = np.arange(len(row))
        for offset in range(LONGEST_NGRAM):
            active = active[span.length[active] > offset]
            word = span.start[active] + offset
            within = (low[word] < other.end[active]) & (high[word] >= other.start[active])
            total[active] += weight[word]
            agreed[active] += weight[word] * np.where(high[word] < 0, P["unl"], within)
        return agreed / total

    cover = agreement(term, options, lowest, highest, content * (content > 0.5))
    pure = agreement(options, term, back_low, back_high, target_content * (target_content > 0.5))
    fit = cover ** P["cover"] * pure ** P["pure"]
    score = fit * dice ** P["dice"] * (together[pair] / source.counts[term.ngram]) ** P["cnt"]
    order = np.lexsort((-score, row))
    best = order[np.unique(row[order], return_index=True)[1]]
    best = best[
        (cover * pure)[best] >= np.where(together[pair][best] > 1, P["least"], P.get("once", 0.8))
    ]
    return anchored[row[best]], options[best]
