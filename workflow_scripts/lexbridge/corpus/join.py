"""The one join: of files that each hold some languages of a corpus, into rows with all of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from lexbridge.corpus.segments import RANGE, joined_text
from lexbridge.errors import LexbridgeError


class Record(NamedTuple):
    """A row on its way through the join."""

    ref: str
    texts: tuple[str, ...]
    key: str  # the same in every file that has this sentence, and only once in each
    reason: str = ""  # why a text was left out, if one was


class Side(NamedTuple):
    name: str  # for messages
    width: int  # the number of texts in each record
    records: Iterable[Record]


def join_by_position(sides: Sequence[Side]) -> Iterator[Record]:
    """Put the nth records together, as a stream. Only empty records may trail in a longer file."""
    if len(sides) == 1:
        yield from sides[0].records
        return
    streams = [iter(side.records) for side in sides]
    counts = [0] * len(sides)
    for records in zip_longest(*streams):
        counts = [count + bool(record) for count, record in zip(counts, records, strict=True)]
        if all(records):
            yield _together(records, sides)
        elif any(text.strip() for record in records if record for text in record.texts):
            totals = (n + sum(1 for _ in rest) for n, rest in zip(counts, streams, strict=True))
            raise unequal_lengths(zip((side.name for side in sides), totals, strict=True))


def join_by_key(sides: Sequence[Side]) -> Iterator[Record]:
    """Put records with one key together, in the order met, but with no range of verses torn."""
    found: dict[str, list[Record | None]] = defaultdict(lambda: [None] * len(sides))
    continues: dict[str, str] = {}  # for a key inside a range, the key before it
    for place, side in enumerate(sides):
        previous = None
        for record in side.records:
            found[record.key][place] = record
            if RANGE in record.texts and previous is not None:
                continues.setdefault(record.key, previous)
            previous = record.key
    followers = defaultdict(list)
    for key, previous in continues.items():
        followers[previous].append(key)
    waiting = [key for key in reversed(found) if key not in continues]
    while waiting:
        key = waiting.pop()
        yield _together(found[key], sides)
        waiting.extend(reversed(followers.get(key, ())))


def ranges(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Group joined records, so that verses which any language has as one stay together."""
    group: list[Record] = []
    for record in records:
        if group and RANGE not in record.texts:
            yield group
            group = []
        group.append(record)
    if group:
        yield group


def merged(group: Sequence[Record]) -> Record:
    """One record with the texts of a range."""
    if len(group) == 1 and RANGE not in group[0].texts:
        return group[0]
    by_language = zip(*(record.texts for record in group), strict=True)
    return group[0]._replace(texts=tuple(map(joined_text, by_language)))


def unequal_lengths(counts: Iterable[tuple[str, int]]) -> LexbridgeError:
    found = " but ".join(f"{name} has {count:,}" for name, count in counts)
    return LexbridgeError(
        f"The files differ in their number of lines: {found}. Line n of each must be the same "
        "sentence."
    )


def _together(records: Sequence[Record | None], sides: Sequence[Side]) -> Record:
    present = [record for record in records if record]
    texts = (
        record.texts if record else ("",) * side.width
        for record, side in zip(records, sides, strict=True)
    )
    reason = max(record.reason for record in present)
    return Record(present[0].ref, tuple(chain.from_iterable(texts)), present[0].key, reason)
