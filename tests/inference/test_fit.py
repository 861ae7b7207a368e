import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numba
import numpy as np
import pandas as pd
import pytest

from pychem import InputError, catalog, gce, inference
from pychem.core import progress
from pychem.inference import Likelihood, Observations, Prior, Setup, best_fit, likelihood
from pychem.inference.forecast import Forecast
from pychem.inference.mock import TRUTH
from pychem.report.fit import wording

#: Only the history is free, which is quick.
PLAIN = replace(Setup.named("default"), parameters=dict.fromkeys(TRUTH, "free"), degrees=0)


def test_johnsons_fit_of_gaia_sausage_enceladus(shared):
    stars = catalog.read(shared / "data/abundances/h3_gse.dat")
    fit = inference.fit(stars.where(~(stars["log_age"] < 0.8)), "johnson2023", rng=0)
    assert_published(fit, [(1.01, 0.13), (8.84, 0.86), (16.08, 1.3), (5.40, 0.32), (7.78e-4, 0.38e-4), (1.23e-3, 1e-4)])


def test_johnsons_fit_of_his_mock(shared):
    fit = inference.fit(catalog.read(shared / "data/abundances/vice_mock_500.dat"), "johnson2023", rng=0)
    row = [(1.85, 0.11), (9.91, 0.29), (14.11, 0.8), (9.47, 0.57), (8.3e-4, 0.2e-4), (1.04e-3, 5e-5)]
    # A known miss: eta is 10.06, which is 0.50 errors from the paper's 9.91 and so not within half. The truth is 10.
    assert_published(fit, row, missed=["eta"])
    assert fit.samples["eta"].median() == pytest.approx(10, abs=0.29 / 2)


def assert_published(fit, row, missed=()):
    low, median, high = np.percentile(fit.samples.assign(nu=1e-9 / fit.samples["nu"]), [16, 50, 84], axis=0)
    value, error = np.transpose(row)
    assert fit.converged and fit.check.passed
    assert np.abs((median - value) / error)[~fit.samples.columns.isin(missed)].max() < 0.5
    np.testing.assert_allclose((high - low) / 2, error, rtol=0.25)


def test_the_samples_follow_the_posterior_on_a_grid():
    stars = inference.mock_dwarf(15, rng=2)
    setup = replace(PLAIN, parameters={"nu": "free", "eta": "free", "inflow_time": 2, "end_time": 7})
    fit = inference.fit(stars, setup, samples=2000, rng=0)
    grid = np.stack(np.meshgrid(np.geomspace(1e-11, 2e-9, 60), np.linspace(3, 30, 60), indexing="ij"), axis=-1)
    flat, function = grid.reshape(-1, 2), fit.best.likelihood
    mass = np.exp(function(flat) + function.log_prior(flat)) * flat[:, 0]
    for column, name in enumerate(function.names):
        mean = np.average(np.log(flat[:, column]), weights=mass)
        spread = np.sqrt(np.average((np.log(flat[:, column]) - mean) ** 2, weights=mass))
        assert np.log(fit.samples[name]).mean() == pytest.approx(mean, abs=0.08 * spread)
        assert np.log(fit.samples[name]).std() == pytest.approx(spread, rel=0.07)


def test_a_zero_point_in_magnesium_does_not_move_the_history():
    data = Observations.of(inference.mock_dwarf(200, rng=3))
    plain, shifted = (
        best_fit(Likelihood(replace(data, values=data.values + np.array([0, offset, 0, 0]))), rng=0).parameters
        for offset in (0, 0.2)
    )
    assert [shifted[name] / plain[name] for name in TRUTH] == pytest.approx([1] * 4, abs=0.05)
    assert np.log10(shifted["scale_Mg"] / plain["scale_Mg"]) == pytest.approx(0.2, abs=0.01)


def test_outliers_are_found_and_do_not_move_the_history():
    data = Observations.of(inference.mock_dwarf(200, rng=4))
    values = data.values.copy()
    values[:6, :3] = [0.3, 0.6, -0.5]
    clean, spoilt = (best_fit(Likelihood(each), rng=0) for each in (data[6:], replace(data, values=values)))
    assert np.flatnonzero(spoilt.outlier > 0.5).tolist() == list(range(6))
    assert [spoilt.parameters[name] / clean.parameters[name] for name in TRUTH] == pytest.approx([1] * 4, abs=0.05)


