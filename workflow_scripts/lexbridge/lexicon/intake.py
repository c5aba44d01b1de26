"""Merging a stored review with edited workbooks and with dictionaries.

The newer decision wins, and a workbook beats a dictionary. Only a cell that differs from what its
workbook was written with is new, and it is new only once.
"""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice, permutations
from pathlib import Path
from typing import NamedTuple

import regex

from lexbridge.atomic import fingerprint
from lexbridge.corpus.codes import Pair, language_tag, matching_codes
from lexbridge.errors import LexbridgeError
from lexbridge.formats.dictionary import read_dictionary
from lexbridge.formats.glossary import (
    DEFINITION,
    FORBIDDEN,
    NOTE,
    PART_OF_SPEECH,
    PREFERRED,
    TermPair,
    read_glossary,
)
from lexbridge.formats.manifest import MANIFEST, written_files
from lexbridge.formats.sources import Source
from lexbridge.formats.tables import TABLES
from lexbridge.formats.unread import UNREAD_SPREADSHEETS
from lexbridge.formats.xlsx import WORKBOOKS
from lexbridge.lexicon.edits import Edit, Workbook, read_workbook
from lexbridge.lexicon.review import (
    ACCEPT,
    COUNTS_AS,
    DECISION,
    DICTIONARY,
    FIELDS,
    MERGE,
    REJECT,
    SPLIT,
    WITHDRAWN,
    Key,
    Record,
    Review,
    digest,
    load_review,
    pair_key,
    without_status,
)
from lexbridge.lexicon.store import REVIEW, WORDS, table_file

log = logging.getLogger(__name__)

_WORKBOOK_NAME = re.compile(rf"{WORDS}\.(?P<source>\w+)-(?P<target>\w+)\b")
_COPIES = f"{WORDS}.*.edited-*.xlsx"
_SAMPLE = 20_000  # sentences from which a dictionary's direction is found
_MOST_NAMED = 10  # edits of one file that were not applied


class Intake(NamedTuple):
    review: Review
    taken: list[str]  # a sentence for each file
    warnings: list[str]


class _Reviewed(NamedTuple):
    source: Source
    checksum: str
    languages: Pair
    edits: list[Edit]
    generation: tuple[int, bool, bool]  # higher for a workbook that lexbridge wrote later
    adds_unchanged: bool  # whether the review may lack what the workbook was written with


def gather_review(
    folder: Path | None,
    known: Sequence[Path],
    texts: Mapping[str, Iterable[str]],
    encoding: str | None = None,
    keep_case: Collection[str] = (),
) -> Intake:
    """The review that a lexicon folder holds, with its edited workbooks and the `known` files.

    `texts` has each language's sentences. They are read only if a file doesn't name its languages.
    """
    stored, in_folder, has_review_file = _open_folder(folder)
    merger = _Merger(stored, _Languages(texts), keep_case)
    workbooks: dict[str, _Reviewed] = {}
    dictionaries = []
    for path in {path.resolve(): path for path in [*in_folder, *known]}.values():
        source = Source(path, encoding=encoding).rereadable()
        if source.suffix in UNREAD_SPREADSHEETS:
            raise LexbridgeError(
                f"Can't read {source}. Save it as an Excel workbook (.xlsx), in its place."
            )
        if path.name == REVIEW:
            raise LexbridgeError(f"{path} serves only its own folder. Give that folder's workbook.")
        checksum = fingerprint(source.path) if source.path.is_file() else ""
        if checksum in stored.taken_files:
            if path in known:
                merger.taken.append(f"{path.name} was taken in by an earlier run.")
            continue
        book = read_workbook(source) if source.suffix in TABLES else None
        belongs_to_folder = folder is not None and path.resolve().parent == folder.resolve()
        belongs_to_folder &= path not in known or bool(_WORKBOOK_NAME.match(path.name))
        if book is None:
            if path in known:
                dictionaries.append(source)
            continue
        labels, languages = merger.languages.of_workbook(source, book, belongs_to_folder)
        edits = list(book.edits(labels))
        if path in known and not edits:
            merger.warnings.append(_nothing_in(source, book))
        generation = book.round, bool(book.written), not path.match(_COPIES)
        is_current = belongs_to_folder and path.name == table_file(WORDS, labels, "xlsx")
        adds_unchanged = not has_review_file or (path in known and not is_current)
        workbooks[checksum] = _Reviewed(
            source, checksum, languages, edits, generation, adds_unchanged
        )
        merger.name_unapplied(list(book.unapplied(folder or path.parent, labels)))
    for reviewed in sorted(workbooks.values(), key=_age):
        merger.take_workbook(reviewed)
    for source in dictionaries:
        merger.take_dictionary(source)
    return Intake(merger.review(), merger.taken, merger.warnings)


