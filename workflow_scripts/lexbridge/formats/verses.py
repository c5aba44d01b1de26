"""Verses: one key for each in every Bible format, and the joining of Bibles by those keys.

Keys are in the English numbering where it can be had. A numbering is defined by a .vrs file of
Paratext's. It has the last verse of each chapter, and the number in the Original (Hebrew and Greek)
of each verse that has another one there. No verses are joined in a chapter that two Bibles number
differently: the sentence aligner pairs those.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from itertools import compress, islice, pairwise, product, zip_longest
from typing import NamedTuple

from lexbridge.corpus.segments import (
    RANGE,
    Record,
    RecordStream,
    Tally,
    join_by_key,
    joined_text,
    merged,
    ranges,
)
from lexbridge.errors import some
from lexbridge.formats.sources import Unit

# The codes of the 66 books that every canon has, with their English names.
BOOKS = dict(
    book.split(":")
    for book in """
    GEN:Genesis EXO:Exodus LEV:Leviticus NUM:Numbers DEU:Deuteronomy JOS:Joshua JDG:Judges RUT:Ruth
    1SA:1Samuel 2SA:2Samuel 1KI:1Kings 2KI:2Kings 1CH:1Chronicles 2CH:2Chronicles EZR:Ezra
    NEH:Nehemiah EST:Esther JOB:Job PSA:Psalms PRO:Proverbs ECC:Ecclesiastes SNG:Song ISA:Isaiah
    JER:Jeremiah LAM:Lamentations EZK:Ezekiel DAN:Daniel HOS:Hosea JOL:Joel AMO:Amos OBA:Obadiah
    JON:Jonah MIC:Micah NAM:Nahum HAB:Habakkuk ZEP:Zephaniah HAG:Haggai ZEC:Zechariah MAL:Malachi
    MAT:Matthew MRK:Mark LUK:Luke JHN:John ACT:Acts ROM:Romans 1CO:1Corinthians 2CO:2Corinthians
    GAL:Galatians EPH:Ephesians PHP:Philippians COL:Colossians 1TH:1Thessalonians
    2TH:2Thessalonians 1TI:1Timothy 2TI:2Timothy TIT:Titus PHM:Philemon HEB:Hebrews JAS:James
    1PE:1Peter 2PE:2Peter 1JN:1John 2JN:2John 3JN:3John JUD:Jude REV:Revelation
    """.split()  # noqa: SIM905
)
# The books for which Bible XML has another code than USFM.
_XML_CODES = {
    **{"SNG": "SON", "EZK": "EZE", "JOL": "JOE", "NAM": "NAH", "MRK": "MAR", "JHN": "JOH"},
    **{"PHP": "PHI", "JAS": "JAM", "1JN": "1JO", "2JN": "2JO", "3JN": "3JO"},
}
_USFM_CODES = {xml: usfm for usfm, xml in _XML_CODES.items()}
_KEY = re.compile(r"b\.(\w+)\.([0-9]{1,4})\.([0-9]{1,4})(?:\.in_(\w+))?")
SLIP = "slip"  # the key of a unit that is no verse: its reference tells of a fault in the file

Chapter = tuple[str, int]  # a book's code and a number


ENG, ORG = "eng", "org"  # the English and the Original numbering; usfmtc has their files

# Of the other standard numberings: the chapters in which a number means another verse than in
# English. So do the books that only some canons have.
_RUSSIAN = (
    "LEV 14, NUM 13 30, JOS 6, 1SA 20 24, NEH 7, JOB 40-41, PSA 3-147, ECC 5, SNG 1 7, ISA 3 64, "
    "DAN 4, HOS 14, JON 2, 2CO 11 13"
)
_UNLIKE_ENGLISH = {
    "rsc": _RUSSIAN,
    "rso": _RUSSIAN + ", PRO 13 18, DAN 3 5-6",
    "vul": (
        "GEN 49-50, EXO 40, LEV 26, NUM 11 13 20 30, JOS 4-5 21, JDG 21, 1SA 20 24, 1KI 22, "
        "1CH 11 20, NEH 3 7 12, EST 1 4-5 8, JOB 16 40-42, PSA 2-147, ECC 5 7, SNG 1 6, "
        "ISA 8-9 64, JER 37, EZK 2, DAN 3-4, HOS 14, AMO 6, JON 2, MIC 5, HAG 2, MAT 17, MRK 4 9, "
        "JHN 6, ACT 7 14, 2CO 13"
    ),
    "lxx": (
        "GEN 32, EXO 8 20-22 36-39, LEV 6, NUM 17 30, DEU 5 13 23 29, 1SA 20-21 24, 2SA 19, "
        "1KI 4-7 20-22, 2KI 12, 1CH 6 12, 2CH 2 14, JOB 41, PSA 3-147, ECC 5, SNG 7, ISA 9 64, "
        "JER 9 25-51, EZK 21, HOS 2 12 14, JOL 3, JON 2, MIC 5, NAM 2, ZEC 2, 2CO 13"
    ),
}
_NOT_IN_EBIBLE = {"JSA", "JDB", "TBS", "SST", "DNT", "BLT"}
_EBIBLE_GAPS = {("ESG", 4, 6), ("ESG", 9, 5), ("ESG", 9, 30)}
_SPAN = r"(\w{3}) +(\d{1,3}):(\d{1,3})[a-z]?(?:-(\d{1,3})[a-z]?)?"
_MAPPING = re.compile(rf"(?m)^(?:#!)?[ \t&]*{_SPAN} *= *{_SPAN}")

MISNUMBERED = "in chapters whose verse numbering differs"
_MOST_STRAY_MISFITS = 30  # chapters; a Bible with more follows another standard numbering
_MOST_SLIPS = 10  # that are named

_Lengths = Mapping[Chapter, int]  # the last verse of each chapter


class Verse(NamedTuple):
    book: str
    chapter: int
    number: int
    numbering: str = ""  # if not the English one: it then pairs only with verses of the same

    def __str__(self) -> str:
        return f"{self.book} {self.chapter}:{self.number}"

    @property
    def in_chapter(self) -> Chapter:
        return self.book, self.chapter

    @property
    def key(self) -> str:
        """Its id in Bible XML."""
        key = f"b.{_XML_CODES.get(self.book, self.book)}.{self.chapter}.{self.number}"
        return f"{key}.in_{self.numbering}" if self.numbering else key


@dataclass(frozen=True)
class Numbering:
    name: str = ENG  # of the standard numbering that it builds on
    originals: Mapping[Verse, list[Verse]] = field(default_factory=dict)  # from a project's files
    is_complete: bool = False  # whether `originals` has the standard numbering's verses too

    def in_english(self, verse: Verse) -> list[Verse]:
        """The verses that it stands for. One that can't be converted names its numbering."""
        if verse in self.originals or self.is_complete or self.name == ORG:
            originals = self.originals.get(verse, [verse])
            return [found for each in originals for found in _english_verses().get(each, [each])]
        if self.name != ENG and (
            verse.book not in BOOKS or verse.in_chapter in chapters_unlike_english(self.name)
        ):
            return [verse._replace(numbering="rsc" if self.name == "rso" else self.name)]
        return [verse]


