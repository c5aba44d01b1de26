"""The one way in for corpora, whatever their format."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from os import PathLike
from pathlib import Path

from lexbridge.errors import LexbridgeError
from lexbridge.formats.bible import read_bible
from lexbridge.formats.columns import header_codes, is_bare_pairs, read_column
from lexbridge.formats.reading import clean, read_lines
from lexbridge.formats.source import TABLES, Source, is_line_by_line
from lexbridge.formats.tmx import read_tmx, tmx_codes

log = logging.getLogger(__name__)

_CODE = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_UNREAD = (".xls", ".ods", ".numbers", ".doc", ".docx", ".odt", ".rtf", ".pdf")


def read_side(source: Source, language: str) -> Iterator[tuple[str, str]]:
    """Yield the id and the cleaned text, which may be empty, of each of a language's sentences.

    The id is a verse's, or the number of the line, row or unit.
    """
    _check_kind(source)
    if source.kind == ".xml":
        bible = read_bible(source.path, source.member)
        log.info("skipped %d empty verses and %d with a repeated id", bible.empty, bible.repeated)
        return iter(bible.verses.items())
    if source.kind == ".tmx":
        return read_tmx(source, language)
    if not is_line_by_line(source):
        return read_column(source, language)
    lines = read_lines(source.path, source.encoding, member=source.member)
    return ((str(number), clean(line)) for number, line in enumerate(lines, 1))


def read_parallel(sources: Mapping[str, Source]) -> Iterator[tuple[str, ...]]:
    """Yield each sentence in all the languages, as a stream. A side that lacks it is empty."""
    sides = [read_side(source, language) for language, source in sources.items()]
    if all(source.kind == ".xml" for source in sources.values()):
        verses = list(map(dict, sides))
        for key in dict.fromkeys(key for own in verses for key in own):
            yield tuple(own.get(key, "") for own in verses)
        return
    counts = [0] * len(sides)  # up to the last filled line: blank ones may trail
    for number, row in enumerate(zip_longest(*sides), 1):
        counts = [number if own else count for own, count in zip(row, counts, strict=True)]
        if all(row):
            yield tuple(text for _, text in row)
        elif any(own and own[1] for own in row):
            totals = (n + sum(1 for _ in rest) for n, rest in zip(counts, sides, strict=True))
            raise unequal_lengths(zip(map(str, sources.values()), totals, strict=True))


def unequal_lengths(counts: Iterable[tuple[str, int]]) -> LexbridgeError:
    found = " but ".join(f"{name} has {count:,}" for name, count in counts)
    return LexbridgeError(
        f"The files differ in their number of lines: {found}. Line n of each must be the same "
        "sentence."
    )


def sides_of(source: Source, languages: Sequence[str]) -> dict[str, Source]:
    """The columns of one file with two known languages: by their codes, or else in order."""
    _check_kind(source)
    if source.kind == ".tmx":
        return dict.fromkeys(languages, source)
    if source.kind != ".xlsx" and is_bare_pairs(source):
        return {code: replace(source, column=n) for n, code in enumerate(languages, 1)}
    named = source.kind in TABLES
    return {code: source if named else replace(source, column=code) for code in languages}


def locate(
    corpus: str | PathLike[str] | Mapping[str, str | PathLike[str]],
    columns: Mapping[str, str | int],
    sheet: str | None,
    encoding: str | None,
) -> dict[str, Source]:
    """Each language's place in the files that a user names."""
    if isinstance(corpus, Mapping):
        sources = {
            code: Source(Path(path), None, columns.get(code), sheet, encoding)
            for code, path in corpus.items()
        }
    else:
        whole = Source(Path(corpus), sheet=sheet, encoding=encoding)
        _check_kind(whole)
        if not columns:
            codes = tmx_codes(whole) if whole.kind == ".tmx" else header_codes(whole)
            columns = {code.lower().replace("-", "_"): code for code in codes}
        sources = {code: replace(whole, column=column) for code, column in columns.items()}
    for code in {*sources, *columns}:
        if not _CODE.fullmatch(code) or code not in sources:
            raise LexbridgeError(f"{code!r} is not the code of a language here, like en or pt_BR.")
    if len(sources) < 2:
        raise LexbridgeError("Two languages or more are needed: name a file or a column for each.")
    if len(set(sources.values())) < len(sources) and not all(
        source.kind in (".tmx", *TABLES) and source.column is None for source in sources.values()
    ):
        raise LexbridgeError("Two languages are given the same text. Name each one's --column.")
    return sources


def _check_kind(source: Source) -> None:
    if source.kind in _UNREAD:
        raise LexbridgeError(f"{source} can't be read. Save it as .xlsx, .csv or plain text.")
