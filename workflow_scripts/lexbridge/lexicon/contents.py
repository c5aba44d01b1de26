"""All that a lexicon folder says about one direction, with the user's decisions applied."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.screening import Stretch
from lexbridge.arrays import release_memory
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.sentences import incidence
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.lexicon.editor import Editor
from lexbridge.lexicon.headwords import find_heads, find_headwords
from lexbridge.lexicon.linked import LinkedText, Side
from lexbridge.lexicon.review import Key, Record, Review, between, pair_key
from lexbridge.lexicon.store import HEADWORDS, TERMS, WORDS, Entry, Forms, by_source
from lexbridge.lexicon.terms import find_terms

_LISTED_SHARE, _LEAST_LISTED, _MOST_LISTED = 0.05, 10, 500  # of the suspect pairs
_LEAST_GUESS = 0.1  # the score of any guess but a word's first
_IDEAL_TOKENS = 14  # of an example, on both sides together
_SUSPECT = 0.7  # of the median score: a pair under it is an example only if there is no other
_TOKENS_PER_SCORE = 40  # how many tokens off that length a score higher by 1 makes up for


class SuspectPassage(NamedTuple):
    pairs: Sequence[int]  # one, or all those of a faulty stretch
    score: float
    remark: str = ""  # only for a stretch


@dataclass(frozen=True)
class Suspects:
    """A text's sentence pairs, with those least like translations first.

    A faulty pair is a sentence of its own, without tokens, after those that are learnt from.
    """

    pair: Pair  # the direction of `stretches`
    scores: np.ndarray  # [sentences]: the aligner's, from 0 to 1, or NaN if it wasn't learnt from
    stretches: list[tuple[range, Stretch]]  # each with the numbers of its pairs
    repaired: list[int]  # pairs that the text doesn't have as such

    @cached_property
    def worst_first(self) -> list[tuple[int, float]]:
        """Each pair's number and score. A faulty pair scores 0."""
        return [(n, 0.0) for numbers, _ in self.stretches for n in numbers] + self._others

    def worth_reading(self, pair: Pair) -> Iterator[SuspectPassage]:
        """Each stretch as one passage, and then the worst other pairs."""
        for numbers, stretch in self.stretches:
            directed = stretch if pair == self.pair else stretch.reversed()
            yield SuspectPassage(numbers, 0.0, directed.describe(pair).replace("`", ""))
        listed = int(np.clip(_LISTED_SHARE * len(self._others), _LEAST_LISTED, _MOST_LISTED))
        for number, score in self._others[:listed]:
            yield SuspectPassage([number], score)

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
    rejected: dict[str, list[Entry]]  # what the review took out of each list
    rejections: dict[Pair, Entry]  # one of those, by the source and target of a record
    applied: dict[Pair, Record]  # the records that took effect, in the same way
    suspects: Suspects
    records: dict[Key, Record]  # in this direction
    keep_case: set[str]

    def key(self, source: str, target: str) -> Key:
        return pair_key(self.pair, source, target, self.keep_case)

    def record(self, source: str, target: str) -> Record | None:
        """What the user has said about this pair, in any spelling."""
        return self.records.get(self.key(source, target)) if self.records else None

    def with_rejected(self, name: str, status: str | None = None) -> list[Entry]:
        """A list with each source's rejected entries after its others, or those of one status."""
        rejected = [entry for entry in self.rejected[name] if status in (None, entry.status)]
        if not rejected:
            return self.lists[name]
        groups = dict(by_source(self.lists[name]))
        for entry in rejected:
            groups.setdefault(entry.source, []).append(entry)
        return [entry for group in groups.values() for entry in group]

    def sentence_pair(self, number: int) -> tuple[str, str]:
        return self.text.source.sentences[number], self.text.target.sentences[number]


def compile_contents(
    text: LinkedText,
    refs: Sequence[str],
    words: Callable[[LinkedText], Sequence[Entry]],
    suspects: Suspects,
    review: Review,
    tokenizers: Mapping[str, Tokenizer],
) -> Iterator[Contents]:
    """For the text's direction, and then for the other. `words` gives the model's ranking."""
    heads = find_heads(text) if len(text.sentence) else None
    terms, headwords = find_terms(text, heads), find_headwords(text, heads)
    release_memory()
    keep_case = {code for code, how in tokenizers.items() if not how.lowercase}
    for side, directed in enumerate((text, text.reversed())):
        pair = directed.source.language, directed.target.language
        concordance = _Concordance(directed, suspects.scores)
        lists = {
            WORDS: _without_weak_guesses(concordance.with_counts(words(directed))),
            TERMS: concordance.with_best_first(terms[side].entries),
            HEADWORDS: concordance.with_examples(headwords[side]),
        }
        for name in (WORDS, HEADWORDS):
            lists[name] = _phrases_first(lists[name], terms[side].phrases, tokenizers[pair[1]])
        reviewed = between(review.records, pair)
        both = [tokenizers[code] for code in pair]
        edited = Editor(directed, lists, reviewed, concordance.sentences_with, both)
        records = {
            pair_key(pair, record.source, record.target, keep_case): record for record in reviewed
        }
        yield Contents(
            pair,
            directed,
            refs,
            edited.lists,
            edited.rejected,
            edited.rejections,
            edited.applied,
            suspects,
            records,
            keep_case,
        )


def _without_weak_guesses(entries: Iterable[Entry]) -> list[Entry]:
    """The ranks of those that stay have no gaps."""
    kept: list[Entry] = []
    for entry in entries:
        if entry.rank == 1 or entry.together or entry.score >= _LEAST_GUESS:
            rank = 1 if entry.rank == 1 else kept[-1].rank + 1
            kept.append(entry if rank == entry.rank else entry._replace(rank=rank))
    return kept


def _phrases_first(
    entries: Iterable[Entry], phrases: Mapping[str, Entry], tokenizer: Tokenizer
) -> list[Entry]:
    """A word's translation of several words comes first, in place of its parts."""
    listed = []
    for source, group in by_source(entries):
        if phrase := phrases.get(source):
            parts = [entry for entry in group if entry.target in phrase.target_forms[0]]
            whole = phrase._replace(
                target=tokenizer.normalise(phrase.target),
                score=max(phrase.score, group[0].score),
                source_forms=group[0].source_forms,
            )
            others = [e for e in group if e not in parts and e.target != whole.target]
            listed += [entry._replace(rank=n) for n, entry in enumerate([whole, *others], 1)]
        else:
            listed += group
    return listed


class _Concordance:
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
            Entry(entry.source, entry.target, entry.rank, entry.score, n, (example,) if n else ())
            for entry, n, example in zip(entries, counts.tolist(), examples.tolist(), strict=True)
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

    def sentences_with(self, source: Forms, target: Forms) -> list[int]:
        """Those that have a form of the source, and of the target if it has any, the best first."""
        places = self._places_of(0, source)
        if target:
            places = np.intersect1d(places, self._places_of(1, target))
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
        """Where the sentences that have one of the forms stand in the order."""
        table = self._occurrences[side]
        tokens = (self._text.target if side else self._text.source).tokens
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
        keys = source.astype(np.int64) * width + target  # [links]
        size = len(self._order)
        ranked = np.sort(keys * size + self._places[text.sentence])
        wanted = sources * width + targets
        found = np.append(ranked, -1)[np.searchsorted(ranked, wanted * size)]  # -1 is for no link
        return np.where(found // size == wanted, self._order[found % size], -1)
