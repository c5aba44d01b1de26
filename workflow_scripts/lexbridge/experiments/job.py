"""The workflow's jobs: running one, and clearing away the locks and checkpoints that they leave.

A job is one call of a typed function, with the arguments that `calls` has made:

    python -m lexbridge.experiments.job MODULE.FUNCTION LOG SETTINGS FILES

Each process of a run shares a lock, which the kernel frees when they have all died. That tells a
live run from a dead one.
"""

import fcntl
import importlib
import json
import logging
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, get_origin, get_type_hints

from pydantic import TypeAdapter

from lexbridge.errors import LexbridgeError
from lexbridge.experiments.launch import tune_process
from lexbridge.pipelines.cache import cpu_seconds, peak_mb
from lexbridge.progress import guard_streams

_STATE = Path(".snakemake")
_ALIVE = _STATE / "alive"


def main(arguments: list[str]) -> int:
    guard_streams()
    name, log_path, settings, files = arguments
    log, start = _start_log(Path(log_path)), time.monotonic()
    tune_process()
    _stay_alive()
    try:
        module, function = name.rsplit(".", 1)
        step = getattr(importlib.import_module(f"lexbridge.{module}"), function)
        step(**arguments_for(step, json.loads(settings), json.loads(files)))
    except (LexbridgeError, OSError) as error:
        log.error("error: %s", str(error).replace("\n", " "))
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception:
        log.exception("unexpected error")
        return 1
    log.debug("%.1f s, %.1f CPU s, %s MB", time.monotonic() - start, cpu_seconds(), peak_mb())
    return 0


def _stay_alive() -> None:
    """Count this process as part of a run in this folder, until it ends."""
    with suppress(OSError):  # some cluster file systems have no locks
        fcntl.flock(os.open(_ALIVE, os.O_RDWR | os.O_CREAT, 0o666), fcntl.LOCK_SH)


def is_running(folder: Path) -> bool:
    """Whether a run in `folder`, or a job that has outlived its run, is still alive."""
    if not (folder / _ALIVE).exists():
        return False
    with (folder / _ALIVE).open("r+") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return True
    return False


def join_runs(*, local: bool) -> None:
    """Clear Snakemake's locks if every run that could own them is dead.

    A cluster run's jobs live on without it, out of this lock's sight, so its locks are left.
    """
    _STATE.mkdir(exist_ok=True)
    on_cluster, locks = _STATE / "on_cluster", _STATE / "locks"
    if not is_running(Path()):
        if not on_cluster.exists():
            shutil.rmtree(locks, ignore_errors=True)
        elif not any(locks.glob("*")):
            on_cluster.unlink()
    if not local:
        on_cluster.touch()
    _stay_alive()


def end_run(results: Path) -> None:
    """Delete finished jobs' checkpoints, and let the run exit without waiting for its timers.

    A job can't delete its own checkpoint: if it is killed while it exits, it is run again.
    """
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
    for folder in ("embeddings", "translation", "work/trials"):
        for path in (results / folder).rglob("*.checkpoint"):
            if path.with_suffix(".json").exists():
                path.unlink(missing_ok=True)


def arguments_for(
    step: Callable[..., None], settings: dict[str, Any], files: dict[str, dict[str, Any]]
) -> dict[str, Any]:
    """The settings, the inputs, and what else is offered and has a parameter, each as annotated."""
    annotations = get_type_hints(step, include_extras=True)
    values = {name: value for name, value in files["offered"].items() if name in annotations}
    for name, given in files["input"].items():
        paths = given if isinstance(given, list) else [given]
        if get_origin(annotations[name]) in (list, Sequence):
            values[name] = paths
        else:
            [values[name]] = paths or [None]
    values |= {name: value for name, value in settings.items() if name != "revision"}
    return {name: TypeAdapter(annotations[name]).validate_python(values[name]) for name in values}


def _start_log(path: Path) -> logging.Logger:
    """Log to the file and, since jobs share the terminal, to there under the job's name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    log = logging.getLogger("lexbridge")
    log.setLevel(logging.DEBUG)
    logging.raiseExceptions = False  # on a full disk, the step's own error says enough
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    terminal.setFormatter(
        logging.Formatter("[{job}] {message}", style="{", defaults={"job": path.stem})
    )
    log.addHandler(terminal)
    log.addHandler(logging.FileHandler(path, encoding="utf-8"))
    return log


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
