import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.trials.verdict import mocks, real
from pychem import catalog, gce, inference
from pychem.core.errors import InputError
from pychem.report import verdict as report

PAIR = (gce.MW_FID, gce.DWARF_FID)


@pytest.fixture(scope="module")
def two():
    """More stars than are fitted, and the first two lack what a probability needs."""
    table = mocks.mixture(PAIR, (1500, 500), 0.02, np.random.default_rng(0), ("Fe", "O", "Na")).to_pandas()
    table.loc[0, "[Fe/H]"] = np.nan
    table.loc[1, ["[Fe/H]", "[O/H]", "[Na/H]"]] = np.nan
    return inference.count_histories(catalog.read(table), rng=0)


def sequence(n=60, **more):
    rng = np.random.default_rng(0)
    iron = rng.normal(-1, 0.4, n)
    columns = {"fe_h": iron, "mg_fe": 0.1 - 0.2 * iron + rng.normal(0, 0.05, n)}
    columns |= {name: change and change(iron, rng) for name, change in more.items()}
    return catalog.read({name: column for name, column in columns.items() if column is not None})


def test_two_galaxies_are_counted_and_every_star_is_placed(two):
    assert (two.verdict, two.count, two.is_subsample) == ("several", 2, True)
    assert two.shares == pytest.approx([0.25, 0.75], abs=0.02)
    assert (two.history == 2 - two.stars["origin"].astype(int)).mean() > 0.97
    assert two.probabilities.sum(axis=1) == pytest.approx(1)
    assert two.probabilities[1] == pytest.approx(two.shares, abs=0.05)


def test_the_report_of_several(two):
    answer, evidence = report.findings(two)
    assert answer.startswith(f"Histories: several. Two separate chemical histories hold {two.shares[0]:.0%} and")
    assert f"{two.n_fitted:,} of the 2,000 stars, drawn at random" in evidence
    assert json.loads(json.dumps(report.summary(two)))["verdict"] == "several"
    assert list(two.columns) == ["history", "p_history_1", "p_history_2"] == list(two.to_pandas())[1:]
    (figure,) = [part for part in report.section(two).parts if hasattr(part, "draw")]
    assert (f"{figure.name}.png",) == report.FILES
    assert [ax.get_ylabel() for ax in figure.draw().axes] == ["[O/Fe]", "[Na/Fe]"]


def test_histories_that_follow_gravity_get_a_caution(two):
    table, noise = two.stars.to_pandas(), np.random.default_rng(0).normal(0, 0.2, len(two.stars))
    for step, warned in ((0, False), (2, True)):
        stars = catalog.read(table.assign(logg=2.4 + step * (two.history - 1) + noise))
        assert ("Caution: these histories follow log" in report.findings(replace(two, stars=stars))[0]) == warned


def test_three_galaxies():
    models = [gce.MW_FID.replace(nu=nu, eta=eta, gas_mass=0) for nu, eta in ((3e-9, 1), (4e-10, 6), (6e-11, 25))]
    stars = mocks.mixture(models, (80, 80, 80), 0.02, np.random.default_rng(0), ("Fe", "O", "Mg"), "survivors")
    found = inference.count_histories(stars, rng=0)
    assert found.count == 3
    assert (found.history == 3 - stars["origin"].astype(int)).mean() > 0.9


@pytest.mark.parametrize("flaws", [(), mocks.FLAWS[1:3], mocks.FLAWS[4:]])
def test_one_galaxy_is_one(flaws):
    rng, elements = np.random.default_rng(0), ("Fe", "Mg", "Si", "Mn")
    stars = mocks.observed(mocks.true_abundances(gce.DWARF_FID, elements, 150, rng), elements, 0.05, rng, flaws)
    found = inference.count_histories(stars, rng=0)
    assert (found.verdict, found.count, set(found.history)) == ("one", 1, {1})


def test_a_continuum_of_histories_is_broadened():
    rng, elements = np.random.default_rng(0), ("Fe", "O", "Mg")
    rings = [gce.MW_FID.replace(nu=nu, gas_mass=0) for nu in 10 ** rng.normal(-9.3, 0.3, 60)]
    found = inference.count_histories(mocks.mixture(rings, [7] * 60, 0.02, rng, elements, "survivors"), rng=0)
    assert (found.verdict, found.count, report.summary(found)["shares"]) == ("broadened", None, None)


def test_the_seed_alone_settles_the_answer(monkeypatch):
    stars = sequence()
    first = inference.count_histories(stars, rng=3).gains
    monkeypatch.setattr("pychem.core.tasks.thread_count", lambda: 3)
    assert np.array_equal(inference.count_histories(stars, rng=3).gains, first)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"n": 19}, "at least 20 stars"),
        ({"fe_h": None}, r"needs [Fe/H]"),
        ({"mg_fe": None, "ba_fe": lambda iron, rng: iron / 3, "li_fe": lambda iron, rng: iron}, "one of Mg, O"),
        ({"mg_fe": lambda iron, rng: np.where(iron > -0.7, iron / 5, np.nan)}, "and one other element"),
        ({"fe_h": lambda iron, rng: iron / 20}, "star cluster"),
        ({"mg_fe": lambda iron, rng: rng.uniform(-1, 1, 60)}, "No one-zone model"),
        ({"mg_fe": lambda iron, rng: rng.normal(iron + 1, 0.03)}, "No one-zone model"),
        ({"mg_fe": lambda iron, rng: rng.normal(2.5, 0.03, 60)}, "No one-zone model"),
    ],
)
def test_what_cannot_be_tested_gets_the_reason(changes, reason):
    found = inference.count_histories(sequence(**changes), rng=0)
    assert (found.verdict, found.count, found.probabilities.shape) == ("untested", None, (len(found.stars), 1))
    assert reason in report.findings(found)[0]
    assert reason in report.summary(found)["reason"]
    assert report.section(found).parts


def test_only_the_elements_asked_for_are_used():
    stars = sequence(ca_fe=lambda iron, rng: rng.normal(-0.1 * iron, 0.05), y_fe=lambda iron, rng: iron / 7)
    assert inference.count_histories(stars, "Ca,Y", rng=0).labels == ("[Fe/H]", "[Ca/Fe]")
    assert inference.count_histories(stars, ["[Y/Mg]"], rng=0).labels == ("[Fe/H]", "[Mg/Fe]")


def test_mistaken_arguments_are_refused():
    with pytest.raises(InputError, match="needs a Catalog"):
        inference.count_histories(sequence().to_pandas())
    with pytest.raises(InputError, match="each of the 60 stars"):
        inference.count_histories(sequence(), partitions=[[1, 2]])
    with pytest.raises(InputError, match="no abundance Eu"):
        inference.count_histories(sequence(), ["Eu"])


def test_a_run_without_the_test_reports_nothing():
    assert [each(None) for each in (report.findings, report.section, report.summary)] == [[], None, None]


@pytest.fixture(scope="module")
def samples(shared):
    return real.consulted()


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [
        ("GSE", {"one"}),
        ("Sculptor", {"one"}),
        ("Leo I", {"one"}),
        ("HARPS thin disc", {"one", "broadened"}),
        ("High-alpha disc", {"one", "broadened"}),
        ("GSE and a tenth of the high-alpha disc", {"several"}),
        ("Red clump", {"several"}),
    ],
)
def test_real_stars(samples, name, verdicts):
    assert inference.count_histories(samples[name], rng=0).verdict in verdicts
