"""Verse references: one key for a verse in every Bible format, and how its numbering may differ."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import combinations, pairwise
from typing import Any, NamedTuple

from lexbridge.corpus.segments import RANGE, joined_text
from lexbridge.formats.source import Unit

# The books for which Bible XML has another code than USFM.
_XML_BOOKS = {
    **{"SNG": "SON", "EZK": "EZE", "JOL": "JOE", "NAM": "NAH", "MRK": "MAR", "JHN": "JOH"},
    **{"PHP": "PHI", "JAS": "JAM", "1JN": "1JO", "2JN": "2JO", "3JN": "3JO"},
}
_NOT_IN_EBIBLE = {"JSA", "JDB", "TBS", "SST", "DNT", "BLT"}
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
    for book, starts in _versification("org").vnums.items():
        if book not in _NOT_IN_EBIBLE:
            for chapter, (start, end) in enumerate(pairwise(starts), 1):
                yield from (Verse(book, chapter, number + 1) for number in range(end - start))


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
    def key(ref: Any) -> str:
        return Verse(ref.first.book, ref.first.chapter, ref.first.verse).key

    keys = {}
    for original, english in _versification("eng").fromorg.items():
        found = re.fullmatch(r"(\w+) (\d+):(\d+)", original)
        if found and found[1] == english.first.book:
            keys[Verse(found[1], int(found[2]), int(found[3])).key] = key(english)
    return keys


def _versification(name: str) -> Any:
    from importlib.resources import files

    from usfmtc.versification import Versification

    return Versification(str(files("usfmtc") / f"{name}.vrs"))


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
