"""Training a translation model: its batches, its label-smoothed loss and its dev loss."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lexbridge.adaptation.bitext import Bitext
from lexbridge.adaptation.transformer import Transformer
from lexbridge.adaptation.weights import Weights
from lexbridge.corpus.sentences import Sentences
from lexbridge.corpus.vocabulary import BOS
from lexbridge.training.batching import token_batches
from lexbridge.training.device import Device
from lexbridge.training.dropout import Dropout, Masks
from lexbridge.training.loop import LoopSettings, Loss
from lexbridge.training.softmax import cross_entropy, draw_candidates


@dataclass(frozen=True, kw_only=True)
class Settings(LoopSettings):
    dropout: float
    label_smoothing: float
    softmax_samples: int | None
    phrases: float = 0  # the share of the run in which batches of phrases come between the others


def run_settings(config: dict[str, Any], train: Bitext, rate: float, share: float = 1) -> Settings:
    """`translation.training` in config.yaml, at one of its rates, for a `share` of the run."""
    lengths = train.source.lengths, train.target.lengths
    per_epoch = len(token_batches(*lengths, config["batch_size"], np.random.default_rng(0)))
    updates = max(config["epochs"] * per_epoch, config["min_updates"])
    derived = {
        "epochs": share * min(updates, config["max_updates"] or updates) / per_epoch,
        "checks": config["checks"] if share == 1 else 1,
        "learning_rate": rate,
        "table_learning_rate": rate * config["table_rate_factor"],
        "table_weight_decay": config["weight_decay"],
        "beta2": 0.98,
    }
    names = {field.name for field in fields(Settings)}
    return Settings(**{key: value for key, value in (config | derived).items() if key in names})


class TranslationTask:
    def __init__(
        self,
        start: Weights,
        train: Bitext,
        dev: Bitext,
        settings: Settings,
        device: Device,
        seed: int,
        phrases: Bitext | None = None,
    ) -> None:
        self._train, self._dev, self._settings, self._device = train, dev, settings, device
        torch.manual_seed(seed)
        self.model = Transformer(start, device, sparse=settings.table_optimizer == "rows")
        self.lengths = train.target.lengths
        self._phrases = phrases
        self._phrase_batches = (
            self._batches(phrases, np.random.default_rng(seed)) if phrases else []
        )
        self._per_epoch = len(self.batches(np.random.default_rng(0)))
        self._masks = Masks(settings.dropout, device)

    def batches(self, rng: np.random.Generator) -> list[np.ndarray]:
        return self._batches(self._train, rng)

    def losses(self, rows: np.ndarray, done: float, rng: np.random.Generator) -> Iterator[Loss]:
        settings, batches = self._settings, [self._train.take(rows)]
        if self._phrases and done < settings.phrases:
            turn = round(done * settings.epochs * self._per_epoch) % len(self._phrase_batches)
            batches.insert(0, self._phrases.take(self._phrase_batches[turn]))
        dropout = self._masks.dropout(rng)
        for batch in batches:
            total = self.loss(
                batch, rng, settings.softmax_samples, settings.label_smoothing, dropout
            )
            yield Loss(total, len(batch.target.ids))

    def evaluate(self) -> dict[str, float]:
        """The cross-entropy for each target token, under the full softmax."""
        rng = np.random.default_rng(0)
        total = sum(self.loss(self._dev.take(r), rng).item() for r in self._batches(self._dev, rng))
        return {"dev_loss": total / len(self._dev.target.ids)}

    def loss(
        self,
        batch: Bitext,
        rng: np.random.Generator,
        samples: int | None = None,
        smoothing: float = 0,
        dropout: Dropout = None,
    ) -> Tensor:
        """The sum over target tokens, with a softmax over the batch's words and `samples` more."""
        model, device, size = self.model, self._device, self.model.target_table.num_embeddings
        source_words, source = np.unique(batch.source.ids, return_inverse=True)
        target_words, target = np.unique(np.append(BOS, batch.target.ids), return_inverse=True)
        candidates, offsets = draw_candidates(target_words, size, samples, rng)
        outputs = target[1:]
        inputs = np.where(batch.target.positions == 0, target[0], target[:-1])
        table = model.target_table(device.tensor(candidates))
        states = model(
            model.source_table(device.tensor(source_words)),
            Sentences(source, batch.source.lengths),
            table[: len(target_words)],
            Sentences(inputs, batch.target.lengths),
            dropout,
        )
        weights = device.tensor(np.zeros(len(table), np.float32) if offsets is None else offsets)
        bias, gold = model.output_bias[device.tensor(candidates)], device.tensor(outputs)
        loss = cross_entropy(states, table, gold, bias + weights, device)
        if smoothing:
            # Smoothing swaps a share of the gold logit for the vocabulary's mean logit.
            shares = weights.exp() / size
            gap = (states * (table.index_select(0, gold) - shares @ table)).sum()
            loss = loss + smoothing * (gap + (bias[gold] - shares @ bias).sum())
        return loss

    def _batches(self, bitext: Bitext, rng: np.random.Generator) -> list[np.ndarray]:
        lengths = bitext.source.lengths, bitext.target.lengths
        return token_batches(*lengths, self._settings.batch_size, rng)
