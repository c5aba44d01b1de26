"""The one way in for corpora, whatever their format."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from lexbridge.corpus.codes import full_code, matching_codes
from lexbridge.corpus.join import Record, Side, join_by_key, join_by_position, merged, ranges
from lexbridge.corpus.segments import Row, Segment, Tally
from lexbridge.errors import LexbridgeError
from lexbridge.formats import labels
from lexbridge.formats.bibles import first_of_each, is_ebible, join_verses
from lexbridge.formats.registry import (
    EBIBLE,
    LINES,
    MO,
    PO,
    TABLE,
    Contents,
    Format,
    contents_of,
    files_by_language,
    read_units,
)
from lexbridge.formats.sources import ORIGINAL, Labels, Source, Unit, clean
from lexbridge.formats.tables import has_columns, read_columns
from lexbridge.formats.verses import ebible_verses, parse_key

UNPAIRED = "without a translation"


@dataclass(frozen=True)
class _Part:
    """A file, folder or archive, and the languages that are read from it."""

    source: Source
    contents: Contents
    columns: dict[str, str | int | None]  # by language

    def read_as(self, format_: Format) -> "_Part":
        return replace(self, contents=replace(self.contents, format=format_))


def read_rows(
    sources: Mapping[str, Source], tally: Tally | None = None, *, verbatim: bool = False
) -> Iterator[Row]:
    """Yield each sentence in all the languages, and count in `tally` what can't be used.

    Lines and rows that lack a translation are yielded too, so that output can follow the input
    line for line. A catalogue's untranslated messages are not. Text is cleaned, unless `verbatim`.
    """
    tally = Tally() if tally is None else tally
    if any(source.joined for source in sources.values()):
        yield from _one_after_another(sources, tally, verbatim)
        return
    parts = _joinable(_parts(sources))
    sides = [_side(part, tally, verbatim=verbatim, among=len(parts)) for part in parts]
    codes = [code for part in parts for code in part.columns]
    order = [codes.index(code) for code in sources]
    keeps_unpaired = parts[0].contents.format.joined_by != "key" or len(codes) == 1
    for ref, texts, _, reason in _joined(parts, sides, codes, tally):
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
    if part.contents.format is LINES and is_ebible(part.contents.files[""]):
        part = part.read_as(EBIBLE)
    for record in _side(part, Tally() if tally is None else tally).records:
        yield Segment(clean(record.key), record.texts[0])


def _one_after_another(
    sources: Mapping[str, Source], tally: Tally, verbatim: bool
) -> Iterator[Row]:
    """The rows of several texts. A reference begins with the name of its text."""
    for name in next(iter(sources.values())).joined:
        present = {code: part for code, source in sources.items() if (part := source.within(name))}
        if len(present) < 2:
            tally.notes.append(f"{name} was passed over: it has no translations that are wanted.")
            continue
        for ref, texts in read_rows(present, tally, verbatim=verbatim):
            by_code = dict(zip(present, texts, strict=True))
            yield Row(f"{name}:{ref}", tuple(by_code.get(code, "") for code in sources))


def _parts(sources: Mapping[str, Source]) -> list[_Part]:
    """Group the languages by file, so that each is read once."""
    columns: dict[Source, dict[str, str | int | None]] = defaultdict(dict)
    for code, source in sources.items():
        if files := files_by_language(source):
            fitting = matching_codes(code, files)
            if len(fitting) != 1:
                raise LexbridgeError(f"{source} has no one file for `{code}`, but {list(files)}.")
            source = files[fitting[0]]
        columns[replace(source, column=None)][code] = source.column
    parts = []
    for source, wanted in columns.items():
        part = _Part(source, contents_of(source), wanted)
        if part.contents.format is LINES and (
            any(wanted.values()) or (len(wanted) > 1 and has_columns(part.contents.files[""]))
        ):
            part = part.read_as(TABLE)
        if part.contents.format.holds == "one" and len(wanted) > 1:
            raise _same_text(source)
        parts.append(part)
    return parts


def _joinable(parts: list[_Part]) -> list[_Part]:
    if any(part.contents.format.joined_by == "verse" for part in parts):
        parts = [part.read_as(EBIBLE) if part.contents.format is LINES else part for part in parts]
    for part in parts:
        first, other = parts[0].contents.format, part.contents.format
        if first.joined_by != other.joined_by:
            raise LexbridgeError(
                f"{parts[0].source} is {first.name} and {part.source} is {other.name}. Their "
                "sentences can't be paired, since they aren't numbered in the same way."
            )
    return parts


def _side(part: _Part, tally: Tally, *, verbatim: bool = False, among: int = 1) -> Side:
    """`among` is the number of parts that are read together."""
    format_, prepare = part.contents.format, str if verbatim else clean
    if tables := part.contents.passed_over:
        tally.notes.append(
            f"{part.source} was read as {format_.name}. To read its tables too, such as "
            f"{tables[0]}, name them after it."
        )
    units: Iterable[Unit]
    if format_ is TABLE:
        units = read_columns(part.contents.files[""], part.columns)
        chosen = [[code] for code in part.columns]
    elif format_.holds == "one":
        units, chosen = read_units(part.contents), [[""]]
    else:
        found = part.source.labels
        if not found or found.files != part.contents.files:  # a setting may have changed since
            found = labels.survey(part.contents)
        units, chosen = found.units or read_units(part.contents), _labels(part, found, tally, among)
    records: Iterable[Record] = (
        _record(number, unit, chosen, prepare) for number, unit in enumerate(units, 1)
    )
    if format_.joined_by == "verse":
        records = first_of_each(records, tally)
    elif format_.joined_by == "key":
        records = _with_distinct_keys(records)
    return Side(str(part.source), len(chosen), records)


def _labels(part: _Part, found: Labels, tally: Tally, among: int) -> list[list[str]]:
    """For each of the part's languages, the file's labels for it."""
    as_target = among > 1 and len(part.columns) == 1 and part.contents.format in (PO, MO)
    chosen = [
        labels.choose(
            replace(part.source, column=column), code, found, part.contents, as_target=as_target
        )
        for code, column in part.columns.items()
    ]
    if max(Counter(name for names in chosen for name in names).values(), default=0) > 1:
        raise _same_text(part.source)
    for code, names in zip(part.columns, chosen, strict=True):
        if len(set(map(full_code, names)) - {ORIGINAL}) > 1:
            tally.notes.append(f"{' and '.join(names)} were read as one language, {code}.")
    return chosen


def _record(
    number: int, unit: Unit, chosen: Sequence[Sequence[str]], prepare: Callable[[str], str]
) -> Record:
    texts = (next(filter(None, map(unit.texts.get, names)), "") for names in chosen)
    reasons = (unit.left_out.get(name) for names in chosen for name in names)
    reason = next(filter(None, reasons), "") if unit.left_out else ""
    return Record(unit.ref, tuple(map(prepare, texts)), unit.key or str(number), reason)


def _joined(
    parts: Sequence[_Part], sides: Sequence[Side], codes: Sequence[str], tally: Tally
) -> Iterator[Record]:
    format_, files = parts[0].contents.format, parts[0].contents.files
    if format_.joined_by == "verse":
        return _with_missing_books(list(_with_distinct_refs(join_verses(sides, tally))), codes)
    if format_.joined_by == "key":
        return _with_distinct_refs(sides[0].records if len(sides) == 1 else join_by_key(sides))
    by_position = all(isinstance(column, int) for column in parts[0].columns.values())
    records = _lines(sides, trim=format_ is TABLE and not by_position)
    if format_ is LINES and is_ebible(files[""]):
        lines = zip(records, ebible_verses(), strict=False)
        return _with_missing_books([line._replace(key=verse.key) for line, verse in lines], codes)
    return _with_distinct_refs(records) if format_.holds == "tags" else records


def _lines(sides: Sequence[Side], *, trim: bool) -> Iterator[Record]:
    """A line inside a range stays, empty. With `trim`, empty rows at the end don't."""
    held: list[Record] = []
    for group in ranges(join_by_position(sides)):
        record = merged(group)
        if not trim or any(map(str.strip, record.texts)):
            yield from held
            yield record
            held.clear()
        elif len(held) < 100_000:
            held.append(record)
        for later in group[1:]:
            yield later._replace(texts=("",) * len(later.texts))


