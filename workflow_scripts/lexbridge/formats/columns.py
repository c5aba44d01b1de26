"""Finding a language's column in a table."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from lexbridge.corpus.codes import is_code, matching_codes
from lexbridge.errors import LexbridgeError
from lexbridge.formats.cells import read_cells
from lexbridge.formats.reading import clean
from lexbridge.formats.source import Source

_TOP = 20  # filled rows in which the header is looked for


def read_column(source: Source, language: str) -> Iterator[tuple[str, str]]:
    """Yield the row number and text of each cell below the header that `source.column` names.

    Without a name, the header is the language's code. A column given by position has no header.
    """
    rows = _filled(source)
    top = list(islice(rows, _TOP))
    if isinstance(source.column, int):
        place, width = source.column - (source.column > 0), None
        if not any(len(cells) >= abs(source.column) for _, cells in top):
            raise LexbridgeError(f"{source} has no column {source.column}. {_found(top)}")
    else:
        row, place = _header(source, language, top)
        top, width = top[row + 1 :], len(top[row][1])
    for number, cells in chain(top, rows):
        if width and source.kind != ".xlsx" and any(cells[width:]):
            raise LexbridgeError(
                f"{source}, line {number}: {len(cells)} cells under a header of {width}. A "
                "sentence seems to hold the mark that separates the cells: quote it, or remove it."
            )
        yield str(number), cells[place] if -len(cells) <= place < len(cells) else ""


def header_codes(source: Source) -> list[str]:
    """The language codes in the table's header. A column called `id` or `no` of numbers is none."""
    top = list(islice(_filled(source), _TOP))
    for row, (_, header) in enumerate(top):
        below = [cells for _, cells in top[row + 1 :]]
        codes = [
            name
            for place, name in enumerate(header)
            if is_code(name) and _holds_text([c[place] for c in below if place < len(c)])
        ]
        if len(codes) > 1:
            return codes
        if len(header) > 1 and all(map(is_code, header)):
            empty = [name for name in header if name not in codes]
            raise LexbridgeError(f"{source} has no sentences under {empty}.")
        if sum(map(bool, header)) > 1:
            break
    raise LexbridgeError(
        f"{source} has no header of language codes. {_found(top)} Name each language's column, "
        'as in --column en="Free translation", or without a header --column en=1.'
    )


def is_bare_pairs(source: Source) -> bool:
    """Whether the table is two columns of sentences, with nothing like a header above them."""
    top = [cells for _, cells in islice(_filled(source), _TOP)]
    if not top or max(map(len, top)) != 2:
        return False
    return any(len(cell.split()) > 3 or (cell and not cell[-1].isalnum()) for cell in top[0][1:])


def _filled(source: Source) -> Iterator[tuple[int, list[str]]]:
    rows = ((number, list(map(clean, cells))) for number, cells in read_cells(source))
    return (row for row in rows if any(row[1]))


def _holds_text(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells))
    return 2 * sum(not any(map(str.isdigit, cell)) or len(cell) > 20 for cell in filled) > len(
        filled
    )


def _header(source: Source, language: str, top: Sequence[tuple[int, list[str]]]) -> tuple[int, int]:
    """The header's row in `top`, and the column's place in it."""
    wanted = clean(str(source.column or language))
    for row, (number, cells) in enumerate(top):
        if source.column:
            names = [cell for cell in cells if cell.casefold() == wanted.casefold()]
        else:
            names = matching_codes(language, cells)
        if len(names) > 1:
            raise LexbridgeError(
                f"{source}, line {number}: the columns {names} all fit `{wanted}`. Rename one, "
                "or choose with --column."
            )
        if names:
            return row, cells.index(names[0])
    raise LexbridgeError(
        f"{source} has no column `{wanted}`. {_found(top)} Name the right one, as in "
        f"--column {language}=NAME (`column` in a config), or without a header by its number."
    )


def _found(top: Sequence[tuple[int, list[str]]]) -> str:
    if not top:
        return "It is empty."
    number, cells = next((row for row in top if sum(map(bool, row[1])) > 1), top[0])
    return f"Line {number} has {[cell[:30] for cell in cells[:12]]}."
