"""The workbook in which a lexicon is reviewed. lexicon/edits.py reads it back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lexbridge.corpus.codes import Pair
from lexbridge.errors import some
from lexbridge.formats.glossary import DEFINITION, NOTE, PART_OF_SPEECH
from lexbridge.formats.xlsx import Column, Sheet, SheetRow, Value, write_workbook
from lexbridge.lexicon.contents import Contents
from lexbridge.lexicon.edits import CORRECTION, REMARK, WRITTEN, example_column
from lexbridge.lexicon.findings import COLUMNS, Finding
from lexbridge.lexicon.review import (
    DECISION,
    DECISIONS,
    DICTIONARY,
    MERGE,
    REJECTED,
    SPLIT,
    Record,
    digest,
)
from lexbridge.lexicon.store import HEADWORDS, SUSPECTS, TERMS, WORDS

_DECISION = Column(
    DECISION,
    11,
    editable=True,
    choices=DECISIONS,
    hint="Choose one, save, and run lexbridge embed again. Clear the cell to take a decision back.",
)
_CORRECTION = Column(
    CORRECTION,
    22,
    editable=True,
    hint="The right translation, or several with ; between them. It replaces this row's, unless "
    "you accept that too.",
)
_NOTE = Column(NOTE, 28, editable=True)
_DESCRIPTIONS = [Column(DEFINITION, 28, editable=True), Column(PART_OF_SPEECH, 14, editable=True)]
_REGROUPING = [
    Column(
        MERGE,
        18,
        editable=True,
        hint="The entry that this row's source belongs to, or a better citation form for it.",
    ),
    Column(
        SPLIT,
        18,
        editable=True,
        hint="Forms that are entries of their own, with ; between them.",
    ),
]
_MOST_REFS = 200  # of a rejected translation


class _Line(NamedTuple):
    """A row of a sheet, before the user's cells are added."""

    source: str
    target: str
    cells: dict[str, Value]  # by header
    faint: bool = False


def write_lexicon_workbook(
    path: Path, contents: Contents, review_round: int, findings: Sheet
) -> None:
    lines = {
        name: _suspect_lines(contents) if name == SUSPECTS else _entry_lines(contents, name)
        for name in (WORDS, TERMS, SUSPECTS, HEADWORDS)
    }
    all_lines = _with_unlisted(lines, contents) if contents.records else lines
    written: dict[str, str] = {}
    sheets = [_sheet(name, all_lines[name], contents, written) for name in lines] + [findings]
    if review_round or written:
        columns = [Column("cell", 14), Column("value", 14)]
        rows = [SheetRow(digests) for digests in written.items()]
        sheets.append(Sheet(f"{WRITTEN}{review_round}", columns, rows, hidden=True))
    write_workbook(path, sheets)


def findings_sheet(findings: Sequence[Finding], pair: Pair) -> Sheet:
    columns = [*(Column(header, 18) for header in COLUMNS), *(Column(code, 60) for code in pair)]
    return Sheet("check", columns, [SheetRow(finding.cells) for finding in findings])


def _sheet(name: str, lines: Iterable[_Line], contents: Contents, written: dict[str, str]) -> Sheet:
    """`written` gains the user's cells, so that a later run can tell which were changed."""
    columns = _columns(name, contents)
    headers = [column.name for column in columns]  # and then the user's own
    rows = []
    for line in lines:
        if record := contents.record(line.source, line.target):
            headers += [header for header in record.columns if header not in headers]
            for header, value in record.cells.items():
                if value:
                    line.cells[header] = value
                    written[digest(line.source, line.target, header)] = digest(value)
        rows.append(SheetRow(tuple(map(line.cells.get, headers)), line.faint))
    columns += [Column(header, 18, editable=True) for header in headers[len(columns) :]]
    return Sheet(name, columns, rows, frozen_columns=0 if name == SUSPECTS else 2)


