"""The features of termhood: the probability that an n-gram would pass as a termbase's entry.

If one language is English, they also say what its grammar shows of the term or of its translation,
and how common the words are in everyday English. Other pairs have weights of their own.
"""

import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from lexbridge.corpus.sentences import incidence
from lexbridge.lexicon.linked import LinkedText, Side, translated_mean
from lexbridge.lexicon.ngrams import Ngrams, Occurrences, Translated
from lexbridge.weights import Features, Weights

ENGLISH = "English: "  # begins the name of a feature that other pairs lack
WITHOUT_ENGLISH = " without English"  # ends the name of an array that is fitted without those

_EVERYDAY_WORDS, _BASIC_WORDS = 8000, 1000  # the commonest ones
_PARTS = 200  # of the text, over which an n-gram's spread is measured
_TERM_MARK = re.compile(r":(?:term|dfn):`|<(?:term|dfn|firstterm|glossterm)>")
_ENGLISH_SHARE = 0.015  # of the tokens, that are "the", "and" or "with"
_RAREST = -1.0  # the log count per million that stands for any word off that list
_DETERMINERS = "the a an its their his your my our thy each every any another no whose of"
_BEFORE_VERBS = "to will shall would should can cannot could may must not i we you he she they who"
_BEFORE_PREDICATES = "is are was were be been being very more most too as"
_AFTER_VERBS = "the a an it them him me us you its their his your my our this all"
_ENDINGS = {
    "noun": ("ion", "ment", "ity", "ness", "nce", "ism", "ure", "er", "or", "ist", "sis", "age"),
    "adjective": ("al", "ive", "ous", "ic", "ble", "ful", "less", "est", "ary", "nt", "an"),
    "participle": ("ed", "eth"),
    "gerund": ("ing",),
    "adverb": ("ly",),
}


def term_features(
    text: LinkedText,
    source: Ngrams,
    target: Ngrams,
    found: Occurrences,
    translated: Translated,
    everyday: Weights,
) -> Features:
    """Each is [the n-grams of `found`, sorted]. Each of those is translated at least once."""
    ngrams, firsts, number = np.unique(found.ngram, return_index=True, return_inverse=True)
    features = (
        _context_features(source, found, number)
        | _word_features(text, source, found[firsts])
        | _translation_features(text, source, target, ngrams, translated)
    )
    if _is_english(source.side):
        english = _english_features(source, found, number, everyday)
    elif _is_english(target.side):
        term = np.searchsorted(ngrams, translated.terms.ngram)
        english = _english_features(target, translated.translations, term, everyday)
    else:
        return features
    for name in ("everyday frequency", "commoner here", "noun here", "modifier here", "verb here"):
        english[f"one word: {name}"] = features["one word"] * english[f"last word: {name}"]
    return features | {ENGLISH + name: values for name, values in english.items()}


def termhood(features: Features, weights: Weights) -> np.ndarray:
    if not any(name.startswith(ENGLISH) for name in features):
        names = [name for name in weights.features if not name.startswith(ENGLISH)]
        arrays = {name: weights.arrays[name + WITHOUT_ENGLISH] for name in ("weights", "bias")}
        weights = Weights(names, arrays, weights.sources)
    return expit(weights.logits(features))


def subject_words(text: LinkedText, everyday: Weights) -> np.ndarray:
    """For each source word, whether English shows that it is no function word, however common.

    Such a word, or its translation, is not basic English and follows determiners: "respiratory".
    """
    side = text.source if _is_english(text.source) else text.target
    if not _is_english(side):
        return np.zeros(len(text.source.words), bool)
    basic, ids = set(everyday.features[:_BASIC_WORDS]), side.tokens.ids
    after_determiner = ids[1:][_among(side.words, _DETERMINERS)[ids[:-1]]]
    is_subject = 10 * np.bincount(after_determiner, minlength=len(side.words)) > side.counts
    is_subject &= [len(word) > 3 and word.lower() not in basic for word in side.words]
    return is_subject if side is text.source else text.translation_shares @ is_subject > 0.5


def count_everyday_english(
    words: Sequence[str], ids: np.ndarray, sources: Sequence[dict[str, str]]
) -> Weights:
    """The commonest words of a general text, whose tokens are `ids`, and how it uses them."""
    counts = np.bincount(ids, minlength=len(words))
    order = np.argsort(-counts, kind="stable").tolist()
    kept = [word for word in order if words[word].isalpha()][:_EVERYDAY_WORDS]
    arrays = {"frequency": np.log(1e6 * counts / len(ids)), **_word_classes(words, ids)}
    rounded = {name: values[kept].round(1) for name, values in arrays.items()}
    return Weights([words[word] for word in kept], rounded, sources)


def _is_english(side: Side) -> bool:
    """By its words, as a language's code may be any name."""
    shares = side.counts / max(1, side.counts.sum())
    return bool(shares[_among(side.words, "the and with")].sum() > _ENGLISH_SHARE)


