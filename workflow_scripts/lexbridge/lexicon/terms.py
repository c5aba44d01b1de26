"""Finding a text's terms, of one word or more, and how each of them is translated.

A term is a noun phrase that recurs and is translated as a unit. Termhood, a logistic regression,
is the probability that an n-gram would pass as an entry of a termbase.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from lexbridge.lexicon.linked import LinkedText, translated_mean
from lexbridge.lexicon.ngrams import Ngrams, Occurrences, Spelt, Translated, translate_occurrences
from lexbridge.lexicon.store import Entry, learnt_score
from lexbridge.weights import Weights, shipped

MOST_TERMS = 5000  # in each direction
_MOST_TRANSLATIONS = 8
_LONGEST_TERM = 6  # words


class Candidates(NamedTuple):
    """The n-grams that could be terms, and that are translated at least once."""

    ngrams: np.ndarray  # sorted
    features: dict[str, np.ndarray]  # each is [ngrams]; empty if there are none
    found: Occurrences
    translated: Translated

    def termhood(self, weights: Weights) -> np.ndarray:
        """[ngrams]"""
        return expit(weights.logits(self.features)) if len(self.ngrams) else np.zeros(0)


def find_terms(
    text: LinkedText, function_words: Weights | None = None, termhood: Weights | None = None
) -> tuple[list[Entry], list[Entry]]:
    """The source's terms and the target's, best first, with an entry for each translation.

    The weights default to the shipped ones.
    """
    if not len(text.sentence):
        return [], []
    backward, weights = text.reversed(), termhood or shipped("termhood")
    source, target = Ngrams.build(text, function_words), Ngrams.build(backward, function_words)
    if not len(source) or not len(target):
        return [], []
    return _terms(text, source, target, weights), _terms(backward, target, source, weights)


def find_candidates(text: LinkedText, source: Ngrams, target: Ngrams) -> Candidates:
    found = _recurring(source)
    translated = translate_occurrences(text, source, target, found)
    found = found[np.isin(found.ngram, translated.terms.ngram)]
    ngrams, firsts, number = np.unique(found.ngram, return_index=True, return_inverse=True)
    if not len(found):
        return Candidates(ngrams, {}, found, translated)
    features = (
        _context_features(source, found, number)
        | _word_features(text, source, found[firsts])
        | _translation_features(text, source, target, ngrams, translated)
    )
    return Candidates(ngrams, features, found, translated)


def _terms(text: LinkedText, source: Ngrams, target: Ngrams, weights: Weights) -> list[Entry]:
    candidates = find_candidates(text, source, target)
    found, translated = candidates.found, candidates.translated
    termhood = candidates.termhood(weights)
    order = np.argsort(-termhood, kind="stable")[:MOST_TERMS]
    ngrams = candidates.ngrams[order[termhood[order] >= weights.threshold]]
    if not len(ngrams):
        return []
    spellings = source.spell(found[np.isin(found.ngram, ngrams)])
    translated = translated[np.isin(translated.terms.ngram, ngrams)]
    termhoods = dict(zip(candidates.ngrams.tolist(), termhood.tolist(), strict=True))
    entries = _entries(source, target, translated, spellings, termhoods)
    distinct: dict[str, int] = {}  # a segmenter may have cut one string in two ways
    for ngram in ngrams.tolist():
        term, tokens = spellings[ngram]
        distinct.setdefault(term.lower() if tokens[0].islower() else term, ngram)
    return [entry for ngram in distinct.values() for entry in entries[ngram]]


def _recurring(ngrams: Ngrams) -> Occurrences:
    """The n-grams that recur, and that begin and end with a content word."""
    start, parts = np.flatnonzero(ngrams.is_content), []
    for length in range(1, _LONGEST_TERM + 1):
        found = Occurrences(start, np.full(len(start), length), ngrams.number(start, length))
        found = found[(found.ngram >= 0) & (ngrams.counts[found.ngram] > 1)]
        parts.append(found[ngrams.is_content[found.end - 1]])
        start = found.start  # a longer n-gram recurs only where this one does
    return Occurrences.join(parts)


def _entries(
    source: Ngrams,
    target: Ngrams,
    translated: Translated,
    spellings: dict[int, Spelt],
    termhoods: dict[int, float],
) -> dict[int, list[Entry]]:
    """Each term's translations, commonest first, and of equally common ones the best linked.

    The score is the translation's count over the term's occurrences plus one.
    """
    keys = translated.terms.ngram * len(target.counts) + translated.translations.ngram
    _, pair, counts = np.unique(keys, return_inverse=True, return_counts=True)
    merits = counts + np.bincount(pair, translated.agreement) / (counts + 1)
    order = np.lexsort((translated.terms.start, pair, -merits[pair], translated.terms.ngram))
    terms, translations, pair = translated.terms[order], translated.translations[order], pair[order]
    sentences = source.side.tokens.owners[source.first_token[terms.start]].tolist()
    pair_spellings = target.spell(Occurrences(translations.start, translations.length, pair))
    firsts = np.flatnonzero(np.diff(pair, prepend=-1)).tolist()
    entries: dict[int, list[Entry]] = {}
    for first, end in pairwise([*firsts, len(order)]):
        ngram = int(terms.ngram[first])
        listed = entries.setdefault(ngram, [])
        if len(listed) == _MOST_TRANSLATIONS:
            continue
        term, tokens = spellings[ngram]
        translation, target_tokens = pair_spellings[pair[first]]
        entry = Entry(
            term,
            translation,
            rank=len(listed) + 1,
            score=learnt_score((end - first) / (int(source.counts[ngram]) + 1)),
            together=end - first,
            sentences=sorted(set(sentences[first:end])),
            source_forms=(tokens,),
            target_forms=(target_tokens,),
            termhood=round(termhoods[ngram], 4),
            source_spellings=(term,),
            target_spellings=(translation,),
        )
        listed.append(entry)
    return entries


def _context_features(
    source: Ngrams, found: Occurrences, number: np.ndarray
) -> dict[str, np.ndarray]:
    """A term stands in many contexts, and not mostly inside one longer term (as in the C-value)."""
    counts = np.bincount(number)
    nested = np.zeros(len(counts), dtype=np.int64)  # repeats of the commonest longer n-gram
    starts = found.start - 1, found.start  # of the n-gram with a word more before, and after
    for start, function in zip(starts, source.neighbour_function(found), strict=True):
        extends = function < source.threshold
        longer = source.number(start[extends], found.length[extends] + 1)
        np.maximum.at(nested, number[extends], source.counts[longer] - 1)
    words, follows = source.words, np.append(source.follows, False)
    before, after = words[found.start - 1], words.take(found.end, mode="clip")
    context = before * (words.max() + 1) + after
    _, distinct = np.unique(context * len(counts) + number, return_index=True)
    contexts = np.bincount(number[distinct])
    free_count = np.log(np.log1p(contexts * (1 - nested / counts)))
    is_single = np.bincount(number, found.length == 1) > 0

    side = source.side
    ends_in_capital = np.char.isupper(side.characters[side.spans[:, 1] - 1].view("<U1"))
    first, last = source.first_token[found.start], source.last_token[found.end - 1]
    acronym = np.bincount(number, ends_in_capital[first] | ends_in_capital[last]) / counts

    def log_share(holds: np.ndarray) -> np.ndarray:
        return np.log((np.bincount(number, holds) + 0.3) / (counts + 1))

    return {
        "log count": np.log(counts),
        "log free count": free_count,
        "one word: log free count": is_single * free_count,
        "acronym": acronym,
        "one word: acronym": is_single * acronym,
        "closes a clause": log_share(~follows[found.end]),
        "opens a clause": log_share(~follows[found.start]),
    }


def _word_features(text: LinkedText, source: Ngrams, one: Occurrences) -> dict[str, np.ndarray]:
    """What the words say, and above all the two at the ends. `one` has one occurrence of each."""
    side, usage, target_usage = text.source, text.source.usage, text.target.usage
    translated = {name: translated_mean(text, usage[name], target_usage[name]) for name in usage}
    ids, words, function = side.tokens.ids, source.words, source.function
    first, last = ids[source.first_token[one.start]], ids[source.last_token[one.end - 1]]
    is_single = one.length == 1

    # A name has a capital in both languages, which a German noun has not.
    is_name = np.minimum(usage["capitalised"], translated["capitalised"])
    has_name = np.maximum(is_name[first], is_name[last])
    is_code = np.array(["_" in word for word in side.words])

    function_so_far = np.append(0, np.cumsum(function))
    content = np.log((1 - function[one.start]) * (1 - function[one.end - 1]))
    function_follows = np.roll(function * source.follows, -1)
    takes_object = (np.bincount(words, function_follows) + 0.4) / (np.bincount(words) + 1)
    translation_follows = translated["common before"][last].clip(-1, 1)
    common_after = usage["common after"] + translated["common after"]

    first_counts, last_counts = source.counts[words[one.start]], source.counts[words[one.end - 1]]
    # The pointwise mutual information of the two ends.
    association = np.log(source.counts[one.ngram] * len(source) / (first_counts * last_counts))
    return {
        "name": has_name,
        "identifier": is_code[first] | is_code[last],
        "function words": function_so_far[one.end] - function_so_far[one.start],
        "content at the ends": content,
        "ends meet by chance": np.maximum(2.3 - association, 0) * (one.length > 2),
        "first word takes an object": takes_object[words[one.start]] * ~is_single,
        "last word precedes common words": common_after[last],
        "last word's translation follows common words": translation_follows,
        "one word": is_single,
        "one word: hyphenated": is_single & (source.last_token > source.first_token)[one.start],
        "one word: name": is_single * has_name,
        "one word: content": is_single * content,
        "one word: length": is_single * usage["length"][last],
        "one word: translation's length": is_single * translated["length"][last],
        "one word: evenly spread": is_single * usage["spread"][last],
    }


def _translation_features(
    text: LinkedText, source: Ngrams, target: Ngrams, ngrams: np.ndarray, translated: Translated
) -> dict[str, np.ndarray]:
    number = np.searchsorted(ngrams, translated.terms.ngram)
    counts = np.bincount(number)
    keys = number * len(target.counts) + translated.translations.ngram
    pairs, pair_counts = np.unique(keys, return_counts=True)
    commonest = np.zeros(len(ngrams), dtype=np.int64)  # the count of the commonest translation
    np.maximum.at(commonest, pairs // len(target.counts), pair_counts)
    ratios = (target.letters(translated.translations) + 1) / (source.letters(translated.terms) + 1)
    usual_ratio = len(text.target.text) / len(text.source.text)
    mean_log_ratio = np.bincount(number, np.log(ratios / usual_ratio)) / counts
    as_unit = np.bincount(number, translated.agreement)
    return {
        "translated as a unit": np.log((as_unit + 0.5) / (source.counts[ngrams] + 1)),
        "translated consistently": np.log(commonest / counts),
        "translation is short": np.minimum(mean_log_ratio, 0),
    }
