"""Gettext's catalogues: PO, as leniently as msgfmt reads it, and its compiled form, MO.

Python's `gettext` passes over the messages of an MO file that have a macro such as <PRIu64>.
"""

import codecs
import gettext
import re
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

from lexbridge.corpus.codes import Pair, base_code, is_code, names_language
from lexbridge.errors import LexbridgeError
from lexbridge.formats import sources
from lexbridge.formats.sources import FUZZY, TARGET, Source, Unit

LARGEST_CATALOGUE = 64 << 20  # bytes
OBSOLETE = "obsolete"  # a reason for not using a message

_CHARSET = re.compile(rb"Content-Type:[^=]{0,80}charset=([\w.:-]+)", re.IGNORECASE)
_TOKEN = re.compile(
    r"""(?:\s|\\\r?\n)*+ (?:
        "(?P<string>(?:[^"\\\n]|\\\r\n|\\[\s\S])*+)"
      | (?P<obsolete>\#~[ \t]*)?
        (?P<keyword>msgctxt|msgid_plural|msgid|domain|msgstr(?:\s*\[\s*\d{1,3}\s*\])?)
      | \#~(?=[ \t]*")
      | (?P<comment>\#.*)
      | (?P<stray>\S)
      | \Z )""",
    re.VERBOSE,
)
_FUZZY = re.compile(r"#[,!=](?:.*[\s,])?fuzzy(?![\w-])")
_ESCAPE = re.compile(r"\\(?:(?P<octal>[0-7]{1,3})|x(?P<hex>[0-9a-fA-F]+)|(?P<letter>\r\n|[\s\S]))")
_ESCAPED = dict(zip("abfnrtv\\\"'?", "\a\b\f\n\r\t\v\\\"'?", strict=True)) | {"\n": "", "\r\n": ""}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")
_BYTE_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}
_NO_MACRO = 0xFFFFFFFF
_MODIFIERS = {"latin": "Latn", "cyrillic": "Cyrl", "devanagari": "Deva"}


@dataclass
class Message:
    place: int  # the line of its msgid; in an MO file, its number
    texts: dict[str, str] = field(default_factory=dict)  # by keyword, as in msgid or msgstr[1]
    reason: str = ""  # why it is not to be used
    comments: tuple[int, int] = (0, 0)  # their start and end in a PO file's text
    spans: dict[str, tuple[int, int]] = field(default_factory=dict)  # of each keyword and its text

    @property
    def is_header(self) -> bool:
        return not self.texts["msgid"] and "msgctxt" not in self.texts

    @property
    def translations(self) -> list[str]:
        return [text for keyword, text in self.texts.items() if keyword.startswith("msgstr")]


@dataclass
class _Statement:
    line: int
    keyword: str
    reason: str  # what marks it as not to be used
    comments: int  # where those before it begin
    start: int
    end: int = 0
    strings: list[str] = field(default_factory=list)


def read_catalogue(source: Source) -> Iterator[Unit]:
    """Yield a unit for each form of each message."""
    content = source.read_whole(LARGEST_CATALOGUE)
    encoding = encoding_of(source, content)
    if source.suffix in (".mo", ".gmo"):
        messages = _parse_mo(source, content, encoding)
    else:
        messages = parse_po(source, po_text(source, content, encoding), encoding)
    fields = header_fields(messages)
    first, second = declared_languages(fields)
    languages = first or "en", second or language_by_path(source) or TARGET
    singular = _singular_form(fields.get("plural-forms", ""))
    marker = fields.get("x-accelerator-marker", "")
    for message in (message for message in messages if not message.is_header):
        context, msgid = message.texts.get("msgctxt"), message.texts["msgid"]
        forms = message.translations
        if 0 < singular < len(forms):
            forms.insert(0, forms.pop(singular))
        for number, translation in enumerate(forms):
            text = message.texts.get("msgid_plural", msgid) if number else msgid
            ref = f"{message.place}[{number}]" if number else str(message.place)
            translation = _plain(translation, marker)
            reason = message.reason or ("" if translation.strip() else "untranslated")
            texts = _plain(text, marker), translation
            key = f"{context}: {text}" if context else text
            yield Unit.of_message(ref, key, languages, texts, reason)


def header_fields(messages: list[Message]) -> dict[str, str]:
    """By their names in lower case."""
    header = next((message.translations[0] for message in messages if message.is_header), "")
    return {
        name.lower(): value.strip() for name, value in re.findall(r"(?m)^([\w-]+):(.*)", header)
    }


