"""Aligners and sparse tables in model files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.emissions import Smoothing
from lexbridge.alignment.hmm import JUMPS
from lexbridge.alignment.stems import first_letters, stems_at
from lexbridge.corpus.codes import Pair
from lexbridge.embeddings.model_file import named, open_model, save_model
from lexbridge.errors import LexbridgeError

_PARTS = ("data", "indices", "indptr")
_FORMAT1_SMOOTHING = Smoothing(20.0, 5.0, 0.15, 0.15, class_prior=np.inf)


def save_aligners(
    path: Path, words: Mapping[str, list[str]], aligners: Mapping[Pair, Aligner]
) -> None:
    arrays: dict[str, np.ndarray] = {}
    for pair, aligner in aligners.items():
        parts = table_arrays(aligner.links) | named("priors", table_arrays(aligner.priors))
        parts |= {"jumps": aligner.jumps, "scores": aligner.scores}
        parts["smoothing"] = np.array(aligner.smoothing)
        for code, counts, stems in zip(pair, aligner.counts, aligner.stems, strict=True):
            starts = [word.lower().index(s) for word, s in zip(words[code], stems, strict=True)]
            parts |= {f"counts/{code}": counts, f"stem_starts/{code}": np.array(starts, np.uint8)}
        arrays |= named(f"aligners/{'-'.join(pair)}", parts)
    save_model(path, words, arrays)


def load_aligner(path: Path, pair: Pair) -> tuple[Aligner, list[list[str]]]:
    """The aligner from the pair's first language to its second, and their words."""
    order = sorted(pair)
    group = f"aligners/{'-'.join(order)}"
    with open_model(path) as (words, file):

        def array(name: str) -> np.ndarray:
            return file.get_tensor(f"{group}/{name}")

        counts = tuple(array(f"counts/{code}") for code in order)
        shape = [len(words[code]) for code in order]
        if list(map(len, counts)) != shape or array("jumps").shape != (2, JUMPS):
            raise LexbridgeError(f"{path}: its words and its tables disagree. Train it again.")
        common = load_table(file, group, shape), counts, array("jumps")
        if f"{group}/smoothing" in file.keys():  # noqa: SIM118 (the file is no mapping)
            stems = tuple(stems_at(words[code], array(f"stem_starts/{code}")) for code in order)
            priors = load_table(file, f"{group}/priors", shape)
            smoothing = Smoothing(*array("smoothing").tolist())
            aligner = Aligner(*common, stems, priors, array("scores"), smoothing)
        else:  # from a lexicon folder of format 1, whose links stay as they were
            stems = tuple(first_letters(words[code]) for code in order)
            priors = csr_array(tuple(shape), dtype=np.float32)
            aligner = Aligner(
                *common, stems, priors, np.zeros(0), _FORMAT1_SMOOTHING, classified=False
            )
    return aligner if list(pair) == order else aligner.reversed(), [words[code] for code in pair]


def table_arrays(table: csr_array) -> dict[str, np.ndarray]:
    return {name: getattr(table, name) for name in _PARTS}


def load_table(file: Any, group: str, shape: list[int]) -> csr_array:
    parts = tuple(file.get_tensor(f"{group}/{name}") for name in _PARTS)
    try:
        table = csr_array(parts, tuple(shape))
        table.check_format()  # compiled code doesn't test its indices
    except ValueError as error:
        raise KeyError(f"{group}: {error}") from error  # which `open_model` explains
    return table
