"""Aligners in model files."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.emissions import Smoothing
from lexbridge.alignment.hmm import JUMPS
from lexbridge.alignment.stems import first_letters, stems_at
from lexbridge.corpus.codes import Pair
from lexbridge.embeddings.model_file import load_table, named, open_model, save_model, table_arrays
from lexbridge.errors import LexbridgeError

_FORMAT1_SMOOTHING = Smoothing(20.0, 5.0, 0.15, 0.15, class_prior=np.inf)


def save_aligners(path: Path, aligners: Mapping[Pair, Aligner]) -> None:
    arrays: dict[str, np.ndarray] = {}
    words: dict[str, list[str]] = {}
    for pair, aligner in aligners.items():
        words |= zip(pair, map(list, aligner.words), strict=True)
        parts = table_arrays(aligner.links) | named("priors", table_arrays(aligner.priors))
        parts |= {"jumps": aligner.jumps, "scores": aligner.scores}
        parts["smoothing"] = np.array(aligner.smoothing)
        for code, counts, stems in zip(pair, aligner.counts, aligner.stems, strict=True):
            starts = [word.lower().index(s) for word, s in zip(words[code], stems, strict=True)]
            parts |= {f"counts/{code}": counts, f"stem_starts/{code}": np.array(starts, np.uint8)}
        arrays |= named(f"aligners/{'-'.join(pair)}", parts)
    save_model(path, words, arrays)


def load_aligner(path: Path, pair: Pair) -> Aligner:
    """The aligner from the pair's first language to its second."""
    order = sorted(pair)
    group = f"aligners/{'-'.join(order)}"
    with open_model(path) as (words, file):

        def array(name: str) -> np.ndarray:
            return file.get_tensor(f"{group}/{name}")

        counts = tuple(array(f"counts/{code}") for code in order)
        shape = [len(words[code]) for code in order]
        if list(map(len, counts)) != shape or array("jumps").shape != (2, JUMPS):
            raise LexbridgeError(f"{path}: its words and its tables disagree. Train it again.")
        links = load_table(file, group, shape)
        common = [words[code] for code in order], links, counts, array("jumps")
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
    return aligner if list(pair) == order else aligner.reversed()
