"""The rows of a spreadsheet, or of a text file with tabs, commas, semicolons or ||| in it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from lexbridge.corpus.codes import base_code, matching_codes, names_language
from lexbridge.errors import LexbridgeError
from lexbridge.formats import sources
from lexbridge.formats.sources import TABLES, Source, Unit, clean
from lexbridge.formats.xlsx import WORKBOOKS, Rows, is_wanted, workbook_sheets

BARS = " ||| "
ONE_COLUMN = "\0"  # a separator that no line has
_BARS = re.compile(r"(?<!\S)\|\|\|(?!\S)")
_MOST_COLUMNS = 16_384
_SAMPLE = 200  # lines with text, by which the separator is chosen


def read_cells(source: Source, mark: str = "") -> Rows:
    """Yield every row, the empty ones too. Cells are text, whatever they look like."""
    if source.suffix in WORKBOOKS:
        yield from _chosen_sheet(source)
        return
    mark = mark or separator(source)
    rows: Rows
    if mark == BARS:
        rows = enumerate(
            ([c.strip(" \t") for c in _BARS.split(line)] for line in source.lines()), 1
        )
    elif mark in ("\t", ONE_COLUMN) and not _has_quoted_cells(source, mark):
        rows = enumerate((line.split(mark) for line in source.lines()), 1)
    else:
        rows = _quoted_rows(source, mark)
    for number, cells in rows:
        if len(cells) > _MOST_COLUMNS:
            raise LexbridgeError(f"{source}, line {number}: too large, with {len(cells):,} cells.")
        yield number, cells


def read_sheets(source: Source) -> Iterator[tuple[str, Rows]]:
    """The title and rows of each visible sheet that has text. A text file is one, untitled."""
    if source.suffix in WORKBOOKS:
        yield from workbook_sheets(source)
    else:
        yield "", read_cells(source)


def separator(source: Source) -> str:
    """The mark that splits most lines into equally many cells, or else ONE_COLUMN.

    In a tie, the mark that is rarer in sentences wins.
    """
    sample = [line[:10_000] for line in islice(filter(str.strip, _lines(source)), _SAMPLE)]
    if 2 * sum(bool(_BARS.search(line)) for line in sample) > len(sample):
        return BARS
    if source.suffix != ".csv" and any("\t" in line for line in sample):
        return "\t"
    if 2 * sum("|||" in line for line in sample) > len(sample):
        raise LexbridgeError(f"{source}: the bars need a space on each side, as in `a ||| b`.")
    regular = {mark: _regular_rows(sample, mark) for mark in "\t;,"}
    mark = max(regular, key=regular.__getitem__)
    return mark if regular[mark] else ONE_COLUMN


def _lines(source: Source) -> Iterator[str]:
    """Excel for the Mac may end a CSV's rows with CR, and keep LF for the breaks in its cells."""
    cr_ends_rows = False
    for number, line in enumerate(source.lines()):
        cr_ends_rows |= not number and source.suffix == ".csv" and "\r" in line
        yield from line.split("\r") if cr_ends_rows else (line,)


def _regular_rows(lines: list[str], mark: str) -> int:
    """How many rows have the usual number of cells, if the first or most are split at all."""
    csv.field_size_limit(sources.LONGEST_LINE)
    text = (line.replace("\r", " ") for line in lines)
    widths = [len(row) for row in csv.reader(text, delimiter=mark, skipinitialspace=True)]
    split = Counter(width for width in widths if width > 1)
    return (
        max(split.values()) if split and (widths[0] > 1 or 2 * split.total() > len(widths)) else 0
    )


