"""A trained model on disk: each language's words and vectors, and the method's other weights."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from lexbridge.atomic import replacing
from lexbridge.errors import LexbridgeError
from lexbridge.text.vectors import Vectors

FORMAT_VERSION = 1


def save_model(
    path: Path, vectors: Mapping[str, Vectors], weights: Mapping[str, np.ndarray]
) -> None:
    arrays = {f"weights/{name}": array for name, array in weights.items()}
    arrays |= {f"vectors/{language}": own.matrix for language, own in vectors.items()}
    header = {"format": FORMAT_VERSION, "words": {code: own.words for code, own in vectors.items()}}
    # One metadata entry only: safetensors writes several in an order that changes from run to run.
    metadata = {"lexbridge": json.dumps(header, ensure_ascii=False, sort_keys=True)}
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.numpy.save(arrays, metadata))


def load_vectors(path: Path, language: str) -> Vectors:
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})["lexbridge"])
            if header["format"] > FORMAT_VERSION:
                raise LexbridgeError(
                    f"{path} was written by a newer lexbridge. Upgrade to read it."
                )
            vectors = Vectors(header["words"][language], file.get_tensor(f"vectors/{language}"))
    except (SafetensorError, KeyError) as error:
        raise LexbridgeError(
            f"{path} is not a whole lexbridge model of `{language}`. Delete it to train it again."
        ) from error
    if len(vectors.words) != len(vectors.matrix):
        raise LexbridgeError(
            f"{path} has {len(vectors.words)} words of `{language}` but {len(vectors.matrix)} "
            "vectors. Delete it to train it again."
        )
    return vectors
