"""Candidate translations for each word, and the evidence for each candidate."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.sparse import marks, membership, ranks, row_shares, top, values
from lexbridge.alignment.spelling import Spellings
from lexbridge.evaluation.neighbours import csls_blocks, nearest

_BLOCK_WORDS = 2000  # bounds the memory of co-occurrence counts


@dataclass(frozen=True)
class Language:
    """Words are in order of falling count, and the first `listed` may enter the lexicon."""

    spellings: Spellings
    occurrences: csr_array  # [words, sentences that both languages have]
    listed: int
    vectors: np.ndarray | None  # [listed, size], from a neural model


@dataclass(frozen=True)
class Candidates:
    """Entry n proposes `targets[n]` for `sources[n]`. Sources don't fall."""

    sources: np.ndarray
    targets: np.ndarray
    evidence: dict[str, np.ndarray]


def gather(aligner: Aligner, source: Language, target: Language) -> Iterator[Candidates]:
    """The candidates of all listed source words, in blocks."""
    pair = _Pair(aligner, source, target)
    for words, similarity in _blocks(source, target):
        together = source.occurrences[words] @ pair.verses
        rows, targets = pair.propose(words, together, similarity).nonzero()
        sources = words[rows]
        evidence = pair.by_links(sources, targets) | pair.by_spelling(sources, targets)
        evidence |= pair.by_company(sources, targets, values(together, rows, targets))
        if similarity is not None:
            evidence["vectors"] = similarity[rows, targets]
        yield Candidates(sources, targets, evidence)


def _blocks(source: Language, target: Language) -> Iterator[tuple[np.ndarray, np.ndarray | None]]:
    words = np.arange(source.listed)
    if source.vectors is None or target.vectors is None:
        yield from ((own, None) for own in np.split(words, words[_BLOCK_WORDS::_BLOCK_WORDS]))
        return
    start = 0
    for block in csls_blocks(source.vectors, target.vectors, words, 10):
        yield words[start : start + len(block)], block
        start += len(block)


class _Pair:
    def __init__(self, aligner: Aligner, source: Language, target: Language) -> None:
        self._links, self._counts = aligner.links, aligner.counts
        self._spellings = source.spellings, target.spellings
        self._listed = Spellings(target.spellings.words[: target.listed])
        self._totals = self._links.sum(axis=1), self._links.sum(axis=0)
        self._strongest = self._links.max(axis=0).toarray()
        self.verses = csr_array(target.occurrences[: target.listed].T)
        self._verse_counts = source.occurrences.sum(axis=1), target.occurrences.sum(axis=1)
        self._ahead, self._back = (top(row_shares(t, 0.5), 8) for t in (self._links, self._links.T))
        self._mutual = csr_array(self._ahead * self._back.T).sqrt()
        self._stems = {
            n: _Groups(self._links, *(s.stems(n) for s in self._spellings)) for n in (4, 6)
        }
        self._endings = {
            n: _Groups(self._mutual, *(s.endings(n) for s in self._spellings)) for n in (1, 2, 3)
        }
        forms = csr_array(membership(self._stems[4].theirs).T * self._counts[1])
        self._stem_forms = top(row_shares(self._stems[4].table), 3) @ top(row_shares(forms), 6)

    def propose(
        self, words: np.ndarray, together: csr_array, similarity: np.ndarray | None
    ) -> csr_array:
        """[words, listed target words]: each kind of evidence names its favourites."""
        width, met = len(self._listed), together.tocoo()
        dice = met.data / (self._verse_counts[0][words][met.row] + self._verse_counts[1][met.col])
        near = dice > 0.01  # spares most of the sorting
        close = ranks(met.row[near], dice[near]) < 4
        round_trips = top(self._ahead[words] @ self._back, 12) @ self._ahead
        ours = Spellings([self._spellings[0].words[word] for word in words])
        proposals = (
            top(self._links[words][:, :width], 10)
            + top(self._stem_forms[self._stems[4].ours[words]][:, :width], 8)
            + top(round_trips[:, :width], 6)
            + csr_array(
                (dice[near][close], (met.row[near][close], met.col[near][close])), met.shape
            )
            + marks(ours.most_alike(self._listed, 3), width)
        )
        if similarity is not None:
            proposals += marks(nearest(similarity, min(3, width)), width)
        proposals.sum_duplicates()
        return proposals

    def by_links(self, s: np.ndarray, t: np.ndarray) -> dict[str, np.ndarray]:
        links, counts = values(self._links, s, t), [np.maximum(own, 1) for own in self._counts]
        evidence = {
            "links": np.log1p(links),
            "share of the source's links": np.sqrt(links / (self._totals[0][s] + 0.5)),
            "share of the target's links": np.sqrt(links / (self._totals[1][t] + 0.5)),
            "target is taken": self._strongest[t] / (self._totals[1][t] + 0.5),
            "target is linked": self._totals[1][t] / counts[1][t],
            "target count": np.log(counts[1][t]),
            "unlike counts": np.abs(np.log(counts[1][t] / counts[0][s])),
        }
        for letters, stems in self._stems.items():
            joint, ours, theirs = stems.around(s, t)
            evidence[f"share of the source's stem {letters}"] = np.sqrt(joint / (ours + 1))
            evidence[f"share of the target's stem {letters}"] = np.sqrt(joint / (theirs + 1))
        own = values(self._mutual, s, t)
        for letters, endings in self._endings.items():
            joint, ours, theirs = endings.around(s, t)
            expected = ours * theirs / max(endings.total, 1)
            evidence[f"ending {letters}"] = np.log(
                (np.maximum(joint - own, 0) + 1) / (expected + 1)
            )
        return evidence

    def by_company(self, s: np.ndarray, t: np.ndarray, met: np.ndarray) -> dict[str, np.ndarray]:
        ours, theirs = self._verse_counts[0][s], self._verse_counts[1][t]
        return {
            "met": met > 0,
            "share of the source's verses": met / (ours + 1),
            "dice": np.sqrt(2 * met / np.maximum(ours + theirs, 1)),
            "linked when met": values(self._links, s, t) / (met + 1),
        }

    def by_spelling(self, s: np.ndarray, t: np.ndarray) -> dict[str, np.ndarray]:
        ours, theirs = self._spellings
        likeness = ours.likeness(theirs, s, t)
        long = np.minimum(np.minimum(ours.lengths[s], theirs.lengths[t]) / 6, 1)
        return {
            "likeness": likeness,
            "close likeness": np.maximum(2 * likeness - 1, 0) * long,
            "same sounds": likeness == 1,
            "same start": np.minimum(ours.common_start(theirs, s, t), 4) / 4,
            "target length": np.log(theirs.lengths[t]),
            "one is no word": ours.is_word[s] != theirs.is_word[t],
        }


class _Groups:
    """A table of word pairs, summed over groups of words, such as stems."""

    def __init__(self, table: csr_array, ours: np.ndarray, theirs: np.ndarray) -> None:
        self.ours, self.theirs = ours, theirs
        self.table = csr_array(membership(ours).T @ table @ membership(theirs))
        self._sums = self.table.sum(axis=1), self.table.sum(axis=0)
        self.total = float(self._sums[0].sum())

    def around(self, s: np.ndarray, t: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each word pair: its two groups' entry, and each group's total."""
        rows, columns = self.ours[s], self.theirs[t]
        return values(self.table, rows, columns), self._sums[0][rows], self._sums[1][columns]
