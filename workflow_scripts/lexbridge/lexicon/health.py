"""Whether a corpus behaves like translations, judged without a dictionary."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.aligner import train_aligner
from lexbridge.alignment.sparse import row_shares
from lexbridge.alignment.spelling import Spellings
from lexbridge.corpus.sentences import Sentences
from lexbridge.embeddings.verse_svd import occurrences

_TRAINING, _HELD_OUT = 2000, 200
_WINDOW, _SHIFTS = 100, (0, 1, -1, 2, -2, 3, -3)


@dataclass(frozen=True)
class Health:
    score: float  # the share of held-out sentences, in %, that find their translation
    chance: float

    @property
    def poor(self) -> bool:
        return self.score < 25 + self.chance


def health(sides: Sequence[Sentences], spellings: Sequence[Spellings]) -> Health | None:
    """Train a small aligner, and match up the sentences that it hasn't seen.

    The sentences must be in random order. With fewer than ten, there is no score.
    """
    rows = np.flatnonzero((sides[0].lengths > 0) & (sides[1].lengths > 0))
    if len(rows) < 10:
        return None
    held = min(_HELD_OUT, len(rows) // 5)
    aligner = train_aligner([s.take(rows[held:][:_TRAINING]) for s in sides], spellings, 3, 2)
    bags = []
    for side, counts in zip(sides, aligner.counts, strict=True):
        rarity = np.log((counts.max() + 2) / (counts + 1))
        bags.append(csr_array(occurrences(side.take(rows[:held]), len(counts)).T * rarity))
    mutual = csr_array(row_shares(aligner.links, 0.5) * row_shares(aligner.links.T, 0.5).T).sqrt()
    scores = (bags[0] @ mutual @ bags[1].T).toarray()
    scores /= np.sqrt(np.outer(*(bag.power(2).sum(axis=1) for bag in bags)))
    hits = [scores.argmax(axis=axis) == np.arange(held) for axis in (0, 1)]
    return Health(100 * float(np.mean(hits)), 100 / held)


def find_shift(first: np.ndarray, second: np.ndarray) -> tuple[int, int] | None:
    """From sentence lengths in file order: about where the sides part, and by how many lines."""
    count = min(len(first), len(second))
    one, other = np.log1p(first[:count]), np.log1p(second[:count])
    for start in range(0, count - _WINDOW // 2, _WINDOW):
        window = slice(start, start + _WINDOW)
        fits = [_correlation(one[window], np.roll(other, -shift)[window]) for shift in _SHIFTS]
        if max(fits) > max(0.6, fits[0] + 0.4):
            return start + 1, _SHIFTS[int(np.argmax(fits))]
    return None


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.corrcoef(one, other)[0, 1]) if one.std() > 1e-9 < other.std() else 0.0
