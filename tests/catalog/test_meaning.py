import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import Galactocentric, SkyCoord
from astropy.table import Table

from pychem import InputError, catalog


def read(columns, /, **options):
    return catalog.read(pd.DataFrame(columns), **options)


@pytest.mark.parametrize(
    ("value", "error", "label"),
    [
        ("MG_FE", "MG_FE_ERR", "[Mg/Fe]"),
        ("Mg_fe", "e_Mg_fe", "[Mg/Fe]"),
        ("__MgI_Fe_", "e__MgI_Fe_", "[Mg I/Fe]"),
        ("[TiII/H]", "u_[TiII/H]", "[Ti II/H]"),
        ("TIII_FE", "TIII_FE_ERR", "[Ti II/Fe]"),
        ("Ti2_fe", "e_Ti2_fe", "[Ti II/Fe]"),
        ("CI_FE", "err", "[C I/Fe]"),
        ("SI_FE", "SI_FE_ERROR", "[Si/Fe]"),
        ("N_FE", "sig_N_FE", "[N/Fe]"),
        ("[SI/H]", "e_[SI/H]", "[Si/H]"),
        ("feh", "err_feh", "[Fe/H]"),
        ("[Ba II/Fe] (dex)", "σ[Ba II/Fe]", "[Ba II/Fe]"),
        ("X.Mg.Fe.", "X.Mg.Fe._err", "[Mg/Fe]"),
    ],
)
def test_spellings(value, error, label):
    stars = read({"K": 11.2, "V": 2.5, "n_Fe": [7, 8], value: [0.1, 0.2], error: [0.01, -999]})
    assert list(stars.measured) == [label]
    np.testing.assert_array_equal(stars.measured[label].error, [0.01, np.nan])


@pytest.mark.parametrize("names", [("[SiI/H]", "[SI/H]"), ("[sii/h]", "[si/h]")])
def test_si_beside_silicon_is_sulphur(names):
    assert list(read({name: [0.1] for name in (*names, "[MgI/H]")}).measured) == ["[Si I/H]", "[S I/H]", "[Mg I/H]"]


def test_ratios_convert_with_their_errors():
    stars = read({"fe_h": [-1.0], "e_fe_h": 0.04, "mg_fe": 0.3, "e_mg_fe": 0.03, "o_h": -0.5, "e_o_h": 0.03})
    over_h, over_fe = stars.abundances(over="H"), stars.abundances(over="Fe")
    np.testing.assert_allclose([over_h.values[0], over_h.errors[0]], [[-1, -0.7, -0.5], [0.04, 0.05, 0.03]])
    np.testing.assert_allclose([over_fe.values[0], over_fe.errors[0]], [[-1, 0.3, 0.5], [0.04, 0.03, 0.05]])
    assert stars["[O/Fe]"] == 0.5


def test_survey_flags():
    galah = {"sobject_id": [1, 2, 3], "flag_sp": [0, 0, 4], "fe_h": 0.1, "Mg_fe": 0.2, "flag_Mg_fe": [0, 1, 0]}
    apogee = {
        "APOGEE_ID": [1, 2, 3],
        "ASPCAPFLAG": [128, 0, 2**23],
        "FE_H": 0.1,
        "MG_FE": 0.2,
        "MG_FE_FLAG": [256, 1, 0],
    }
    for columns in (galah, apogee):
        stars = catalog.select(read(columns))[0].complete()
        assert (stars.ids.tolist(), [cut.removed for cut in stars.cuts]) == (["1"], [1, 1])
        assert len(catalog.select(read(columns, keep_flagged=True))[0].complete()) == 3


@pytest.mark.parametrize(
    "columns",
    [
        {"Age": 4.0, "e_Age": 1.0},
        {"age_myr": 4000, "age_myr_err": 1000},
        {"LOG_AGE_YR": np.log10(4e9), "LOG_AGE_YR_ERR": 0.25 / np.log(10)},
        {"logAge": np.log10(4), "e_logAge": 0.25 / np.log(10)},
        {"AGE": 4.0, "AGE_PERR": 1.5, "AGE_MERR": -0.5, "AVERAGE": 3},
        {"age_50": 4.0, "age_16": 3.5, "age_84": 5.5},
        {"age05P": 1.0, "age16P": 3.5, "age50P": 4.0, "age84P": 5.5},
        {"Agel": 3.5, "Ageu": 5.5, "Age": 4.0},
        {"age_dr16": 4.0, "age_dr16_err": 1.0},
        {"Age": 4.0, "b_Age": 3.5, "B_Age": 5.5},
    ],
)
def test_ages(columns):
    stars = read({name: [value, -9999] for name, value in columns.items()})
    np.testing.assert_allclose([stars["age"], stars["age_error"]], [[4, np.nan], [1, np.nan]])


