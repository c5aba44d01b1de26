"""Bibles in XML, in eBible's layout of a line for each verse, and in USFM as Paratext keeps it.

The XML is that of Christodoulopoulos and Steedman's corpus.

usfmtc says what kind each USFM marker is. Its parser isn't used, since its time grows with the
square of a book's length: it takes minutes for a Bible that has attributes on its words.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice, pairwise
from xml.etree.ElementTree import Element

from lexbridge.corpus.segments import RANGE
from lexbridge.errors import LexbridgeError
from lexbridge.formats import sources
from lexbridge.formats.sources import Source, Unit, clean, read_plain
from lexbridge.formats.verses import (
    BOOKS,
    ENG,
    ORG,
    SLIP,
    Numbering,
    Verse,
    book_code,
    ebible_verses,
    in_english_numbering,
    parse_key,
    read_mappings,
)
from lexbridge.formats.xml import read_elements

SETTINGS = "Settings.xml"

_VERSIFICATIONS = {"1": ORG, "2": "lxx", "3": "vul", "4": ENG, "5": "rsc", "6": "rso"}
_EBIBLE_LINES = 41_899
_MOST_VERSES = 100_000
_MARKER = re.compile(r"\\\+?([cv](?=[0-9])|[A-Za-z][A-Za-z0-9_-]*|(?=\*))(?:(\*)|[ \t\n]?)")
_PLAIN_WORD = re.compile(r"\\(?<![A-Za-z0-9]\\)\+?w ([^\\|]*+)(?:\|[^\\]*+)?\\\+?w\*")
_ATTRIBUTE = r'[\w-]++\s*+=\s*+["“”][^"“”]*+["“”]'
_WITH_DEFAULT_ATTRIBUTE = r"w[agh]?|rb|jmp|ref|xt|k|tl|z[\w-]*"
# A bar is also typed for a danda, so it opens attributes only in these three ways.
_ATTRIBUTES = re.compile(
    rf"\|[^\\|]*+(?=\\(?:\+?(?:{_WITH_DEFAULT_ATTRIBUTE}))?\*)"  # up to a closer that expects them
    rf"|\|(?:[\s,]*+{_ATTRIBUTE})++"  # by name, whether the marker is closed or not
    r"|(?<=\w)\|\w[^\\|]*+(?=\\\+?\w+\*)"  # between two letters, up to any closer
)
# The end of a line whose number or attributes go on in the next.
_UNFINISHED = re.compile(rf"(?:\\[cv]|\|(?:\s*+{_ATTRIBUTE})++)\s*+$")
_NUMBERS = re.compile(
    r"\s*(\d{1,3})(?!\d)(?:[a-z]\b)?(?:[\u200e\u200f]?[-–,]\u200f?(\d{1,3})(?:[a-z]\b)?)*\.?"
)
_ESCAPE = re.compile(r"\\([\\|~/])|~|//")
_PERIPHERAL = re.compile(r"FRT|INT|BAK|OTH|CNC|GLO|TDX|NDX|XX[A-G]")
_HEADINGS = {"header", "introduction", "otherpara", "sectionpara", "title"}
_NOTES = {"footnote", "footnotechar", "crossreference", "crossreferencechar"}
_CALLER = re.compile(r"\s*(?:[-+*?]|\S?\s*$)")
# Spans that are no part of the verse, with what each is taken to hold if it is never closed.
_ASIDES = {
    marker: re.compile(content)
    for markers, content in {
        "fm efm": r"\s*(?:[^\w\s]+|\d+|[a-z]\b)?",  # the caller of a note
        "va vp ca cat pro ndx": r"\s*\S*",  # another number, or a word
        "rq xt": r"(?:.*\d\)?)?",  # references
        "fig": r".*",
    }.items()
    for marker in markers.split()
}


@dataclass(frozen=True)
class Project:
    """What Settings.xml says about the files beside it. A lone file gets the defaults."""

    ending: str = ""  # of the names of its books' files
    encoding: str | None = None
    versification: str = ENG


def read_bible_xml(source: Source) -> Iterator[Unit]:
    """Yield each `<seg type="verse">`, with the text of its child tags."""
    yield from in_english_numbering(_xml_verses(source), Numbering())


def _xml_verses(source: Source) -> Iterator[Unit]:
    has_text = False
    for element, _, line in read_elements(source, {"seg"}):
        for seg in element.iter("seg"):
            if seg.get("type", "verse").strip() != "verse":
                continue
            if not (ref := clean(seg.get("id", ""))):
                raise LexbridgeError(
                    f"{source}, line {line}: this verse has no id, so it can't be joined to its "
                    "translations."
                )
            text, verse = _verse_text(seg).strip(), parse_key(ref)
            has_text |= bool(text)
            yield Unit(ref, {"": text}, verse.key if verse else ref)
            if seg is element:
                break
    if not has_text:
        raise LexbridgeError(
            f'{source} has no verses: expected elements like <seg id="b.GEN.1.1" type="verse">.'
        )


def _verse_text(element: Element) -> str:
    """The edges of lines and paragraphs separate words."""
    gap = " " if element.tag in ("lb", "br", "l", "p") else ""
    children = (_verse_text(child) + (child.tail or "") for child in element)
    return gap + (element.text or "") + "".join(children) + gap


def is_ebible(source: Source) -> bool:
    """Whether it has a line for each verse. No Bible has every book, so many must be empty."""
    filled = [bool(line.strip()) for line in islice(source.lines(), _EBIBLE_LINES + 1)]
    return len(filled) == _EBIBLE_LINES and filled.count(False) > 1000


def read_ebible(source: Source) -> Iterator[Unit]:
    """The file may stop at the end of any book, as it does when its empty last lines are cut."""
    verses = _listed_verses(source) or list(ebible_verses())
    lines = list(islice(read_plain(source), 2 * len(verses)))
    count = len(lines)
    if any(line.texts[""].strip() for line in lines[len(verses) :]) or (
        count < len(verses) and verses[count - 1].book == verses[count].book
    ):
        raise LexbridgeError(
            f"{source} has no verse numbers, so it can't be joined to a Bible. It would need "
            f"eBible's layout, with a line for each of the {len(verses):,} verses in vref.txt."
        )
    units = (
        Unit(str(verse), line.texts, verse.key)
        for verse, line in zip(verses, lines, strict=False)
        if line.texts[""].strip()
    )
    yield from in_english_numbering(units, Numbering(ORG))


def _listed_verses(source: Source) -> list[Verse]:
    """Those of a vref.txt beside the file, which a part of the corpus may have of its own."""
    listing = replace(source, path=source.path.with_name("vref.txt"), encoding=None, shown=None)
    if source.member or not listing.path.is_file():
        return []
    found = (re.fullmatch(r"(\w{3}) (\d{1,3}):(\d{1,3})", ref.strip()) for ref in listing.lines())
    return [Verse(ref[1], int(ref[2]), int(ref[3])) for ref in found if ref]


def read_usfm(source: Source) -> Iterator[Unit]:
    """Yield each verse. Of a range, the first verse has the text, and the others have RANGE."""
    settings = _beside(source, SETTINGS)
    project = read_project(settings) if settings else Project()
    scanner = _Scanner(source)
    unfinished, is_empty = "", True
    for line in replace(source, encoding=source.encoding or project.encoding).lines():
        scanner.line_number += 1
        is_empty &= not line.strip() or line.startswith("\\id ")
        line, unfinished = f"{unfinished}{line}\n", ""
        if len(line) < 10_000 and _UNFINISHED.search(line):
            unfinished = line
        else:
            scanner.feed(line)
    scanner.feed(unfinished)
    if is_empty:
        yield Unit(f"{source} has no text yet.", {"": ""}, SLIP)
    elif not scanner.is_usfm:
        raise LexbridgeError(
            f"{source} is not USFM: it has no line like \\id MAT. Toolbox files aren't read: "
            "export their text as a table."
        )
    yield from in_english_numbering(scanner.units(), _numbering_of(source, project))
    yield from (Unit(slip, {"": ""}, SLIP) for slip in scanner.slips)


def read_project(settings: Source) -> Project:
    elements = {
        found.element.tag: found.element for found in read_elements(settings, {"ScriptureText/*"})
    }
    values = {name: (element.text or "").strip() for name, element in elements.items()}
    naming = elements["Naming"].attrib if "Naming" in elements else {}
    code_page = values.get("Encoding", "")
    return Project(
        ending=naming.get("PostPart") or values.get("FileNamePostPart", ""),
        encoding=f"cp{code_page}" if code_page.isdecimal() and code_page != "65001" else None,
        versification=_VERSIFICATIONS.get(values.get("Versification", ""), ENG),
    )


def _numbering_of(book: Source, project: Project) -> Numbering:
    """The project's standard numbering, with that one's file and custom.vrs if they are there."""
    standard = _beside(book, f"{project.versification}.vrs")
    originals: dict[Verse, list[Verse]] = {}
    for file in filter(None, (standard, _beside(book, "custom.vrs"))):
        # Only comments may be other than ASCII, and old files have them in any code page.
        vrs = file.read_whole(sources.LONGEST_LINE).decode("ascii", "ignore")
        originals |= read_mappings(vrs.replace("\r", "\n"))
    return Numbering(project.versification, originals, is_complete=bool(standard))


def _beside(book: Source, name: str) -> Source | None:
    if book.member is None:
        path = book.path.with_name(name)
        return Source(path) if path.is_file() else None
    member = str(book.file.with_name(name))
    return replace(book, member=member) if book.archive and member in book.archive.names() else None


@cache
def _kind(marker: str) -> str:
    """What a marker does to the text that follows it."""
    from usfmtc.usfmparser import Grammar  # slow to import

    category = Grammar.marker_categories.get(marker) or Grammar.marker_categories.get(
        marker.rstrip("0123456789-"), ""
    )
    if marker in ("id", "c", "v", "cp", "esb", "esbe"):
        return marker
    if marker in _ASIDES:
        return "aside"
    if category in _NOTES:
        return "note_part" if category.endswith("char") else "note"
    if marker in ("p1", "p2", "pb", "tr") or category in ("list", "cell"):
        return "paragraph"
    if category in _HEADINGS or marker in ("d", "qd", "ipc", "periph", "rem"):
        return "heading"
    if category == "versepara":
        return "paragraph"
    if category == "milestone" or re.fullmatch(_WITH_DEFAULT_ATTRIBUTE, marker):
        return "attributed"
    return "span"


@dataclass
class _Passage:
    """The text after a verse marker."""

    verse: Verse  # its number is 0 if the marker has none
    last: int  # of its range
    line_number: int
    parts: list[str] = field(default_factory=list)

    def text(self) -> str:
        text = _ESCAPE.sub(lambda found: found[1] or " ", "".join(self.parts))
        return re.sub(r"[ \t\n]{2,}|[\t\n]", " ", text).strip()


class _Scanner:
    def __init__(self, source: Source) -> None:
        self.is_usfm = False  # once it has shown a book's code, or a numbered chapter or verse
        self.line_number = 0
        self.slips: list[str] = []
        self._source = source
        self._passages: list[_Passage] = []
        self._book: str | None = None  # empty for one whose verses are not read
        self._chapter: int | None = 1  # a one-chapter book may lack its \c
        self._parts: list[str] | None = None  # of the verse that is open
        self._size = self._count = 0  # characters of that verse; verses so far
        self._in_heading = self._in_sidebar = False
        self._note, self._note_line = "", 0  # the marker that opened it, and where
        self._asides: dict[str, int] = {}  # by open marker, its place in the verse's parts

    def feed(self, line: str) -> None:
        # Words with attributes are most of some files, so they take a short cut.
        line = _ATTRIBUTES.sub("", _PLAIN_WORD.sub(r"\1", line))
        text, *pieces = _MARKER.split(line)
        self._add(text)
        for marker, closes, text in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            if closes:
                self._close(marker)
            else:
                text = self._open(marker, text)
            self._add(text)

    def _open(self, marker: str, text: str) -> str:
        """Act on a marker. Returns what is left of the text after it."""
        kind = _kind(marker)
        if kind in ("id", "c", "v", "heading", "paragraph"):
            self._end_paragraph()
            self._in_heading = kind == "heading"
            self._add(" ")
        if kind in ("id", "c", "v"):
            self._in_sidebar = False
            return self._number(kind, text)
        if kind == "note" and marker == self._note and not _CALLER.match(text):
            self._note = ""  # a closer that lacks its star
            return f" {text}"
        if kind in ("note", "note_part") and not self._note:
            self._note, self._note_line = marker, self.line_number
        elif kind == "aside" and self._parts is not None:
            self._asides[marker] = len(self._parts)
            rest = _ASIDES[marker].sub("", text, count=1)
            return f" {rest}" if rest == text != "" else rest
        elif kind in ("esb", "esbe"):
            self._in_sidebar = kind == "esb"
        elif kind == "attributed":
            return re.sub(r"\|\S+", "", text, count=1)  # still there if it is never closed
        return "" if kind == "cp" else text

    def _close(self, marker: str) -> None:
        if marker == self._note or _kind(marker) == "note":
            self._note = ""
        elif marker in self._asides and self._parts is not None:
            del self._parts[self._asides.pop(marker) :]

    def _end_paragraph(self) -> None:
        if self._note and self._parts is not None:
            cause = f"\\{self._note} is never closed, so the rest of its paragraph is left out"
            self._slip(cause, self._note_line)
        self._note, self._asides = "", {}

    def _number(self, kind: str, text: str) -> str:
        previous, self._parts = self._parts, None
        if kind == "id":
            self._begin_book(text.strip())
            return ""
        found = _NUMBERS.match(text)
        if found and self._book is None:
            self._begin_book("")
        self.is_usfm |= bool(found)
        if not self._book:
            return ""
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if kind == "c":
            self._chapter = first if found else None
            if not found:
                self._slip("\\c has no number, so its chapter is left out", self.line_number)
        if kind == "c" or self._chapter is None:
            return ""
        verse = Verse(self._book, self._chapter or 1, first)
        if found and previous is not None and self._continues(verse, found[0]):
            self._passages[-1].last = max(last, self._passages[-1].last)
        else:
            self._passages.append(_Passage(verse, last, self.line_number))
            self._size = 0
        self._parts = self._passages[-1].parts
        self._count += 1 + max(0, last - first)
        if self._count > _MOST_VERSES:
            raise LexbridgeError(
                f"{self._source}, line {self.line_number}: too large. A file may have at most "
                f"{_MOST_VERSES:,} verses."
            )
        return text[found.end() :] if found else text

    def _begin_book(self, title: str) -> None:
        """If the title names no book, the file's name may, as in 42MRKabc.SFM."""
        in_name = re.match(r"(?:\d\d[-_ ]?)?(\w{3})", self._source.file.name.upper())
        book = book_code(title) or (in_name[1] if in_name and in_name[1] in BOOKS else "")
        if not book or not re.match(rf"{book}\b", title.upper()):
            outcome = f"it is read as {book}" if book else "its book is left out"
            self._slip(f"no \\id with a book's code, such as MAT, so {outcome}", self.line_number)
        self._book, self._chapter = "" if _PERIPHERAL.fullmatch(book) else book, 1
        self.is_usfm |= bool(book)

    def _continues(self, verse: Verse, number: str) -> bool:
        """Whether it is a later part of the verse before, as 3b is after 3a or after 2-3a."""
        earlier = self._passages[-1]
        is_within = earlier.verse.number <= verse.number <= earlier.last
        return is_within and any(map(str.isalpha, number))

    def _add(self, text: str) -> None:
        if self._parts is None or self._note or self._in_heading or self._in_sidebar:
            return
        self._size += max(len(text), 20)  # so that markers count too
        if self._size > sources.LONGEST_LINE:
            raise sources.too_large(f"{self._source}, line {self.line_number}", "verse")
        self._parts.append(text)

    def units(self) -> Iterator[Unit]:
        self._end_paragraph()
        edge = _Passage(Verse("", 0, 0), 0, 0)
        for (before, passage), (_, after) in pairwise(pairwise([edge, *self._passages, edge])):
            if not self._settle_number(before, passage, after):
                continue
            verse, text = passage.verse, passage.text()
            yield Unit(str(verse), {"": text}, verse.key)
            for number in range(verse.number + 1, passage.last + 1):
                later = verse._replace(number=number)
                yield Unit(str(later), {"": RANGE if text else ""}, later.key)

    def _settle_number(self, before: _Passage, passage: _Passage, after: _Passage) -> bool:
        """Whether its number is known. One that is missing or mistyped may show from its place."""
        verse = passage.verse
        expected = before.last + 1 if before.verse.in_chapter == verse.in_chapter else 1
        following = after.verse.number if after.verse.in_chapter == verse.in_chapter else None
        is_mistyped = verse.number == following and verse.number != expected
        if verse.number and not is_mistyped:
            return True
        cause = f"\\v {verse.number} comes twice" if verse.number else "\\v has no number"
        if following != expected + 1:
            self._slip(f"{cause}, so its text is left out", passage.line_number)
            return False
        passage.verse, passage.last = verse._replace(number=expected), expected
        self._slip(f"{cause}, so it is read as {passage.verse}", passage.line_number)
        return True

    def _slip(self, cause: str, line_number: int) -> None:
        if len(self.slips) < _MOST_VERSES:
            self.slips.append(f"{self._source}, line {line_number}: {cause}.")