def _columns(name: str, contents: Contents) -> list[Column]:
    if name == SUSPECTS:
        texts = [Column(code, 60) for code in contents.pair]
        return [Column("ref", 24), Column("score", 8), *texts, _NOTE, Column(REMARK, 100)]
    return [
        *(Column(header, 28 if name == TERMS else 18) for header in ("source", "target")),
        *(Column(header, 8) for header in ("rank", "score", "count")),
        *(Column(example_column(code), 40) for code in contents.pair),
        *(_DECISION, _CORRECTION, Column("ref", 14), _NOTE),
        *([Column("termhood", 10)] if name == TERMS else []),
        *([Column("forms", 60)] if name != WORDS else []),
        Column(REMARK, 28),
        *_DESCRIPTIONS,
        *(_REGROUPING if name != WORDS else []),
    ]


def _entry_lines(contents: Contents, name: str) -> Iterator[_Line]:
    examples = list(map(example_column, contents.pair))
    for entry in contents.lists[name]:
        cells: dict[str, Value] = {
            "source": entry.source,
            "target": entry.target,
            "rank": entry.rank,
            "score": entry.score,
            "count": entry.together,
        }
        if entry.sentences:
            cells.update(zip(examples, contents.sentence_pair(entry.sentences[0]), strict=True))
            cells["ref"] = contents.refs[entry.sentences[0]]
        if entry.guess:
            cells[REMARK] = "guess: never seen together"
        elif entry.accepted and not contents.record(entry.source, entry.target):
            cells[REMARK] = "accepted in another form"
        if name != WORDS and entry.rank == 1:
            cells["forms"] = entry.forms
        if entry.termhood and entry.rank == 1:
            cells["termhood"] = entry.termhood
        yield _Line(entry.source, entry.target, cells, entry.guess)


def _suspect_lines(contents: Contents) -> Iterator[_Line]:
    for pairs, score, remark in contents.suspects.worth_reading(contents.pair):
        texts = contents.sentence_pair(pairs[0])
        cells: dict[str, Value] = {"ref": contents.refs[pairs[0]], "score": score}
        cells.update(zip(contents.pair, texts, strict=True))
        if remark:
            cells["ref"] = f"{contents.refs[pairs[0]]} to {contents.refs[pairs[-1]]}"
            cells[REMARK] = remark
        yield _Line(*texts, cells)


def _with_unlisted(
    sheets: Mapping[str, Iterable[_Line]], contents: Contents
) -> dict[str, list[_Line]]:
    """Give a row to each decision and note that has none, after its source's rows or last."""
    lines = {name: list(sheet) for name, sheet in sheets.items()}
    listed = {contents.key(line.source, line.target) for sheet in lines.values() for line in sheet}
    for key, record in contents.records.items():
        is_the_reviewers = record.origin != DICTIONARY and any(record.cells.values())
        if key not in listed and (is_the_reviewers or record.rejected or record.full_note):
            lines[_sheet_of(record)].append(_unlisted_line(record, contents))
    for name in (WORDS, TERMS, HEADWORDS):
        groups: dict[object, list[_Line]] = {}
        for line in lines[name]:
            groups.setdefault(contents.key(line.source, ""), []).append(line)
        lines[name] = [line for group in groups.values() for line in group]
    return lines


def _sheet_of(record: Record) -> str:
    if record.origin in (TERMS, HEADWORDS, SUSPECTS):
        return record.origin
    return TERMS if record.merge_into or record.split_off else WORDS


def _unlisted_line(record: Record, contents: Contents) -> _Line:
    """A rejected translation has the refs of its sentences, which are the ones to mend."""
    headers = contents.pair if record.origin == SUSPECTS else ("source", "target")
    cells: dict[str, Value] = dict(zip(headers, (record.source, record.target), strict=True))
    if record.rejected:
        cells[REMARK] = REJECTED
    elif (record.source, record.target) in contents.applied:
        cells[REMARK] = "applied to the entry with this form" if record.target else "applied"
    else:
        cells[REMARK] = "not in the lists"
    entry = contents.rejections.get((record.source, record.target))
    if entry and entry.sentences:
        examples = map(example_column, contents.pair)
        cells.update(zip(examples, contents.sentence_pair(entry.sentences[0]), strict=True))
        refs = [contents.refs[number] for number in sorted(entry.sentences)]
        cells |= {"count": len(refs), "ref": some(refs, _MOST_REFS)}
    return _Line(record.source, record.target, cells, faint=True)
