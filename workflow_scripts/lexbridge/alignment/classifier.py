"""A small network that says which candidate cells are links, and how it is fitted.

It reads each cell twice, as it is and with the two languages changed over, so that it favours
neither. The shipped weights are the workflow's `link_classifier.safetensors`. They were fitted on
the dev sentences of XL-WA (Martelli et al., CC BY-NC-SA 4.0), KFTT (CC BY-SA 3.0) and the Hansards.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexbridge.alignment.grid import Batch, Side
from lexbridge.alignment.hmm import Inference, Model
from lexbridge.alignment.simd import LANES, aligned_zeros, load, positive, splat, store
from lexbridge.alignment.spelling import Spellings
from lexbridge.arrays import load_arrays, save_arrays
from lexbridge.compiled import Index, compiled

THRESHOLD = 0.4  # of a link's probability; the lowest AER lies a little under a half

_HIDDEN = 2 * LANES
_UPDATES, _BATCH, _LEARNING_RATE, _WEIGHT_DECAY = 2500, 256, 3e-3, 0.5


class LinkClassifier(NamedTuple):
    hidden: np.ndarray  # [FEATURES, _HIDDEN]
    hidden_bias: np.ndarray  # [_HIDDEN]
    output: np.ndarray  # [_HIDDEN]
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

    def save(self, path: Path) -> None:
        save_arrays(path, self._asdict())


@cache
def shipped_classifier() -> LinkClassifier:
    path = Path(__file__).with_name("link_classifier.safetensors")
    return LinkClassifier(**load_arrays(path))


def fit_classifier(features: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> LinkClassifier:
    """Minimise the cross-entropy with AdamW. Examples are drawn in proportion to `weights`."""
    rng = np.random.default_rng(0)
    mean = np.average(features, axis=0, weights=weights).astype(np.float32)
    mean = (mean + mean[MIRRORED]) / 2
    views = np.stack([features - mean, (features - mean)[:, MIRRORED]], axis=1)
    start = (
        rng.normal(0, 0.15, (FEATURES, _HIDDEN)),
        np.zeros(_HIDDEN),
        rng.normal(0, 0.15, _HIDDEN),
        np.zeros(1),
    )
    network = LinkClassifier(*(array.astype(np.float32) for array in start))
    moments = [np.zeros((2, *array.shape), np.float32) for array in network]
    batches = rng.choice(len(labels), (_UPDATES, _BATCH), p=weights / weights.sum())
    for update, batch in enumerate(batches, 1):
        inputs = views[batch].reshape(2 * _BATCH, FEATURES)
        hidden = np.maximum(inputs @ network.hidden + network.hidden_bias, 0)
        logits = (hidden @ network.output).reshape(_BATCH, 2).sum(axis=1) + network.output_bias
        errors = np.repeat((1 + np.tanh(logits / 2)) / 2 - labels[batch], 2) / _BATCH
        hidden_errors = errors[:, None] * network.output * (hidden > 0)
        gradients = (
            inputs.T @ hidden_errors,
            hidden_errors.sum(0),
            errors @ hidden,
            errors.sum() / 2,
        )
        rate = _LEARNING_RATE * min(update / 30, 1 - update / _UPDATES)
        for array, gradient, (first, second) in zip(network, gradients, moments, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            array -= rate * first / (np.sqrt(second / (1 - 0.99**update)) + 1e-8)
        network.hidden[:] *= 1 - rate * _WEIGHT_DECAY
    return network._replace(hidden_bias=network.hidden_bias - mean @ network.hidden)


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


# MERGED (tidy up, then delete this comment):
# The cells that may be links, and what the link classifier is told about each.

_LIKELY = 0.02  # a mean posterior that makes a cell a candidate
_STRONG = 0.3  # one that makes candidates of the cells near it in its row and column,
_TAKEN = 0.8  # but for tokens that have a link as likely as this
_PART = 4096  # candidates whose features are held at once

# (row, column) offsets. Those of the second side are their mirror images.
_BOTH_DIRECTIONS = ((-1, 0), (1, 0), (-1, 1))
_MEAN = ((-2, 0), (2, 0), (-3, 0), (3, 0), (-2, -1), (-2, 1), (2, -1), (2, 1))
_DIAGONAL = (-2, -1, 1, 2)

_WORD_FEATURES = 5
_TOKEN_FEATURES = _WORD_FEATURES + 3
_SIDE_FEATURES = 5 + 2 * len(_BOTH_DIRECTIONS) + len(_MEAN) + 3 * _TOKEN_FEATURES
FEATURES = 2 * _SIDE_FEATURES + len(_DIAGONAL) + 1
# The order that the features would have if the two languages changed places.
MIRRORED = np.r_[
    _SIDE_FEATURES : 2 * _SIDE_FEATURES, :_SIDE_FEATURES, 2 * _SIDE_FEATURES : FEATURES
]


class LinkFeatures:
    def __init__(self, model: Model, spellings: Sequence[Spellings]) -> None:
        self._frequencies = [model.emissions.frequencies(side) for side in (0, 1)]
        self._words = []  # [words, _TOKEN_FEATURES]; the last columns are filled for each token
        for side, words in enumerate(spellings):
            counts, linked = model.emissions.counts[side], model.emissions.linked[side]
            columns = np.zeros((len(words), _TOKEN_FEATURES), np.float32)
            columns[:, 0] = np.log1p(1000 * self._frequencies[side]) / 3
            columns[:, 1] = 2 / (counts + 2)
            columns[:, 2] = (linked + 1) / (counts + 2)
            columns[:, 3] = np.minimum(words.lengths, 12) / 8
            columns[:, 4] = ~words.is_word
            self._words.append(columns)

    def of(self, batch: Batch, inference: Inference) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The candidate cells, rising, and their features [candidates, FEATURES], in parts."""
        sides = list(zip(batch.sides, self._words, self._frequencies, strict=True))
        tokens = [words.take(side.ids, axis=0) for side, words, _ in sides]
        frequencies = [frequencies[side.ids] for side, _, frequencies in sides]
        marks = np.zeros(batch.cell_starts[-1], bool)
        _mark_candidates(*inference.posteriors, *batch.sides, batch.cell_starts, *tokens, marks)
        cells = np.flatnonzero(marks)
        places = np.stack([cells, *batch.places(cells)], axis=1)
        for part in np.array_split(places, 1 + len(places) // _PART):
            features = np.empty((len(part), FEATURES), np.float32)
            for side in (0, 1):
                posteriors = inference.posteriors[side], inference.posteriors[1 - side]
                about = inference.emissions[side], tokens[side], frequencies[side]
                starts = batch.sides[side].starts, batch.sides[1 - side].starts
                _describe(part, *posteriors, *about, *starts, side, features)
            yield part[:, 0], features


@compiled
def _mark_candidates(
    reverse: np.ndarray,
    forward: np.ndarray,
    first: Side,
    second: Side,
    cell_starts: np.ndarray,
    ours: np.ndarray,
    theirs: np.ndarray,
    marks: np.ndarray,
) -> None:
    """Also give each token the sums of its two kinds of posteriors, and its highest mean."""
    generated, generates, highest = _WORD_FEATURES, _WORD_FEATURES + 1, _WORD_FEATURES + 2
    for pair in range(len(cell_starts) - 1):
        top, left = first.starts[pair], second.starts[pair]
        height, width = first.starts[pair + 1] - top, second.starts[pair + 1] - left
        for marking in range(2):
            for i in range(height):
                for j in range(width):
                    cell = Index(cell_starts[pair] + i * width + j)
                    mean = (reverse[cell] + forward[cell]) * np.float32(0.5)
                    if mean < _LIKELY:
                        continue
                    if not marking:
                        marks[cell] = True
                        ours[top + i, generated] += reverse[cell]
                        ours[top + i, generates] += forward[cell] / 2
                        ours[top + i, highest] = max(ours[top + i, highest], mean)
                        theirs[left + j, generated] += forward[cell]
                        theirs[left + j, generates] += reverse[cell] / 2
                        theirs[left + j, highest] = max(theirs[left + j, highest], mean)
                    elif mean > _STRONG:
                        for row in range(max(i - 2, 0), min(i + 3, height)):
                            if ours[top + row, highest] < _TAKEN:
                                marks[cell_starts[pair] + row * width + j] = True
                        for column in range(max(j - 2, 0), min(j + 3, width)):
                            if theirs[left + column, highest] < _TAKEN:
                                marks[cell_starts[pair] + i * width + column] = True


@compiled
def _describe(
    places: np.ndarray,
    generated: np.ndarray,
    generates: np.ndarray,
    emissions: np.ndarray,
    tokens: np.ndarray,
    frequencies: np.ndarray,
    our_starts: np.ndarray,
    their_starts: np.ndarray,
    side: int,
    features: np.ndarray,
) -> None:
    """Fill one side's features. A row of `places` has a cell, its pair, its row and its column.

    Here i counts that side's tokens, and j the other's.
    """
    zero, half = np.float32(0), np.float32(0.5)
    for n in range(len(places)):
        cell, pair, i, j = places[n, 0], places[n, 1], places[n, 2 + side], places[n, 3 - side]
        top = our_starts[pair]
        height, width = our_starts[pair + 1] - top, their_starts[pair + 1] - their_starts[pair]
        down, across = (1, height) if side else (width, 1)
        lift = emissions[cell] / frequencies[top + i]
        at = side * _SIDE_FEATURES
        features[n, Index(at)] = generated[cell]
        features[n, Index(at + 1)] = np.sqrt(np.sqrt(generated[cell]))
        features[n, Index(at + 2)] = lift / (lift + 10)
        features[n, Index(at + 3)] = np.sqrt(min(emissions[cell], 1))  # a known pair has more
        features[n, Index(at + 4)] = 2 * (height - width) / (height + width + 10)
        at += 5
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
            for k in range(_TOKEN_FEATURES):
                features[n, Index(at)] = (
                    tokens[Index(top + i + di), k] if 0 <= i + di < height else zero
                )
                at += 1
        if side:
            for d in _DIAGONAL:
                inside = 0 <= i + d < height and 0 <= j + d < width
                near = Index(cell + d * (down + across))
                features[n, Index(at)] = (
                    half * (generated[near] + generates[near]) if inside else zero
                )
                at += 1
            features[n, Index(at)] = 2 * abs((i + 0.5) / height - (j + 0.5) / width)
