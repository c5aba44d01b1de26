"""A trained model, and its file: each language's words, and its vectors, lexicons or both."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors import SafetensorError, safe_open

from lexbridge.arrays import save_arrays
from lexbridge.atomic import write_json
from lexbridge.corpus.codes import Pair
from lexbridge.errors import LexbridgeError
from lexbridge.formats.vectors import Vectors

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FORMAT_VERSION = 1
_PARTS = ("data", "indices", "indptr")  # of a sparse table


@dataclass(frozen=True)
class Model:
    """What a method has learnt. One that ranks translations directly has `lexicons`."""

    words: Mapping[str, list[str]]  # by language
    vectors: Mapping[str, np.ndarray] = field(default_factory=dict)  # [words, size]
    lexicons: Mapping[Pair, "csr_array"] = field(default_factory=dict)  # [sources, targets]
    weights: Mapping[str, np.ndarray] = field(default_factory=dict)  # of its network
    record: dict[str, Any] = field(default_factory=dict)  # of its training

    @classmethod
    def load(cls, path: Path, record: Path | None = None) -> "Model":
        """Without the network's weights, which nothing reads after training."""
        vectors, lexicons = {}, {}
        with open_model(path) as (words, file):
            for group, name, *part in (key.split("/") for key in file.keys()):  # noqa: SIM118
                if group == "vectors":
                    vectors[name] = load_vectors(path, name).matrix
                elif group == "lexicons" and part == ["data"]:
                    source, target = name.split("-")
                    shape = [len(words[source]), len(words[target])]
                    lexicons[source, target] = load_table(file, f"{group}/{name}", shape)
        return cls(
            words, vectors, lexicons, record=json.loads(record.read_bytes()) if record else {}
        )

    def save(self, path: Path, record: Path | None = None) -> None:
        arrays = named("vectors", self.vectors) | named("weights", self.weights)
        for pair, table in self.lexicons.items():
            arrays |= named(f"lexicons/{'-'.join(pair)}", table_arrays(table))
        save_model(path, self.words, arrays)
        if record:
            write_json(record, self.record)

    def vectors_of(self, language: str) -> Vectors:
        return Vectors(self.words[language], self.vectors[language])


def save_model(
    path: Path, words: Mapping[str, list[str]], arrays: Mapping[str, np.ndarray]
) -> None:
    header = {"format": FORMAT_VERSION, "words": dict(words)}
    metadata = {"lexbridge": json.dumps(header, ensure_ascii=False, sort_keys=True)}
    save_arrays(path, arrays, metadata)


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


def load_lexicon(path: Path, pair: tuple[str, str]) -> "csr_array | None":
    """The model's own ranking, if it is more than vectors."""
    with open_model(path) as (words, file):
        group = f"lexicons/{'-'.join(pair)}"
        stored = f"{group}/data" in file.keys()  # noqa: SIM118 (the file is no mapping)
        return load_table(file, group, [len(words[code]) for code in pair]) if stored else None


def table_arrays(table: "csr_array") -> dict[str, np.ndarray]:
    return {name: getattr(table, name) for name in _PARTS}


def load_table(file: Any, group: str, shape: list[int]) -> "csr_array":
    from scipy.sparse import csr_array  # the machine that trains needs no SciPy

    parts = tuple(file.get_tensor(f"{group}/{name}") for name in _PARTS)
    try:
        table = csr_array(parts, tuple(shape))
        table.check_format()  # compiled code doesn't test its indices
    except ValueError as error:
        raise KeyError(f"{group}: {error}") from error  # which `open_model` explains
    return table
