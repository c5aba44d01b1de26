"""Sentence pairs that may not be translations, and whole runs of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from lexbridge.alignment.aligner import Aligner
from lexbridge.corpus.sentences import Sentences

_FARTHEST = 5  # by how many sentences a side may be shifted
_MOST_RUNS = 200  # of each kind
_SENTENCES_AT_ONCE = 20_000
_LISTED_SHARE, _LEAST_LISTED, _MOST_LISTED = 0.05, 10, 500

# These are in units of a typical pair's similarity or score.
_SHIFT_MARGIN, _SHIFT_GAIN = 0.15, 1.2  # what each pair of a run must gain by a shift, and all
_UNRELATED, _UNRELATED_SHORTFALL = 0.4, 1.6  # what each must stay under, and by how much in all


class Run(NamedTuple):
    """Consecutive faulty pairs. Source sentence n is translated by target sentence n + `offset`."""

    pairs: range
    offset: int | None  # None if no sentence nearby translates it

    def describe(self, refs: Sequence[str], languages: Sequence[str]) -> str:
        where = f"From {refs[self.pairs[0]]} to {refs[self.pairs[-1]]} ({len(self.pairs):,} pairs)"
        if self.offset is None:
            return (
                f"{where}, `{languages[0]}` and `{languages[1]}` don't seem to be translations of "
                "each other, or are far out of step."
            )
        distance = f"{abs(self.offset)} line{'s' if abs(self.offset) > 1 else ''}"
        return (
            f"{where}, each `{languages[1]}` sentence stands {distance} "
            f"{'below' if self.offset > 0 else 'above'} its partner in `{languages[0]}`. Look for "
            "a missing or extra sentence at the start."
        )


class Finding(NamedTuple):
    pairs: Sequence[int]  # one, or all those of a run
    score: float  # their mean
    run: Run | None = None


@dataclass(frozen=True)
class Suspects:
    scores: np.ndarray  # [sentences]: from 0 to 1, or NaN where a side is missing
    runs: list[Run]  # in file order

    def reversed(self) -> "Suspects":
        return Suspects(self.scores, [Run(pairs, step and -step) for pairs, step in self.runs])

    def worst_first(self) -> list[int]:
        return np.argsort(self.scores, kind="stable")[: np.isfinite(self.scores).sum()].tolist()

    def in_runs(self) -> np.ndarray:
        """For each pair, whether it is part of a run."""
        inside = np.zeros(len(self.scores), bool)
        for run in self.runs:
            inside[run.pairs] = True
        return inside

    def findings(self) -> list[Finding]:
        """What is worth reading: each run as one finding, and then the worst other pairs."""
        runs = [
            Finding(run.pairs, round(float(np.nanmean(self.scores[run.pairs])), 4), run)
            for run in self.runs
        ]
        in_runs = self.in_runs()
        others = [number for number in self.worst_first() if not in_runs[number]]
        listed = int(np.clip(_LISTED_SHARE * len(others), _LEAST_LISTED, _MOST_LISTED))
        return runs + [Finding([n], float(self.scores[n])) for n in others[:listed]]


def find_suspects(aligner: Aligner, sides: Sequence[Sentences], scores: np.ndarray) -> Suspects:
    """`sides` are in file order. `scores` are the aligner's, with each pair's own counts left out.

    Neighbouring sentences share words, so a shifted pair may score well. Its run tells against it.
    """
    scores = scores.astype(float)
    runs = _shifted_runs(aligner, sides)
    shortfalls = np.nan_to_num(_UNRELATED - scores / max(np.nanquantile(scores, 0.75), 1e-9))
    for run in runs:
        shortfalls[run.pairs] = -len(scores)
    runs += (Run(pairs, None) for _, pairs in _stretches(shortfalls[None], _UNRELATED_SHORTFALL))
    for run in runs:
        scores[run.pairs] *= 0.25
    return Suspects(scores.round(4), sorted(runs, key=lambda run: run.pairs.start))


def _shifted_runs(aligner: Aligner, sides: Sequence[Sentences]) -> list[Run]:
    """Stretches whose sentences fit their neighbours' translations better than their own."""
    similarities = _neighbour_similarities(aligner, sides)  # [offsets, sentences]
    paired = (sides[0].lengths > 0) & (sides[1].lengths > 0)
    typical = np.median(similarities.max(axis=0)[paired])
    similarities = np.minimum(similarities / max(typical, 1e-9), 1)
    gains = paired * (similarities - similarities[_FARTHEST]) - _SHIFT_MARGIN
    runs = []
    for row, sources in _stretches(gains, _SHIFT_GAIN):
        offset = row - _FARTHEST
        start, stop = sources.start + min(0, offset), sources.stop + max(0, offset)
        if len(sources) > max(2, abs(offset)):
            runs.append(Run(range(max(0, start), min(len(paired), stop)), offset))
    return runs


def _stretches(gains: np.ndarray, least: float) -> Iterator[tuple[int, range]]:
    """The stretches of a row whose gains sum to `least` or more, best first. None overlap."""
    gains = gains.copy()
    for _ in range(_MOST_RUNS):
        totals = np.pad(gains.cumsum(axis=1), ((0, 0), (1, 0)))
        rises = totals - np.minimum.accumulate(totals, axis=1)
        row, stop = map(int, np.unravel_index(rises.argmax(), rises.shape))
        if rises[row, stop] < least:
            return
        start = stop - 1 - int(totals[row, :stop][::-1].argmin())
        gains[:, start:stop] = -gains.shape[1]
        yield row, range(start, stop)


def translation_strengths(links: csr_array) -> csr_array:
    """[source words, target words]: the geometric mean of a pair's shares of each word's links."""
    rows, columns = (diags_array((links.sum(axis=axis) + 0.5) ** -0.5) for axis in (1, 0))
    return csr_array(rows @ links @ columns)


def bags_of_words(side: Sentences, counts: np.ndarray) -> csr_array:
    """[sentences, words], with rows of length 1. A rare word weighs more."""
    cells = side.owners, side.ids
    present = csr_array((np.ones(len(side.ids), bool), cells), (len(side), len(counts)))
    bags = present @ diags_array(np.log((counts.max() + 2) / (counts + 1)))
    return csr_array(diags_array((bags.power(2).sum(axis=1) + 1e-9) ** -0.5) @ bags)


def _neighbour_similarities(aligner: Aligner, sides: Sequence[Sentences]) -> np.ndarray:
    """[offsets, sentences]: of source sentence n and target sentence n + offset."""
    links = aligner.links.copy()
    links.data = np.maximum(links.data - 1, 0)  # so that no pair vouches for itself
    strengths = translation_strengths(links)
    strengths.data[strengths.data < 0.05] = 0
    strengths.eliminate_zeros()
    source, target = map(bags_of_words, sides, aligner.counts)
    count = source.shape[0]
    similarities = np.zeros((2 * _FARTHEST + 1, count))
    for start in range(0, count, _SENTENCES_AT_ONCE):
        rows = np.arange(start, min(count, start + _SENTENCES_AT_ONCE))
        translated = (source[rows] @ strengths).sorted_indices()
        for offset in range(-_FARTHEST, _FARTHEST + 1):
            products = translated * target[np.clip(rows + offset, 0, count - 1)]
            inside = (rows + offset >= 0) & (rows + offset < count)
            similarities[offset + _FARTHEST, rows] = inside * products.sum(axis=1)
    return similarities
