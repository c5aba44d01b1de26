"""The two directions' hidden Markov models, set up for one corpus."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lexbridge.alignment import hmm
from lexbridge.alignment.emissions import Emissions, Shares
from lexbridge.alignment.grid import Batch, Grid, Side
from lexbridge.compiled import Index, Result, compiled, in_parallel

_BATCH_CELLS = 1 << 19  # so that a batch's arrays stay in the processor's cache
_LARGE_BATCH_CELLS = 1 << 22
_CELLS_AT_ONCE = 1 << 25  # on all threads together, at about 40 bytes a cell
_COUNTED_PAIRS = 3000  # are enough to count the jumps in
_HALF_LINK_LIFT = np.float32(10)  # words so many times likelier together score half a link


class Inference(NamedTuple):
    """Each pair of arrays [cells] is for generating the first side and the second."""

    emissions: list[np.ndarray]
    posteriors: list[np.ndarray]
    jumps: np.ndarray  # [the side generated, hmm.JUMPS]: expected, in a sample of the pairs


@dataclass(frozen=True)
class Model:
    grid: Grid
    emissions: Emissions
    jumps: np.ndarray | None  # [the side generated, hmm.JUMPS]; None: IBM Model 1
    left_out: tuple[Shares, np.ndarray] | None = None  # see `Emissions.of`

    def batches(self) -> list[Batch]:
        """Each unpacks rows of the tables, so they grow with those. Threads play no part."""
        cells = min(max(_BATCH_CELLS, self.emissions.word_table.nnz), _LARGE_BATCH_CELLS)
        return self.grid.batches(cells)

    def map(self, function: Callable[[Batch], Result], threads: int) -> list[Result]:
        batches = self.batches()
        largest = max((int(batch.cell_starts[-1]) for batch in batches), default=1)
        return in_parallel(function, batches, max(min(threads, _CELLS_AT_ONCE // largest), 1))

    def infer(self, batch: Batch, *, count_jumps: bool = False) -> Inference:
        emissions, unlinked = self.emissions.of(batch, self.left_out)
        sides = [(batch, side, emissions[side], unlinked[side]) for side in (0, 1)]
        if self.jumps is None:
            unordered = [hmm.unordered_posteriors(*side) for side in sides]
            return Inference(emissions, unordered, np.zeros((2, hmm.JUMPS)))
        every = 1 + len(self.grid.rows) // _COUNTED_PAIRS if count_jumps else 0
        found = [hmm.posteriors(*sides[side], self.jumps[side], every) for side in (0, 1)]
        return Inference(emissions, [p for p, _ in found], np.stack([taken for _, taken in found]))

    def scores(self, batch: Batch, inference: Inference) -> np.ndarray:
        """[pairs]: the expected share of the tokens that both directions link.

        A link counts as far as its words are likelier together than apart, since any two sentences
        of similar length can be linked by position.
        """
        frequencies = [
            self.emissions.frequencies(n)[side.ids] for n, side in enumerate(batch.sides)
        ]
        scores = np.empty(len(batch.cell_starts) - 1, np.float32)
        _score(*inference.posteriors, *inference.emissions, *frequencies, *batch.sides, scores)
        return scores


@compiled
def _score(
    reverse: np.ndarray,
    forward: np.ndarray,
    reverse_emissions: np.ndarray,
    forward_emissions: np.ndarray,
    our_frequencies: np.ndarray,
    their_frequencies: np.ndarray,
    first: Side,
    second: Side,
    scores: np.ndarray,
) -> None:
    start = Index(0)
    for pair in range(len(scores)):
        left, links = Index(second.starts[pair]), np.float32(0)
        width = Index(second.starts[pair + 1]) - left
        for i in range(first.starts[pair], first.starts[pair + 1]):
            for j in range(width):
                together = np.sqrt(reverse_emissions[start + j] * forward_emissions[start + j])
                apart = _HALF_LINK_LIFT * np.sqrt(our_frequencies[i] * their_frequencies[left + j])
                links += reverse[start + j] * forward[start + j] * together / (together + apart)
            start += width
        scores[pair] = min(2 * links / (first.starts[pair + 1] - first.starts[pair] + width), 1)
