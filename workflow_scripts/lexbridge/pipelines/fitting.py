"""Training a translation model of either kind. The training itself reads only ids and weights."""

import json
import logging
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import torch
from torch import Tensor

from lexbridge import progress
from lexbridge.atomic import replacing_folder, write_json
from lexbridge.pipelines.cache import peak_mb
from lexbridge.pipelines.recipe import Recipe
from lexbridge.settings.methods import Compute
from lexbridge.settings.translation import Decoding, Training
from lexbridge.training.device import Device
from lexbridge.training.loop import Job, LoopSettings, Loss, token_batches
from lexbridge.translation.bitext import ALIGNED_PAIRS, Bitext, load_bitexts, unrepeated_ngram_size
from lexbridge.translation.folder import NAMES, Weights
from lexbridge.translation.transformer import Transformer

if TYPE_CHECKING:
    from lexbridge.translation.translator import Translator

log = logging.getLogger(__name__)

_RECORD, _TRAINED = "training.json", "trained"
_TUNED_WIDTH = 512  # relative rates hold at this model size, and go with 1 / sqrt(size)
_LEAST_MINUTES = 0.01  # of training, even if the trials have used up the time


class Network(Protocol):
    """A torch module, which applies dropout unless it is told `train(False)`."""

    encoder_is_frozen: bool

    def loss(
        self, batch: Bitext, rng: np.random.Generator, samples: int | None, smoothing: float
    ) -> Tensor:
        """The sum over target tokens. `samples` bounds the softmax; None asks for the full one."""

    def train(self, mode: bool = True) -> Any: ...


@dataclass(frozen=True)
class Start:
    """What training starts from."""

    parts: dict[str, Bitext]  # `train`, `dev`, and perhaps `phrases`
    width: int  # of the model's states
    build: Callable[[Device, Training], Network]
    save: Callable[[Any, Path], None]  # writes what `build` made, once it is trained
    is_new: Sequence[bool] = (False, False)  # whether the model lacks the source, and the target
    vocabulary: dict[str, Any] = field(default_factory=dict)  # what became of a published model's
    files: Sequence[Path] = ()  # those that it was read from: a checkpoint holds only for them


class Model(Protocol):
    """A model to be adapted: our Transformer, or a published one."""

    origin: Path | str  # its folder, or its name on the hub
    manifest: dict[str, Any] | None  # of our Transformer
    languages: list[str] | None  # its own names for its source and target, if it has one pair
    is_published: bool  # if so, the user's files name its languages

    def point(self, languages: list[str], prefix: str | None) -> None:
        """Set the languages, in the user's codes. This comes before all else."""

    def translator(self, decoding: Decoding, max_tokens: int, compute: Compute) -> "Translator":
        """The model as it is, before any training."""

    def starts(
        self, text: Path, recipe: Recipe, seeds: Sequence[int], scratch: Path
    ) -> Iterator[Start]:
        """For each seed, the model under its new vocabulary, and the text in its ids."""

    def package(
        self, trained: Path, share: float, decoding: Decoding, max_tokens: int, folder: Path
    ) -> None:
        """Make a model folder of what a `Start` has saved, mixed with the model as it is.

        Each weight is original + share (trained - original). A new token keeps its trained row.
        """


def train(model: Model, text: Path, recipe: Recipe, compute: Compute, folder: Path) -> None:
    """Train once for each seed, and keep the weights with the lowest dev loss in `folder`.

    The folder must serve these inputs alone: a run that is killed resumes from what it left there.
    """
    scratch = folder / "scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    seeds = [seed for seed in recipe.seeds if not (folder / f"seed{seed}" / _RECORD).exists()]
    for seed, start in zip(seeds, model.starts(text, recipe, seeds, scratch), strict=False):
        _train_seed(start, recipe, seed, compute, folder)
    shutil.rmtree(scratch)
    best = best_record(folder, recipe)
    _learn_names(
        model, text, recipe, best["new_language"], folder / f"seed{best['seed']}" / _TRAINED
    )
    for seed in set(recipe.seeds) - {best["seed"]}:
        shutil.rmtree(folder / f"seed{seed}" / _TRAINED, ignore_errors=True)
    for checkpoint in list(folder.glob("*/*.checkpoint*")):  # any that a killed run left behind
        checkpoint.unlink()


