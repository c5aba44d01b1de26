"""Paths through two documents: a first one by Viterbi, and forward-backward in a band around it.

Node (i, j) stands after i source sentences and j target ones. A path is an array [nodes, 2] from
(0, 0) to the documents' ends, and each of its steps is a bead.
"""

from bisect import bisect_left
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from lexbridge.compiled import compiled

LONGEST = 5  # sentences on one side of a bead
# The types of bead with two sides, as numbers of source and target sentences.
_FIRST_TYPES = [(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (1, 4), (4, 1), (1, 5), (5, 1)]
TYPES = np.array([*_FIRST_TYPES, (2, 2), (2, 3), (3, 2), (3, 3), (2, 4), (4, 2)])

# The states: a bead, a sentence of either side alone, and a stretch in which neither side
# translates the other.
PAIRED, SOURCE_ONLY, TARGET_ONLY, UNRELATED = range(4)
NEVER = -1e30  # the logarithm of 0: compiled code takes all numbers to be finite

_LEAST_FIRST_PRIOR = 0.002  # of a type that the first path may use
_GAP_OPENING, _GAP_EXTENSION = -4.0, -0.3
_LEAST_REACH, _MOST_REACH = 150, 900  # sentences by which the first path may leave its guide
_NEGLIGIBLE = 1e-7
_BEAD_COST = 0.45  # half the F1 to be expected, as a bead less likely than that would lower it
_GAP_WORTH = 0.5  # of a sentence rightly left alone, against a right pair


class Band(NamedTuple):
    """The nodes (i, j) with low[i] <= j < high[i]. Each has the number offsets[i] + j."""

    low: np.ndarray
    high: np.ndarray
    offsets: np.ndarray

    @classmethod
    def around(cls, path: np.ndarray, reach: int) -> Self:
        """Every node within `reach` of a step of the path, in both documents."""
        height, width = path[-1]
        rows = np.arange(height + 1)
        before = np.maximum(np.searchsorted(path[:, 0], rows - reach) - 1, 0)
        after = np.minimum(np.searchsorted(path[:, 0], rows + reach, "right"), len(path) - 1)
        low = np.maximum(path[before, 1] - reach, 0)
        return cls.between(low, np.minimum(path[after, 1] + reach, width) + 1)

    @classmethod
    def between(cls, low: np.ndarray, high: np.ndarray) -> Self:
        return cls(low, high, np.cumsum(high - low) - high)

    @property
    def size(self) -> int:
        return int(self.offsets[-1] + self.high[-1])

    def transposed(self) -> Self:
        columns = np.arange(self.high[-1])
        low, high = (np.searchsorted(ends, columns, "right") for ends in (self.high, self.low))
        return self.between(low, high)


class Decoding(NamedTuple):
    path: np.ndarray
    probabilities: np.ndarray  # [steps]: 0 for a sentence alone
    types: np.ndarray  # [TYPES]: the expected number of beads
    transitions: np.ndarray  # [states, states]: the expected number
    unrelated: np.ndarray  # [source sentences]: the probability of being in such a stretch


def first_path(
    roots: tuple[np.ndarray, ...],
    surprises: tuple[np.ndarray, ...],
    anchors: csr_array,
    priors: np.ndarray,
) -> tuple[np.ndarray, float]:
    """The best path by lengths and anchors, and its score. The time is linear in the sentences.

    `roots` and `surprises` are as in `Lengths`, with the roots in units of their spread.
    `anchors` [source sentences, target sentences] has the evidence of rare words, and `priors`
    are those of TYPES.
    """
    height, width = anchors.shape
    reach = min(_LEAST_REACH + abs(height - width) // 2, _MOST_REACH)
    band = Band.around(_guide(anchors), reach)
    parts = anchors.data, anchors.indices.astype(np.int64), anchors.indptr.astype(np.int64)
    kinds = np.flatnonzero(priors[: len(_FIRST_TYPES)] > _LEAST_FIRST_PRIOR)
    return _viterbi(band, kinds, np.log(priors), *roots, *surprises, *parts)


def decode(band: Band, scores: np.ndarray, start: np.ndarray, transitions: np.ndarray) -> Decoding:
    """The path with the most expected right beads.

    `scores` [nodes, TYPES] has the log odds of the bead that ends at each node, against its
    sentences being alone. It is overwritten. `start` and `transitions` are the states' chances.
    """
    start, transitions = (np.log(np.maximum(p, 1e-300)) for p in (start, transitions))
    source_alone, target_alone, unrelated, taken = _forward_backward(
        band, scores, start, transitions
    )
    path, probabilities = _most_expected(band, scores, source_alone, target_alone)
    return Decoding(path, probabilities, scores.sum(axis=0, dtype=np.float64), taken, unrelated)


def _guide(anchors: csr_array) -> np.ndarray:
    """A path through the longest rising chain of the anchors that their neighbours bear out."""
    rows = np.flatnonzero(np.diff(anchors.indptr))
    columns = anchors[rows].argmax(axis=1) if len(rows) else rows
    in_step = (np.abs(np.diff(columns) - np.diff(rows)) <= 5) & (np.diff(rows) <= 50)
    borne_out = np.flatnonzero(in_step[:-1] & in_step[1:]) + 1
    chain = borne_out[_longest_rising(columns[borne_out].tolist())]
    corners = np.vstack([(0, 0), np.column_stack([rows[chain], columns[chain]]), anchors.shape])
    distances = corners.sum(axis=1)
    steps = np.arange(distances[-1] + 1)
    return np.column_stack([np.interp(steps, distances, side) for side in corners.T]).astype(int)


def _longest_rising(values: list[int]) -> list[int]:
    """The indices of a longest increasing subsequence."""
    tails: list[int] = []
    previous = []
    for index, value in enumerate(values):
        length = bisect_left(tails, value, key=values.__getitem__)
        previous.append(tails[length - 1] if length else -1)
        tails[length : length + 1] = [index]
    chain = tails[-1:]
    while chain and previous[chain[-1]] >= 0:
        chain.append(previous[chain[-1]])
    return chain[::-1]


@compiled
def _node(band: Band, i: int, j: int) -> int:
    """The node's number, or -1 outside the band."""
    return band.offsets[i] + j if i >= 0 and band.low[i] <= j < band.high[i] else -1


@compiled
def _viterbi(
    band: Band,
    kinds: np.ndarray,
    priors: np.ndarray,
    source_roots: np.ndarray,
    target_roots: np.ndarray,
    source_surprises: np.ndarray,
    target_surprises: np.ndarray,
    weights: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
) -> tuple[np.ndarray, float]:
    """Scores are kept for eight rows, and a byte for each node tells how it was reached."""
    height, width = len(band.low) - 1, band.high[-1] - 1
    is_gap, from_above, extends = 16, 32, 64  # bits beside the type of the best bead
    best, gaps = np.full((8, width + 1), NEVER), np.full((8, width + 1), NEVER)
    anchors = np.zeros((8, width + 1))
    moves = np.zeros(band.offsets[-1] + band.high[-1], np.uint8)
    fits = -1 - 2.5 * np.log1p(np.square(np.arange(256) / 8) / 4)  # Student's t, by eighths
    for i in range(height + 1):
        row, above = i & 7, (i - 1) & 7
        if i >= 8:
            anchors[row, band.low[i - 8] : band.high[i - 8]] = 0
        for entry in range(starts[max(i - 1, 0)], starts[i]):
            if band.low[i] <= columns[entry] + 1 < band.high[i]:
                anchors[row, columns[entry] + 1] = weights[entry]
        for j in range(band.low[i], band.high[i]):
            score, move = 0.0 if i + j == 0 else NEVER, 0
            for kind in kinds:
                a, b = TYPES[kind, 0], TYPES[kind, 1]
                if _node(band, i - a, j - b) < 0:
                    continue
                distance = abs(source_roots[i, a - 1] - target_roots[j, b - 1])
                bead = priors[kind] + fits[min(int(8 * distance), 255)]
                bead += source_surprises[i, a - 1] + target_surprises[j, b - 1]
                for back in range(a * b):
                    bead += anchors[(i - back) & 7, j] if b == 1 else anchors[row, j - back]
                if best[(i - a) & 7, j - b] + bead > score:
                    score, move = best[(i - a) & 7, j - b] + bead, kind
            gap, gap_move = NEVER, 0
            for up in range(2):
                if _node(band, i - up, j - 1 + up) >= 0:
                    place = above if up else row, j - 1 + up
                    opened, extended = best[place] + _GAP_OPENING, gaps[place] + _GAP_EXTENSION
                    if max(opened, extended) > gap:
                        gap = max(opened, extended)
                        gap_move = from_above * up + extends * (extended > opened)
            best[row, j], gaps[row, j] = max(score, gap), gap
            moves[band.offsets[i] + j] = move + gap_move + is_gap * (gap > score)
    path = np.zeros((height + width + 1, 2), np.int64)
    i, j, length, in_gap = height, width, 0, False
    while i + j > 0:
        path[length, 0], path[length, 1] = i, j
        length += 1
        move = moves[band.offsets[i] + j]
        if in_gap or move & is_gap:
            i, j = (i - 1, j) if move & from_above else (i, j - 1)
            in_gap = move & extends > 0
        else:
            i, j = i - TYPES[move & 15, 0], j - TYPES[move & 15, 1]
    return path[length::-1].copy(), best[height & 7, width]


@compiled
def _log_add(first: float, second: float) -> float:
    high, distance = max(first, second), abs(first - second)
    return high if distance > 20 else high + np.log1p(np.exp(-distance))


@compiled
def _forward_backward(
    band: Band, scores: np.ndarray, start: np.ndarray, transitions: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Turn `scores` into posteriors, and return those of lone sentences and of transitions."""
    height, width, nodes = len(band.low) - 1, band.high[-1] - 1, len(scores)
    # In an unrelated stretch each document advances at its own pace.
    paces = np.log(width / (height + width)), np.log(height / (height + width))
    arriving, leaving = np.full((nodes, 4), NEVER), np.full((nodes, 4), NEVER)
    for state in range(4):
        leaving[0, state] = start[state]
    for i in range(height + 1):
        for j in range(max(band.low[i], 1 - i), band.high[i]):
            node = band.offsets[i] + j
            for kind in range(len(TYPES)):
                origin = _node(band, i - TYPES[kind, 0], j - TYPES[kind, 1])
                if origin >= 0:
                    way = leaving[origin, PAIRED] + scores[node, kind]
                    arriving[node, PAIRED] = _log_add(arriving[node, PAIRED], way)
            for up in range(2):
                origin, alone = _node(band, i - up, j - 1 + up), TARGET_ONLY - up
                if origin >= 0:
                    arriving[node, alone] = leaving[origin, alone]
                    way = leaving[origin, UNRELATED] + paces[up]
                    arriving[node, UNRELATED] = _log_add(arriving[node, UNRELATED], way)
            for state in range(4):
                for following in range(4):
                    way = arriving[node, state] + transitions[state, following]
                    leaving[node, following] = _log_add(leaving[node, following], way)

    # Backward, each node hands its posterior on to the ways that led to it.
    source_alone, target_alone, taken = np.zeros(height + 1), np.zeros(width + 1), np.zeros((4, 4))
    unrelated = np.zeros(height + 1)
    left, arrived, total = np.zeros((nodes, 4), np.float32), np.zeros(4), NEVER
    for state in range(4):
        total = _log_add(total, arriving[-1, state])
    scores[0] = 0
    for i in range(height, -1, -1):
        for j in range(band.high[i] - 1, max(band.low[i], 1 - i) - 1, -1):
            node = band.offsets[i] + j
            for state in range(4):
                arrived[state] = np.exp(arriving[node, state] - total) if node == nodes - 1 else 0
                for following in range(4):
                    if left[node, following] > _NEGLIGIBLE:
                        way = arriving[node, state] + transitions[state, following]
                        share = left[node, following] * np.exp(way - leaving[node, following])
                        arrived[state] += share
                        taken[state, following] += share
            for kind in range(len(TYPES)):
                origin, share = _node(band, i - TYPES[kind, 0], j - TYPES[kind, 1]), 0.0
                if origin >= 0 and arrived[PAIRED] > _NEGLIGIBLE:
                    way = leaving[origin, PAIRED] + scores[node, kind]
                    share = arrived[PAIRED] * np.exp(way - arriving[node, PAIRED])
                    left[origin, PAIRED] += share
                scores[node, kind] = share
            for up in range(2):
                origin, alone, share = _node(band, i - up, j - 1 + up), TARGET_ONLY - up, 0.0
                if origin < 0:
                    continue
                if arrived[UNRELATED] > _NEGLIGIBLE:
                    way = leaving[origin, UNRELATED] + paces[up]
                    share = arrived[UNRELATED] * np.exp(way - arriving[node, UNRELATED])
                left[origin, UNRELATED] += share
                left[origin, alone] += arrived[alone]
                if up:
                    source_alone[i] += share + arrived[alone]
                    unrelated[i] += share
                else:
                    target_alone[j] += share + arrived[alone]
    return source_alone, target_alone, unrelated[1:], taken


@compiled
def _most_expected(
    band: Band, posteriors: np.ndarray, source_alone: np.ndarray, target_alone: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    height, width, kinds = len(band.low) - 1, band.high[-1] - 1, len(TYPES)
    gains, moves = np.full(len(posteriors), NEVER), np.zeros(len(posteriors), np.int8)
    gains[0] = 0
    for i in range(height + 1):
        for j in range(band.low[i], band.high[i]):
            node = band.offsets[i] + j
            for move in range(kinds + 2):
                if move < kinds:
                    origin = _node(band, i - TYPES[move, 0], j - TYPES[move, 1])
                    gain = posteriors[node, move] - _BEAD_COST
                else:
                    up = move - kinds
                    origin = _node(band, i - up, j - 1 + up)
                    gain = _GAP_WORTH * (source_alone[i] if up else target_alone[j]) - _BEAD_COST
                if origin >= 0 and gains[origin] + gain > gains[node]:
                    gains[node], moves[node] = gains[origin] + gain, move
    path, probabilities = np.zeros((height + width + 1, 2), np.int64), np.zeros(height + width)
    i, j, length = height, width, 0
    while i + j > 0:
        path[length, 0], path[length, 1] = i, j
        node = band.offsets[i] + j
        if moves[node] < kinds:
            probabilities[length] = min(posteriors[node, moves[node]], 1)
            i, j = i - TYPES[moves[node], 0], j - TYPES[moves[node], 1]
        else:
            i, j = (i - 1, j) if moves[node] > kinds else (i, j - 1)
        length += 1
    return path[length::-1].copy(), probabilities[:length][::-1].copy()
