"""Operations on sparse tables of word pairs."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array


def membership(groups: np.ndarray, count: int | None = None) -> csr_array:
    """[words, groups]: 1 for each word's group."""
    parts = np.ones(len(groups), np.float32), groups, np.arange(len(groups) + 1, dtype=np.int32)
    return csr_array(parts, (len(groups), count or groups.max(initial=-1) + 1))


def indicator(cells: Sequence[tuple[int, int]], shape: tuple[int, ...]) -> csr_array:
    """How often each (row, column) is among `cells`."""
    rows, columns = np.array(cells, np.int32).reshape(-1, 2).T
    return csr_array((np.ones(len(cells), np.float32), (rows, columns)), shape)


def values(table: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The table's entry at each (row, column)."""
    if not len(rows):
        return np.empty(0, np.float32)
    table.sum_duplicates()  # sorted rows are searched by halving
    return table[rows, columns]


def row_shares(table: csr_array, spare: float = 1e-9) -> csr_array:
    """Each row over its sum plus `spare`."""
    return csr_array(table * (1 / (table.sum(axis=1) + np.float32(spare)))[:, None])


def ranks(rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each entry's place in its row, from 0 for the highest. `rows` must be sorted."""
    order = np.lexsort((-scores, rows))
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.searchsorted(rows, rows)
    return places


def best_in_groups(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each group in sorted order, the index of its highest entry; in a tie, of the first."""
    order = np.lexsort((-scores, groups))
    return order[np.unique(groups[order], return_index=True)[1]]


def top(table: csr_array, k: int) -> csr_array:
    """The `k` highest entries of each row."""
    entries = csr_array(table).tocoo()
    kept = ranks(entries.row, entries.data) < k
    return csr_array((entries.data[kept], (entries.row[kept], entries.col[kept])), table.shape)


def marks(columns: np.ndarray, width: int) -> csr_array:
    """A 1 at each row's `columns`."""
    rows = np.repeat(np.arange(len(columns)), columns.shape[1])
    ones = np.ones(columns.size, np.float32)
    return csr_array((ones, (rows, columns.ravel())), (len(columns), width))


def compact(table: csr_array) -> csr_array:
    """The table in the one form that compiled code reads, so that it is compiled only once."""
    data = table.data.astype(np.float32, copy=False)
    indices, indptr = (part.astype(np.int32, copy=False) for part in (table.indices, table.indptr))
    return csr_array((data, indices, indptr), table.shape)
