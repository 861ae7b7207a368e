"""Small made-up tables, one for each kind of fault that real ones have shown."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits

from pychem import InputError, catalog
from pychem.report.table_files import table_bytes

CASES = Path(__file__).with_name("cases")
SIX = {"[Fe/H]": -0.6, "[Mg/Fe]": 0.225}
KA = [f"Ka-{k}" for k in range(1, 7)]


@pytest.mark.parametrize(
    ("name", "options", "count", "means"),
    [
        ("age_percentiles.csv", {}, 6, {"age": 5.5, "age_error": 1}),
        ("age_error_from_other_age.csv", {}, 6, {"age": 5.5, "age_error": 0.5}),
        ("age_error_from_other_age.csv", {"age": "age50"}, 6, {"age": 6.5, "age_error": 3}),
        ("astronn.csv", {}, 2, {"age": 6.55, "age_error": 1.75, "R": 9}),
        ("errors_by_symbol.csv", {}, 6, {"e_[Fe/H]": 0.02, "e_[Mg/Fe]": 0.04, "e_[Ca/Fe]": 0.05}),
        ("cds_asym.csv", {}, 2, {"e_[Fe/H]": 0.2, "e_[Mg/Fe]": 0.2}),
        ("ion_without_separator.csv", {}, 6, {"[Ti I/Fe]": 0.125, "[Ti II/Fe]": 0.175, "[Zr II/Fe]": 0.25}),
        ("line_number_as_ion.csv", {"version": "1"}, 6, {"[O/Fe]": 0.325}),
        ("line_number_as_ion.csv", {"version": "2"}, 6, {"[O/Fe]": 0.375}),
        ("logeps_columns.csv", {}, 6, SIX | {"e_[Mg/H]": 0.1}),
        ("logeps_columns.csv", {"solar": "asplund2021"}, 6, {"[Mg/Fe]": 0.275}),
        ("gaia_eso.csv", {}, 3, {"[Ba II/H]": -0.07, "[Li/H]": 1.2, "[Mg/H]": -0.03, "[Si/H]": -0.0767}),
        ("long_with_versions.csv", {"version": "NLTE"}, 3, {"[Mg I/Fe]": 0.25, "[Fe/H]": -0.9}),
        ("long_fe2_over_fe.csv", {}, 3, {"[Fe II/H]": -0.85}),
        ("long_ul_column.csv", {}, 3, {"[Eu II/H]": -0.4}),
        ("long_molecules.csv", {}, 3, {"[Mg I/H]": -0.6, "[C (CH)/H]": -1.1}),
        ("long_moog_codes.csv", {}, 3, {"[Mg I/H]": -0.6, "[Fe I/H]": -0.9, "[Eu II/H]": -0.4}),
        ("long_plain_value.csv", {"relative_to": "Fe"}, 3, {"[Mg/Fe]": 0.0733, "[Fe/H]": -0.1067, "e_[Mg/Fe]": 0.05}),
        ("galah_dr4_subset.csv", {}, 2, {"[Fe/H]": -0.15}),
        ("galah_dr4_subset.csv", {"survey": "GALAH DR3"}, 2, {"[Fe/H]": -0.2}),
        ("apogee_extratarg.csv", {}, 4, {"[Fe/H]": -0.05, "[Mg/Fe]": 0.025, "e_[Mg/H]": 0.02}),
        ("apogee_extratarg.csv", {"keep_flagged": True}, 6, {"[Fe/H]": -0.0833}),
        ("astra_dr19.fits", {}, 4, {"[Mg/H]": -0.0333, "[Na/H]": 0.1667, "[Ti II/H]": 0.1}),
        ("gspspec_names.csv", {}, 6, SIX | {"e_[Mg/Fe]": 0.05}),
        ("absolute_symbols.csv", {}, 6, SIX | {"[Fe II/H]": -0.6}),
        ("metallicity_M.csv", {}, 6, {"[Fe/H]": -0.6, "[M/H]": -0.6, "[N/Fe]": 0.225}),
        ("two_iron_columns.csv", {"columns": {"FEH": "ignore"}}, 6, SIX),
        ("two_iron_columns.csv", {"columns": {"FEH": "[Fe/H]"}}, 6, {"[Fe/H]": -0.5}),
        ("dashes_fixed_width.txt", {}, 6, {"[Mg/Fe]": 0.22, "[Ca/Fe]": 0.1125}),
        ("mrt_dash_null.txt", {}, 6, {"[Mg/Fe]": 0.22}),
        ("leading_apostrophe.csv", {}, 6, {"[Fe/H]": -0.6, "[Mg/H]": -0.375}),
        *((name, {}, 6, SIX) for name in ("cds_readme/table1.dat", "ipac.tbl", "latex.tex", "table.h5")),
    ],
)
def test_values(name, options, count, means):
    stars = catalog.read(CASES / name, **options)
    assert len(stars) == count
    for again in (stars, catalog.read(stars.to_pandas(), keep_flagged=True)):
        assert {key: np.nanmean(again[key]) for key in means} == pytest.approx(means, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("object_is_the_galaxy.csv", KA),
        ("target_id_before_apogee_id.csv", KA),
        ("vizier_source_ids.csv", ["3" if k == 3 else f"123456789012345670{k}" for k in range(1, 7)]),
        ("odd_names.csv", ["A", "#7", "NA", "B"]),
        ("utf16.csv", ["α Cen A", "τ Cet", "ε Eri"]),
        ("windows_1252.csv", ["Müller 1", "Étoile 2", "Peñarrubia 3"]),
        ("apogee_extratarg.csv", ["2M1", "2M3", "2M4", "2M5"]),
        ("astra_dr19.fits", ["1", "2", "3", "4"]),
    ],
)
@pytest.mark.parametrize("kind", ["csv", "ecsv"])
def test_names_survive_reading_and_writing(name, ids, kind, tmp_path):
    stars = catalog.read(CASES / name)
    (tmp_path / "out").write_bytes(table_bytes(stars.result_columns(), kind))
    assert stars.ids.tolist() == catalog.read(tmp_path / "out").ids.tolist() == ids


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("unreadable_column.csv", "[Fe/H] has '(0.20)' in row 1"),
        ("two_iron_columns.csv", "--column 'FEH=ignore'"),
        ("line_number_as_ion.csv", "--version"),
        ("long_with_versions.csv", "--version"),
        ("long_plain_value.csv", "--relative-to"),
        ("cds_readme/ReadMe", "is a CDS ReadMe"),
    ],
)
def test_an_ambiguity_is_refused_with_the_way_out(name, message):
    with pytest.raises(InputError, match=re.escape(message)):
        catalog.read(CASES / name)


def test_joins():
    by_number = catalog.read(CASES / "ids_integer.csv", join=CASES / "ids_float.csv")
    by_spectrum = catalog.read(CASES / "galah_main.csv", join=CASES / "galah_ages_per_spectrum.csv")
    assert (by_number["age"].tolist(), by_spectrum["age"].tolist()) == ([3, 4, 5], [3, 4, 5, 6, 7, 8])


def test_positions():
    np.testing.assert_allclose(catalog.read(CASES / "radians.ecsv")["z"], [-0.44, 0.72], atol=0.006)
    galah = catalog.read(CASES / "galah_dr3_positions.csv")
    assert (np.hypot(galah["R"] - 8, galah["z"] - 0.025) < 1.001).all() and galah["z"].min() < -0.9
    unsure = catalog.read(CASES / "lmc_dist_kpc.csv")
    assert "R" not in unsure and "--column dist=distance:kpc" in unsure.unused["dist"]
    assert (catalog.read(CASES / "lmc_dist_kpc.csv", columns={"dist": "distance:kpc"})["z"] < -25).all()


def test_what_a_survey_cuts_is_counted():
    apogee, sdss = (catalog.read(CASES / name) for name in ("apogee_extratarg.csv", "astra_dr19.fits"))
    assert [(cut.reason.split()[2], cut.removed) for cut in apogee.cuts] == [("telluric", 1), ("repeated", 1)]
    assert (sdss.survey, catalog.select(sdss)[0].ids.tolist()) == ("SDSS-V DR19 (ASPCAP)", ["1", "2", "3"])


def test_stars_that_are_numbered_in_each_cluster():
    stars = catalog.read(CASES / "long_plain_value.csv", relative_to="Fe")
    assert stars.ids.tolist() == ["Alpha 1", "Alpha 2", "Beta 1"]


def test_arrays_from_fits_are_big_endian():
    data = fits.getdata(CASES / "big_endian.fits")
    for source in (pd.DataFrame(data), data, np.array(data), {name: data[name] for name in data.names}):
        assert catalog.read(source).complete().ids.tolist() == KA
