"""Finding a text's terms, of one word or more, and how each of them is translated.

A term is a noun phrase that recurs and is translated as a unit. Its inflected forms are one
n-gram, and so are those of a translation. Termhood is a logistic regression.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from lexbridge.lexicon.headwords import find_heads, find_lemmas
from lexbridge.lexicon.linked import LinkedText, function_probabilities
from lexbridge.lexicon.ngrams import Ngrams, Occurrences, Spelt, Translated, translate_occurrences
from lexbridge.lexicon.store import Entry, learnt_score
from lexbridge.lexicon.termhood import subject_words, term_features, termhood
from lexbridge.sparse import best_in_groups
from lexbridge.weights import Features, Weights, fitted_or_shipped

_ACCENT = re.compile("[\u0300-\u036f]")
_MOST_TRANSLATIONS = 8
_LONGEST_TERM = 6  # words
_CITED_SHARE = 0.1  # of the commonest form's count, which a shorter form needs to be cited instead
_SAME_STEM = 5  # letters with which two forms of a word begin
# A further translation has this share of the term's occurrences, or else a smaller one while the
# term has this share of the translation's.
_LEAST_SHARE, _SMALLER_SHARE = 0.1, 0.02
_SURE_AGREEMENT = 0.9  # with the links, of a further translation that is seen once
_PHRASE_AGREEMENT = 0.7  # with the links, of a word's translation by several


class Candidates(NamedTuple):
    """The n-grams that could be terms, and that are translated at least once."""

    source: Ngrams
    target: Ngrams
    ngrams: np.ndarray  # sorted
    features: Features  # each is [ngrams]; empty if there are none
    found: Occurrences
    translated: Translated

    def termhood(self, weights: Weights) -> np.ndarray:
        """[ngrams]"""
        return termhood(self.features, weights) if len(self.ngrams) else np.zeros(0)


class Terms(NamedTuple):
    entries: list[Entry]  # best first, one for each translation
    phrases: dict[str, Entry]  # for each word that is mostly translated by several, those


def find_terms(
    text: LinkedText,
    heads: Sequence[np.ndarray] | None = None,
    fitted: Mapping[str, Weights] | None = None,
) -> list[Terms]:
    """The source's and the target's. `fitted` has weights to use in place of the shipped ones."""
    weights = fitted_or_shipped("termhood", fitted)
    both = []
    for candidates in find_candidates(text, heads, fitted):
        both.append(Terms(_terms(candidates, weights), _phrases(candidates)))
        del candidates  # before the other side's are found
    return both or [Terms([], {}), Terms([], {})]


def find_candidates(
    text: LinkedText,
    heads: Sequence[np.ndarray] | None = None,
    fitted: Mapping[str, Weights] | None = None,
) -> Iterator[Candidates]:
    """The source's, and then the target's. Neither, if the text has no linked words."""
    if not len(text.sentence):
        return
    everyday = fitted_or_shipped("everyday_english", fitted)
    directions = text, text.reversed()
    lemmas = find_lemmas(text, heads or find_heads(text, fitted))
    weights, sides = fitted_or_shipped("function_words", fitted), []
    for direction, own in zip(directions, lemmas, strict=True):
        function = function_probabilities(direction, weights) * ~subject_words(direction, everyday)
        sides.append(Ngrams.build(direction.source, own, function, weights.threshold))
    if not all(map(len, sides)):
        return
    for direction, source, target in zip(directions, sides, sides[::-1], strict=True):
        yield _candidates(direction, source, target, everyday)


def _candidates(text: LinkedText, source: Ngrams, target: Ngrams, everyday: Weights) -> Candidates:
    found = _recurring(source)
    translated = translate_occurrences(text, source, target, found)
    ngrams = np.flatnonzero(np.bincount(translated.terms.ngram))
    found = found[np.isin(found.ngram, ngrams)]
    features = {}
    if len(found):
        features = term_features(text, source, target, found, translated, everyday)
    return Candidates(source, target, ngrams, features, found, translated)


def _recurring(ngrams: Ngrams) -> Occurrences:
    """The n-grams that recur, and that begin and end with a content word."""
    start, parts = np.flatnonzero(ngrams.is_content), []
    for length in range(1, _LONGEST_TERM + 1):
        found = Occurrences(start, np.full(len(start), length), ngrams.number(start, length))
        found = found[(found.ngram >= 0) & (ngrams.counts[found.ngram] > 1)]
        parts.append(found[ngrams.is_content[found.end - 1]])
        start = found.start  # a longer n-gram recurs only where this one does
    return Occurrences.join(parts)


def _phrases(candidates: Candidates) -> dict[str, Entry]:
    """By the word's form, so that a plural gets the translation's plural."""
    source, target, translated = candidates.source, candidates.target, candidates.translated
    side, terms = source.side, translated.terms
    translated = translated[source.first_token[terms.start] == source.last_token[terms.end - 1]]
    tokens, translations = source.first_token[translated.terms.start], translated.translations
    words = side.tokens.ids[tokens].astype(np.int64)
    keys = words * len(target.counts) + translations.ngram
    _, first, pair, counts = np.unique(keys, True, True, True)
    one, word_of_pair = translations[first], words[first]
    is_phrase = target.last_token[one.end - 1] > target.first_token[one.start]
    # For each word, its commonest translation, and its commonest of several tokens if it has any.
    usual = best_in_groups(word_of_pair, counts)
    best = best_in_groups(word_of_pair, counts * is_phrase)
    ends = target.words[np.stack([one.start, one.end - 1])[:, best]]
    is_whole = (ends == one.ngram[usual]).any(axis=0) & (2 * counts[best] >= counts[usual])
    fragment_counts = (is_whole & (best != usual)) * counts[usual]
    support = counts[best] + fragment_counts
    is_usual = (is_whole | (best == usual)) & (3 * support > side.counts[word_of_pair[best]])
    is_linked = (np.bincount(pair, translated.agreement) / counts)[best] >= _PHRASE_AGREEMENT
    chosen = np.isin(pair, best[is_phrase[best] & (counts[best] > 1) & is_usual & is_linked])
    spelt = target.spell(replace(translations, ngram=pair)[chosen])
    phrases = {}
    for number, (text, target_tokens) in spelt.items():
        word, count = words[first[number]], int(counts[number])
        score = learnt_score(count / (int(side.counts[word]) + 1))
        example = int(side.tokens.owners[tokens[first[number]]])
        entry = Entry(side.words[word], text, 1, score, count, (example,))
        phrases[entry.source] = entry._replace(
            target_forms=(target_tokens,), target_spellings=(text,)
        )
    return phrases


@dataclass
class _Rendering:
    """A translation of one term."""

    forms: list[Spelt]  # the citation form first
    words: list[str]  # its content words
    count: int
    as_cited: float  # how often it translates the term's citation form
    sentences: list[int]
    is_sure: bool  # enough to be listed after the first translation

    def absorb(self, other: "_Rendering", term_length: int) -> bool:
        """Count the other as this one, if one of them holds the other's words.

        The longer is the whole if it is half as common, and has no more words than the term.
        """
        has_mine, has_its = _covers(other.words, self.words), _covers(self.words, other.words)
        if not has_mine and not has_its:
            return False
        is_longer = len(self.words) < len(other.words) <= term_length
        if is_longer and not has_its and 2 * other.count >= self.count:
            self.forms, self.words, self.sentences = other.forms, other.words, other.sentences
        elif has_mine:  # a fragment's sentences would be poor examples
            self.sentences += other.sentences
            words = sorted(self.words), sorted(other.words)
            if len(self.words) == len(other.words) and all(map(_are_forms, *words)):
                is_better = other.as_cited > self.as_cited
                self.forms = other.forms + self.forms if is_better else self.forms + other.forms
                self.as_cited = max(self.as_cited, other.as_cited)
        self.count += other.count
        return True


def _terms(candidates: Candidates, weights: Weights) -> list[Entry]:
    """A score is the translation's count over the term's occurrences plus one."""
    source, probabilities = candidates.source, candidates.termhood(weights)
    order = np.argsort(-probabilities, kind="stable")
    order = order[probabilities[order] >= weights.threshold]
    ngrams = candidates.ngrams[order]
    if not len(ngrams):
        return []
    found = candidates.found[np.isin(candidates.found.ngram, ngrams)]
    forms, is_cited = _forms(source, found, np.ones(len(found)))
    translated = candidates.translated[np.isin(candidates.translated.terms.ngram, ngrams)]
    cited = found[is_cited]
    has_cited_form = np.isin(
        translated.terms.start * _LONGEST_TERM + translated.terms.length,
        cited.start * _LONGEST_TERM + cited.length,
    )
    renderings = _renderings(source, candidates.target, translated, has_cited_form)
    entries, listed = [], set()
    for ngram, probability in zip(ngrams.tolist(), probabilities[order].tolist(), strict=True):
        spellings, tokens = zip(*forms[ngram], strict=True)
        key = spellings[0].lower() if tokens[0][0].islower() else spellings[0]
        if key in listed:  # a segmenter has cut one string in two ways
            continue
        listed.add(key)
        for rank, rendering in enumerate(_variants(renderings[ngram], len(tokens[0])), 1):
            target_spellings, target_tokens = zip(*rendering.forms, strict=True)
            entry = Entry(
                spellings[0],
                target_spellings[0],
                rank,
                score=learnt_score(rendering.count / (int(source.counts[ngram]) + 1)),
                together=rendering.count,
                sentences=sorted(set(rendering.sentences)),
                source_forms=tokens,
                target_forms=target_tokens,
                termhood=round(probability, 4),
                source_spellings=spellings,
                target_spellings=target_spellings,
            )
            entries.append(entry)
    return entries


def _forms(
    ngrams: Ngrams, found: Occurrences, votes: np.ndarray
) -> tuple[dict[int, list[Spelt]], np.ndarray]:
    """Each n-gram's forms, and which occurrences have its citation form.

    That is the shortest of those with enough `votes`. It comes first, and the others by votes.
    """
    form = ngrams.form_numbers(found)
    first = np.unique(form, return_index=True)[1]
    spelt = ngrams.spell(replace(found, ngram=form))
    owner, counts = found.ngram[first], np.bincount(form, votes)
    number = np.unique(owner, return_inverse=True)[1]
    has_enough = counts >= _CITED_SHARE * counts[best_in_groups(owner, counts)][number]
    letters = np.array([len(spelt[n][0]) for n in range(len(first))])
    cited = best_in_groups(owner, np.where(has_enough, -letters - 1 / (counts + 1), -np.inf))
    counts[cited] = np.inf
    forms: dict[int, list[Spelt]] = {}
    for n in np.argsort(-counts, kind="stable").tolist():
        forms.setdefault(int(owner[n]), []).append(spelt[n])
    return forms, np.isin(form, cited)


def _renderings(
    source: Ngrams, target: Ngrams, translated: Translated, has_cited_form: np.ndarray
) -> dict[int, list[_Rendering]]:
    """Each term's translations, the commonest first. An occurrence counts as well as it is linked.

    A translation is cited in a form that translates the term's citation form, if it has one.
    """
    terms, translations = translated.terms, translated.translations
    keys = terms.ngram * len(target.counts) + translations.ngram
    _, first, pair, counts = np.unique(keys, True, True, True)
    forms = _forms(target, replace(translations, ngram=pair), np.where(has_cited_form, 1, 1e-4))[0]
    as_cited = np.bincount(pair, has_cited_form).tolist()
    agreement = np.bincount(pair, translated.agreement) / counts
    term, one = terms.ngram[first], translations[first]
    share, converse = counts / source.counts[term], counts / target.counts[one.ngram]
    is_common = (share >= _SMALLER_SHARE) & (np.maximum(share, converse) >= _LEAST_SHARE)
    is_clear = (share >= _LEAST_SHARE) & (agreement >= _SURE_AGREEMENT)
    is_sure = np.where(counts > 1, is_common, is_clear)

    owners = source.side.tokens.owners[source.first_token[terms.start]]
    numbers = np.arange(len(source.side.tokens)).astype(object)  # the lists share these objects
    sentences = numbers[owners[np.argsort(pair, kind="stable")]].tolist()
    bounds = list(pairwise([0, *np.cumsum(counts).tolist()]))
    is_function = np.ones(len(target.side.words), bool)
    is_function[target.side.tokens.ids[target.last_token[target.is_content]]] = False
    is_function[target.side.tokens.ids[target.first_token[target.is_content]]] = False
    function_words = {target.side.words[word] for word in np.flatnonzero(is_function).tolist()}

    def rendering(n: int) -> _Rendering:
        words = [_unaccented(token) for token in forms[n][0][1] if token not in function_words]
        shown = sentences[slice(*bounds[n])]
        return _Rendering(forms[n], words, len(shown), as_cited[n], shown, bool(is_sure[n]))

    order = np.lexsort((-counts * agreement, term)).tolist()
    by_term = groupby(order, term.tolist().__getitem__)
    return {ngram: list(map(rendering, pairs)) for ngram, pairs in by_term}


def _variants(renderings: Sequence[_Rendering], term_length: int) -> list[_Rendering]:
    """Fold each rendering into a commoner one that has the same words, or more, or fewer."""
    kept: list[_Rendering] = []
    for rendering in renderings:
        for earlier in kept:
            if earlier.absorb(rendering, term_length):
                break
        else:
            if not kept or (rendering.is_sure and len(kept) < _MOST_TRANSLATIONS):
                kept.append(rendering)
    return sorted(kept, key=lambda rendering: -rendering.count)


def _covers(whole: Sequence[str], part: Sequence[str]) -> bool:
    """Whether each word of `part` is in `whole`: in some form, or inside a compound."""
    joined = "".join(whole)
    return all(
        word in joined
        or (len(word) > _SAME_STEM and word[: max(_SAME_STEM, len(word) - 3)] in joined)
        or any(_are_forms(word, other) for other in whole)
        for word in part
    )


def _unaccented(word: str) -> str:
    return word.lower() if word.isascii() else _ACCENT.sub("", normalize("NFD", word.lower()))


def _are_forms(word: str, other: str) -> bool:
    """Whether they differ only in an ending of up to two letters, and one of up to four."""
    if word[:3] != other[:3]:
        return False
    shorter, longer = sorted((word, other), key=len)
    return (
        longer.startswith(shorter[: max(len(shorter) - 2, len(longer) - 4)])
        and len(longer) - len(shorter) <= 4
    )
