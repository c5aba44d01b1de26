"""XML as a stream of small trees, within limits; and the inline codes of TMX and XLIFF."""

import codecs
import html
import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from lexbridge.errors import LexbridgeError
from lexbridge.formats import reading
from lexbridge.formats.source import Source

_CHUNK = 1 << 18  # characters
_MOST_TAGS = 100_000  # in one segment
_DECLARED = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
# XML forbids these, raw or by number, but translation tools write them: most stand for a break.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONTROL_BY_NUMBER = re.compile(
    r"&#(?:x0{0,6}(?:[0-8bcef]|1[0-9a-f]|fff[ef])|0{0,6}(?:[0-8]|1[124-9]|2[0-9]|3[01]));", re.I
)

_PAIRED_CODES = {"bpt", "ept", "it", "bx", "ex", "sc", "ec"}
_LONE_CODES = {"ph", "ut", "x"}
_BREAK_TYPE = re.compile(r"\b(?:[lpc]b|br|tab|(?:line|soft|page)?-?break|newline|nbsp)\b", re.I)
_BREAK_CODE = re.compile(
    r"</?(?:\w+:)?(?:br|cr|ch|tab|p|div|li|td|th|tr|h\d|line-?break)\b"
    r"|\\(?:line|tab|par|page|cell)\b|\\[nrt](?![a-z])|&(?:nbsp|#160|#10|#13|#9);|\A\s+\Z",
    re.I,
)
_UNKNOWN_CODE = "\0"
_BETWEEN_WORDS = re.compile(r"(?<=[^\s\0(\[{“‘«'\"-])\0+(?=\w)")


class Found(NamedTuple):
    element: Element  # its tags have no prefixes
    ancestors: tuple[tuple[str, Mapping[str, str]], ...]  # names and attributes, from the root
    line: int


def read_elements(source: Source, wanted: Collection[str]) -> Iterator[Found]:
    """Yield the outermost elements that `wanted` names, as "name", "parent/name" or "parent/*"."""
    parser = _Parser(source, wanted)
    for chunk in _chunks(source):
        yield from parser.feed(chunk)
    yield from parser.feed("")


