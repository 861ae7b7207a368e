import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from pychem import InputError, stats
from tests.parity.cases import classify

X, Y = load_wine(return_X_y=True)
KINDS = (stats.C50, stats.KNN, stats.SVM)


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([stats.C50(backend="python"), stats.KNN(k=1, backend="python"), stats.SVM(backend="python")])
def test_scikit_learns_conventions(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@pytest.mark.parametrize("kind", KINDS)
def test_pipelines_cross_validation_and_pickling(kind, backend):
    pipeline = make_pipeline(StandardScaler(), kind(backend=backend))
    assert cross_val_score(pipeline, X, Y).mean() > 0.88
    fitted = pipeline.fit(X, Y)
    assert fitted[-1].engine_.name == backend
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(X), fitted.predict(X))


@pytest.mark.parametrize("name", ["c50", "knn", "svm"])
def test_many_more_samples_get_rs_predictions(r, name):
    for seed in range(100, 140):
        np.testing.assert_array_equal(classify(name, seed, "python")["class"], classify(name, seed, "r")["class"])


@pytest.mark.parametrize(("options", "x"), [({"trials": 5}, X), ({}, np.where(X[0, 0] == X, np.nan, X))])
def test_what_the_twin_lacks_raises_or_goes_to_r(options, x, request):
    with pytest.raises(InputError, match='backend="r"'):
        stats.C50(backend="python", **options).fit(x, Y)
    request.getfixturevalue("r")
    model = stats.C50(**options).fit(x, Y)
    assert (model.engine_.name, model.score(x, Y) > 0.95) == ("r", True)


def test_categories_are_refused():
    with pytest.raises(InputError, match="Categorical"):
        stats.C50().fit(pd.DataFrame({"kind": pd.Categorical(Y)}), Y)


@pytest.mark.parametrize("kind", KINDS)
def test_masked_values_are_missing_values(kind):
    masked = np.ma.masked_equal(X, X[0, 0])
    with pytest.raises(InputError, match="NaN"):
        kind(backend="python").fit(masked, Y)
    with pytest.raises(InputError, match="NaN"):
        kind(backend="python").fit(X, Y).predict(masked)
    with pytest.raises(InputError, match="masked labels"):
        kind(backend="python").fit(X, np.ma.masked_equal(Y, 2))
    assert kind(backend="python").fit(np.ma.masked_invalid(X), Y).score(X, Y) > 0.75


@pytest.mark.parametrize("kind", KINDS)
def test_values_whose_squares_overflow_are_refused(kind, backend):
    with pytest.raises(InputError, match="huge"):
        kind(backend=backend).fit(X * 1e160, Y)
    with pytest.raises(InputError, match="huge"):
        kind(backend=backend).fit(X, Y).predict(X * 1e160)


def test_more_ties_or_neighbours_than_r_can_hold(r):
    x = np.arange(3000)[:, None] % 2
    y = (x[:, 0] == 1) ^ (np.arange(3000) % 10 < 2)
    assert stats.KNN().fit(x, y).winning_share([[0], [1]]).tolist() == [0.8, 0.8]
    assert stats.KNN(np.int16(600)).fit(x[:900], y[:900]).predict([[1]]).shape == (1,)
    with pytest.raises(InputError, match='backend="python"'):
        stats.KNN(backend="r").fit(x, y).predict(x[:1])
    with pytest.raises(InputError, match="at most 499 neighbours"):
        stats.KNN(1200, backend="r").fit(x, y)


@pytest.mark.parametrize("k", [1, 2, 5, 40])
@pytest.mark.parametrize(("columns", "apart"), [(2, 0), (2, 1e7), (9, 0), (9, 1e7)])
def test_near_ties_and_distant_groups_get_rs_votes(r, k, columns, apart):
    rng = np.random.default_rng(k)
    x = rng.normal(0, 0.15, (700, columns)).round(1) + apart * rng.integers(2, size=(700, 1))
    ours, theirs = (stats.KNN(k, backend=each).fit(x[:500], np.arange(500) % 3) for each in ("python", "r"))
    np.testing.assert_array_equal(ours.predict(x), theirs.predict(x))
    np.testing.assert_array_equal(ours.winning_share(x), theirs.winning_share(x))


@pytest.mark.parametrize("columns", [2, 9])
@pytest.mark.parametrize("decimals", [0, 1, 9])
@pytest.mark.parametrize("apart", [0, 1e7])
def test_knn_votes_alike_on_few_queries_and_on_many(columns, decimals, apart):
    """Few are counted row by row, as R does it; many go through scikit-learn's search."""
    x = np.random.default_rng(0).normal(size=(3000, columns)).round(decimals) + apart * (np.arange(3000) % 2)[:, None]
    model = stats.KNN(backend="python").fit(x[:600], np.arange(600) % 3)
    few = np.concatenate([model.winning_share(part) for part in np.split(x[600:], 12)])
    np.testing.assert_array_equal(model.winning_share(x[600:]), few)
