"""USFM, the markup of Paratext and other Bible editors: the text of each verse.

usfmtc says what kind each marker is. Its parser isn't used, since its time grows with the square
of a book's length: it takes minutes for a Bible that has attributes on its words.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NoReturn

from usfmtc.usfmparser import Grammar

from lexbridge.corpus.segments import RANGE
from lexbridge.errors import LexbridgeError
from lexbridge.formats import reading
from lexbridge.formats.paratext import project_of
from lexbridge.formats.source import Source, Unit
from lexbridge.formats.verses import Verse, in_english_numbering

_MOST_VERSES = 100_000
_MARKER = re.compile(r"\\\+?([cv](?=[0-9])|[A-Za-z][A-Za-z0-9_-]*|(?=\*))(?:(\*)|[ \t\n]?)")
_PLAIN_WORD = re.compile(r"\\(?<![A-Za-z0-9]\\)\+?w ([^\\|]*+)(?:\|[^\\]*+)?\\\+?w\*")
# A bar opens attributes only before a closing marker. Elsewhere it is typed for a danda.
_ATTRIBUTES = re.compile(r"\|[^\\|]*+(?=\\(?:\+?(?:w[agh]?|rb|jmp|ref|xt|k|tl|z[\w-]*))?\*)")
_NUMBERS = re.compile(
    r"\s*(\d{1,3})(?!\d)(?:[a-z]\b)?(?:[\u200e\u200f]?[-–,]\u200f?(\d{1,3})(?:[a-z]\b)?)*\.?"
)
_ESCAPE = re.compile(r"\\([\\|~/])|~|//")
_PERIPHERAL = re.compile(r"FRT|INT|BAK|OTH|CNC|GLO|TDX|NDX|XX[A-G]")
_HEADINGS = {"header", "introduction", "otherpara", "sectionpara", "title"}
# Spans that are no part of the verse: notes, figures, other numberings, references, pronunciation.
_ASIDES = {"footnote", "crossreference", "attribute"}
_ASIDE_MARKERS = {"fig", "rq", "fm", "efm", "pro", "ndx"}


def read(source: Source) -> Iterator[Unit]:
    """Yield each verse. Of a range, the first verse has the text, and the others have RANGE."""
    project = project_of(source)
    scanner = _Scanner(source)
    for line in replace(source, encoding=source.encoding or project.encoding).lines():
        scanner.feed(line + "\n")
    if not scanner.has_book:
        raise LexbridgeError(
            f"{source} is not USFM: it has no line like \\id MAT. Toolbox files aren't read: "
            "export their text as a table."
        )
    units = scanner.units()
    yield from in_english_numbering(units) if project.original_numbering else units


@cache
def _kind(marker: str) -> str:
    """What a marker does to the text that follows it."""
    category = Grammar.marker_categories.get(marker) or Grammar.marker_categories.get(
        marker.rstrip("0123456789-"), ""
    )
    if marker in ("id", "c", "v", "esb", "esbe"):
        return marker
    if marker in ("cp", "rem", "sts"):
        return "remark"
    if category in _ASIDES or marker in _ASIDE_MARKERS:
        return "aside"
    if marker in ("p1", "p2", "pb", "tr") or category in ("list", "cell"):
        return "paragraph"
    if category in _HEADINGS or marker in ("d", "qd", "periph"):
        return "heading"
    if category == "versepara":
        return "paragraph"
    return "milestone" if marker.endswith(("-s", "-e")) else "span"


class _Scanner:
    def __init__(self, source: Source) -> None:
        self.has_book = False
        self._source, self._line = source, 0
        self._verses: list[tuple[Verse, int, list[str]]] = []  # with a range's last number
        self._book, self._chapter = "", 0
        self._parts: list[str] | None = None  # of the verse that is open
        self._size = self._count = 0  # characters of that verse; verses so far
        self._in_heading = self._in_sidebar = False
        self._aside = ""  # the marker that opened it

    def feed(self, line: str) -> None:
        self._line += 1
        # Words with attributes are most of some files, so they take a short cut.
        line = _ATTRIBUTES.sub("", _PLAIN_WORD.sub(r"\1", line))
        text, *pieces = _MARKER.split(line)
        self._add(text)
        for marker, closes, text in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            if not closes:
                text = self._open(marker, text)
            elif marker == self._aside:
                self._aside = ""
            self._add(text)

    def _open(self, marker: str, text: str) -> str:
        """Act on a marker. Returns what is left of the text after it."""
        kind = _kind(marker)
        if kind in ("id", "c", "v"):
            self._aside, self._in_heading, self._in_sidebar = "", False, False
            return self._number(kind, text)
        if kind in ("heading", "paragraph"):
            self._aside, self._in_heading = "", kind == "heading"
            self._add(" ")
        elif kind == "aside":
            self._aside = self._aside or marker
        elif kind in ("esb", "esbe"):
            self._in_sidebar = kind == "esb"
        return "" if kind in ("remark", "milestone") else text

    def _number(self, kind: str, text: str) -> str:
        previous, self._parts = self._parts, None
        if kind == "id":
            self._book, self._chapter = text.strip()[:3].upper(), 0
            self.has_book |= bool(re.fullmatch(r"[A-Z1-6][A-Z0-9]{2}\b.*", text.strip(), re.I))
            return ""
        if not self.has_book or _PERIPHERAL.fullmatch(self._book):
            return ""
        if not (found := _NUMBERS.match(text)):
            self._refuse(f"\\{kind} must be followed by a number, not {text.strip()[:20]!r}")
        first, last = int(found[1]), int(found[2] or found[1])
        if kind == "c":
            self._chapter = first
            return ""
        verse = Verse(self._book, self._chapter or 1, first)  # a one-chapter book may lack its \c
        if previous is not None and self._continues(verse, found[0]):
            verse, earlier_last, self._parts = self._verses.pop()
            self._parts.append(" ")
            last = max(last, earlier_last)
        else:
            self._parts, self._size = [], 0
        self._count += 1 + max(0, last - first)
        if self._count > _MOST_VERSES:
            self._refuse(f"too large. A file may have at most {_MOST_VERSES:,} verses")
        self._verses.append((verse, last, self._parts))
        return text[found.end() :]

    def _continues(self, verse: Verse, number: str) -> bool:
        """Whether it is a later part of the verse before, as 3b is after 3a or after 2-3a."""
        earlier, last, _ = self._verses[-1]
        return earlier.number <= verse.number <= last and any(map(str.isalpha, number))

    def _add(self, text: str) -> None:
        if self._parts is None or self._aside or self._in_heading or self._in_sidebar:
            return
        self._size += max(len(text), 20)  # so that markers count too
        if self._size > reading.LONGEST_LINE:
            raise reading.too_large(f"{self._source}, line {self._line}", "verse")
        self._parts.append(text)

    def units(self) -> Iterator[Unit]:
        for verse, last, parts in self._verses:
            text = _ESCAPE.sub(lambda found: found[1] or " ", "".join(parts)).strip()
            yield Unit(str(verse), {"": text}, verse.key)
            for number in range(verse.number + 1, last + 1):
                later = verse._replace(number=number)
                yield Unit(str(later), {"": RANGE if text else ""}, later.key)

    def _refuse(self, cause: str) -> NoReturn:
        raise LexbridgeError(f"{self._source}, line {self._line}: {cause}.")
