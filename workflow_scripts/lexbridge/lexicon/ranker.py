"""From evidence to a lexicon, whose scores are chances of being right."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.sparse import top
from lexbridge.lexicon.features import Candidates

WEIGHTS = Path(__file__).with_name("weights.json")  # written by benchmarks/fit_ranking.py
CANDIDATES = 10  # kept for each word


@dataclass(frozen=True)
class Ranking:
    """A softmax over a word's candidates, times the chance that any of them is right.

    That chance is logistic in the log of the softmax's denominator and in the word's count.
    """

    weights: Mapping[str, float]
    trust: tuple[float, float, float]

    @classmethod
    def shipped(cls, *, with_vectors: bool) -> "Ranking":
        return cls(**json.loads(WEIGHTS.read_bytes())["with vectors" if with_vectors else "quick"])

    def lexicon(
        self, blocks: Iterable[Candidates], counts: np.ndarray, shape: tuple[int, int]
    ) -> csr_array:
        """[source words, target words]: the scores of each word's best candidates."""
        parts = [(own.sources, own.targets, self.scores(own, counts)) for own in blocks]
        sources, targets, scores = map(np.concatenate, zip(*parts, strict=True))
        return top(csr_array((scores.astype(np.float32), (sources, targets)), shape), CANDIDATES)

    def scores(self, candidates: Candidates, counts: np.ndarray) -> np.ndarray:
        logits = sum(weight * candidates.evidence[name] for name, weight in self.weights.items())
        shares, mass = softmax_by_word(candidates.sources, np.asarray(logits, np.float64))
        base, by_mass, by_count = self.trust
        odds = base + by_mass * mass + by_count * np.log1p(counts[candidates.sources])
        return shares / (1 + np.exp(-odds))


def softmax_by_word(sources: np.ndarray, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each candidate: its share, and the log of its word's denominator."""
    starts = np.flatnonzero(np.diff(sources, prepend=-1))
    mass = np.repeat(np.logaddexp.reduceat(logits, starts), np.diff(starts, append=len(sources)))
    return np.exp(logits - mass), mass
