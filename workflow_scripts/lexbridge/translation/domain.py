"""Cutting a domain's corpus into parts that share no sentence, without holding it in memory."""

import heapq
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from lexbridge.corpus.segments import Row
from lexbridge.corpus.sentences import Vocabulary
from lexbridge.corpus.split import seeded_hash
from lexbridge.errors import LexbridgeError

log = logging.getLogger(__name__)

COUNTS = "counts.tsv"


def hold_out(
    read: Callable[[], Iterable[Row]], sizes: Mapping[str, int], seed: int
) -> dict[str, list[Row]]:
    """Draw each part by a hash of the source sentence. None takes over a tenth of the corpus."""
    total, wanted = 0, sum(sizes.values())

    def counted() -> Iterator[Row]:
        nonlocal total
        for pair in read():
            total += 1
            yield pair

    # More than are wanted, since those that repeat a sentence are passed over.
    drawn = heapq.nsmallest(
        20 * wanted, counted(), key=lambda pair: seeded_hash(pair.texts[0], seed)
    )
    seen: set[tuple[int, str]] = set()
    parts: dict[str, list[Row]] = {name: [] for name in sizes}
    remaining = iter(drawn)
    for name, part in parts.items():
        while len(part) < min(sizes[name], total // 10) and (pair := next(remaining, None)):
            if seen.isdisjoint(enumerate(pair.texts)):
                seen.update(enumerate(pair.texts))
                part.append(pair)
        if not part:
            raise LexbridgeError(
                f"{total} pairs are too few, or too alike, to hold out a {name} set from. "
                f"Give more, or a {name} set of its own."
            )
    return parts


def sample_rows(total: int, count: int | None, seed: int) -> set[int]:
    """Row numbers. A larger sample holds every smaller one."""
    if count and total < count:
        log.warning("%d pairs were asked for, and there are only %d", count, total)
    return set(heapq.nsmallest(count or total, range(total), lambda n: seeded_hash(n, seed)))


def word_types(tokens: Path) -> list[str]:
    """The distinct words of a domain's training text, from its folder of tokens."""
    return Vocabulary.from_text((tokens / COUNTS).read_bytes().decode()).words


def known_words(tokens: Path) -> set[str]:
    return set(map(str.lower, word_types(tokens)))