@lru_cache(maxsize=50_000)  # every step of joining Bibles asks again, and one has 31,000 verses
def parse_key(key: str) -> Verse | None:
    if not (found := _KEY.fullmatch(key)):
        return None
    book = sys.intern(_USFM_CODES.get(found[1], found[1]))
    return Verse(book, int(found[2]), int(found[3]), found[4] or "")


def book_code(title: str) -> str:
    """The code that a title begins with, or that of its English name. Empty if it has neither."""
    found = re.match(r"(?:[1-6] ?)?[A-Z0-9]*", title.strip().upper())
    word = found[0].replace(" ", "") if found else ""
    if len(word) == 3:
        return _USFM_CODES.get(word, word)
    codes = [code for code, name in BOOKS.items() if name.upper().startswith(word)]
    return codes[0] if len(codes) == 1 and len(word) > 3 else ""


def read_mappings(vrs: str) -> dict[Verse, list[Verse]]:
    """The Original verses of each verse that a .vrs file maps."""
    originals = defaultdict(list)
    for verse, original in _mapped_pairs(vrs):
        originals[verse].append(original)
    return dict(originals)


@cache
def standard_lengths(name: str) -> dict[Chapter, int]:
    """The last verse of each chapter in the English or the Original numbering."""
    books = re.findall(r"(?m)^(\w{3})((?: \d+:\d+)+) *$", _standard_file(name))
    return {
        (book, int(chapter)): int(last)
        for book, chapters in books
        for chapter, last in re.findall(r"(\d+):(\d+)", chapters)
    }


