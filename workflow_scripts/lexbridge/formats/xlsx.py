"""Writing a workbook in which text stays text.

The XML is written directly. A lexicon has hundreds of thousands of cells, which take openpyxl
longer than learning them does.
"""

import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from lexbridge.atomic import replacing
from lexbridge.formats.escaping import escaped

Value = str | float | None

_MOST_ROWS, _LONGEST_CELL = 1_048_575, 32_767  # Excel's limits: under the header; in characters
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


class Row(NamedTuple):
    values: Sequence[Value]
    faint: bool = False  # in grey italics


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    frozen_columns: int = 0  # these stay in view, as the header does
    hidden: bool = False


def column_letter(position: int) -> str:
    """A for 0, and AA for 26."""
    before, last = divmod(position, len(ascii_uppercase))
    return (column_letter(before - 1) if before else "") + ascii_uppercase[last]


def write_workbook(path: Path, sheets: Sequence[Sheet]) -> None:
    """The same sheets give the same bytes."""
    strings: dict[str, int] = {}
    sheets = [replace(sheet, rows=sheet.rows[:_MOST_ROWS]) for sheet in sheets]
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:

        def add(name: str, xml: str) -> None:
            archive.writestr(zipfile.ZipInfo(name), _DECLARATION + xml, zipfile.ZIP_DEFLATED, 1)

        for name, xml in _frame(sheets).items():
            add(name, xml)
        for number, sheet in enumerate(sheets, 1):
            add(f"xl/worksheets/sheet{number}.xml", "".join(_worksheet(sheet, strings)))
        add("xl/sharedStrings.xml", f"<sst {_MAIN}>{''.join(map(_string, strings))}</sst>")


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
    rows = [Row([column.name for column in sheet.columns]), *sheet.rows]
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
    intern = strings.setdefault
    for n, row in enumerate(rows, 1):
        styles = [_HEADER] * len(letters) if n == 1 else faint if row.faint else plain
        number = str(n)
        cells = [
            f'<c r="{letter}{number}"{style} t="s"><v>{intern(value, len(strings))}</v></c>'
            if isinstance(value, str)
            else f'<c r="{letter}{number}"{style}><v>{value}</v></c>'
            for letter, style, value in zip(letters, styles, row.values, strict=True)
            if value is not None and value != ""
        ]
        yield f'<row r="{n}">{"".join(cells)}</row>'
    yield f'</sheetData><autoFilter ref="{extent}"/>'
    guided = [
        _guidance(column, f"{letter}2:{letter}{_MOST_ROWS + 1}")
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


def _string(text: str) -> str:
    """Excel reads _x000D_ as a character's code, unless its first underscore is such a code."""
    literal = _LIKE_AN_ESCAPE.sub("_x005F_", text[:_LONGEST_CELL])
    return f'<si><t xml:space="preserve">{escaped(literal)}</t></si>'
