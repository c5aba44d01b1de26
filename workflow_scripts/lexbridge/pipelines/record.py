"""The record that a stage leaves of what it cost."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from lexbridge.atomic import write_json

_start = ContextVar("start", default=0.0)


@contextmanager
def stopwatch() -> Iterator[None]:
    """Count `cpu_seconds` from here, for a stage that has no process of its own."""
    token = _start.set(sum(os.times()[:4]))
    try:
        yield
    finally:
        _start.reset(token)


def cpu_seconds() -> float:
    """Of this stage and its children. In a workflow job that includes the start-up."""
    return round(sum(os.times()[:4]) - _start.get(), 1)


def peak_mb() -> int | None:
    """Of this process alone, on the systems that report it."""
    # On Linux, ru_maxrss starts at the size of the parent, such as Snakemake. VmHWM starts afresh.
    status = Path("/proc/self/status")
    if status.exists() and (found := re.search(rb"VmHWM:\s*(\d+) kB", status.read_bytes())):
        return round(int(found[1]) / 2**10)
    try:
        import resource
    except ImportError:
        return None
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # bytes on macOS, else KiB
    return round(peak / (2**20 if sys.platform == "darwin" else 2**10))


def finish(record: Path, threads: int, facts: dict[str, Any]) -> None:
    write_json(record, {"threads": threads, "peak_mb": peak_mb()} | facts)
