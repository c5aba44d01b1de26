"""Excel workbooks: reading their cells as text, and writing them so that text stays text.

The XML is written directly. A lexicon has hundreds of thousands of cells, which take openpyxl
longer than learning them does.
"""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from itertools import chain, count
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

from lexbridge.atomic import replacing
from lexbridge.errors import LexbridgeError
from lexbridge.formats import sources
from lexbridge.formats.sources import Source
from lexbridge.formats.xml import escaped

Value = str | float | None
Rows = Iterator[tuple[int, list[str]]]  # each with its number, from 1

WORKBOOKS = (".xlsx", ".xlsm")
LARGEST_WORKBOOK = 1 << 30  # bytes, unpacked
_LAST_ROW, _LONGEST_CELL = 1_048_576, 32_767  # Excel's limits
_BLOCK = 1000  # rows or strings that are packed at once
_PARTS_READ = re.compile(r"sheet[^/]*\.xml|strings\.xml|styles\.xml|workbook\.xml|\.rels", re.I)
_END_OF_ROW_OR_STRING = re.compile(rb"</(?:\w{1,9}:)?(?:row|si|xf)>|<(?:\w{1,9}:)?row ")
_ERROR = re.compile(r"#(?:N/A|NAME\?|DIV/0!|(?:NULL|VALUE|REF|NUM|SPILL|CALC|ERROR)!)")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
_MEDIA = "application/vnd.openxmlformats-officedocument.spreadsheetml"

