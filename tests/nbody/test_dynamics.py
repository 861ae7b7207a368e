import numpy as np
import pytest
import rebound
from hypothesis import given
from hypothesis import strategies as st

from pychem import InputError, nbody


def direct(x, m, softening):
    apart = x - x[:, None]
    squared = (apart**2).sum(axis=2) + softening**2 + np.eye(len(x))
    return (apart * (m / squared**1.5)[..., None]).sum(axis=1), -(
        np.outer(m, m) / np.sqrt(squared) * (1 - np.eye(len(x)))
    ).sum() / 2


def errors(found, exact):
    return np.linalg.norm(found - exact, axis=1) / np.linalg.norm(exact, axis=1)


@given(st.integers(2, 700), st.sampled_from([1e-12, 1, 1e18]), st.sampled_from([0, 0.03]), st.integers(0, 999))
def test_forces_and_energy_are_the_direct_sums(n, unit, softening, seed):
    rng = np.random.default_rng(seed)
    x, m = (rng.standard_t(3, (n, 3)) + 1000) * unit, rng.lognormal(size=n) * 1e30
    exact, potential = direct(x, m, softening * unit)
    assert np.median(errors(nbody.accelerations(x, m, softening * unit), exact)) < 0.01
    assert np.median(errors(nbody.accelerations(x, m, softening * unit, opening_angle=0.01), exact)) < 1e-5
    assert nbody.energy(x, 0 * x, m, softening * unit) == pytest.approx(potential, rel=5e-3)


def test_coincident_and_massless_stars():
    x, m = np.repeat([[0.0, 0, 0], [1, 0, 0], [0, 2, 0]], 200, axis=0), np.repeat([1.0, 2, 0], 200)
    np.testing.assert_allclose(
        nbody.accelerations(x, m, 0.1, opening_angle=0.1), direct(x, m, 0.1)[0], rtol=1e-5, atol=1e-9
    )


def test_forces_are_rebounds_direct_ones():
    x, _ = nbody.King(6).sample(3000, rng=0)
    simulation = rebound.Simulation()
    simulation.softening, simulation.integrator, simulation.dt = 0.03, "leapfrog", 1e-9
    for position in x:
        simulation.add(m=1 / len(x), x=position[0], y=position[1], z=position[2])
    simulation.steps(1)
    assert (
        np.median(errors(nbody.accelerations(x, 1 / len(x)), np.array([p.vxyz for p in simulation.particles]) / 1e-9))
        < 0.01
    )


@pytest.mark.parametrize(("w0", "concentration"), [(3, 0.672), (5, 1.029), (7, 1.528), (9, 2.119)])
def test_king_models_have_the_known_concentrations_and_are_in_virial_balance(w0, concentration):
    king = nbody.King(w0)
    assert king.concentration == pytest.approx(concentration, abs=2e-3)  # King (1966), Table II.
    x, v = king.sample(60_000, rng=0)
    assert ((v**2).sum(axis=1).mean() / 2, nbody.energy(x, v, 1 / len(x), 0)) == pytest.approx((0.25, -0.25), rel=0.02)


def test_a_lone_cluster_stays_as_it_is(tmp_path):
    (simulation,) = nbody.simulate(
        [nbody.Run("alone", [nbody.Cluster(5, 6000)], start=0, interval=20, n_snapshots=2)], tmp_path
    )
    before, after = (
        np.quantile(np.linalg.norm(x - np.median(x, axis=0), axis=1), [0.1, 0.5, 0.9]) for x in simulation.snapshots()
    )
    np.testing.assert_allclose(after, before, rtol=0.08)
    assert 0 < simulation.energy_drift < 0.005


def test_an_unequal_pair_has_the_orbit_of_a_fall_from_rest():
    run = nbody.Run("pair", [nbody.Cluster(4, 3000, mass=0.75), nbody.Cluster(6, 500, mass=0.25)], impact=1)
    stars = run.initial_conditions(0)
    x, v = stars.positions, stars.velocities
    np.testing.assert_allclose([stars.masses @ x, stars.masses @ v], 0, atol=1e-12)
    apart, closing = (each[:3000].mean(axis=0) - each[3000:].mean(axis=0) for each in (x, v))
    assert closing @ closing / 2 - 1 / np.linalg.norm(apart) == pytest.approx(-1 / 15)
    assert np.linalg.norm(np.cross(apart, closing)) == pytest.approx(np.linalg.norm(closing))


