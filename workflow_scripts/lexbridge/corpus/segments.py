"""Sentences with their references, and the files in which stages hand them on."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lexbridge.atomic import write_text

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
