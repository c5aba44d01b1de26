"""A spreadsheet in which text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from lexbridge.atomic import replacing

_MOST_ROWS = 1_048_575  # under the header


def write_workbook(path: Path, widths: Mapping[str, int], rows: Iterable[Sequence[object]]) -> None:
    """`widths` names the columns."""
    book = Workbook(write_only=True)
    sheet = book.create_sheet("lexicon")
    sheet.freeze_panes = "A2"
    for place, width in enumerate(widths.values(), 1):
        sheet.column_dimensions[get_column_letter(place)].width = width

    def cell(value: object) -> Any:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        text.data_type = "s"  # never a formula or an error value
        return text

    header = list(map(cell, widths))
    for own in header:
        own.font = Font(bold=True)
    sheet.append(header)
    for row in islice(rows, _MOST_ROWS):
        sheet.append(list(map(cell, row)))
    with replacing(path) as scratch:
        book.save(scratch)
