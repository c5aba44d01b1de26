"""Aligners and sparse tables in model files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.aligner import Aligner
from lexbridge.embeddings.model_file import named, open_model, save_model
from lexbridge.errors import LexbridgeError

Pair = tuple[str, str]

_PARTS = ("data", "indices", "indptr")


def save_aligners(
    path: Path, words: Mapping[str, list[str]], aligners: Mapping[Pair, Aligner]
) -> None:
    arrays: dict[str, np.ndarray] = {}
    for pair, aligner in aligners.items():
        counts = named("counts", dict(zip(pair, aligner.counts, strict=True)))
        arrays |= named(
            f"aligners/{'-'.join(pair)}",
            table_arrays(aligner.links) | counts | {"jumps": aligner.jumps},
        )
    save_model(path, words, arrays)


def load_aligner(path: Path, pair: Pair) -> tuple[Aligner, list[list[str]]]:
    """The aligner from the pair's first language to its second, and their words."""
    order = sorted(pair)
    group = f"aligners/{'-'.join(order)}"
    with open_model(path) as (words, file):
        counts = tuple(file.get_tensor(f"{group}/counts/{code}") for code in order)
        if list(map(len, counts)) != [len(words[code]) for code in order]:
            raise LexbridgeError(f"{path}: its words and its tables disagree. Train it again.")
        links = load_table(file, group, list(map(len, counts)))
        aligner = Aligner(links, counts, file.get_tensor(f"{group}/jumps"))
    return aligner if list(pair) == order else aligner.reversed(), [words[code] for code in pair]


def table_arrays(table: csr_array) -> dict[str, np.ndarray]:
    return {name: getattr(table, name) for name in _PARTS}


def load_table(file: Any, group: str, shape: list[int]) -> csr_array:
    return csr_array(tuple(file.get_tensor(f"{group}/{name}") for name in _PARTS), tuple(shape))