def test_a_selection_that_is_stated_or_fitted_does_no_harm():
    data = Observations.of(inference.mock_dwarf(1500, rng=5))
    data = data[data.values[:, 0] > -1.4]
    setups = PLAIN, replace(PLAIN, selection={"[Fe/H]": (-1.4, np.inf)}), PLAIN.with_parameters(feh_min="free")
    ignored, stated, fitted = (best_fit(Likelihood(data, each), rng=0) for each in setups)
    misses = [np.abs(np.log10(each.values[:4] / [*TRUTH.values()])).max() for each in (ignored, stated, fitted)]
    assert max(misses[1:]) < 0.05 < misses[0]
    assert fitted.parameters["feh_min"] == pytest.approx(-1.4, abs=0.05)
    assert inference.check(stated, rng=0).passed
    assert "the distribution of [Fe/H]" in " ".join(inference.check(ignored, rng=0).failures)


def test_the_check_finds_a_trend_that_the_yields_lack():
    data = Observations.of(inference.mock_dwarf(300, rng=6))
    bent = data.values + np.outer((data.values[:, 0] + 1.2) ** 2, [0, 0, -0.5, 0])
    failures = inference.check(best_fit(Likelihood(replace(data, values=bent)), rng=0), rng=0).failures
    assert any("trend of [Ca/Fe]" in each for each in failures)


@pytest.fixture(scope="module")
def two_galaxies():
    dwarf = PLAIN.model.replace(**TRUTH)
    tracks = gce.evolve({"dwarf": dwarf, "disc": dwarf.replace(nu=2e-9, eta=2, end_time=3)}, elements=["Mg", "Fe"])
    options = {"errors": 0.03, "iron_error": 0.05, "sampling": "survivors"}
    return gce.mock_stars(tracks, 120, shares={"dwarf": 2, "disc": 1}, rng=1, **options)


def test_a_mixture_finds_the_galaxies(two_galaxies):
    fit = inference.fit(two_galaxies, PLAIN, k=2, ages=False, samples=100, rng=0)
    medians = fit.parameters.set_index(["history", "parameter"])["median"]
    assert medians["1", "share"] == pytest.approx(2 / 3, abs=0.05)
    assert [medians["1", "eta"], medians["2", "eta"]] == pytest.approx([15, 2], rel=0.3)
    assert ((fit.by_star["p_history_1"] > 0.5) == (two_galaxies["origin"] == "dwarf")).mean() > 0.95
    assert list(fit.tracks) == ["1", "2"]


def test_known_groups_keep_their_names_and_share_their_yields(two_galaxies):
    fit = inference.fit(two_galaxies, PLAIN, by="origin", fix={"scale": "free"}, ages=False, samples=100, rng=0)
    medians = fit.parameters.set_index(["history", "parameter"])["median"]
    assert [medians["dwarf", "eta"], medians["disc", "eta"]] == pytest.approx([15, 2], rel=0.3)
    assert medians["shared", "scale_Mg"] == pytest.approx(1, abs=0.1)
    assert fit.by_star["history"].tolist() == list(two_galaxies["origin"])


def test_doubts_are_voiced():
    changes = {"eta": Prior("uniform", 1, 12), "radius": "free"}
    fit = inference.fit(inference.mock_dwarf(15, rng=1), PLAIN, fix=changes, samples=100, rng=0)
    said = " ".join(wording.cautions(fit))
    assert (
        "NOT converged" in said
        and "nothing about radius:" in said
        and "upper bound, and is only a limit, for eta" in said
    )


def test_threads_and_executors_change_nothing(monkeypatch):
    monkeypatch.setattr(likelihood, "TERMS_A_TASK", 5e6)
    samples, draws = {"mock": inference.mock_dwarf(20, rng=1)}, []
    for threads, executor in ((1, None), (2, None), (2, ThreadPoolExecutor(1))):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        fit = inference.fit_each(samples, PLAIN, fix={"inflow_time": 2}, samples=50, executor=executor, rng=1)["mock"]
        draws.append(pickle.loads(pickle.dumps(fit)).draws)
    assert np.array_equal(draws[0], draws[1]) and np.array_equal(draws[0], draws[2])


