"""Finding a table's header, and the languages' columns under it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice

from lexbridge.corpus.codes import base_code, matching_codes, names_language
from lexbridge.errors import LexbridgeError
from lexbridge.formats.cells import BARS, ONE_COLUMN, read_cells, separator
from lexbridge.formats.reading import clean
from lexbridge.formats.sheets import WORKBOOKS, Rows
from lexbridge.formats.source import TABLES, Source, Unit

Column = str | int | None  # a header, a position, or None for the language's code
_Top = list[tuple[int, list[str]]]

_TOP = 20  # rows with text in which the header is looked for
_HEADING = re.compile(r"[^\W\d][\w-]*|(?:\w+ )?(?:source|target|translation|text)(?: \w+)?", re.I)


def read_columns(source: Source, columns: Mapping[str, Column]) -> Iterator[Unit]:
    """Yield each row below the header, labelled by language. Positions alone need no header.

    A row's key is the number that it would have without a title above the header.
    """
    rows = read_cells(source)
    top = _top(rows)
    named = {code: column for code, column in columns.items() if not isinstance(column, int)}
    start, places = _header(source, named, top) if named else (0, {})
    if named and len(top[start - 1][1]) == 1:  # then commas and semicolons are text
        rows = read_cells(source, ONE_COLUMN)
        top = _top(rows)
    for code, column in columns.items():
        if isinstance(column, int):
            if not any(len(cells) >= abs(column) for _, cells in top):
                raise LexbridgeError(f"{source} has no column {column}. {_found(top)}")
            places[code] = column - (column > 0)
    if len(set(places.values())) < len(places):
        raise LexbridgeError(f"Two languages are given the same text of {source}: one column.")
    width = len(top[start - 1][1]) if named and source.suffix not in WORKBOOKS else None
    for number, cells in chain(top[start:], rows):
        if width and len(cells) > width and any(map(str.strip, cells[width:])):
            raise LexbridgeError(
                f"{source}, line {number}: {len(cells)} cells under a header of {width}. A "
                "sentence seems to hold the mark that separates the cells: quote it, or remove it."
            )
        texts = {
            code: cells[n] if -len(cells) <= n < len(cells) else "" for code, n in places.items()
        }
        yield Unit(str(number), texts, str(number - start + bool(named)))


def read_coded_columns(source: Source) -> Iterator[Unit]:
    """Yield the columns under a header of language codes, labelled by those, if there is one."""
    codes = _header_codes(_top(read_cells(source)))
    if codes:
        yield Unit("", dict.fromkeys(codes, ""))  # so that they are known if no row follows
        yield from read_columns(source, {code: code for code in codes})


def _header_codes(top: _Top) -> list[str]:
    """Those of the first row with several cells or, below a title, of one of the next.

    A row of short words could pass for the latter, so it needs a code of two letters.
    """
    rows = ([clean(cell[:200]) for cell in cells if cell.strip()] for _, cells in top)
    for place, cells in enumerate(islice((cells for cells in rows if len(cells) > 1), 4)):
        codes = list(dict.fromkeys(filter(names_language, cells)))
        if len(codes) > 1 and (not place or any(len(base_code(code)) == 2 for code in codes)):
            return codes
    return []


def no_header(source: Source) -> LexbridgeError:
    return LexbridgeError(
        f"{source} has no header of language codes. {_found(_top(read_cells(source)))} Name each "
        'language\'s column, as in --column en="Free translation", or without a header '
        "--column en=1."
    )


def has_columns(source: Source) -> bool:
    """Whether plain text is a table. Commas and semicolons make it one only under a header."""
    return separator(source) in (BARS, "\t") or bool(_header_codes(_top(read_cells(source))))


def is_marked_as_table(source: Source) -> bool:
    """Whether plain text has bars or a header. A tab may also stand in one language's text."""
    return separator(source) == BARS or bool(_header_codes(_top(read_cells(source))))


def is_bare_pairs(source: Source) -> bool:
    """Whether the table is two columns of sentences, with nothing like a header above them."""
    top = _top(read_cells(source))
    rows = [cells for _, cells in top if cells]
    if max(map(len, rows), default=0) < 2 or any("".join(cells[2:]).strip() for cells in rows):
        return False
    if source.suffix not in TABLES and not has_columns(source):
        return False
    if source.suffix not in WORKBOOKS and separator(source) == BARS:
        return not _header_codes(top[:1])
    first = filter(None, (clean(cell[:200]) for cell in rows[0]))
    return not _header_codes(top) and not all(map(_HEADING.fullmatch, first))


def _top(rows: Rows) -> _Top:
    """Take the first rows. Item i is row i + 1."""
    top, filled = [], 0
    for number, cells in rows:
        top.append((number, cells if any(map(str.strip, cells)) else []))
        filled += bool(top[-1][1])
        if filled == _TOP or number > 100_000:
            break
    return top


def _header(
    source: Source, columns: Mapping[str, str | None], top: _Top
) -> tuple[int, dict[str, int]]:
    """The number of the first row that has all the columns, and the place of each in it."""
    best: dict[str, list[int]] = {}
    for number, row in top:
        cells = [clean(cell[:200]) for cell in row]
        found = {code: p for code, name in columns.items() if (p := _places(code, name, cells))}
        if len(found) == len(columns):
            for code, places in found.items():
                if len(places) > 1:
                    raise LexbridgeError(
                        f"{source}, line {number}: the columns {[cells[n] for n in places]} all "
                        f"fit `{columns[code] or code}`. Rename one, or choose with --column."
                    )
            return number, {code: places[0] for code, places in found.items()}
        best = max(best, found, key=len)
    code = next(code for code in columns if code not in best)
    raise LexbridgeError(
        f"{source} has no column `{columns[code] or code}`. {_found(top)} Name the right one, as "
        f"in --column {code}=NAME (`column` in a config), or without a header by its number."
    )


def _places(code: str, name: str | None, cells: Sequence[str]) -> list[int]:
    if name:
        return [n for n, cell in enumerate(cells) if cell.casefold() == clean(name).casefold()]
    fitting = matching_codes(code, (c for c in cells if names_language(c) or c.lower() == code))
    return [n for n, cell in enumerate(cells) if cell in fitting]


def _found(top: _Top) -> str:
    filled = [(number, cells) for number, cells in top if cells]
    if not filled:
        return "It is empty."
    number, cells = next((row for row in filled if sum(map(bool, row[1])) > 1), filled[0])
    return f"Line {number} has {[clean(cell[:30]) for cell in cells[:12]]}."
