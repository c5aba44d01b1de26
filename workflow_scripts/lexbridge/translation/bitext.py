"""Sentence pairs as ids: all the text that training a translation model reads."""

import logging
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

import numpy as np

from lexbridge.arrays import load_arrays, save_arrays
from lexbridge.corpus.sentences import EOS, Sentences
from lexbridge.errors import LexbridgeError

log = logging.getLogger(__name__)

ALIGNED_PAIRS = 50_000  # links and phrases come from at most this many

_LEAST_SIZE = 6  # tokens, since a small text may lack repeats that its language has
_MOST_SHARE = 0.01  # of the sentences may repeat an n-gram that is ruled out
_SAMPLE = 10_000  # sentences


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
                tokens = [*sentence, *end]
                ids[side].extend(tokens)
                lengths[side].append(len(tokens))
        source, target = (Sentences(np.array(ids[n]), np.array(lengths[n])) for n in (0, 1))
        return cls(source, target)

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
    save_arrays(path, arrays)


def load_bitexts(path: Path) -> dict[str, Bitext]:
    """`train`, `dev`, and perhaps `phrases`."""
    arrays = load_arrays(path)

    def side(key: str) -> Sentences:
        return Sentences(arrays[f"{key}/ids"], arrays[f"{key}/lengths"])

    parts = sorted({key.partition("/")[0] for key in arrays})
    return {part: Bitext(side(f"{part}/source"), side(f"{part}/target")) for part in parts}


def unrepeated_ngram_size(sentences: Sentences) -> int:
    """The least n such that next to no sentence has the same n-gram twice."""
    sample = sentences.take(np.arange(0, len(sentences), 1 + len(sentences) // _SAMPLE))
    repeating = [tuple(ids.tolist()) for ids in sample.split()]
    for size in count(_LEAST_SIZE):
        repeating = [ids for ids in repeating if _has_repeat(ids, size)]
        if len(repeating) <= _MOST_SHARE * len(sample):
            break
    return size


def _has_repeat(ids: tuple[int, ...], size: int) -> bool:
    ngrams = [ids[start : start + size] for start in range(len(ids) - size + 1)]
    return len(set(ngrams)) < len(ngrams)


def check_lengths(train: Bitext, dev: Bitext, skipped: int, max_tokens: int) -> None:
    """`skipped` training pairs were longer than `max_tokens`."""
    advice = "Raise `translation.max_tokens`."
    if not len(train) or not len(dev):
        raise LexbridgeError(f"No pair has at most {max_tokens} tokens. {advice}")
    log.info("%d training pairs; skipped %d of over %d tokens", len(train), skipped, max_tokens)
    if skipped > len(train) / 10:
        log.warning(
            "%d pairs of over %d tokens are not trained on. %s", skipped, max_tokens, advice
        )