# The styles are, in order: plain, header, faint, and a cell to type in (format 49 is text).
_HEADER, _FAINT, _EDITABLE = ' s="1"', ' s="2"', ' s="3"'
_FONT = '<font>{}<sz val="11"/>{}<name val="Calibri"/></font>'
_STYLES = (
    f"<styleSheet {_MAIN}><fonts>{_FONT.format('', '')}{_FONT.format('<b/>', '')}"
    + _FONT.format("<i/>", '<color rgb="FF767676"/>')
    + '</fonts><fills><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill>'
    '<fill><patternFill patternType="solid"><fgColor rgb="FFFFF9E5"/></patternFill></fill></fills>'
    "<borders><border><left/><right/><top/><bottom/><diagonal/></border></borders>"
    '<cellStyleXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs>'
    + "".join(
        f'<xf numFmtId="{number_format}" fontId="{font}" fillId="{fill}" borderId="0" xfId="0" '
        'applyNumberFormat="1" applyFont="1" applyFill="1"/>'
        for number_format, font, fill in ((0, 0, 0), (0, 1, 0), (0, 2, 0), (49, 0, 2))
    )
    + '</cellXfs><cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)


@dataclass(frozen=True)
class Column:
    name: str
    width: int
    editable: bool = False  # tinted, and what is typed there stays text
    choices: Sequence[str] = ()  # offered in a list
    hint: str = ""  # shown when one of its cells is selected


class SheetRow(NamedTuple):
    values: Sequence[Value]  # those that it lacks at the end are empty
    faint: bool = False  # in grey italics


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: Sequence[Column]
    rows: Sequence[SheetRow]
    frozen_columns: int = 0  # these stay in view, as the header does
    hidden: bool = False


def column_letter(position: int) -> str:
    """A for 0, and AA for 26."""
    before, last = divmod(position, len(ascii_uppercase))
    return (column_letter(before - 1) if before else "") + ascii_uppercase[last]


def workbook_sheets(source: Source, *, hidden: bool = False) -> Iterator[tuple[str, Rows]]:
    """The title and rows of each sheet with text. A hidden one counts only if it is asked for."""
    content = io.BytesIO(source.read_whole(LARGEST_WORKBOOK))
    with _refusing_damage(source), warnings.catch_warnings(action="ignore"):
        _check(source, zipfile.ZipFile(content))
        book = _load(content)
    for sheet in book.worksheets:
        if hidden or sheet.sheet_state == "visible" or _is_wanted(sheet.title, source):
            rows = _rows(source, sheet)
            if first := next(rows, None):
                yield sheet.title, chain([first], rows)


def chosen_sheet(source: Source) -> Rows:
    """The rows of the sheet that `source` names, or else of the only one with text."""
    sheets = dict(workbook_sheets(source))
    chosen = [title for title in sheets if not source.sheet or _is_wanted(title, source)]
    if sheets and len(chosen) != 1:
        raise LexbridgeError(
            f"{source} has text in the sheets {list(sheets)}. Choose one with --sheet."
        )
    return sheets[chosen[0]] if chosen else iter(())


def not_a_date(cell: str, place: str) -> str:
    """Refuse a word that a spreadsheet took for a date, as it does with 1/3 or March 1."""
    if isinstance(cell, _Date):
        raise LexbridgeError(
            f"{place}: the spreadsheet has turned this into a date or time ({cell}). Format the "
            "cell as text, and type it again."
        )
    return cell


def write_workbook(path: Path, sheets: Sequence[Sheet]) -> None:
    """The same sheets give the same bytes."""
    strings: dict[str, int] = defaultdict(count().__next__)
    sheets = [replace(sheet, rows=sheet.rows[: _LAST_ROW - 1]) for sheet in sheets]
    with (
        replacing(path) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):

        def add(name: str, xml: Iterable[str]) -> None:
            with archive.open(name, "w") as part:
                part.writelines(map(str.encode, chain([_DECLARATION], xml)))

        for name, xml in _frame(sheets).items():
            add(name, [xml])
        for number, sheet in enumerate(sheets, 1):
            add(f"xl/worksheets/sheet{number}.xml", _worksheet(sheet, strings))
        add("xl/sharedStrings.xml", _shared_strings(list(strings)))


class _Date(str):
    """The text of a cell that holds a date or a time."""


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
        if part.file_size > sources.LONGEST_LINE and _PARTS_READ.search(part.filename):
            size = sources.LONGEST_LINE // 2
            with package.open(part) as stream:
                while len(chunk := stream.read(size)) == size:
                    if not _END_OF_ROW_OR_STRING.search(chunk):
                        raise LexbridgeError(
                            f"{source} has a cell that is too large, of over 8 MiB."
                        )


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


def _is_wanted(title: str, source: Source) -> bool:
    return title.strip().casefold() == (source.sheet or "").strip().casefold()


def _rows(source: Source, sheet: Any) -> Rows:
    """Up to the last row with text: a sheet may be formatted far beyond that."""
    sheet.reset_dimensions()  # some programs write a wrong size
    done = 0
    with _refusing_damage(source):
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
    return sources.paired_surrogates(_ESCAPE.sub(_unescaped, text))


def _unescaped(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    return " " if character < " " else character


@contextmanager
def _refusing_damage(source: Source) -> Iterator[None]:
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


def _frame(sheets: Sequence[Sheet]) -> dict[str, str]:
    """The parts that say what the workbook consists of."""
    parts = {f"worksheets/sheet{n}.xml": "worksheet" for n in range(1, len(sheets) + 1)}
    parts |= {"styles.xml": "styles", "sharedStrings.xml": "sharedStrings"}
    types = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{_MEDIA}.{kind}+xml"/>'
        for name, kind in (parts | {"workbook.xml": "sheet.main"}).items()
    )
    names = "".join(
        f'<sheet name="{escaped(sheet.name)}" sheetId="{n}" r:id="rId{n}"'
        + (' state="hidden"/>' if sheet.hidden else "/>")
        for n, sheet in enumerate(sheets, 1)
    )
    filters = "".join(
        f'<definedName name="_xlnm._FilterDatabase" localSheetId="{n}" hidden="1">'
        f"'{escaped(sheet.name)}'!$A$1:${column_letter(len(sheet.columns) - 1)}"
        f"${len(sheet.rows) + 1}</definedName>"
        for n, sheet in enumerate(sheets)
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="xml" ContentType="application/xml"/><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
        "_rels/.rels": _relationships({"xl/workbook.xml": "officeDocument"}),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATION}">'
        f"<bookViews><workbookView/></bookViews><sheets>{names}</sheets>"
        f"<definedNames>{filters}</definedNames></workbook>",
        "xl/_rels/workbook.xml.rels": _relationships(parts),
        "xl/styles.xml": _STYLES,
    }


