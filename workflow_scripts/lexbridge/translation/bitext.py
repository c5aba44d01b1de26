"""Sentence pairs as ids: all the text that training a translation model reads."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy

from lexbridge.atomic import replacing
from lexbridge.corpus.sentences import EOS, Sentences

ALIGNED_PAIRS = 50_000  # links and phrases come from at most this many


@dataclass(frozen=True)
class Bitext:
    """Every sentence ends in its model's end token."""

    source: Sentences
    target: Sentences

    @classmethod
    def build(cls, pairs: Iterable[Sequence[Iterable[int]]], end: Sequence[int] = (EOS,)) -> Self:
        """`end` is appended to each sentence."""
        ids, lengths = (array("i"), array("i")), (array("q"), array("q"))
        for pair in pairs:
            for side, sentence in enumerate(pair):
                ids[side].extend(tokens := [*sentence, *end])
                lengths[side].append(len(tokens))
        return cls(
            *(Sentences(np.array(i), np.array(n)) for i, n in zip(ids, lengths, strict=True))
        )

    def __len__(self) -> int:
        return len(self.source)

    def take(self, rows: np.ndarray) -> "Bitext":
        return Bitext(self.source.take(rows), self.target.take(rows))


def save_bitexts(path: Path, **parts: Bitext) -> None:
    arrays = {
        f"{part}/{name}/{field}": getattr(side, field)
        for part, bitext in parts.items()
        for name, side in vars(bitext).items()
        for field in ("ids", "lengths")
    }
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.numpy.save(arrays))


def load_bitexts(path: Path) -> dict[str, Bitext]:
    """`train`, `dev`, and perhaps `phrases`."""
    arrays = safetensors.numpy.load_file(path)

    def side(key: str) -> Sentences:
        return Sentences(arrays[f"{key}/ids"], arrays[f"{key}/lengths"])

    parts = sorted({key.partition("/")[0] for key in arrays})
    return {part: Bitext(side(f"{part}/source"), side(f"{part}/target")) for part in parts}
