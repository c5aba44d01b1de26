"""A lexicon as people read it: entries with scores, counts and example sentences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexbridge.corpus.sentences import incidence
from lexbridge.lexicon.linked import LinkedText, Side

Forms = tuple[tuple[str, ...], ...]  # the sequences of tokens that stand for a word or phrase

HIGHEST_SCORE = 0.99  # of what was learnt, so that only an accepted entry has 1
_LEAST_GUESS = 0.1  # the score of any guess but a word's first
_IDEAL_TOKENS = 14  # of an example, on both sides together
_SUSPECT = 0.7  # of the median score: a pair under it is an example only if there is no other
_TOKENS_PER_SCORE = 40  # how many tokens off that length a score higher by 1 makes up for


class Entry(NamedTuple):
    """One translation of a word, term or headword."""

    source: str
    target: str
    rank: int
    score: float
    together: int = 0  # how often the text shows it
    sentences: Sequence[int] = ()  # the numbers of some that show it, the best example first
    accepted: bool = False
    source_forms: Forms = ()  # empty if `source` is a token, and stands for itself
    target_forms: Forms = ()

    @property
    def guess(self) -> bool:
        return not self.together and not self.accepted

    @property
    def forms(self) -> str:
        """A headword's forms, with spaces between them."""
        return " ".join(form[0] for form in self.source_forms)


def learnt_score(score: float) -> float:
    return round(min(score, HIGHEST_SCORE), 4)


def by_source(entries: Iterable[Entry]) -> Iterator[tuple[str, list[Entry]]]:
    return ((source, list(group)) for source, group in groupby(entries, lambda e: e.source))


def without_weak_guesses(entries: Iterable[Entry]) -> list[Entry]:
    """The ranks of those that stay have no gaps."""
    kept: list[Entry] = []
    for entry in entries:
        if entry.rank == 1 or entry.together or entry.score >= _LEAST_GUESS:
            skips = entry.rank > 1 and entry.rank > kept[-1].rank + 1
            kept.append(entry._replace(rank=kept[-1].rank + 1) if skips else entry)
    return kept


def reranked(entries: Iterable[Entry], replacements: Mapping[str, list[Entry]]) -> list[Entry]:
    """Give some sources other entries. Accepted ones come first, and new sources come last."""
    groups = dict(by_source(entries))
    for source, group in replacements.items():
        ordered = sorted(
            group, key=lambda entry: (0, -entry.together) if entry.accepted else (1, 0)
        )
        groups[source] = [entry._replace(rank=rank) for rank, entry in enumerate(ordered, 1)]
    return [entry for group in groups.values() for entry in group]


