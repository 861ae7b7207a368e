"""The integrator against a plain numpy version, and the converged scheme against finer steps."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pychem import gce
from pychem.gce.population import Population
from pychem.gce.schedule import schedule_of
from pychem.gce.steps import Steps
from pychem.gce.yields.sets import Tabulated
from pychem.gce.zone import Zone, tables_of

YIELDS = Tabulated(gce.Yields(), with_s_process=False)
ELEMENTS = ("N", "O", "Mn", "Fe")


def plain(model, steps):
    """[X/H] after each of some equal steps, for an exponential inflow and exponential Type Ia delays.

    Every array ends in an axis of all the elements, from hydrogen and helium on.
    """
    stars, dt, n = Population.born(model.imf, YIELDS), steps.longest, steps.count
    names, nodes = YIELDS.elements, YIELDS.metallicities

    # What a solar mass of stars returns, by metallicity and by steps since its birth.
    deaths, explosion = steps.deaths(stars.dead_by)[:n], YIELDS.explosion("W70")
    white_dwarfs = stars.remnant @ (stars.count * (stars.mass > 3.2) * (stars.mass < 8))
    if steps.stepwise:
        exploding = model.delays.stepwise(stars, dt, n)
    else:
        exploding = steps.by_lag(lambda age: model.delays.exploded_by(age, stars))[:n]
    made = deaths @ stars.net + np.outer(white_dwarfs, exploding)[..., None] * explosion / explosion.sum()
    recycled = (stars.mass - stars.remnant) @ deaths.T

    def returns_of(formed):
        """By steps since birth: the new elements, and the rest as it was born."""
        z = formed[2:].sum() / formed[0] if formed.any() else 0
        share = np.array([np.interp(z, nodes, row) for row in np.eye(len(nodes))])
        return formed.sum() * np.tensordot(share, made, 1) + np.outer(share @ recycled, formed)

    primordial = np.array([0.76, 0.24] + [0] * (len(names) - 2))
    gas, formed, before = model.gas_mass * primordial, 0 * primordial, 0 * primordial
    due, history = np.zeros((n, len(names))), []
    x = (1 + model.eta) * model.nu * 1e9 * dt  # The loss rate, times the step.
    f1 = -np.expm1(-x) / x
    for step in range(n):
        last_inflow = model.inflow.rate(dt * (step + 1)) * dt
        inflow = model.inflow.mass * np.exp(-dt * step / model.inflow.time) * -np.expm1(-dt / model.inflow.time)
        for _ in range(2):  # Some of a step's stars die within it, so the last step's serve as a first guess.
            ejecta = due[step] + returns_of(formed)[0]
            if steps.stepwise:
                source, left = ejecta + last_inflow * primordial, gas * (1 - x) + ejecta + last_inflow * primordial
            else:
                # A tilt is how far a source's rate at the end of the step exceeds its mean.
                tilt = (ejecta - before) * ejecta / (ejecta + np.maximum(before, ejecta) + 1e-300) * (step > 0)
                source, tilt = ejecta + inflow * primordial, tilt + (last_inflow - inflow) * primordial
                left = gas * np.exp(-x) + source * f1 + tilt * (2 * (1 - f1) / x - f1)
            formed = (gas + source - left) / (1 + model.eta)
        due[step + 1 :] += returns_of(formed)[1 : n - step]
        gas, before = left, ejecta
        history.append([gas[names.index(name)] / gas[0] / YIELDS.solar[name] for name in ELEMENTS])
    return np.log10(history)


def tuned(model, steps, elements=ELEMENTS):
    tables = tables_of(model, elements, steps)
    schedule = schedule_of(model, 1, steps, len(steps.widths), steps.edges[1:])
    with np.errstate(divide="ignore"):
        return np.log10(Zone(tables).run(model, np.inf, schedule, np.zeros(1, np.int64)).ratios[0])


@pytest.mark.parametrize("stepwise", [True, False])
@pytest.mark.parametrize("name", ["mw-fid", "dwarf-fid"])
def test_the_tuned_integrator_is_the_plain_one(name, stepwise):
    model, steps = gce.FIDUCIALS[name], Steps(0.03, 150, stepwise=stepwise)
    # The tuned one tilts the total mass as a whole, and the plain one element by element.
    np.testing.assert_allclose(tuned(model, steps), plain(model, steps), rtol=0, atol=1e-9 if stepwise else 1e-5)


def test_both_schemes_tend_to_one_track():
    """flexCE's error is of first order, so two runs extrapolate to none."""
    model = gce.MW_FID.replace(inflow_time=0.3, end_time=1.5)
    coarse, fine = (
        gce.evolve(model, dt=0.03 / k, elements=ELEMENTS, scheme="flexce").abundances[k - 1 :: k] for k in (60, 120)
    )
    np.testing.assert_allclose(gce.evolve(model, elements=ELEMENTS).abundances[9:], (2 * fine - coarse)[9:], atol=0.002)


