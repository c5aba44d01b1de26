"""Where a translation departs from what is usual in a text, with no glossary.

A word departs where none of its usual renderings is there for it. Its surprise is the negative log
of how often that happens to it, and more for a name or a key word. A swap shows from both sides: a
source word has lost its rendering, and in its place stands a target word that has lost its source.
The two surprises add up.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA, Postfix, Prefix
from scipy.sparse import csr_array

from lexbridge.alignment.spelling import group_numbers
from lexbridge.corpus.text import UNSPACED
from lexbridge.lexicon.findings import ADDED, NAME, OMITTED, RENDERING, SPELLING, Fault
from lexbridge.lexicon.inflection import Inflection, folded
from lexbridge.lexicon.linked import LinkedText, Side

_FEWEST_USES = 4
_USUAL_LINKS, _USUAL_SHARE = 2, 0.08  # of a word's uses, for a usual rendering
_LEAST_SHARE = 0.3  # of a word's uses, that its commonest rendering must have
_LEAST_HALF = 0.7  # of the surprise, for one side of a swap
_LEAST_SURPRISE = 4.5
_REPEATED = 0.85  # the weight of a word whose rendering is there, but less often than the word
_NEAR = 2  # tokens from a word's place
_APART = 0.3  # the weight of a name that stands further away
_NAME_BONUS = 0.7  # for each name
# Names and key words are common and keep one form, where a verb has many and is often paraphrased.
_FORM_WEIGHT, _USES_WEIGHT = 1.5, 0.7
_SOME_USES, _MANY_USES = 15, 40  # at which a word gains nothing by its uses, and no more
_CAPITALISED = 0.6  # of a name's uses inside a clause
_VOWELS = set("aeiouy")
_SHORTEST_MISSPELT, _RARER = 5, 5  # letters; and how many times commoner the usual spelling is
_SPELLING_BONUS = 2.0
_REGULAR_PAIRS = 3  # of other words that differ in the same way, if the difference is grammar


class _Departure(NamedTuple):
    position: int
    surprise: float
    expected: int  # the word's commonest rendering
    is_name: bool
    is_repeated: bool  # its rendering is there, but less often than it is


class _Option(NamedTuple):
    """A source word that departs, a target word that does, or the one in the other's place."""

    surprise: float
    lost: _Departure | None
    new: _Departure | None


def find_departures(
    text: LinkedText,
    first: int,
    inflections: Sequence[Inflection],
    function: Sequence[np.ndarray],
) -> list[Fault]:
    """In the sentences from number `first` on, by what is usual before them, or else in them.

    `function` has, for each side, each word's probability of being a function word.
    """
    sides = text.source, text.target
    is_content = [s.has_letter & (p < 0.5) for s, p in zip(sides, function, strict=True)]
    forward = _Renderings(text, first, inflections, is_content)
    backward = _Renderings(text.reversed(), first, inflections[::-1], is_content[::-1])
    lost, new = forward.departures(), backward.departures()
    faults = list(_misspellings(text, first, forward))
    misspelt = {(fault.sentence, fault.found) for fault in faults}
    for number in sorted(lost.keys() | new.keys()):
        if options := _options(lost.get(number, []), new.get(number, []), text, number):
            found = _faults(text, number, options, forward, backward)
            faults += [fault for fault in found if (number, fault.found) not in misspelt]
    return faults