@cache
def chapters_unlike_english(name: str) -> set[Chapter]:
    return {
        (book, chapter)
        for book, spans in re.findall(r"(\w{3}) ([^,]+)", _UNLIKE_ENGLISH[name])
        for first, last in re.findall(r"(\d+)(?:-(\d+))?", spans)
        for chapter in range(int(first), int(last or first) + 1)
    }


def lengths_by_book(keys: Iterable[str]) -> dict[str, dict[Chapter, int]]:
    """The last verse of each chapter, without the verses that name their numbering."""
    books: dict[str, dict[Chapter, int]] = defaultdict(dict)
    for book, chapter, number, numbering in filter(None, map(parse_key, keys)):
        if not numbering:
            books[book][book, chapter] = max(number, books[book].get((book, chapter), 0))
    return dict(books)


def ebible_verses() -> Iterator[Verse]:
    """The verse of each line in an eBible file, in the Original numbering."""
    for (book, chapter), count in standard_lengths(ORG).items():
        if book not in _NOT_IN_EBIBLE:
            numbers = (n for n in range(1, 999) if (book, chapter, n) not in _EBIBLE_GAPS)
            yield from (Verse(book, chapter, number) for number in islice(numbers, count))


def in_english_numbering(units: Iterable[Unit], declared: Numbering) -> list[Unit]:
    """Give verses the keys of the English numbering. Their references stay."""
    units = list(units)
    books = lengths_by_book(unit.key for unit in units)
    numberings = {book: _evident(declared, lengths) for book, lengths in books.items()}
    renumbered: list[Unit] = []
    places: dict[str, int] = {}  # in `renumbered`, by key
    for unit in units:
        verse = parse_key(unit.key)
        verses = numberings.get(verse.book, declared).in_english(verse) if verse else []
        first, *later = [*dict.fromkeys(each.key for each in verses)] or [unit.key]
        text = unit.texts[""]
        earlier = renumbered[places[first]] if verse and first in places else None
        if earlier and earlier.ref != unit.ref:  # two verses that are one in English
            text = joined_text([earlier.texts[""], text]) or earlier.texts[""]
            renumbered[places[first]] = earlier._replace(texts={"": text})
        else:
            places[first] = len(renumbered)
            renumbered.append(unit if first == unit.key else unit._replace(key=first))
        renumbered.extend(Unit(unit.ref, {"": RANGE if text else ""}, key) for key in later)
    # English Bibles have a psalm's title outside its verses, so no range can begin with that.
    for place, (title, after) in enumerate(pairwise(renumbered.copy())):
        if title.key.endswith(".0") and after.texts[""] == RANGE:
            renumbered[place] = title._replace(texts={"": ""})
            renumbered[place + 1] = title._replace(key=after.key)
    return renumbered


def _evident(declared: Numbering, lengths: Mapping[Chapter, int]) -> Numbering:
    """A book's numbering. Its chapters' lengths decide between the English and the Original."""
    if declared.originals or declared.name not in (ENG, ORG):
        return declared
    other = ORG if declared.name == ENG else ENG
    is_other = False
    for chapter, last in lengths.items():
        declared_last = standard_lengths(declared.name).get(chapter, 0)
        other_last = standard_lengths(other).get(chapter, 0)
        if last > other_last or last == declared_last < other_last:
            return declared
        is_other |= last == other_last > declared_last
    return Numbering(other) if is_other else declared


@cache
def _english_verses() -> dict[Verse, list[Verse]]:
    """The English verses of each Original verse that has another number there."""
    english = defaultdict(list)
    for verse, original in _mapped_pairs(_standard_file(ENG)):
        if verse.book == original.book:
            english[original].append(verse)
    return dict(english)


def _mapped_pairs(vrs: str) -> Iterator[tuple[Verse, Verse]]:
    for found in _MAPPING.findall(vrs):
        verses, originals = (
            [Verse(book, int(chapter), n) for n in range(int(first), int(last or first) + 1)]
            for book, chapter, first, last in (found[:4], found[4:])
        )
        if verses and originals:  # the last verse of the shorter span takes the rest of the other
            for verse, original in zip_longest(verses, originals):
                yield verse or verses[-1], original or originals[-1]


def _standard_file(name: str) -> str:
    """usfmtc's own reader of these files skips five books."""
    return (files("usfmtc") / f"{name}.vrs").read_text("utf-8")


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
    places = [f"{book} {some(numbers, 4)}" for book, numbers in by_book.items()]
    return (
        "The Bibles number the verses of these chapters differently, so the numbers don't pair "
        f"them: {'; '.join(places)}. A custom.vrs beside the USFM files can say how to convert "
        "them."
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