@settings(max_examples=25, deadline=None)
@given(st.sampled_from([0, 2e10]), st.floats(-1.3, 1), st.floats(-10.5, -7.7), st.sampled_from([0, 1, 5, 20, 100]))
def test_the_default_is_converged_and_delivers_the_inflow(gas_mass, log_time, log_nu, eta):
    model = gce.MW_FID.replace(gas_mass=gas_mass, inflow_time=10**log_time, nu=10**log_nu, eta=eta, end_time=2.4)
    track, steps = gce.evolve(model, elements=ELEMENTS), Steps(0.03 / 32, 80 * 32, 5, 1024)
    error = np.abs(track.abundances - tuned(model, steps)[steps.edges.searchsorted(track.time - 1e-9) - 1])
    assert error[track.time > 0.29].max() < 0.02
    assert error[track.time > 0.99].max() < 0.005
    np.testing.assert_allclose(track.accreted_mass, 3.5e11 * -np.expm1(-track.time / 10**log_time), rtol=1e-10)
    held = track.gas_mass + track.stellar_mass + track.remnant_mass + track.expelled_mass
    np.testing.assert_allclose(held, gas_mass + track.accreted_mass, rtol=1e-12)
    assert track.gas_mass.min() > 0


@pytest.mark.parametrize(
    "changes",
    [
        {"schmidt_index": 1.4, "nu": 2.5e-10},
        {"warm_share": 0.6, "warm_mass": 1e9, "ejecta_loss": 0.1},
        {"sfh": 3.0},
        {"inflow": "constant_gas", "inflow_pattern": "recycled", "inflow_metallicity": 0.1},
        {"inflow": "delayed", "delays": "single_degenerate", "eta": np.sqrt},
        {"inflow": gce.DoubleInflow(1e10, 1, 1e11, 7, onset=0.6), "delays": "prompt_delayed"},
    ],
    ids=lambda changes: ",".join(changes),
)
def test_every_option_tends_to_flexces_limit(changes):
    model = gce.MW_FID.replace(end_time=1.5, **changes)
    fine = gce.evolve(model, dt=0.0005, elements=ELEMENTS, scheme="flexce").abundances[59::60]
    np.testing.assert_allclose(gce.evolve(model, elements=ELEMENTS).abundances[33:], fine[33:], atol=0.003)


def test_a_long_step_is_only_a_sparser_track():
    sparse, usual = (gce.evolve(gce.MW_FID, dt=dt, elements=ELEMENTS) for dt in (0.6, 0.03))
    np.testing.assert_allclose(sparse.abundances, usual.abundances[19::20], atol=0.001)
    np.testing.assert_allclose(sparse.sfr, usual.sfr.reshape(20, 20).mean(axis=1), rtol=1e-3)


def test_a_galaxy_that_runs_out_of_gas_gets_shorter_steps():
    """With the usual ones, its carbon is 0.01 dex off after 8 Gyr."""
    model, steps = gce.Model(gas_mass=0, eta=20, nu=2.7e-10).replace(inflow_time=0.4), Steps(0.03 / 8, 3200, 5, 256)
    track = gce.evolve(model, elements="C")
    finer = tuned(model, steps, ("C",))[steps.edges.searchsorted(track.time - 1e-9) - 1]
    np.testing.assert_allclose(track.abundances[33:], finer[33:], atol=0.005)
