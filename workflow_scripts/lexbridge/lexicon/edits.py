"""What a reviewer has typed into a workbook, told apart from what lexbridge wrote there."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lexbridge.corpus.codes import Pair
from lexbridge.errors import LexbridgeError
from lexbridge.formats.glossary import FORBIDDEN, NOTE, PREFERRED
from lexbridge.formats.sources import Source, clean, read_lines
from lexbridge.formats.tables import header_candidates, read_sheets
from lexbridge.formats.xlsx import WORKBOOKS, Rows, column_letter, not_a_date, workbook_sheets
from lexbridge.lexicon.review import (
    ACCEPT,
    DECISION,
    DECISIONS,
    FIELDS,
    MERGE,
    NOT_A_TERM,
    REJECT,
    REJECTED,
    SPLIT,
    digest,
)
from lexbridge.lexicon.store import HEADWORDS, SUSPECTS, TERMS, WORDS, table_file

# A hidden sheet, with the review's round after this title. For each cell that was written with
# something of the user's, it has a digest of the row's pair and the header, and one of the value.
WRITTEN = "lexbridge round "
CORRECTION = "correction"
REMARK = "lexbridge says"  # the column for our remarks

_VERDICTS = dict.fromkeys(
    (ACCEPT, "accepted", "a", "yes", "y", "ok", "true", "1", "+", "✓", "✔"), ACCEPT
) | dict.fromkeys((REJECT, "rejected", "r", "no", "n", "false", "0", "-", "✗", "✘"), REJECT)
_VERDICTS |= {name: name for name in DECISIONS} | {"prefer": PREFERRED, "forbid": FORBIDDEN}
_TELLING_COLUMNS = {"source", "target", "rank", "score", DECISION, CORRECTION}
_STANDARD_COLUMNS = _TELLING_COLUMNS | {
    "count",
    "ref",
    "forms",
    "target forms",
    "termhood",
    *FIELDS,
    REMARK,
}
_EXAMPLE_COLUMN = re.compile(r"example \((.+)\)")
_MOST_RETYPED = 5  # rows in which a reviewer may have changed the source or a figure
_WRITTEN_TITLE = re.compile(rf"{WRITTEN}(\d+)")
# A format 2 workbook has no column for our remarks, and has these under `note`.
_ELSEWHERE = "accepted on another sheet"
_OLD_REMARK = re.compile(rf"^(?:guess: never seen together|{_ELSEWHERE})[\s.,;:]*")


class Edit(NamedTuple):
    """A cell of the user's. It is empty if it was cleared."""

    source: str
    target: str
    column: str
    value: str
    sheet: str
    place: str  # for messages
    changed: bool = True  # False if the workbook was written with this value
    implied: bool = False  # whether it only follows from a typed correction


class _Row(NamedTuple):
    sheet: str
    place: str
    number: int
    cells: dict[str, str]  # by header, in the order of the columns

    def text(self, column: str) -> str:
        return clean(self.cells.get(column, ""))

    @property
    def corrections(self) -> list[str]:
        return [text.strip() for text in self.typed(CORRECTION).split(";") if text.strip()]

    @property
    def figures(self) -> tuple[str, ...]:
        """What identifies a listed row, also if its target was typed over."""
        numbers = (self.text(column).removesuffix(".0") for column in ("rank", "score", "count"))
        return self.sheet, self.text("source"), *numbers

    def typed(self, column: str) -> str:
        """As `text`, but a cell that has become a date is refused."""
        if column in self.cells:
            letter = column_letter(list(self.cells).index(column))
            not_a_date(self.cells[column], f"{self.place}, cell {letter}{self.number}")
        return self.text(column)


