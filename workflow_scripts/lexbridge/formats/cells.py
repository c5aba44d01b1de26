"""The rows of a spreadsheet, or of a text file with tabs, commas, semicolons or ||| in it."""

import csv
import re
import zipfile
from collections.abc import Iterator
from itertools import islice

from lexbridge.errors import LexbridgeError
from lexbridge.formats.reading import LONGEST_LINE, read_lines
from lexbridge.formats.source import Source

Rows = Iterator[tuple[int, list[str]]]  # each with its line or row number

LARGEST_WORKBOOK = 1 << 30  # bytes, unpacked
_BARS = re.compile(r"(?<!\S)\|\|\|(?!\S)")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')


def read_cells(source: Source) -> Rows:
    """Yield every row, the empty ones too. Cells are text, whatever they look like."""
    if source.kind == ".xlsx":
        return _workbook(source)
    start = list(islice(filter(str.strip, _lines(source)), 200))
    if 2 * sum(bool(_BARS.search(line)) for line in start) > len(start):
        return ((n, _BARS.split(line)) for n, line in enumerate(_lines(source), 1))
    if source.kind != ".csv" and (any("\t" in line for line in start) or source.kind != ".tsv"):
        return _tabbed(source)
    return _separated(source, max(",;\t", key=lambda mark: _regularity(start, mark)))


def _lines(source: Source) -> Iterator[str]:
    return read_lines(source.path, source.encoding, member=source.member)


def _regularity(lines: list[str], mark: str) -> int:
    """How many rows have as many cells as the first row that `mark` splits at all."""
    rows = csv.reader((line[:10000].replace("\r", " ") for line in lines), delimiter=mark)
    widths = [len(row) for row in islice(rows, len(lines)) if len(row) > 1]
    return max(map(widths.count, widths[:3]), default=0)


def _separated(source: Source, mark: str) -> Rows:
    csv.field_size_limit(LONGEST_LINE)
    lines = (line.replace("\r", " ") + "\n" for line in _lines(source))
    reader = csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=True)
    number = 1
    try:
        for row in reader:
            yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        raise LexbridgeError(
            f"{source}, line {number}: a quote mark opens a cell and doesn't close it ({error}). "
            "Save the table from a spreadsheet, or with tabs as .tsv."
        ) from error


def _tabbed(source: Source) -> Rows:
    quoting = _is_quoted(source)
    width = 0
    for number, line in enumerate(_lines(source), 1):
        cells = line.split("\t")
        if len(cells) < width and cells[-1].startswith('"') and cells[-1].count('"') % 2:
            raise LexbridgeError(
                f"{source}, line {number}: a cell seems to go on in the next line. Remove its "
                "line break, or save the table as .csv or .xlsx."
            )
        width = max(width, len(cells))
        if quoting:
            cells = [cell[1:-1].replace('""', '"') if '"' in cell else cell for cell in cells]
        yield number, cells


def _is_quoted(source: Source) -> bool:
    """Whether a spreadsheet put the quote marks around cells. Otherwise they are text.

    It did if they only ever enclose whole cells, and either some are doubled inside, or they
    enclose every cell, or just those with a comma.
    """
    doubled, all_cells, at_commas = False, True, True
    for line in _lines(source):
        for cell in filter(None, line.split("\t")):
            quoted = '"' in cell
            if quoted and not _QUOTED.fullmatch(cell):
                return False
            doubled |= '"' in cell[1:-1]
            all_cells &= quoted or cell.isdecimal()
            at_commas &= quoted == ("," in cell)
    return doubled or all_cells or at_commas


def _workbook(source: Source) -> Rows:
    import openpyxl

    try:
        with zipfile.ZipFile(source.path) as zipped:
            if sum(entry.file_size for entry in zipped.infolist()) > LARGEST_WORKBOOK:
                raise LexbridgeError(f"{source} unpacks to over 1 GiB. Save it as .csv.")
        book = openpyxl.load_workbook(source.path, read_only=True, data_only=True)
        try:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs write a wrong size
            filled = [sheet.title for sheet in book.worksheets if any(map(any, sheet.values))]
            wanted = (source.sheet or "").casefold()
            names = [name for name in filled if not wanted or name.casefold() == wanted]
            if len(names) != 1:
                raise LexbridgeError(
                    f"{source} has text in the sheets {filled}. Choose one with --sheet."
                )
            for number, row in enumerate(book[names[0]].values, 1):
                yield number, ["" if value is None else str(value) for value in row]
        finally:
            book.close()
    except (OSError, zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise LexbridgeError(f"Can't read {source} as a workbook: {error}.") from error
