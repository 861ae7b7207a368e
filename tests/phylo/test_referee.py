import itertools
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from benchmarks.trials.referee import mock, ward, warns
from pychem import InputError, catalog
from pychem.report import referee as report
from pychem.studies import referee
from pychem.studies.referee.agreement import adjusted_rand
from pychem.studies.referee.origins import iron_ranges


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from("abc")), min_size=1, max_size=30))
def test_the_adjusted_rand_index_is_scikit_learns(pairs):
    first, second = zip(*pairs, strict=True)
    assert adjusted_rand(first, second) == pytest.approx(adjusted_rand_score(first, second))


@given(st.integers(0, 999), st.integers(1, 4))
def test_no_ranges_of_iron_are_tighter(seed, k):
    iron = np.sort(np.random.default_rng(seed).normal(size=9))

    def scatter(parts):
        return sum(part.var() * len(part) for part in parts)

    ranges = iron_ranges(iron, k)
    best = min(scatter(np.split(iron, cuts)) for cuts in itertools.combinations(range(1, 9), k - 1))
    assert scatter(iron[ranges == each] for each in set(ranges)) == pytest.approx(best)


def test_a_high_purity_is_shown_to_be_chance(rng):
    stars = catalog.read(pd.DataFrame({"fe_h": rng.normal(size=500), "pop": np.where(np.arange(500) < 425, "a", "b")}))
    review = referee.review(rng.integers(1, 3, 500), stars, origin="pop", rng=rng)
    assert review.recovery.scores["purity"].chance == pytest.approx(0.85, abs=0.005)
    assert "do not recover pop" in report.findings(review, "group")[-1]


def test_origins_that_iron_alone_parts_are_no_credit_to_the_method(rng):
    origin = np.arange(200) % 2
    stars = catalog.read(pd.DataFrame({"fe_h": rng.normal(-origin, 0.1), "pop": origin}))
    review = referee.review(origin + 1, stars, origin="pop", rng=rng)
    assert report.summary(review)["origins"]["iron_alone"] == {"adjusted_rand_index": 1, "purity": 1}
    assert "not clearly better than [Fe/H] alone" in report.findings(review, "branch")[-1]


@pytest.mark.parametrize(
    ("case", "least", "most"),
    [({}, 0, 1), ({"alpha": 0.25, "apart": 0.5}, 0, 1), ({"giants": 1.5}, 0, 1), ({"trend": 0.1}, 19, 20)],
)
def test_only_false_trends_bring_a_warning(rng, case, least, most):
    mocks = [mock(200, rng, **case) for _ in range(20)]
    assert least <= sum(warns(stars, ward(stars, 2), rng) for stars in mocks) <= most


def test_many_groups_that_span_teff_and_one_small_cool_group_are_both_found(rng):
    stars = mock(1000, rng)
    rank = stars["Teff"].argsort().argsort()
    spanning = referee.review(rank // 500 * 5 + np.arange(1000) % 5 + 1, stars, rng=rng).systematics[0]
    assert (spanning.explains_all, spanning.explained) == (True, ())
    cool = referee.review(np.where(rank < 30, 3, np.arange(1000) % 2 + 1), stars, rng=rng)
    assert (cool.systematics[0].explains_all, cool.systematics[0].explained) == (False, (3,))
    assert "of the membership of group 3" in report.warnings(cool, "group")[0]


def test_detrending_uncovers_the_populations_and_says_what_changed(rng):
    trends = referee.detrend(mock(400, rng, alpha=0.25, trend=0.25), "TEFF, log g")
    before, after = ward(trends.before, 2), ward(trends.stars, 2)
    review = referee.review(after, trends.stars, origin="origin", trends=trends, groups_before=before, rng=rng)
    assert trends.table["trend"].drop("[Fe/H]").tolist() == pytest.approx([0.25] * 6, abs=0.025)
    assert review.recovery.scores["adjusted Rand index"].value > 0.9
    assert "the groups follow Teff" in report.warnings(review.before, "group")[0]
    assert not report.warnings(review, "group")
    assert json.loads(json.dumps(report.summary(review)))["detrending"]["adjusted_rand_index_with_before"] < 0.2
    assert len(report.sections(review, "group")) == 3


def test_detrending_spares_the_metallicity_of_giants_and_their_chemical_evolution(rng):
    stars = mock(2000, rng, giants=1.5)
    trends = referee.detrend(stars, "Teff")
    np.testing.assert_array_equal(trends.stars["[Fe/H]"], stars["[Fe/H]"])
    assert trends.table["trend"].max() < 0.005


def test_offsets_between_sources_are_found_and_removed_whatever_the_ratios_are_over(rng):
    second = np.arange(200) % 2
    columns = {"fe_h": rng.normal(0.1 * second, 0.02), "mg_h": rng.normal(0.3 * second, 0.02)}
    stars = catalog.read(pd.DataFrame(columns | {"source": np.array(["a", "b"])[second]}))
    assert "--detrend source" in report.warnings(referee.review(second + 1, stars, rng=rng), "branch")[0]
    assert referee.detrend(stars, "source").stars.abundances(over="H").values.std(axis=0).max() < 0.025


@pytest.mark.parametrize(
    ("n", "by", "cause"), [(50, "vsini", "vsini"), (8, "Teff", "takes 10 stars"), (50, ",", "Name")]
)
def test_what_cannot_be_detrended_is_refused(rng, n, by, cause):
    with pytest.raises(InputError, match=cause):
        referee.detrend(mock(n, rng), by)


@pytest.mark.parametrize("k", [2, 12])
def test_ranges_of_metallicity_are_steps_and_populations_are_not(rng, k):
    stars = mock(600, rng, alpha=0.25)
    blurred = rng.normal(stars["[Fe/H]"], 0.06).argsort().argsort() * k // 600
    assert referee.metallicity_steps(blurred, stars, stars.labels()).only_metallicity
    populations = referee.metallicity_steps(blurred * 2 + np.arange(600) % 2, stars, stars.labels("H"))
    assert not populations.only_metallicity
    assert set(populations.by_ratio.index[:4]) == {"[Mg/Fe]", "[Si/Fe]", "[Ca/Fe]", "[Ti/Fe]"}


def test_a_column_of_measurements_is_refused_as_origins(rng):
    with pytest.raises(InputError, match="40 different values for 40 stars"):
        referee.with_origins(mock(40, rng), "Teff")


def test_an_emptied_origin_is_a_warning_and_one_origin_has_no_score(rng):
    stars = mock(40, rng)
    kept = referee.noting_lost_origins(stars, stars.where(np.arange(40) % 2 == 0), "origin")
    review = referee.review(ward(kept, 2), kept, origin="origin", rng=rng)
    assert "every star of 1" in report.warnings(review, "group")[0]
    assert "purity" not in report.summary(review)["origins"]
