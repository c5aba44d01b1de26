"""A file whose untranslated segments are filled with drafts, and which otherwise stays as it is.

Plain text is here. PO and XLIFF each have a module.
"""

import codecs
import logging
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import AnyStr, NamedTuple, Protocol

from lexbridge.corpus.codes import Pair
from lexbridge.errors import LexbridgeError
from lexbridge.formats.sources import Source

log = logging.getLogger(__name__)

LARGEST_FILE = 256 << 20  # bytes
_BYTE_ORDERS = {codecs.BOM_UTF16_LE: "UTF-16-LE", codecs.BOM_UTF16_BE: "UTF-16-BE"}


class InlineCode(NamedTuple):
    """A span of its segment's text, which must come back exactly, and once."""

    start: int
    end: int
    partner: int | None = None  # of two codes that enclose words, the other's index
    is_break: bool = False  # it ends a line or a block, so no sentence runs across it


class Blank(NamedTuple):
    """A text that awaits its translation."""

    ref: str
    text: str
    codes: tuple[InlineCode, ...] = ()  # in the order of the text


@dataclass(frozen=True)
class Draft:
    ref: str  # the number of a line, the line of a msgid, or the id of a unit
    source: str
    text: str
    confidence: float  # from 0 to 1
    failed: tuple[str, ...]  # names of the failed checks


Translate = Callable[[Sequence[Blank]], list[Draft]]


class Fillable(Protocol):
    languages: Pair  # those that the file declares. Either may be empty
    likely_languages: Pair  # those that its name or its format suggests

    def fill(self, translate: Translate, target: str) -> tuple[bytes, list[Draft]]:
        """The new content, and the drafts in it. `target` is their language, if that is known."""


class PlainText:
    """Each line is a segment."""

    languages = likely_languages = "", ""

    def __init__(self, source: Source) -> None:
        self._source, self._lines = source, list(source.lines())

    def fill(self, translate: Translate, target: str) -> tuple[bytes, list[Draft]]:
        content = self._source.read_whole(LARGEST_FILE)
        encoding = exact_encoding(content, self._source.encoding or "UTF-8")
        text = content.decode(encoding)
        ends = re.findall(r"\r*\n|\r+\Z" if "\n" in text else r"\r", text)
        drafts = translate([Blank(str(n), line) for n, line in enumerate(self._lines, 1)])
        lines = (draft.text + end for draft, end in zip(drafts, [*ends, ""], strict=False))
        text = "\ufeff" * text.startswith("\ufeff") + "".join(lines)
        return text.encode(fitting_encoding(drafts, encoding, self._source)), drafts


def exact_encoding(content: bytes, encoding: str) -> str:
    """The name under which the content keeps its byte order, and its mark of that."""
    name = codecs.lookup(encoding).name
    if name == "utf-16":
        return _BYTE_ORDERS.get(content[:2], encoding)
    return "UTF-8" if name == "utf-8-sig" else encoding


def fitting_encoding(drafts: Iterable[Draft], encoding: str, source: Source) -> str:
    try:
        "".join(draft.text for draft in drafts).encode(encoding)
    except UnicodeError:
        log.warning(
            "%s is in %s, which can't hold the translation: writing UTF-8", source, encoding
        )
        return "UTF-8"
    return encoding


def unnamed_languages(source: Source) -> LexbridgeError:
    return LexbridgeError(f"Name the languages of {source}, with --from and --to.")


def failure_note(drafts: Iterable[Draft]) -> str:
    """For the reviewer of these drafts. It is empty if they passed every check."""
    names = dict.fromkeys(name for draft in drafts for name in draft.failed)
    return f"failed checks: {', '.join(names)}" if names else ""


def spliced(content: AnyStr, edits: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """Each edit replaces what is between its start and end. Those at one place stay in order."""
    parts: list[AnyStr] = []
    done = 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        parts += [content[done:start], new]
        done = end
    parts.append(content[done:])
    return content[:0].join(parts)
