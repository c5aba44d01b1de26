"""Sentences with their references: joining several files' into rows, and storing them."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from lexbridge.atomic import write_text
from lexbridge.errors import LexbridgeError

RANGE = "<range>"  # stands for a verse whose text is part of the verse before it


class Segment(NamedTuple):
    """A sentence, and where a user finds it: a verse id, a row, a unit id or a line number."""

    ref: str
    text: str


class Row(NamedTuple):
    """A sentence in several languages. The text of a language that lacks it is empty."""

    ref: str
    texts: tuple[str, ...]


@dataclass
class Tally:
    """What became of a corpus's sentences. A reason reads on from its count: "3 marked fuzzy"."""

    used: int = 0  # rows with text in two languages or more
    repaired: int = 0  # pairs that were put back in step
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def reasons(self) -> str:
        """What was left out, for a message. Empty if nothing was."""
        return ", ".join(f"{count:,} {reason}" for reason, count in (+self.left_out).items())


def write_segments(path: Path, segments: Mapping[str, str]) -> None:
    """Write a reference, a tab and the text on each line."""
    write_text(path, "".join(f"{ref}\t{text}\n" for ref, text in segments.items()))


def read_segments(path: Path, *, ranges: bool = False) -> dict[str, str]:
    """A verse inside a range has no text or, with `ranges`, has RANGE."""
    content = path.read_text("utf-8")
    lines = (content if ranges else content.replace(f"\t{RANGE}\n", "\t\n")).split("\n")[:-1]
    return dict(line.split("\t") for line in lines)


def read_tokens(path: Path) -> dict[str, list[str]]:
    return {
        ref: list(map(sys.intern, text.split(" "))) for ref, text in read_segments(path).items()
    }


def joined_text(texts: Sequence[str]) -> str:
    """The text of a range of verses."""
    return " ".join(text for text in texts if text and text != RANGE)


class Record(NamedTuple):
    """A row on its way through the join."""

    ref: str
    texts: tuple[str, ...]
    key: str  # the same in every file that has this sentence, and only once in each
    reason: str = ""  # why a text was left out, if one was


class RecordStream(NamedTuple):
    """A file that holds some of a corpus's languages."""

    name: str  # for messages
    width: int  # the number of texts in each record
    records: Iterable[Record]


def join_by_position(streams: Sequence[RecordStream]) -> Iterator[Record]:
    """Put the nth records together, as a stream. Only empty records may trail in a longer file."""
    if len(streams) == 1:
        yield from streams[0].records
        return
    iterators = [iter(stream.records) for stream in streams]
    counts = [0] * len(streams)
    for records in zip_longest(*iterators):
        counts = [count + bool(record) for count, record in zip(counts, records, strict=True)]
        if all(records):
            yield _together(records, streams)
        elif any(text.strip() for record in records if record for text in record.texts):
            totals = (n + sum(1 for _ in rest) for n, rest in zip(counts, iterators, strict=True))
            raise unequal_lengths(zip((stream.name for stream in streams), totals, strict=True))


def join_by_key(streams: Sequence[RecordStream]) -> Iterator[Record]:
    """Put records with one key together, in the order met, but with no range of verses torn."""
    found: dict[str, list[Record | None]] = defaultdict(lambda: [None] * len(streams))
    continues: dict[str, str] = {}  # for a key inside a range, the key before it
    for place, stream in enumerate(streams):
        previous = None
        for record in stream.records:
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
        yield _together(found[key], streams)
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
        "sentence. If they are a document and its translation, `lexbridge bitext` pairs their "
        "sentences."
    )


def _together(records: Sequence[Record | None], streams: Sequence[RecordStream]) -> Record:
    present = [record for record in records if record]
    texts = (
        record.texts if record else ("",) * stream.width
        for record, stream in zip(records, streams, strict=True)
    )
    reason = max(record.reason for record in present)
    return Record(present[0].ref, tuple(chain.from_iterable(texts)), present[0].key, reason)


def stored_lines(path: Path) -> Iterator[str]:
    """The lines of a file that a step wrote, as a stream."""
    with path.open(encoding="utf-8", newline="\n") as file:
        yield from (line[:-1] for line in file)


def stored_tokens(paths: Iterable[Path]) -> Iterator[list[str]]:
    return (line.split() for path in paths for line in stored_lines(path))
