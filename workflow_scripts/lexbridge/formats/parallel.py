"""Reading a corpus as rows of translations, whatever its format."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from lexbridge.corpus.codes import full_code, matching_codes
from lexbridge.corpus.segments import (
    Record,
    RecordStream,
    Row,
    Segment,
    Tally,
    join_by_key,
    join_by_position,
    merged,
    ranges,
)
from lexbridge.errors import LexbridgeError
from lexbridge.formats.bibles import is_ebible
from lexbridge.formats.registry import (
    EBIBLE,
    LINES,
    MO,
    PO,
    TABLE,
    Contents,
    contents_of,
    files_by_language,
    read_units,
)
from lexbridge.formats.sources import ORIGINAL, Source, Unit, clean
from lexbridge.formats.tables import ColumnName, Table, unguard_formula
from lexbridge.formats.texts import Labels
from lexbridge.formats.verses import (
    MISNUMBERED,
    ebible_verses,
    first_of_each,
    join_verses,
    parse_key,
    with_missing_books,
)

UNPAIRED = "without a translation"
_MOST_EMPTY_ROWS = 100_000  # in a row, that are kept inside a table


def read_rows(
    sources: Mapping[str, Source],
    tally: Tally | None = None,
    *,
    verbatim: bool = False,
    misnumbered: dict[str, str] | None = None,
) -> Iterator[Row]:
    """Yield each sentence in all the languages, and count in `tally` what can't be used.

    Lines and rows that lack a translation are yielded too, so that output can follow the input
    line for line. A catalogue's untranslated messages are not. Text is cleaned, unless `verbatim`.
    `misnumbered` gets, by reference, the book of each verse that its numbering leaves unpaired.
    """
    tally = Tally() if tally is None else tally
    if any(source.joined for source in sources.values()):
        yield from one_after_another(
            sources, tally, lambda _, text: read_rows(text, tally, verbatim=verbatim)
        )
        return
    parts = _joinable(_parts(sources))
    sides = [_side(part, tally, verbatim=verbatim, among=len(parts)) for part in parts]
    codes = [code for part in parts for code in part.columns]
    order = [codes.index(code) for code in sources]
    keeps_unpaired = parts[0].format.joined_by != "key" or len(codes) == 1
    for ref, texts, key, reason in _joined(parts, sides, codes, tally):
        if reason == MISNUMBERED and misnumbered is not None and (verse := parse_key(key)):
            misnumbered[ref] = verse.book
        filled = sum(bool(text.strip()) for text in texts)
        if filled >= min(2, len(texts)):
            tally.used += 1
        elif filled:
            tally.left_out[reason or UNPAIRED] += 1
        if filled > 1 or keeps_unpaired:
            yield Row(ref, tuple(texts[place] for place in order))


def read_language(source: Source, language: str, tally: Tally | None = None) -> Iterator[Segment]:
    """Yield one language's cleaned text, for a join that is made later or not at all.

    A reference is then what every language's file has for that sentence. The text may be empty,
    or RANGE.
    """
    (part,) = _parts({language: source})
    if part.format is LINES and is_ebible(part.file):
        part = part.read_as(EBIBLE)
    for record in _side(part, Tally() if tally is None else tally).records:
        yield Segment(clean(record.key), record.texts[0])


def each_text(sources: Mapping[str, Source]) -> dict[str, dict[str, Source]]:
    """The languages of each joined text, by its name. A single text has the name ""."""
    if not (names := next(iter(sources.values())).joined):
        return {"": dict(sources)}
    return {
        name: {code: part for code, source in sources.items() if (part := source.within(name))}
        for name in names
    }


def one_after_another(
    sources: Mapping[str, Source],
    tally: Tally,
    read: Callable[[str, Mapping[str, Source]], Iterable[Row]],
) -> Iterator[Row]:
    """The rows that `read` gives for each text. A reference begins with the name of its text."""
    for name, present in each_text(sources).items():
        if not name:
            yield from read(name, present)
        elif len(present) < 2:
            tally.warnings.append(
                f"{name} was passed over: it has no confirmed translations in these languages."
            )
        else:
            for ref, texts in read(name, present):
                by_code = dict(zip(present, texts, strict=True))
                named = ref if ref.startswith(f"{name}:") else f"{name}:{ref}"
                yield Row(named, tuple(by_code.get(code, "") for code in sources))


def _parts(sources: Mapping[str, Source]) -> list[Contents]:
    """Group the languages by file, so that each is read once."""
    columns: dict[Source, dict[str, ColumnName]] = defaultdict(dict)
    for code, source in sources.items():
        if files := files_by_language(source):
            fitting = matching_codes(code, files)
            if len(fitting) != 1:
                raise LexbridgeError(f"{source} has no one file for `{code}`, but {list(files)}.")
            source = files[fitting[0]]
        columns[replace(source, column=None)][code] = source.column
    parts = []
    for source, wanted in columns.items():
        part = replace(contents_of(source), columns=wanted)
        is_shared_text = len(wanted) > 1 and part.format is LINES
        if any(wanted.values()) or (is_shared_text and Table(part.file).has_columns):
            part = part.read_as(TABLE)
        if part.format.holds == "one" and len(wanted) > 1:
            raise _same_text(source)
        parts.append(part)
    return parts


def _joinable(parts: list[Contents]) -> list[Contents]:
    if any(part.format.joined_by == "verse" for part in parts):
        parts = [part.read_as(EBIBLE) for part in parts]
    for part in parts:
        first, other = parts[0].format, part.format
        if first.joined_by != other.joined_by:
            raise LexbridgeError(
                f"{parts[0].source} is {first.name} and {part.source} is {other.name}. Their "
                "sentences can't be paired, since they aren't numbered in the same way."
            )
    return parts


def _side(part: Contents, tally: Tally, *, verbatim: bool = False, among: int = 1) -> RecordStream:
    """`among` is the number of parts that are read together."""
    format_, prepare = part.format, str if verbatim else clean
    if tables := part.tables_beside:
        tally.warnings.append(
            f"{part.source} was read as {format_.name}. To read its tables too, such as "
            f"{tables[0]}, name them after it."
        )
    if documents := part.documents_beside:
        tally.warnings.append(
            f"{part.source} was read as {format_.name}. To read its documents too, such as "
            f"{documents[0]}, name each language's after it, as CODE=PATH."
        )
    units: Iterable[Unit]
    if format_ is TABLE:
        units = Table(part.file).read(part.columns)
        if part.file.suffix == ".tsv":
            units = map(_unguarded, units)
        chosen = [[code] for code in part.columns]
    elif format_.holds == "one":
        units, chosen = read_units(part), [[""]]
    else:
        found = part.source.labels  # which is stale if a setting has changed since
        if not found or found.contents.files != part.files:
            found = Labels(part)
        units = found.units or read_units(part)
        chosen = _labels(part, found, tally, among)
    records: Iterable[Record] = (
        _record(number, unit, chosen, prepare) for number, unit in enumerate(units, 1)
    )
    if format_.joined_by == "verse":
        records = first_of_each(records, tally)
    elif format_.joined_by == "key":
        records = _numbering_repeats(records, "key")
    return RecordStream(str(part.source), len(chosen), records)


def _unguarded(unit: Unit) -> Unit:
    """Without the apostrophe that `bitext` puts before what looks like a formula."""
    for code, text in unit.texts.items():
        if text.startswith("'"):
            unit.texts[code] = unguard_formula(text)
    return unit


def _labels(part: Contents, found: Labels, tally: Tally, among: int) -> list[list[str]]:
    """For each of the part's languages, the file's labels for it."""
    as_target = among > 1 and len(part.columns) == 1 and part.format in (PO, MO)
    chosen = [
        found.choose(replace(part.source, column=column), code, as_target=as_target)
        for code, column in part.columns.items()
    ]
    every_label = [name for names in chosen for name in names]
    if len(set(every_label)) < len(every_label):
        raise _same_text(part.source)
    for code, names in zip(part.columns, chosen, strict=True):
        if len(set(map(full_code, names)) - {ORIGINAL}) > 1:
            tally.notes.append(f"{' and '.join(names)} were read as one language, {code}.")
    return chosen


def _record(
    number: int, unit: Unit, chosen: Sequence[Sequence[str]], prepare: Callable[[str], str]
) -> Record:
    """For each language, the text of its first label that has one."""
    texts = (next(filter(None, map(unit.texts.get, names)), "") for names in chosen)
    reasons = (unit.left_out.get(name) for names in chosen for name in names)
    reason = next(filter(None, reasons), "") if unit.left_out else ""
    return Record(unit.ref, tuple(map(prepare, texts)), unit.key or str(number), reason)


def _joined(
    parts: Sequence[Contents], sides: Sequence[RecordStream], codes: Sequence[str], tally: Tally
) -> Iterator[Record]:
    format_ = parts[0].format
    if format_.joined_by == "verse":
        return with_missing_books(list(_numbering_repeats(join_verses(sides, tally))), codes)
    if format_.joined_by == "key":
        return _numbering_repeats(sides[0].records if len(sides) == 1 else join_by_key(sides))
    has_header = not all(isinstance(column, int) for column in parts[0].columns.values())
    records = _lines(sides, trim=format_ is TABLE and has_header)
    if format_ is LINES and is_ebible(parts[0].file):
        lines = zip(records, ebible_verses(), strict=False)
        return with_missing_books([line._replace(key=verse.key) for line, verse in lines], codes)
    return _numbering_repeats(records) if format_.holds == "tags" else records


def _lines(sides: Sequence[RecordStream], *, trim: bool) -> Iterator[Record]:
    """A line inside a range stays, empty. With `trim`, empty rows at the end don't."""
    held: list[Record] = []
    for group in ranges(join_by_position(sides)):
        record = merged(group)
        if not trim or any(map(str.strip, record.texts)):
            yield from held
            yield record
            held.clear()
        elif len(held) < _MOST_EMPTY_ROWS:
            held.append(record)
        for later in group[1:]:
            yield later._replace(texts=("",) * len(later.texts))


def _numbering_repeats(
    records: Iterable[Record], field: Literal["ref", "key"] = "ref"
) -> Iterator[Record]:
    """Clean each reference or key, and make it distinct: a second "a" becomes "a (2)"."""
    seen: Counter[str] = Counter()
    for record in records:
        name = clean(getattr(record, field))
        while seen[name]:
            seen[name] += 1
            name = f"{name} ({seen[name]})"
        seen[name] = 1
        yield record._replace(ref=name) if field == "ref" else record._replace(key=name)


def _same_text(source: Source) -> LexbridgeError:
    return LexbridgeError(
        f"Two languages are given the same text of {source}. Name each one's file or --column."
    )
