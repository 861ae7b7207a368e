import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp

from pychem import InputError, catalog, gce, inference
from pychem.inference import Likelihood, Observations, Prior, Setup
from pychem.inference.densities import outlier_scale
from pychem.inference.explaining import changes
from pychem.inference.priors import Priors

DWARF = {"nu": 1e-10, "eta": 15.0, "inflow_time": 2.0, "end_time": 7.0, "end_age": 6.0, "scale_ia": 1.2}
SURVEY = {"scale_Mg": 1.3, "scale_Ca": 0.9, "outliers": 0.03, "scatter_Fe": 0.02, "scatter_Mg": 0.05}
SURVEY |= {"scale_Ca_ia": 0.7, "scatter_Ca": 0.0, "scatter_age": 0.03}


def vector(likelihood, **changes):
    return np.array([(DWARF | SURVEY | changes)[name] for name in likelihood.names])


@pytest.fixture(scope="module")
def ragged():
    """With gaps, a star without iron, and upper limits."""
    data = Observations.of(inference.mock_dwarf(40, rng=1))
    values, limits = data.values.copy(), np.zeros(data.values.shape, bool)
    values[::4, 1], values[5, 0], limits[1::6, 2], limits[7, :2] = np.nan, np.nan, True, True
    return replace(data, values=values, limits=limits)


def plain_likelihood(data, model, scatter, degrees):
    """Each star's density, summed over 3,000 birth times."""
    born = gce.Batch(model, [], ["Fe", "Mg", "Ca"], points=3000)(np.empty((1, 0)))
    iron, magnesium, calcium = born.abundances[0].T
    track = np.column_stack([iron, magnesium - iron, calcium - iron, np.log10(born.age[0])])
    result = []
    for value, error, limit in zip(data.values, np.hypot(data.errors, scatter), data.limits, strict=True):
        known = ~np.isnan(value) & ~limit
        terms = stats.norm.logcdf(value[limit], track[:, limit], error[limit]).sum(axis=1)
        if known.any():
            shape = np.diag(error[known] ** 2)
            law = stats.multivariate_t(None, shape, degrees) if degrees else stats.multivariate_normal(None, shape)
            terms += law.logpdf(value[known] - track[:, known])
        result.append(logsumexp(terms, b=born.weights[0]))
    return np.array(result)


@pytest.mark.parametrize("degrees", [0, 5, 8])
def test_it_is_the_plain_sum_along_the_track(ragged, degrees):
    likelihood = Likelihood(ragged, replace(Setup.named("default"), degrees=degrees))
    values = vector(likelihood)
    (model,) = likelihood.models(values)
    on_track = plain_likelihood(ragged, model, [0.02, 0.05, 0, 0.03], degrees)
    broad = stats.logistic(likelihood.extent.centre, outlier_scale(likelihood.extent))
    stray = np.nansum(np.where(ragged.limits, broad.logcdf(ragged.values), broad.logpdf(ragged.values)), axis=1)
    expected = np.logaddexp(on_track + np.log(0.97), stray + np.log(0.03))
    assert (model.start_age, model.value("scale_Mg")) == (13, 1.3)
    np.testing.assert_allclose(likelihood.by_star(values)[0], expected, atol=0.02)
    np.testing.assert_allclose(inference.BestFit(likelihood, values).by_star, likelihood.by_star(values)[0], atol=1e-4)


@pytest.mark.parametrize("selection", [{}, {"[Fe/H]": (-1.5, -0.9)}])
def test_the_density_of_iron_is_normalised_and_is_that_of_the_replicas(selection):
    low, high = selection.get("[Fe/H]", (-9, 3))
    grid = np.linspace(low, high, 4001)
    centres = (grid[1:] + grid[:-1]) / 2
    setup = replace(Setup.named("default"), selection=selection)
    likelihood = Likelihood(Observations(["[Fe/H]"], np.linspace(-2.5, -0.5, 4000)[:, None], 0.1), setup)
    values = vector(likelihood)
    chances = np.exp(likelihood.on(Observations(["[Fe/H]"], centres[:, None], 0.1)).by_star(values)[0]) * np.diff(grid)
    assert chances.sum() == pytest.approx(1, abs=0.002)
    drawn = likelihood.simulate(values, rng=0).values[:, 0]
    assert stats.kstest(drawn, lambda x: np.interp(x, grid[1:], chances.cumsum())).pvalue > 0.01


def test_a_mixture_and_known_groups_are_made_of_single_histories(ragged):
    one, groups = Likelihood(ragged), np.arange(len(ragged)) % 2
    parts = one.by_star([vector(one), vector(one, eta=5)])
    named = {f"{name}_{k}": value for k in (1, 2) for name, value in DWARF.items()} | {"eta_2": 5, "share_1": 0.3}
    mixed, known = Likelihood(ragged, k=2), Likelihood(ragged, groups=groups)
    assert mixed(vector(mixed, **named)) == pytest.approx(logsumexp(parts, axis=0, b=[[0.3], [0.7]]).sum())
    assert known(vector(known, **named)) == pytest.approx(np.choose(groups, parts).sum())


