import numpy as np
import pytest
from sklearn.datasets import make_swiss_roll
from sklearn.manifold import Isomap

from pychem import stats
from pychem.stats.manifold import embedding as manifold

NOISE = np.random.default_rng(0).normal(size=(700, 19)) * np.linspace(2, 0.5, 19)
SAMPLES = {
    "cloud": NOISE,
    "tiny": NOISE[:7],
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
    routes, geodesics = [], manifold.Geodesics
    monkeypatch.setattr(manifold, "free_memory", lambda: 100_000)
    monkeypatch.setattr(manifold, "Geodesics", lambda edges, stored: routes.append(stored) or geodesics(edges, stored))
    stats.isomap(NOISE)
    assert routes == [False]
