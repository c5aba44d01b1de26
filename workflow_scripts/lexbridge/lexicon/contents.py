"""All that a lexicon folder says about one direction, with the user's decisions applied."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexbridge.alignment.screening import Stretch
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.lexicon.entries import (
    Concordance,
    Entry,
    Forms,
    by_source,
    reranked,
    without_weak_guesses,
)
from lexbridge.lexicon.headwords import find_headwords
from lexbridge.lexicon.linked import LinkedText
from lexbridge.lexicon.review import Decision, Key, Record, Review, between, pair_key
from lexbridge.lexicon.store import HEADWORDS, TERMS, WORDS
from lexbridge.lexicon.terms import find_terms

_LISTED_SHARE, _LEAST_LISTED, _MOST_LISTED = 0.05, 10, 500  # of the suspect pairs


class Finding(NamedTuple):
    pairs: Sequence[int]  # one, or all those of a stretch
    score: float
    stretch: Stretch | None = None


@dataclass(frozen=True)
class Suspects:
    """A text's sentence pairs, with those least like translations first.

    A faulty pair is a sentence of its own, without tokens, after those that are learnt from.
    """

    scores: np.ndarray  # [sentences]: the aligner's, from 0 to 1, or NaN if it wasn't learnt from
    stretches: list[Finding]
    repaired: list[int]  # pairs that the text doesn't have as such

    def reversed(self) -> "Suspects":
        stretches = [
            found._replace(stretch=found.stretch and found.stretch.reversed())
            for found in self.stretches
        ]
        return replace(self, stretches=stretches)

    @cached_property
    def worst_first(self) -> list[tuple[int, float]]:
        """Each pair's number and score. A faulty pair scores 0."""
        return [(n, 0.0) for found in self.stretches for n in found.pairs] + self._others

    def findings(self) -> list[Finding]:
        """What is worth reading: each stretch as one finding, and then the worst other pairs."""
        listed = int(np.clip(_LISTED_SHARE * len(self._others), _LEAST_LISTED, _MOST_LISTED))
        return self.stretches + [Finding([n], score) for n, score in self._others[:listed]]

    @cached_property
    def _others(self) -> list[tuple[int, float]]:
        scores = self.scores.copy()
        scores[self.repaired] = np.nan
        order = np.argsort(scores, kind="stable")[: np.isfinite(scores).sum()]
        return list(zip(order.tolist(), scores[order].tolist(), strict=True))


@dataclass(frozen=True)
class Contents:
    """The lists and the suspect pairs of one direction."""

    pair: Pair
    text: LinkedText
    refs: Sequence[str]  # of each sentence pair
    lists: dict[str, list[Entry]]  # under WORDS, TERMS and HEADWORDS
    decisions: list[Decision]  # those that were applied
    suspects: Suspects
    records: dict[Key, Record]  # in this direction
    keep_case: set[str]

    def key(self, source: str, target: str) -> Key:
        return pair_key(self.pair, source, target, self.keep_case)

    def record(self, source: str, target: str) -> Record | None:
        """What the user has said about this pair, in any spelling."""
        return self.records.get(self.key(source, target)) if self.records else None

    def sentence_pair(self, number: int) -> tuple[str, str]:
        return self.text.source.sentences[number], self.text.target.sentences[number]


def compile_contents(
    text: LinkedText,
    refs: Sequence[str],
    words: Mapping[Pair, Sequence[Entry]],
    suspects: Suspects,
    review: Review,
    tokenizers: Mapping[str, Tokenizer],
) -> Iterator[Contents]:
    """For the text's direction, and then for the other. `words` is the model's ranking in each."""
    terms, headwords = find_terms(text), find_headwords(text)
    keep_case = {code for code, how in tokenizers.items() if not how.lowercase}
    for side, directed in enumerate((text, text.reversed())):
        pair = directed.source.language, directed.target.language
        concordance = Concordance(directed, suspects.scores)
        lists = {
            WORDS: without_weak_guesses(concordance.with_counts(words[pair])),
            TERMS: concordance.with_best_first(terms[side]),
            HEADWORDS: concordance.with_examples(headwords[side]),
        }
        applied = []
        if decisions := between(review.decisions, pair):
            editor = _Editor(directed, lists, concordance, [tokenizers[code] for code in pair])
            applied = [decision for decision in decisions if editor.apply(decision)]
            lists = {name: reranked(lists[name], editor.changed[name]) for name in lists}
        records = {pair_key(pair, r.source, r.target, keep_case): r for r in review.between(pair)}
        directed_suspects = suspects.reversed() if side else suspects
        yield Contents(pair, directed, refs, lists, applied, directed_suspects, records, keep_case)


class _Editor:
    """Applies decisions to every list that has their source. `changed` gathers the new entries."""

    def __init__(
        self,
        text: LinkedText,
        lists: Mapping[str, list[Entry]],
        concordance: Concordance,
        tokenizers: Sequence[Tokenizer],
    ) -> None:
        self._concordance, self._tokenizers = concordance, tokenizers
        self._vocabularies = set(text.source.words), set(text.target.words)
        normalise = tokenizers[0].normalise
        self._groups = {  # by list and normalised source: the source as listed, and its entries
            name: {normalise(source): (source, group) for source, group in by_source(entries)}
            for name, entries in lists.items()
        }
        self.changed: dict[str, dict[str, list[Entry]]] = {name: {} for name in lists}

    def apply(self, decision: Decision) -> bool:
        """Returns whether it was applied.

        A dictionary's entry for a word that the text lacks is passed over. A reviewer's is kept.
        """
        key, forms = self._spelt(0, decision.source)
        if decision.sheet is None and not self._concordance.occurs(forms):
            return False
        is_word = len(forms[0]) == 1
        home = decision.sheet or ""
        if key not in self._groups.get(home, ()):
            home = WORDS if is_word else TERMS
        self._groups[home].setdefault(key, (key if home == WORDS else decision.source, []))
        if is_word:
            self._groups[WORDS].setdefault(key, (key, []))
        for name, groups in self._groups.items():
            if key in groups:
                self._decide(name, *groups[key], forms, decision)
        return True

    def _decide(
        self, name: str, source: str, group: list[Entry], forms: Forms, decision: Decision
    ) -> None:
        key, target_forms = self._spelt(1, decision.target)
        normalise = self._tokenizers[1].normalise
        listed = next((entry for entry in group if normalise(entry.target) == key), None)
        target = key if name != TERMS and key in self._vocabularies[1] else decision.target
        if listed and (name, decision.sheet) != (TERMS, TERMS):  # there, capitals may be corrected
            target = listed.target
        if decision.accepted and not listed:
            if group and group[0].source_forms:
                forms = group[0].source_forms
            sentences = self._concordance.sentences_with(forms, target_forms)
            shown = sentences if name == TERMS else sentences[:1]
            entry = Entry(
                source,
                target,
                rank=0,
                score=1.0,
                together=len(sentences),
                sentences=shown,
                accepted=True,
                source_forms=forms,
                target_forms=target_forms,
            )
            group.append(entry)
        elif listed and decision.accepted:
            group[group.index(listed)] = listed._replace(target=target, score=1.0, accepted=True)
        elif listed:
            group.remove(listed)
        self.changed[name][source] = group

    def _spelt(self, side: int, text: str) -> tuple[str, Forms]:
        """The text normalised, and its tokens. A segmenter may split a word that stands alone."""
        key = self._tokenizers[side].normalise(text)
        whole = key in self._vocabularies[side]
        return key, ((key,) if whole else tuple(self._tokenizers[side](text)),)
