"""The sampler's parts, against distributions whose answers are known."""

import numpy as np
import pytest
from scipy import signal, stats

from pychem import inference
from pychem.inference import coreset
from pychem.inference.bending import Bend, learnt_bend, measured_bend
from pychem.inference.diagnostics import effective_size, r_hat
from pychem.inference.moves import MEMORIES, Moves
from pychem.inference.proposals import Mixture
from pychem.inference.search import peaks


def test_the_effective_size_of_an_autoregression():
    noise = np.random.default_rng(0).standard_normal((8, 4000, 1))
    chains = signal.lfilter([1], [1, -0.8], noise, axis=1)
    assert effective_size(chains) == pytest.approx(chains.size * 0.2 / 1.8, rel=0.1)
    assert r_hat(chains) < 1.01


def test_chains_that_differ_in_place_or_in_width_are_caught():
    chains = np.random.default_rng(0).standard_normal((4, 500, 2))
    chains[0] = chains[0] * [1, 3] + [1.5, 0]
    assert (r_hat(chains) > 1.1).all()
    assert effective_size(chains)[0] < 100


@pytest.mark.parametrize("kind", range(len(MEMORIES)))
def test_moves_leave_a_normal_distribution_as_it_is(kind):
    def density(points):
        return -0.5 * (points**2).sum(axis=1)

    rng = np.random.default_rng(0)
    mixture = Mixture(np.array([1.0, 2]), np.array([[-1.0, 0], [1, 1]]), np.array([np.eye(2), [[2, 1], [1, 1]]]))
    moves = Moves(density, mixture, Bend(np.zeros(2), np.eye(2)[:, :1], np.array([[0, 0.2]])), np.arange(1), rng)
    points = start = rng.standard_normal((10_000, 2))
    moves.chances = np.eye(len(MEMORIES))[kind]
    moves.plan(15, len(points))
    for _ in range(15):
        moved, ratio = moves(points, None)
        accepted = np.log(rng.random(len(points))) < ratio + moves.density(moved) - density(points)
        points = np.where(accepted[:, np.newaxis], moved, points)
    assert (points != start).mean() > 0.8
    assert min(stats.kstest(each, "norm").pvalue for each in points.T) > 0.01


def test_a_parabola_is_straightened_and_restored():
    def density(points):
        return -0.5 * (points[:, 2] ** 2 + ((points[:, 0] - 0.3 * points[:, 2] ** 2) / 0.1) ** 2 + points[:, 1] ** 2)

    points = np.random.default_rng(0).standard_normal((2000, 3)) * [0.1, 1, 1]
    points[:, 0] += 0.3 * points[:, 2] ** 2
    leaders = np.array([2, 0])
    for bend in (
        measured_bend(density, np.zeros(3), np.diag([0.01, 1, 1]), leaders),
        learnt_bend(points, 2000, leaders),
    ):
        assert bend.straighten(points)[:, 0].std() == pytest.approx(0.1, rel=0.1)
        np.testing.assert_allclose(bend.restore(bend.straighten(points)), points, atol=1e-9)


def test_a_coreset_follows_the_likelihood_where_a_random_part_does_not(monkeypatch):
    monkeypatch.setattr(coreset, "STARS", 400)
    rng, whole = np.random.default_rng(0), inference.Likelihood(inference.mock_dwarf(4000, rng=0), "default")
    found = peaks(whole, None, (), 1, 0.1, rng)
    draws = rng.multivariate_normal(found[0].deviates, np.linalg.inv(found[0].information) / 2, coreset.CHECKS)
    values = whole.parameters.values(draws)
    assert coreset.Coreset(whole, found, rng).error(values) < 0.3
    assert (10 * whole.on(whole.data[:400])(values) - whole(values)).std() > 3