@dataclass(frozen=True)
class Workbook:
    """The rows of a reviewed workbook, or of one sheet that was saved as text."""

    rows: list[_Row]  # of words, terms and headwords
    suspects: list[_Row]
    labels: list[str]  # the languages of its examples
    can_decide: bool  # whether it has a column for decisions
    round: int
    written: dict[str, str]  # see WRITTEN
    silent: set[str]  # the places of rows whose empty decision isn't a cleared one

    def support(self, labels: Pair) -> int:
        """How many sources and targets stand in their examples, if it goes in this direction."""
        return sum(
            row.text(side).casefold() in row.text(example_column(label)).casefold()
            for row in self.rows[:1000]
            for side, label in zip(("source", "target"), labels, strict=True)
        )

    def edits(self, labels: Pair) -> Iterator[Edit]:
        """`labels` are the languages of `source` and `target`, as the workbook names them."""
        for row in self.rows:
            yield from self._decisions(row)
            for note in self._notes(row, ("source", "target")):
                yield note
                yield from self._on_corrections(row, note)
        for row in self.suspects:
            yield from self._notes(row, labels)

    def unapplied(self, folder: Path, labels: Pair) -> Iterator[str]:
        """Names the edits that decide nothing. `folder` has the tables that the sheets showed."""
        listed = {row.figures: row.cells for row in _listed_rows(folder, labels)}
        unlisted = sum(row.figures not in listed for row in self.rows if row.text("rank"))
        if unlisted > _MOST_RETYPED:  # the tables are another run's
            listed = {}
        for row in self.rows:
            source, target, forms = map(row.text, ("source", "target", "forms"))
            original = listed.get(row.figures, {})
            added = "rank" in row.cells and not row.text("rank") and not row.text(REMARK)
            typed_over = clean(original.get("target", target)) != target
            undecided = not any(map(row.text, (DECISION, CORRECTION, MERGE, SPLIT)))
            if (added or typed_over) and undecided and (source or target):
                yield f"{row.place}: {source} = {target} has no decision"
            if forms and forms != clean(original.get("forms", forms)):
                yield f"{row.place}: the `forms` of {source} can't be edited. Use `{SPLIT}`"

    def _decisions(self, row: _Row) -> Iterator[Edit]:
        """A typed correction replaces the row's translation, unless that is accepted as well."""
        word, typed = row.text(DECISION), row.corrections
        verdict = _VERDICTS.get(word.lower())
        if word and not verdict:
            raise LexbridgeError(
                f"{row.place}: the decision is {word[:40]!r}. Write {', '.join(DECISIONS[:-1])} or "
                f"{NOT_A_TERM}, and type a translation in the column `correction`."
            )
        source, target = map(row.typed if word or typed else row.text, ("source", "target"))
        if (word or typed) and not (source and (target or typed or verdict == NOT_A_TERM)):
            raise LexbridgeError(f"{row.place}: a decision needs both a `source` and a `target`.")
        for text in typed:
            decision = PREFERRED if verdict == PREFERRED and not target else ACCEPT
            yield Edit(source, text, DECISION, decision, row.sheet, row.place)
        if verdict == NOT_A_TERM:
            yield from self._cell(row, source, "", DECISION, verdict)
            if target:  # it was typed over any decision about the pair
                yield from self._cell(row, source, target, DECISION, "")
        elif target and (word or typed):
            for edit in self._cell(row, source, target, DECISION, verdict or REJECT):
                yield edit._replace(implied=not word)
        elif DECISION in row.cells and row.place not in self.silent:
            yield from self._cell(row, source, target, DECISION, "")

    def _notes(self, row: _Row, sides: Pair) -> Iterator[Edit]:
        """The cells of FIELDS, and those in the user's own columns."""
        source, target = map(row.text, sides)
        for column, value in row.cells.items():
            if column == NOTE and REMARK not in row.cells:
                is_run = row.sheet == SUSPECTS and " to " in row.text("ref")
                value = "" if is_run and value.startswith("From ") else _OLD_REMARK.sub("", value)
            text = value.strip().removesuffix(" 00:00:00")  # a date without its time
            if column in (MERGE, SPLIT) and target:  # it is shown again on a row without a target
                if text:
                    yield Edit(source, "", column, text, row.sheet, row.place)
            elif column in FIELDS or not (_is_standard(column) or column.lower() in sides):
                yield from self._cell(row, source, target, column, text)

    def _on_corrections(self, row: _Row, note: Edit) -> Iterator[Edit]:
        """A new note goes to the row's corrections too, unless they have one of their own."""
        for target in row.corrections:
            has_own = digest(note.source, target, note.column) in self.written
            if note.changed and note.value and not has_own and note.column not in (MERGE, SPLIT):
                yield note._replace(target=target, implied=True)

    def _cell(self, row: _Row, source: str, target: str, column: str, value: str) -> Iterator[Edit]:
        """Yields nothing for a cell that was empty and still is."""
        written = self.written and self.written.get(digest(source, target, column))
        if value or written:
            changed = written != digest(value)
            yield Edit(source, target, column, value, row.sheet, row.place, changed)


def example_column(language: str) -> str:
    return f"example ({language})"


