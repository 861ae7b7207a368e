import subprocess
import sys
from dataclasses import dataclass

import astropy.units as u
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pychem import InputError, gce
from pychem.gce.elements import ATOMIC_WEIGHT


def powers(low, high):
    return st.floats(low, high).map(lambda exponent: 10**exponent)


def prompt_oxygen(per_star):
    """Yields in which only massive stars make anything, and no star returns its birth mass."""
    tables = {name: getattr(gce.Yields(), name).to_pandas() for name in ("massive_stars", "agb_stars", "type_ia")}
    inert = {
        name: tables[name][["Z", "mass"]].assign(remnant=tables[name]["mass"], H=0.0, He=0.0)
        for name in ("massive_stars", "agb_stars")
    }
    inert["massive_stars"]["O"] = per_star
    return gce.Yields(**inert, type_ia=tables["type_ia"][["model", "Fe"]])


def oxygen_fraction(track):
    return 0.76 * 10 ** (track.ratio("O") + 8.69 - 12) * ATOMIC_WEIGHT["O"] / ATOMIC_WEIGHT["H"]


NO_IA = gce.ExponentialDelays(fraction=0)
OXYGEN_YIELD = 1e-3 * np.diff(gce.KROUPA.number_below(np.array([8.0, 100.0])))[0]


@given(powers(5, 12), st.just(0) | powers(5, 12), powers(-1, 2), powers(-2, 2), st.floats(1e-5, 0.999))
def test_mass_is_conserved_and_everything_is_finite(gas_mass, inflow_mass, inflow_time, eta, used):
    model = gce.Model(gas_mass, gce.ExponentialInflow(inflow_mass, inflow_time), eta, used / (1 + eta) / 3e7)
    track = gce.evolve(model)
    held = track.gas_mass + track.stellar_mass + track.remnant_mass + track.expelled_mass
    np.testing.assert_allclose(held, gas_mass + track.accreted_mass, rtol=1e-12)
    assert np.isfinite(track.to_pandas()).all(axis=None)
    assert min(track.gas_mass.min(), track.stellar_mass.min(), track.remnant_mass.min()) > 0


@pytest.mark.parametrize("eta", [0, 3])
def test_closed_and_leaky_boxes_follow_the_simple_model(eta):
    model = gce.MW_FID.replace(inflow_mass=0, eta=eta, nu=1e-10 / (1 + eta), delays=NO_IA)
    track = gce.evolve(model, elements=["O"], yields=prompt_oxygen(1e-3), scheme="flexce")
    np.testing.assert_allclose(track.gas_mass, model.gas_mass * np.exp(-0.1 * track.time), rtol=3e-3)
    expected = OXYGEN_YIELD / (1 + eta) * np.log(model.gas_mass / track.gas_mass)
    np.testing.assert_allclose(oxygen_fraction(track), expected, rtol=3e-3)


def test_a_users_own_steady_inflow_reaches_the_equilibrium():
    @dataclass(frozen=True)
    class Steady:
        def rate(self, time):
            return np.full_like(time, 1e10)

    track = gce.evolve(
        gce.Model(inflow=Steady(), eta=2, nu=1e-9, delays=NO_IA), elements="O", yields=prompt_oxygen(1e-3)
    )
    assert track.gas_mass[-1] == pytest.approx(1e10 / 3, rel=1e-4)
    assert oxygen_fraction(track)[-1] == pytest.approx(OXYGEN_YIELD / 3, rel=1e-4)


def test_abundances_depend_on_neither_the_mass_scale_nor_the_elements_tracked():
    small = gce.evolve(gce.MW_FID.replace(gas_mass=2e4, inflow_mass=3.5e5), elements="fe, ZN")
    np.testing.assert_allclose(small.ratio("Fe"), gce.evolve(gce.MW_FID).ratio("Fe"), atol=1e-12)


def test_flexces_scheme_converges_slowly():
    coarse, fine, finest = (
        gce.evolve(gce.MW_FID, dt=dt, end_time=3, scheme="flexce").abundances[-1] for dt in (0.03, 0.01, 0.001)
    )
    assert np.abs(fine - finest).max() < np.abs(coarse - finest).max() / 2 < 0.01


def test_with_flexces_scheme_a_zone_that_starts_empty_has_no_metals_at_first():
    track = gce.evolve(gce.Model(gas_mass=0), scheme="flexce")
    assert np.isneginf(track.abundances[0]).all()
    assert np.isfinite(track.abundances[1:]).all()


def test_many_models_equal_each_alone():
    tracks = gce.evolve(gce.PAPER_GRID)
    assert tracks.abundances.shape == (1024, 400, 17)
    for name in ("AAAAA", "CABDD", "DDDDD"):
        np.testing.assert_array_equal(tracks[name].to_pandas(), gce.evolve(gce.PAPER_GRID[name]).to_pandas())
    assert gce.evolve([gce.MW_FID] * 2).to_pandas()["model"].tolist() == [0] * 400 + [1] * 400


def test_quantities_are_converted():
    model = gce.Model(2e10 * u.Msun, gce.ExponentialInflow(3.5e11 * u.Msun, 6000 * u.Myr), nu=1.5 / u.Gyr)
    assert (model.gas_mass, model.inflow.time, model.nu * 1e9) == pytest.approx((2e10, 6, 1.5))
    assert len(gce.evolve(model, end_time=600 * u.Myr).time) == 20


@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [
        ({"gas_mass": -1}, {}, "gas_mass must be finite"),
        ({"eta": np.nan}, {}, "eta must be finite"),
        ({"nu": 0}, {}, "nu must be finite and above zero"),
        ({"inflow_time": 3 * u.kg}, {}, "inflow_time must be a number in Gyr"),
        ({"gas_mass": 0, "inflow_mass": 0}, {}, "no gas"),
        ({"nu": 1e-8}, {"scheme": "flexce"}, "1.05 times the gas.*dt = 0.0286"),
        ({"inflow_tau": 1}, {}, "no parameter 'inflow_tau'"),
        ({"ia_model": "W8"}, {}, "one of W7, W70"),
        ({}, {"end_time": 12_000}, "limit"),
        ({}, {"end_time": 0.01}, "shorter than one step"),
        ({}, {"elements": ["Fe", "Xx"]}, "Cannot track Xx"),
    ],
)
def test_nonsense_is_refused_by_cause(changes, options, cause):
    with pytest.raises(InputError, match=cause):
        gce.evolve(gce.MW_FID.replace(**changes), **options)


def test_evolving_a_model_imports_neither_pandas_nor_the_catalogue_reader():
    script = "import sys\nfrom pychem import gce\ngce.evolve(gce.MW_FID)\nprint(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "pychem.catalog.reading"} & set(loaded)
