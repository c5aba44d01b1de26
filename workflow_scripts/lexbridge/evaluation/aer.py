"""Word links as text, and their alignment error rate (Och and Ney 2003).

A line such as `0-1 2-2` has the links of one sentence pair.

AER = 1 - (|A & S| + |A & P|) / (|A| + |S|). A is the links found, S the sure links, and P the sure
and the possible ones.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from lexbridge.errors import LexbridgeError
from lexbridge.formats.sources import read_lines

Links = set[tuple[int, int]]

_GOLD_LINK = re.compile(r"(\d+)([-p?])(\d+)")

_RESAMPLES = 2000

SIGNATURE = f"aer:och_ney|interval:bootstrap_95|resamples:{_RESAMPLES}|unit:sentence"

Gold = Sequence[tuple[Links, Links]]  # each sentence's sure links, and those with the possible ones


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


def alignment_scores(found: Sequence[Links], gold: Gold) -> dict[str, float]:
    """In %."""
    proposed, sure, sure_hits, possible_hits = _counts(found, gold).sum(axis=0).tolist()
    return {
        "aer": 100 - 100 * (sure_hits + possible_hits) / max(1, proposed + sure),
        "precision": 100 * possible_hits / max(1, proposed),
        "recall": 100 * sure_hits / max(1, sure),
    }


def aer_interval(found: Sequence[Links], gold: Gold) -> tuple[float, float]:
    """The middle 95% of the AER, in %, when the sentences are drawn again with replacement."""
    draws = np.random.default_rng(0).multinomial(len(gold), [1 / len(gold)] * len(gold), _RESAMPLES)
    proposed, sure, sure_hits, possible_hits = (draws @ _counts(found, gold)).T
    errors = 100 - 100 * (sure_hits + possible_hits) / np.maximum(1, proposed + sure)
    low, high = np.percentile(errors, [2.5, 97.5]).tolist()
    return low, high


def _counts(found: Sequence[Links], gold: Gold) -> np.ndarray:
    """[sentences, 4]: |A|, |S|, |A & S| and |A & P|."""
    rows = [
        (len(links), len(sure), len(links & sure), len(links & possible))
        for links, (sure, possible) in zip(found, gold, strict=True)
    ]
    return np.array(rows, int).reshape(-1, 4)