def _among(words: Sequence[str], listed: str) -> np.ndarray:
    wanted = set(listed.split())
    return np.array([word.lower() in wanted for word in words], dtype=bool)


def _word_classes(words: Sequence[str], ids: np.ndarray) -> Features:
    """For each English word, the log share of its places that are typical of each class."""
    is_letters = np.array([word.isalpha() for word in words])
    ends_phrase = ~is_letters | _among(words, "of is are was in and or for to that with which on")
    follows_determiner = np.roll(_among(words, _DETERMINERS)[ids], 1)
    may_follow = follows_determiner | np.roll(follows_determiner & ~ends_phrase[ids], 1)
    places = {
        "noun": may_follow & np.roll(ends_phrase[ids], -1),
        "modifier": follows_determiner & ~np.roll(ends_phrase[ids], -1),
        "verb": np.roll(_among(words, _BEFORE_VERBS)[ids], 1),
        "predicate": np.roll(_among(words, _BEFORE_PREDICATES)[ids], 1),
        "transitive": np.roll(_among(words, _AFTER_VERBS)[ids], -1),
    }
    counts = np.bincount(ids, minlength=len(words))
    return {
        name: np.log((np.bincount(ids, holds, len(words)) + 0.1) / (counts + 1) + 0.02)
        for name, holds in places.items()
    }


def _english_features(
    english: Ngrams, found: Occurrences, number: np.ndarray, everyday: Weights
) -> Features:
    """Means over the English occurrences. `number` has each one's candidate."""
    side, ids = english.side, english.side.tokens.ids
    words = [word.lower() for word in side.words]
    rows = {word: row for row, word in enumerate(everyday.features)}
    row = np.array([rows.get(word, rows.get(word.removesuffix("s"), -1)) for word in words])
    frequency = np.where(row < 0, _RAREST, everyday.arrays["frequency"][row])
    here = np.log(1e6 * (side.counts + 0.5) / len(ids))
    of_words = {"everyday frequency": frequency, "not everyday": row < 0}
    of_words["commoner here"] = np.clip(here - frequency, 0, 4)
    for name, values in _word_classes(words, ids).items():
        of_words[f"{name} here"] = values
        of_words[f"everyday {name}"] = np.where(row < 0, values, everyday.arrays[name][row])
    singulars = [
        word if word.endswith(("ss", "us", "is")) else word.removesuffix("s") for word in words
    ]
    for name, endings in _ENDINGS.items():
        of_words[f"{name}'s ending"] = np.array([w.endswith(endings) for w in singulars])

    count_of = dict(zip(words, side.counts.tolist(), strict=True))
    plurals = [count_of.get(f"{word}s", 0) for word in singulars]
    totals = np.add(plurals, [count_of.get(word, 0) for word in singulars])
    of_words["has a plural"] = np.sqrt(np.divide(plurals, totals + 1))
    of_words["capitalised"] = side.usage["capitalised"]
    of_words["is a plural"] = np.not_equal(words, singulars)

    counts = np.bincount(number)
    first, last = english.first_token[found.start], english.last_token[found.end - 1]
    features: Features = {}
    for end, tokens in (("first", first), ("last", last)):
        shares = csr_array((1 / counts[number], (number, ids[tokens])), (len(counts), len(words)))
        features |= {f"{end} word: {name}": shares @ values for name, values in of_words.items()}

    is_joining = ~english.is_content & ~_among(words, "of")[ids[english.first_token]]
    joining_so_far = np.append(0, np.cumsum(is_joining))
    is_titled = side.is_capitalised[last] & side.usually_capitalised[ids[last]]
    is_acronym = np.array([side.capitals.get(word, word).isupper() for word in side.words])
    of_places = {
        "a proper name": is_titled & ~is_acronym[ids[last]] & (row[ids[last]] < 0),
        "follows a determiner": _among(words, _DETERMINERS)[ids[first - 1]],
        "follows what verbs do": _among(words, _BEFORE_VERBS)[ids[first - 1]],
        "precedes what verbs do": _among(words, _AFTER_VERBS)[ids.take(last + 1, mode="clip")],
        "a function word other than of": joining_so_far[found.end] > joining_so_far[found.start],
        "one word": found.length == 1,
        "over two words": found.length > 2,
    }
    features |= {name: np.bincount(number, holds) / counts for name, holds in of_places.items()}
    return features


