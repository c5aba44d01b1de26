"""From the two directions' posteriors to the table of expected links."""

import numpy as np
from scipy.sparse import csr_array, vstack

from lexbridge.alignment.emissions import Shares
from lexbridge.alignment.grid import Batch, Grid, Side
from lexbridge.compiled import Index, blocks, compiled, in_parallel

KEPT = 4  # links of a token
_BLOCK_TOKENS = 1 << 16


def agree(batch: Batch, posteriors: list[np.ndarray], least: float, shares: Shares) -> None:
    """Fill `shares` with each token's highest products of the two posteriors, if over `least`."""
    _agree(*posteriors, *batch.sides, batch.cell_starts, np.float32(least), shares)


class LinkCounter:
    """Sums shares by word pair. A row is summed by one thread, in the order of the corpus."""

    def __init__(self, grid: Grid, shape: tuple[int, int]) -> None:
        first, self._second = grid.sides
        self._shape = shape
        ones = np.ones(len(first.ids), np.int8)
        self._tokens = csr_array(
            (ones, (first.ids, np.arange(len(ones), dtype=np.int32))), (shape[0], len(ones))
        )
        self._second_starts = np.repeat(self._second.starts[:-1].astype(np.int32), grid.lengths[0])

    def totals(self, shares: Shares) -> tuple[np.ndarray, np.ndarray]:
        """For each side, [tokens]: the sum of each one's shares."""
        second = np.zeros(len(self._second.ids), np.float32)
        for positions, amounts in zip(shares.positions.T, shares.amounts.T, strict=True):
            np.add.at(second, self._second_starts + positions, amounts)
        return shares.amounts.sum(axis=1), second

    def count(self, shares: Shares, threads: int) -> csr_array:
        def rows(words: slice) -> csr_array:
            starts = self._tokens.indptr[words.start : words.stop + 1]
            room = np.minimum(np.diff(starts) * np.int64(KEPT), self._shape[1]).sum() + 1
            data, indices = np.empty(room, np.float32), np.empty(room, np.int32)
            indptr, sums = np.zeros(len(starts), np.int32), np.zeros(self._shape[1])
            text = self._tokens.indices, starts, self._second_starts, self._second.ids
            _sum_rows(*text, shares, sums, data, indices, indptr)
            parts = data[: indptr[-1]], indices[: indptr[-1]], indptr
            return csr_array(parts, (len(starts) - 1, self._shape[1]))

        word_blocks = blocks(np.diff(self._tokens.indptr), _BLOCK_TOKENS)
        return vstack(in_parallel(rows, word_blocks, threads), "csr")


@compiled
def _agree(
    reverse: np.ndarray,
    forward: np.ndarray,
    first: Side,
    second: Side,
    cell_starts: np.ndarray,
    least: np.float32,
    shares: Shares,
) -> None:
    positions, amounts = shares
    last = amounts.shape[1] - 1
    for pair in range(len(cell_starts) - 1):
        cell = Index(cell_starts[pair])
        width = Index(second.starts[pair + 1] - second.starts[pair])
        for token in range(first.starts[pair], first.starts[pair + 1]):
            for slot in range(last + 1):
                amounts[token, slot] = 0
            floor = least
            for j in range(width):
                amount = reverse[cell + j] * forward[cell + j]
                if amount > floor:
                    slot = last
                    while slot > 0 and amounts[token, slot - 1] < amount:
                        amounts[token, slot] = amounts[token, slot - 1]
                        positions[token, slot] = positions[token, slot - 1]
                        slot -= 1
                    amounts[token, slot], positions[token, slot] = amount, j
                    floor = max(least, amounts[token, last])
            cell += width


@compiled
def _sum_rows(
    tokens: np.ndarray,
    token_starts: np.ndarray,
    second_starts: np.ndarray,
    second_ids: np.ndarray,
    shares: Shares,
    sums: np.ndarray,
    data: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
) -> None:
    # Fetching first, in a loop with no branch, lets the processor overlap its cache misses.
    first, size = token_starts[0], KEPT * (token_starts[-1] - token_starts[0])
    words, amounts = np.empty(size, np.int32), np.empty(size, np.float32)
    for n in range(size // KEPT):
        token = Index(tokens[Index(first + n)])
        for slot in range(KEPT):
            partner = Index(second_starts[token] + shares.positions[token, slot])
            words[Index(KEPT * n + slot)] = second_ids[partner]
            amounts[Index(KEPT * n + slot)] = shares.amounts[token, slot]
    end = 0
    for row in range(len(token_starts) - 1):
        for n in range(KEPT * (token_starts[row] - first), KEPT * (token_starts[row + 1] - first)):
            word, amount = Index(words[Index(n)]), amounts[Index(n)]
            indices[Index(end)] = word
            end += (sums[word] == 0) & (amount > 0)
            sums[word] += amount
        for entry in range(indptr[row], end):
            data[entry], sums[indices[entry]] = sums[indices[entry]], 0
        indptr[row + 1] = end
