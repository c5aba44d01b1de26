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

_LONGEST_WORD = 40  # letters among which a stem is looked for
_WEIGHT_CAP = 3  # occurrences from which a word has its full vote on a substring
_SMOOTHING = 2
_COMMON = 5  # a translation that is one token in e^5, or more, is no evidence
_UNCHOSEN_VOTE = 0.2  # that a word keeps on the substrings that it didn't choose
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
    if not words:
        return []
    options = [_options(word.lower()) for word in words]
    sizes = np.fromiter(map(len, options), np.int64, len(options))
    strings = [option for word in options for option in word]
    owners = np.repeat(np.arange(len(words)), sizes)  # [options]: the word of each
    starts = np.cumsum(sizes) - sizes  # [words]: the first option, which is the word's start
    groups = group_numbers(strings)  # [options]: equal strings form a group
    order, members = np.argsort(groups, kind="stable"), np.bincount(groups)
    bounds = np.concatenate([[0], np.cumsum(members)])
    rarity = np.maximum(-np.log(frequencies) - _COMMON, 0) / 4
    table = compact(translations)

    def scored(votes: np.ndarray) -> np.ndarray:
        """How well each option's other words predict its word's translations, and each other's."""
        weights = (np.minimum(counts, _WEIGHT_CAP)[owners] * votes)[order]
        parts = table.data, table.indices, table.indptr
        scores = np.empty(len(order))
        scores[order] = _predict(*parts, rarity, owners[order], weights, bounds)
        return scores + (np.bincount(groups, scores) / (members + 1))[groups]

    def best(scores: np.ndarray, bonus: float) -> np.ndarray:
        """Each word's option with the highest score, after a bonus for its start."""
        scores = scores.copy()
        scores[starts] += bonus
        highest = np.flatnonzero(scores == np.maximum.reduceat(scores, starts)[owners])
        return highest[np.searchsorted(highest, starts)]

    scores = scored(np.ones(len(order)))
    chosen = best(scores, 0.01)
    has_choice = sizes > 1
    # The share of the best scores that the words' starts reach: 0.8 in Turkish, 0.4 in Swahili.
    start_share = scores[starts[has_choice]].sum() / max(scores[chosen[has_choice]].sum(), 1e-9)
    votes = np.full(len(order), _UNCHOSEN_VOTE)
    votes[chosen] = 1
    chosen = best(scored(votes), _START_BONUS * max(start_share - 0.5, 0.001))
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
        options = [(start, True), *((run, False) for run in later)]
        stem, _ = max(options, key=lambda option: votes[option])
        return stem

    return [*stems, *(choose(*_options(word.lower())) for word in words[len(stems) :])]


def _options(word: str) -> list[str]:
    if not word.isalpha() and any(map(str.isdigit, word)):
        return [head(word, LETTERS)]
    return list(dict.fromkeys(substrings(word[:_LONGEST_WORD], LETTERS)))


@compiled
def _predict(
    data: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
    rarity: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
) -> np.ndarray:
    """For each word of each group: its translations times the mean of the others', by rarity."""
    fits, pooled = np.zeros(len(words)), np.zeros(len(rarity))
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
    return fits
