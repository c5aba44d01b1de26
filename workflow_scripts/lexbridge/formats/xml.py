"""XML: reading it as a stream of small trees, within limits, editing it, and escaping text."""

import codecs
import html
import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from lexbridge.errors import LexbridgeError
from lexbridge.formats import sources
from lexbridge.formats.sources import Source

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'

Edit = tuple[int, int, bytes]  # a start, an end, and the bytes that replace those between

_CHUNK = 1 << 18  # characters
_LONGEST_NUMBER = 14  # characters of one like &#x000000fffe;
_DEEPEST_NESTING = 100
_MOST_TAGS = 100_000  # in one segment
_DECLARED = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# XML forbids these, raw or by number, but translation tools write them: most stand for a break.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_START_TAG = re.compile(rb"""<([^\s/>]+)((?:[^>"'/]|"[^"]*"|'[^']*')*+)(/?)>""")
_ATTRIBUTE = re.compile(rb"""\s+([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')""")
_CONTROL_BY_NUMBER = re.compile(
    r"&#(?:x0{0,6}(?:[0-8bcef]|1[0-9a-f]|fff[ef])|0{0,6}(?:[0-8]|1[124-9]|2[0-9]|3[01]));", re.I
)


class Found(NamedTuple):
    element: Element  # its tags have no prefixes
    ancestors: tuple[tuple[str, Mapping[str, str]], ...]  # names and attributes, from the root
    line: int

    @property
    def inherited(self) -> dict[str, str]:
        """Its ancestors' attributes. The nearest one that has an attribute gives its value."""
        return {name: value for _, own in self.ancestors for name, value in own.items()}


def read_elements(source: Source, wanted: Collection[str]) -> Iterator[Found]:
    """Yield the outermost elements that `wanted` names, as "name", "parent/name" or "parent/*"."""
    parser = _Parser(source, wanted)
    with source.open() as stream:
        encoding = declared_encoding(stream.read(200))
    for chunk in _chunks(source, encoding):
        yield from parser.feed(_CONTROL_BY_NUMBER.sub(" ", _CONTROL.sub(" ", chunk)))
    yield from parser.feed("", is_last=True)


def declared_encoding(start: bytes) -> str:
    """What an XML file's byte-order mark or declaration says that it is written in."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "UTF-16"
    if start.startswith((b"<\0", b"\0<")):
        return "UTF-16-BE" if start[0] == 0 else "UTF-16-LE"
    declared = _DECLARED.match(start)
    name = declared[1].decode().upper() if declared else "UTF-8"
    # A declaration that reads as ASCII isn't in UTF-16: an editor has saved the file again.
    return "UTF-8" if name.startswith("UTF-16") else name


def escaped(text: str) -> str:
    """Fit for an element or a quoted attribute. A character that XML forbids becomes U+FFFD."""
    text = html.escape(text, quote=False).replace('"', "&quot;")
    return text if text.isprintable() else _FORBIDDEN.sub("\ufffd", text)


def _chunks(source: Source, encoding: str) -> Iterator[str]:
    """The file's text, cut anywhere but inside a character's number."""
    remedy = "Save it as UTF-8, or name its encoding in the <?xml ...?> line."
    with source.open() as stream:
        chunk = ""
        for piece in sources.decoded(stream, str(source), encoding, remedy, _CHUNK):
            chunk += piece
            if len(chunk) >= _CHUNK:
                number_start = chunk.find("&", -_LONGEST_NUMBER)
                end = number_start if number_start > 0 else len(chunk)
                yield chunk[:end]
                chunk = chunk[end:]
        yield chunk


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

    def feed(self, chunk: str, *, is_last: bool = False) -> list[Found]:
        self._held += len(chunk)
        try:
            self._expat.Parse(chunk.encode(), is_last)
        except expat.ExpatError as error:
            self._refuse(
                f"not readable as XML ({expat.ErrorString(error.code)}, at column "
                f"{error.offset + 1}). Check that the file is whole, and that a & or < in its "
                "text is written as &amp; or &lt;"
            )
        if self._held > sources.LONGEST_LINE:
            line = self._line if self._builder else self._expat.CurrentLineNumber
            raise sources.too_large(f"{self._source}, line {line}", "segment")
        found, self._found = self._found, []
        return found

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if len(self._ancestors) + self._depth >= _DEEPEST_NESTING:
            self._refuse(f"tags are nested too deeply, over {_DEEPEST_NESTING} levels")
        if self._builder is None:
            self._held = 0
            parent = self._ancestors[-1][0] if self._ancestors else ""
            if {name, f"{parent}/{name}", f"{parent}/*"}.isdisjoint(self._wanted):
                self._ancestors.append((name, attributes))
                return
            self._builder, self._tags, self._line = TreeBuilder(), 0, self._expat.CurrentLineNumber
        self._depth += 1
        self._tags += 1
        if self._tags > _MOST_TAGS:
            self._refuse(f"too large. A segment may have at most {_MOST_TAGS:,} tags")
        self._builder.start(name, attributes)

    def _close(self, tag: str) -> Element | None:
        if self._builder is None:
            self._ancestors.pop()
            return None
        element = self._builder.end(tag.rpartition(":")[2])
        self._depth -= 1
        if not self._depth:
            self._found.append(Found(element, tuple(self._ancestors), self._line))
            self._builder, self._held = None, 0
        return element

    def _text(self, text: str) -> None:
        if self._builder is None:
            self._held = 0
        else:
            self._builder.data(text)

    def _entity(self, name: str, *_details: object) -> None:
        self._refuse(f"entities can expand without bound. Replace &{name}; by its text")

    def _refuse(self, cause: str) -> NoReturn:
        raise LexbridgeError(f"{self._source}, line {self._expat.CurrentLineNumber}: {cause}.")


class Span(NamedTuple):
    """An element's place, in bytes."""

    start: int
    content: int
    content_end: int
    end: int


