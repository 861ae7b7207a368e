import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from pychem import phylo, stats
from pychem.stats import mixture


@pytest.mark.parametrize("k", [2, 3])
def test_em_ends_where_scikit_learns_does_from_the_same_start(k):
    rng = np.random.default_rng(0)
    stack = rng.normal(size=(20, 100, 5)) + rng.integers(k, size=(20, 100, 1))
    starts = mixture.k_means(stack, rng.random((20, k)))
    for points, start, ours in zip(stack, starts, mixture.expectation_maximisation(stack, starts, k), strict=True):
        groups = [points[start == group] for group in range(k)]
        model = GaussianMixture(
            k,
            weights_init=[len(group) / 100 for group in groups],
            means_init=[group.mean(axis=0) for group in groups],
            precisions_init=[np.linalg.inv(np.cov(group.T, bias=True) + 1e-6 * np.eye(5)) for group in groups],
        )
        np.testing.assert_array_equal(ours, model.fit_predict(points))


def test_distant_blobs_are_found_and_identical_points_do_no_harm():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=(30, 80))
    groups = stats.mixture_groups(rng.normal(size=(30, 80, 3)) + 50 * truth[..., None], rng=rng)
    assert (phylo.purity(groups, truth) == 1).all()
    assert not stats.mixture_groups(np.ones((2, 10, 3)), rng=rng).any()


@pytest.mark.parametrize(("unit", "origin"), [(1e-8, 0), (1e12, 0), (1, 1e9)])
def test_the_groups_do_not_depend_on_the_unit_or_the_origin(unit, origin):
    rng = np.random.default_rng(0)
    stack = rng.normal(size=(10, 100, 3)) + 2 * rng.integers(2, size=(10, 100, 1))
    np.testing.assert_array_equal(
        stats.mixture_groups(stack * unit + origin, rng=1), stats.mixture_groups(stack, rng=1)
    )