def test_positions_are_astropys_with_the_papers_sun():
    sky = SkyCoord([10, 200] * u.deg, [-60, 30] * u.deg, [5, 15] * u.pc)
    stars = catalog.read(Table({"ra": sky.ra.deg, "dec": sky.dec.deg, "dist": sky.distance}))
    expected = sky.transform_to(Galactocentric(galcen_distance=8 * u.kpc, z_sun=25 * u.pc)).cylindrical
    np.testing.assert_allclose(
        [stars["R"], stars["z"]], [expected.rho.to_value("kpc"), expected.z.to_value("kpc")], atol=1e-4
    )


def test_a_join_neither_multiplies_nor_loses_stars():
    stars = read({"star": ["HIP 1", "HIP 1", "HIP 2", "HIP 3", "HIP 4"], "fe_h": 0.1})
    joined = stars.join(read({"id": ["hip1", "hip2", "hip2", "hip3", "hip3", "hip9"], "age": [1, 2, 2, 3, 4, 9]}))
    np.testing.assert_array_equal(joined["age"], [1, 1, 2, np.nan, np.nan])
    for account in (
        "repeat an earlier star, such as HIP 1: 1.",
        "3 of 5 stars matched",
        "1 of its identifiers repeat",
        "1 of its rows match no star",
    ):
        assert account in " ".join(joined.notes)
    with pytest.raises(InputError, match="share no identifiers"):
        stars.join(read({"id": ["x"], "age": 1}))


def test_a_row_for_each_species():
    rows = [("a", "Fe I", -2.0, ""), ("a", "Eu II", 0.5, "<"), ("b", "Eu II", 0.3, ""), ("b", "Fe I", -1.0, "")]
    stars = catalog.read(pd.DataFrame(rows, columns=["Name", "Ion", "[X/Fe]", "l_[X/Fe]"]))
    np.testing.assert_allclose([stars["[Fe/H]"], stars["[Eu/H]"]], [[-2, -1], [np.nan, -0.7]])


@pytest.mark.parametrize(
    ("options", "mg_fe"), [({}, 0.0), ({"relative_to": "H"}, 0.0), ({"solar": "Lodders 2003"}, 0.02)]
)
def test_absolute_abundances_are_never_taken_for_ratios(options, mg_fe):
    stars = read({"Fe": [7.4, 7.1], "Mg": [7.5, 7.2]}, **options)
    np.testing.assert_allclose(stars["[Mg/Fe]"], mg_fe, atol=1e-9)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"feh": -1.0, "feh_err_lo": 0.1, "feh_err_hi": 0.3, "dfeh": -0.3}, {"[Fe/H]": (-1, 0.2)}),
        ({"mgfe": 0.3, "mgfe_16": 0.2, "mgfe_84": 0.5}, {"[Mg/Fe]": (0.3, 0.15)}),
        ({"fe_h_spec": -0.2, "fe_h_error_spec": 0.1, "fe_h_chi2": 3.5}, {"[Fe/H]": (-0.2, 0.1)}),
        (
            {"[Ti/Fe]I": 0.1, "[TiII/H]": -0.8, "e_ti1": 0.1, "e_ti": 0.2},
            {"[Ti I/Fe]": (0.1, 0.1), "[Ti II/H]": (-0.8, 0.2)},
        ),
        ({"K": 11.0, "K_ERR": 0.5, "K_FE": 0.1, "NFe": 40}, {"[K/Fe]": (0.1, np.nan)}),
        ({"A(Li)": 2.05, "e_A(Li)": 0.1, "A(V)": 0.3}, {"[Li/H]": (1, 0.1)}),
        (
            {"FeH": "-1.0 ± 0.1", "MgH": -0.6, "OH": -0.4},
            {"[Fe/H]": (-1, 0.1), "[Mg/H]": (-0.6, np.nan), "[O/H]": (-0.4, np.nan)},
        ),
        ({"[a/Fe]": 0.3, "e_[a/Fe]": 0.1}, {"[alpha/Fe]": (0.3, 0.1)}),
        ({"[Mg/Fe]": 0.0, "o_[Mg/Fe]": 0}, {"[Mg/Fe]": (np.nan, np.nan)}),
    ],
)
def test_each_error_belongs_to_its_own_value(columns, expected):
    stars = read({name: [value] for name, value in columns.items()})
    assert list(stars.measured) == list(expected)
    np.testing.assert_allclose(
        [(each.value[0], each.error[0]) for each in stars.measured.values()], list(expected.values())
    )


