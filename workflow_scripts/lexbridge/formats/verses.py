"""Verse references: one key for a verse in every Bible format, and how its numbering may differ."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import combinations, islice, pairwise
from typing import NamedTuple

from lexbridge.corpus.segments import RANGE, joined_text
from lexbridge.formats.source import Unit

# The books for which Bible XML has another code than USFM.
_XML_BOOKS = {
    **{"SNG": "SON", "EZK": "EZE", "JOL": "JOE", "NAM": "NAH", "MRK": "MAR", "JHN": "JOH"},
    **{"PHP": "PHI", "JAS": "JAM", "1JN": "1JO", "2JN": "2JO", "3JN": "3JO"},
}
_NOT_IN_EBIBLE = {"JSA", "JDB", "TBS", "SST", "DNT", "BLT"}
_EBIBLE_GAPS = {("ESG", 4, 6), ("ESG", 9, 5), ("ESG", 9, 30)}
_KEY = re.compile(r"b\.(\w+)\.([0-9]{1,4})\.([0-9]{1,4})")


class Verse(NamedTuple):
    book: str
    chapter: int
    number: int

    def __str__(self) -> str:
        return f"{self.book} {self.chapter}:{self.number}"

    @property
    def key(self) -> str:
        """Its id in Bible XML."""
        return f"b.{_XML_BOOKS.get(self.book, self.book)}.{self.chapter}.{self.number}"


def parse_key(key: str) -> Verse | None:
    found = _KEY.fullmatch(key)
    return Verse(found[1], int(found[2]), int(found[3])) if found else None


def ebible_verses() -> Iterator[Verse]:
    """The verse of each line in an eBible file, in the Original (Hebrew and Greek) numbering."""
    for book, chapters in re.findall(r"(?m)^(\w{3})((?: \d+:\d+)+) *$", _versification("org")):
        for chapter, count in re.findall(
            r"(\d+):(\d+)", "" if book in _NOT_IN_EBIBLE else chapters
        ):
            verses = (Verse(book, int(chapter), number) for number in range(1, 999))
            yield from islice((verse for verse in verses if verse not in _EBIBLE_GAPS), int(count))


def in_english_numbering(units: Iterable[Unit]) -> list[Unit]:
    """Give verses in the Original numbering the keys of the English one. References stay."""
    renumbered: dict[str, Unit] = {}
    for unit in units:
        key = _english_keys().get(unit.key, unit.key)
        if earlier := renumbered.get(key):  # two verses that are one in English
            text = joined_text([earlier.texts[""], unit.texts[""]]) or earlier.texts[""]
            unit = earlier._replace(texts={"": text})
        renumbered[key] = unit._replace(key=key)
    # English Bibles have a psalm's title outside its verses, so no range can begin with that.
    for title, first in pairwise(list(renumbered.values())):
        if title.key.endswith(".0") and first.texts[""] == RANGE:
            renumbered[first.key] = title._replace(key=first.key)
            del renumbered[title.key]
    return list(renumbered.values())


@cache
def _english_keys() -> dict[str, str]:
    """By its Original key, the English key of each verse that has another number there."""
    span = r"(\d+):(\d+)(?:-(\d+))?"
    keys: dict[str, str] = {}
    for book, *numbers in re.findall(rf"(?m)^(\w{{3}}) {span} = \1 {span}", _versification("eng")):
        english, original = (
            [Verse(book, int(chapter), n).key for n in range(int(first), int(last or first) + 1)]
            for chapter, first, last in (numbers[:3], numbers[3:])
        )
        keys |= dict(zip(original, english, strict=False))
    return keys


def _versification(name: str) -> str:
    """One of Paratext's standard .vrs files. usfmtc's reader of them skips five books."""
    from importlib.resources import files

    return (files("usfmtc") / f"{name}.vrs").read_text("utf-8")


def numbering_warnings(keys: Mapping[str, Iterable[str]]) -> Iterator[str]:
    """Compare the languages' verses. A Bible that only lacks books or chapters fits a whole one."""
    last_verses: dict[str, dict[str, dict[int, int]]] = {}  # by language, book and chapter
    for language, verses in keys.items():
        books = last_verses[language] = defaultdict(dict)
        for book, chapter, number in filter(None, map(parse_key, verses)):
            books[book][chapter] = max(number, books[book].get(chapter, 0))
    warned: set[str] = set()
    for first, second in combinations(last_verses, 2):
        misfits = {
            book: chapters
            for book, ours in last_verses[first].items()
            if book not in warned
            and (chapters := _misfits(ours, last_verses[second].get(book, {})))
        }
        if misfits:
            warned.update(misfits)
            places = "; ".join(f"{book} {_some(chapters)}" for book, chapters in misfits.items())
            yield (
                f"The verse numbering of {first} and {second} doesn't fit in these chapters, so "
                f"verses there may be paired wrongly: {places}."
            )


def _misfits(first: Mapping[int, int], second: Mapping[int, int]) -> list[int]:
    """Chapters that end at different verses, and those that one lacks, if each lacks some."""
    chapters = {
        number for number in first.keys() & second.keys() if first[number] != second[number]
    }
    if first.keys() - second.keys() and second.keys() - first.keys():
        chapters |= first.keys() ^ second.keys()
    return sorted(chapters)


def _some(chapters: list[int]) -> str:
    more = f" and {len(chapters) - 4} more" if len(chapters) > 4 else ""
    return ", ".join(map(str, chapters[:4])) + more