def test_the_command_writes_what_other_tools_read(command, tmp_path):
    (setup := tmp_path / "mine.toml").write_text(
        "degrees = 0\n[model]\ndelays_slope = -1.0\n[parameters]\nscatter = 0\n"
        'eta = {prior = "uniform", low = 2, high = 60}'
    )
    status, said, _ = command("fit", "--setup", setup, "--fix", "end_time=7", "--samples", 400, "-o", tmp_path / "out")
    assert status == 0 and said.startswith("Histories: one.") and "simulated" in said and "held fixed" in said
    table, summary = (
        pd.read_csv(tmp_path / "out/parameters.csv"),
        json.loads((tmp_path / "out/summary.json").read_text()),
    )
    assert list(table)[:5] == ["history", "parameter", "median", "low", "high"]
    table = table.set_index("parameter")
    assert "end_time" not in table.index and table.loc["eta", "prior"] == "flat, 2 to 60"
    assert table.loc["eta", "median"] == pytest.approx(15, rel=0.25)
    assert (summary["histories"]["verdict"], summary["converged"]) == ("one", True)
    with np.load(tmp_path / "out/samples.npz") as chains:
        assert np.median(chains["eta"]) == pytest.approx(table.loc["eta", "median"]) and len(chains["eta"]) == 16
    model, _ = gce.read_model(tmp_path / "out/model.toml")
    assert (model.eta, model.end_time, model.delays.slope) == (pytest.approx(table.loc["eta", "best"]), 7, -1)
    stars = pd.read_csv(tmp_path / "out/stars.csv")
    assert np.nanmedian(np.abs(np.log10(stars["model_age"] / stars["age"]))) < 0.08
    assert command("evolve", tmp_path / "out/model.toml", "-o", tmp_path / "track.csv")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fix", "eta"], "NAME=VALUE"),
        (["--fix", "eta=3", "--free", "eta"], "named twice"),
        (["--fix", "nu=fast"], "must be a number"),
        (["--fix", "nu=0.1"], "per year"),
        (["--fix", "end_time=30"], "end_time"),
        (["--setup", "nothing.toml"], "no file"),
        (["-k", "0"], "k must be"),
        (["-k", "2", "--by", "Mg"], "not both"),
        (["--by", "[Fe/H]"], "does not divide"),
        (["--elements", "Ba"], "no abundance"),
        (["--setup", "johnson2023", "--elements", "Mg,Ca"], "one alpha element"),
    ],
)
def test_bad_options_are_refused_before_the_work(command, tmp_path, arguments, message):
    status, _, error = command("fit", *arguments, "-o", tmp_path / "out")
    assert status == 1 and message in error and "Sampling" not in error and not (tmp_path / "out").exists()


def test_too_few_stars_and_no_iron_are_refused():
    with pytest.raises(InputError, match="at least 5 stars"):
        inference.fit(inference.mock_dwarf(4, rng=0))
    with pytest.raises(InputError, match=r"needs \[Fe/H\]"):
        inference.fit(catalog.read({"mg_fe": np.linspace(0, 0.4, 9)}))


def test_a_long_fit_says_so_before_it_starts_and_again_only_if_it_proves_much_longer(monkeypatch):
    said = []
    monkeypatch.setattr(progress, "expect", lambda seconds, advice: said.append((seconds, advice)))
    likelihood = inference.Likelihood(inference.mock_dwarf(50, rng=1))
    Forecast(likelihood, 1000, approximate=False)
    forecast = Forecast(likelihood, 100_000, approximate=False)
    (short, _), (long, advice) = said
    assert short < progress.LONG < long
    assert "--samples" in advice
    forecast.revise(50, 10_000, long / 1000)
    forecast.revise(500, 1500, long / 1000)
    assert len(said) == 2
    forecast.revise(500, 10_500, long / 1000)
    assert said[2][0] == pytest.approx(10 * long, rel=0.05)
