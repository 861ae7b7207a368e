import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import Galactocentric, SkyCoord
from astropy.table import Table

from pychem import InputError, catalog


def read(columns, **options):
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
