"""The two directions' hidden Markov models, set up for one corpus."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lexbridge.alignment import hmm
from lexbridge.alignment.compiled import Result, in_parallel
from lexbridge.alignment.emissions import Emissions, Shares
from lexbridge.alignment.grid import Batch, Grid

_BATCH_CELLS = 1 << 19  # so that a batch's arrays stay in the processor's cache
_LARGE_BATCH_CELLS = 1 << 22
_CELLS_AT_ONCE = 1 << 25  # on all threads together, at about 40 bytes a cell
_COUNTED_PAIRS = 3000  # are enough to count the jumps in


class Inference(NamedTuple):
    """Each pair of arrays [cells] is for generating the first side and the second."""

    emissions: list[np.ndarray]
    posteriors: list[np.ndarray]
    jumps: np.ndarray  # [the side generated, hmm.JUMPS]: expected, in a sample of the pairs

    def scores(self, batch: Batch) -> np.ndarray:
        """[pairs]: the expected share of the tokens that both directions link."""
        links = np.add.reduceat(self.posteriors[0] * self.posteriors[1], batch.cell_starts[:-1])
        return np.minimum(2 * links / sum(np.diff(side.starts) for side in batch.sides), 1)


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
