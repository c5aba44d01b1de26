"""The paragraphs of Word, HTML and Markdown files, without what isn't prose."""

import codecs
import html
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from lexbridge.corpus.splitting import SMALL_START
from lexbridge.corpus.text import UNSPACED
from lexbridge.errors import LexbridgeError
from lexbridge.formats.sources import (
    LONGEST_LINE,
    NAME_THE_ENCODING,
    Archive,
    Source,
    clean,
    decoded,
)
from lexbridge.formats.xml import declared_encoding, read_elements

LARGEST_DOCUMENT = 128 << 20  # bytes of a Word file's XML, and characters of HTML
MOST_PARTS = 1_000_000  # lines, paragraphs, or pieces of Markdown's markup
DEEPEST_NESTING = 200

_BREAK = "\u2028"  # a line break that the author put into a paragraph
_UNSPACED = re.compile(f"{UNSPACED.pattern}|[\u0f0b\u3001-\u303f\uff01-\uff60]")  # with punctuation

_WORD_PART = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml")
# Deleted and moved-away text, the second copy of a text box, and readings above Han characters.
_NOT_WORD_TEXT = {"del", "moveFrom", "Fallback", "rt", "pPr"}
_WORD_SIGNS = {"tab": " ", "ptab": " ", "br": _BREAK, "cr": _BREAK, "noBreakHyphen": "-"}
_NOT_PROSE_STYLE = re.compile(r"(?i:(?:source)?code(?:block)?|.*preformatted.*|toc\d)")

