"""Named arrays in a safetensors file, which can be read without running any code; their memory."""

import ctypes
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy

from lexbridge.atomic import replacing


def save_arrays(
    path: Path, arrays: Mapping[str, np.ndarray], metadata: dict[str, str] | None = None
) -> None:
    """Keep `metadata` to one entry: several are written in an order that changes between runs."""
    # safetensors writes an array's memory as it lies, which would scramble a transposed one.
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.numpy.save(contiguous, metadata))


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    return safetensors.numpy.load_file(path)


def release_memory() -> None:
    """Hand back what freed arrays took. glibc would keep it, where Python's objects can't go."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
