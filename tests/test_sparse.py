"""The compiled operations on sparse tables, against dense ones."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from lexbridge.sparse import best_in_groups, product_values, top, values

TABLES = arrays(np.float32, (5, 5), elements=st.integers(0, 4))


@given(TABLES, st.integers(0, 6))
def test_top_keeps_each_rows_highest_entries_and_the_first_of_a_tie(table, k):
    places = np.argsort(np.argsort(-table, kind="stable"))
    assert (top(csr_array(table), k).toarray() == table * (places < k)).all()


@given(TABLES, TABLES, arrays(np.int64, (2, 9), elements=st.integers(0, 4)))
def test_product_values_are_the_products_entries_in_any_order(left, right, places):
    found = product_values(csr_array(left), csr_array(right), *places)
    assert (found == (left @ right)[tuple(places)]).all()


@given(TABLES, arrays(np.int64, (2, 9), elements=st.integers(0, 4)))
def test_values_are_the_tables_entries_and_0_where_none_is_stored(table, places):
    assert (values(csr_array(table), *places) == table[tuple(places)]).all()


def test_the_best_of_a_group_is_the_first_of_a_tie():
    groups, scores = np.array([3, 0, 3, 0, 3]), np.array([1, -2, 5, -1, 5])
    assert best_in_groups(groups, scores).tolist() == [3, 2]