_NOT_HTML_TEXT = re.compile(
    "script|style|pre|xmp|template|noscript|textarea|iframe|svg|annotation|del|rt|rp"
)
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|button|caption|center|d[dlt]|details|dialog|div|fieldset"
    "|figcaption|figure|footer|form|h[1-6r]|header|legend|li|main|nav|[ou]l|option|p|pre|section"
    "|summary|table|t[dhr]|title"
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|mso-list\s*:\s*ignore", re.IGNORECASE)
_CHARSET = re.compile(rb"""<meta[^<>]*charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_AS_BROWSERS_READ = {"ISO-8859-1": "cp1252", "GB2312": "GB18030", "SHIFT_JIS": "cp932"}
_NOTE_MARK = re.compile(r"\W*\d{0,4}\W*")
_HIDES_THE_REST = re.compile(f"{_NOT_HTML_TEXT.pattern}|title|plaintext")
_BARE_TAG = re.compile(r"<(?!(?:w?br|hr|li|p)>)[\w-]+>", re.IGNORECASE)  # those need no end tag

# What site generators add to Markdown.
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+) *\n(?=\S).*?\n(?:\1|\.\.\.) *\n", re.DOTALL)
_CONTAINER = re.compile(r"^([ >]*):{3,} *(?:\{.*\}|[\w-]*) *(.*)", re.MULTILINE)
_TAB = re.compile(r'^( *)===[+!]* (?=".*" *$)', re.MULTILINE)  # its indented text is no code
_LABELS = re.compile(
    r"""\{(?:\#|/\*|:\ ?[.\#])[^{}\n]*\}(?=[ \t]*(?:$|<))  # a heading's anchor
      | (?<=>\ )\[![A-Z]+\] | (?<=[-*+]\ )\[[ xX]\](?=\ )  # the kind of an alert; a check box""",
    re.MULTILINE | re.VERBOSE,
)


def too_long(source: Source, limit: int, what: str) -> LexbridgeError:
    return LexbridgeError(f"{source}: too large. A document may have {limit:,} {what}. Split it.")


def document_lines(source: Source) -> list[str]:
    lines = []
    characters = 0
    for line in source.lines():
        lines.append(line)
        characters += len(line)
        if characters > LONGEST_LINE:
            raise too_long(source, LONGEST_LINE, "characters")
        if len(lines) > MOST_PARTS:
            raise too_long(source, MOST_PARTS, "lines")
    return lines


def joint(line: str, following: str) -> str:
    """What a line end stands for: a space, but not in an unspaced script or after a hyphen."""
    is_unspaced = _UNSPACED.match(line[-1]) and _UNSPACED.match(following.lstrip())
    is_hyphenated = line.endswith(("-", "\u00ad")) and line[-2:-1].isalpha()
    return "" if is_unspaced or is_hyphenated else " "


def unwrapped(lines: Iterable[str]) -> str:
    filled = [line.strip() for line in lines if line.strip()]
    return "".join(line + joint(line, after) for line, after in pairwise([*filled, ""])).rstrip()


def _cut_at_breaks(text: str) -> Iterator[str]:
    """A line break ends a paragraph, unless a small letter follows it."""
    lines: list[str] = []
    for line in text.split(_BREAK):
        line = clean(unwrapped(line.split("\n")))
        if lines and not SMALL_START.match(line):
            yield unwrapped(lines)
            lines = []
        if line:
            lines.append(line)
    if lines:
        yield unwrapped(lines)


def read_docx(source: Source) -> Iterator[str]:
    """The body with its tables and text boxes, and then the footnotes and endnotes.

    python-docx passes over notes, text boxes and tracked insertions, and holds all the XML at once.
    """
    with source.open() as stream:
        try:
            package = zipfile.ZipFile(stream)
        except zipfile.BadZipFile as error:
            raise _not_word(source) from error
        parts = [part for part in package.infolist() if _WORD_PART.fullmatch(part.filename)]
        parts.sort(key=lambda part: ("notes" in part.filename, "endnotes" in part.filename))
        # Only deflated data is unpacked a piece at a time, and Word writes no other.
        is_deflated = all(part.compress_type <= zipfile.ZIP_DEFLATED for part in parts)
        if not parts or not is_deflated:
            raise _not_word(source)
        if sum(part.file_size for part in parts) > LARGEST_DOCUMENT:
            raise too_long(source, LARGEST_DOCUMENT >> 20, "MiB of text and markup, unpacked")
        archive = Archive(source.path, package)
        for part in parts:
            member = Source(source.path, part.filename, shown=str(source), archive=archive)
            yield from _word_paragraphs(member)


def _not_word(source: Source) -> LexbridgeError:
    return LexbridgeError(f"{source} is damaged, or no Word file. Save it again as .docx.")


def _word_paragraphs(part: Source) -> Iterator[str]:
    pieces: list[str] = []
    boxes: list[str] = []
    characters = 0
    for count, (paragraph, ancestors, _) in enumerate(read_elements(part, {"p"})):
        if count > MOST_PARTS:
            raise too_long(part, MOST_PARTS, "paragraphs")
        if _NOT_WORD_TEXT.isdisjoint(name for name, _ in ancestors):
            pieces.append(_word_text(paragraph, boxes))
            characters += len(pieces[-1])
        if characters > LONGEST_LINE:
            raise too_long(part, LONGEST_LINE, "characters")
        # A paragraph whose mark was deleted runs on into the next one.
        if boxes or paragraph.find("pPr/rPr/del") is None:
            for text in ("".join(pieces), *boxes):
                yield from _cut_at_breaks(text)
            pieces, boxes = [], []
    yield from _cut_at_breaks("".join(pieces))


def _word_text(element: Element, boxes: list[str]) -> str:
    """An element's own text. The paragraphs of its text boxes are added to `boxes`."""
    if element.tag == "t":
        return element.text or ""
    if element.tag in _WORD_SIGNS:
        return _WORD_SIGNS[element.tag]
    is_hidden = _word_property(element, "rPr/vanish") in ("", "1", "true", "on")
    style = _word_property(element, "pPr/pStyle") or ""
    if element.tag in _NOT_WORD_TEXT or is_hidden or _NOT_PROSE_STYLE.fullmatch(style):
        return ""
    pieces: list[str] = []
    for child in element:
        text = _word_text(child, boxes)
        (boxes if child.tag == "p" else pieces).append(text)
    return "".join(pieces)


def _word_property(element: Element, path: str) -> str | None:
    found = element.find(path) if element.tag in ("p", "r") else None
    return None if found is None else next(iter(found.attrib.values()), "")


def read_html(source: Source) -> Iterator[str]:
    with source.open() as stream:
        start = stream.read(4096)
    encoding = declared_encoding(start)
    if (declared := _CHARSET.search(start)) and not start.startswith(codecs.BOM_UTF8):
        name = declared[1].decode().upper()
        encoding = "UTF-8" if name.startswith("UTF-16") else _AS_BROWSERS_READ.get(name, name)
    with source.open() as stream:
        pieces = decoded(
            stream, str(source), source.encoding or encoding, NAME_THE_ENCODING, 1 << 16
        )
        yield from _html_paragraphs(source, pieces)


def _html_paragraphs(source: Source, pieces: Iterable[str]) -> Iterator[str]:
    from lxml import etree  # slow to import

    page = _Page(source)
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
    parser.feed(b" ")  # lxml refuses an empty file
    characters = 0
    for piece in pieces:
        characters += len(piece)
        if characters > LARGEST_DOCUMENT:
            raise too_long(source, LARGEST_DOCUMENT, "characters of HTML")
        if "\0" in piece:
            raise LexbridgeError(f"{source} holds NUL bytes, as UTF-16 does. {NAME_THE_ENCODING}")
        parser.feed(piece.encode())
    parser.close()
    for block in page.blocks:
        yield from _cut_at_breaks(block)


class _Open(NamedTuple):
    """An element that hasn't been closed yet."""

    tag: str
    is_text: bool
    link_start: int | None  # of a link within the page: how many pieces of text came before it


class _Page:
    """Takes the events of lxml's parser, which closes what HTML leaves open. No tree is built."""

    def __init__(self, source: Source) -> None:
        self.blocks: list[str] = []
        self._source = source
        self._open = [_Open("", True, None)]
        self._pieces: list[str] = []
        self._raised = -1  # the piece that the last superscript began with
        self._characters = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > DEEPEST_NESTING:
            raise _too_deep(self._source)
        is_hidden = "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style", ""))
        is_text = self._open[-1].is_text and not is_hidden and not _NOT_HTML_TEXT.fullmatch(tag)
        if _BLOCK.fullmatch(tag):
            self.close()
        elif tag == "br":
            self.data(_BREAK)
        elif tag == "sup":
            self._raised = len(self._pieces)
        is_link = tag == "a" and "#" in attributes.get("href", "")
        self._open.append(_Open(tag, is_text, len(self._pieces) if is_link else None))

    def end(self, tag: str) -> None:
        link_start = self._open.pop().link_start
        if link_start is not None:
            self._drop_mark(link_start)
        if _BLOCK.fullmatch(tag):
            self.close()

    def data(self, text: str) -> None:
        if self._open[-1].is_text:
            self._pieces.append(text)
            self._characters += len(text.strip()) + 1
        if self._characters > LONGEST_LINE or len(self._pieces) > MOST_PARTS:
            raise too_long(self._source, LONGEST_LINE, "characters")

    def close(self) -> None:
        """End the block in hand."""
        if self._open[-1].is_text:
            if block := "".join(self._pieces).strip():
                self.blocks.append(block)
            self._pieces, self._raised = [], -1
        if len(self.blocks) > MOST_PARTS:
            raise too_long(self._source, MOST_PARTS, "paragraphs")

    def _drop_mark(self, link_start: int) -> None:
        """Drop a link that is a heading's anchor, or the mark of a footnote."""
        text = "".join(self._pieces[link_start:]).strip("\ufe0e \n")
        is_raised = self._raised >= link_start or self._open[-1].tag == "sup"
        is_number = len(text) < 10 and _NOTE_MARK.fullmatch(text)
        if text in ("#", "¶", "§", "↩", "↑", "^", "🔗", "\u200b") or (is_raised and is_number):
            del self._pieces[link_start:]


