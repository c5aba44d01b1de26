"""From posteriors to links, and from links to the spans that translate each other."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from lexbridge.alignment import MEAN, POSTERIOR
from lexbridge.alignment.bitext import Batch, FlatSentences
from lexbridge.alignment.classifier import LinkClassifier, LinkFeatures
from lexbridge.alignment.hmm import Inference, Model
from lexbridge.alignment.spelling import Spellings
from lexbridge.compiled import compiled
from lexbridge.evaluation.aer import Links

# Of a link's probability. The classifier's lowest AER lies a little under a half.
THRESHOLDS = {POSTERIOR: 0.4, MEAN: 0.5}
LEAST_PROBABILITY = 0.01  # of a link that is kept for joining

_REVERSE, _FORWARD = 1, 2  # bits, for the best link of a first side's token and of a second's
_WANTED_BITS = {"reverse": _REVERSE, "forward": _FORWARD, "intersect": _REVERSE | _FORWARD}

_LONGEST_PHRASE = 15  # target words
_AROUND = [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]


class Alignments(NamedTuple):
    """Link n joins positions `first[n]` and `second[n]` of pair `pairs[n]`. They are sorted."""

    pairs: np.ndarray
    first: np.ndarray
    second: np.ndarray
    probabilities: np.ndarray  # the classifier's, or else the mean of the two posteriors
    scores: np.ndarray  # [sentence pairs], from 0 to 1; NaN if a side is empty

    @classmethod
    def of(cls, parts: Sequence[tuple[np.ndarray, np.ndarray]], scores: np.ndarray) -> Self:
        """Each part has the sorted places [3, links] of whole pairs, and their probabilities."""
        empty = np.zeros((3, 0), np.int32), np.zeros(0, np.float32)
        places, probabilities = map(np.hstack, zip(empty, *parts, strict=True))
        order = np.argsort(places[0], kind="stable")
        pairs, first, second = places[:, order]
        return cls(pairs, first, second, probabilities[order], scores)

    def above(self, threshold: float) -> "Alignments":
        kept = self.probabilities > threshold
        pairs, first, second, probabilities = (column[kept] for column in self[:4])
        return Alignments(pairs, first, second, probabilities, self.scores)

    def slices(self) -> Iterator[slice]:
        """Each sentence pair's links."""
        starts = np.searchsorted(self.pairs, np.arange(len(self.scores) + 1))
        return (slice(*ends) for ends in pairwise(starts.tolist()))

    def sets(self) -> list[Links]:
        return [
            set(zip(self.first[links].tolist(), self.second[links].tolist(), strict=True))
            for links in self.slices()
        ]