def write_model(
    model: Model, runs: Path, share: float, recipe: Recipe, folder: Path
) -> dict[str, Any]:
    """Make a model folder of what `train` left in `runs`. Returns the record of its training."""
    record, decoding = best_record(runs, recipe), recipe.decoding
    if decoding.no_repeat_ngram_size is None:
        decoding = decoding.changed(no_repeat_ngram_size=record.get("no_repeat_ngram_size"))
    trained = runs / f"seed{record['seed']}" / _TRAINED
    model.package(trained, share, decoding, recipe.max_tokens, folder)
    return record


def _learn_names(model: Model, text: Path, recipe: Recipe, is_new: bool, trained: Path) -> None:
    """Only if `adapt` teaches the model a language, or has done so earlier."""
    from lexbridge.pipelines.domains import training_pairs
    from lexbridge.translation.names import Names

    assert model.languages
    earlier = Names.load(Path(model.origin), model.languages)
    (trained / NAMES).unlink(missing_ok=True)
    if is_new or earlier:
        pairs = training_pairs(text, model.languages, recipe.pairs, recipe.data_seed)
        with progress.titled("Finding the names"):
            first = islice(pairs(), ALIGNED_PAIRS)
            names = Names.learn(first, model.languages, recipe.aligner, earlier)
        if names:
            names.save(trained)


def _train_seed(start: Start, recipe: Recipe, seed: int, compute: Compute, folder: Path) -> None:
    """The first seed tries each rate for all. A run is finished once it has its record."""
    training = recipe.training_for(start.is_new)
    rates, trials = training.learning_rates, []
    for number, rate in enumerate(rates if len(rates) > 1 else []):
        path = folder / f"trial{number}" / _RECORD
        trials.append(path)
        if not path.exists():
            trial = training.changed(learning_rates=[rate])
            with progress.titled(f"Trying the rate {rate:g}"):
                _, record = fit(
                    start, trial, recipe.phrases, seed, compute, path, [], is_trial=True
                )
            _finish(path, record)

    path = folder / f"seed{seed}" / _RECORD
    with progress.titled(f"Training, seed {seed}" if len(recipe.seeds) > 1 else "Training"):
        network, record = fit(start, training, recipe.phrases, seed, compute, path, trials)
        with replacing_folder(path.with_name(_TRAINED)) as trained:
            start.save(network, trained)
    record |= {"seed": seed, "vocabulary": start.vocabulary, "new_language": any(start.is_new)}
    if start.is_new[1]:  # a model that has a language from one small text tends to loop
        record["no_repeat_ngram_size"] = unrepeated_ngram_size(start.parts["train"].target)
    _finish(path, record)


def _finish(path: Path, record: dict[str, Any]) -> None:
    write_json(path, record)
    path.with_suffix(".checkpoint").unlink(missing_ok=True)


def best_record(runs: Path, recipe: Recipe) -> dict[str, Any]:
    records = (json.loads((runs / f"seed{seed}" / _RECORD).read_bytes()) for seed in recipe.seeds)
    return min(records, key=lambda record: record["history"][-1]["dev_loss"])


def transformer_start(weights: Weights, parts: dict[str, Bitext], **more: Any) -> Start:
    def build(device: Device, training: Training) -> Transformer:
        sparse = training.table_optimizer == "rows"
        return Transformer(weights, device, sparse=sparse, dropout=training.dropout)

    return Start(parts, weights.architecture.size, build, **more)


