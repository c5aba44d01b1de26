"""Finding a text's terms, of one word or more, and how each of them is translated."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lexbridge.lexicon.function_words import function_probabilities
from lexbridge.lexicon.linked import LinkedText
from lexbridge.lexicon.ngrams import Ngrams, Occurrences
from lexbridge.lexicon.term_translation import Translated, translate_occurrences
from lexbridge.lexicon.termhood import termhood

MOST_TERMS = 5000  # in each direction
_MOST_TRANSLATIONS = 8
_LONGEST_TERM = 6  # words
_LEAST_SCORE, _LEAST_WORD_SCORE = 0.08, 0.003  # of a term of several words, and of one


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
    score: float  # how much it looks like a term, from 0 to 1
    translations: list[Translation]


def find_terms(text: LinkedText) -> tuple[list[Term], list[Term]]:
    """The source's terms and the target's, best first."""
    if not len(text.sentence):
        return [], []
    source, target = map(Ngrams.build, (text.source, text.target), function_probabilities(text))
    if not len(source) or not len(target):
        return [], []
    return _terms(text, source, target), _terms(text.reversed(), target, source)


def _terms(text: LinkedText, source: Ngrams, target: Ngrams) -> list[Term]:
    found = _candidates(source)
    translated = translate_occurrences(text, source, target, found)
    found = found[np.isin(found.ngram, translated.terms.ngram)]
    if not len(found):
        return []
    ngrams, scores = termhood(text, source, target, found, translated)
    order = np.argsort(-scores, kind="stable")
    is_word = np.isin(ngrams, found.ngram[found.length == 1])
    order = order[(scores >= np.where(is_word, _LEAST_WORD_SCORE, _LEAST_SCORE))[order]]
    order = order[:MOST_TERMS]
    ngrams, scores = ngrams[order], scores[order].round(4)

    listed = _list_translations(source, target, translated[np.isin(translated.terms.ngram, ngrams)])
    spellings = source.spell(found[np.isin(found.ngram, ngrams)])
    terms: dict[str, Term] = {}  # a segmenter may have cut one string in two ways
    for ngram, score in zip(ngrams.tolist(), scores.tolist(), strict=True):
        term = Term(*spellings[ngram], int(source.counts[ngram]), score, listed[ngram])
        terms.setdefault(term.text.lower() if term.tokens[0].islower() else term.text, term)
    return list(terms.values())


def _candidates(ngrams: Ngrams) -> Occurrences:
    """The n-grams that recur, and that begin and end with a content word."""
    shorter, start = np.nonzero((ngrams.numbers[:_LONGEST_TERM] >= 0) & ngrams.is_content)
    found = Occurrences(start, shorter + 1, ngrams.numbers[shorter, start])
    return found[ngrams.is_content[found.end - 1] & (ngrams.counts[found.ngram] > 1)]


def _list_translations(
    source: Ngrams, target: Ngrams, translated: Translated
) -> dict[int, list[Translation]]:
    """Each term's translations, commonest first, and of equally common ones the best linked."""
    keys = translated.terms.ngram * len(target.counts) + translated.translations.ngram
    _, pair, counts = np.unique(keys, return_inverse=True, return_counts=True)
    merits = counts + np.bincount(pair, translated.agreement) / (counts + 1)
    order = np.lexsort((translated.terms.start, pair, -merits[pair], translated.terms.ngram))
    terms, translations, pair = translated.terms[order], translated.translations[order], pair[order]
    sentences = source.side.tokens.owners[source.first_token[terms.start]].tolist()
    spellings = target.spell(Occurrences(translations.start, translations.length, pair))
    firsts = np.flatnonzero(np.diff(pair, prepend=-1))
    listed: dict[int, list[Translation]] = {}
    for term, number, occurrences, (first, end) in zip(
        terms.ngram[firsts].tolist(),
        pair[firsts].tolist(),
        source.counts[terms.ngram[firsts]].tolist(),
        pairwise([*firsts.tolist(), len(order)]),
        strict=True,
    ):
        if len(listed.setdefault(term, [])) < _MOST_TRANSLATIONS:
            score, where = round((end - first) / (occurrences + 1), 4), sentences[first:end]
            found = Translation(*spellings[number], score, len(where), sorted(set(where)))
            listed[term].append(found)
    return listed
