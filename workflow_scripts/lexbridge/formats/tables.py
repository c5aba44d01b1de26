"""Tables: workbooks, and text with tabs, commas, semicolons or ||| between its cells.

A table's layout is guessed here and nowhere else: its separator, whether its quote marks enclose
cells, and where its header stands.
"""

import csv
import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import dropwhile, islice, takewhile, tee
from statistics import mode

from lexbridge.corpus.codes import base_code, matching_codes, names_language
from lexbridge.errors import LexbridgeError
from lexbridge.formats import sources
from lexbridge.formats.sources import Source, Unit, clean
from lexbridge.formats.xlsx import (
    WORKBOOKS,
    Rows,
    chosen_sheet,
    column_letter,
    not_a_date,
    workbook_sheets,
)

log = logging.getLogger(__name__)

ColumnName = str | int | None  # a header, a position from 1, or None for the language's code

TABLES = (".csv", ".tsv", ".tab", *WORKBOOKS)

_SEPARATORS = "\t;,"  # the rarest in text first
_BARS = " ||| "
_ONE_COLUMN = "\0"  # a separator that no line has
_SPACED_BARS = re.compile(r"(?<!\S)\|\|\|(?!\S)")
_MOST_COLUMNS = 16_384
_SAMPLE_LINES = 200  # with text, by which the separator is chosen
_HEADER_ROWS = 20  # with text, in which a header is looked for
_CODE_ROWS = 4  # with several cells, in which a header of language codes is looked for
_LAST_HEADER_ROW = 100_000
_NEEDS_QUOTES = re.compile('[\t\n"]')
_HEADING = re.compile(r"[^\W\d][\w-]*|(?:\w+ )?(?:source|target|translation|text)(?: \w+)?", re.I)
_COMMENT = re.compile(r"#(?: |\w+:)")  # as OmegaT and Anki begin their files
_VERSION_OR_DATE = re.compile(r"\b(?:v|version |rev\.? )\d|\d[-./]\d+[-./]\d|\b20\d\d\b", re.I)
_FORMULA = re.compile(r"'*\s*[-=+@]")  # a spreadsheet would run it, an affix such as -ta too