def declared_languages(fields: Mapping[str, str]) -> Pair:
    """The source's and the translation's. Either may be empty."""
    return _locale_tag(fields.get("x-source-language", "")), _locale_tag(fields.get("language", ""))


def encoding_of(source: Source, content: bytes) -> str:
    return declared_encoding(content) or source.encoding or "UTF-8"


def language_by_path(source: Source) -> str:
    """As in de/LC_MESSAGES/app.po, de.po or messages.de.xlf."""
    if source.file.parent.name == "LC_MESSAGES":
        return _locale_tag(source.file.parent.parent.name)
    tag = _locale_tag(source.file.stem.rpartition(".")[2])
    return tag if len(base_code(tag)) == 2 and names_language(tag) else ""


def _locale_tag(locale: str) -> str:
    """The language tag for a locale such as sr_RS.UTF-8@latin; empty if it is none."""
    name, _, modifier = locale.partition("@")
    name = name.partition(".")[0].strip()
    if modifier in _MODIFIERS:
        name = f"{base_code(name)}-{_MODIFIERS[modifier]}"
    elif modifier and is_code(f"{name}-x-{modifier[:8]}"):
        name = f"{name}-x-{modifier[:8]}"
    return name if is_code(name) else ""


def declared_encoding(content: bytes) -> str | None:
    """A template has a stand-in such as CHARSET, which names none."""
    if not (declared := _CHARSET.search(content)):
        return None
    try:
        codecs.lookup(declared[1].decode())
    except LookupError:
        return None
    return declared[1].decode()


def _plain(text: str, marker: str) -> str:
    """Take out a terminal's codes, and the mark before a menu's access key, as in E&xit."""
    text = _CONTROL.sub(" ", sources.without_colours(text))
    if not marker or text.count(marker) != 1:
        return text
    mark = re.escape(marker)
    return re.sub(rf"\({mark}\w\)|{mark}(?=\w)(?!\w+;)", "", text)


def _singular_form(plural_forms: str) -> int:
    """Which msgstr translates the singular. In Arabic, for one, the first is for zero."""
    rule = re.search(r"plural\s*=([^;]+)", plural_forms)
    try:
        return gettext.c2py(rule[1].strip())(1) if rule else 0
    except (ValueError, ArithmeticError, SyntaxError):
        return 0


def po_text(source: Source, content: bytes, encoding: str) -> str:
    """Without a byte-order mark, which msgfmt refuses."""
    try:
        text = content.decode(encoding, "surrogateescape")  # a comment may hold any bytes
    except (UnicodeError, LookupError) as error:
        raise LexbridgeError(f"{source} is not {encoding} text. Save it as UTF-8.") from error
    if "\0" in text:
        raise LexbridgeError(f"{source} holds NUL bytes, as UTF-16 does. Save it as UTF-8.")
    return text.removeprefix("\ufeff")


def parse_po(source: Source, text: str, encoding: str) -> list[Message]:
    messages: list[Message] = []
    previous = ""
    for statement in _statements(source, text):
        line, keyword = statement.line, statement.keyword
        if not statement.strings:
            raise _unreadable(source, line)
        if keyword == "domain":
            continue
        if keyword == "msgctxt" or (keyword == "msgid" and previous != "msgctxt"):
            messages.append(
                Message(line, {}, statement.reason, (statement.comments, statement.start))
            )
        if not messages or keyword in messages[-1].texts:
            raise _unreadable(source, line)
        if keyword == "msgid":
            messages[-1].place = line
        messages[-1].texts[keyword] = _unescaped(
            statement.strings, encoding, f"{source}, line {line}"
        )
        messages[-1].spans[keyword] = statement.start, statement.end
        previous = keyword
    for message in messages:
        if "msgid" not in message.texts or not message.translations:
            raise _unreadable(source, message.place)
    return messages


