"""Running a task as one of the workflow's jobs: on its device, with its checkpoint and record."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch

from lexbridge.training import loop
from lexbridge.training.checkpoint import Checkpoint
from lexbridge.training.device import Device, using_device

log = logging.getLogger(__name__)

AnyTask = TypeVar("AnyTask", bound=loop.Task)


@dataclass(frozen=True)
class Job:
    settings: dict[str, Any]  # with `seed`
    inputs: Iterable[Path]
    compute: dict[str, Any]  # with `threads`
    checkpoint: Path

    def run(
        self, make: Callable[[Device], AnyTask], settings: loop.LoopSettings, width: int
    ) -> tuple[AnyTask, dict[str, Any]]:
        digest = hashlib.sha256(json.dumps([self.settings, repr(settings)]).encode())
        for path in self.inputs:
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        checkpoint = Checkpoint(
            self.checkpoint, digest.hexdigest(), self.compute["checkpoint_seconds"]
        )
        threads = self.compute["threads"]
        with using_device(
            self.compute["device"],
            settings.precision,
            threads,
            width=width,
            jobs_per_gpu=self.compute["jobs_per_gpu"],
        ) as device:
            log.info("training on %s with %d thread(s)", device, threads)
            task = make(device)
            run = loop.train(task, settings, self.settings["seed"], checkpoint)
        return task, {
            "cpu_seconds": round(run.cpu_seconds, 1),
            "updates": run.batches,
            "device": str(device),
            "torch": torch.__version__,
            "history": run.history,
        }
