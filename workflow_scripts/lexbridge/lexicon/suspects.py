"""A text's sentence pairs as it gives them, with those least like translations first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexbridge.alignment.screening import Stretch

_LISTED_SHARE, _LEAST_LISTED, _MOST_LISTED = 0.05, 10, 500


class Finding(NamedTuple):
    pairs: Sequence[int]  # one, or all those of a stretch
    score: float
    stretch: Stretch | None = None


@dataclass(frozen=True)
class Suspects:
    """A faulty pair is a sentence of its own, without tokens, after those that are learnt from."""

    scores: np.ndarray  # [sentences]: the aligner's, from 0 to 1, or NaN if it wasn't learnt from
    stretches: list[Finding]
    repaired: list[int]  # pairs that the text doesn't have as such

    def reversed(self) -> "Suspects":
        stretches = [
            found._replace(stretch=found.stretch and found.stretch.reversed())
            for found in self.stretches
        ]
        return replace(self, stretches=stretches)

    @cached_property
    def worst_first(self) -> list[tuple[int, float]]:
        """Each pair's number and score. A faulty pair scores 0."""
        return [(n, 0.0) for found in self.stretches for n in found.pairs] + self._others

    def findings(self) -> list[Finding]:
        """What is worth reading: each stretch as one finding, and then the worst other pairs."""
        listed = int(np.clip(_LISTED_SHARE * len(self._others), _LEAST_LISTED, _MOST_LISTED))
        return self.stretches + [Finding([n], score) for n, score in self._others[:listed]]

    @cached_property
    def _others(self) -> list[tuple[int, float]]:
        scores = self.scores.copy()
        scores[self.repaired] = np.nan
        order = np.argsort(scores, kind="stable")[: np.isfinite(scores).sum()]
        return list(zip(order.tolist(), scores[order].tolist(), strict=True))