class _Renderings:
    """The usual renderings of each source headword."""

    def __init__(
        self,
        text: LinkedText,
        first: int,
        inflections: Sequence[Inflection],
        is_content: Sequence[np.ndarray],
    ) -> None:
        self._text, self._first, self._inflection = text, first, inflections[1]
        self.is_content = is_content
        self.heads = _heads(text.source, inflections[0])
        self._target_heads = _heads(text.target, inflections[1])
        source, target = text.source.tokens, text.target.tokens
        self._is_evidence = source.owners < (first or len(source))  # [tokens]
        self.uses = np.bincount(self.heads[source.ids[self._is_evidence]], None, len(self.heads))
        tokens, target_tokens = text.linked_tokens
        kept = self._is_evidence[tokens] & is_content[1][target.ids[target_tokens]]
        words = self.heads[source.ids[tokens[kept]]], target.ids[target_tokens[kept]]
        shape = len(self.heads), len(self._target_heads)
        by_form = csr_array((np.ones(kept.sum()), words), shape)
        self.commonest = by_form.argmax(axis=1)  # [heads]: a target word
        pooled = csr_array((np.ones(kept.sum()), (words[0], self._target_heads[words[1]])), shape)
        top = pooled.max(axis=1).toarray().ravel()
        self.is_steady = (self.uses >= _FEWEST_USES) & (top >= _LEAST_SHARE * self.uses)
        form_share = (by_form.max(axis=1).toarray().ravel() + 1) / (self.uses + 2)
        self._importance = _FORM_WEIGHT * np.log(2 * form_share)
        self._importance += _USES_WEIGHT * np.log(np.clip(self.uses, 1, _MANY_USES) / _SOME_USES)
        links = pooled.tocoo()
        least = np.maximum(_USUAL_LINKS, _USUAL_SHARE * self.uses[links.row])
        is_usual = self.is_steady[links.row] & (links.data >= least)
        cells = links.row[is_usual], links.col[is_usual]
        self._usual = csr_array((np.ones(is_usual.sum()), cells), shape)

    def departures(self) -> dict[int, list[_Departure]]:
        """By sentence."""
        source, target = self._text.source.tokens, self._text.target.tokens
        heads = self.heads[source.ids]
        is_usual = self._is_linked_as_usual()
        # A form that never has its headword's renderings is likely to be another word.
        belongs = np.bincount(source.ids[is_usual], minlength=len(self.heads)) > 0
        is_tested = (self.is_steady[self.heads] & self.is_content[0] & belongs)[source.ids]
        tokens = np.flatnonzero(is_tested & ~is_usual)
        tokens = tokens[target.lengths[source.owners[tokens]] > 0]
        if not len(tokens):
            return {}
        sentences = source.owners[tokens]
        needed = _by_sentence(self._text.source, self.heads)[sentences, heads[tokens]]
        renderings = _by_sentence(self._text.target, self._target_heads)[sentences]
        present = (renderings * self._usual[heads[tokens]]).sum(axis=1)
        tokens, present = tokens[present < needed], present[present < needed]
        misses = np.bincount(heads[tokens], self._is_evidence[tokens], len(self.heads))
        is_new = ~self._is_evidence[tokens]
        rates = (misses[heads[tokens]] + is_new) / (self.uses[heads[tokens]] + is_new + 1)
        surprises = self._importance[heads[tokens]] - np.log(rates)
        surprises *= np.where(present > 0, _REPEATED, 1)
        wanted = (surprises >= _LEAST_HALF) & (source.owners[tokens] >= self._first)
        tokens = tokens[wanted]
        expected = self.commonest[heads[tokens]]
        # Its rendering must have a capital too, since every German noun has one.
        is_name = _capitalised(self._text.source)[source.ids[tokens]]
        is_name &= _capitalised(self._text.target)[expected]
        columns = (
            source.positions[tokens],
            surprises[wanted] + _NAME_BONUS * is_name,
            expected,
            is_name,
            present[wanted] > 0,
        )
        departures = map(_Departure._make, zip(*(c.tolist() for c in columns), strict=True))
        found = defaultdict(list)
        for number, departure in zip(source.owners[tokens].tolist(), departures, strict=True):
            found[number].append(departure)
        return found

    def _is_linked_as_usual(self) -> np.ndarray:
        """For each source token."""
        tokens, target_tokens = self._text.linked_tokens
        heads = self.heads[self._text.source.tokens.ids[tokens]].astype(np.int64)
        targets = self._target_heads[self._text.target.tokens.ids[target_tokens]]
        rows, columns = self._usual.nonzero()
        width = len(self._target_heads)
        is_usual = np.isin(heads * width + targets, rows.astype(np.int64) * width + columns)
        return np.bincount(tokens[is_usual], minlength=len(self._is_evidence)) > 0

    def is_excused(self, number: int, departure: _Departure) -> bool:
        """Whether the sentence has the rendering in a compound, or in an ungrouped form."""
        if departure.is_repeated:
            return False
        target = self._text.target
        word, tokens = target.words[departure.expected], target.tokens_of(number)
        if UNSPACED.match(word):
            return word in "".join(tokens)
        return any(self._inflection.may_hold(token, word) for token in tokens if len(token) > 2)


