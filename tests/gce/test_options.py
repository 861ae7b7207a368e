import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pychem import InputError, gce
from pychem.gce.yields.sets import Tabulated

as_flexce = functools.partial(gce.evolve, scheme="flexce")

OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "imf": st.sampled_from(["salpeter", "bell", {"slopes": [0.3, 1.3, 2.7], "breaks": [0.2, 1]}]),
        "delays": st.sampled_from(["power_law", "prompt_delayed", "single_degenerate"]),
        "ia_model": st.sampled_from(["W7", "WDD1", "WDD3", "CDD1", "CDD2"]),
        "inflow": st.sampled_from(
            ["delayed", "constant_gas", 1e10, gce.DoubleInflow(1e10, 1, 1e11, 7, onset=2), np.exp]
        ),
        "inflow_pattern": st.sampled_from(["scaled_solar", "alpha_enhanced", "recycled"]),
        "inflow_metallicity": st.integers(0, 200).map(lambda k: k / 100),
        "eta": st.sampled_from([0, np.sqrt, np.linspace(4, 0, 401)]),
        "ejecta_loss": st.sampled_from([0, 0.01, 0.4]),
        "warm_share": st.sampled_from([0, 0.01, 0.6]),
        "warm_mass": st.sampled_from([0, 1, 1e10]),
        "schmidt_index": st.floats(0.95, 1.1),
        "pause": st.just((1, 2)),
        "poisson": st.booleans(),
    },
)


@given(OPTIONS, st.sampled_from(["converged", "flexce"]))
def test_every_combination_conserves_mass(changes, scheme):
    model = gce.MW_FID.replace(**changes)
    track = gce.evolve(model, elements=["He", "O", "Fe", "Ba", "Eu"], scheme=scheme, rng=0)
    held = track.gas_mass + track.warm_mass + track.stellar_mass + track.remnant_mass + track.expelled_mass
    np.testing.assert_allclose(held, model.gas_mass + model.warm_mass + track.accreted_mass, rtol=1e-11)
    assert np.isfinite(track.to_pandas()).all(axis=None)


def test_a_given_history_reproduces_the_run_that_had_it():
    track = as_flexce(gce.MW_FID.replace(pause=(1, 2)))
    assert (track.sfr == 0).tolist() == ((track.time > 1) & (track.time < 2)).tolist()
    np.testing.assert_allclose(as_flexce(gce.MW_FID.replace(sfh=track.sfr)).abundances, track.abundances, atol=1e-10)
    with pytest.raises(InputError, match="supply more gas"):
        gce.evolve(gce.MW_FID.replace(sfh=100))


def test_an_inflow_may_be_a_law_a_function_or_values():
    law = gce.MW_FID.inflow
    for inflow in (lambda t: float(law.rate(t)), law.rate(0.03 * np.arange(401)), law.rate(0.03 * np.arange(1, 401))):
        np.testing.assert_allclose(
            as_flexce(gce.Model(inflow=inflow)).abundances, as_flexce(gce.MW_FID).abundances, atol=1e-10
        )


def test_without_stars_the_gas_takes_on_the_inflows_pattern():
    def last(pattern):
        return gce.evolve(gce.Model(gas_mass=0, nu=1e-20, inflow_pattern=pattern, inflow_metallicity=0.1)).abundances[
            -1
        ]

    np.testing.assert_allclose(last("scaled_solar"), -1, atol=0.001)
    np.testing.assert_allclose(last("alpha_enhanced"), as_flexce(gce.Model(nu=1e-9)).abundances[3], atol=0.01)


def test_prompt_and_delayed_explosions_follow_their_rule():
    track = as_flexce(gce.MW_FID.replace(delays="prompt_delayed"))
    np.testing.assert_allclose(
        track.n_ia, 30 * (4.4e-8 * track.stellar_mass + 2.6e3 * np.append([0] * 5, track.sfr[:-5]))
    )


def test_draws_scatter_about_the_means_as_poissons_and_repeat():
    small = gce.MW_FID.replace(gas_mass=2e6, inflow_mass=3.5e7)
    mean, drawn = gce.evolve(small, end_time=1.5), gce.evolve([small.replace(poisson=True)] * 300, end_time=1.5, rng=1)
    assert (drawn.n_ia % 1 == 0).all()
    assert [drawn.n_ia[:, 10:].mean(), drawn.n_ia[:, 10:].var(axis=0).mean()] == pytest.approx(
        [mean.n_ia[10:].mean()] * 2, rel=0.05
    )
    np.testing.assert_allclose((10 ** drawn.abundances[:, -1]).mean(axis=0), 10 ** mean.abundances[-1], rtol=0.02)
    massive = mean.sfr[0] * 3e7 * np.diff(gce.KROUPA.number_below(np.array([8, 100])))[0]
    assert (
        1 < drawn.ratio("O")[:, 0].std() * np.log(10) * np.sqrt(massive) < 2
    )  # Unequal stars scatter more than a count.
    np.testing.assert_array_equal(
        gce.evolve(small.replace(poisson=True), end_time=1.5, rng=1).abundances, drawn[0].abundances
    )


def test_survivors_are_the_stars_below_the_turn_off():
    track = gce.evolve(gce.MW_FID)
    expected = track.sfr * 3e7 * gce.KROUPA.number_below(Tabulated.turn_off_mass(track.age + 0.015))
    np.testing.assert_allclose(track.survivors, expected, rtol=1e-3)


def test_laws_are_axes_of_a_grid():
    grid = gce.Grid({"imf": ["kroupa", "bell"], "delays": ["power_law", "exponential"], "delays_minimum": [0.04, 0.15]})
    tracks = gce.evolve(grid)
    assert len(np.unique(tracks.ratio("Fe")[:, -1])) == 8
    np.testing.assert_array_equal(tracks["ABB"].abundances, gce.evolve(gce.MW_FID).abundances)
