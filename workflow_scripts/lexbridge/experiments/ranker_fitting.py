"""Fitting the ranker: its network in torch, its loss and its batches."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from lexbridge.experiments.fitting import minimise, standardisation
from lexbridge.experiments.genre_corpora import Kind
from lexbridge.experiments.ranker_examples import Examples
from lexbridge.lexicon.features import VECTOR_FEATURES
from lexbridge.settings.config import RankerFitting
from lexbridge.weights import Weights

log = logging.getLogger(__name__)

_BATCH_WORDS = 128
_NOISE = 0.03  # keeps a word whose listed translations are all implausible from ruling the fit
_CALIBRATION_WEIGHT = 0.5


class _Batch(NamedTuple):
    """All are [words, candidates], padded, and `features` has a further axis."""

    features: Tensor
    present: Tensor
    right: Tensor
    judged: Tensor  # whether `right` can be believed


class _Network(nn.Module):
    """`Ranker.probabilities` on padded batches of standardised features, and before the sigmoid."""

    def __init__(self, features: int, hidden: int) -> None:
        super().__init__()
        self.first = nn.Linear(features, hidden)
        self.second = nn.Linear(hidden, hidden // 2)
        self.rivals = nn.Linear(hidden, hidden // 2, bias=False)
        self.output = nn.Linear(hidden + hidden // 2, 1)

    def forward(self, features: Tensor, present: Tensor) -> Tensor:
        hidden = self.first(features).relu()
        rivals = self.rivals((hidden * present[..., None]).amax(dim=1, keepdim=True))
        second = (self.second(hidden) + rivals).relu()
        logits: Tensor = self.output(torch.cat([hidden, second], dim=-1))[..., 0]
        return logits


def fit(
    settings: RankerFitting,
    seed: int,
    credits: list[dict[str, str]],
    examples: list[Path],
    out: Path,
) -> None:
    joined = Examples.join(list(map(Examples.load, examples)))
    fit_ranker(joined, settings, seed, credits).save(out)


def fit_ranker(
    examples: Examples, settings: RankerFitting, seed: int, credits: Sequence[Mapping[str, str]]
) -> Weights:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    sample = examples.features[:: 1 + len(examples.right) // 100_000].astype(np.float32)
    mean, deviation = standardisation(sample)
    network = _Network(len(examples.names), settings.hidden)

    def loss(batch: _Batch) -> Tensor:
        return _loss(network(batch.features, batch.present), batch)

    minimise(network, loss, _batches(examples, mean, deviation, rng), settings, rng)
    log.info("fitted on %d words and %d candidates", len(examples.sizes), len(examples.right))
    fitted = {name: tensor.numpy().T for name, tensor in network.state_dict().items()}
    first = fitted["first.weight"] / deviation[:, None]
    arrays = {
        "first": first,  # [features, hidden]
        "first_bias": fitted["first.bias"] - mean @ first,
        "second": fitted["second.weight"],  # [hidden, second hidden], as is `rivals`
        "rivals": fitted["rivals.weight"],
        "second_bias": fitted["second.bias"],
        "output": fitted["output.weight"][:, 0],  # [hidden + second hidden]
        "output_bias": fitted["output.bias"],
    }
    return Weights(examples.names, arrays, credits)


def _loss(logits: Tensor, batch: _Batch) -> Tensor:
    """One term puts a right candidate first, and the other makes each score a probability."""
    shares = logits.masked_fill(~batch.present, -1e4).softmax(dim=1)
    ranking = -((shares * batch.right).sum(dim=1) + _NOISE).log().sum()
    calibration = binary_cross_entropy_with_logits(
        logits, batch.right, batch.judged, reduction="sum"
    )
    return (ranking + _CALIBRATION_WEIGHT * calibration) / len(logits)


def _batches(
    examples: Examples, mean: np.ndarray, deviation: np.ndarray, rng: np.random.Generator
) -> list[_Batch]:
    """Words with about as many candidates go together.

    Half of the words lose their vectors, so that the same weights serve without a neural model.
    An uncovered word's candidates may be right and unlisted, so only its guesses count, as wrong.
    Without them the ranker would learn that every word has a translation somewhere in the text.
    """
    sizes, starts = examples.sizes, np.cumsum(examples.sizes) - examples.sizes
    met = examples.features[:, examples.names.index("met")] > 0
    judged = ~(met & np.repeat(examples.kinds == Kind.UNCOVERED, sizes))
    from_vectors = np.isin(examples.names, VECTOR_FEATURES)
    order = np.argsort(sizes + rng.uniform(0, 6, len(sizes)))
    batches = []
    for words in np.split(order, range(_BATCH_WORDS, len(order), _BATCH_WORDS)):
        places = np.arange(sizes[words].max())
        present = places < sizes[words, None]
        rows = (starts[words, None] + places) * present
        features = examples.features[rows].astype(np.float32)
        features[..., from_vectors] *= rng.random((len(words), 1, 1)) < 0.5
        labels = ((flags[rows] & present).astype(np.float32) for flags in (examples.right, judged))
        batches.append(
            _Batch(*map(torch.tensor, ((features - mean) / deviation, present, *labels)))
        )
    return batches
