"""Finding a text's terms, of one word or more, and how each of them is translated.

A term is a noun phrase that recurs and is translated as a unit. Termhood, a logistic regression,
says how much an n-gram looks like one.
"""

from itertools import pairwise

import numpy as np
from scipy.special import expit

from lexbridge.lexicon.linked import (
    FUNCTION_WORD,
    LinkedText,
    function_probabilities,
    translated_mean,
)
from lexbridge.lexicon.ngrams import Ngrams, Occurrences, Spelt, Translated, translate_occurrences
from lexbridge.lexicon.store import Entry, learnt_score

MOST_TERMS = 5000  # in each direction
_MOST_TRANSLATIONS = 8
_LONGEST_TERM = 6  # words
_LEAST_SCORE, _LEAST_WORD_SCORE = 0.08, 0.003  # of a term of several words, and of one

# Each feature's weight. They were fitted to model-labelled candidates from English-French and
# English-German text, and then adjusted by reading the lists.
_WEIGHTS = {
    "constant": -0.95,
    "log count": 0.45,
    "log free count": 1.0,
    "free share": 0.25,
    "closes a clause": 0.22,
    "opens a clause": -0.2,
    "one word": -2.3,
    "hyphenated": 1.5,
    "words beyond two": -0.35,
    "content at the ends": 0.7,
    "ends meet by chance": -0.7,
    "first word's length": 0.5,
    "first word stands where nouns do": 0.55,
    "first word takes an object": -0.9,
    "last word follows common words": -0.46,
    "last word's translation follows common words": 0.83,
    "translated as a unit": 0.53,
    "translated consistently": 0.34,
    "translation is short": 0.43,
}


def find_terms(text: LinkedText) -> tuple[list[Entry], list[Entry]]:
    """The source's terms and the target's, best first, with an entry for each translation."""
    if not len(text.sentence):
        return [], []
    source_function, target_function = function_probabilities(text)
    source = Ngrams.build(text.source, source_function)
    target = Ngrams.build(text.target, target_function)
    if not len(source) or not len(target):
        return [], []
    return _terms(text, source, target), _terms(text.reversed(), target, source)


def score_candidates(
    text: LinkedText, source: Ngrams, target: Ngrams
) -> tuple[Occurrences, Translated, np.ndarray]:
    """The candidates' occurrences, those that are translated, and each n-gram's termhood.

    Termhood is from 0 to 1, and 0 for an n-gram that is no candidate or is never translated.
    """
    found = _candidates(source)
    translated = translate_occurrences(text, source, target, found)
    found = found[np.isin(found.ngram, translated.terms.ngram)]
    termhood = np.zeros(len(source.counts))
    if len(found):
        ngrams, firsts, number = np.unique(found.ngram, return_index=True, return_inverse=True)
        features = (
            _context_features(source, found, number)
            | _word_features(text, source, found[firsts])
            | _translation_features(text, source, target, ngrams, translated)
        )
        termhood[ngrams] = expit(sum(weight * features[name] for name, weight in _WEIGHTS.items()))
    return found, translated, termhood


def _terms(text: LinkedText, source: Ngrams, target: Ngrams) -> list[Entry]:
    found, translated, termhood = score_candidates(text, source, target)
    least = np.where(found.length == 1, _LEAST_WORD_SCORE, _LEAST_SCORE)
    ngrams = np.unique(found.ngram[termhood[found.ngram] >= least])
    ngrams = ngrams[np.argsort(-termhood[ngrams], kind="stable")][:MOST_TERMS]
    if not len(ngrams):
        return []
    spellings = source.spell(found[np.isin(found.ngram, ngrams)])
    translated = translated[np.isin(translated.terms.ngram, ngrams)]
    entries = _entries(source, target, translated, spellings)
    distinct: dict[str, int] = {}  # a segmenter may have cut one string in two ways
    for ngram in ngrams.tolist():
        term, tokens = spellings[ngram]
        distinct.setdefault(term.lower() if tokens[0].islower() else term, ngram)
    return [entry for ngram in distinct.values() for entry in entries[ngram]]


