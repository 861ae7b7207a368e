import numpy as np
import pytest
from sklearn.datasets import make_swiss_roll
from sklearn.manifold import Isomap

from pychem import InputError, stats
from pychem.stats.manifold import embedding

NOISE = np.random.default_rng(0).normal(size=(700, 19)) * np.linspace(2, 0.5, 19)
SAMPLES = {
    "cloud": NOISE,
    "tiny": NOISE[:7],
    "spectra": np.sin(NOISE[:150, :2] @ np.random.default_rng(1).normal(0, 0.3, (2, 1500))) / 10,
    "roll": make_swiss_roll(900, random_state=0)[0] / 10,
    "three parts": NOISE[:300, :4] + 20 * np.eye(4)[np.arange(300) % 3] * [1, 2, 0.5, 1],
    # With every row twice and an odd number of neighbours, no tie decides who is one.
    "duplicates": NOISE[:200].repeat(2, axis=0),
}


@pytest.mark.filterwarnings("ignore:The number of connected", "ignore:Changing the sparsity")
@pytest.mark.parametrize("low_memory", [False, True])
@pytest.mark.parametrize("name", SAMPLES)
def test_the_embedding_is_scikit_learns(name, low_memory):
    ours = stats.isomap(SAMPLES[name], low_memory=low_memory)
    theirs = Isomap(neighbors_algorithm="kd_tree").fit_transform(SAMPLES[name])
    np.testing.assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, rtol=0, atol=1e-5)


def test_identical_rows_lie_at_the_origin():
    assert not stats.isomap(np.ones((50, 3))).any()


def test_it_stores_no_triangle_when_memory_is_short(monkeypatch):
    routes, geodesics = [], embedding.Geodesics
    monkeypatch.setattr(embedding, "free_memory", lambda: 100_000)
    monkeypatch.setattr(embedding, "SURELY_FREE", 0)
    monkeypatch.setattr(embedding, "Geodesics", lambda *given: routes.append(given[1]) or geodesics(*given))
    stats.isomap(NOISE)
    assert routes == [False]


@pytest.mark.filterwarnings("ignore:The number of connected", "ignore:Changing the sparsity")
@pytest.mark.parametrize(
    ("rows", "far", "apart", "low_memory"),
    [(400, 1, 1e3, False), (400, 1, 1e6, False), (400, 1, 1e6, True), (60, 1, 1e6, False), (400, 150, 1e5, False)],
)
def test_far_rows_leave_the_second_component_right(rows, far, apart, low_memory):
    x = NOISE[:rows].copy()
    x[:far, 3] += apart
    ours = stats.isomap(x, low_memory=low_memory)
    theirs = Isomap(neighbors_algorithm="kd_tree", eigen_solver="dense").fit_transform(x)
    assert theirs[:, 1].std() > 1
    np.testing.assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, rtol=1e-6, atol=1e-3)


def test_a_component_that_rounding_hides_is_refused_and_one_that_is_not_there_is_zero():
    x = NOISE.copy()
    x[17, 0] = 1e30
    with pytest.raises(InputError, match=r"Row 17 .* component 2"):
        stats.isomap(x)
    along = np.geomspace(1e-9, 1, 500)
    found = stats.isomap(along[:, None] * [3, 4])
    np.testing.assert_allclose(found, np.column_stack([5 * (along - along.mean()), np.zeros(500)]), atol=1e-9)
