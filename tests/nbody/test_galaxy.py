from dataclasses import replace

import numpy as np
import pytest

from pychem import nbody
from pychem.nbody import leapfrog


@pytest.mark.parametrize("slope", [0, 1])
def test_a_star_escapes_from_just_beyond_the_jacobi_radius_and_not_from_within(tmp_path, slope):
    tide = nbody.Tide(jacobi_radius=2, slope=slope)
    x = np.array([[0, 0, 0], [1.96, 0, 0], [2.04, 0, 0]])
    stars = nbody.Particles.from_arrays([1, 1e-12, 1e-12], x, np.cross([0, 0, tide.angular_speed], x))
    run = nbody.Run("a", [stars], start=0, interval=1, n_snapshots=50, dt=1 / 64, forces=[tide])
    distance = np.array([np.linalg.norm(x[1:] - x[0], axis=1) for x in nbody.simulate(run, tmp_path)[0].snapshots()])
    assert distance[:, 0].max() < 2 < 6 < distance[-1, 1]


def test_the_jacobi_integral_is_conserved_while_the_energy_is_not(tmp_path):
    pole, tide = np.array([0.6, 0, 0.8]), nbody.Tide(3, pole=(3, 0, 4))
    run = nbody.Run("a", [nbody.Cluster(4, 600)], 0, 10, 5, dt=1 / 32, softening=0.1, forces=[tide])
    (simulation,) = nbody.simulate(run, tmp_path)
    energies, integrals, rate = [], [], np.sqrt(1 / (2 * 3**3))
    for time, stars in zip(simulation.times, simulation.particles(), strict=True):
        m, x, v = stars.masses, stars.positions, stars.velocities
        outward = np.cos(rate * time) * np.array([0.8, 0, -0.6]) + np.sin(rate * time) * np.array([0, 1, 0])
        energies.append(nbody.energy(x, v, m, 0.1) + rate**2 * m @ ((x**2).sum(axis=1) / 2 - (x @ outward) ** 2))
        integrals.append(energies[-1] - rate * m @ np.cross(x, v) @ pole)
    assert np.ptp(integrals) < 0.002 < 0.05 < np.ptp(energies)
    assert simulation.energy_drift < 0.005


def test_a_cluster_keeps_its_orbit_and_feels_the_linear_tide_there(tmp_path):
    tide = nbody.Tide(4)
    radius, rate = 300, tide.angular_speed
    here = nbody.Run("a", [nbody.Cluster(4, 200)], 0, 10, 5, dt=1 / 32, softening=0.3, forces=[tide])
    there = replace(here, forces=[nbody.Halo(rate * radius)], position=(radius, 0, 0), velocity=(0, rate * radius, 0))
    linear, orbiting, alone = (
        np.array(list(nbody.simulate(run, tmp_path)[0].snapshots())) for run in (here, there, replace(here, forces=[]))
    )
    phase = rate * np.arange(0, 50, 10)
    relative = orbiting - radius * np.column_stack([np.cos(phase), np.sin(phase), 0 * phase])[:, np.newaxis]
    assert np.abs(np.median(relative, axis=1)).max() < 0.5
    assert np.abs(relative[1] - linear[1]).mean() < 0.1 * np.abs(alone[1] - linear[1]).mean()


def test_escapers_are_removed_with_their_energy_however_the_run_is_cut_into_legs(tmp_path, monkeypatch):
    cluster, tide = nbody.Cluster(4, 300, mass_range=5), nbody.Tide(2, ramp=5)
    run = nbody.Run("a", [cluster], 0, 10, 5, dt=1 / 32, softening=0.1, forces=[tide], escape_radius=5)
    (whole,) = nbody.simulate(run, tmp_path / "whole")
    monkeypatch.setattr(leapfrog, "STAR_STEPS_PER_LEG", 50_000)
    (cut,) = nbody.simulate(run, tmp_path / "cut")
    first, *_, last = whole.particles()
    assert last.n_stars < 0.9 * first.n_stars
    assert np.linalg.norm(last.positions - np.median(last.positions, axis=0), axis=1).max() <= 5
    np.testing.assert_array_equal(next(cut.particles([-1])).velocities, last.velocities)
    assert cut.energy_drift < 0.01
