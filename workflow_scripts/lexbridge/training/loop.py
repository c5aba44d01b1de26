"""The training loop that every neural model shares, with its batches, checkpoints and log."""

import hashlib
import json
import logging
import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import timedelta
from itertools import chain, count, pairwise
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self, TypeVar

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from lexbridge.atomic import replacing
from lexbridge.errors import LexbridgeError
from lexbridge.progress import bar
from lexbridge.settings.methods import Compute, Keep, NeuralSettings, Precision
from lexbridge.training.device import Device, using_device
from lexbridge.training.optimizer import Optimizer, OptimizerSettings

log = logging.getLogger(__name__)

_POOL_BATCHES = 50  # whose examples are sorted by length together
_SECONDS_BETWEEN_LINES = 20
_CHECKPOINT_LAYOUT = 2  # a checkpoint of another layout is ignored

Groups = dict[str, dict[str, Tensor]]  # a checkpoint's tensors, by group and name


@dataclass(frozen=True, kw_only=True)
class LoopSettings(OptimizerSettings):
    batch_size: int
    epochs: float
    keep: Keep
    precision: Precision
    checks: int | None = None  # how often the dev scores are taken; None: after each epoch
    min_gain: float | None = None  # stop once the training loss falls by less between two checks
    level_off: float | None = None  # an epoch that gains less of the dev loss is the last but one
    least_epochs: float = 0  # before which `level_off` ends no run
    cpu_minutes: float | None = None  # train for this long, in place of `epochs`
    dropout_after: float = 0  # epochs, in which the model is out of torch's training mode

    @classmethod
    def of(cls, method: NeuralSettings) -> Self:
        """The part of a method's settings that is the loop's."""
        names = {each.name for each in fields(cls)}
        return cls(**{name: value for name, value in method if name in names})


class Loss(NamedTuple):
    total: Tensor  # summed over predictions
    predictions: int


def mean_loss(losses: Sequence[Loss]) -> float:
    total = sum(loss.total.item() for loss in losses)
    return total / max(1, sum(loss.predictions for loss in losses))


class Task(Protocol):
    """A model with its data. It draws random numbers only from the generator that it is given."""

    @property
    def model(self) -> nn.Module: ...

    @property
    def lengths(self) -> np.ndarray:
        """The number of tokens in each training example."""

    def batches(self, rng: np.random.Generator) -> list[np.ndarray]:
        """The example numbers of an epoch's batches. There are as many every time."""

    def losses(self, rows: np.ndarray, done: float, rng: np.random.Generator) -> Iterator[Loss]:
        """One loss for each update on a batch. `done` is the share of the run that is over."""

    def evaluate(self) -> dict[str, float]:
        """Scores on held-out data, `dev_loss` among them."""


AnyTask = TypeVar("AnyTask", bound=Task)


@dataclass
class TrainingState:
    """How far training has come."""

    batches: int = 0
    cpu_seconds: float = 0.0
    loss: float = 0.0  # since the last check
    predictions: int = 0
    history: list[dict[str, float]] = field(default_factory=list)  # dev scores, check by check

    def check(self, dev: dict[str, float]) -> None:
        self.history.append({"train_loss": self.loss / max(1, self.predictions)} | dev)
        self.loss, self.predictions = 0.0, 0

    def has_stalled(self, min_gain: float | None) -> bool:
        if min_gain is None or len(self.history) < 2:
            return False
        before, now = (scores["train_loss"] for scores in self.history[-2:])
        return now > (1 - min_gain) * before

    def checks_until_level(self, least_gain: float) -> float:
        """The number of the first check whose dev loss fell by less than this share, from 1."""
        losses = pairwise(scores["dev_loss"] for scores in self.history)
        level = (n for n, (old, new) in enumerate(losses, 2) if new > (1 - least_gain) * old)
        return next(level, math.inf)


@dataclass(frozen=True)
class Checkpoint:
    """The side file from which a killed run resumes.

    It has a SHA-256 of the rest, a line of JSON, then each tensor as safetensors, after its size.
    `fingerprint` stands for the settings and the inputs: only the same run may resume.
    """

    path: Path
    fingerprint: str
    seconds: float  # between saves

    def save(self, state: dict[str, Any], groups: Groups) -> None:
        header = json.dumps({"fingerprint": self.fingerprint, "state": state}).encode() + b"\n"
        digest = hashlib.sha256()
        with replacing(self.path) as scratch, scratch.open("wb") as file:
            file.seek(digest.digest_size)
            for chunk in chain([header], _chunks(groups)):
                digest.update(chunk)
                file.write(chunk)
            file.seek(0)
            file.write(digest.digest())

    def load(self) -> tuple[dict[str, Any], Groups] | None:
        if not self.path.exists():
            return None
        with self.path.open("rb") as file:
            digest = file.read(32)
            if digest != hashlib.file_digest(file, "sha256").digest():
                log.warning("%s is damaged: starting afresh", self.path)
                return None
            file.seek(len(digest))
            saved = json.loads(file.readline())
            if saved["fingerprint"] != self.fingerprint:
                log.warning("%s is from other settings or data: starting afresh", self.path)
                return None
            groups: Groups = {}
            while size := int.from_bytes(file.read(8), "little"):
                for key, tensor in safetensors.torch.load(file.read(size)).items():
                    group, name = key.split(":", 1)
                    groups.setdefault(group, {})[name] = tensor.clone()
        return saved["state"], groups


