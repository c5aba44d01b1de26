"""A translation model's shape and weights, as arrays and on disk."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from lexbridge.atomic import replacing
from lexbridge.errors import LexbridgeError

TABLES = ("source_table.weight", "target_table.weight")
OUTPUT_BIAS = "output_bias"
POSITIONS = 1024


@dataclass(frozen=True)
class Architecture:
    size: int
    feed_forward: int
    heads: int
    encoder_layers: int
    decoder_layers: int
    pre_norm: bool
    activation: str = "relu"
    scale_embeddings: bool = True


@dataclass(frozen=True)
class Weights:
    """`arrays` go by the names in `Transformer`. Any that are missing start at random."""

    architecture: Architecture
    arrays: dict[str, np.ndarray]

    def save(self, path: Path) -> None:
        metadata = {"architecture": json.dumps(asdict(self.architecture), sort_keys=True)}
        arrays = {name: np.ascontiguousarray(a, np.float32) for name, a in self.arrays.items()}
        with replacing(path) as scratch:
            scratch.write_bytes(safetensors.numpy.save(arrays, metadata))

    @classmethod
    def load(cls, path: Path) -> Self:
        with _opened(path) as file:
            architecture = Architecture(**json.loads((file.metadata() or {})["architecture"]))
        return cls(architecture, safetensors.numpy.load_file(path))


def table_heights(path: Path) -> list[int]:
    with _opened(path) as file:
        return [file.get_slice(name).get_shape()[0] for name in TABLES]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with safe_open(path, "numpy") as file:
            yield file
    except (SafetensorError, KeyError) as error:
        raise LexbridgeError(f"{path} is not a whole translation model.") from error


def position_table(size: int) -> np.ndarray:
    """Sines in the first half of each row and cosines in the second, as in Marian."""
    angles = np.outer(np.arange(POSITIONS), 10000.0 ** (-np.arange(0, size, 2) / size))
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)
