"""Drawing training and development sentences, the same on every machine."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from lexbridge.corpus.segments import joined_text, read_segments
from lexbridge.errors import LexbridgeError
from lexbridge.settings.corpus import Splitting


@dataclass(frozen=True)
class Split:
    """References of sentences."""

    train: list[str]
    dev: list[str]
    # For the first verse of each range that some language has as one text: all its verses.
    ranges: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_bytes()))

    def read(self, path: Path) -> dict[str, str]:
        """One language's sentences or tokens, with each range's under its first verse."""
        texts = read_segments(path)
        for first, refs in self.ranges.items():
            texts[first] = joined_text([texts.get(ref, "") for ref in refs])
            for ref in refs[1:]:
                texts.pop(ref, None)
        return texts


def seeded_order(keys: Iterable[str], seed: int) -> list[str]:
    """Shuffle by a hash of each key, so that adding or removing keys moves no other."""
    return sorted(keys, key=lambda key: seeded_hash(key, seed))


def seeded_hash(key: object, seed: int) -> bytes:
    return hashlib.sha256(f"{seed}\0{key}".encode()).digest()


def draw_split(
    languages: Sequence[Collection[str]], settings: Splitting, seed: int, *, partial: bool
) -> Split:
    """Split the references that all `languages` have or, if `partial`, that any two have.

    Dev sentences are those with the most languages, and never more than a fifth of the whole.
    A corpus too small for `train` trains on all the rest.
    """
    coverage = Counter(ref for refs in languages for ref in refs)
    needed = 2 if partial else len(languages)
    shared = seeded_order((ref for ref, count in coverage.items() if count >= needed), seed)
    if len(shared) < 5:
        raise LexbridgeError(
            f"The corpora share {len(shared)} sentences or verse ids, too few to train on. "
            "Check that they number them in the same way."
        )
    held_out = sorted(shared, key=lambda ref: -coverage[ref])[: min(settings.dev, len(shared) // 5)]
    taken = set(held_out)
    train = [ref for ref in shared if ref not in taken][: settings.train]
    return Split(train + held_out if settings.train_on_dev else train, held_out)
