"""Telling a live run from a dead one, by a lock that the kernel frees when its holders die."""

import fcntl
import os
import shutil
from contextlib import suppress
from pathlib import Path

_STATE = Path(".snakemake")
_ALIVE = _STATE / "alive"


def stay_alive() -> None:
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
    stay_alive()
