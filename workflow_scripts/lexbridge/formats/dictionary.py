"""Bilingual dictionaries: a source word and one translation on each line."""

import csv
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mode

from lexbridge.corpus.normalising import normalise
from lexbridge.errors import LexbridgeError
from lexbridge.formats.cells import read_cells
from lexbridge.formats.reading import LONGEST_LINE, clean, read_lines
from lexbridge.formats.sheets import WORKBOOKS
from lexbridge.formats.source import Source

Dictionary = dict[str, list[str]]


def read_dictionary(
    path: Path,
    lowercase: Sequence[bool] = (True, True),
    encoding: str | None = None,
    languages: Sequence[str] | None = None,
) -> Dictionary:
    """Map each source entry to its translations. `lowercase` is for the source and the target.

    With the two `languages`, words are spelt and lower-cased as their tokenizers do it.

    Columns after the second are ignored. An entry of several words is kept whole, so no vocabulary
    covers it.
    """
    dictionary: Dictionary = {}
    for number, cells in _rows(path, encoding):
        if len(cells) < 2:
            raise LexbridgeError(
                f"{path}, line {number}: expected a word and its translation, but found "
                f"{' '.join(cells)[:60]!r}. Give one pair a line, with a tab between the two."
            )
        sides = zip(cells[:2], languages or (None, None), lowercase, strict=True)
        source, target = (_spelt(*side) for side in sides)
        if source and target and target not in dictionary.setdefault(source, []):
            dictionary[source].append(target)
    if not dictionary:
        raise LexbridgeError(f"{path} holds no word pairs.")
    return dictionary


def _spelt(cell: str, language: str | None, lowercase: bool) -> str:
    if language is None:
        return clean(cell).lower() if lowercase else clean(cell)
    return normalise(cell, language, lowercase=lowercase)


def covered(
    dictionary: Mapping[str, Sequence[str]], source: Container[str], target: Container[str]
) -> Dictionary:
    """The entries whose word is in `source`, with their translations in `target`, if any."""
    known = {
        word: [translation for translation in translations if translation in target]
        for word, translations in dictionary.items()
        if word in source
    }
    return {word: translations for word, translations in known.items() if translations}


def _rows(path: Path, encoding: str | None) -> Iterator[tuple[int, list[str]]]:
    """Split text at the separator that most lines have: tab, semicolon, comma or else space."""
    if (source := Source(path)).suffix in WORKBOOKS:
        yield from ((number, [*cells, ""]) for number, cells in read_cells(source) if any(cells))
        return
    lines = {n: line for n, line in enumerate(read_lines(path, encoding), 1) if line.strip()}
    csv.field_size_limit(LONGEST_LINE)
    usual = [s for s in "\t;," if 2 * sum(s in line for line in lines.values()) > len(lines)]
    columns = mode(len(line.split()) for line in lines.values()) if lines else 0
    for number, line in lines.items():
        if "\t" in line:
            cells = [_unquoted(cell) for cell in line.split("\t")]
        elif usual and usual[0] != "\t" and not _is_spaced(line, usual[0]):
            cells = next(
                csv.reader([line.replace("\r", " ")], delimiter=usual[0], skipinitialspace=True)
            )
        else:
            cells = line.split()
            if len(cells) > max(2, columns) and not _is_number(cells[-1]):
                cells = [" ".join(cells[:-1]), cells[-1]]  # a phrase, on one side or the other
        if any(cell.strip() for cell in cells):
            yield number, cells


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