@pytest.mark.parametrize("meanings", [{"FEH": "[Fe/H]"}, {"FE_H": "ignore"}])
def test_an_error_goes_with_the_column_that_is_not_chosen(meanings):
    stars = read({"FE_H": [0.1], "FE_H_ERR": 0.01, "FEH": 0.2, "e_FEH": 0.02}, columns=meanings)
    assert (stars["[Fe/H]"], stars.error("[Fe/H]")) == (0.2, 0.02)


def test_nothing_that_looks_useful_vanishes():
    odd = {
        "[Si III/Fe]": 0.1,
        "RV_FEH": 0.1,
        "mg_fe_raw": 0.2,
        "[Ca/H]": 6.1,
        "e2_[Fe/H]": 0.1,
        "Li": 2.1,
        "age95": 9.0,
    }
    stars = read({"fe_h": [0.1], "mg_fe": 0.1, "age": 5.0, "Vmag": 9.0, "K": 7.5, "pmra": 1.0} | odd)
    assert stars.unused.keys() == odd.keys() and all(name in " ".join(stars.notes) for name in odd)


def test_flags_apply_only_to_their_own_survey():
    columns = {"FEH": [0.1, 0.2], "MG_FE": 0.1, "MG_FE_FLAG": [1, 0]}
    assert "MG_FE_FLAG" in read(columns).unused and len(read(columns).complete()) == 2
    for options in ({"columns": {"*_flag": "flag"}}, {"survey": "apogee"}):
        assert read(columns, **options).complete().ids.tolist() == ["2"]


def test_galahs_limits_repeats_and_noisy_stars():
    columns = {"sobject_id": [1, 2, 3, 4], "star_id": list("aabc"), "snr_c3_iraf": [50, 80, 20, 60], "fe_h": 0.0}
    stars = catalog.select(read(columns | {"Eu_fe": 0.5, "flag_Eu_fe": [0, 0, 0, 1]}))[0]
    assert (stars.survey, stars.ids.tolist()) == ("GALAH DR3", ["2", "4"])
    np.testing.assert_array_equal(stars.abundances(["Eu"]).upper_limits[:, 0], [np.nan, 0.5])


def test_jinabase_and_gaias_best_sample():
    columns = {"key": [1, 2], "Name": "a", "Sci_key": "*", "RA": "1_0_0", "DEC": "-0_30_0", "Fe": 5.5, "V": ["2", "*"]}
    jina = read(columns)
    assert (jina["[V/Fe]"][0], jina["ra"], jina["dec"], len(jina)) == pytest.approx((0.07, 15, -0.5, 1))
    gaia = read({"mh_gspspec": -0.5, "fem_gspspec": 0.1, "flags_gspspec": ["0" * 39 + "99", "001" + "0" * 38]})
    assert catalog.select(gaia)[0]["[Fe/H]"] == pytest.approx([-0.4])


def test_a_limit_flag_is_read_as_its_table_explains_it():
    table = Table({"[O/Fe]": [0.3, 0.1], "limO": [1, 0]})
    table["limO"].description = "1 = upper limit"
    assert np.isnan(catalog.read(table)["[O/Fe]"]).tolist() == [True, False]
    table["limO"].description = "1 for a detection, 0 for an upper limit"
    assert np.isnan(catalog.read(table)["[O/Fe]"]).tolist() == [False, True]
    table["limO"].description = "Upper limit flag (1)"
    with pytest.raises(InputError, match="does not say which"):
        catalog.read(table)


@pytest.mark.parametrize("placeholder", [3.0, 0.0, -5.0])
def test_a_pile_up_is_missing(placeholder):
    values = np.random.default_rng(0).normal(0.2, 0.3, 200).round(2)
    values[values == 0] = 0.01
    columns = {"y_fe": np.r_[values, [placeholder] * 38].astype(np.float32)}
    assert read(columns).measured["[Y/Fe]"].set_aside == {"placeholders": 38}
    assert len(read(columns, keep_flagged=True).complete()) == 238


