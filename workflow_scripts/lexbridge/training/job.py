"""Training a task from files: on its device, with its checkpoint and its record."""

import hashlib
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch

from lexbridge.settings.methods import Compute
from lexbridge.training import loop
from lexbridge.training.device import Device, using_device
from lexbridge.training.loop import Checkpoint

log = logging.getLogger(__name__)

AnyTask = TypeVar("AnyTask", bound=loop.Task)


@dataclass(frozen=True)
class Job:
    """A checkpoint resumes only a run with the same `repr` of `settings`, `seed` and `inputs`."""

    settings: object
    seed: int
    inputs: Iterable[Path]
    compute: Compute
    record: Path  # the checkpoint lies beside it

    def run(
        self, make: Callable[[Device], AnyTask], settings: loop.LoopSettings, width: int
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
            run = loop.train(task, settings, self.seed, checkpoint)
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

    def _checkpoint(self, settings: loop.LoopSettings) -> Checkpoint:
        """It is no declared output of a rule, since Snakemake would delete that on a restart."""
        digest = hashlib.sha256(repr([self.settings, self.seed, settings]).encode())
        for path in self.inputs:
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        path = self.record.with_suffix(".checkpoint")
        return Checkpoint(path, digest.hexdigest(), self.compute.checkpoint_seconds)