class Table:
    """An open table, and what its first rows show. Its columns can be read once."""

    def __init__(self, source: Source, separator: str = "") -> None:
        self.source = source
        if not separator and source.suffix not in WORKBOOKS:
            separator = _separator(source)
        self._separator = separator
        self._rows, ahead = tee(read_cells(source, separator))
        self._top = dict(header_candidates(ahead))  # by row number
        self.codes = _header_codes(self._top.values())

    @property
    def is_marked(self) -> bool:
        """Whether plain text has bars or a header. A tab may also stand in one language's text."""
        return self._separator == _BARS or bool(self.codes)

    @property
    def has_columns(self) -> bool:
        """Whether it is a table at all. Commas and semicolons alone don't make plain text one."""
        return self.source.suffix in TABLES or self._separator == "\t" or self.is_marked

    @property
    def is_bare_pairs(self) -> bool:
        """Whether it is two columns of sentences, with nothing like a header above them."""
        rows = list(self._top.values())
        is_two_wide = any(len(row) > 1 for row in rows) and not any(any(row[2:]) for row in rows)
        if not is_two_wide or not self.has_columns:
            return False
        if self._separator == _BARS:
            return not _header_codes([self._top.get(1, [])])
        return not self.codes and not all(_HEADING.fullmatch(cell) for cell in rows[0] if cell)

    def read(self, columns: Mapping[str, ColumnName]) -> Iterator[Unit]:
        """Yield each row below the header, labelled by language. Positions alone need no header.

        A row's key is the number that it would have without a title above the header.
        """
        named = {code: column for code, column in columns.items() if not isinstance(column, int)}
        header_number, places = self._find_header(named) if named else (0, {})
        width = len(self._top[header_number]) if named else 0
        # Under a header of one cell, commas and semicolons are text.
        table = Table(self.source, _ONE_COLUMN) if width == 1 else self
        if width == 1:
            width = len(table._top.get(header_number, []))
        for code, column in columns.items():
            if isinstance(column, int):
                places[code] = table._place(column)
        if len(set(places.values())) < len(places):
            raise LexbridgeError(
                f"Two languages are given the same text of {self.source}: one column."
            )
        is_bounded = width > 0 and self.source.suffix not in WORKBOOKS
        title_rows = max(header_number - 1, 0)
        for number, cells in islice(table._rows, header_number, None):
            if is_bounded and len(cells) > width and "".join(cells[width:]).strip():
                raise LexbridgeError(
                    f"{self.source}, line {number}: {len(cells)} cells under a header of {width}. "
                    "A sentence seems to hold the mark that separates the cells: quote it, or "
                    "remove it."
                )
            texts = {
                code: cells[n] if -len(cells) <= n < len(cells) else ""
                for code, n in places.items()
            }
            yield Unit(str(number), texts, str(number - title_rows))

    def describe_top(self) -> str:
        """A sentence for a message: the first row that has several cells."""
        if not self._top:
            return "It is empty."
        wide = (number for number, cells in self._top.items() if sum(map(bool, cells)) > 1)
        number = next(wide, min(self._top))
        return f"Line {number} has {[cell[:30].rstrip() for cell in self._top[number][:12]]}."

    def _place(self, position: int) -> int:
        """The index of a column that is counted from 1, or from -1 at the end."""
        if all(len(cells) < abs(position) for cells in self._top.values()):
            raise LexbridgeError(f"{self.source} has no column {position}. {self.describe_top()}")
        return position - 1 if position > 0 else position

    def _find_header(self, columns: Mapping[str, str | None]) -> tuple[int, dict[str, int]]:
        """The number of the first row that has all the columns, and the index of each in it."""
        best: dict[str, list[int]] = {}
        for number, cells in self._top.items():
            found = {code: p for code, name in columns.items() if (p := _places(code, name, cells))}
            best = max(best, found, key=len)
            if len(found) < len(columns):
                continue
            for code, places in found.items():
                if len(places) > 1:
                    raise LexbridgeError(
                        f"{self.source}, line {number}: the columns {[cells[n] for n in places]} "
                        f"all fit `{columns[code] or code}`. Rename one, or choose with --column."
                    )
            return number, {code: places[0] for code, places in found.items()}
        code = next(code for code in columns if code not in best)
        raise LexbridgeError(
            f"{self.source} has no column `{columns[code] or code}`. {self.describe_top()} Name "
            f"the right one, as in --column {code}=NAME (`column` in a config), or without a "
            "header by its number."
        )


def read_coded_columns(source: Source) -> Iterator[Unit]:
    """Yield the columns under a header of language codes, labelled by those, if there is one."""
    table = Table(source)
    if table.codes:
        yield Unit("", dict.fromkeys(table.codes, ""))  # so that they are known if no row follows
        yield from table.read({code: code for code in table.codes})


def read_cells(source: Source, separator: str = "") -> Rows:
    """Yield every row, the empty ones too. Cells are text, whatever they look like."""
    if source.suffix in WORKBOOKS:
        yield from chosen_sheet(source)
        return
    mark = separator or _separator(source)
    rows: Iterable[list[str]]
    if mark == _BARS:
        rows = ([cell.strip(" \t") for cell in _SPACED_BARS.split(line)] for line in source.lines())
    elif mark in ("\t", _ONE_COLUMN) and not _has_quoted_cells(source, mark):
        rows = (line.split(mark) for line in source.lines())
    else:
        rows = _quoted_rows(source, mark)
    for number, cells in enumerate(rows, 1):
        if len(cells) > _MOST_COLUMNS:
            raise LexbridgeError(f"{source}, line {number}: too large, with {len(cells):,} cells.")
        yield number, cells


def read_sheets(source: Source) -> Iterator[tuple[str, Rows]]:
    """The title and rows of each visible sheet that has text. A text file is one, untitled."""
    if source.suffix in WORKBOOKS:
        yield from workbook_sheets(source)
    else:
        yield "", read_cells(source)


def header_candidates(rows: Rows) -> Rows:
    """The first rows with text, cleaned. Once one is taken as the header, `rows` is the body."""
    near_top = takewhile(lambda row: row[0] <= _LAST_HEADER_ROW, rows)
    filled = ((number, cells) for number, cells in near_top if any(map(str.strip, cells)))
    for number, cells in islice(filled, _HEADER_ROWS):
        yield number, list(map(clean, cells))