def test_a_table_over_hydrogen_keeps_its_errors_independent():
    table = {"fe_h": [-1.0, -2.0], "e_fe_h": 0.1, "mg_h": [-0.7, -1.6], "e_mg_h": 0.02, "ca_fe": 0.2, "e_ca_fe": 0.03}
    data = Observations.of(catalog.read(table))
    assert data.labels == ("[Fe/H]", "[Mg/H]", "[Ca/Fe]")
    np.testing.assert_allclose(data.errors[0], [0.1, 0.02, 0.03])


def test_upper_limits_come_from_the_catalogue():
    data = Observations.of(catalog.read({"fe_h": [-1.0, -2.0], "mg_fe": [0.3, 0.5], "l_mg_fe": ["", "<"]}))
    assert (data.values[1, 1], data.limits.tolist()) == (0.5, [[False, False], [False, True]])


def test_impossible_values_give_minus_infinity_and_spare_the_others(ragged):
    likelihood = pickle.loads(pickle.dumps(Likelihood(ragged)))
    faults = [{"eta": -1}, {"nu": np.nan}, {"end_time": 0}, {"scale_Mg": -1}, {"end_age": -3}]
    found = likelihood([vector(likelihood), *(vector(likelihood, **each) for each in faults)])
    assert found.tolist() == [likelihood(vector(likelihood))] + [-np.inf] * len(faults)
    assert np.isfinite(found[0])


PRIORS = [
    (Prior("uniform", 1, 3), stats.uniform(1, 2)),
    (Prior("log_uniform", 0.1, 30), stats.loguniform(0.1, 30)),
    (Prior("normal", 0, centre=1, width=2), stats.truncnorm(-0.5, np.inf, 1, 2)),
    (Prior("log_normal", centre=5, width=0.4), stats.lognorm(0.4 * np.log(10), scale=5)),
    (Prior("inverse_uniform", 0.5, 8), stats.truncpareto(1, 16, scale=0.5)),
]


@given(st.sampled_from(PRIORS), st.floats(-4, 4))
def test_priors_are_scipys(pair, deviate):
    priors, law = Priors([pair[0]]), pair[1]
    value = priors.values(np.array([deviate]))
    assert law.cdf(value) == pytest.approx(stats.norm.cdf(deviate))
    assert priors.log_density(value) == pytest.approx(law.logpdf(value[0]))
    assert priors.deviates(value) == pytest.approx(deviate, abs=1e-7)


def test_all_sets_of_shares_are_equally_likely(ragged):
    likelihood = Likelihood(ragged, k=4)
    values = likelihood.prior_transform(np.random.default_rng(0).random((3000, len(likelihood.names))))
    assert (
        min(stats.kstest(each, stats.beta(1, 3).cdf).pvalue for each in likelihood.parameters.shares(values).T) > 0.001
    )
    np.testing.assert_allclose(likelihood.parameters.values(likelihood.parameters.deviates(values)), values, rtol=1e-6)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"etta": 3}, "no parameter 'etta'"),
        ({"eta": "big"}, "must be a number"),
        ({"eta": -3}, "eta must be finite"),
        ({"scatter_Ba": 0.1}, "no parameter scatter_Ba"),
        ({"scatter": -0.1}, "zero or more"),
        ({"outliers": 1}, "below 1"),
        ({"warm_mass": "free"}, "no stock prior"),
        ({"imf": "free"}, "not one number"),
        ({"eta": {"prior": "uniform", "low": 3}}, "needs low and high"),
        ({"eta": {"prior": "log_uniform", "low": 0, "high": 3}}, "above zero"),
        ({"start_age": 13, "end_age": 2}, "not both"),
    ],
)
def test_bad_parameters_are_named(ragged, changes, message):
    with pytest.raises(InputError, match=message):
        Likelihood(ragged, Setup.named("default").with_parameters(**changes))


@pytest.mark.parametrize(
    ("options", "changed"),
    [
        ({}, {}),
        ({"k": 2}, {"degrees": 0}),
        ({"groups": np.arange(40) % 2}, {"degrees": 5, "selection": {"[Fe/H]": (-4, -0.5)}}),
    ],
)
def test_first_order_changes_are_those_of_the_likelihood(ragged, options, changed):
    setup = replace(Setup.named("default"), **changed).with_parameters(tilt="free", feh_min="free", sfr_power="free")
    likelihood = Likelihood(ragged, setup, **options)
    best = inference.best_fit(likelihood, starts=1, tolerance=1, rng=0).values
    steps = 0.002 * np.vstack([np.zeros(len(best)), np.eye(len(best))])
    ahead, behind = (
        likelihood.parameters.values(likelihood.parameters.deviates(best[np.newaxis]) + each)
        for each in (steps, -steps)
    )
    stars, found = changes(likelihood, ahead)
    np.testing.assert_allclose(stars, likelihood.by_star(ahead)[0], atol=1e-9)
    central = (found - changes(likelihood, behind)[1]) / 2
    expected = (likelihood.by_star(ahead) - likelihood.by_star(behind))[1:] / 2
    assert (np.abs(central - expected).max(axis=1) < 0.02 * np.abs(expected).max(axis=1) + 1e-5).all()