@dataclass(frozen=True)
class Job:
    """Trains a task on its device, with its checkpoint and its record.

    A checkpoint resumes only a run with the same `repr` of `settings`, `seed` and `inputs`.
    """

    settings: object
    seed: int
    inputs: Iterable[Path]
    compute: Compute
    record: Path  # the checkpoint lies beside it

    def run(
        self, make: Callable[[Device], AnyTask], settings: LoopSettings, width: int
    ) -> tuple[AnyTask, dict[str, Any]]:
        """The trained task, and facts for the record. `width` is that of the model's states."""
        compute, checkpoint = self.compute, self._checkpoint(settings)
        with using_device(
            compute.device,
            settings.precision,
            compute.threads,
            width=width,
            jobs_per_gpu=compute.jobs_per_gpu,
        ) as device:
            log.info("training on %s with %d thread(s)", device, compute.threads)
            task = make(device)
            run = train(task, settings, self.seed, checkpoint)
            facts = {
                "cpu_seconds": round(run.cpu_seconds, 1),
                "updates": run.batches,
                "device": str(device),
                "torch": torch.__version__,
                "history": run.history,
            }
            if device.is_gpu:
                facts["gpu"] = torch.cuda.get_device_name()
                facts["peak_gpu_mb"] = torch.cuda.max_memory_reserved() >> 20
        return task, facts

    def _checkpoint(self, settings: LoopSettings) -> Checkpoint:
        """It is no declared output of a rule, since Snakemake would delete that on a restart."""
        digest = hashlib.sha256(
            repr([_CHECKPOINT_LAYOUT, self.settings, self.seed, settings]).encode()
        )
        for path in self.inputs:
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        path = self.record.with_suffix(".checkpoint")
        return Checkpoint(path, digest.hexdigest(), self.compute.checkpoint_seconds)


def train(
    task: Task, settings: LoopSettings, seed: int, checkpoint: Checkpoint | None
) -> TrainingState:
    """Train `task.model` in place.

    Every random draw follows from the seed and the batch's number, so a resumed run needs no
    generator state, and ends with the same weights as an unbroken one.
    """
    optimizer = Optimizer(task.model, settings)
    run, best = _resume(task.model, optimizer, checkpoint)
    per_epoch = len(task.batches(np.random.default_rng(0)))
    total = _total_batches(settings, run, per_epoch)
    lines = _LogLines(per_epoch, run.batches)
    cpu_origin, saved_at = time.process_time() - run.cpu_seconds, time.monotonic()

    with bar(total, run.batches) as advance:
        for rows in _batches(task, seed, run.batches, per_epoch):
            if run.batches >= total or run.has_stalled(settings.min_gain):
                break
            rng = np.random.default_rng([seed, 1, run.batches])
            task.model.train(run.batches >= settings.dropout_after * per_epoch)
            for loss in task.losses(rows, run.batches / total, rng):
                (loss.total / settings.batch_size).backward()
                value = loss.total.item()
                if not math.isfinite(value):
                    raise LexbridgeError(
                        f"Training diverged: the loss is {value}. Lower the rates."
                    )
                optimizer.step(run.batches, total)
                lines.add_loss(value, loss.predictions)
                run.loss += value
                run.predictions += loss.predictions
            run.batches += 1
            run.cpu_seconds = time.process_time() - cpu_origin
            total = _total_batches(settings, run, per_epoch)
            between_checks = math.ceil(total / settings.checks) if settings.checks else per_epoch
            next_check = min(total, (len(run.history) + 1) * between_checks)
            checking = run.batches >= next_check
            if checking:
                with torch.no_grad():
                    run.check(task.evaluate())
                total = _total_batches(settings, run, per_epoch)
                losses = [scores["dev_loss"] for scores in run.history]
                if settings.keep == "best" and losses[-1] == min(losses):
                    best = {name: w.clone() for name, w in task.model.state_dict().items()}
            dev = run.history[-1] if run.history else {}
            lines.end_batch(int(task.lengths[rows].sum()), total, dev, checking)
            advance(total)
            if checkpoint and time.monotonic() - saved_at >= checkpoint.seconds:
                weights = {"model": task.model.state_dict(), "best": best}
                checkpoint.save(asdict(run), weights | {"optimizer": optimizer.state()})
                saved_at = time.monotonic()

    run.cpu_seconds = time.process_time() - cpu_origin
    if best:
        task.model.load_state_dict(best)
    return run


