"""Gettext's catalogues: PO, and its compiled form, MO."""

import gettext
import io
import re
import struct
from collections.abc import Iterator
from typing import Any

import polib

from lexbridge.corpus.codes import base_code, full_code, is_code, names_language
from lexbridge.errors import LexbridgeError
from lexbridge.formats import reading
from lexbridge.formats.source import SOURCE, TARGET, Source, Unit

LARGEST_CATALOGUE = 64 << 20  # bytes
_LONGEST_MESSAGE = 500_000  # characters; polib's time grows with their square
_MSGID = re.compile(r"\s*(?:#~\s*)?msgid\s")
_CHARSET = re.compile(rb"Content-Type:[^\n]{0,40}charset=(?!CHARSET)([\w.:-]+)")
_ODD_BREAKS = re.compile("[\r\v\f\x1c-\x1e\x85\u2028\u2029]")  # polib would end a line at these
_BYTE_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}
_MODIFIERS = {"latin": "Latn", "cyrillic": "Cyrl", "devanagari": "Deva"}


def read(source: Source) -> Iterator[Unit]:
    """Yield a unit for each form of each message. Its reference is the line of its msgid.

    In an MO file, which has no lines, it is the message's number.
    """
    with source.open() as stream:
        content = reading.read_whole(stream, str(source), LARGEST_CATALOGUE)
    declared = _CHARSET.search(content)
    encoding = declared[1].decode() if declared else source.encoding
    parse = _parse_mo if source.suffix in (".mo", ".gmo") else _parse_po
    entries, header = parse(source, content, encoding)
    first = _tag(header.get("X-Source-Language", "")) or "en"
    second = _tag(header.get("Language", "")) or _language_by_path(source) or TARGET
    in_source_language = full_code(first) == full_code(second)
    singular, marker = _singular_form(header), header.get("X-Accelerator-Marker", "")
    for place, entry in entries:
        forms = sorted(entry.msgstr_plural.items(), key=lambda form: form[0] != singular)
        for number, (_, translation) in enumerate(forms or [(0, entry.msgstr)]):
            text = entry.msgid_plural if number else entry.msgid
            ref = f"{place}[{number}]" if number else str(place)
            if in_source_language:  # gettext falls back on the msgid
                translation = translation or text
            reason = _reason(entry, translation)
            texts = {
                SOURCE if in_source_language else first: _without(marker, text),
                second: "" if reason else _without(marker, translation),
            }
            key = f"{entry.msgctxt}: {text}" if entry.msgctxt else text
            yield Unit(ref, texts, key, {second: reason} if reason else {})


def _reason(entry: Any, translation: str) -> str:
    if entry.obsolete:
        return "obsolete"
    if "fuzzy" in getattr(entry, "flags", ()):
        return "marked fuzzy"
    return "" if translation.strip() else "untranslated"


def _without(marker: str, text: str) -> str:
    """Take out the mark before a menu's access key, as in E&xit."""
    if not marker or text.count(marker) != 1:
        return text
    mark = re.escape(marker)
    return re.sub(rf"\({mark}\w\)|{mark}(?=\w)(?!\w+;)", "", text)


def _parse_po(
    source: Source, content: bytes, encoding: str | None
) -> tuple[list[tuple[int, Any]], dict[str, str]]:
    lines, starts, size = [], [], 0  # `starts` has the line of each msgid
    decoded = reading.stream_lines(io.BytesIO(content), str(source), encoding)
    for number, line in enumerate(decoded, 1):
        lines.append(_ODD_BREAKS.sub(" ", line))
        if _MSGID.match(line):
            starts.append(number)
            size = 0
        size += 20 + len(line)
        if size > _LONGEST_MESSAGE:
            raise LexbridgeError(
                f"{source}, line {number}: too large. A message may have at most "
                f"{_LONGEST_MESSAGE:,} characters."
            )
    try:
        catalogue = polib.pofile("\n".join([*lines, ""]) + "\n", encoding="utf-8")
    except (OSError, ValueError, IndexError, KeyError) as error:
        place = re.search(r"\(line (\d+)\)", str(error))
        raise LexbridgeError(
            f"{source}{f', line {place[1]}' if place else ''}: not readable as PO. "
            "`msgfmt --check` says what is wrong."
        ) from error
    entries, remaining = [], iter(starts[bool(catalogue.metadata) :])
    for entry in catalogue:  # polib gives the line of an entry's first comment
        entries.append((next((n for n in remaining if n >= entry.linenum), entry.linenum), entry))
    return entries, catalogue.metadata


def _parse_mo(
    source: Source, content: bytes, encoding: str | None
) -> tuple[list[tuple[int, Any]], dict[str, str]]:
    try:
        order = _BYTE_ORDERS[content[:4]]
        count, *tables = struct.unpack_from(f"{order}3I", content, 8)
        lengths = (struct.unpack_from(f"{order}{2 * count}I", content, at)[::2] for at in tables)
        if sum(map(sum, lengths)) > len(content):
            raise ValueError("its messages overlap")
        catalogue = polib.mofile(content, encoding=encoding or "utf-8")
    except (OSError, ValueError, LookupError, struct.error) as error:
        raise LexbridgeError(f"{source} is damaged, or no MO file. Give its PO file.") from error
    return list(enumerate(catalogue, 1)), catalogue.metadata


def _singular_form(header: dict[str, str]) -> int:
    """Which msgstr translates the singular. In Arabic, for one, the first is for zero."""
    rule = re.search(r"plural\s*=([^;]+)", header.get("Plural-Forms", ""))
    try:
        return gettext.c2py(rule[1].strip())(1) if rule else 0
    except (ValueError, ArithmeticError, SyntaxError):
        return 0


def _tag(locale: str) -> str:
    """The language tag for a locale such as sr_RS.UTF-8@latin; empty if it is none."""
    name, _, modifier = locale.partition("@")
    name = name.partition(".")[0].strip()
    if modifier in _MODIFIERS:
        name = f"{base_code(name)}-{_MODIFIERS[modifier]}"
    elif modifier and is_code(f"{name}-x-{modifier[:8]}"):
        name = f"{name}-x-{modifier[:8]}"
    return name if is_code(name) else ""


def _language_by_path(source: Source) -> str:
    """As in de/LC_MESSAGES/app.po, de.po or app.de.po."""
    if source.file.parent.name == "LC_MESSAGES":
        return _tag(source.file.parent.parent.name)
    name = source.file.stem.rpartition(".")[2]
    return (
        _tag(name)
        if len(base_code(name.partition("@")[0])) == 2 and names_language(_tag(name))
        else ""
    )
