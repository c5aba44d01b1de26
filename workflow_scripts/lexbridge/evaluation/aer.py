"""Alignment error rate (Och and Ney 2003)."""

from collections.abc import Sequence

from lexbridge.formats.pharaoh import Links


def alignment_scores(
    found: Sequence[Links], gold: Sequence[tuple[Links, Links]]
) -> dict[str, float]:
    """In %. `gold` has each sentence's sure links, and its sure and possible links together."""
    pairs = list(zip(found, gold, strict=True))
    proposed, wanted = sum(map(len, found)), sum(len(sure) for sure, _ in gold)
    hit = sum(len(links & sure) for links, (sure, _) in pairs)
    allowed = sum(len(links & possible) for links, (_, possible) in pairs)
    return {
        "aer": 100 - 100 * (hit + allowed) / max(1, proposed + wanted),
        "precision": 100 * allowed / max(1, proposed),
        "recall": 100 * hit / max(1, wanted),
    }
