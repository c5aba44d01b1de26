"""The record that a training step leaves of itself."""

import os
import resource
import sys
from pathlib import Path
from typing import Any

from lexbridge.atomic import write_json


def cpu_seconds() -> float:
    """Of this process, with its start-up and its children."""
    return round(sum(os.times()[:4]), 1)


def peak_mb() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # bytes on macOS, else KiB
    return round(peak / (2**20 if sys.platform == "darwin" else 2**10))


def finish(record: Path, threads: int, facts: dict[str, Any]) -> None:
    write_json(record, {"threads": threads, "peak_mb": peak_mb()} | facts)
