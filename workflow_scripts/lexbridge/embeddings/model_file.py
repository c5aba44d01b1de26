"""A trained model on disk: each language's words, and its vectors, lexicons or both."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from lexbridge.atomic import replacing
from lexbridge.errors import LexbridgeError
from lexbridge.formats.vectors import Vectors

FORMAT_VERSION = 1


def save_model(
    path: Path, words: Mapping[str, list[str]], arrays: Mapping[str, np.ndarray]
) -> None:
    header = {"format": FORMAT_VERSION, "words": dict(words)}
    # One metadata entry only: safetensors writes several in an order that changes from run to run.
    metadata = {"lexbridge": json.dumps(header, ensure_ascii=False, sort_keys=True)}
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.numpy.save(arrays, metadata))


def named(group: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{group}/{name}": array for name, array in arrays.items()}


@contextmanager
def open_model(path: Path) -> Iterator[tuple[dict[str, list[str]], Any]]:
    """Yield each language's words, and the open safetensors file."""
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})["lexbridge"])
            if header["format"] > FORMAT_VERSION:
                raise LexbridgeError(
                    f"{path} was written by a newer lexbridge. Upgrade to read it."
                )
            yield header["words"], file
    except (SafetensorError, KeyError) as error:
        raise LexbridgeError(
            f"{path} is not a whole lexbridge model ({error}). Delete it to train it again."
        ) from error


def load_vectors(path: Path, language: str) -> Vectors:
    with open_model(path) as (words, file):
        vectors = Vectors(words[language], file.get_tensor(f"vectors/{language}"))
    if len(vectors.words) != len(vectors.matrix):
        raise LexbridgeError(
            f"{path} has {len(vectors.words)} words of `{language}` but {len(vectors.matrix)} "
            "vectors. Delete it to train it again."
        )
    return vectors
