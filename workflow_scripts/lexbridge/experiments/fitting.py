"""The one way to fit the package's scorers. Only this needs torch: fitted scorers run on numpy."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from lexbridge.settings.config import Fitting
from lexbridge.training.optimizer import Optimizer, OptimizerSettings
from lexbridge.weights import Weights

Batch = TypeVar("Batch")

_LEAST_DEVIATION = 0.05  # so that a rare feature isn't blown up
_NO_CLIP = 1e9


def minimise(
    network: nn.Module,
    loss: Callable[[Batch], Tensor],
    batches: Sequence[Batch],
    settings: Fitting,
    rng: np.random.Generator,
) -> None:
    """AdamW on one thread, with a short warm-up and then a rate that falls to 0."""
    torch.set_num_threads(1)
    rule = OptimizerSettings(
        learning_rate=settings.learning_rate,
        weight_decay=settings.weight_decay,
        table_optimizer="adam",
        table_learning_rate=0,
        table_weight_decay=0,
        schedule="linear",
        clip=_NO_CLIP,
    )
    optimizer = Optimizer(network, rule)
    order = np.concatenate([rng.permutation(len(batches)) for _ in range(settings.epochs)])
    for update, number in enumerate(order):
        torch.autograd.backward(loss(batches[number]))
        optimizer.step(update, len(order))


def standardisation(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's mean and deviation. One that never varies is to end with no weight."""
    deviation = np.maximum(features.std(axis=0), _LEAST_DEVIATION)
    return features.mean(axis=0), np.where(np.ptp(features, axis=0) > 0, deviation, np.inf)


def fit_logistic(
    features: Mapping[str, np.ndarray],
    labels: np.ndarray,
    importance: np.ndarray,
    settings: Fitting,
    sources: Sequence[Mapping[str, str]],
    ridge: float = 0,
) -> Weights:
    """A logistic regression on all the examples at once. Each is [examples].

    `ridge` is the precision of a normal prior on the standardised weights.
    """
    inputs = np.stack(list(features.values()), axis=1, dtype=np.float32)
    mean, deviation = standardisation(inputs)
    standard, targets, shares = (
        torch.tensor(array, dtype=torch.float32)
        for array in ((inputs - mean) / deviation, labels, importance / importance.sum())
    )
    line = nn.Linear(len(features), 1)
    nn.init.zeros_(line.weight)
    nn.init.zeros_(line.bias)

    def loss(_: None) -> Tensor:
        logits = line(standard)[:, 0]
        prior = ridge / (2 * len(labels)) * line.weight.square().sum()
        return binary_cross_entropy_with_logits(logits, targets, shares, reduction="sum") + prior

    minimise(line, loss, [None], settings, np.random.default_rng(0))
    weights = line.weight.detach().numpy()[0] / deviation
    bias = line.bias.detach().numpy() - mean @ weights
    return Weights(list(features), {"weights": weights, "bias": bias}, sources)
