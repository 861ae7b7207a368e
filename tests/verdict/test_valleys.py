"""The counts between two histories, with made-up fits in place of real ones."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from pychem.inference import Observations
from pychem.inference.verdict.rule import CLEAR
from pychem.inference.verdict.valleys import Valley, Valleys

LABELS = ("[Fe/H]", "[Mg/Fe]", "[Si/Fe]")
N = 2000


def stars_at(offsets, rng, iron=None):
    """A curved sequence, from which each star is so many tenths of a dex away."""
    iron = rng.uniform(-1, 0, len(offsets)) if iron is None else iron
    ratios = (0.1 * offsets - 0.4 * (iron + 1) ** 2)[:, np.newaxis] + rng.normal(0, 0.01, (len(iron), 2))
    return Observations(LABELS, np.column_stack([iron, ratios]), 0.01)


def valley(data, second, replica, rng):
    """As if the fit had put the stars of ``second`` in one history and the rest in another."""
    iron, offsets = np.linspace(-1, 0, 100), data.values[:, 1] + 0.4 * (data.values[:, 0] + 1) ** 2
    tracks = [stars_at(np.full(100, 10 * offsets[side].mean()), rng, iron).values for side in (~second, second)]
    mixture = SimpleNamespace(
        likelihood=SimpleNamespace(data=data),
        membership=np.eye(2)[second.astype(int)],
        outlier=np.zeros(len(data)),
        scatter=np.zeros(3),
        curves=[(track, np.full(100, 0.01)) for track in tracks],
    )
    single = SimpleNamespace(on=lambda data: single, draw=lambda rng: replica)
    return Valleys(mixture, single, rng).between(0, 1)


@pytest.mark.parametrize("shape", [stats.norm(), stats.uniform(), stats.expon(), stats.t(2)], ids=lambda x: x.dist.name)
@pytest.mark.parametrize("cut", [0.5, 0.85])
def test_cutting_one_hump_makes_no_valley(shape, cut):
    rng = np.random.default_rng(0)
    offsets, replica = shape.rvs(N, random_state=rng), stars_at(rng.normal(size=N), rng)
    assert valley(stars_at(offsets, rng), offsets > shape.ppf(cut), replica, rng).significance < CLEAR


def test_cutting_a_sequence_into_stages_makes_none():
    rng = np.random.default_rng(0)
    data, replica = (stars_at(np.zeros(N), rng) for _ in range(2))
    assert valley(data, data.values[:, 0] > -0.4, replica, rng).significance < CLEAR


def test_a_small_sequence_beside_a_curved_one_is_found():
    rng = np.random.default_rng(0)
    second = np.arange(N) < 0.05 * N
    found = valley(stars_at(1.0 * second, rng), second, stars_at(rng.normal(0, 0.3, N), rng), rng)
    assert found.side_by_side
    assert found.between <= 3 and 85 < found.peak <= 100


def test_a_gap_counts_only_if_the_single_history_has_none():
    rng = np.random.default_rng(0)
    second = np.arange(N) < N / 2
    data, alike = (stars_at(np.zeros(N), rng, rng.normal(0.7 * second - 0.85, 0.12)) for _ in range(2))
    assert valley(data, second, stars_at(np.zeros(N), rng), rng).significance > 10
    assert valley(data, second, alike, rng).significance < CLEAR


def test_the_significance_is_the_binomials():
    assert stats.norm.sf(Valley(130, 100).significance) == pytest.approx(stats.binom.cdf(100, 230, 0.5), rel=0.2)
    assert Valley(10_000, 9000).significance == 0
