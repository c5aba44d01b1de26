"""Bible XML, in the layout of Christodoulopoulos and Steedman's corpus."""

from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat

from lexbridge.errors import LexbridgeError
from lexbridge.formats.reading import clean, open_bytes


@dataclass(frozen=True)
class Bible:
    """The text of each verse by id, and counts of the segments that gave no verse."""

    verses: dict[str, str]
    empty: int
    repeated: int


def read_bible(path: Path, member: str | None = None) -> Bible:
    """Read each `<seg type="verse">`. Of several texts with one id, the first is kept."""
    segments = [(key, clean("".join(parts))) for key, parts in _VerseParser(path).parse(member)]
    filled = [(key, text) for key, text in segments if text]
    verses: dict[str, str] = {}
    for key, text in filled:
        verses.setdefault(key, text)
    if not verses:
        raise LexbridgeError(
            f'{path} has no verses: expected elements like <seg id="b.GEN.1.1" type="verse">.'
        )
    return Bible(verses, empty=len(segments) - len(filled), repeated=len(filled) - len(verses))


class _VerseParser:
    """Collects the id and the text pieces of each verse, those of its child tags included."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._segments: list[tuple[str, list[str]]] = []
        self._depth = 0  # of open tags, counted from the verse; 0 outside a verse
        self._parser = expat.ParserCreate(namespace_separator=" ")
        self._parser.StartElementHandler = self._open
        self._parser.EndElementHandler = self._close
        self._parser.CharacterDataHandler = self._text
        self._parser.EntityDeclHandler = self._entity

    def parse(self, member: str | None) -> list[tuple[str, list[str]]]:
        try:
            with open_bytes(self._path, member) as stream:
                self._parser.ParseFile(stream)
        except (expat.ExpatError, ValueError, LookupError) as error:
            self._refuse(f"not readable as XML ({error}). Check that it is whole and in UTF-8")
        return self._segments

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        if self._depth:
            self._depth += 1
        elif tag.rpartition(" ")[2] == "seg" and attributes.get("type", "verse").strip() == "verse":
            key = clean(attributes.get("id", ""))
            if not key:
                self._refuse("this verse has no id, so it can't be joined to its translations")
            self._segments.append((key, []))
            self._depth = 1

    def _close(self, _tag: str) -> None:
        self._depth = max(0, self._depth - 1)

    def _text(self, text: str) -> None:
        if self._depth:
            self._segments[-1][1].append(text)

    def _entity(self, name: str, *_details: object) -> None:
        self._refuse(f"entities can expand without bound. Replace &{name}; by its text")

    def _refuse(self, cause: str) -> NoReturn:
        raise LexbridgeError(f"{self._path}, line {self._parser.CurrentLineNumber}: {cause}.")