class Concordance:
    """Where a text shows two words together, and which of those sentences is the best example."""

    def __init__(self, text: LinkedText, scores: np.ndarray) -> None:
        """`scores` says for each sentence pair how well its sides fit, with NaN for no pair."""
        self._text = text
        sides = text.source, text.target
        lengths = sides[0].tokens.lengths + sides[1].tokens.lengths
        costs = np.abs(lengths - _IDEAL_TOKENS) - _TOKENS_PER_SCORE * np.nan_to_num(scores)
        suspect = ~(scores >= _SUSPECT * np.nanmedian(scores))
        self._order = np.lexsort((costs, suspect))  # the best example first
        self._places = np.argsort(self._order)  # [sentences]: each one's place in that order
        self._ids = [{word: n for n, word in enumerate(side.words)} for side in sides]
        self._occurrences = [self._occurrences_of(side) for side in sides]

    def with_best_first(self, entries: Sequence[Entry]) -> list[Entry]:
        """Entries that have their sentences, now with the best example first."""
        place = self._places.__getitem__
        return [entry._replace(sentences=sorted(entry.sentences, key=place)) for entry in entries]

    def with_counts(self, entries: Sequence[Entry]) -> list[Entry]:
        """Entries of single words, with the number of pairs that have both words, and an example.

        The example is one in which the two are linked, if there is any.
        """
        sources = np.array([self._ids[0][entry.source] for entry in entries], int)
        targets = np.array([self._ids[1][entry.target] for entry in entries], int)
        counts, shared = self._together(sources, targets)
        groups = [np.arange(len(ids)) for ids in self._ids]
        linked = self._best_linked(groups, sources, targets)
        examples = np.where(linked < 0, shared, linked)
        return [
            Entry(*entry[:4], count, (example,) if count else ())
            for entry, count, example in zip(
                entries, counts.tolist(), examples.tolist(), strict=True
            )
        ]

    def with_examples(self, entries: Sequence[Entry]) -> list[Entry]:
        """Entries of headwords, each with a sentence in which two of their forms are linked."""
        source_groups, sources = self._grouped(0, [entry.source_forms for entry in entries])
        target_groups, targets = self._grouped(1, [entry.target_forms for entry in entries])
        examples = self._best_linked([source_groups, target_groups], sources, targets)
        return [
            entry._replace(sentences=(example,)) if example >= 0 else entry
            for entry, example in zip(entries, examples.tolist(), strict=True)
        ]

    def occurs(self, source: Forms) -> bool:
        return bool(len(self._places_of(0, source)))

    def sentences_with(self, source: Forms, target: Forms) -> list[int]:
        """Those that have a form of each, the best example first."""
        places = np.intersect1d(self._places_of(0, source), self._places_of(1, target))
        return self._order[places].tolist()

    def _grouped(self, side: int, headwords: Sequence[Forms]) -> tuple[np.ndarray, np.ndarray]:
        """Number the headwords from 1. Returns each word's number, or 0, and each headword's."""
        numbers = {forms: number for number, forms in enumerate(dict.fromkeys(headwords), 1)}
        ids = self._ids[side]
        groups = np.zeros(len(ids), int)
        for forms, number in numbers.items():
            groups[[ids[word] for (word,) in forms]] = number
        return groups, np.array([numbers[forms] for forms in headwords], int)

    def _occurrences_of(self, side: Side) -> csr_array:
        """[words, places]: whether the sentence at that place in the order has the word."""
        tokens = side.tokens
        shape = len(side.words), len(tokens)
        return incidence(tokens.ids, self._places[tokens.owners], shape).astype(bool)

    def _places_of(self, side: int, forms: Forms) -> np.ndarray:
        table, tokens = self._occurrences[side], (self._text.source, self._text.target)[side].tokens
        found = [np.empty(0, int)]
        for form in forms:
            ids = [self._ids[side].get(word, -1) for word in form]
            if not ids or -1 in ids:
                continue
            rows = (table.indices[table.indptr[n] : table.indptr[n + 1]] for n in ids)
            places = reduce(np.intersect1d, rows)
            if len(ids) > 1 and len(places):  # the words must also follow each other
                candidates = tokens.take(self._order[places])
                starts = np.flatnonzero(
                    candidates.positions + len(ids) <= candidates.lengths[candidates.owners]
                )
                for offset, word in enumerate(ids):
                    starts = starts[candidates.ids[starts + offset] == word]
                places = places[candidates.owners[starts]]
            found.append(places)
        return np.unique(np.concatenate(found))

    def _together(self, sources: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each two words, how many pairs have both, and the best of those.

        Each sentence of the rarer word is looked up among the other word's.
        """
        counts, best = np.zeros(len(sources), int), np.zeros(len(sources), int)
        words, tables = (sources, targets), self._occurrences
        frequencies = [np.diff(table.indptr)[ids] for table, ids in zip(tables, words, strict=True)]
        rarer = (frequencies[1] < frequencies[0]).astype(int)
        for side in (0, 1):
            chosen = np.flatnonzero(rarer == side)
            entries, places = tables[side][words[side][chosen]].nonzero()
            if not len(entries):
                continue
            both = tables[1 - side][words[1 - side][chosen][entries], places]
            shown, first, count = np.unique(entries[both], return_index=True, return_counts=True)
            counts[chosen[shown]], best[chosen[shown]] = count, self._order[places[both][first]]
        return counts, best

    def _best_linked(
        self, groups: Sequence[np.ndarray], sources: np.ndarray, targets: np.ndarray
    ) -> np.ndarray:
        """For each two groups of words, the best sentence that links them, or -1.

        `groups` has, for each side, each word's group.
        """
        text, width = self._text, len(groups[1]) + 1
        source_tokens, target_tokens = text.linked_tokens
        source = groups[0][text.source.tokens.ids[source_tokens]]
        target = groups[1][text.target.tokens.ids[target_tokens]]
        keys, places = source.astype(np.int64) * width + target, self._places[text.sentence]
        order = np.lexsort((places, keys))
        keys, sentences = np.append(keys[order], -1), np.append(text.sentence[order], -1)
        wanted = sources * width + targets
        found = np.searchsorted(keys[:-1], wanted)
        return np.where(keys[found] == wanted, sentences[found], -1)
