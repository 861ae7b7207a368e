import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from scipy.stats import studentized_range

from pychem import InputError, stats
from pychem.stats.comparisons import studentized_range_quantile
from pychem.stats.ward import clustering
from tests.parity.cases import KINDS, points


@pytest.fixture(scope="module", autouse=True)
def small_samples_in_linear_memory():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clustering, "FEW_ROWS", 0)
        patch.setattr(clustering, "VERY_FEW_ROWS", 0)
        yield


@given(
    st.integers(2, 400),
    st.integers(1, 41) | st.integers(60, 200),
    st.sampled_from([0, 1e3, 1e6]),
    st.sampled_from([1e-30, 1, 1e30]),
    st.integers(0, 999),
)
def test_without_ties_the_tree_is_scipys(n, dimensions, apart, unit, seed):
    rng = np.random.default_rng(seed)
    x = (rng.standard_t(3, (n, dimensions)) + apart * rng.integers(2, size=(n, 1))) * unit
    tree, linkage = stats.hclust(x, backend="python", ties_as_r=False), hierarchy.linkage(x, "ward")
    np.testing.assert_allclose(tree.linkage, linkage, rtol=1e-9, atol=1e-9 * unit)
    np.testing.assert_array_equal(tree.linkage[:, :2], linkage[:, :2])
    np.testing.assert_array_equal(tree.order - 1, hierarchy.leaves_list(linkage))


@pytest.mark.parametrize("kind", KINDS[1:])
def test_with_ties_every_merge_is_still_a_cheapest_one(kind):
    x = points(kind, 130)
    tree = stats.hclust(x, backend="python", ties_as_r=False)
    assert tree.ties
    members = {row: [row] for row in range(len(x))}
    for step, (a, b, height, _) in enumerate(tree.linkage):
        centroids = np.array([x[rows].mean(axis=0) for rows in members.values()])
        weight = np.array([1 / len(rows) for rows in members.values()])
        heights = cdist(centroids, centroids) * np.sqrt(2 / (weight + weight[:, None])) + np.diag(weight * np.inf)
        assert [heights.min(), heights[list(members).index(a), list(members).index(b)]] == pytest.approx(
            [height] * 2, abs=1e-12
        )
        members[len(x) + step] = members.pop(a) + members.pop(b)


def test_past_rs_limit_tied_rows_give_a_repeatable_tree():
    x = points("rounded", 70_000)
    tree = stats.hclust(x)
    assert tree.ties
    np.testing.assert_array_equal(tree.merge, stats.hclust(x).merge)
    groups = tree.cutree(5)
    within = sum(x[groups == group].var(axis=0).sum() * (groups == group).sum() for group in range(1, 6))
    assert tree.within_sum_of_squares(5)[-1] == pytest.approx(within)


def test_the_gap_statistic_finds_three_blobs_and_none_in_one():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(300, 3))
    assert stats.gap_statistic(noise + 10 * np.eye(3)[np.arange(300) % 3], rng=rng, backend="python").k == 3
    assert stats.gap_statistic(noise, rng=rng, backend="python").k == 1


@pytest.mark.parametrize(("p", "k", "df"), [(0.95, 2, 2), (0.99, 10, 3), (0.95, 6, 40), (0.9, 20, 26_000)])
def test_the_studentized_range_is_scipys(p, k, df):
    assert studentized_range_quantile(p, k, df) == pytest.approx(studentized_range.ppf(p, k, df), rel=1e-7)


def test_new_rows_are_projected_as_the_old(backend):
    x = points("continuous", 30)
    found = stats.prcomp(x, scale=True, tol=0.5, backend=backend)
    np.testing.assert_allclose(found.transform(x), found.x)
    assert found.x.shape[1] == (found.sdev > 0.5 * found.sdev[0]).sum() < len(found.sdev)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: stats.hclust([[1.0, 2.0]]), "at least 2 rows"),
        (lambda: stats.hclust([[1.0], [np.nan]]), "missing"),
        (lambda: stats.hclust([1, 2, 4]).cutree(4), "from 1 to 3"),
        (lambda: stats.prcomp([[1, 1], [2, 1]], scale=True), "Column 1 of x is constant"),
        (lambda: stats.gap_statistic(np.ones((5, 2))), "the same"),
        (lambda: stats.isomap(np.eye(4)), "below the number of rows"),
    ],
)
def test_bad_input_is_refused_by_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
