"""The workbook in which a lexicon is reviewed. lexicon/corrections.py reads it back."""

from collections.abc import Iterator
from pathlib import Path

from lexbridge.formats.xlsx import Column, Row, Sheet, Value, write_workbook
from lexbridge.lexicon.contents import Contents
from lexbridge.lexicon.corrections import ACCEPT, REJECT, Decision
from lexbridge.lexicon.entries import Entry, by_source
from lexbridge.lexicon.folder import HEADWORDS, SUSPECTS, TERMS, WORDS

_DECISION = Column(
    "decision",
    11,
    editable=True,
    choices=(ACCEPT, REJECT),
    hint=f"Write {ACCEPT} or {REJECT}, save, and give this file to lexbridge embed with --known.",
)
_CORRECTION = Column(
    "correction",
    22,
    editable=True,
    hint="The right translation, or several with ; between them. It replaces this row's, unless "
    "you accept that too.",
)


def write_lexicon_workbook(path: Path, contents: Contents) -> None:
    words, terms, headwords = (_entry_sheet(contents, name) for name in (WORDS, TERMS, HEADWORDS))
    write_workbook(path, [words, terms, _suspect_sheet(contents), headwords])


def _entry_sheet(contents: Contents, name: str) -> Sheet:
    width = 28 if name == TERMS else 18
    columns = [
        *(Column(header, width) for header in ("source", "target")),
        *(Column(header, 8) for header in ("rank", "score", "count")),
        *(Column(f"example ({code})", 40) for code in contents.pair),
        *(_DECISION, _CORRECTION, Column("ref", 14), Column("note", 28)),
        *([Column("forms", 60)] if name == HEADWORDS else []),
    ]
    rows = list(_entry_rows(contents, name, len(columns)))
    return Sheet(name, columns, rows, frozen_columns=2)


def _entry_rows(contents: Contents, name: str, width: int) -> Iterator[Row]:
    """A decision is recorded on one sheet only, so that there is one place to change it."""
    accepted = set()
    rejected: dict[str, list[Decision]] = {}
    for decision in contents.decisions:
        if decision.sheet == name and decision.accepted:
            accepted.add((decision.source, decision.target))
        elif decision.sheet == name:
            rejected.setdefault(decision.source, []).append(decision)

    def row(entry: Entry) -> Row:
        recorded = entry[:2] in accepted
        values: list[Value] = [*entry[:5], None, None, ACCEPT if recorded else None, None, None]
        if entry.sentences:
            values[5:7] = contents.sentence_pair(entry.sentences[0])
            values[9] = contents.refs[entry.sentences[0]]
        if entry.guess:
            values.append("guess: never seen together")
        else:
            values.append("accepted on another sheet" if entry.accepted and not recorded else None)
        if name == HEADWORDS:
            values.append(entry.forms if entry.rank == 1 else None)
        return Row(values, faint=entry.guess)

    def rejection(decision: Decision) -> Row:
        values = [decision.source, decision.target, *[None] * 5, REJECT]
        return Row(values + [None] * (width - len(values)), faint=True)

    for source, entries in by_source(contents.lists[name]):
        yield from map(row, entries)
        yield from map(rejection, rejected.pop(source, ()))
    for decisions in rejected.values():
        yield from map(rejection, decisions)


def _suspect_sheet(contents: Contents) -> Sheet:
    columns = [Column("ref", 24), Column("score", 8)]
    columns += [*(Column(code, 60) for code in contents.pair), Column("note", 100)]
    rows = []
    for pairs, score, run in contents.suspects.findings():
        ref, note = contents.refs[pairs[0]], None
        if run:
            ref += f" to {contents.refs[pairs[-1]]}"
            note = run.describe(contents.refs, contents.pair).replace("`", "")
        rows.append(Row([ref, score, *contents.sentence_pair(pairs[0]), note]))
    return Sheet(SUSPECTS, columns, rows)
