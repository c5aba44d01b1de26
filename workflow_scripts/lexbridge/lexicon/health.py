"""Whether a corpus behaves like translations, judged without a dictionary."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lexbridge.alignment.aligner import train_aligner
from lexbridge.alignment.spelling import Spellings
from lexbridge.corpus.sentences import Sentences
from lexbridge.lexicon.suspects import bags_of_words, translation_strengths

_TRAINING, _HELD_OUT = 2000, 200
_WINDOW, _SHIFTS = 100, (0, 1, -1, 2, -2, 3, -3)


@dataclass(frozen=True)
class Health:
    score: float  # the share of held-out sentences, in %, that find their translation
    baseline: float  # what random guesses would score

    @property
    def poor(self) -> bool:
        return self.score < 25 + self.baseline


def health(sides: Sequence[Sentences], spellings: Sequence[Spellings]) -> Health | None:
    """Train a small aligner, and match up the sentences that it hasn't seen.

    The sentences must be in random order. With fewer than ten distinct ones, there is no score.
    """
    rows = _distinct_pairs(sides, _TRAINING + _HELD_OUT)
    if len(rows) < 10:
        return None
    held = min(_HELD_OUT, len(rows) // 5)
    aligner = train_aligner([side.take(rows[held:]) for side in sides], spellings, 3, 2)
    source, target = map(bags_of_words, (side.take(rows[:held]) for side in sides), aligner.counts)
    scores = (source @ translation_strengths(aligner.links) @ target.T).toarray()
    hits = [scores.argmax(axis=axis) == np.arange(held) for axis in (0, 1)]
    return Health(100 * float(np.mean(hits)), 100 / held)


def shift_by_lengths(first: np.ndarray, second: np.ndarray) -> tuple[int, int] | None:
    """From sentence lengths in file order: about where the sides part, and by how many lines.

    This needs no lexicon, so it works where most of a text is shifted and none can be learnt.
    """
    one, other = np.log1p(first), np.log1p(second)
    for start in range(0, len(one) - _WINDOW // 2, _WINDOW):
        window = np.arange(start, min(len(one), start + _WINDOW))
        fits = [_correlation(one[window], other.take(window + n, mode="wrap")) for n in _SHIFTS]
        if max(fits) > max(0.6, fits[0] + 0.4):
            return start, _SHIFTS[int(np.argmax(fits))]
    return None


def _distinct_pairs(sides: Sequence[Sentences], most: int) -> np.ndarray:
    """The first pairs that repeat no earlier sentence. A copy would vouch for a wrong pair."""
    seen: set[tuple[int, bytes]] = set()
    rows = []
    for row in np.flatnonzero((sides[0].lengths > 0) & (sides[1].lengths > 0)):
        sentences = {
            (number, side.ids[side.starts[row] :][: side.lengths[row]].tobytes())
            for number, side in enumerate(sides)
        }
        if seen.isdisjoint(sentences):
            seen |= sentences
            rows.append(row)
            if len(rows) == most:
                break
    return np.array(rows, int)


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.corrcoef(one, other)[0, 1]) if one.std() > 1e-9 < other.std() else 0.0
