"""The stage that trains a translation model. It reads prepared files."""

import json
import logging
from collections.abc import Callable, Mapping
from pathlib import Path

import torch

from lexbridge.pipelines.record import finish
from lexbridge.settings.methods import Compute
from lexbridge.settings.translation import Training
from lexbridge.training.device import Device
from lexbridge.training.job import Job
from lexbridge.translation.bitext import Bitext, load_bitexts
from lexbridge.translation.task import TranslationModel, TranslationTask, loop_settings
from lexbridge.translation.transformer import Transformer
from lexbridge.translation.weights import Weights

log = logging.getLogger(__name__)

_TUNED_WIDTH = 512  # relative rates hold at this model size, and go with 1 / sqrt(size)


def fit(
    training: Training,
    phrases: float,
    seed: int,
    compute: Compute,
    threads: int,
    start: Path,
    bitext: Path,
    record: Path,
    trials: list[Path],
    weights: Path | None,
) -> None:
    """Train at the best trial's rate, or at the one rate given. A trial keeps no `weights`.

    `start` and `weights` are files of our Transformer's weights, or Hugging Face folders.
    """
    tried = [json.loads(path.read_bytes()) for path in trials]
    losses = {trial["rate"]: trial["history"][-1]["dev_loss"] for trial in tried}
    rate = best_rate(losses, training.trial_margin) if trials else training.learning_rates[0]
    trial_seconds = round(sum(trial["cpu_seconds"] for trial in tried), 1)
    if training.cpu_minutes:
        training = training.changed(
            cpu_minutes=max(0.01, training.cpu_minutes - trial_seconds / 60)
        )
    parts = load_bitexts(bitext)
    log.info("%d pairs, at a rate of %g", len(parts["train"]), rate)
    width, build = _opened(start, parts["train"], training)
    scale = (_TUNED_WIDTH / width) ** 0.5 if training.relative_rates else 1
    loop = loop_settings(training, parts["train"], scale * rate, 1 if weights else training.trial)

    def make_task(device: Device) -> TranslationTask:
        torch.manual_seed(seed)
        return TranslationTask(build(device), parts, training, loop.epochs, seed, phrases)

    inputs = [bitext, *(sorted(start.iterdir()) if start.is_dir() else [start])]
    job = Job((training, phrases), seed, inputs, compute.changed(threads=threads), record)
    task, facts = job.run(make_task, loop, width)
    if weights:
        task.model.save(weights)
    chosen = {"pairs": len(parts["train"]), "rate": rate, "trials": losses}
    finish(record, threads, chosen | {"trial_seconds": trial_seconds} | facts)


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


def _opened(
    start: Path, train: Bitext, training: Training
) -> tuple[int, Callable[[Device], TranslationModel]]:
    """The model's size, and a function that puts it on a device."""
    sparse, dropout = training.table_optimizer == "rows", training.dropout
    if not start.is_dir():
        weights = Weights.load(start)
        size = weights.architecture.size
        return size, lambda device: Transformer(weights, device, sparse=sparse, dropout=dropout)
    from lexbridge.translation.pretrained.fine_tuner import FineTuner
    from lexbridge.translation.pretrained.model import Pretrained

    model = Pretrained.load(str(start))
    size = model.network.config.d_model
    return size, lambda device: FineTuner(model, train, device, sparse=sparse, dropout=dropout)