@pytest.mark.parametrize(("pericentre", "e"), [(2, 0), (0.5, 0.5), (0.5, 0.9), (1, 1), (6, 2)])
def test_a_pair_starts_inbound_on_its_kepler_orbit(pericentre, e):
    pair = [nbody.Cluster(4, 300, mass=1.5, radius=0.7), nbody.Cloud(0.3, 100, mass=0.5, radius=0.3)]
    stars = nbody.Run("pair", pair, orbit=nbody.Orbit(pericentre, e)).initial_conditions(0)
    x, v = (each[:300].mean(axis=0) - each[300:].mean(axis=0) for each in (stars.positions, stars.velocities))
    spin = np.cross(x, v)
    assert np.linalg.norm(np.cross(v, spin) / 2 - x / np.linalg.norm(x)) == pytest.approx(e, abs=1e-9)
    assert spin @ spin / (2 * (1 + e)) == pytest.approx(pericentre)
    assert x @ v < 1e-9


def test_rotation_and_a_mass_spectrum_leave_a_king_model_in_balance():
    axis = np.array([0, 0.6, 0.8])
    still, half, full = (
        nbody.Cluster(5, 20_000, rotation=share, axis=axis, mass_range=10, mass_slope=2).sample(0)
        for share in (0, 0.5, 1)
    )
    spins = [np.cross(each.positions, each.velocities) @ axis for each in (still, half, full)]
    assert [np.mean(each > 0) for each in spins] == pytest.approx([0.5, 0.75, 1], abs=0.015)
    assert full.masses @ (full.velocities**2).sum(axis=1) / 2 == pytest.approx(0.25, rel=0.03)
    # Of dN/dm ~ m^-2 from 1 to 10, a share of (1 - 1/2) / (1 - 1/10) lies below 2.
    assert np.mean(full.masses < 2 * full.masses.min()) == pytest.approx(5 / 9, abs=0.015)


def test_a_cloud_has_the_energies_and_the_shape_asked_for():
    stars = nbody.Cloud(0.2, 5000, mass=2, radius=3, rotation=0.4, axis=(1, 0, 0), axis_ratio=0.7).sample(0)
    m, x, v = stars.masses, stars.positions, stars.velocities
    kinetic, potential = m @ (v**2).sum(axis=1) / 2, nbody.energy(x, 0 * v, m, 0)
    assert (-kinetic / potential, kinetic + potential) == pytest.approx((0.2, -1 / 3), rel=1e-3)
    assert (m @ np.cross(x, v)[:, 0]) ** 2 / (2 * m @ (x[:, 1:] ** 2).sum(axis=1)) / kinetic == pytest.approx(0.4, 0.06)
    assert x.std(axis=0) / x[:, 2].std() == pytest.approx([0.7, 1, 1], abs=0.03)


def test_heavy_stars_sink_as_in_a_direct_sum(tmp_path):
    def segregation(m, x):
        """The mean rank in radius by mass, which is a half without segregation."""
        return m @ np.linalg.norm(x - np.median(x, axis=0), axis=1).argsort().argsort() / len(m)

    starts = [nbody.Cluster(4, 400, mass_range=20).sample(seed) for seed in range(4)]
    runs = [nbody.Run(str(k), [each], start=35, n_snapshots=1, softening=0.05) for k, each in enumerate(starts)]
    ours = [segregation(m.masses, m.positions) for each in nbody.simulate(runs, tmp_path) for m in each.particles()]
    theirs = []
    for stars in starts:
        simulation = rebound.Simulation()
        simulation.softening, simulation.integrator, simulation.dt = 0.05, "leapfrog", 1 / 32
        for m, (x, y, z), (vx, vy, vz) in zip(stars.masses, stars.positions, stars.velocities, strict=True):
            simulation.add(m=m, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
        simulation.integrate(35)
        theirs.append(segregation(stars.masses, np.array([each.xyz for each in simulation.particles])))
    before = np.mean([segregation(each.masses, each.positions) for each in starts])
    assert before - np.mean(theirs) > 0.05
    assert np.mean(ours) == pytest.approx(np.mean(theirs), abs=0.02)


@pytest.mark.parametrize(
    "make",
    [
        lambda: nbody.Cluster(-1, 100),
        lambda: nbody.Cluster(5, 100, rotation=2),
        lambda: nbody.Cloud(1.5, 100),
        lambda: nbody.Tide(5, pole=(0, 0, 0)),
        lambda: nbody.Run("a", []),
        lambda: nbody.Run("a", [nbody.King(5)]),
        lambda: nbody.Run("a", [nbody.Cluster(5, 100)], forces=[print]),
        lambda: nbody.Run("a", [nbody.Cluster(5, 100)], orbit=nbody.Orbit(1, 0)),
        lambda: nbody.Run("a", [nbody.Cluster(5, 100)], start=1e12),
        lambda: nbody.simulate([nbody.Cluster(5, 100)]),
        lambda: nbody.accelerations([[0, 0]], 1),
    ],
)
def test_nonsense_is_refused(make):
    with pytest.raises(InputError):
        make()
