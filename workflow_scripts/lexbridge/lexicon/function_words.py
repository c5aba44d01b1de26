"""Telling function words from content words by how a corpus uses them, with no list."""

from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import expit

from lexbridge.lexicon.linked import LinkedText, Side

FUNCTION_WORD = 0.7  # the probability from which a word counts as one
_LOWEST_FREQUENCY, _HIGHEST_FREQUENCY = -2.5, 2.0  # log counts, from those of an average token
_USUAL_DEVIATION = 1.7  # of the tokens' log counts; real text has this much or more
# With fewer words than this, nouns may be as common as function words, and only short ones count.
_SMALL_VOCABULARY = 500
_PARTS = 40  # of the text, over which a word's spread is measured
_USAGE: WeakKeyDictionary[Side, dict[str, np.ndarray]] = WeakKeyDictionary()


def function_probabilities(text: LinkedText) -> tuple[np.ndarray, np.ndarray]:
    """For each word of each side, the probability that it is a function word.

    A word's translations have a say, and most of all when they speak for a content word.
    """
    directions = text, text.reversed()
    usage = [usage_figures(side) for side in (text.source, text.target)]
    logits = [_logits(directions[side], usage[side], usage[1 - side]) for side in (0, 1)]
    probabilities = []
    for side, direction in enumerate(directions):
        change = translated_mean(direction, logits[side], logits[1 - side]) - logits[side]
        logit = logits[side] + np.where(change < 0, 0.6, 0.3) * change
        if len(direction.source.words) < _SMALL_VOCABULARY:
            length = usage[side]["length"]
            length = (length + translated_mean(direction, length, usage[1 - side]["length"])) / 2
            logit = np.minimum(logit, -8 * (length + 0.15))
        probabilities.append(expit(logit))
    return probabilities[0], probabilities[1]


def translated_mean(text: LinkedText, values: np.ndarray, target_values: np.ndarray) -> np.ndarray:
    """For each source word, the mean value of its translations.

    Its own value stands in where an occurrence has no translation to itself.
    """
    shares = text.translation_shares
    return shares @ target_values + (1 - shares.sum(axis=1)) * values


def _word_means(
    side: Side, values: np.ndarray, counted: np.ndarray | bool = True, smoothing: float = 2
) -> tuple[np.ndarray, float]:
    """Each word's mean of `values` [tokens], drawn toward the mean of all words; and that mean."""
    counted = counted & ~side.is_punctuation[side.tokens.ids]
    ids, values = side.tokens.ids[counted], values[counted]
    overall = float(values.sum() / max(1, len(values)))
    sums, counts = (np.bincount(ids, weights, len(side.words)) for weights in (values, None))
    return (sums + smoothing * overall) / (counts + smoothing), overall


def _logits(
    text: LinkedText, usage: dict[str, np.ndarray], target_usage: dict[str, np.ndarray]
) -> np.ndarray:
    """A logistic regression, fitted on English, French and German words in four genres."""
    translated = {name: translated_mean(text, usage[name], target_usage[name]) for name in usage}
    greater = {name: np.maximum(usage[name], translated[name]) for name in usage}
    counts, main_share = text.source.counts, text.translation_shares.max(axis=1).toarray().ravel()
    consistency = (main_share * (counts + 1) + 1) / (counts + 2)
    reliability = usage["frequency"] - _LOWEST_FREQUENCY
    return (
        0.33
        + 1.00 * usage["frequency"]
        + 0.82 * translated["frequency"]
        - 1.02 * (usage["length"] + translated["length"])
        - 0.87 * translated["common before"]
        - 1.11 * translated["common after"]
        - 4.24 * greater["capitalised"]
        - 4.04 * _kept_shares(text)
        - 1.21 * consistency
        + 1.10 * reliability * usage["spread"]
        - 0.50 * reliability * greater["closing"]
        - 0.68 * reliability * greater["common before"]
        - 0.33 * reliability * usage["common after"]
    )


def usage_figures(side: Side) -> dict[str, np.ndarray]:
    """Figures for each word, each relative to its language and text. They are computed once."""
    if side not in _USAGE:
        _USAGE[side] = _measure_usage(side)
    return _USAGE[side]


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
    occurs = np.zeros((size, _PARTS), dtype=bool)
    occurs[ids, side.tokens.owners * _PARTS // len(side.tokens)] = True
    parts_if_even = _PARTS * (1 - (1 - 1 / _PARTS) ** side.counts)
    return {
        "frequency": np.clip(frequency, _LOWEST_FREQUENCY, _HIGHEST_FREQUENCY),
        "spread": np.log((occurs.sum(axis=1) + 1) / (parts_if_even + 1)),
        "length": length - np.log(np.exp(length).mean()),
        "closing": np.log((closing + 1e-9) / (usual_closing + 1e-9)),
        "common before": before - usual_before,
        "common after": after - usual_after,
        "capitalised": capitals / (np.bincount(inside, minlength=size) + 1),
    }


def _kept_shares(text: LinkedText) -> np.ndarray:
    """The share of each word's occurrences that are linked to the same string, as names are.

    Words of one or two letters, such as "in", may be the same in two languages by chance.
    """
    numbers = {word: number for number, word in enumerate(text.target.words)}
    same = np.array([numbers.get(word, -1) if word[2:] else -1 for word in text.source.words])
    source, target = text.linked_tokens
    words = text.source.tokens.ids[source]
    kept = same[words] == text.target.tokens.ids[target]
    return np.bincount(words[kept], minlength=len(same)) / (text.source.counts + 1)
