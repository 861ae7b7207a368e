"""What a user tries first works, or is refused by its cause."""

import numpy as np
import pytest

from pychem import InputError, stats

X = np.random.default_rng(0).normal(size=(300, 3))
HIGH = X[:, 0] > 0


def test_numpy_integers_are_counts_and_never_overflow():
    assert stats.hclust(X, backend="python").cutree(np.int8(100)).max() == 100
    assert stats.isomap(X, np.int8(100), np.uint8(3)).shape == (300, 3)
    assert stats.C50(trials=np.int8(1), backend="python").fit(X, HIGH).score(X, HIGH) == 1
    assert stats.nj_engine("auto", np.int32(2000)).name == "python"
    assert stats.hclust_engine("auto", np.int32(65_536)).name == "python"


def test_one_error_may_stand_for_all_tips():
    plain = stats.nj_of_points(X / [1, 2, 4], backend="python")
    weighted = stats.nj_of_points(X, distance="weighted", errors=np.sqrt(0.5) * np.array([1, 2, 4]), backend="python")
    np.testing.assert_allclose(weighted.edge_length, plain.edge_length, atol=1e-12)


def test_a_stack_of_comparisons_is_one_table():
    table = stats.dunnett(X.T, HIGH, backend="python").to_pandas()
    assert table["sample"].tolist() == [0, 1, 2]
    np.testing.assert_allclose(table["difference"], X[HIGH].mean(axis=0) - X[~HIGH].mean(axis=0))


def test_isomap_does_not_depend_on_the_unit():
    np.testing.assert_allclose(stats.isomap(X * 1e-200) * 1e200, stats.isomap(X), atol=1e-5)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: stats.hclust(X, backend="python").cutree(2.5), "whole number"),
        (lambda: stats.nj_of_points(X, distance="weighted"), "needs an error"),
        (lambda: stats.dunnett(X[:, 0], np.where(HIGH, 1, np.nan)), "missing labels"),
        (lambda: stats.dunnett(X[:, 0], np.where(HIGH, "thick", None)), "missing labels"),
        (lambda: stats.dunnett(np.arange(1e6), np.arange(1e6)), "fewer groups"),
        (lambda: stats.KNN(rng=-1).fit(X, HIGH), "rng"),
        (lambda: stats.grid_shapley([[1, np.nan]]), "missing"),
        (lambda: stats.grid_shapley(3), "1 to 16 parameters"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
