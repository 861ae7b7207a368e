"""Conditions, ratios, stacks and the default choice of elements."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pychem import InputError, catalog

STARS = catalog.read(
    {
        "id": ["a", "b", "7", "d"],
        "galaxy": ["Scl", "Scl", "For", "For"],
        "FE_H": [-2.0, -1.0, 0.0, -9999.99],
        "MG_FE": [0.4, 0.2, 0.0, 0.1],
        "SNR": [200, 50, 150, 120],
        "LOGG": [1.0, 2.0, -9999.99, 4.0],
        "bits": pd.array([4, 0, None, 6]),
        "v (km/s)": [1.0, -30, 20, 5],
    }
)


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("SNR > 100 and LOGG < 3", "a"),
        ("snr > 100 & logg < 3", "a"),
        ("(SNR > 100) && !(LOGG >= 3)", "a"),
        ("-1.5 < [Fe/H] <= 0", "b7"),
        ("not [Mg/H] < -1", "b7"),
        ("[Fe/H] != -2 or SNR == 120", "b7d"),
        ("missing([Fe/H])", "d"),
        ("galaxy = 'For' AND id != 7", "d"),
        ("id in ('a', 'd') and SNR not in [120]", "a"),
        ("bits & 4 != 0", "ad"),
        ("abs(`v (km/s)`) ** 2 / 4 >= 100", "b7"),
        ("log10(SNR) > 2.2 or missing(bits)", "a7"),
    ],
)
def test_conditions(condition, kept):
    stars = STARS.query(condition)
    assert ("".join(stars.ids), stars.cuts[-1].removed) == (kept, 4 - len(kept))


@pytest.mark.parametrize(
    "condition",
    [
        "__import__('pathlib').Path('made').touch()",
        "SNR.__class__",
        "[x for x in SNR]",
        "(lambda: 1)() > 0",
        "SNR > 9 ** 9 ** 9 ** 9",
        "'a' * 10 ** 10 == id",
        "SNR",
        "SNR >",
        "1 < 2",
        "galaxy > 1.5",
        "SNR == 'high'",
        "galaxy == Scl",
        "(" * 3000 + "SNR > 1" + ")" * 3000,
    ],
    ids=lambda text: text[:20],
)
def test_a_condition_is_data(condition, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError):
        STARS.query(condition)
    assert not list(tmp_path.iterdir())


@given(
    st.lists(
        st.sampled_from([*"()<>=&|-*,[]`'~", "SNR", "[Fe/H]", "id", " and ", " in ", "1", "abs", "e9", " "]), max_size=9
    )
)
def test_any_condition_is_met_or_refused(parts):
    try:
        assert len(STARS.query("".join(parts))) <= 4
    except InputError:
        return


def test_indexing():
    for key in (slice(1, 3), [1, 2], STARS["[Fe/H]"] > -1.5, pd.Series([None, True, True, False], dtype="boolean")):
        assert STARS[key].ids.tolist() == ["b", "7"]
    with pytest.raises(InputError, match="one name"):
        STARS[["[Fe/H]", "[Mg/Fe]"]]


@given(st.lists(st.sampled_from(["H", "Fe"]), min_size=3, max_size=3), st.permutations(["Mg", "Y", "Ba", "Fe", "H"]))
def test_any_ratio_from_any_table(overs, wanted):
    truth = {"H": 0, "Fe": -1.0, "Mg": -0.6, "Y": -1.3, "Ba": -0.9}
    columns = {f"[{x}/{y}]": [truth[x] - truth[y]] for x, y in zip(["Mg", "Y", "Ba", "Fe"], [*overs, "H"], strict=True)}
    top, bottom = next(each for each in wanted if each != "H"), wanted[-1]
    if top != bottom:
        assert catalog.read(columns)[f"[{top}/{bottom}]"] == pytest.approx([truth[top] - truth[bottom]])


def test_ratios_share_the_errors_of_their_common_elements():
    errors = {"e_fe_h": 0.05, "e_mg_fe": 0.04, "e_y_fe": 0.03, "e_ba_h": 0.02}
    stars = catalog.read({"fe_h": [-1.0], "mg_fe": 0.3, "y_fe": 0.0, "ba_h": -1.0} | errors)
    found = stars.abundances("[Y/Mg],[Ba/Mg],[Fe/H]")
    parts = np.array([[0, -1, 1, 0], [-1, -1, 0, 1], [1, 0, 0, 0]]) * list(errors.values())
    np.testing.assert_allclose(found.errors[0] ** 2, np.diag(parts @ parts.T))
    drawn = found.redraw(100_000, np.random.default_rng(0))[:, 0]
    np.testing.assert_allclose(np.cov(drawn.T), parts @ parts.T, atol=7e-5)


def test_upper_limits_follow_the_ratio():
    stars = catalog.read({"fe_h": [-2.0, -1.0, -1.0], "mg_fe": 0.4, "eu_fe": ["<0.5", "0.3", ">0.1"]})
    for each in (stars, catalog.read(stars.to_pandas())):
        found = each.abundances(["[Eu/H]", "[Eu/Mg]", "[Mg/Eu]"])
        np.testing.assert_allclose(found.upper_limits, [[-1.5, 0.1, np.nan], *[[np.nan] * 3] * 2])
        assert np.isnan(found.values).all(axis=1).tolist() == [True, False, True]


def test_a_stack_matches_species_and_denominators():
    first = {"fe_h": [-1.0], "mg_fe": 0.4, "ti_fe": 0.2, "ti2_fe": 0.3, "ba_fe": 0.1, "SNR": 10, "n": 2**62 + 1}
    second = {"[FeI/H]": [-2.0], "[MgI/H]": -1.7, "[TiII/Fe]": 0.5, "[BaI/Fe]": 0.9, "[BaII/Fe]": -0.5, "snr": 20}
    stars = catalog.read([first, second])
    found = stars.abundances("Fe,Mg,Ti,Ti II,Ba").values
    np.testing.assert_allclose(found, [[-1, 0.4, 0.2, 0.3, 0.1], [-2, 0.3, np.nan, 0.5, -0.5]])
    assert (len(set(stars["source"])), len(set(stars.ids)), stars["SNR"].tolist()) == (2, 2, [10, 20])
    assert stars["n"][0] == str(2**62 + 1)
    assert f"removed every star of {stars['source'][1]}." in stars.complete(["Ti"]).notes[-1]


def test_a_cut_that_empties_a_galaxy_says_so():
    assert STARS.query("[Fe/H] < -0.5").notes[-1].endswith("removed every star of For.")
    assert STARS.query("SNR > 100").notes == STARS.notes


def test_sculptor_and_fornax(shared, command):
    files = [shared / "data/abundances" / name for name in ("hill19_sculptor.fits", "letarte10_fornax.fits")]
    stars, labels = catalog.select(catalog.read(files))
    kept = pd.Series(stars.complete(labels)["source"]).value_counts()
    assert "[Mg/Fe]" in labels and kept[files[0].name] >= 0.75 * 99 and kept[files[1].name] >= 0.75 * 72
    status, output, _ = command("describe", *files, "--where", "[Mg/Ca] > 0", "--json")
    assert (status, json.loads(output)["stars"]) == (0, (stars["[Mg/Ca]"] > 0).sum())


@pytest.mark.parametrize(("n_stars", "n_elements"), [(60, 3), (6000, 6)])
def test_only_a_large_sample_gives_up_most_of_its_stars(n_stars, n_elements):
    table = pd.DataFrame(0.1, range(n_stars), ["fe_h", "mg_fe", "ca_fe", "y_fe", "ba_fe", "eu_fe"])
    table.iloc[int(0.45 * n_stars) :, 3:] = np.nan
    assert len(catalog.choose_elements(catalog.read(table))) == n_elements


def test_a_join_keeps_long_ids_and_the_positions_of_unmatched_stars():
    stars = catalog.read({"star": ["a", "b", "c"], "fe_h": 0.1, "R_gal": [7.0, 8, 9], "z_gal": 0.5})
    joined = stars.join(catalog.read({"star": ["a", "b"], "gaia": [2**62 + 1, 2**62 + 2], "Rg": 7.0, "Zg": 0.5}))
    assert joined["gaia"].tolist() == [str(2**62 + 1), str(2**62 + 2), ""]
    assert (joined["R"].tolist(), joined["z"].tolist()) == ([7, 8, 9], [0.5] * 3)
    with pytest.raises(InputError, match="no column of identifiers"):
        stars.join(catalog.read({"source_id": [float(2**62)], "age": 1.0}))


def test_the_commands_options(tmp_path, command):
    (path := tmp_path / "stars.csv").write_text("n,x,dx,ra,dec,d\n1,6.5,0.1,266.405,-28.936,2000\n")
    meanings = [word for each in ("x=A(Fe)", "dx=e_A(Fe)", "d=distance:pc") for word in ("--column", each)]
    found = json.loads(command("describe", path, *meanings, "--solar", "asplund2021", "--sun", "8.2,0", "--json")[1])
    iron = found["abundances"]["[Fe/H]"]
    assert (iron["mean"], iron["median_error"], found["R"]["mean"]) == pytest.approx((-0.96, 0.1, 6.2))
    for option, value, cause in (
        ("--column", "x", "a name and a meaning"),
        ("--column", "y=age", "no column 'y'"),
        ("--column", "n=age:kpc", "cannot be 'kpc'"),
        ("--sun", "8200,25", "in kpc"),
    ):
        status, _, errors = command("describe", path, *meanings, option, value)
        assert status == 1 and cause in errors