def read_known(
    paths: Sequence[Path], texts: Mapping[str, Iterable[str]], encoding: str | None = None
) -> list[Record]:
    """The decisions in the files alone, one for each pair of words. See `gather_review`."""
    intake = gather_review(None, paths, texts, encoding)
    for warning in intake.warnings:
        log.warning("%s", warning)
    return intake.review.decisions


def _open_folder(folder: Path | None) -> tuple[Review, list[Path], bool]:
    """The stored review, the workbooks to read, and whether the folder's format has a review file.

    An older folder has its decisions only in its workbooks, whether or not they were edited.
    """
    if folder is None or not (folder / MANIFEST).exists():
        return Review(), [], False
    written = written_files(folder)
    paths = sorted(filter(_may_be_review, folder.iterdir()), key=lambda p: (len(p.name), p.name))
    checksums = {path: fingerprint(path) for path in paths}
    if (folder / REVIEW).exists():
        stored = load_review(folder / REVIEW)
    elif REVIEW in written:  # it was deleted, to start afresh
        stored = Review(set_aside=[checksums[path] for path in paths if path.name not in written])
    else:
        return Review(), paths, False
    passed_over = {*written.values(), *stored.set_aside}
    return stored, [path for path in paths if checksums[path] not in passed_over], True


def _may_be_review(path: Path) -> bool:
    """Whether it is a workbook of ours, perhaps saved under another name or in another format."""
    source = Source(path)
    if not path.is_file():
        return False
    if _WORKBOOK_NAME.match(path.name):
        return source.suffix in (*WORKBOOKS, *UNREAD_SPREADSHEETS, ".csv")
    try:
        book = read_workbook(source) if source.suffix in WORKBOOKS else None
    except LexbridgeError:  # such as Excel's lock file
        return False
    return bool(book and book.labels)


def _age(reviewed: _Reviewed) -> tuple[object, ...]:
    return reviewed.generation, reviewed.source.path.stat().st_mtime_ns


def _nothing_in(source: Source, book: Workbook) -> str:
    if not book.can_decide:
        raise LexbridgeError(
            f"{source} lists candidates, but has no `decision` column. Add one, with {ACCEPT} or "
            f"{REJECT} in it; or, to accept every row, keep only the first two columns."
        )
    return f"{source} has nothing under `decision` or `correction`. Was it saved?"


class _Languages:
    """Finds which of the text's languages a file is about, and in which direction."""

    def __init__(self, texts: Mapping[str, Iterable[str]]) -> None:
        self.codes, self._texts = list(texts), texts

    def code(self, label: str) -> str:
        """The text's name for a language, or the label itself if the text lacks that language."""
        tagged = [code for code in self.codes if language_tag(code).lower() == label.lower()]
        return next(iter(matching_codes(label, self.codes) or tagged), label)

    def renamed(self, labels: Pair) -> Pair:
        first, second = map(self.code, labels)
        return labels if first == second else (first, second)

    def of_workbook(
        self, source: Source, book: Workbook, belongs_to_folder: bool
    ) -> tuple[Pair, Pair]:
        """Its own labels, and the text's codes. The order of its columns decides only a tie."""
        named = _WORKBOOK_NAME.match(source.file.name)
        ways: list[Pair] = list(permutations(book.labels, 2)) if len(book.labels) == 2 else []
        pairs = [(row.text("source"), row.text("target")) for row in book.rows]
        if ways and book.support(ways[0]) != book.support(ways[1]):
            labels = max(ways, key=book.support)
        elif named and (not ways or named.groups() in ways):
            labels = named["source"], named["target"]
        elif ways and self._are_in_text(source, ways[0]):
            labels = max(ways, key=lambda way: self._shared(pairs, self.renamed(way)))
        else:
            labels = self._likeliest(source, pairs)
        if belongs_to_folder or self._are_in_text(source, labels):
            return labels, self.renamed(labels)
        return labels, self._likeliest(source, pairs)

    def of_glossary(self, source: Source, pairs: Sequence[TermPair]) -> dict[Pair, Pair]:
        """The text's codes for those of the file's pairs of labels that the text has."""
        labelled = list(dict.fromkeys(pair.languages for pair in pairs if pair.target))
        named = {labels: (self.code(labels[0]), self.code(labels[1])) for labels in labelled}
        found = {
            labels: codes
            for labels, codes in named.items()
            if len(set(codes) & set(self.codes)) == 2
        }
        if found or not labelled:
            return found
        self._are_in_text(source, list(dict.fromkeys(chain(*labelled))))
        words = [(pair.source, pair.target) for pair in pairs if pair.languages == labelled[0]]
        return {labelled[0]: self._likeliest(source, words)}

    def _are_in_text(self, source: Source, labels: Sequence[str]) -> bool:
        """Refuses a file that has just one of the text's languages."""
        found = set(map(self.code, labels)) & set(self.codes)
        if len(found) == 1:
            raise LexbridgeError(
                f"{source} is about {' and '.join(labels)}, but the text has "
                f"{', '.join(self.codes)}."
            )
        return bool(found)

    def _likeliest(self, source: Source, pairs: Sequence[Pair]) -> Pair:
        """The languages whose texts have most of the two columns' words; in a tie, the first."""
        shared = {way: self._shared(pairs, way) for way in permutations(self.codes, 2)}
        if not any(shared.values()) and any(self._vocabularies.values()):
            log.warning("No word of %s occurs in the text. Is it about these languages?", source)
        return max(shared, key=shared.__getitem__)

    def _shared(self, pairs: Sequence[Pair], languages: Pair) -> int:
        return sum(
            len(_words(pair[side] for pair in pairs) & self._vocabularies[code])
            for side, code in enumerate(languages)
        )

    @cached_property
    def _vocabularies(self) -> dict[str, set[str]]:
        return {code: _words(text) for code, text in self._texts.items()}


