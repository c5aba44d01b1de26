"""Word links as text: `0-1 2-2`, a line for each sentence pair."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from lexbridge.errors import LexbridgeError
from lexbridge.formats.sources import read_lines

Links = set[tuple[int, int]]

_GOLD_LINK = re.compile(r"(\d+)([-p?])(\d+)")


def format_links(links: Iterable[tuple[int, int]]) -> str:
    return " ".join(map(_format_link, sorted(links)))


@cache
def _format_link(link: tuple[int, int]) -> str:
    return f"{link[0]}-{link[1]}"


def parse_links(line: str) -> Links:
    return {(int(i), int(j)) for i, j in (link.split("-") for link in line.split())}


def read_gold(path: Path, first: int) -> list[tuple[Links, Links]]:
    """Each line's sure links (i-j), and all its links, with the possible ones (ipj or i?j).

    `first` is the number that the file gives to a sentence's first word. A line may also be
    XL-WA's: two sentences and the links, with tabs between.
    """
    gold = []
    for number, line in enumerate(read_lines(path), 1):
        sure: Links = set()
        possible: Links = set()
        for field in (line.split("\t")[2] if line.count("\t") == 2 else line).split():
            link = _GOLD_LINK.fullmatch(field)
            if not link or min(int(link[1]), int(link[3])) < first:
                raise LexbridgeError(
                    f"{path}, line {number}: {field[:20]!r} is not a link like 1-2 or 1p2, with "
                    f"words counted from {first}."
                )
            (sure if link[2] == "-" else possible).add((int(link[1]) - first, int(link[3]) - first))
        gold.append((sure, sure | possible))
    return gold
