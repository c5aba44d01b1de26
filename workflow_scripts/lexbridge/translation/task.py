"""Training a translation model, ours or a published one: its batches and its dev loss."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from torch import Tensor

from lexbridge.settings.translation import Training
from lexbridge.training.loop import LoopSettings, Loss, token_batches
from lexbridge.translation.bitext import Bitext


class TranslationModel(Protocol):
    """A torch module, which applies dropout unless it is told `train(False)`."""

    encoder_is_frozen: bool

    def loss(
        self, batch: Bitext, rng: np.random.Generator, samples: int | None, smoothing: float
    ) -> Tensor:
        """The sum over target tokens. `samples` bounds the softmax; None asks for the full one."""

    def train(self, mode: bool = True) -> Any: ...

    def save(self, path: Path) -> None: ...


def loop_settings(training: Training, train: Bitext, rate: float, share: float = 1) -> LoopSettings:
    """The run at one of the rates, or a `share` of it."""
    per_epoch = len(_batches(train, training, np.random.default_rng(0)))
    updates = max(training.epochs * per_epoch, training.min_updates)
    return LoopSettings(
        batch_size=training.batch_size,
        epochs=share * min(updates, training.max_updates or updates) / per_epoch,
        cpu_minutes=training.cpu_minutes and share * training.cpu_minutes,
        checks=training.checks if share == 1 else 1,
        keep=training.keep,
        dropout_after=training.dropout_after,
        precision=training.precision,
        learning_rate=rate,
        relative_rates=training.relative_rates,
        weight_decay=training.weight_decay,
        table_optimizer=training.table_optimizer,
        table_learning_rate=rate * training.table_rate_factor,
        table_weight_decay=training.weight_decay,
        schedule=training.schedule,
        warm_up=training.warm_up,
        clip=training.clip,
        beta2=0.98,
    )


class TranslationTask:
    """`parts` are as `load_bitexts` gives them.

    In the first `phrases` of the run, a batch of phrase pairs comes before each of sentences.
    """

    def __init__(
        self,
        model: TranslationModel,
        parts: dict[str, Bitext],
        training: Training,
        epochs: float,
        seed: int,
        phrases: float = 0,
    ) -> None:
        self.model: Any = model
        self._train, self._dev, self._phrases = parts["train"], parts["dev"], parts.get("phrases")
        self._training, self._phrase_share = training, phrases
        self.lengths = self._train.target.lengths
        self._updates = epochs * len(self.batches(np.random.default_rng(0)))
        rng = np.random.default_rng(seed)
        self._phrase_batches = _batches(self._phrases, training, rng) if self._phrases else []

    def batches(self, rng: np.random.Generator) -> list[np.ndarray]:
        return _batches(self._train, self._training, rng)

    def losses(self, rows: np.ndarray, done: float, rng: np.random.Generator) -> Iterator[Loss]:
        training, batches = self._training, [self._train.take(rows)]
        if self._phrases and done < self._phrase_share:
            # A run that is bounded by time doesn't know its number of updates.
            turn = rng.integers(2**31) if training.cpu_minutes else round(done * self._updates)
            turn %= len(self._phrase_batches)
            batches.insert(0, self._phrases.take(self._phrase_batches[turn]))
        self.model.encoder_is_frozen = done < training.frozen_encoder
        for batch in batches:
            total = self.model.loss(batch, rng, training.softmax_samples, training.label_smoothing)
            yield Loss(total, len(batch.target.ids))

    def evaluate(self) -> dict[str, float]:
        """The cross-entropy for each target token, under the full softmax."""
        self.model.train(False)
        rng, dev = np.random.default_rng(0), self._dev
        batches = map(dev.take, _batches(dev, self._training, rng))
        total = sum(self.model.loss(batch, rng, None, 0).item() for batch in batches)
        return {"dev_loss": total / len(dev.target.ids)}


def _batches(bitext: Bitext, training: Training, rng: np.random.Generator) -> list[np.ndarray]:
    return token_batches(bitext.source.lengths, bitext.target.lengths, training.batch_size, rng)
