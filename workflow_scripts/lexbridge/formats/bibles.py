"""Bibles in XML and in eBible's layout, and how Bibles of any format are joined by verse.

The XML is that of Christodoulopoulos and Steedman's corpus. An eBible file has a line for each
verse. No verses are paired in a chapter that two Bibles number differently.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress, islice, product
from xml.etree.ElementTree import Element

from lexbridge.corpus.segments import Record, RecordStream, Tally, join_by_key, merged, ranges
from lexbridge.errors import LexbridgeError
from lexbridge.formats.lines import read_plain
from lexbridge.formats.sources import Source, Unit, clean
from lexbridge.formats.verses import (
    ENG,
    ORG,
    SLIP,
    Chapter,
    Numbering,
    Verse,
    chapters_unlike_english,
    ebible_verses,
    in_english_numbering,
    lengths_by_book,
    parse_key,
    standard_lengths,
)
from lexbridge.formats.xml import read_elements

_EBIBLE_LINES = 41_899


MISNUMBERED = "in chapters whose verse numbering differs"
_MOST_STRAY_MISFITS = 30  # chapters; a Bible with more follows another standard numbering
_MOST_SLIPS = 10  # that are named

_Lengths = Mapping[Chapter, int]  # the last verse of each chapter


def read_bible_xml(source: Source) -> Iterator[Unit]:
    """Yield each `<seg type="verse">`, with the text of its child tags."""
    yield from in_english_numbering(_xml_verses(source), Numbering())


def is_ebible(source: Source) -> bool:
    """Whether it has a line for each verse. No Bible has every book, so many must be empty."""
    filled = [bool(line.strip()) for line in islice(source.lines(), _EBIBLE_LINES + 1)]
    return len(filled) == _EBIBLE_LINES and filled.count(False) > 1000


def read_ebible(source: Source) -> Iterator[Unit]:
    """The file may stop at the end of any book, as it does when its empty last lines are cut."""
    verses = _listed_verses(source) or list(ebible_verses())
    lines = list(islice(read_plain(source), 2 * len(verses)))
    count = len(lines)
    if any(line.texts[""].strip() for line in lines[len(verses) :]) or (
        count < len(verses) and verses[count - 1].book == verses[count].book
    ):
        raise LexbridgeError(
            f"{source} has no verse numbers, so it can't be joined to a Bible. It would need "
            f"eBible's layout, with a line for each of the {len(verses):,} verses in vref.txt."
        )
    units = (
        Unit(str(verse), line.texts, verse.key)
        for verse, line in zip(verses, lines, strict=False)
        if line.texts[""].strip()
    )
    yield from in_english_numbering(units, Numbering(ORG))


def first_of_each(records: Iterable[Record], tally: Tally) -> Iterator[Record]:
    """Of several texts for one verse, the first. The reader's slips become warnings."""
    verses: dict[str, Record] = {}
    slips = []
    for record in records:
        if record.key == SLIP:
            slips.append(record.ref)
        elif record.key not in verses or not verses[record.key].texts[0]:
            verses[record.key] = record
        elif record.texts[0]:
            tally.left_out["that repeat a verse's number"] += 1
    tally.warnings.extend(slips[:_MOST_SLIPS])
    if len(slips) > _MOST_SLIPS:
        tally.warnings.append(f"That Bible has {len(slips) - _MOST_SLIPS:,} more such slips.")
    yield from verses.values()


def join_verses(sides: Sequence[RecordStream], tally: Tally) -> Iterator[Record]:
    """Yield each verse or range. In a chapter, only Bibles that number it alike are paired."""
    bibles = [list(side.records) for side in sides]
    numberings = chapter_numberings([[record.key for record in bible] for bible in bibles])
    sides = [
        side._replace(records=[_in_numbering(record, own) for record in bible])
        for side, bible, own in zip(sides, bibles, numberings, strict=True)
    ]
    groups = [(group, parse_key(group[-1].key)) for group in ranges(join_by_key(sides))]
    differing = {last.in_chapter for _, last in groups if last and last.numbering}
    unpaired = set()
    for group, last in groups:
        record = merged(group)
        if last and len(group) > 1:
            record = record._replace(ref=f"{record.ref}-{last.number}")
        is_unpaired = len(sides) > 1 and sum(map(bool, record.texts)) == 1
        if last and last.in_chapter in differing and is_unpaired:
            record = record._replace(reason=MISNUMBERED)
            unpaired.add(last.in_chapter)
        if any(record.texts):
            yield record
    if unpaired:
        tally.notes.append(numbering_note(unpaired))


def chapter_numberings(bibles: Sequence[Iterable[str]]) -> list[dict[Chapter, str]]:
    """For each Bible's keys: its chapters that are numbered in another way than some other's.

    Each has a name for its numbering, which is the same in the Bibles that agree.
    """
    books = list(map(lengths_by_book, bibles))
    misfits = {
        (place, other): _misfits(books[place], books[other])
        for place, other in product(range(len(books)), repeat=2)
    }
    numberings: list[dict[Chapter, str]] = [{} for _ in books]
    for chapter in set().union(*misfits.values()):
        odd = sorted({place for (place, _), chapters in misfits.items() if chapter in chapters})
        for place in odd:
            first_alike = next(
                other
                for other in odd
                if chapter not in misfits[place, other] and chapter not in misfits[other, place]
            )
            numberings[place][chapter] = str(first_alike)
    return numberings


