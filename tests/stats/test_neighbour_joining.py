import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform

from pychem import InputError, stats


def tip_distances(edge, length, n):
    return shortest_path(coo_array((length, tuple(edge.T)), shape=(len(edge) + 1,) * 2).tocsr(), directed=False)[:n, :n]


@given(st.integers(3, 60), st.integers(0, 2**32))
def test_the_distances_of_a_tree_give_that_tree_back(n, seed):
    rng = np.random.default_rng(seed)
    edge = stats.nj_of_points(rng.normal(size=(n, 3)), backend="python").edge - 1
    distances = tip_distances(edge, rng.uniform(0.1, 1, len(edge)), n)
    tree = stats.nj(distances, backend="python")
    np.testing.assert_allclose(tip_distances(tree.edge - 1, tree.edge_length, n), distances, atol=1e-12)


def test_negative_lengths_are_kept(backend):
    tree = stats.nj([1, 1, 5], backend=backend)
    assert tree.to_pandas().set_index("child")["length"].to_dict() == {1: -1.5, 2: 2.5, 3: 2.5}
    assert tree.engine.name == backend


def test_a_stack_gives_the_trees_of_its_samples(backend):
    stack = np.random.default_rng(0).normal(size=(70, 101, 4))
    trees = stats.nj_of_points(stack, backend=backend)
    for index in (0, 1, 69):
        np.testing.assert_array_equal(trees.edge[index], stats.nj_of_points(stack[index], backend="python").edge)


@pytest.mark.parametrize(
    ("distances", "cause"),
    [
        ([], "at least 3"),
        ([[0, 1], [1, 0]], "at least 3"),
        ([1, 2, 3, 4], "no such number"),
        ([1, np.nan, 3], "missing"),
        (np.ma.masked_equal([1, 2, 3], 2), "missing"),
        (np.ones((4, 3)), "square"),
        (np.tri(4, k=-1), "not symmetric"),
        (["a", "b", "c"], "numbers"),
    ],
)
def test_bad_distances_are_refused_by_cause(distances, cause):
    with pytest.raises(InputError, match=cause):
        stats.nj(distances)


def test_a_tree_too_large_for_memory_is_refused():
    with pytest.raises(InputError, match="GB of memory"):
        stats.nj_of_points(np.zeros((5_000_000, 1)))


def test_auto_gives_r_only_short_jobs(r, monkeypatch):
    assert [stats.nj_engine("auto", *job).name for job in [(100,), (5000,), (100, 1001)]] == [
        "r",
        "python",
        "python",
    ]
    monkeypatch.setenv("PYCHEM_BACKEND", "python")
    assert [stats.nj_engine(backend, 100).name for backend in ("auto", "r")] == ["python", "r"]
    with pytest.raises(InputError, match="auto, r or python"):
        stats.nj_engine("fortran", 100)


@pytest.mark.parametrize("spoil", [np.nan, np.inf, -1e200, 50.0])
@pytest.mark.parametrize("place", [(0, 1), (99, 3), (42, 98)])
def test_one_bad_distance_anywhere_is_found(spoil, place, backend):
    matrix = squareform(pdist(np.random.default_rng(0).normal(size=(100, 3))))
    matrix[place] = spoil
    if spoil != 50:
        matrix[place[::-1]] = spoil
    with pytest.raises(InputError, match="not symmetric" if spoil == 50 else "missing, infinite or huge"):
        stats.nj(matrix, backend=backend)


def test_equal_row_and_column_sums_do_not_pass_for_symmetry():
    with pytest.raises(InputError, match="not symmetric"):
        stats.nj(np.subtract.outer(np.arange(9.0), np.arange(9.0)) % 9, backend="python")


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, lambda m: m.repeat(2, axis=1)[:, ::2]])
@pytest.mark.parametrize("blur", [0, 1e-8])
def test_the_lower_triangle_counts_in_any_layout(layout, blur):
    condensed = pdist(np.random.default_rng(0).normal(size=(150, 2)).round(1))
    matrix = layout(squareform(condensed) + blur * np.tri(150, k=-1).T)
    ours, expected = (stats.nj(each, backend="python") for each in (matrix, condensed))
    np.testing.assert_array_equal(ours.edge, expected.edge)
    np.testing.assert_allclose(ours.edge_length, expected.edge_length, atol=1e-12)


@pytest.mark.parametrize("diagonal", [0, 5, 1e30])
def test_a_matrix_gives_the_tree_of_its_points_whatever_its_diagonal(diagonal):
    points = np.random.default_rng(0).normal(size=(203, 3)).round(1)
    found = stats.nj(squareform(pdist(points)) + diagonal * np.eye(203), backend="python")
    expected = stats.nj_of_points(points, backend="python")
    np.testing.assert_array_equal(found.edge, expected.edge)
    np.testing.assert_allclose(found.edge_length, expected.edge_length, atol=1e-12)