@pytest.mark.parametrize(("n_stars", "decimals"), [(30, 1), (300, 1), (300, 2), (300_000, 2), (300_000, 9)])
def test_rounding_makes_no_pile_up(n_stars, decimals):
    values = 0.04 * np.random.default_rng(1).standard_t(3, n_stars)
    assert not read({"y_fe": values.clip(-8, 8).round(decimals)}).measured["[Y/Fe]"].set_aside


@pytest.mark.parametrize(
    ("column", "unit", "values", "expected"),
    [
        ("age", "Myr", [5.0], 0.005),
        ("age", "dex(yr)", [9.0], 1),
        ("Age (Myr)", None, [12.0], 0.012),
        ("age", None, [4500.0], 4.5),
        ("age", None, [30.0], None),
    ],
)
def test_an_ages_unit_is_obeyed_or_not_guessed(column, unit, values, expected):
    stars = catalog.read(Table({column: values}, units={column: unit}))
    assert (
        stars["age"] == pytest.approx([expected]) if expected else "age" not in stars and "Myr" in stars.unused[column]
    )


@pytest.mark.parametrize(("distances", "radii"), [([0.5, 3], [8.5, 11]), ([500, 3000], [8.5, 11]), ([30, 60], None)])
def test_a_distance_without_a_unit(distances, radii):
    stars = read({"glon": 180.0, "glat": 0.0, "dist": distances})
    assert stars["R"] == pytest.approx(radii, abs=1e-3) if radii else "R" not in stars and "dist" in stars.unused


def test_long_tables_with_the_stage_apart_or_of_one_star():
    rows = [("a", "FE", 1, 5.5, 0.0), ("", "FE", 2, 5.6, 0.1), ("", "NA", 1, 4.3, 0.06), ("", "12C/13C", 1, 5, None)]
    table = pd.DataFrame(rows, columns=["Star", "El", "ion", "logeps", "[X/Fe]"])
    for stars in (catalog.read(table), catalog.read(table.drop(columns="Star"))):
        np.testing.assert_allclose(stars.abundances(["Fe", "[Fe II/H]", "Na"]).values, [[-2, -1.9, 0.06]])
        assert "12C/13C" in " ".join(stars.notes)
    with pytest.raises(InputError, match="transpose"):
        read({"Species": ["Fe I", "Mg I"], "HD 1": [-1.0, 0.3], "HD 2": [-2.0, 0.4]})


def test_rows_of_errors_are_not_taken_for_stars():
    columns = {"Star": ["a", "", "b", ""], "Kind": ["mean", "sigma"] * 2, "[Fe/H]": [-1, 0.1, -2, 0.1]}
    with pytest.raises(InputError, match="--column 'Kind=ignore' --where \"Kind == 'mean'\""):
        read(columns)
    assert read(columns, columns={"Kind": "ignore"}).query("Kind == 'mean'")["[Fe/H]"].tolist() == [-1, -2]


def test_velocities_are_not_vanadium_and_tungsten():
    columns = {"Fe": -1.0, "Mg": 0.3, "Y": 0.1, "V": [-30.5, -12.1, 0.4, 1.2, 7.7, -5.5], "W": 0.5}
    assert read(columns, relative_to="Fe").labels() == ["[Fe/H]", "[Mg/Fe]", "[Y/Fe]"]


def test_a_long_table_is_never_counted_by_its_rows():
    columns = {"Object": ["Scl", "Scl", "Scl", "For"], "Star": [1, 1, 2, 1], "[Fe/H]": [-2, -2, -1, -0.8]}
    species, values = ["Mg I", "Ca I", "Mg I", "Mg I"], [0.3, 0.2, 0.1, 0.0]
    assert read(columns | {"Line": species, "[El/Fe]": values}).ids.tolist() == ["Scl 1", "Scl 2", "For 1"]
    with pytest.raises(InputError, match="--column"):
        read(columns | {"Species": species, "Result": values})
    assert read(columns | {"Species": species, "Result": values}, columns={"Result": "[X/Fe]"})["[Mg/Fe]"][1] == 0.1


def test_plain_r_and_z():
    assert read({"R": [7.8, 8.1], "z": [0.2, 0.9]})["z"].tolist() == [0.2, 0.9]
    assert "R" not in read({"R": [12.1, 13.0], "z": [11.5, 12.2]}) and "R" not in read({"R": [9.0, 11], "Z": 0.02})