def fit(
    start: Start,
    training: Training,
    phrases: float,
    seed: int,
    compute: Compute,
    record: Path,
    trials: Sequence[Path],
    *,
    is_trial: bool = False,
) -> tuple[Network, dict[str, Any]]:
    """The model, trained at the best rate of the `trials` or the one rate given, and its record.

    The checkpoint lies beside the place of the `record`.
    """
    tried = [json.loads(path.read_bytes()) for path in trials]
    losses = {trial["rate"]: trial["history"][-1]["dev_loss"] for trial in tried}
    rate = best_rate(losses, training.trial_margin) if trials else training.learning_rates[0]
    trial_seconds = round(sum(trial["cpu_seconds"] for trial in tried), 1)
    if training.cpu_minutes:
        minutes_left = max(_LEAST_MINUTES, training.cpu_minutes - trial_seconds / 60)
        training = training.changed(cpu_minutes=minutes_left)
    train = start.parts["train"]
    log.info("%d pairs, at a rate of %g", len(train), rate)
    scale = (_TUNED_WIDTH / start.width) ** 0.5 if training.relative_rates else 1
    loop = loop_settings(training, train, scale * rate, training.trial if is_trial else 1)

    def make_task(device: Device) -> TranslationTask:
        torch.manual_seed(seed)
        model = start.build(device, training)
        return TranslationTask(model, start.parts, training, loop.epochs, seed, phrases)

    job = Job((training, phrases), seed, start.files, compute, record)
    task, facts = job.run(make_task, loop, start.width)
    costs = {"threads": compute.threads, "peak_mb": peak_mb()}
    choice = {"pairs": len(train), "rate": rate, "trials": losses, "trial_seconds": trial_seconds}
    return task.model, costs | choice | facts


def fit_files(
    training: Training,
    phrases: float,
    seed: int,
    compute: Compute,
    start: Path,
    bitext: Path,
    record: Path,
    trials: Sequence[Path] = (),
    weights: Path | None = None,
) -> None:
    """The workflow's `fit` of our Transformer. A trial keeps no `weights`."""
    opened = transformer_start(
        Weights.load(start), load_bitexts(bitext), save=Transformer.save, files=[bitext, start]
    )
    model, facts = fit(
        opened, training, phrases, seed, compute, record, trials, is_trial=not weights
    )
    if weights:
        opened.save(model, weights)
    write_json(record, facts)


def best_rate(dev_losses: Mapping[float, float], margin: float) -> float:
    """The rate with the lowest dev loss, with a warning if it ends a grid of three or more.

    A trial is too short to overfit, which flatters high rates. So the runner-up wins if its rate
    is lower, and its loss is higher by less than the share `margin`.
    """
    two_best = sorted(dev_losses, key=dev_losses.__getitem__)[:2]
    rate, lower = two_best[0], min(two_best)
    if dev_losses[lower] < (1 + margin) * dev_losses[rate]:
        rate = lower
    lowest, highest = min(dev_losses), max(dev_losses)
    if len(dev_losses) >= 3 and rate in (lowest, highest):
        log.warning(
            "%g was the best of the learning rates from %g to %g. A %s one may be better still:"
            " add it to `learning_rates`.",
            rate,
            lowest,
            highest,
            "higher" if rate == highest else "lower",
        )
    return rate


def loop_settings(training: Training, train: Bitext, rate: float, share: float = 1) -> LoopSettings:
    """The run at one of the rates, or a `share` of it."""
    per_epoch = len(_batches(train, training, np.random.default_rng(0)))
    updates = max(training.epochs * per_epoch, training.min_updates)
    updates = min(updates, training.max_updates or updates)
    level_off = training.level_off if share == 1 and not training.cpu_minutes else None
    checks = training.checks if share == 1 else 1
    return LoopSettings(
        batch_size=training.batch_size,
        epochs=share * updates / per_epoch,
        cpu_minutes=training.cpu_minutes and share * training.cpu_minutes,
        level_off=level_off,
        least_epochs=training.min_updates / per_epoch,
        checks=checks if level_off is None else None,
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
    """The batches and the losses of a `Start`.

    In the first `phrases` of the run, a batch of phrase pairs comes before each of sentences.
    """

    def __init__(
        self,
        model: Network,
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
