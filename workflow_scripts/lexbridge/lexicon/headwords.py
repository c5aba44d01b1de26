"""Headwords: the forms of a word under one of them, with their links pooled."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexbridge.lexicon.linked import FUNCTION_WORD, LinkedText, Side, function_probabilities
from lexbridge.lexicon.morphology import group_forms
from lexbridge.sparse import best_in_groups, ranks

_MOST_TRANSLATIONS = 5
_LEAST_SCORE = 0.02  # of a translation other than the first
_LETTER_COST = 0.6  # in log count, when the form that heads a group is chosen


class HeadwordTranslation(NamedTuple):
    word: str  # a headword of the other language
    score: float  # the share of the occurrences that it translates, with one occurrence added
    count: int  # type: ignore[assignment]


class Headword(NamedTuple):
    word: str
    forms: list[str]  # commonest first
    count: int  # type: ignore[assignment]
    translations: list[HeadwordTranslation]


def find_headwords(text: LinkedText) -> tuple[list[Headword], list[Headword]]:
    """The source's headwords and the target's, commonest first."""
    if not len(text.sentence):
        return [], []
    directions, function = (text, text.reversed()), function_probabilities(text)
    groups = [np.arange(len(side.words)) for side in (text.source, text.target)]
    # The side with fewer forms goes first, and its groups then help the other.
    for side in sorted((0, 1), key=lambda side: len(groups[side])):
        source, target = directions[side].source, directions[side].target
        weights = np.where(target.is_punctuation, 0, 1 - 0.9 * function[1 - side])
        translations = directions[side].link_counts @ _membership(groups[1 - side], weights)
        # A short function word begins many words that are no forms of it, as "auf" does.
        is_short = np.array([len(word) <= 3 for word in source.words])
        counts = np.where(is_short & (function[side] > FUNCTION_WORD), 0, source.counts)
        groups[side] = group_forms(source.words, counts, translations)
    heads = [_heads(directions[side].source, groups[side]) for side in (0, 1)]
    return (
        _headwords(directions[0], heads[0], heads[1], function[0], function[1]),
        _headwords(directions[1], heads[1], heads[0], function[1], function[0]),
    )


def _membership(groups: np.ndarray, weights: np.ndarray) -> csr_array:
    """[words, groups]"""
    return csr_array((weights, (np.arange(len(groups)), groups)), shape=(len(groups),) * 2)


def _heads(side: Side, groups: np.ndarray) -> np.ndarray:
    """For each word, the form that heads its group: a short and common one.

    One with which the commonest form begins is preferred, as it is likely to have no ending.
    """
    commonest = best_in_groups(groups, side.counts)[groups]
    commonest_forms = [side.words[word] for word in commonest.tolist()]
    is_bare = [
        form != word and form.startswith(word)
        for form, word in zip(commonest_forms, side.words, strict=True)
    ]
    lengths = np.array(list(map(len, side.words)))
    merits = np.log(side.counts + 0.5) - _LETTER_COST * lengths + np.array(is_bare)
    return best_in_groups(groups, merits)[groups]


def _headwords(
    text: LinkedText,
    heads: np.ndarray,
    target_heads: np.ndarray,
    function: np.ndarray,
    target_function: np.ndarray,
) -> list[Headword]:
    source, target = text.source, text.target
    token, target_token = text.linked_tokens
    target_word = target.tokens.ids[target_token]
    # An occurrence counts once for a translation, however many of its forms it is linked to.
    is_word = ~target.is_punctuation[target_word]
    token, translation = token[is_word], target_heads[target_word[is_word]]
    _, distinct = np.unique(token * len(target_heads) + translation, return_index=True)
    token, translation = token[distinct], translation[distinct]
    keys, counts = np.unique(
        heads[source.tokens.ids[token]] * len(target_heads) + translation, return_counts=True
    )
    head, translation = np.divmod(keys, len(target_heads))
    totals = np.bincount(heads, source.counts, len(heads)).astype(np.int64)
    # The pronouns and auxiliaries that an inflected verb is linked to are not its meaning.
    fit = 1 - np.maximum(target_function[translation] - function[head], 0)
    scores = (counts * np.minimum(2 * fit, 1) ** 2 / (totals[head] + 1)).round(4)
    rank = ranks(head, scores)
    is_listed = (rank == 0) | (rank < _MOST_TRANSLATIONS) & (scores >= _LEAST_SCORE)
    order = np.lexsort((rank, head))
    order = order[is_listed[order]]

    translations: dict[int, list[HeadwordTranslation]] = {}
    columns = (column[order].tolist() for column in (head, translation, scores, counts))
    for number, word, score, count in zip(*columns, strict=True):
        found = HeadwordTranslation(target.words[word], score, count)
        translations.setdefault(number, []).append(found)

    by_group = np.lexsort((-source.counts, heads, -totals[heads]))
    by_group = by_group[(source.has_letter & (source.counts > 0))[by_group]]
    numbers, firsts = heads[by_group], np.flatnonzero(np.diff(heads[by_group], prepend=-1))
    forms = [source.words[word] for word in by_group.tolist()]
    return [
        Headword(source.words[n], forms[first:end], int(totals[n]), translations.get(n, []))
        for n, (first, end) in zip(
            numbers[firsts].tolist(), pairwise([*firsts.tolist(), len(forms)]), strict=True
        )
    ]