def read_word_list(source: Source) -> Rows:
    """The rows of a dictionary without a header, from its first entry on."""
    if source.suffix in WORKBOOKS:
        sheet = chosen_sheet(source)
        rows: Rows = ((n, words_in(source, n, row, (0, 1))) for n, row in sheet if any(row[1:2]))
    else:
        rows = _split_word_list(source)
    for number, cells in rows:
        if not _is_property(cells):
            yield number, cells
            break
        log.warning("%s, line %d, is passed over as a title: %s", source, number, " ".join(cells))
    yield from rows


def words_in(source: Source, number: int, cells: list[str], columns: Sequence[int]) -> list[str]:
    """Some cells of row `number`, cleaned. One that was turned into a date is refused."""
    words = [cells[column] if column < len(cells) else "" for column in columns]
    places = (f"{source}, cell {column_letter(column)}{number}" for column in columns)
    return list(map(clean, map(not_a_date, words, places)))


def guard_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard_formula(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _header_codes(top: Iterable[list[str]]) -> list[str]:
    """Those of the first row with several cells or, below a title, of one of the next.

    A row of short words could pass for the latter, so it needs a code of two letters.
    """
    wide_rows = (cells for cells in top if sum(map(bool, cells)) > 1)
    for place, cells in enumerate(islice(wide_rows, _CODE_ROWS)):
        codes = list(dict.fromkeys(filter(names_language, cells)))
        if len(codes) > 1 and (place == 0 or any(len(base_code(code)) == 2 for code in codes)):
            return codes
    return []


def _places(code: str, name: str | None, cells: Sequence[str]) -> list[int]:
    """The indices of the cells that are `name` or, without one, that name the language."""
    if name:
        return [n for n, cell in enumerate(cells) if cell.casefold() == clean(name).casefold()]
    fitting = matching_codes(code, (c for c in cells if names_language(c) or c.lower() == code))
    return [n for n, cell in enumerate(cells) if cell in fitting]


def _separator(source: Source) -> str:
    """The mark that splits most lines into equally many cells, or else _ONE_COLUMN."""
    sample = [line[:10_000] for line in islice(filter(str.strip, _lines(source)), _SAMPLE_LINES)]
    if 2 * sum(bool(_SPACED_BARS.search(line)) for line in sample) > len(sample):
        return _BARS
    if source.suffix != ".csv" and any("\t" in line for line in sample):
        return "\t"
    if _in_most("|||", sample):
        raise LexbridgeError(f"{source}: the bars need a space on each side, as in `a ||| b`.")
    regular = {mark: _regular_rows(sample, mark) for mark in _SEPARATORS}
    best = max(regular, key=lambda mark: regular[mark])
    return best if regular[best] else _ONE_COLUMN


def _in_most(mark: str, lines: Collection[str]) -> bool:
    return 2 * sum(mark in line for line in lines) > len(lines)


def _regular_rows(lines: list[str], mark: str) -> int:
    """How many rows have the usual number of cells, if the first or most are split at all."""
    widths = [len(row) for row in _csv_rows(lines, mark)]
    split = Counter(width for width in widths if width > 1)
    if split and (widths[0] > 1 or 2 * split.total() > len(widths)):
        return max(split.values())
    return 0


def _csv_rows(lines: Iterable[str], mark: str) -> Iterator[list[str]]:
    csv.field_size_limit(sources.LONGEST_LINE)
    text = (line.replace("\r", " ") for line in lines)
    return csv.reader(text, delimiter=mark, skipinitialspace=True)


def _lines(source: Source) -> Iterator[str]:
    """Excel for the Mac may end a CSV's rows with CR, and keep LF for the breaks in its cells."""
    cr_ends_rows = False
    for number, line in enumerate(source.lines()):
        cr_ends_rows |= not number and source.suffix == ".csv" and "\r" in line
        yield from line.split("\r") if cr_ends_rows else (line,)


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


def _quoted_rows(source: Source, mark: str) -> Iterator[list[str]]:
    line, width, is_spaced = 1, 1, True
    try:
        for cells, lines in _records(_lines(source), mark):
            if len(lines) == 1 and len(cells) > 1:
                width = max(width, len(cells))
                is_spaced &= lines[0].count(f"{mark} ") == lines[0].count(mark)
            elif len(lines) > 1 and _swallows_rows(cells, lines, mark, width, is_spaced):
                raise LexbridgeError(
                    f"{source}, line {line}: a quote mark opens a cell that swallows the rows down "
                    f"to line {line + len(lines) - 1}. Remove it or, if they are meant as one "
                    "cell, save the table as .xlsx."
                )
            yield cells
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


def _has_quoted_cells(source: Source, mark: str) -> bool:
    """Whether the quote marks in a file with tabs, or with one column, enclose cells.

    They do if the whole file reads so, no row is lost by it, and a program had a reason to write
    them: a tab, a line break or a quote mark in the cell; every comma; or the whole first row.
    A .csv file needs no reason. Otherwise they are text.
    """
    has_reason = mark == _ONE_COLUMN and source.suffix == ".csv"
    width = 0
    comma_is_quoted: set[bool] = set()
    try:
        for cells, lines in _records(source.lines(), mark):
            raw = "\n".join(lines)
            if raw.startswith('"') or f'{mark}"' in raw:
                joins_cells = len(cells) < width == raw.count(mark) + 1
                joins_rows = len(lines) > 1 and _are_rows(lines, mark, max(width, len(cells)))
                if joins_cells or joins_rows:
                    return False
                has_reason |= not width and all(f'"{cell}"' in raw for cell in cells)
                has_reason |= any(_NEEDS_QUOTES.search(c) and _quoted(c) in raw for c in cells)
            if "," in raw and False not in comma_is_quoted:
                comma_is_quoted.update(_quoted(cell) in raw for cell in cells if "," in cell)
            width = max(width, len(cells))
    except csv.Error:
        return False
    return has_reason or comma_is_quoted == {True}


def _are_rows(lines: list[str], mark: str, width: int) -> bool:
    """Whether lines would each make a row, if their quote marks were text."""
    return width > 1 and all(line.count(mark) >= width - 1 for line in lines if line)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _split_word_list(source: Source) -> Rows:
    """Split at the separator that most lines have: tab, semicolon, comma or else space.

    Its rows may differ in width, so it can't be told by regular columns as a corpus's is.
    """
    lines = {n: line for n, line in enumerate(source.lines(), 1) if line.strip()}
    separator = next((mark for mark in _SEPARATORS if _in_most(mark, lines.values())), "")
    usual_width = mode(len(line.split()) for line in lines.values()) if lines else 0
    for number, line in dropwhile(lambda row: _is_metadata(row[1], separator), lines.items()):
        if "\t" in line:
            cells = [_unquoted(cell) for cell in line.split("\t")]
        elif separator in (";", ",") and not _is_spaced(line, separator):
            (cells,) = _csv_rows([line], separator)
        else:
            cells = line.split()
            if len(cells) > max(2, usual_width) and not _is_number(cells[-1]):
                cells = [" ".join(cells[:-1]), cells[-1]]  # a phrase, on one side or the other
        if any(map(str.strip, cells)):
            yield number, cells


def _is_metadata(line: str, separator: str) -> bool:
    """Of a line above the entries: whether it is a comment, or lacks what divides the others."""
    if _COMMENT.match(line):
        return True
    if not separator or "\t" in line or separator in line:
        return False
    return separator != "," or not _is_spaced(line, ",")


def _is_property(cells: Sequence[str]) -> bool:
    """Of a row above the entries: whether it is a label with a colon, a version or a date.

    A translation keeps its source's colon and numbers, so only one of the two cells has them.
    """
    if len(cells) < 2:
        return False
    name, value = map(clean, cells[:2])
    if name.endswith(":") and not value.endswith((":", "\uff1a")):
        return True
    same_numbers = set(re.findall(r"\d+", name)) & set(re.findall(r"\d+", value))
    return bool(_VERSION_OR_DATE.search(f"{name}\t{value}")) and not same_numbers


def _is_spaced(line: str, separator: str) -> bool:
    """Whether the separator is only a decimal comma in a third column, as in `gato cat 0,9`."""
    fields = line.split()
    return len(fields) == 3 and _is_number(fields[2]) and separator not in fields[0] + fields[1]


def _is_number(cell: str) -> bool:
    return cell.lstrip("-").replace(".", "", 1).replace(",", "", 1).isdecimal()


def _unquoted(cell: str) -> str:
    """Undo a spreadsheet's quoting of a whole cell. Any other quote mark is text."""
    quoted = len(cell) > 2 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if quoted else cell