def _words(texts: Iterable[str]) -> set[str]:
    return set(regex.findall(r"\w+", " ".join(islice(texts, _SAMPLE)).casefold()))


class _Merger:
    """Takes files in, the oldest first. `taken` and `warnings` gather what the user is told."""

    def __init__(self, stored: Review, languages: _Languages, keep_case: Collection[str]) -> None:
        self.languages = languages
        self.taken: list[str] = []
        self.warnings: list[str] = []
        self._stored = stored
        records = [replace(r, languages=languages.renamed(r.languages)) for r in stored.records]
        absent = {code for record in records for code in record.languages} - set(languages.codes)
        self._keep_case = {*keep_case, *absent}  # an absent language's setting isn't known
        self._records = {self._key(r.languages, r.source, r.target): r for r in records}
        self._settled = {
            (key, column)
            for key, record in self._records.items()
            for column in record.cells
            if column != DECISION or (record.decision and record.origin != DICTIONARY)
        }
        self._generations: dict[tuple[Key, str], tuple[int, ...]] = {}  # of this run's edits
        self._round = stored.round
        self._files, self._cells = list(stored.taken_files), dict(stored.taken_cells)

    def review(self) -> Review:
        return replace(
            self._stored,
            records=[
                r for r in self._records.values() if r.decision or r.lift or any(r.cells.values())
            ],
            round=self._round,
            taken_files=self._files,
            taken_cells=self._cells,
        )

    def take_workbook(self, reviewed: _Reviewed) -> None:
        round_number, counts = reviewed.generation[0], Counter[str]()
        for cell, edit in self._agreed(reviewed).items():
            if edit.changed:
                place = digest(round_number, *cell)
                value = digest(edit.source, edit.target, edit.column, edit.value)
                is_new = self._cells.get(place) != value or cell in self._generations
                self._cells[place] = value
            else:
                is_later = self._generations.get(cell, ()) < reviewed.generation
                is_later |= (
                    edit.value in COUNTS_AS and self._generations.get(cell) == reviewed.generation
                )
                is_new = reviewed.adds_unchanged and is_later and cell not in self._settled
            if is_new:
                self._generations[cell] = reviewed.generation
                if self._apply(cell[0], reviewed.languages, edit):
                    counts[_kind(edit)] += 1
        self._files.append(reviewed.checksum)
        self._round = max(self._round, round_number + 1)
        if counts:
            listed = ", ".join(f"{count:,} {kind}" for kind, count in sorted(counts.items()))
            self.taken.append(f"Taken in from {Path(str(reviewed.source)).name}: {listed}.")

    def take_dictionary(self, source: Source) -> None:
        pairs = read_glossary(source, self.languages.codes)
        if pairs is None:
            entries = read_dictionary(source.path, (False, False), source.encoding)
            pairs = [TermPair(("", ""), word, other) for word in entries for other in entries[word]]
        codes = self.languages.of_glossary(source, pairs)
        if not codes:
            self.warnings.append(f"{source} holds no word pairs.")
            return
        glossless = {(labels[0], ""): languages for labels, languages in codes.items()}
        new = [
            self._take_pair(pair, languages)
            for pair in pairs
            if (languages := codes.get(pair.languages) or glossless.get(pair.languages))
        ]
        name = Path(str(source)).name
        self.taken.append(f"Taken in from {name}: {sum(new):,} new of {len(new):,} pairs.")

    def _take_pair(self, pair: TermPair, languages: Pair) -> bool:
        """Returns whether its decision is new. A status replaces only a dictionary's decision."""
        key = self._key(languages, pair.source, pair.target)
        record = old = self._record(
            key, Record(languages, pair.source, pair.target, origin=DICTIONARY)
        )
        has_status = bool(pair.source_status or pair.target_status)
        if pair.target and (not old.decision or (has_status and old.origin == DICTIONARY)):
            decision = _decision(pair.target_status, pair.source_status)
            reverse = _decision(pair.source_status, pair.target_status)
            reverse = "" if reverse == without_status(decision) else reverse
            record = replace(old, decision=decision, reverse=reverse, origin=DICTIONARY)
        for column in (DEFINITION, PART_OF_SPEECH, NOTE):
            text, place = getattr(pair, FIELDS[column]), digest(DICTIONARY, key, column)
            if text and self._cells.get(place) != digest(text):
                shown = old.full_note if column == NOTE else old.cells[column]
                if not shown or digest(shown) == self._cells.get(place):  # it isn't the reviewer's
                    record = record.with_cell(column, text)
                self._cells[place] = digest(text)
        if pair.lift:
            record = replace(record, lift=replace(pair.lift, vernacular=languages[0]))
        record = replace(record, concept=pair.concept or old.concept)
        if record != old:
            self._records[key] = record
        return record.decision != old.decision

    def name_unapplied(self, edits: Sequence[str]) -> None:
        self.warnings += [f"Not applied: {edit}." for edit in edits[:_MOST_NAMED]]
        if len(edits) > _MOST_NAMED:
            self.warnings.append(f"Not applied: {len(edits) - _MOST_NAMED:,} more such rows.")

    def _agreed(self, reviewed: _Reviewed) -> dict[tuple[Key, str], Edit]:
        """One edit for each pair and column, though a pair may stand on several sheets."""
        agreed: dict[tuple[Key, str], Edit] = {}
        for edit in reviewed.edits:
            cell = self._key(reviewed.languages, edit.source, edit.target), edit.column
            agreed[cell] = _prevailing(agreed[cell], edit) if cell in agreed else edit
        return agreed

    def _apply(self, key: Key, languages: Pair, edit: Edit) -> bool:
        """Returns whether that changes what a workbook shows."""
        typed = Record(languages, edit.source, edit.target, origin=edit.sheet)
        old = self._record(key, typed)
        if edit.column == DECISION:
            decision = edit.value or WITHDRAWN  # kept, or a dictionary would bring it back
            keeps_reverse = without_status(decision) == without_status(old.decision)
            new = replace(
                old,
                source=edit.source,
                target=edit.target,
                decision=decision,
                reverse=old.reverse if keeps_reverse else "",
                origin=edit.sheet,
            )
        else:
            new = old.with_cell(edit.column, edit.value)
        self._records[key] = new
        return new.cells != old.cells

    def _record(self, key: Key, blank: Record) -> Record:
        """The stored record in the direction of `blank`, or else `blank`."""
        record = self._records.get(key, blank)
        return record if record.languages == blank.languages else record.reversed()

    def _key(self, languages: Pair, source: str, target: str) -> Key:
        return pair_key(languages, source, target, self._keep_case)


