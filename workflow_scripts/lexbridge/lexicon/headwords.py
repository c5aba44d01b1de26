"""Headwords: the forms of a word under one of them, with their links pooled."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from lexbridge.lexicon.linked import LinkedText, Side, function_probabilities
from lexbridge.lexicon.morphology import Stems
from lexbridge.lexicon.store import Entry, Forms, learnt_score
from lexbridge.sparse import best_in_groups, membership, ranks
from lexbridge.weights import Weights, fitted_or_shipped

_MOST_TRANSLATIONS = 5
_LEAST_SCORE = 0.02  # of a translation other than the first
_LETTER_COST = 0.6  # in log count, when the form that heads a group is chosen


def find_headwords(
    text: LinkedText, heads: Sequence[np.ndarray] | None = None
) -> tuple[list[Entry], list[Entry]]:
    """The source's headwords and the target's, commonest first, with an entry a translation."""
    if not len(text.sentence):
        return [], []
    function = function_probabilities(text), function_probabilities(text.reversed())
    heads = heads or find_heads(text)
    forms = [_forms(text.source, heads[0]), _forms(text.target, heads[1])]
    return (
        _entries(text, heads, forms, function),
        _entries(text.reversed(), heads[::-1], forms[::-1], function[::-1]),
    )


def find_heads(text: LinkedText, fitted: Mapping[str, Weights] | None = None) -> list[np.ndarray]:
    """For each word of each side, its headword. `fitted` replaces shipped weights."""
    weights = [fitted_or_shipped(name, fitted) for name in ("function_words", "stems")]
    groups = group_forms(text, *weights)[1]
    return [_heads(text.source, groups[0]), _heads(text.target, groups[1])]


def find_lemmas(text: LinkedText, heads: Sequence[np.ndarray]) -> list[np.ndarray]:
    """For each word of each side, a word that stands for all its inflected forms.

    A headword also has derived words, as "iterate" has "iterator" and "iterable". Two of its forms
    have one lemma if they, or their main translations, differ only by their language's commonest
    ending.
    """
    directions = text, text.reversed()
    bases = [_without_ending(directions[side].source, heads[side]) for side in (0, 1)]
    lemmas = []
    for side, direction in enumerate(directions):
        base, width = bases[side], len(bases[1 - side])
        source, target = direction.linked_tokens
        words, partners = direction.source.tokens.ids[source], direction.target.tokens.ids[target]
        keys = base[words] * width + bases[1 - side][partners]
        pairs, pair = np.unique(keys, return_inverse=True)
        # The articles and pronouns that a form is linked to as well are commoner than its meaning.
        merits = np.bincount(pair, 1 / np.log(direction.target.counts[partners] + 2))
        best = pairs[best_in_groups(pairs // width, merits)]
        translation = width + np.arange(len(base))  # a word without links stays alone
        translation[best // width] = best % width
        keys = heads[side][base] * (width + len(base)) + translation[base]
        _, first, lemma = np.unique(keys, return_index=True, return_inverse=True)
        lemmas.append(first[lemma])
    return lemmas


def _without_ending(side: Side, heads: np.ndarray) -> np.ndarray:
    """For each word, its form without the language's commonest ending, if any, or else itself."""
    numbers, head = {word: n for n, word in enumerate(side.words)}, heads.tolist()
    endings = Counter(
        word[-1]
        for word, n in numbers.items()
        if head[numbers.get(word[:-1], n)] == head[n] and word[:-1] in numbers
    )
    base = np.arange(len(head))
    for ending, _ in endings.most_common(1):
        for word in (word for word in numbers if word.endswith(ending) and len(word) > 3):
            n = numbers[word]
            # The ending may bring a vowel, or change one: classes, libraries.
            shorter = [word[:-1], word[:-2]] if word[-2] == "e" else [word[:-1]]
            shorter += [f"{word[:-3]}y"] if word[-3:-1] == "ie" else []
            forms = (numbers[form] for form in shorter if form in numbers)
            base[n] = next((form for form in forms if head[form] == head[n]), n)
    return base[base]