def _with_missing_books(verses: Sequence[Record], codes: Sequence[str]) -> Iterator[Record]:
    """A book that only one language has is no fault, so it is a reason of its own."""
    holders: dict[str, set[str]] = defaultdict(set)  # by book
    for verse in verses:
        holders[_book(verse)].update(compress(codes, verse.texts))
    only = {book: found.pop() for book, found in holders.items() if book and len(found) == 1}
    counts = Counter(only.values())
    for verse in verses:
        if code := only.get(_book(verse)):
            books = f"{counts[code]} books" if counts[code] > 1 else "a book"
            verse = verse._replace(reason=f"in {books} that only {code} has")
        yield verse


def _book(record: Record) -> str:
    verse = parse_key(record.key)
    return verse.book if verse else ""


def _with_distinct_keys(records: Iterable[Record]) -> Iterator[Record]:
    distinct = _numbering_repeats()
    return (record._replace(key=distinct(record.key)) for record in records)


def _with_distinct_refs(records: Iterable[Record]) -> Iterator[Record]:
    distinct = _numbering_repeats()
    return (record._replace(ref=distinct(record.ref)) for record in records)


def _numbering_repeats() -> Callable[[str], str]:
    """A function that cleans names, and returns "a (2)" when it is given "a" a second time."""
    seen: Counter[str] = Counter()

    def distinct(name: str) -> str:
        name = clean(name)
        while seen[name]:
            seen[name] += 1
            name = f"{name} ({seen[name]})"
        seen[name] = 1
        return name

    return distinct


def _same_text(source: Source) -> LexbridgeError:
    return LexbridgeError(
        f"Two languages are given the same text of {source}. Name each one's file or --column."
    )
