"""Alignment error rate (Och and Ney 2003): 1 - (|A & S| + |A & P|) / (|A| + |S|).

A is the links found, S the sure links, and P the sure and the possible ones.
"""

from collections.abc import Sequence

import numpy as np

from lexbridge.formats.pharaoh import Links

_RESAMPLES = 2000

SIGNATURE = f"aer:och_ney|interval:bootstrap_95|resamples:{_RESAMPLES}|unit:sentence"

Gold = Sequence[tuple[Links, Links]]  # each sentence's sure links, and those with the possible ones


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