def _free_count(source: Ngrams, found: Occurrences, number: np.ndarray) -> np.ndarray:
    """A term stands in many contexts, and not mostly inside one longer term (as in the C-value)."""
    counts = np.bincount(number)
    nested = np.zeros(len(counts), dtype=np.int64)  # repeats of the commonest longer n-gram
    starts = found.start - 1, found.start  # of the n-gram with a word more before, and after
    for start, function in zip(starts, source.neighbour_function(found), strict=True):
        extends = function < source.threshold
        longer = source.number(start[extends], found.length[extends] + 1)
        np.maximum.at(nested, number[extends], source.counts[longer] - 1)
    nested = np.minimum(nested, counts - 1)  # some of its forms may be function words
    words = source.words
    before, after = words[found.start - 1], words.take(found.end, mode="clip")
    context = before * (words.max() + 1) + after
    _, distinct = np.unique(context * len(counts) + number, return_index=True)
    contexts = np.bincount(number[distinct])
    return np.log(np.log1p(contexts * (1 - nested / counts)))


def _context_features(source: Ngrams, found: Occurrences, number: np.ndarray) -> Features:
    counts, follows = np.bincount(number), np.append(source.follows, False)
    free_count = _free_count(source, found, number)
    is_single = np.bincount(number, found.length == 1) > 0

    side = source.side
    ends_in_capital = np.char.isupper(side.characters[side.spans[:, 1] - 1].view("<U1"))
    first, last = source.first_token[found.start], source.last_token[found.end - 1]
    acronym = np.bincount(number, ends_in_capital[first] | ends_in_capital[last]) / counts

    def log_share(holds: np.ndarray) -> np.ndarray:
        return np.log((np.bincount(number, holds) + 0.3) / (counts + 1))

    one = np.unique(number, return_index=True)[1]
    last_word = side.tokens.ids[last]
    function_before, function_after = source.neighbour_function(found)
    is_sentence = (side.opens_sentence[first]) & (
        side.tokens.lengths[side.tokens.owners[first]] == last - first + 1
    )
    is_lower = ~side.is_capitalised[first]
    stands_alone = np.bincount(number, is_sentence) > 0
    part = side.tokens.owners[first] * _PARTS // len(side.tokens)
    parts = np.diff(incidence(number, part, (len(counts), _PARTS)).indptr)
    parts_if_even = _PARTS * (1 - (1 - 1 / _PARTS) ** counts)
    marks = [match.end() for match in _TERM_MARK.finditer(side.text)]
    is_marked = np.isin(side.spans[first, 0], marks) & ~follows[found.end]
    is_quoted = side.characters[side.spans[first, 0] - 1] == ord("`")
    return {
        "marked as a term": np.bincount(number, is_marked) > 0,
        "quoted as code": np.bincount(number, is_quoted & ~is_marked) / counts,
        "evenly spread": np.log(parts / parts_if_even),
        "has several forms": np.bincount(number, last_word != last_word[one][number]) > 0,
        "log count": np.log(counts),
        "one word: log count": is_single * np.log(counts),
        "follows no content word": log_share(function_before >= source.threshold),
        "precedes no content word": log_share(function_after >= source.threshold),
        "a whole segment": stands_alone,
        "one word: a whole segment": is_single * stands_alone,
        "a whole segment in lower case": np.bincount(number, is_sentence & is_lower) > 0,
        "log free count": free_count,
        "one word: log free count": is_single * free_count,
        "acronym": acronym,
        "one word: acronym": is_single * acronym,
        "closes a clause": log_share(~follows[found.end]),
        "opens a clause": log_share(~follows[found.start]),
    }


def _word_features(text: LinkedText, source: Ngrams, one: Occurrences) -> Features:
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
    # How many different content words follow a word, and precede it, for each time that it occurs.
    pairs = np.flatnonzero(source.follows[1:] & source.is_content[1:] & source.is_content[:-1])
    pairs = pairs[np.unique(source.number(pairs, 2), return_index=True)[1]]
    word_counts = np.bincount(words) + 1
    modifies = np.log((np.bincount(words[pairs], minlength=len(word_counts)) + 0.5) / word_counts)
    modified = np.log(
        (np.bincount(words[pairs + 1], minlength=len(word_counts)) + 0.5) / word_counts
    )
    return {
        "association": association * ~is_single,
        "share of its first word": np.log(source.counts[one.ngram] / first_counts),
        "first word modifies many": modifies[words[one.start]] * ~is_single,
        "first word is modified by many": modified[words[one.start]] * ~is_single,
        "last word is modified by many": modified[words[one.end - 1]],
        "one word: modified by many": modified[words[one.start]] * is_single,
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
) -> Features:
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
    same = text.source.spellings.twins(text.target.spellings)
    last = text.source.tokens.ids[source.last_token[translated.terms.end - 1]]
    is_same = (
        same[last] == text.target.tokens.ids[target.last_token[translated.translations.end - 1]]
    )
    relative_counts = target.counts[translated.translations.ngram] / source.counts[ngrams][number]
    return {
        "translated as a unit": np.log((as_unit + 0.5) / (source.counts[ngrams] + 1)),
        "translated consistently": np.log(commonest / counts),
        "translation is the same": np.bincount(number, is_same) / counts,
        "translation is a common phrase": np.bincount(number, np.log(relative_counts)) / counts,
        "translation is short": np.minimum(mean_log_ratio, 0),
    }