def length_batches(lengths: np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Split the row numbers into batches, in random order.

    Rows are sorted within random pools, not all together, so that each call groups them
    differently. The number of batches is the same every time.
    """
    order = rng.permutation(len(lengths))
    batches = []
    for start in range(0, len(order), size * _POOL_BATCHES):
        pool = order[start : start + size * _POOL_BATCHES]
        pool = pool[np.argsort(lengths[pool], kind="stable")]
        batches += [pool[i : i + size] for i in range(0, len(pool), size)]
    return [batches[i] for i in rng.permutation(len(batches))]


def token_batches(
    source: np.ndarray, target: np.ndarray, tokens: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Split pairs of the given lengths into batches of at most `tokens` padded tokens a side.

    Pairs of equal lengths change places with each call, so the number of batches doesn't change.
    """
    # Source lengths rise and fall in turn, so that they don't jump where the target's does.
    order = np.lexsort((rng.random(len(source)), np.where(target % 2, -source, source), target))
    cuts, rows, longest = [], 0, 0
    for place, length in enumerate(np.maximum(source, target)[order].tolist()):
        if rows and (rows + 1) * max(longest, length) > tokens:
            cuts.append(place)
            rows = longest = 0
        rows, longest = rows + 1, max(longest, length)
    batches = np.split(order, cuts)
    return [batches[i] for i in rng.permutation(len(batches))]


def draw_directions(setting: str, rng: np.random.Generator) -> list[bool]:
    """For each time that a batch is generated, whether it goes backward."""
    return {"both": [False, True], "forward": [False], "random": [rng.random() < 0.5]}[setting]


class _LogLines:
    """Losses and speed as plain lines, for a job's log or for --verbose."""

    def __init__(self, batches_per_epoch: int, done: int) -> None:
        self._per_epoch = batches_per_epoch
        self._first = self._done = done
        self._started = self._reported = time.monotonic()
        self._loss, self._predictions, self._tokens = 0.0, 0, 0

    def add_loss(self, loss: float, predictions: int) -> None:
        self._loss += loss
        self._predictions += predictions

    def end_batch(self, tokens: int, total: int, dev: Mapping[str, float], fresh: bool) -> None:
        """Count a batch, and report if a line is due or the `dev` scores are `fresh`."""
        self._done += 1
        self._tokens += tokens
        now = time.monotonic()
        if not fresh and now - self._reported < _SECONDS_BETWEEN_LINES:
            return
        left = (now - self._started) / (self._done - self._first) * (total - self._done)
        shown = [name for name in dev if name.startswith("dev")]
        parts = [
            f"epoch {self._done / self._per_epoch:.2f}/{total / self._per_epoch:.4g}",
            f"loss {self._loss / max(1, self._predictions):.3f}",
            *(f"{name.replace('_', ' ')} {dev[name]:.4g}" for name in shown),
            f"{self._tokens / max(now - self._reported, 1e-6):,.0f} tokens/s",
            f"{timedelta(seconds=round(left))} left",
        ]
        log.info(" | ".join(parts))
        self._reported = now
        self._loss, self._predictions, self._tokens = 0.0, 0, 0


def _total_batches(settings: LoopSettings, run: TrainingState, per_epoch: int) -> int:
    """The length of the run. Under a time limit, it is estimated from the speed so far."""
    if settings.cpu_minutes and run.cpu_seconds:
        return max(run.batches, round(run.batches * 60 * settings.cpu_minutes / run.cpu_seconds))
    epochs = settings.epochs
    if settings.level_off is not None:  # in the one more epoch, a linear schedule falls to 0
        last = run.checks_until_level(settings.level_off) + 1
        epochs = min(epochs, max(last, settings.least_epochs))
    return max(1, round(epochs * per_epoch))


def _batches(task: Task, seed: int, done: int, per_epoch: int) -> Iterator[np.ndarray]:
    """The batches that follow the first `done`, without end."""
    for epoch in count(done // per_epoch):
        batches = task.batches(np.random.default_rng([seed, 0, epoch]))
        yield from batches[max(0, done - epoch * per_epoch) :]


def _resume(
    model: nn.Module, optimizer: Optimizer, checkpoint: Checkpoint | None
) -> tuple[TrainingState, dict[str, Tensor]]:
    saved = checkpoint.load() if checkpoint else None
    if saved is None:
        return TrainingState(), {}
    state, groups = saved
    model.load_state_dict(groups["model"])
    optimizer.load_state(groups.get("optimizer", {}))
    log.info("resuming after batch %d", state["batches"])
    return TrainingState(**state), groups.get("best", {})


def _chunks(groups: Groups) -> Iterator[bytes]:
    """A tensor at a time, since all at once would take three times their memory."""
    for group, members in groups.items():
        for name, tensor in members.items():
            copy = tensor.detach().to("cpu", copy=True).contiguous()
            chunk = safetensors.torch.save({f"{group}:{name}": copy})
            yield len(chunk).to_bytes(8, "little")
            yield chunk
