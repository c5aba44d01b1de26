"""The steps that fit the link classifier on gold links."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from lexbridge.alignment.bitext import Bitext
from lexbridge.alignment.classifier import (
    FEATURES,
    HIDDEN,
    MIRRORED,
    LinkClassifier,
    LinkFeatures,
    feature_names,
)
from lexbridge.alignment.training import Training
from lexbridge.arrays import load_arrays, save_arrays
from lexbridge.experiments.fitting import minimise
from lexbridge.experiments.gold_links import GoldSet, lowered, read_gold_set, read_helfi
from lexbridge.settings.config import Fitting, GoldAlignment
from lexbridge.settings.methods import AlignerSettings
from lexbridge.weights import Weights

Examples = dict[str, np.ndarray]  # `features` [cells, FEATURES] and `labels` [cells]

_POSSIBLE_WEIGHT = 0.3  # of a link that is only possible, whose label is a half
_BATCHES, _BATCH = 500, 256  # an epoch's draw of examples


def link_examples(
    settings: AlignerSettings, gold: GoldAlignment, files: list[Path], out: Path
) -> None:
    save_arrays(out, _examples_of(read_gold_set(gold, files), settings))


def helfi_examples(settings: AlignerSettings, files: list[Path], out: Path) -> None:
    save_arrays(out, _examples_of(read_helfi(*files), settings))


def link_classifier(
    fitting: Fitting, sources: Sequence[Mapping[str, str]], examples: list[Path], out: Path
) -> None:
    classifier = fit_classifier(list(map(load_arrays, examples)), fitting)
    Weights(feature_names(), classifier._asdict(), sources).save(out)


def _examples_of(gold: GoldSet, settings: AlignerSettings) -> Examples:
    """The candidate links of an aligner that has read the set's own sentences, and no other text.

    Each comes twice: as in a text that was trained on, and as in a new one.
    """
    text = Bitext.of(lowered(gold.pairs))
    training = Training(text)
    training.run(settings)
    seen = training.model()
    describe, features, labels = LinkFeatures(seen, text.spellings), [], []
    for model in (replace(seen, left_out=None), seen):
        for batch in model.batches():
            for cells, described in describe.of(batch, model.infer(batch)):
                pairs, first, second = batch.places(cells)
                rows = model.grid.rows[batch.pairs][pairs]
                has_gold = rows < len(gold.links)
                features.append(described[has_gold])
                for row, i, j in np.stack([rows, first, second], axis=1)[has_gold].tolist():
                    sure, possible = gold.links[row]
                    labels.append((((i, j) in sure) + ((i, j) in possible)) / 2)
    return {"features": np.concatenate(features), "labels": np.array(labels, np.float32)}


def fit_classifier(sets: Sequence[Examples], fitting: Fitting) -> LinkClassifier:
    """Minimise the cross-entropy. Each set weighs the same."""
    features, labels = (np.concatenate([s[name] for s in sets]) for name in ("features", "labels"))
    sizes = [len(examples["labels"]) for examples in sets]
    importance = np.where(labels == 0.5, _POSSIBLE_WEIGHT, 1) / np.repeat(sizes, sizes)
    rng = np.random.default_rng(0)
    drawn = rng.choice(len(labels), (_BATCHES, _BATCH), p=importance / importance.sum())
    mean = features[drawn].mean(axis=(0, 1), dtype=np.float64).astype(np.float32)
    mean = (mean + mean[MIRRORED]) / 2
    torch.manual_seed(0)
    hidden, output = nn.Linear(FEATURES, HIDDEN), nn.Linear(HIDDEN, 1)

    def loss(batch: np.ndarray) -> Tensor:
        centred = features[batch] - mean
        views = torch.from_numpy(np.stack([centred, centred[:, MIRRORED]]))
        logits = output(hidden(views).relu().sum(dim=0))[:, 0]
        return binary_cross_entropy_with_logits(logits, torch.from_numpy(labels[batch]))

    network = nn.ModuleList([hidden, output])
    minimise(network, loss, list(drawn), fitting, rng)
    first, first_bias, second, second_bias = (p.detach().numpy() for p in network.parameters())
    return LinkClassifier(first.T, first_bias - first @ mean, second[0], second_bias)