def _prevailing(first: Edit, second: Edit) -> Edit:
    """Of one workbook's two cells about a pair. Neither is newer, so a contradiction is refused."""
    if first.place == second.place:  # a correction that respells the row's own target
        return first
    weights = [(edit.changed, bool(edit.value), not edit.implied) for edit in (first, second)]
    if weights[0] != weights[1] or first.value == second.value:
        return first if weights[0] >= weights[1] else second
    if first.column not in (DECISION, MERGE):
        separator = ";" if first.column == SPLIT else "\n"
        return first._replace(value=f"{first.value}{separator}{second.value}")
    if first.column == MERGE:
        raise LexbridgeError(
            f"{second.source} is merged into {first.value} in {first.place}, but into "
            f"{second.value} in {second.place}. Change one of the two."
        )
    if without_status(first.value) == without_status(second.value):
        return first if first.value in COUNTS_AS else second
    accepting, rejecting = (
        (first, second) if without_status(first.value) == ACCEPT else (second, first)
    )
    raise LexbridgeError(
        f"{second.source} = {second.target} is accepted in {accepting.place}, but rejected in "
        f"{rejecting.place}. Change one of the two."
    )


def _decision(status: str, other_status: str) -> str:
    """About a glossary's term as a translation of the other. A forbidden term pairs with none."""
    if FORBIDDEN in (status, other_status):
        return FORBIDDEN if status == FORBIDDEN else REJECT
    return PREFERRED if status == PREFERRED else ACCEPT


def _kind(edit: Edit) -> str:
    if edit.column == DECISION:
        return {ACCEPT: "accepted", REJECT: "rejected", "": WITHDRAWN}.get(edit.value, edit.value)
    if edit.column not in FIELDS:
        return "cell(s) of your own columns"
    names = {MERGE: "merged", SPLIT: "split", PART_OF_SPEECH: "part(s) of speech"}
    return names.get(edit.column, f"{edit.column}(s)")