def group_forms(
    text: LinkedText, function_words: Weights, joining: Weights | None
) -> tuple[dict[int, Stems], list[np.ndarray]]:
    """The stems of side 0 and side 1, and a number for each word that its other forms share."""
    directions, stems = (text, text.reversed()), {}
    function = [function_probabilities(direction, function_words) for direction in directions]
    groups = [np.arange(len(side.words)) for side in (text.source, text.target)]
    # The side with fewer forms goes first, and its groups then help the other.
    for side in sorted((0, 1), key=lambda side: len(groups[side])):
        source, target = directions[side].source, directions[side].target
        weights = np.where(target.is_punctuation, 0, 1 - 0.9 * function[1 - side])
        members = membership(groups[1 - side], len(weights)) * weights[:, None]  # [words, groups]
        translations = directions[side].link_counts @ members
        # A short function word begins many words that are no forms of it, as "auf" does.
        is_short = np.array([len(word) <= 3 for word in source.words])
        counts = np.where(is_short & (function[side] > function_words.threshold), 0, source.counts)
        stems[side] = Stems(source.words, counts, translations)
        groups[side] = stems[side].groups(joining)
    return stems, groups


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


def _forms(side: Side, heads: np.ndarray) -> dict[int, Forms]:
    """Each headword's forms that the text has. Both are sorted by count, the commonest first."""
    totals = np.bincount(heads, side.counts, len(heads))
    order = np.lexsort((-side.counts, heads, -totals[heads]))
    order = order[(side.has_letter & (side.counts > 0))[order]]
    forms: dict[int, Forms] = {}
    for word, head in zip(order.tolist(), heads[order].tolist(), strict=True):
        forms[head] = (*forms.get(head, ()), (side.words[word],))
    return forms


def _pooled_links(
    text: LinkedText, source_heads: np.ndarray, target_heads: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each linked pair of headwords, sorted by source, and the occurrences that link them.

    An occurrence counts once for a translation, however many of its forms it is linked to.
    """
    token, target_token = text.linked_tokens
    target_word, width = text.target.tokens.ids[target_token], len(target_heads)
    is_word = ~text.target.is_punctuation[target_word]
    links = np.sort(token[is_word] * width + target_heads[target_word[is_word]])
    token, translation = np.divmod(links[np.diff(links, prepend=-1) > 0], width)
    head = source_heads[text.source.tokens.ids[token]]
    pairs, counts = np.unique(head * width + translation, return_counts=True)
    return pairs // width, pairs % width, counts


def _entries(
    text: LinkedText,
    heads: Sequence[np.ndarray],
    forms: Sequence[dict[int, Forms]],
    function: Sequence[np.ndarray],
) -> list[Entry]:
    """Each argument is the source's and the target's. A score is a share of the occurrences."""
    head, translation, counts = _pooled_links(text, *heads)
    totals = np.bincount(heads[0], text.source.counts, len(heads[0]))
    # The pronouns and auxiliaries that an inflected verb is linked to are not its meaning.
    fit = 1 - np.maximum(function[1][translation] - function[0][head], 0)
    scores = (counts * np.minimum(2 * fit, 1) ** 2 / (totals[head] + 1)).round(4)
    rank = ranks(head, scores) + 1
    is_listed = (rank == 1) | ((rank <= _MOST_TRANSLATIONS) & (scores >= _LEAST_SCORE))
    is_listed &= np.isin(head, list(forms[0]))
    order = np.lexsort((rank, head, -totals[head]))
    order = order[is_listed[order]]
    columns = (column[order].tolist() for column in (head, translation, rank, scores, counts))
    sources, targets = text.source.words, text.target.words
    return [
        Entry(
            sources[source],
            targets[target],
            place,
            learnt_score(score),
            count,
            source_forms=forms[0][source],
            target_forms=forms[1].get(target, ((targets[target],),)),
        )
        for source, target, place, score, count in zip(*columns, strict=True)
    ]
