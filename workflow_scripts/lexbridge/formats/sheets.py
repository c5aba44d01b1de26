"""The cells of an Excel workbook."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, time, timedelta
from itertools import chain
from typing import Any

from lexbridge.errors import LexbridgeError
from lexbridge.formats import reading
from lexbridge.formats.source import Source

Rows = Iterator[tuple[int, list[str]]]  # each with its number, from 1

WORKBOOKS = (".xlsx", ".xlsm")
LARGEST_WORKBOOK = 1 << 30  # bytes, unpacked
_LAST_ROW = 1_048_576
_PARTS_READ = re.compile(r"sheet[^/]*\.xml|strings\.xml|styles\.xml|workbook\.xml|\.rels", re.I)
_END_OF_ROW_OR_STRING = re.compile(rb"</(?:\w{1,9}:)?(?:row|si|xf)>|<(?:\w{1,9}:)?row ")
_ERROR = re.compile(r"#(?:N/A|NAME\?|DIV/0!|(?:NULL|VALUE|REF|NUM|SPILL|CALC|ERROR)!)")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


class _Date(str):
    """The text of a cell that holds a date or a time."""


def not_a_date(cell: str, place: str) -> str:
    """Refuse a word that a spreadsheet took for a date, as it does with 1/3 or March 1."""
    if isinstance(cell, _Date):
        raise LexbridgeError(
            f"{place}: the spreadsheet has turned this into a date or time ({cell}). Format the "
            "cell as text, and type it again."
        )
    return cell


def workbook_sheets(source: Source, *, hidden: bool = False) -> Iterator[tuple[str, Rows]]:
    """The title and rows of each sheet with text. A hidden one counts only if it is asked for."""
    with source.open() as stream:
        content = io.BytesIO(reading.read_whole(stream, str(source), LARGEST_WORKBOOK))
    with _naming_damage(source), warnings.catch_warnings(action="ignore"):
        _check(source, zipfile.ZipFile(content))
        book = _load(content)
    for sheet in book.worksheets:
        if hidden or sheet.sheet_state == "visible" or is_wanted(sheet.title, source):
            rows = _rows(source, sheet)
            if first := next(rows, None):
                yield sheet.title, chain([first], rows)


def _load(content: io.BytesIO) -> Any:
    """The steps of `load_workbook` that text needs. The others fail on many programs' files."""
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.styles.stylesheet import apply_stylesheet

    reader = ExcelReader(content, read_only=True, data_only=True, keep_links=False)
    reader.read_manifest()
    reader.read_strings()
    reader.read_workbook()
    with suppress(TypeError, ValueError, IndexError):  # styles only tell a date from a number
        apply_stylesheet(reader.archive, reader.wb)
    reader.read_worksheets()
    return reader.wb


def is_wanted(title: str, source: Source) -> bool:
    return title.strip().casefold() == (source.sheet or "").strip().casefold()


def _rows(source: Source, sheet: Any) -> Rows:
    """Up to the last row with text: a sheet may be formatted far beyond that."""
    sheet.reset_dimensions()  # some programs write a wrong size
    done = 0
    with _naming_damage(source):
        for number, values in enumerate(sheet.values, 1):
            if number > _LAST_ROW:
                raise ValueError(f"it has over {_LAST_ROW:,} rows")
            if any(cells := [_text(value) for value in values]):
                yield from ((empty, []) for empty in range(done + 1, number))
                yield number, cells
                done = number


def _text(value: object) -> str:
    if value is None or _ERROR.fullmatch(text := str(value)):
        return ""
    if isinstance(value, date | time | timedelta):
        return _Date(text)
    return reading.paired_surrogates(_ESCAPE.sub(_unescaped, text))


def _unescaped(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    return " " if character < " " else character


def _check(source: Source, package: zipfile.ZipFile) -> None:
    """Refuse what openpyxl would take for an empty workbook, or run out of memory on."""
    if sum(part.file_size for part in package.infolist()) > LARGEST_WORKBOOK:
        raise LexbridgeError(f"{source} is too large: it unpacks to over 1 GiB. Save it as .csv.")
    for part in package.infolist():
        if part.filename.endswith("workbook.xml"):
            with package.open(part) as stream:
                if b"purl.oclc.org/ooxml/spreadsheetml" in stream.read(4096):
                    raise LexbridgeError(
                        f"{source} is in Strict Open XML. Save it as an ordinary workbook "
                        "(Excel Workbook, .xlsx)."
                    )
        if part.file_size > reading.LONGEST_LINE and _PARTS_READ.search(part.filename):
            with package.open(part) as stream:
                while chunk := stream.read(reading.LONGEST_LINE // 2):
                    if len(chunk) == reading.LONGEST_LINE // 2 and not _END_OF_ROW_OR_STRING.search(
                        chunk
                    ):
                        raise LexbridgeError(
                            f"{source} has a cell that is too large, of over 8 MiB."
                        )


@contextmanager
def _naming_damage(source: Source) -> Iterator[None]:
    try:
        yield
    except LexbridgeError:
        raise
    except MemoryError as error:
        raise LexbridgeError(f"{source} is too large for the memory. Save it as .csv.") from error
    except Exception as error:  # openpyxl has no error of its own: any may mean damage
        raise LexbridgeError(
            f"Can't read {source} as a workbook: it is damaged, has a password, or is another kind "
            f"of file ({str(error)[:80]}). Save it again as .xlsx."
        ) from error