def _candidates(ngrams: Ngrams) -> Occurrences:
    """The n-grams that recur, and that begin and end with a content word."""
    row, start = np.nonzero((ngrams.numbers[:_LONGEST_TERM] >= 0) & ngrams.is_content)
    found = Occurrences(start, length=row + 1, ngram=ngrams.numbers[row, start])
    return found[ngrams.is_content[found.end - 1] & (ngrams.counts[found.ngram] > 1)]


def _entries(
    source: Ngrams, target: Ngrams, translated: Translated, spellings: dict[int, Spelt]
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
        extends = function < FUNCTION_WORD
        longer = source.numbers[found.length[extends], start[extends]]
        np.maximum.at(nested, number[extends], source.counts[longer] - 1)
    words, follows = source.numbers[0], np.append(source.follows, False)
    before, after = words[found.start - 1], words.take(found.end, mode="clip")
    context = before * (words.max() + 1) + after
    _, distinct = np.unique(context * len(counts) + number, return_index=True)
    contexts = np.bincount(number[distinct])
    free_share = 1 - nested / counts

    def log_share(holds: np.ndarray) -> np.ndarray:
        return np.log((np.bincount(number, holds) + 0.3) / (counts + 1))

    return {
        "constant": np.ones(len(counts)),
        "log count": np.log(counts),
        "log free count": np.log(np.log1p(contexts * free_share)),
        "free share": np.minimum(free_share - 0.5, 0) * 2,
        "closes a clause": log_share(~follows[found.end]),
        "opens a clause": log_share(~follows[found.start]),
    }


def _word_features(text: LinkedText, source: Ngrams, one: Occurrences) -> dict[str, np.ndarray]:
    """What the two end words say. `one` has one occurrence of each n-gram."""
    usage, target_usage = text.source.usage, text.target.usage
    translated = {
        name: translated_mean(text, usage[name], target_usage[name])
        for name in ("closing", "common before")
    }
    ids, words, function = source.side.tokens.ids, source.numbers[0], source.function
    first, last = ids[source.first_token[one.start]], ids[source.last_token[one.end - 1]]
    translation_follows = translated["common before"][last]
    is_single = one.length == 1

    def first_words_mean(values: np.ndarray, prior: float) -> np.ndarray:
        """The mean of `values` over all occurrences of each n-gram's first word."""
        means = (np.bincount(words, values) + prior) / (np.bincount(words) + 1)
        return means[words[one.start]]

    # Nouns close clauses. The words that follow "the" do so oftener than those that follow "not".
    nounlike = (usage["closing"] + translated["closing"])[ids[source.last_token]]
    nounlike = (nounlike - nounlike[source.is_content].mean()) * source.is_content
    previous = np.where(source.follows, np.roll(words, 1) + 1, 0)
    content_words_after = np.bincount(previous, source.is_content)
    leads_to_nouns = np.bincount(previous, nounlike) / (content_words_after + 5)
    function_follows = np.roll(function * source.follows, -1)
    first_counts, last_counts = source.counts[words[one.start]], source.counts[words[one.end - 1]]
    # The pointwise mutual information of the two ends.
    association = np.log(source.counts[one.ngram] * len(source) / (first_counts * last_counts))
    return {
        "ends meet by chance": np.maximum(2.3 - association, 0) * (one.length > 2),
        "one word": is_single,
        "hyphenated": is_single & (source.last_token > source.first_token)[one.start],
        "words beyond two": np.maximum(one.length - 2, 0),
        "content at the ends": np.log((1 - function[one.start]) * (1 - function[one.end - 1])),
        "first word's length": usage["length"][first],
        "first word stands where nouns do": first_words_mean(leads_to_nouns[previous], 0),
        "first word takes an object": first_words_mean(function_follows, 0.4) * ~is_single,
        "last word follows common words": usage["common before"][last].clip(-1, 1),
        "last word's translation follows common words": translation_follows.clip(-1, 1),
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
