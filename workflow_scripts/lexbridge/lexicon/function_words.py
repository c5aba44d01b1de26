"""Telling function words from content words by how a corpus uses them, with no list."""

import numpy as np
from scipy.special import expit

from lexbridge.lexicon.linked import LinkedText, Side

_PARTS = 40  # of the text, over which a word's spread is measured


def function_probabilities(text: LinkedText) -> tuple[np.ndarray, np.ndarray]:
    """For each word of each side, the probability that it is a function word.

    A word's translations have a say, and most of all when they speak for a content word.
    """
    directions = text, text.reversed()
    usage = [_usage(side) for side in (text.source, text.target)]
    logits = [_logits(directions[side], usage[side], usage[1 - side]) for side in (0, 1)]
    probabilities = []
    for side, direction in enumerate(directions):
        change = translated_mean(direction, logits[side], logits[1 - side]) - logits[side]
        probabilities.append(expit(logits[side] + np.where(change < 0, 0.6, 0.3) * change))
    return probabilities[0], probabilities[1]


def translated_mean(text: LinkedText, values: np.ndarray, target_values: np.ndarray) -> np.ndarray:
    """For each source word, the mean over its links' targets. Its own value counts as one link."""
    return (text.link_counts @ target_values + values) / (text.link_counts.sum(axis=1) + 1)


def word_means(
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
    """The weights are a logistic regression's, on English, French and German text of four genres."""  # noqa: E501
    translated = {name: translated_mean(text, usage[name], target_usage[name]) for name in usage}
    return (
        -1.45
        + 1.34 * usage["frequency"]
        + 1.40 * usage["spread"]
        - 1.56 * usage["length"]
        - 1.68 * translated["length"]
        - 0.54 * usage["closing"]
        - 0.50 * translated["closing"]
        - 0.83 * usage["common after"]
        - 0.62 * translated["common after"]
        - 1.85 * np.maximum(usage["common before"], translated["common before"])
        - 3.40 * np.maximum(usage["capitalised"], translated["capitalised"])
        - 5.84 * _kept_shares(text)
    )


def _usage(side: Side) -> dict[str, np.ndarray]:
    """Figures for each word, each relative to its language and text.

    A function word is frequent, short and evenly spread. It seldom closes a clause, stands beside
    rarer words than a content word does, and has no capital inside a sentence.
    """
    ids, size = side.tokens.ids, len(side.words)
    frequency = np.log(side.counts + 0.5)
    frequency -= word_means(side, frequency[ids])[1]
    commonness = np.clip(frequency, 0, 3)[ids]
    closes_clause = np.roll(side.opens_clause, -1)
    before, usual_before = word_means(side, np.roll(commonness, 1), ~side.opens_clause)
    after, usual_after = word_means(side, np.roll(commonness, -1), ~closes_clause)
    closing, usual_closing = word_means(side, closes_clause + 1e-3, smoothing=5)
    inside = ids[~side.opens_clause]
    capitals = np.bincount(inside, side.is_capitalised[~side.opens_clause], size)
    length = np.log([len(word) for word in side.words])
    occurs = np.zeros((size, _PARTS), dtype=bool)
    occurs[ids, side.tokens.owners * _PARTS // len(side.tokens)] = True
    parts_if_even = _PARTS * (1 - (1 - 1 / _PARTS) ** side.counts)
    return {
        "frequency": np.clip(frequency, -2.5, 2),
        "spread": np.log((occurs.sum(axis=1) + 1) / (parts_if_even + 1)),
        "length": length - np.log(np.exp(length).mean()),
        "closing": np.log((closing + 1e-9) / (usual_closing + 1e-9)),
        "common before": before - usual_before,
        "common after": after - usual_after,
        "capitalised": capitals / (np.bincount(inside, minlength=size) + 1),
    }


def _kept_shares(text: LinkedText) -> np.ndarray:
    """The share of each word's occurrences that are linked to the same string, as names are."""
    numbers = {word: number for number, word in enumerate(text.target.words)}
    same = np.array([numbers.get(word, -1) for word in text.source.words])
    source, target = text.linked_tokens
    words = text.source.tokens.ids[source]
    kept = same[words] == text.target.tokens.ids[target]
    return np.bincount(words[kept], minlength=len(same)) / (text.source.counts + 1)