def numbering_note(chapters: Iterable[Chapter]) -> str:
    by_book = defaultdict(list)
    for book, number in sorted(chapters):
        by_book[book].append(str(number))
    places = []
    for book, numbers in by_book.items():
        more = f" and {len(numbers) - 4} more" if len(numbers) > 4 else ""
        places.append(f"{book} {', '.join(numbers[:4])}{more}")
    return (
        "The Bibles number the verses of these chapters differently, so they aren't paired: "
        f"{'; '.join(places)}. A custom.vrs beside the USFM files can say how to convert them."
    )


def with_missing_books(verses: Sequence[Record], codes: Sequence[str]) -> Iterator[Record]:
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


def _xml_verses(source: Source) -> Iterator[Unit]:
    has_text = False
    for element, _, line in read_elements(source, {"seg"}):
        for seg in element.iter("seg"):
            if seg.get("type", "verse").strip() != "verse":
                continue
            if not (ref := clean(seg.get("id", ""))):
                raise LexbridgeError(
                    f"{source}, line {line}: this verse has no id, so it can't be joined to its "
                    "translations."
                )
            text, verse = _text(seg).strip(), parse_key(ref)
            has_text |= bool(text)
            yield Unit(ref, {"": text}, verse.key if verse else ref)
            if seg is element:
                break
    if not has_text:
        raise LexbridgeError(
            f'{source} has no verses: expected elements like <seg id="b.GEN.1.1" type="verse">.'
        )


def _text(element: Element) -> str:
    """The edges of lines and paragraphs separate words."""
    gap = " " if element.tag in ("lb", "br", "l", "p") else ""
    children = (_text(child) + (child.tail or "") for child in element)
    return gap + (element.text or "") + "".join(children) + gap


def _listed_verses(source: Source) -> list[Verse]:
    """Those of a vref.txt beside the file, which a part of the corpus may have of its own."""
    listing = replace(source, path=source.path.with_name("vref.txt"), encoding=None, shown=None)
    if source.member or not listing.path.is_file():
        return []
    found = (re.fullmatch(r"(\w{3}) (\d{1,3}):(\d{1,3})", ref.strip()) for ref in listing.lines())
    return [Verse(ref[1], int(ref[2]), int(ref[3])) for ref in found if ref]


def _misfits(books: Mapping[str, _Lengths], others: Mapping[str, _Lengths]) -> set[Chapter]:
    """The chapters that one Bible evidently numbers neither as English nor as the other does."""
    misfits: set[Chapter] = set()
    equal: set[Chapter] = set()  # in length
    unequal: set[Chapter] = set()
    for book in books.keys() & others.keys():
        lengths, other_lengths = books[book], others[book]
        misfits |= _misfits_in_book(lengths, other_lengths)
        for chapter in lengths.keys() & other_lengths.keys():
            (equal if lengths[chapter] == other_lengths[chapter] else unequal).add(chapter)
    if len(misfits) > _MOST_STRAY_MISFITS:
        # The likeliest numbering tells of the chapters whose lengths show nothing.
        candidates = map(chapters_unlike_english, ("rso", "vul", "lxx"))
        likeliest = max(candidates, key=lambda known: len(known & unequal) - len(known & equal))
        misfits |= likeliest & (equal | unequal)
    return misfits


def _misfits_in_book(lengths: _Lengths, others: _Lengths) -> set[Chapter]:
    """A chapter that ends early may only lack verses, so it is no evidence by itself.

    One that runs past its English end has taken verses from a neighbour, or has split one.
    """
    english = standard_lengths(ENG)
    shared = lengths.keys() & others.keys()
    unequal = {chapter for chapter, last in lengths.items() if last != others.get(chapter)}
    waiting = [chapter for chapter in unequal if lengths[chapter] > english.get(chapter, 0)]
    misfits = set()
    while waiting:
        book, number = waiting.pop()
        misfits.add((book, number))
        waiting.extend(({(book, number - 1), (book, number + 1)} & unequal) - misfits)
    misfits &= shared
    if (lengths.get(("2CO", 13)), others.get(("2CO", 13))) == (13, 14):
        misfits.add(("2CO", 13))  # many English Bibles make one verse of 12 and 13
    # So many misfits show that whole chapters have moved, as in the Greek Psalms. Equal lengths
    # are then chance.
    return shared if len(misfits) >= max(4, len(shared) / 4) else misfits


def _in_numbering(record: Record, numberings: Mapping[Chapter, str]) -> Record:
    verse = parse_key(record.key) if numberings else None
    if not verse or verse.numbering or verse.in_chapter not in numberings:
        return record
    return record._replace(key=verse._replace(numbering=numberings[verse.in_chapter]).key)


def _book(record: Record) -> str:
    verse = parse_key(record.key)
    return verse.book if verse else ""
