"""The link classifier: a small network that says which candidate cells are links.

It reads each cell's features twice, as they are and with the two languages changed over, so that it
favours neither. experiments/link_fitting.py fits its weights.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lexbridge.alignment.bitext import Batch, FlatSentences
from lexbridge.alignment.hmm import Inference, Model
from lexbridge.alignment.spelling import Spellings
from lexbridge.compiled import LANES, Index, aligned_zeros, compiled, load, positive, splat, store
from lexbridge.weights import shipped

HIDDEN = 2 * LANES

_LIKELY = 0.02  # a mean posterior that makes a cell a candidate
_STRONG = 0.3  # one that makes candidates of the cells near it in its row and column,
_TAKEN = 0.8  # but for tokens that have a link as likely as this
_PART = 4096  # candidates whose features are held at once

# The (row, column) offsets of the cells around, which give both their posteriors or the mean.
# Those of the second side are their mirror images.
_BOTH_DIRECTIONS = ((-1, 0), (1, 0), (-1, 1))
_MEAN = ((-2, 0), (2, 0), (-3, 0), (3, 0), (-2, -1), (-2, 1), (2, -1), (2, 1))
_DIAGONAL = (-2, -1, 1, 2)

# A token's features: five of its word, and then the sums of its two posteriors and their best mean.
_TOKEN_FEATURES = 8
_FREQUENCY, _RARITY, _LINKED, _LENGTH, _IS_MARK, _GENERATED, _GENERATES, _BEST = range(8)
_CELL_FEATURES = 5
_SIDE_FEATURES = _CELL_FEATURES + 2 * len(_BOTH_DIRECTIONS) + len(_MEAN) + 3 * _TOKEN_FEATURES
FEATURES = 2 * _SIDE_FEATURES + len(_DIAGONAL) + 1
# The order that the features would have if the two languages changed places.
MIRRORED = np.r_[
    _SIDE_FEATURES : 2 * _SIDE_FEATURES, :_SIDE_FEATURES, 2 * _SIDE_FEATURES : FEATURES
]


def feature_names() -> list[str]:
    """In the order of `LinkFeatures`. Numbers are offsets from the cell."""
    side = ["generated", "generated_root", "lift", "emission_root", "longer"]
    for i, j in _BOTH_DIRECTIONS:
        side += [f"generated{i:+}{j:+}", f"generates{i:+}{j:+}"]
    side += [f"mean{i:+}{j:+}" for i, j in _MEAN]
    token = ("frequency", "rarity", "linked", "length", "is_mark", "generated", "generates", "best")
    side += [f"token{i:+}_{name}" for i in (-1, 0, 1) for name in token]
    names = [f"{which}_{name}" for which in ("first", "second") for name in side]
    return [*names, *(f"mean{d:+}{d:+}" for d in _DIAGONAL), "off_diagonal"]


class LinkClassifier(NamedTuple):
    hidden: np.ndarray  # [FEATURES, HIDDEN]
    hidden_bias: np.ndarray  # [HIDDEN]
    output: np.ndarray  # [HIDDEN]
    output_bias: np.ndarray  # [1]

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """From float32 [cells, FEATURES] to [cells]."""
        rows = np.vstack([self.hidden, self.hidden_bias, self.output])
        mirrored = rows[[*MIRRORED, FEATURES, FEATURES + 1]]
        weights = aligned_zeros(4 * len(rows))
        weights[:] = np.hstack([rows, mirrored]).reshape(-1, LANES)
        logits = np.empty(len(features), np.float32)
        _logits(features, weights, aligned_zeros(1), logits)
        return 1 / (1 + np.exp(np.minimum(-logits - self.output_bias, 50)))


def shipped_classifier() -> LinkClassifier:
    return LinkClassifier(**shipped("link_classifier").arrays)


class LinkFeatures:
    """The cells that may be links, and what the classifier is told about each."""

    def __init__(self, model: Model, spellings: Sequence[Spellings]) -> None:
        self._frequencies = [model.emissions.frequencies(side) for side in (0, 1)]
        self._words = []  # [words, _TOKEN_FEATURES]; the last columns are filled for each token
        for side, words in enumerate(spellings):
            counts, linked = model.emissions.counts[side], model.emissions.linked[side]
            columns = np.zeros((len(words), _TOKEN_FEATURES), np.float32)
            columns[:, _FREQUENCY] = np.log1p(1000 * self._frequencies[side]) / 3
            columns[:, _RARITY] = 2 / (counts + 2)
            columns[:, _LINKED] = (linked + 1) / (counts + 2)
            columns[:, _LENGTH] = np.minimum(words.lengths, 12) / 8
            columns[:, _IS_MARK] = ~words.is_word
            self._words.append(columns)

    def of(self, batch: Batch, inference: Inference) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The sorted candidate cells and their features [candidates, FEATURES], in parts."""
        tokens = [self._words[n].take(side.ids, axis=0) for n, side in enumerate(batch.sides)]
        frequencies = [self._frequencies[n][side.ids] for n, side in enumerate(batch.sides)]
        marks = np.zeros(batch.cell_starts[-1], bool)
        _mark_candidates(*inference.posteriors, *batch.sides, batch.cell_starts, *tokens, marks)
        cells = np.flatnonzero(marks)
        places = np.stack([cells, *batch.places(cells)], axis=1)
        for part in np.array_split(places, 1 + len(places) // _PART):
            features = np.empty((len(part), FEATURES), np.float32)
            for side in (0, 1):
                posteriors = inference.posteriors[side], inference.posteriors[1 - side]
                evidence = inference.emissions[side], tokens[side], frequencies[side]
                starts = batch.sides[side].starts, batch.sides[1 - side].starts
                _fill_features(part, *posteriors, *evidence, *starts, side, features)
            yield part[:, 0], features


@compiled
def _mark_candidates(
    reverse: np.ndarray,
    forward: np.ndarray,
    first: FlatSentences,
    second: FlatSentences,
    cell_starts: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    marks: np.ndarray,
) -> None:
    """Mark the likely cells, and in a second pass those near a strong one.

    The first pass also completes the features of the two sides' tokens, `rows` and `columns`.
    """
    for pair in range(len(cell_starts) - 1):
        top, left = first.starts[pair], second.starts[pair]
        height, width = first.starts[pair + 1] - top, second.starts[pair + 1] - left
        for is_second_pass in range(2):
            for i in range(height):
                for j in range(width):
                    cell = Index(cell_starts[pair] + i * width + j)
                    mean = (reverse[cell] + forward[cell]) * np.float32(0.5)
                    if mean < _LIKELY:
                        continue
                    if not is_second_pass:
                        marks[cell] = True
                        rows[top + i, _GENERATED] += reverse[cell]
                        rows[top + i, _GENERATES] += forward[cell] / 2
                        rows[top + i, _BEST] = max(rows[top + i, _BEST], mean)
                        columns[left + j, _GENERATED] += forward[cell]
                        columns[left + j, _GENERATES] += reverse[cell] / 2
                        columns[left + j, _BEST] = max(columns[left + j, _BEST], mean)
                    elif mean > _STRONG:
                        for row in range(max(i - 2, 0), min(i + 3, height)):
                            if rows[top + row, _BEST] < _TAKEN:
                                marks[cell_starts[pair] + row * width + j] = True
                        for column in range(max(j - 2, 0), min(j + 3, width)):
                            if columns[left + column, _BEST] < _TAKEN:
                                marks[cell_starts[pair] + i * width + column] = True


@compiled
def _fill_features(
    places: np.ndarray,
    generated: np.ndarray,
    generates: np.ndarray,
    emissions: np.ndarray,
    tokens: np.ndarray,
    frequencies: np.ndarray,
    starts: np.ndarray,
    other_starts: np.ndarray,
    side: int,
    features: np.ndarray,
) -> None:
    """Fill one side's features. A row of `places` has a cell, its pair, its row and its column.

    Here i counts that side's tokens, and j the other's.
    """
    zero, half = np.float32(0), np.float32(0.5)
    for n in range(len(places)):
        cell, pair = places[n, 0], places[n, 1]
        i, j = places[n, 2 + side], places[n, 3 - side]
        top = starts[pair]
        height, width = starts[pair + 1] - top, other_starts[pair + 1] - other_starts[pair]
        down, across = (1, height) if side else (width, 1)
        lift = emissions[cell] / frequencies[top + i]
        at = side * _SIDE_FEATURES
        features[n, Index(at)] = generated[cell]
        features[n, Index(at + 1)] = np.sqrt(np.sqrt(generated[cell]))
        features[n, Index(at + 2)] = lift / (lift + 10)
        features[n, Index(at + 3)] = np.sqrt(min(emissions[cell], 1))  # a known pair has more
        features[n, Index(at + 4)] = 2 * (height - width) / (height + width + 10)
        at += _CELL_FEATURES
        for di, dj in _BOTH_DIRECTIONS:
            inside = 0 <= i + di < height and 0 <= j + dj < width
            near = Index(cell + di * down + dj * across)
            features[n, Index(at)] = generated[near] if inside else zero
            features[n, Index(at + 1)] = generates[near] if inside else zero
            at += 2
        for di, dj in _MEAN:
            inside = 0 <= i + di < height and 0 <= j + dj < width
            near = Index(cell + di * down + dj * across)
            features[n, Index(at)] = half * (generated[near] + generates[near]) if inside else zero
            at += 1
        for di in range(-1, 2):
            inside = 0 <= i + di < height
            for k in range(_TOKEN_FEATURES):
                features[n, Index(at)] = tokens[Index(top + i + di), k] if inside else zero
                at += 1
        if side:  # the features that belong to neither side come last
            for d in _DIAGONAL:
                inside = 0 <= i + d < height and 0 <= j + d < width
                near = Index(cell + d * (down + across))
                mean = half * (generated[near] + generates[near]) if inside else zero
                features[n, Index(at)] = mean
                at += 1
            features[n, Index(at)] = 2 * abs((i + 0.5) / height - (j + 0.5) / width)


@compiled
def _logits(
    features: np.ndarray, weights: np.ndarray, sums: np.ndarray, logits: np.ndarray
) -> None:
    """`weights` has four vectors for each feature, then for the biases, then for the output."""
    biases, output = 4 * FEATURES, 4 * FEATURES + 4
    for cell in range(len(features)):
        a, b = load(weights, biases), load(weights, biases + 1)
        c, d = load(weights, biases + 2), load(weights, biases + 3)
        for feature in range(FEATURES):
            value = splat(features[cell, feature])
            a += value * load(weights, 4 * feature)
            b += value * load(weights, 4 * feature + 1)
            c += value * load(weights, 4 * feature + 2)
            d += value * load(weights, 4 * feature + 3)
        total = positive(a) * load(weights, output) + positive(b) * load(weights, output + 1)
        total += positive(c) * load(weights, output + 2) + positive(d) * load(weights, output + 3)
        store(sums, 0, total)
        logit = np.float32(0)
        for lane in range(LANES):
            logit += sums[0, lane]
        logits[cell] = logit