class Editable(_Parser):
    """A file in UTF-8, with the places of its wanted elements and of all that is in them."""

    def __init__(self, source: Source, encoding: str, wanted: Collection[str]) -> None:
        super().__init__(source, wanted)
        chunks = list(_chunks(source, encoding))
        self.content = "".join(chunks).encode()
        self.spans: dict[Element, Span] = {}
        self.found: list[Found] = []
        self._starts: list[int] = []  # of the open elements
        self._ancestor_starts: dict[int, int] = {}  # by the identity of their attributes
        self._line_end = b"\r\n" if b"\r\n" in self.content[:10_000] else b"\n"
        for chunk in chunks:
            for forbidden in (_CONTROL, _CONTROL_BY_NUMBER):
                chunk = forbidden.sub(lambda found: " " * len(found[0].encode()), chunk)
            self.found += self.feed(chunk)
        self.found += self.feed("", is_last=True)

    def start_of(self, attributes: Mapping[str, str]) -> int:
        """Of the ancestor that has these."""
        return self._ancestor_starts[id(attributes)]

    def encoded(self, text: str) -> bytes:
        return text.encode().replace(b"\r\n", b"\n").replace(b"\n", self._line_end)

    def prefix(self, element: Element) -> str:
        """Of its namespace, with the colon."""
        return self._tag(self.spans[element].start)[1].decode().removesuffix(element.tag)

    def indent(self, element: Element) -> bytes:
        """The line end and the blanks before it."""
        start = self.spans[element].start
        found = re.search(rb"(?:\r?\n|\r)[ \t]*\Z", self.content[max(0, start - 200) : start])
        return found[0] if found else b""

    def inner(self, element: Element, contents: Mapping[Element, str]) -> bytes:
        """Its content, with new `contents` in some of its descendants."""
        _, done, end, _ = self.spans[element]
        parts = []
        for child in filter(contents.__contains__, element.iter()):
            parts += [
                self.content[done : self.spans[child].start],
                self.outer(child, contents[child]),
            ]
            done = self.spans[child].end
        return b"".join(parts) + self.content[done:end]

    def outer(self, element: Element, content: str) -> bytes:
        """The element with another content."""
        return self.put(element.tag, element, element, self.encoded(content), {})[2]

    def put(
        self, name: str, old: Element | None, after: Element, content: bytes, new: Mapping[str, str]
    ) -> Edit:
        """Give the `old` element this content and `new` attributes, or add one `after` another."""
        if old is None:
            start = end = self.spans[after].end
            indent, tag, attributes = self.indent(after), (self.prefix(after) + name).encode(), b""
        else:
            start, _, _, end = self.spans[old]
            indent, (tag, attributes, _) = b"", self._tag(start).groups()
        return start, end, b"%b<%b%b>%b</%b>" % (indent, tag, _set(attributes, new), content, tag)

    def with_attributes(self, start: int, new: Mapping[str, str]) -> Edit:
        tag = self._tag(start)
        return *tag.span(2), _set(tag[2], new)

    def _tag(self, start: int) -> re.Match[bytes]:
        tag = _START_TAG.match(self.content, start)
        assert tag
        return tag

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        super()._open(tag, attributes)
        self._starts.append(self._expat.CurrentByteIndex)
        if self._builder is None:
            self._ancestor_starts[id(attributes)] = self._starts[-1]

    def _close(self, tag: str) -> Element | None:
        start, element = self._starts.pop(), super()._close(tag)
        if element is not None:
            opening = self._tag(start)
            content_end = end = opening.end()
            if not opening[3]:
                content_end = self._expat.CurrentByteIndex
                end = self.content.index(b">", content_end) + 1
            self.spans[element] = Span(start, opening.end(), content_end, end)
        return element


def _set(attributes: bytes, new: Mapping[str, str]) -> bytes:
    kept = _ATTRIBUTE.sub(lambda old: b"" if old[1].decode() in new else old[0], attributes)
    added = "".join(f' {name}="{escaped(value)}"' for name, value in new.items())
    return kept.rstrip() + added.encode()
