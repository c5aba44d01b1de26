"""Plain text, with a sentence on each line; and eBible's files, where a line is a fixed verse."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from lexbridge.corpus.segments import RANGE
from lexbridge.errors import LexbridgeError
from lexbridge.formats.source import Source, Unit
from lexbridge.formats.verses import Verse, ebible_verses, in_english_numbering

EBIBLE_LINES = 41_899


def read(source: Source) -> Iterator[Unit]:
    for number, line in enumerate(source.lines(), 1):
        yield Unit(str(number), {"": RANGE if line.strip() == RANGE else line})


def is_ebible(source: Source) -> bool:
    """Whether it has a line for each verse. No Bible has every book, so many must be empty."""
    filled = [bool(line.strip()) for line in islice(source.lines(), EBIBLE_LINES + 1)]
    return len(filled) == EBIBLE_LINES and filled.count(False) > 1000


def read_ebible(source: Source) -> Iterator[Unit]:
    """The file may stop at the end of any book, as it does when its empty last lines are cut."""
    verses = _listed_verses(source) or list(ebible_verses())
    lines = list(islice(read(source), 2 * len(verses)))
    count = len(lines)
    if any(line.texts[""].strip() for line in lines[len(verses) :]) or (
        count < len(verses) and verses[count - 1].book == verses[count].book
    ):
        raise LexbridgeError(
            f"{source} has no verse numbers, so it can't be joined to a Bible. It would need "
            f"eBible's layout, with a line for each of the {len(verses):,} verses in vref.txt."
        )
    yield from in_english_numbering(
        Unit(str(verse), line.texts, verse.key)
        for verse, line in zip(verses, lines, strict=False)
        if line.texts[""].strip()
    )


def _listed_verses(source: Source) -> list[Verse]:
    """Those of a vref.txt beside the file, which a part of the corpus may have of its own."""
    listing = replace(source, path=source.path.with_name("vref.txt"), encoding=None, shown=None)
    if source.member or not listing.path.is_file():
        return []
    found = (re.fullmatch(r"(\w{3}) (\d{1,3}):(\d{1,3})", ref.strip()) for ref in listing.lines())
    return [Verse(ref[1], int(ref[2]), int(ref[3])) for ref in found if ref]
