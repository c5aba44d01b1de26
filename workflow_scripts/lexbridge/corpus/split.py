"""Drawing training and development verses, the same on every machine."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from lexbridge.errors import LexbridgeError


@dataclass(frozen=True)
class Split:
    """Verse ids."""

    train: list[str]
    dev: list[str]


def seeded_order(keys: Iterable[str], seed: int) -> list[str]:
    """Shuffle by a hash of each key, so that adding or removing keys moves no other."""
    return sorted(keys, key=lambda key: seeded_hash(key, seed))


def seeded_hash(key: object, seed: int) -> bytes:
    return hashlib.sha256(f"{seed}\0{key}".encode()).digest()


def split_verses(
    languages: Sequence[Collection[str]], *, train: int | None, dev: int, seed: int, partial: bool
) -> Split:
    """Split the verses that all `languages` have or, if `partial`, that any two have.

    Dev verses are those with the most languages, and never more than a fifth of the whole.
    A corpus too small for `train` trains on all the rest.
    """
    coverage = Counter(key for keys in languages for key in keys)
    needed = 2 if partial else len(languages)
    shared = seeded_order((key for key, count in coverage.items() if count >= needed), seed)
    if len(shared) < 5:
        raise LexbridgeError(
            f"The corpora share {len(shared)} sentences or verse ids, too few to train on. "
            "Check that they number them in the same way."
        )
    held_out = sorted(shared, key=lambda key: -coverage[key])[: min(dev, len(shared) // 5)]
    taken = set(held_out)
    return Split([key for key in shared if key not in taken][:train], held_out)
