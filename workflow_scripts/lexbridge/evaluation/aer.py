"""Alignment error rate (Och and Ney 2003)."""

from collections.abc import Sequence

import numpy as np

from lexbridge.formats.pharaoh import Links

_RESAMPLES = 2000

SIGNATURE = f"aer:och_ney|interval:bootstrap_95|resamples:{_RESAMPLES}|unit:sentence"

Gold = Sequence[tuple[Links, Links]]  # each sentence's sure links, and those with the possible ones


def alignment_scores(found: Sequence[Links], gold: Gold) -> dict[str, float]:
    """In %."""
    proposed, wanted, hit, allowed = _counts(found, gold).sum(axis=0).tolist()
    return {
        "aer": 100 - 100 * (hit + allowed) / max(1, proposed + wanted),
        "precision": 100 * allowed / max(1, proposed),
        "recall": 100 * hit / max(1, wanted),
    }


def aer_interval(found: Sequence[Links], gold: Gold) -> tuple[float, float]:
    """The middle 95% of the AER, in %, when the sentences are drawn again with replacement."""
    draws = np.random.default_rng(0).multinomial(len(gold), [1 / len(gold)] * len(gold), _RESAMPLES)
    proposed, wanted, hit, allowed = (draws @ _counts(found, gold)).T
    errors = 100 - 100 * (hit + allowed) / np.maximum(1, proposed + wanted)
    low, high = np.percentile(errors, [2.5, 97.5]).tolist()
    return low, high


def _counts(found: Sequence[Links], gold: Gold) -> np.ndarray:
    """[sentences, 4]: links found, sure links, those in both, and those found and possible."""
    rows = [
        (len(links), len(sure), len(links & sure), len(links & possible))
        for links, (sure, possible) in zip(found, gold, strict=True)
    ]
    return np.array(rows, int).reshape(-1, 4)
