"""Sentence pairs with gold links, from the layouts in which they are published."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.aer import Gold, Links, read_gold
from lexbridge.formats.sources import compose, read_lines
from lexbridge.settings.config import GoldAlignment

Pairs = list[list[list[str]]]  # the words of each side of each sentence pair


class GoldSet(NamedTuple):
    """The sentences with gold links come first, and of those the dev ones."""

    pairs: Pairs
    links: Gold
    dev: int


def read_gold_set(gold: GoldAlignment, files: Sequence[Path]) -> GoldSet:
    if gold.tables:
        dev, test = (read_gold(path, gold.first_index) for path in files[:2])
        rows = [line.split("\t")[:2] for path in files for line in read_lines(path)]
        links, dev_count = dev + test, len(dev)
        if not dev or not test or any(len(row) != 2 for row in rows):
            raise LexbridgeError(
                f"Each line of the tables in {files[0].parent} must have two sentences and their "
                "links, with tabs between, and there must be dev and test lines."
            )
    else:
        links, dev_count = read_gold(files[1], gold.first_index), gold.dev
        rows = [line.split("|||") for line in read_lines(files[0])]
        if len(rows) != len(links) or len(links) <= gold.dev or any(len(row) != 2 for row in rows):
            raise LexbridgeError(
                f"{files[0]} must have one line `a ||| b` for each line of {files[1]}, and more "
                f"than {gold.dev} of them. They have {len(rows)} and {len(links)} lines."
            )
    # Only ASCII spaces separate: the links count an ideographic space as a word.
    pairs = [[list(filter(None, compose(side).split(" "))) for side in row] for row in rows]
    return GoldSet(pairs, links, dev_count)


def read_helfi(greek_file: Path, finnish_file: Path) -> GoldSet:
    """A book's Greek and Finnish verses.

    An affix's links go to its word. Links in brackets, such as an article's, count as sure.
    """
    greek, pairs, gold = _verses(greek_file), [], []
    for verse, finnish_rows in _verses(finnish_file).items():
        greek_words = {number: word for number, _, _, word in greek[verse] if word != "-"}
        places = {number: i for i, number in enumerate(greek_words)}
        finnish: list[str] = []
        links: Links = set()
        for numbers, _, kind, word in finnish_rows:
            if kind != "VERSE" and word.strip("␣"):
                finnish.append(word.strip("␣"))
            linked = (number.strip("()") for number in numbers.split())
            links |= {(places[n], len(finnish) - 1) for n in linked if n in places and finnish}
        pairs.append([[word.strip("()[]") or word for word in greek_words.values()], finnish])
        gold.append((links, links))
    return GoldSet(pairs, gold, 0)


def lowered(pairs: Pairs) -> Pairs:
    return [[[word.lower() for word in side] for side in pair] for pair in pairs]


def _verses(path: Path) -> dict[str, list[list[str]]]:
    """Columns 2 to 5 of each verse's rows."""
    verses = defaultdict(list)
    for number, line in enumerate(read_lines(path), 1):
        verse, *row = compose(line).split("\t")
        if len(row) < 4:
            raise LexbridgeError(f"{path}, line {number}: HELFI's lines have five or six columns.")
        verses[verse].append(row[:4])
    return verses