def declared_encoding(start: bytes) -> str:
    """What the first bytes of an XML file say that it is written in."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if unmarked := {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}.get(start[:2]):
        return unmarked
    declared = _DECLARED.match(start)
    # An editor that saves UTF-16 as UTF-8 leaves the declaration as it was.
    return declared[1].decode() if declared and b"16" not in declared[1] else "utf-8"


def _chunks(source: Source) -> Iterator[str]:
    with source.open() as stream:
        encoding = declared_encoding(stream.read(200))
    with source.open() as stream:
        text, line = reading.decoded(stream, str(source), encoding), 1
        while chunk := text.read(_CHUNK):
            if "&" in chunk[-12:]:  # so as not to cut a character's number in two
                chunk += text.read(12)
            if (place := reading.first_undecoded(chunk)) is not None:
                line += chunk.count("\n", 0, place)
                raise LexbridgeError(
                    f"{source}, line {line}: this is not {encoding.upper()} text. Save it as "
                    "UTF-8, or name its encoding in the <?xml ...?> line."
                )
            line += chunk.count("\n")
            yield _CONTROL_BY_NUMBER.sub(" ", _CONTROL.sub(" ", chunk))


class _Parser:
    """Builds a tree for each wanted element, and keeps nothing else."""

    def __init__(self, source: Source, wanted: Collection[str]) -> None:
        self._source, self._wanted = source, wanted
        self._found: list[Found] = []
        self._ancestors: list[tuple[str, Mapping[str, str]]] = []
        self._builder: TreeBuilder | None = None
        self._depth = self._tags = self._line = 0  # of the tree being built
        self._held = 0  # characters that were fed since anything was let go
        self._expat = expat.ParserCreate("utf-8")
        self._expat.buffer_text = True
        self._expat.StartElementHandler = self._open
        self._expat.EndElementHandler = self._close
        self._expat.CharacterDataHandler = self._text
        self._expat.EntityDeclHandler = self._entity
        self._expat.SkippedEntityHandler = lambda name, _: self._text(html.unescape(f"&{name};"))

    def feed(self, chunk: str) -> list[Found]:
        """An empty chunk ends the file."""
        self._held += len(chunk)
        try:
            self._expat.Parse(chunk.encode(), not chunk)
        except expat.ExpatError as error:
            self._refuse(
                f"not readable as XML ({expat.ErrorString(error.code)}, at column "
                f"{error.offset + 1}). Check that the file is whole, and that a & or < in its "
                "text is written as &amp; or &lt;"
            )
        if self._held > reading.LONGEST_LINE:
            line = self._line if self._builder else self._expat.CurrentLineNumber
            raise reading.too_large(f"{self._source}, line {line}", "segment")
        found, self._found = self._found, []
        return found

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if len(self._ancestors) + self._depth >= reading.DEEPEST_NESTING:
            self._refuse(f"tags are nested too deeply, over {reading.DEEPEST_NESTING} levels")
        if self._builder is None:
            self._held = 0
            parent = self._ancestors[-1][0] if self._ancestors else ""
            if name not in self._wanted and {f"{parent}/{name}", f"{parent}/*"}.isdisjoint(
                self._wanted
            ):
                self._ancestors.append((name, attributes))
                return
            self._builder, self._tags, self._line = TreeBuilder(), 0, self._expat.CurrentLineNumber
        self._depth += 1
        self._tags += 1
        if self._tags > _MOST_TAGS:
            self._refuse(f"too large. A segment may have at most {_MOST_TAGS:,} tags")
        self._builder.start(name, attributes)

    def _close(self, tag: str) -> None:
        if self._builder is None:
            self._ancestors.pop()
            return
        element = self._builder.end(tag.rpartition(":")[2])
        self._depth -= 1
        if not self._depth:
            self._found.append(Found(element, tuple(self._ancestors), self._line))
            self._builder, self._held = None, 0

    def _text(self, text: str) -> None:
        if self._builder is None:
            self._held = 0
        else:
            self._builder.data(text)

    def _entity(self, name: str, *_details: object) -> None:
        self._refuse(f"entities can expand without bound. Replace &{name}; by its text")

    def _refuse(self, cause: str) -> NoReturn:
        raise LexbridgeError(f"{self._source}, line {self._expat.CurrentLineNumber}: {cause}.")


def inline_text(segment: Element) -> str:
    """A segment's text, without the codes that stand for the original's formatting.

    A code for a break or a tab is a space. So is one that stands alone before a word and doesn't
    say what it is.
    """
    if not len(segment):
        return segment.text or ""
    if _UNKNOWN_CODE not in (text := _content(segment)):
        return text
    return _BETWEEN_WORDS.sub(" ", text).replace(_UNKNOWN_CODE, "")


def _content(element: Element) -> str:
    return (element.text or "") + "".join(_inline(child) + (child.tail or "") for child in element)


def _inline(element: Element) -> str:
    if element.tag == "cp":  # a character that XML forbids
        return " "
    if element.get("mtype") == "x-sdl-deleted":  # a tracked change
        return ""
    if element.tag not in _PAIRED_CODES and element.tag not in _LONE_CODES:
        return _content(element)
    get = element.attrib.get
    kind = get("ctype") or get("subType") or get("type", "")
    code = (element.text or "") + (get("equiv-text") or get("equiv") or get("disp", ""))
    return _in_place_of(kind[:100], code[:1000], element.tag in _LONE_CODES)


@lru_cache(maxsize=1000)
def _in_place_of(kind: str, code: str, is_lone: bool) -> str:
    if _BREAK_TYPE.search(kind) or _BREAK_CODE.search(code):
        return " "
    return _UNKNOWN_CODE if is_lone and not kind and not re.search("[A-Za-z]", code) else ""