def _relationships(parts: dict[str, str]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{n}" Type="{_RELATION}/{kind}" Target="{name}"/>'
        for n, (name, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def _worksheet(sheet: Sheet, strings: dict[str, int]) -> Iterator[str]:
    """`strings` numbers the texts of all sheets, and gains this one's."""
    rows = [SheetRow([column.name for column in sheet.columns]), *sheet.rows]
    letters = [column_letter(position) for position in range(len(sheet.columns))]
    extent = f"A1:{letters[-1]}{len(rows)}"
    frozen = sheet.frozen_columns
    split = f'xSplit="{frozen}" activePane="bottomRight"' if frozen else 'activePane="bottomLeft"'
    yield (
        f'<worksheet {_MAIN}><dimension ref="{extent}"/><sheetViews><sheetView workbookViewId="0">'
        f'<pane {split} ySplit="1" topLeftCell="{letters[frozen]}2" state="frozen"/>'
        "</sheetView></sheetViews><cols>"
    )
    for n, column in enumerate(sheet.columns, 1):
        style = ' style="3"' if column.editable else ""
        yield f'<col min="{n}" max="{n}" width="{column.width}" customWidth="1"{style}/>'
    yield "</cols><sheetData>"
    plain, faint = (
        [_EDITABLE if column.editable else style for column in sheet.columns]
        for style in ("", _FAINT)
    )

    def row_xml(number: str, row: SheetRow) -> str:
        styles = [_HEADER] * len(letters) if number == "1" else faint if row.faint else plain
        cells = [
            f'<c r="{letter}{number}"{style} t="s"><v>{strings[value]}</v></c>'
            if isinstance(value, str)
            else f'<c r="{letter}{number}"{style}><v>{value}</v></c>'
            for letter, style, value in zip(letters, styles, row.values, strict=False)
            if value is not None and value != ""
        ]
        return f'<row r="{number}">{"".join(cells)}</row>'

    for start in range(0, len(rows), _BLOCK):
        yield "".join(map(row_xml, map(str, count(start + 1)), rows[start : start + _BLOCK]))
    yield f'</sheetData><autoFilter ref="{extent}"/>'
    guided = [
        _guidance(column, f"{letter}2:{letter}{_LAST_ROW}")
        for letter, column in zip(letters, sheet.columns, strict=True)
        if column.hint
    ]
    if guided:
        yield f"<dataValidations>{''.join(guided)}</dataValidations>"
    yield "</worksheet>"


def _guidance(column: Column, cells: str) -> str:
    common = f'allowBlank="1" showInputMessage="1" prompt="{escaped(column.hint)}" sqref="{cells}"'
    if not column.choices:
        return f"<dataValidation {common}/>"
    choices = f'<formula1>"{escaped(",".join(column.choices))}"</formula1>'
    return f'<dataValidation type="list" {common}>{choices}</dataValidation>'


def _shared_strings(texts: Sequence[str]) -> Iterator[str]:
    yield f"<sst {_MAIN}>"
    for start in range(0, len(texts), _BLOCK):
        yield "".join(map(_string, texts[start : start + _BLOCK]))
    yield "</sst>"


def _string(text: str) -> str:
    """Excel reads _x000D_ as a character's code, unless its first underscore is such a code."""
    literal = _LIKE_AN_ESCAPE.sub("_x005F_", text[:_LONGEST_CELL])
    return f'<si><t xml:space="preserve">{escaped(literal)}</t></si>'