def _too_deep(source: Source) -> LexbridgeError:
    return LexbridgeError(f"{source}: nested too deeply, over {DEEPEST_NESTING} levels.")


def _inline_tag(_renderer: object, tokens: list[Any], place: int, *_details: object) -> str:
    """An unclosed tag may be text: a placeholder such as <name>, or a mention of <script>."""
    tag = tokens[place].content
    name = re.match(r"<([\w-]+)", tag.lower())
    if name and (_HIDES_THE_REST.fullmatch(name[1]) or _BARE_TAG.fullmatch(tag)):
        following = tokens[place : place + DEEPEST_NESTING]
        if all(token.content.lower() != f"</{name[1]}>" for token in following):
            return html.escape(tag)
    return tag


def read_markdown(source: Source) -> Iterator[str]:
    """CommonMark with tables, footnotes and admonitions. It is read by way of HTML."""
    from markdown_it import MarkdownIt  # slow to import
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.footnote import footnote_plugin

    steps = 0

    def keep_limits(state: Any, *_place: object) -> bool:
        """A rule that never matches. Past its own limit, markdown-it drops text in silence."""
        nonlocal steps
        steps += 1
        if steps + len(state.tokens) > MOST_PARTS:
            raise too_long(source, MOST_PARTS, "pieces of markup")
        if state.level > DEEPEST_NESTING:
            raise _too_deep(source)
        return False

    parser = MarkdownIt("commonmark", {"maxNesting": DEEPEST_NESTING + 10})
    parser.enable(["table", "strikethrough"]).use(footnote_plugin).use(admon_plugin)
    parser.block.ruler.before("table", "limits", keep_limits)
    parser.inline.ruler.before("text", "limits", keep_limits)
    # Addresses are left out too: a long one may be referred to any number of times.
    for rule in ("footnote_ref", "footnote_anchor", "link_open", "link_close", "image"):
        parser.add_render_rule(rule, lambda *_: "")
    parser.add_render_rule("html_inline", _inline_tag)

    text = _FRONT_MATTER.sub("", "\n".join(document_lines(source)) + "\n")
    text = _LABELS.sub("", _CONTAINER.sub(r"\1\n\1\2\n\1", text))
    text = _TAB.sub(r"\1!!! tab ", text)
    try:
        page = parser.render(text)
    except RecursionError as error:
        raise _too_deep(source) from error
    return _html_paragraphs(source, [page])