def read_workbook(source: Source) -> Workbook | None:
    """None for a plain dictionary.

    Columns are found by their headers, so that a reviewer may sort, move, hide, add and delete.
    """
    rows: list[_Row] = []
    suspects: list[_Row] = []
    columns: dict[str, None] = {}
    written, round_number = None, 0
    is_workbook = source.suffix in WORKBOOKS
    sheets = workbook_sheets(source, hidden=True) if is_workbook else read_sheets(source)
    for title, cells in sheets:
        if found := _WRITTEN_TITLE.fullmatch(title):
            round_number = int(found[1])
            written = {row[0]: row[1] for _, row in cells if len(row) > 1}
            continue
        sheet, header = _find_header(cells, title)
        if not header:
            continue
        if sheet != SUSPECTS:
            columns |= dict.fromkeys(header)
        for number, values in cells:
            place = f"{source}, sheet {title}, row {number}" if title else f"{source}, row {number}"
            row = _Row(sheet, place, number, _by_header(header, values))
            (suspects if sheet == SUSPECTS else rows).append(row)
    if not columns and not suspects:
        return None
    labels = [found[1] for name in columns if (found := _EXAMPLE_COLUMN.fullmatch(name))]
    can_decide = DECISION in columns or CORRECTION in columns
    written, silent = _inferred(rows) if written is None else (written, set())
    return Workbook(rows, suspects, labels, can_decide, round_number, written, silent)


def _find_header(cells: Rows, title: str) -> tuple[str, list[str]]:
    """Which sheet it is, and its headers, the standard ones in lower case; or no headers."""
    for _, row in header_candidates(cells):
        header = [name.lower() if _is_standard(name) else name for name in row]
        names = set(header)
        is_list = {DECISION, CORRECTION} & names or {"rank", "score"} <= names
        if is_list and len(_TELLING_COLUMNS & names) > 2 and SUSPECTS not in title.lower():
            if "termhood" in names or TERMS in title.lower():
                return TERMS, header
            return (HEADWORDS if "forms" in names else WORDS), header
        if SUSPECTS in title.lower() and {"ref", "score"} <= names:
            users = DECISION, CORRECTION  # on this sheet, they can only be the user's own
            return SUSPECTS, [f"{name} ({SUSPECTS})" if name in users else name for name in header]
    return "", []


def _is_standard(header: str) -> bool:
    return header.lower() in _STANDARD_COLUMNS or bool(_EXAMPLE_COLUMN.fullmatch(header.lower()))


def _by_header(header: Sequence[str], values: Sequence[str]) -> dict[str, str]:
    """A column without a header of its own is named by its letter."""
    cells: dict[str, str] = {}
    for position in range(max(len(header), len(values))):
        name = header[position] if position < len(header) else ""
        if not name or name in cells:
            name = f"{name or 'column'} {column_letter(position)}"
        cells[name] = values[position] if position < len(values) else ""
    return cells


def _inferred(rows: Sequence[_Row]) -> tuple[dict[str, str], set[str]]:
    """`written` and `silent` without the hidden sheet, which format 2 never had.

    Only an accepted row scores 1, and a rejected one has no rank. Format 2 showed a decision on
    just one of the pair's rows.
    """
    written, decided, blank = {}, set(), []
    for row in rows:
        is_accepted = row.text("score") in ("1", "1.0")
        is_rejected = row.text(REMARK) == REJECTED if REMARK in row.cells else not row.text("rank")
        if not (is_accepted or is_rejected) or not {"rank", "ref", DECISION} <= set(row.cells):
            continue
        pair = row.text("source").casefold(), row.text("target").casefold()
        place = digest(row.text("source"), row.text("target"), DECISION)
        written[place] = digest(ACCEPT if is_accepted else REJECT)
        if row.text(DECISION):
            decided.add(pair)
        else:
            blank.append((pair, row))
    silent = {row.place for pair, row in blank if pair in decided or _ELSEWHERE in row.text(NOTE)}
    return written, silent


def _listed_rows(folder: Path, labels: Pair) -> Iterator[_Row]:
    for sheet in (WORDS, TERMS, HEADWORDS):
        if (path := folder / table_file(sheet, labels)).is_file():
            lines = (line.split("\t") for line in read_lines(path))
            header = next(lines, [])
            for number, values in enumerate(lines, 2):
                yield _Row(sheet, path.name, number, _by_header(header, values))
