"""Operations on sparse tables of word pairs."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from lexbridge.compiled import Index, compiled

_Parts = tuple[np.ndarray, np.ndarray, np.ndarray]  # a table's data, indices and indptr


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
    table.sum_duplicates()  # which sorts each row
    found = np.zeros(len(rows), table.dtype)
    cells = (np.ascontiguousarray(part, np.int64) for part in (rows, columns))
    places = _places(*_parts(table)[1:], *cells)
    found[places >= 0] = table.data[places[places >= 0]]
    return found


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
    highest = np.full(groups.max(initial=0) + 1, -np.inf)
    np.maximum.at(highest, groups, scores.astype(float))
    best = np.flatnonzero(scores == highest[groups])
    return best[np.unique(groups[best], return_index=True)[1]]


def top(table: csr_array, k: int) -> csr_array:
    """The `k` highest entries of each row, as float32. In a tie, those that are stored first."""
    table = csr_array(table)
    indptr = np.concatenate([[0], np.minimum(np.diff(table.indptr), k).cumsum()], dtype=np.int32)
    kept = np.empty(indptr[-1], np.float32), np.empty(indptr[-1], np.int32), indptr
    _top(_parts(table), kept)
    return csr_array(kept, table.shape).sorted_indices()


def product_values(
    left: csr_array, right: csr_array, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """The entries of `left @ right` at each (row, column). The product is never stored."""
    order, found = np.argsort(rows, kind="stable"), np.empty(len(rows), np.float32)
    places = (indices[order].astype(np.int32) for indices in (rows, columns))
    found[order] = _product_values(_parts(left), _parts(right), right.shape[1], *places)
    return found


def marks(columns: np.ndarray, width: int) -> csr_array:
    """A 1 at each row's `columns`."""
    rows = np.repeat(np.arange(len(columns)), columns.shape[1])
    ones = np.ones(columns.size, np.float32)
    return csr_array((ones, (rows, columns.ravel())), (len(columns), width))


def compact(table: csr_array) -> csr_array:
    """The table in the one form that compiled code reads, so that it is compiled only once."""
    return csr_array(_parts(table), table.shape)


def _parts(table: csr_array) -> _Parts:
    data = table.data.astype(np.float32, copy=False)
    indices, indptr = (part.astype(np.int32, copy=False) for part in (table.indices, table.indptr))
    return data, indices, indptr


@compiled
def _places(
    indices: np.ndarray, indptr: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """Where each cell is stored, or -1. SciPy would read through a whole row for each."""
    places = np.full(len(rows), -1)
    for n in range(len(rows)):
        place, size = indptr[rows[n]], indptr[rows[n] + 1] - indptr[rows[n]]
        while size > 1:
            half = size // 2
            place += half if indices[Index(place + half)] <= columns[n] else 0
            size -= half
        if size > 0 and indices[place] == columns[n]:
            places[n] = place
    return places


@compiled
def _top(table: _Parts, kept: _Parts) -> None:
    """Fill each row of `kept` by insertion, highest first."""
    data, indices, indptr = table
    scores, columns, starts = kept
    for row in range(len(indptr) - 1):
        first, last = starts[row], starts[row + 1] - 1
        for entry in range(indptr[row], indptr[row + 1] if last >= first else 0):
            place = first + entry - indptr[row]
            if place > last and data[entry] <= scores[last]:
                continue
            place = min(place, last)
            while place > first and scores[place - 1] < data[entry]:
                scores[place], columns[place] = scores[place - 1], columns[place - 1]
                place -= 1
            scores[place], columns[place] = data[entry], indices[entry]


@compiled
def _product_values(
    left: _Parts, right: _Parts, width: int, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """`rows` must be sorted. Each is summed once, and only its wanted columns are cleared."""
    found, sums = np.empty(len(rows), np.float32), np.zeros(width, np.float32)
    start = 0
    while start < len(rows):
        row, end = rows[start], start
        while end < len(rows) and rows[end] == row:
            sums[columns[end]] = 0
            end += 1
        for entry in range(left[2][row], left[2][row + 1]):
            factor, middle = left[0][entry], left[1][entry]
            for other in range(Index(right[2][middle]), Index(right[2][middle + 1])):
                sums[Index(right[1][other])] += factor * right[0][other]
        for n in range(start, end):
            found[n] = sums[columns[n]]
        start = end
    return found