def decode(
    model: Model,
    spellings: Sequence[Spellings],
    symmetrization: str,
    classifier: LinkClassifier,
    threads: int,
    threshold: float,
) -> Alignments:
    """The heuristics have no use for the `threshold`."""
    features = LinkFeatures(model, spellings)
    scores = np.full(model.grid.sentences, np.nan, np.float32)

    def links(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        inference = model.infer(batch)
        rows = model.grid.rows[batch.pairs]
        scores[rows] = model.scores(batch, inference)
        if symmetrization == POSTERIOR:
            cells, probabilities = _classified(features.of(batch, inference), classifier, threshold)
        else:
            cells = _symmetrized(batch, inference, symmetrization, threshold)
            reverse, forward = inference.posteriors
            probabilities = np.minimum((reverse[cells] + forward[cells]) / 2, 1)
        pairs, first, second = batch.places(cells)
        return np.stack([rows[pairs], first, second]).astype(np.int32), probabilities

    return Alignments.of(model.map(links, threads), scores)


def _classified(
    candidates: Iterable[tuple[np.ndarray, np.ndarray]],
    classifier: LinkClassifier,
    threshold: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Sorted indices of the linked cells, and their probabilities."""
    parts = [(cells, classifier.probabilities(features)) for cells, features in candidates]
    cells, probabilities = map(np.concatenate, zip(*parts, strict=True))
    linked = probabilities > threshold
    return cells[linked], probabilities[linked]


def _symmetrized(batch: Batch, inference: Inference, name: str, threshold: float) -> np.ndarray:
    """Sorted indices of the linked cells."""
    reverse, forward = inference.posteriors
    if name == MEAN:
        return np.flatnonzero(reverse + forward > 2 * threshold)
    marks = np.zeros(len(reverse), np.uint8)
    _mark_best(reverse, *batch.sides, batch.cell_starts, _REVERSE, marks)
    _mark_best(forward, *batch.sides, batch.cell_starts, _FORWARD, marks)
    if wanted := _WANTED_BITS.get(name):
        return np.flatnonzero((marks & wanted) == wanted)
    cells = np.flatnonzero(marks)
    _, rows, columns = batch.places(cells)
    union = list(zip(rows.tolist(), columns.tolist(), strict=True))
    bits = marks[cells].tolist()
    kept: list[bool] = []
    for start, end in pairwise(np.searchsorted(cells, batch.cell_starts).tolist()):
        forward_links = {union[n] for n in range(start, end) if bits[n] & _FORWARD}
        reverse_links = {union[n] for n in range(start, end) if bits[n] & _REVERSE}
        links = symmetrize(forward_links, reverse_links, name)
        kept += [link in links for link in union[start:end]]
    return cells[np.array(kept, bool)]


@compiled
def _mark_best(
    posteriors: np.ndarray,
    first: FlatSentences,
    second: FlatSentences,
    cell_starts: np.ndarray,
    bit: int,
    marks: np.ndarray,
) -> None:
    """Mark each generated token's likeliest link, unless having none is likelier."""
    for pair in range(len(cell_starts) - 1):
        height = first.starts[pair + 1] - first.starts[pair]
        width = second.starts[pair + 1] - second.starts[pair]
        steps, states = (width, height) if bit == _FORWARD else (height, width)
        step_stride, stride = (1, width) if bit == _FORWARD else (width, 1)
        for step in range(steps):
            best = start = cell_starts[pair] + step * step_stride
            total = 0.0
            for cell in range(start, start + states * stride, stride):
                total += posteriors[cell]
                if posteriors[cell] > posteriors[best]:
                    best = cell
            if posteriors[best] > 1 - total:
                marks[best] |= bit


def symmetrize(forward: Links, reverse: Links, heuristic: str) -> Links:
    """Koehn et al. (2003). `forward` gives each word of the second sentence at most one link."""
    links, union = forward & reverse, forward | reverse
    plain = {"forward": forward, "reverse": reverse, "intersect": links, "union": union}
    if heuristic in plain:
        return plain[heuristic]
    firsts, seconds = {i for i, _ in links}, {j for _, j in links}

    def add(candidates: Iterable[tuple[int, int]], free: int) -> bool:
        """Take the candidates of which at least `free` words have no link yet."""
        before = len(links)
        for i, j in candidates:
            if (i not in firsts) + (j not in seconds) >= free:
                links.add((i, j))
                firsts.add(i)
                seconds.add(j)
        return len(links) > before

    def bordering() -> Iterable[tuple[int, int]]:
        for i, j in sorted(union - links):
            if any((i + di, j + dj) in links for di, dj in _AROUND):
                yield i, j

    while add(bordering(), free=1):
        pass
    if "final" in heuristic:
        add([*sorted(forward), *sorted(reverse)], free=2 if heuristic.endswith("and") else 1)
    return links


def consistent_spans(links: Links) -> Iterator[tuple[slice, slice]]:
    """Pairs of spans of similar length that begin and end in a link, and that no link leaves."""
    ends = sorted({j for _, j in links})
    for place, first in enumerate(ends):
        for last in (end for end in ends[place:] if end - first < _LONGEST_PHRASE):
            inside = [i for i, j in links if first <= j <= last]
            low, high = min(inside), max(inside)
            shorter, longer = sorted((high - low, last - first))
            if longer < 2 * shorter + 4 and len(inside) == sum(low <= i <= high for i, _ in links):
                yield slice(low, high + 1), slice(first, last + 1)