def _heads(side: Side, inflection: Inflection) -> np.ndarray:
    """For each word, a number that its other forms share."""
    return group_numbers(inflection.heads.get(word, word) for word in side.words)


def _by_sentence(side: Side, heads: np.ndarray) -> csr_array:
    """[sentences, heads]: counts."""
    tokens = side.tokens
    cells = tokens.owners, heads[tokens.ids]
    return csr_array((np.ones(len(tokens.ids), np.float32), cells), (len(tokens), len(heads)))


def _options(
    lost: Sequence[_Departure], new: Sequence[_Departure], text: LinkedText, number: int
) -> list[_Option]:
    """The ways to read a pair's departures that are surprising enough, the most so first."""
    options = [_Option(one.surprise, one, None) for one in lost if one.surprise >= _LEAST_SURPRISE]
    options += [_Option(one.surprise, None, one) for one in new if one.surprise >= _LEAST_SURPRISE]
    links: list[tuple[int, int]] = []
    for one, other in product(lost, new):
        are_names = one.is_name and other.is_name
        surprise = one.surprise + other.surprise
        if surprise < _LEAST_SURPRISE:
            continue
        links = links or text.links_of(number)
        if all(abs(other.position - place) > _NEAR for place in _places(one.position, links)):
            surprise -= (1 - _APART) * min(one.surprise, other.surprise) if are_names else surprise
        if surprise >= _LEAST_SURPRISE:
            options.append(_Option(surprise, one, other))
    return sorted(options, key=lambda option: -option.surprise)


def _faults(
    text: LinkedText,
    number: int,
    options: Sequence[_Option],
    forward: _Renderings,
    backward: _Renderings,
) -> Iterator[Fault]:
    """No word is in two. The links give a partner to a word that departs alone."""
    source, target, links = text.source, text.target, text.links_of(number)
    words, is_content = (source.ids_of(number), target.ids_of(number)), forward.is_content
    is_excused = cache(lambda renderings, one: one and renderings.is_excused(number, one))
    done: set[tuple[int, int]] = set()  # each a side and a word
    for surprise, lost, new in options:
        if is_excused(forward, lost) or is_excused(backward, new):
            continue
        i, j = (one.position if one else None for one in (lost, new))
        if i is None:
            i = next((a for a, b in links if b == j and is_content[0][words[0][a]]), None)
        elif j is None:
            j = next((b for a, b in links if a == i and is_content[1][words[1][b]]), None)
        involved = {(side, words[side][at]) for side, at in enumerate((i, j)) if at is not None}
        if involved & done:
            continue
        done |= involved
        found = "" if j is None else target.written(number, [j])
        if i is None:
            yield Fault(number, ADDED, "", "", found, surprise)
            continue
        head = forward.heads[words[0][i]]
        usual = forward.commonest[head]
        if j is not None and usual == words[1][j]:  # it is only the other way round that is rare
            continue
        are_names = lost and new and lost.is_name and new.is_name
        kind = OMITTED if j is None else NAME if are_names else RENDERING
        expected = _spelt(target, usual) if forward.is_steady[head] else ""
        yield Fault(number, kind, source.written(number, [i]), expected, found, surprise)


