"""Learning which part of a word is its stem, from what the word is linked to.

A stem is a run of four letters. The best one is that whose other words have the same, rare,
translations: `nguk` in Swahili wataanguka (they will fall), not `wata`, which only tells "will".
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.sparse import compact
from lexbridge.alignment.spelling import group_numbers, head, substrings
from lexbridge.compiled import compiled

LETTERS = 4

_WEIGHT_CAP = 3  # occurrences from which a word has its full say about a substring
_SMOOTHING = 2
_COMMON = 5  # a translation that is one token in e^5, or more, says nothing
_PASSED_OVER = 0.2  # the say that a word keeps about the substrings that it didn't choose
_START_BONUS = 0.3


def first_letters(words: Sequence[str]) -> list[str]:
    return [head(word.lower(), LETTERS) for word in words]


def stems_at(words: Sequence[str], starts: np.ndarray) -> list[str]:
    pairs = zip(words, starts.tolist(), strict=True)
    return [head(word.lower()[start:], LETTERS) for word, start in pairs]


def learn_stems(
    words: Sequence[str], counts: np.ndarray, translations: csr_array, frequencies: np.ndarray
) -> list[str]:
    """`translations` [words, the other language's stems] has the links of an average occurrence.

    `frequencies` are those of the other language's stems. The words choose twice: the second time
    they follow the others' first choices, and lean to their start if that suits the language.
    """
    options = [_options(word.lower()) for word in words]
    sizes = np.fromiter(map(len, options), np.int64, len(options))
    strings = [option for word in options for option in word]
    owners, starts = np.repeat(np.arange(len(words)), sizes), np.cumsum(sizes) - sizes
    groups = group_numbers(strings)
    order, members = np.argsort(groups, kind="stable"), np.bincount(groups)
    rarity = np.maximum(-np.log(frequencies) - _COMMON, 0) / 4
    table, bounds = compact(translations), np.concatenate([[0], np.cumsum(members)])

    def scored(say: np.ndarray) -> np.ndarray:
        """How well each option's other words predict its word's translations, and each other's."""
        weights = (np.minimum(counts, _WEIGHT_CAP)[owners] * say)[order]
        fits, scores = np.zeros(len(order)), np.empty(len(order))
        parts = table.data, table.indices, table.indptr
        _predict(*parts, rarity, owners[order], weights, bounds, np.zeros(len(rarity)), fits)
        scores[order] = fits
        return scores + (np.bincount(groups, scores) / (members + 1))[groups]

    def best(scores: np.ndarray, bonus: float) -> np.ndarray:
        scores = scores.copy()
        scores[starts] += bonus
        highest = np.flatnonzero(scores == np.maximum.reduceat(scores, starts)[owners])
        return highest[np.searchsorted(highest, starts)]

    if not words:
        return []
    scores = scored(np.ones(len(order)))
    chosen, free = best(scores, 0.01), sizes > 1
    # The share of the best scores that the words' starts reach: 0.8 in Turkish, 0.4 in Swahili.
    start_share = scores[starts[free]].sum() / max(scores[chosen[free]].sum(), 1e-9)
    say = np.full(len(order), _PASSED_OVER)
    say[chosen] = 1
    chosen = best(scored(say), _START_BONUS * max(start_share - 0.5, 0.001))
    return [strings[option] for option in chosen.tolist()]


def extend_stems(stems: Sequence[str], words: Sequence[str]) -> list[str]:
    """Stems for all `words`, of which the first have `stems` already.

    A new word takes the one that most known words have in the same place, at the start or later.
    Where most words' stems are their start, a known start is enough.
    """
    if len(words) == len(stems):
        return list(stems)
    at_start = [word.lower().startswith(stem) for word, stem in zip(words, stems, strict=False)]
    votes = Counter(zip(stems, at_start, strict=True))
    suffixing = 2 * sum(at_start) >= len(stems)

    def choose(start: str, *later: str) -> str:
        if suffixing and votes[start, True]:
            return start
        return max([(start, True), *((run, False) for run in later)], key=votes.__getitem__)[0]

    return [*stems, *(choose(*_options(word.lower())) for word in words[len(stems) :])]


def _options(word: str) -> list[str]:
    if not word.isalpha() and any(map(str.isdigit, word)):
        return [head(word, LETTERS)]
    return list(dict.fromkeys(substrings(word[:40], LETTERS)))


@compiled
def _predict(
    data: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
    rarity: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    pooled: np.ndarray,
    fits: np.ndarray,
) -> None:
    """For each word of each group: its translations times the mean of the others', by rarity."""
    for group in range(len(bounds) - 1):
        members, total = range(bounds[group], bounds[group + 1]), 0.0
        if len(members) < 2:
            continue
        for n in members:
            total += weights[n]
            for entry in range(indptr[words[n]], indptr[words[n] + 1]):
                pooled[indices[entry]] += weights[n] * data[entry]
        for n in members:
            fit = 0.0
            for entry in range(indptr[words[n]], indptr[words[n] + 1]):
                others = max(pooled[indices[entry]] - weights[n] * data[entry], 0.0)
                fit += min(data[entry], 1.0) * others * rarity[indices[entry]]
            fits[n] = fit / (total - weights[n] + _SMOOTHING)
        for n in members:
            for entry in range(indptr[words[n]], indptr[words[n] + 1]):
                pooled[indices[entry]] = 0
