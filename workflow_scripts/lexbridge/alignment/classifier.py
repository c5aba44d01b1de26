"""A small network that says which candidate cells are links, and how it is fitted.

It reads each cell twice, as it is and with the two languages changed over, so that it favours
neither. The shipped weights are the workflow's `link_classifier.safetensors`. They were fitted on
the dev sentences of XL-WA (Martelli et al., CC BY-NC-SA 4.0), KFTT (CC BY-SA 3.0) and the Hansards.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from lexbridge.alignment.link_features import FEATURES, MIRRORED
from lexbridge.alignment.vectors import LANES, aligned_zeros, load, positive, splat, store
from lexbridge.atomic import replacing
from lexbridge.compiled import compiled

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
        with replacing(path) as scratch:
            scratch.write_bytes(safetensors.numpy.save(self._asdict()))


@cache
def shipped_classifier() -> LinkClassifier:
    path = Path(__file__).with_name("link_classifier.safetensors")
    return LinkClassifier(**safetensors.numpy.load_file(path))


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