def _places(position: int, links: Sequence[tuple[int, int]]) -> list[int]:
    """Where a source token's translation belongs: at its links, or beside its neighbours'."""
    before = [(i, j + 1) for i, j in links if i < position]
    after = [(i, j - 1) for i, j in links if i > position]
    own = [j for i, j in links if i == position]
    return [*own, max(before, default=(0, 0))[1], *([min(after)[1]] if after else [])]


def _spelt(side: Side, word: int) -> str:
    return side.capitals.get(side.words[word], side.words[word])


def _capitalised(side: Side) -> np.ndarray:
    return side.usage["capitalised"] > _CAPITALISED


def _misspellings(text: LinkedText, first: int, renderings: _Renderings) -> Iterator[Fault]:
    """Rare words that stand for a common one, and are one letter off but not by grammar."""
    source, target = text.source, text.target
    tokens, target_tokens = text.linked_tokens
    heads, words = renderings.heads[source.tokens.ids[tokens]], target.tokens.ids[target_tokens]
    usual = renderings.commonest[heads]
    is_rare = _RARER * target.counts[words] <= target.counts[usual]
    wanted = is_rare & renderings.is_steady[heads] & (text.sentence >= first)
    is_variant = cache(_Variants(target.words).is_variant)
    is_name = _capitalised(source)[source.tokens.ids[tokens]]
    columns = np.arange(len(words)), text.sentence, usual, words, is_name
    seen = set()
    for link, number, common, rare, named in zip(
        *(c[wanted].tolist() for c in columns), strict=True
    ):
        if not is_variant(target.words[common], target.words[rare], named):
            continue
        # A word that is copied from the source is spelt as it should be.
        if (number, rare) not in seen and target.words[rare] not in source.tokens_of(number):
            seen.add((number, rare))
            word = source.written(number, [text.source_position[link]])
            found = target.written(number, [text.target_position[link]])
            surprise = np.log(target.counts[common] / target.counts[rare]) + _SPELLING_BONUS
            yield Fault(number, SPELLING, word, _spelt(target, common), found, float(surprise))


class _Variants:
    def __init__(self, words: Sequence[str]) -> None:
        self._words = {f" {word} " for word in words}
        self._text = f" {' '.join(words)} "
        self._count = cache(self._text.count)

    def is_variant(self, common: str, rare: str, is_name: bool) -> bool:
        if len(common) < _SHORTEST_MISSPELT or OSA.distance(common, rare, score_cutoff=1) > 1:
            return False
        common, rare = f" {common} ", f" {rare} "
        start = Prefix.similarity(common, rare)
        end = Postfix.similarity(common[start:], rare[start:])
        old, new = common[start : len(common) - end], rare[start : len(rare) - end]
        if any(map(str.isdigit, old + new)):
            return False
        if not is_name and {folded(old), folded(new)} <= _VOWELS:  # as in sang and sung
            return False
        before, after = common[start - 1], common[len(common) - end :][:1]
        if not is_name and " " in (before, after):  # likely an affix, even if a rare one
            return False
        # At a word's edge, the edge is context enough.
        contexts = [("", after)] if after == " " else [(before, "")] if before == " " else []
        return not any(
            self._is_regular(left + old + right, left + new + right)
            for left, right in contexts or [(before, ""), ("", after)]
        )

    def _is_regular(self, old: str, new: str) -> bool:
        """Whether other words of some length differ in just this way."""
        text, pairs = self._text, 0
        old, new = sorted((old, new), key=self._count)  # the rarer is quicker to go through
        place = text.find(old)
        while place >= 0 and pairs <= _REGULAR_PAIRS:
            start = text.rfind(" ", 0, place + 1)
            end = text.find(" ", max(place + len(old) - 1, start + 1)) + 1
            changed = text[start:place] + new + text[place + len(old) : end]
            pairs += len(changed) > _SHORTEST_MISSPELT + 1 and changed in self._words
            place = text.find(old, place + 1)
        return pairs > _REGULAR_PAIRS
