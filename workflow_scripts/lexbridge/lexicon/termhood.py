"""How much an n-gram looks like a term: a noun phrase that recurs and is translated as a unit."""

import numpy as np
from scipy.special import expit

from lexbridge.lexicon.function_words import FUNCTION_WORD, translated_mean, usage_figures
from lexbridge.lexicon.linked import LinkedText
from lexbridge.lexicon.ngrams import Ngrams, Occurrences
from lexbridge.lexicon.term_translation import Translated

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


def termhood(
    text: LinkedText, source: Ngrams, target: Ngrams, found: Occurrences, translated: Translated
) -> tuple[np.ndarray, np.ndarray]:
    """The n-grams of which `found` are all occurrences, and a score from 0 to 1 for each."""
    ngrams, firsts, number = np.unique(found.ngram, return_index=True, return_inverse=True)
    features = (
        _context_features(source, found, number)
        | _word_features(text, source, found[firsts])
        | _translation_features(text, source, target, ngrams, translated)
    )
    return ngrams, expit(sum(weight * features[name] for name, weight in _WEIGHTS.items()))


def _context_features(
    source: Ngrams, found: Occurrences, number: np.ndarray
) -> dict[str, np.ndarray]:
    """A term stands in many contexts, and not mostly inside one longer term (as in the C-value)."""
    counts = np.bincount(number)
    nested = np.zeros(len(counts), dtype=np.int64)
    starts = found.start - 1, found.start
    for start, function in zip(starts, source.neighbour_function(found), strict=True):
        inside = function < FUNCTION_WORD
        longer = source.numbers[found.length[inside], start[inside]]
        np.maximum.at(nested, number[inside], source.counts[longer] - 1)
    words, follows = source.numbers[0], np.append(source.follows, False)
    around = words[found.start - 1] * (words.max() + 1) + words.take(found.end, mode="clip")
    _, distinct = np.unique(around * len(counts) + number, return_index=True)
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
    usage, target_usage = usage_figures(text.source), usage_figures(text.target)
    translated = {
        name: translated_mean(text, usage[name], target_usage[name])
        for name in ("closing", "common before")
    }
    ids, words, function = source.side.tokens.ids, source.numbers[0], source.function
    first, last = ids[source.first_token[one.start]], ids[source.last_token[one.end - 1]]
    is_single = one.length == 1

    def first_words_mean(values: np.ndarray, prior: float) -> np.ndarray:
        return ((np.bincount(words, values) + prior) / (np.bincount(words) + 1))[words[one.start]]

    # Nouns close clauses. The words that follow "the" do so oftener than those that follow "not".
    nounlike = (usage["closing"] + translated["closing"])[ids[source.last_token]]
    nounlike = (nounlike - nounlike[source.is_content].mean()) * source.is_content
    previous = np.where(source.follows, np.roll(words, 1) + 1, 0)
    leads_to_nouns = np.bincount(previous, nounlike) / (
        np.bincount(previous, source.is_content) + 5
    )
    function_follows = np.roll(function * source.follows, -1)
    first_counts, last_counts = source.counts[words[one.start]], source.counts[words[one.end - 1]]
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
        "last word's translation follows common words": translated["common before"][last].clip(
            -1, 1
        ),
    }


def _translation_features(
    text: LinkedText, source: Ngrams, target: Ngrams, ngrams: np.ndarray, translated: Translated
) -> dict[str, np.ndarray]:
    number = np.searchsorted(ngrams, translated.terms.ngram)
    counts = np.bincount(number)
    pairs, meetings = np.unique(
        number * len(target.counts) + translated.translations.ngram, return_counts=True
    )
    commonest = np.zeros(len(ngrams), dtype=np.int64)
    np.maximum.at(commonest, pairs // len(target.counts), meetings)
    ratios = (target.letters(translated.translations) + 1) / (source.letters(translated.terms) + 1)
    usual_ratio = len(text.target.text) / len(text.source.text)
    as_unit = np.bincount(number, translated.agreement)
    return {
        "translated as a unit": np.log((as_unit + 0.5) / (source.counts[ngrams] + 1)),
        "translated consistently": np.log(commonest / counts),
        "translation is short": np.minimum(
            np.bincount(number, np.log(ratios / usual_ratio)) / counts, 0
        ),
    }