def _statements(source: Source, text: str) -> list[_Statement]:
    statements: list[_Statement] = []
    line, is_fuzzy, comments = 1, False, list[int]()
    for token in _TOKEN.finditer(text if "\n" in text else text.replace("\r", "\n")):
        line += token[0].count("\n")
        if token["keyword"]:
            reason = OBSOLETE if token["obsolete"] else FUZZY if is_fuzzy else ""
            keyword, start = "".join(token["keyword"].split()), token.start("keyword")
            statements.append(_Statement(line, keyword, reason, min([*comments, start]), start))
            is_fuzzy, comments = False, []
        elif token["comment"]:
            is_fuzzy |= bool(_FUZZY.match(token["comment"]))
            comments.append(token.start("comment"))
        elif token["string"] is not None and statements:
            statements[-1].strings.append(token["string"])
            statements[-1].end, comments = token.end(), []
        elif token.lastgroup:
            raise _unreadable(source, line)
    return statements


def _unescaped(strings: list[str], encoding: str, where: str) -> str:
    """An escape by number is a byte, and a character's bytes may span two strings."""

    def unescape(escape: re.Match[str]) -> str:
        if escape["letter"]:
            return _ESCAPED.get(escape["letter"], escape[0])
        byte = int(escape["octal"], 8) % 256 if escape["octal"] else int(escape["hex"][-2:], 16)
        return bytes([byte]).decode("ascii", "surrogateescape")

    if sum(map(len, strings)) > sources.LONGEST_LINE:
        raise sources.too_large(where, "message")
    text = "".join(_ESCAPE.sub(unescape, string) for string in strings)
    try:
        return text.encode(encoding, "surrogateescape").decode(encoding)
    except UnicodeError as error:
        raise LexbridgeError(
            f"{where}: this is not {encoding} text. Save it as UTF-8, or name its encoding as the "
            "header's `charset`."
        ) from error


def _unreadable(source: Source, line: int) -> LexbridgeError:
    return LexbridgeError(
        f"{source}, line {line}: not readable as PO. `msgfmt --check` says what is wrong."
    )


def _parse_mo(source: Source, content: bytes, encoding: str) -> list[Message]:
    messages: list[Message] = []
    number = 0
    try:
        for original, translation in _CompiledCatalogue(content).strings():
            number += bool(original)  # the header doesn't count
            context, _, msgids = original.decode(encoding).rpartition("\4")
            texts = dict(zip(("msgid", "msgid_plural"), msgids.split("\0"), strict=False))
            if context:
                texts["msgctxt"] = context
            for form, text in enumerate(translation.decode(encoding).split("\0")):
                texts[f"msgstr[{form}]"] = text
            messages.append(Message(number, texts))
    except (ValueError, LookupError, struct.error) as error:
        raise LexbridgeError(f"{source} is damaged, or no MO file. Give its PO file.") from error
    return messages


class _CompiledCatalogue:
    """The layout is that of gettext's gmo.h. Messages with a macro have tables of their own."""

    def __init__(self, content: bytes) -> None:
        self._content, self._order = content, _BYTE_ORDERS[content[:4]]
        self._allowance = 4 * len(content)  # so that a damaged table can't repeat without bound

    def strings(self) -> Iterator[tuple[bytes, bytes]]:
        revision, size, originals, translations = self._numbers(4, 4)
        for offset in range(0, 8 * size, 8):
            yield self._string(originals + offset), self._string(translations + offset)
        if revision & 0xFFFF:
            macros, size, originals, translations = self._numbers(32, 4)
            for offset in range(0, 4 * size, 4):
                original = self._with_macros(originals + offset, macros)
                yield original, self._with_macros(translations + offset, macros)

    def _numbers(self, offset: int, size: int) -> tuple[int, ...]:
        return struct.unpack_from(f"{self._order}{size}I", self._content, offset)

    def _bytes(self, length: int, offset: int) -> bytes:
        self._allowance -= length + 1
        if self._allowance < 0 or offset + length > len(self._content):
            raise ValueError("its messages overlap, or are cut off")
        return self._content[offset : offset + length]

    def _string(self, entry: int) -> bytes:
        return self._bytes(*self._numbers(entry, 2))

    def _with_macros(self, entry: int, macros: int) -> bytes:
        (descriptor,) = self._numbers(entry, 1)
        (offset,) = self._numbers(descriptor, 1)
        parts = []
        for segment in count(descriptor + 4, 8):
            length, macro = self._numbers(segment, 2)
            parts.append(self._bytes(length, offset))
            offset += length
            if macro == _NO_MACRO:
                break
            name = self._string(macros + 8 * macro).rstrip(b"\0")
            parts.append(name if name == b"I" else b"<" + name + b">")
        return b"".join(parts).removesuffix(b"\0")
