"""The stored matrix is R's own arithmetic (tests/parity), and so the oracle for the method that does without it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pychem import stats
from pychem.stats.ward import greedy, stored
from tests.parity.cases import points


@settings(max_examples=300)
@given(st.integers(2, 300), st.integers(1, 7), st.integers(2, 12), st.sampled_from([0, 7.3, 1e5]), st.integers(0, 999))
def test_ties_on_a_grid_are_settled_as_on_the_matrix(n, dimensions, levels, offset, seed):
    x = np.random.default_rng(seed).integers(levels, size=(n, dimensions)) / 10 + offset
    pairs, height, _ = greedy.ward(x, budget=10**9)
    np.testing.assert_array_equal(pairs, stored.ward(x)[0])
    np.testing.assert_allclose(height, stored.ward(x)[1], rtol=1e-12, atol=1e-12)


def test_where_every_merge_is_tied_the_matrix_takes_over(r):
    for x in (np.eye(60).repeat(8, axis=0), points("lattice", 500) * 1e-170):
        assert greedy.ward(x, budget=len(x) ** 2 // 4) is None
        np.testing.assert_array_equal(stats.hclust(x, backend="python").merge, stats.hclust(x, backend="r").merge)


@pytest.mark.parametrize("n", [10, 600, 2000])
@pytest.mark.parametrize("row", [[99, 100, 101], [100, 99, 101], [99, 101, 100]])
def test_two_rivals_for_one_row_are_reported_as_a_tie(n, row):
    x = np.random.default_rng(n).normal(size=(n, 1))
    assert not stats.hclust(x, backend="python").ties
    assert stats.hclust(np.append(x, row), backend="python").ties