def _records(lines: Iterable[str], mark: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each row as `csv` reads it, with the lines that it was read from."""
    taken: list[str] = []

    def taking() -> Iterator[str]:
        size = 0
        for line in lines:
            size = len(line) + 1 + (size if taken else 0)
            if size > sources.LONGEST_LINE:
                raise csv.Error("field limit")
            taken.append(line)
            yield line.replace("\r", " ") + "\n"

    csv.field_size_limit(sources.LONGEST_LINE)
    for cells in csv.reader(taking(), delimiter=mark, skipinitialspace=mark in ",;", strict=True):
        yield cells, taken.copy()
        taken.clear()


def _quoted_rows(source: Source, mark: str) -> Rows:
    line, width, is_spaced = 1, 1, True
    try:
        for number, (cells, lines) in enumerate(_records(_lines(source), mark), 1):
            if len(lines) == 1 and len(cells) > 1:
                width = max(width, len(cells))
                is_spaced &= lines[0].count(f"{mark} ") == lines[0].count(mark)
            elif len(lines) > 1 and _swallows_rows(cells, lines, mark, width, is_spaced):
                raise LexbridgeError(
                    f"{source}, line {line}: a quote mark opens a cell that swallows the rows down "
                    f"to line {line + len(lines) - 1}. Remove it or, if they are meant as one "
                    "cell, save the table as .xlsx."
                )
            yield number, cells
            line += len(lines)
    except csv.Error as error:
        if "field limit" in str(error):
            raise sources.too_large(f"{source}, line {line}", "row") from error
        raise LexbridgeError(
            f"{source}, line {line}: a quote mark opens a cell and doesn't close it ({error}). "
            "Save the table from a spreadsheet, or with tabs as .tsv."
        ) from error


def _swallows_rows(
    cells: list[str], lines: list[str], mark: str, width: int, is_spaced: bool
) -> bool:
    """Whether the line breaks of a row are all in one cell, and most of its lines look like rows.

    In prose a space follows a comma. After a separator it doesn't, unless the table `is_spaced`.
    """
    if width == 1:  # no row above shows the layout
        width, is_spaced = lines[0].count(mark) + 1, False
    if width == 1 or sum("\n" in cell for cell in cells) > 1:
        return False
    follower = r"(?=\S)" if width == 2 else r"(?!\s)"  # a wider row may end in an empty cell
    separators = re.compile(re.escape(mark) + ("" if is_spaced else follower))
    are_rows = [len(separators.findall(line)) >= width - 1 for line in lines if line.strip()]
    return 3 * sum(are_rows) > 2 * len(are_rows)


def _are_rows(lines: list[str], mark: str, width: int) -> bool:
    """Whether lines would each make a row, if their quote marks were text."""
    return width > 1 and all(line.count(mark) >= width - 1 for line in lines if line)


def _has_quoted_cells(source: Source, mark: str) -> bool:
    """Whether the quote marks in a file with tabs, or with one column, enclose cells.

    They do if the whole file reads so, no row is lost by it, and a program had a reason to write
    them: a tab, a line break or a quote mark in the cell; every comma; or the whole first row.
    A .csv file needs no reason. Otherwise they are text.
    """
    needed, width = mark == ONE_COLUMN and source.suffix == ".csv", 0
    comma_is_quoted: set[bool] = set()
    try:
        for cells, lines in _records(source.lines(), mark):
            raw = "\n".join(lines)
            if raw.startswith('"') or f'{mark}"' in raw:
                if len(cells) < width == raw.count(mark) + 1 or (
                    len(lines) > 1 and _are_rows(lines, mark, max(width, len(cells)))
                ):
                    return False
                needed |= not width and all(f'"{cell}"' in raw for cell in cells)
                needed |= any(_needs_quotes(cell) and _quoted(cell) in raw for cell in cells)
            if "," in raw and False not in comma_is_quoted:
                comma_is_quoted.update(_quoted(cell) in raw for cell in cells if "," in cell)
            width = max(width, len(cells))
    except csv.Error:
        return False
    return needed or comma_is_quoted == {True}


def _needs_quotes(cell: str) -> bool:
    return "\t" in cell or "\n" in cell or '"' in cell


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _chosen_sheet(source: Source) -> Rows:
    sheets = dict(workbook_sheets(source))
    chosen = [title for title in sheets if not source.sheet or is_wanted(title, source)]
    if sheets and len(chosen) != 1:
        raise LexbridgeError(
            f"{source} has text in the sheets {list(sheets)}. Choose one with --sheet."
        )
    return sheets[chosen[0]] if chosen else iter(())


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
