"""Made-up stars, in tables laid out as published ones are."""

import numpy as np
import pytest
from astropy.table import Column, Table

from pychem import InputError, catalog


@pytest.fixture
def read(tmp_path):
    def read(*rows, **options):
        (path := tmp_path / "stars.csv").write_text("\n".join(rows) + "\n")
        return catalog.read(path, **options)

    return read


@pytest.mark.parametrize(
    "rows",
    [
        ("Star,[Fe/H],[O/Fe],[Ba/Fe],ulo", "a,-2,0.5,0.1,1", "b,-1,0.3,0.2,0"),
        ("Star,[Fe/H],[O/Fe],ul,[Ba/Fe],ul", "a,-2,0.5,1,0.1,0", "b,-1,0.3,0,0.2,0"),
        ("Star,[Fe/H],ul,[O/Fe],ul,[Ba/Fe]", "a,-2,1,0.5,0,0.1", "b,-1,0,0.3,0,0.2"),
        ("Star,[Fe/H],mark,[O/Fe],[Ba/Fe]", "a,-2,<,0.5,0.1", "b,-1,,0.3,0.2"),
        ("Star,El,[X/Fe],Note,[Fe/H]", "a,O,0.5,<,-2", "a,Ba,0.1,,-2", "b,O,0.3,,-1", "b,Ba,0.2,,-1"),
    ],
)
def test_a_limit_mark_finds_its_own_value(read, rows):
    stars = read(*rows)
    found = [stars[ratio] for ratio in ("[Fe/H]", "[O/Fe]", "[Ba/Fe]")]
    np.testing.assert_array_equal(found, [[-2, -1], [np.nan, 0.3], [0.1, 0.2]])
    np.testing.assert_array_equal(stars.measured["[O/Fe]"].upper_limit, [0.5, np.nan])


def test_unnamed_errors_follow_their_values(read):
    stars = read(
        "Star,[Fe/H],N,sigma,[Mg/Fe],err_stat,err_tot,Age,err,Teff,err",
        "a,-2,50,0.1,0.3,0.01,0.05,5.5,1.5,5000,50",
        "b,-1,60,0.2,0.2,0.01,0.06,6.5,2.5,5100,50",
    )
    errors = [stars.error("[Fe/H]"), stars.error("[Mg/Fe]"), stars["age_error"]]
    np.testing.assert_allclose(errors, [[0.1, 0.2], [0.05, 0.06], [1.5, 2.5]])
    assert "err_stat" in stars.unused


@pytest.mark.parametrize("name", ["s_FeI", "logeps(V)_sun", "ca_fe_var", "delta_MgFe", "Mg_detected", "C/O", "met50"])
def test_a_lookalike_is_listed_and_not_used(read, name):
    stars = read(f"Star,FeH,MgFe,{name}", "a,-2,0.3,0.07", "b,-1,0.2,0.08")
    assert list(stars.measured) == ["[Fe/H]", "[Mg/Fe]"]
    assert name in stars.unused


@pytest.mark.parametrize(
    ("name", "label", "value"),
    [
        ("log-e(Li)", "[Li/H]", 1.05),
        ("12+log(Ba/H)", "[Ba/H]", -0.08),
        ("sh", "[S/H]", 2.1),
        ("[{alpha}/Fe]", "[alpha/Fe]", 2.1),
    ],
)
def test_rarer_spellings(read, name, label, value):
    assert read(f"Star,feh,mgh,{name}", "a,-2,-1.7,2.1")[label] == pytest.approx([value])


def test_absolute_abundances_named_as_ratios_are_all_left_out(read):
    stars = read("Star,[Fe/H],Mg_H,Ba_H", "a,-0.1,7.5,2.1", "b,-0.3,7.4,1.9")
    assert list(stars.measured) == ["[Fe/H]"]
    assert {"Mg_H", "Ba_H"} <= stars.unused.keys()


def test_a_rows_own_name_says_what_it_holds(read):
    stars = read("Star,Species,[X/Fe]", "a,[Fe/H],-1", "a,MgI,0.3", "a,CaI,0.3", "a,SI,0.2", "a,[Y/Mg],-0.1")
    assert list(stars.measured) == ["[Fe/H]", "[Mg I/Fe]", "[Ca I/Fe]", "[S I/Fe]", "[Y/Mg]"]


@pytest.mark.parametrize("other", ["age_diff", "lowAge", "AgeInf", "age_q1", "age_var", "dAge", "age_2.5"])
def test_a_bound_or_a_spread_is_no_age(read, other):
    assert read(f"Star,feh,{other},age_iso", "a,-1,2,5")["age"] == [5]


def test_logarithmic_ages(read):
    assert read("Star,feh,lnAge", "a,-1,2")["age"] == pytest.approx([np.e**2])
    rows = ("Star,feh,age", *(f"s{k},-1,{9 + k / 5}" for k in range(6)))
    assert "log_age:yr" in read(*rows).unused["age"]
    assert read(*rows, columns={"age": "log_age:yr"})["age"][[0, -1]] == pytest.approx([1, 10])


def test_what_a_table_says_of_its_columns_is_obeyed():
    table = Table({"feh": [-1.0, -2.0], "EuFe": [0.5, 0.3]})
    table["f_EuFe"] = Column([1, 0], description="1 = upper limit")
    table["MgFe"] = Column([3, 1], unit="%")
    table["Age"] = Column([9.0, 10.0], description="Logarithm of the age in years")
    stars = catalog.read(table)
    np.testing.assert_allclose([stars["[Eu/Fe]"], stars["age"]], [[np.nan, 0.3], [1, 10]])
    assert "not dex" in stars.unused["MgFe"]


def test_hours_are_not_taken_for_degrees(read):
    rows = ("Star,feh,RA,Dec,dist_kpc", "a,-1,5.5,20,1", "b,-1,22.5,-40,2")
    assert "hours" in read(*rows).unused["RA"]
    assert read(*rows, columns={"RA": "ra:h"})["ra"] == pytest.approx([82.5, 337.5])


def test_a_header_of_two_rows(read):
    stars = read("Star,[Fe/H],[Na/Fe],[Na/Fe],Age", ",,LTE,NLTE,[Myr]", "a,-1,0.3,0.1,15", version="NLTE")
    assert (len(stars), stars["[Na/Fe]"][0], stars["age"][0]) == (1, 0.1, 0.015)


def test_a_survey_table_without_its_flag_says_so(read):
    assert any("no column ASPCAPFLAG" in note for note in read("APOGEE_ID,FE_H", "2M1,-1").notes)


def test_running_numbers_give_way_to_names():
    first = {"ID": [1, 2, 3], "Name": ["HD 11", "HD 12", "HD 13"], "feh": [-1.0, -2.0, 0.0]}
    stars = catalog.read(first, join={"ID": [1, 2, 3], "Name": ["HD 13", "HD 11", "HD 18"], "age": [3.0, 1.0, 8.0]})
    np.testing.assert_array_equal(stars["age"], [1, np.nan, 3])


def test_a_catalogues_numbers_match_only_its_own_stars():
    ages = {"HD": [12, 11], "age": [2.0, 1.0], "feh": [-0.9, -1.9]}
    stars = catalog.read({"Name": ["HD 11", "HIP 12"], "feh": [-1.0, -2.0]}, join=ages)
    np.testing.assert_array_equal(stars["age"], [1, np.nan])
    assert any("[Fe/H] went unused" in note for note in stars.notes)
    with pytest.raises(InputError, match="share no identifiers"):
        catalog.read({"HIP": [11, 12], "feh": [-1.0, -2.0]}, join=ages)


def test_an_accent_stored_apart_from_its_letter(tmp_path):
    (tmp_path / "stars.csv").write_text("Name,feh\nMu\u0308ller,-1\nb,-2\n", encoding="utf-8")
    assert len(catalog.read(tmp_path / "stars.csv").query("Name == 'M\u00fcller'")) == 1


@pytest.mark.parametrize(
    ("name", "values"), [("O/H", [-3.3, -3.5]), ("V_H", [1.4, 2.1]), ("na_fe_nlte_corr", [-0.1, -0.2])]
)
def test_what_only_looks_like_a_ratio_is_listed_and_not_used(name, values):
    stars = catalog.read({"[Fe/H]": [0, -0.2], name: values})
    assert (stars.labels(), list(stars.unused)) == (["[Fe/H]"], [name])


def test_888_is_no_ratio_but_may_be_an_absolute_abundance():
    stars = catalog.read({"[Fe/H]": [0, -0.2], "[Mg/Fe]": [0.1, -8.88], "A(O)": [8.69, 8.88]})
    assert stars["[Mg/Fe]"].tolist() == pytest.approx([0.1, float("nan")], nan_ok=True)
    assert stars["[O/H]"].tolist() == pytest.approx([0, 0.19])


@pytest.mark.parametrize(
    ("rows", "name"),
    [
        (("Star,[O/Fe],limO", "a,0.5,{}", "b,0.3,{}"), "limO"),
        (("Star,[O/Fe],limit", "a,0.5,{}", "b,0.3,{}"), "limit"),
        (("Star,El,l_[X/Fe],[X/Fe]", "a,O,{},0.5", "b,O,{},0.3"), "l_[X/Fe]"),
    ],
)
def test_unexplained_limit_codes_are_not_guessed(read, rows, name):
    for codes, meaning in (((1, 0), "limit"), ((-1, 0), "limit"), ((0, 1), "detection")):
        text = "\n".join(rows).format(*codes)
        with pytest.raises(InputError, match="=detection' if 0 is an upper limit"):
            read(text)
        found = read(text, columns={name: meaning}).measured["[O/Fe]"]
        np.testing.assert_array_equal([found.value, found.upper_limit], [[np.nan, 0.3], [0.5, np.nan]])


@pytest.mark.parametrize(
    "rows",
    [
        ("Star,[O/Fe],rmsO,limO", "a,0.5,,0", "b,0.3,0.1,1"),
        ("Star,[O/Fe],rmsO,limO", "a,0.5,,1", "b,0.3,0.1,0"),
        ("Star,[O/Fe],limO", "a,0.5,1", "b,0.3,"),
        ("Star,[O/Fe],O_detected", "a,0.5,False", "b,0.3,True"),
        ("Star,[O/Fe],det_O", "a,0.5,0", "b,0.3,1"),
    ],
)
def test_limit_codes_that_the_table_settles(read, rows):
    found = read(*rows).measured["[O/Fe]"]
    np.testing.assert_array_equal([found.value, found.upper_limit], [[np.nan, 0.3], [0.5, np.nan]])


@pytest.mark.parametrize("row", ["Sun,7.5,7.6,2.18", "Asplund,7.5,7.6,2.18", "Solar,,,2.18", "HD 9,5.0,6.1,0.2"])
def test_a_row_of_absolute_abundances_among_ratios_is_set_aside(read, row):
    stars = read("Star,[Fe/H],[Mg/Fe],[Ba/Fe]", "a,-1,0.3,0.1", "b,-2,0.4,2.5", row)
    np.testing.assert_array_equal(stars.abundances().values, [[-1, 0.3, 0.1], [-2, 0.4, 2.5], [np.nan] * 3])
    assert catalog.describe(stars)["abundances"]["[Ba/Fe]"]["impossible"] == 1
    assert any("cannot be ratios" in note and row.split(",")[0] in note for note in stars.notes)


def test_only_impossible_values_are_set_aside(read):
    stars = read("Star,[Fe/H],[C/Fe],[Mg/Fe],A(O)", "a,-7,4.4,3,7", "b,-1,8.88,0.3,8", "Sun,0,0,0,8.69", "Max,2,2,1,1")
    expected = [[-7, 4.4, 3], [-1, np.nan, 0.3], [0, 0, 0]]
    np.testing.assert_array_equal(stars.abundances("Fe,C,Mg").values, expected)
    assert catalog.select(stars)[0].ids.tolist() == ["a", "b"] and not np.isnan(stars["[O/H]"]).any()


def test_a_join_obeys_the_users_identifier():
    first = {"ID": [1, 2, 3], "Name": ["HD 11", "HD 12", "HD 13"], "feh": [-1.0, -2.0, 0.0]}
    second = {"ID": [1, 2, 9], "Name": ["HD 13", "HD 11", "HD 12"], "age": [3.0, 1.0, 8.0]}
    for stars in (catalog.read(first, join=second, id="ID"), catalog.read(first, id="ID").join(catalog.read(second))):
        np.testing.assert_array_equal(stars["age"], [3, 1, np.nan])
        assert any("--id Name joins by name" in note for note in stars.notes)
    with pytest.raises(InputError, match="share no identifiers"):
        catalog.read(first, join=second | {"ID": [7, 8, 9]}, id="ID")
    del second["ID"]
    assert catalog.read(first, join=second, id="ID")["age"].tolist() == [1, 8, 3]


@pytest.mark.parametrize(
    "rows",
    [
        ("Star [Fe/H] [Mg/Fe]", "HD 122563 -2.7", "HD 140283 -2.4"),
        ("Star [Fe/H] [Mg/Fe]", "a -1.0 0.2", "Ka 3 -2.7"),
        ("Name Teff logg feh", "18 Sco 5800 0.05", "HD1 5000 4.4 -1"),
        ("Name Teff logg feh", "BD+17 3248 5200 -2.1"),
        ("Name Teff logg feh", "Ka 1 5200 -2.1", "Ka 2 5100 -2.0", "Ka 3 5000 -1.9"),
        ("n Name vr feh", "1 a 10.5 -1", "2 b 20.5 -1", "3 Ka 22892-052 -3.1"),
    ],
)
def test_a_blank_in_a_name_does_not_hide_a_missing_value(read, rows):
    with pytest.raises(InputError, match="and a missing value"):
        read(*rows)


def test_whole_numbers_after_whole_names(read):
    assert len(read("isotope A yield", "He 4 0.1", "Cs 133 0.2")) == 2
    assert read("Star Teff feh", "Sun 5772 0", "Vega 9602 -0.5", "HD1 5000 -1")["Teff"].tolist() == [5772, 9602, 5000]
    assert read("Star NFe feh", "Vega 12 -0.5", "Sirius 30 0.4").ids.tolist() == ["Vega", "Sirius"]
    stars = read("Star       [Fe/H]  [Mg/Fe]", "HD 122563   -2.70", "HD 140283             0.30")
    np.testing.assert_array_equal(stars.abundances().values, [[-2.7, np.nan], [np.nan, 0.3]])


@pytest.mark.parametrize("separator", [",", " ", "\t", ";"])
@pytest.mark.parametrize("title", ["Abundances", "Table 2: Abundances of the stars in the field", "My stars\n\nMay"])
def test_a_title_may_stand_above_a_commented_header(tmp_path, separator, title):
    table = "#name,[Fe/H],[Mg/Fe],age\na,-1.0,0.3,9.5\nb,-0.5,0.2,7.5\nc,0.1,0.0,2.5\nd,0.2,0.1,3.5\n"
    (file := tmp_path / "stars.txt").write_text(f"{title}\n{table.replace(',', separator)}")
    assert catalog.read(file).abundances(["[Fe/H]"]).values.ravel().tolist() == [-1.0, -0.5, 0.1, 0.2]


@pytest.mark.parametrize("comment", ["# - dex dex", "# name iron magnesium", "# from our paper"])
def test_a_comment_under_the_header_is_not_the_header(tmp_path, comment):
    (file := tmp_path / "stars.txt").write_text(f"name [Fe/H] [Mg/Fe]\n{comment}\na -1.0 0.3\nb -0.5 0.2\n")
    assert catalog.read(file).abundances(["[Fe/H]"]).values.ravel().tolist() == [-1.0, -0.5]


@pytest.mark.parametrize("marks", ["1,0,0", "0,1,1", "<,,"])
def test_limits_on_ages_are_found_as_those_on_abundances_are(tmp_path, marks):
    rows = zip(["a,-1.0,9.5,", "b,-0.5,7.5,1.0", "c,0.1,2.5,0.5"], marks.split(","), strict=True)
    (file := tmp_path / "stars.csv").write_text("name,[Fe/H],age,e_age,l_age\n" + "\n".join(map(",".join, rows)))
    np.testing.assert_array_equal(catalog.read(file).to_pandas()["age"], [np.nan, 7.5, 2.5])


def test_unexplained_limits_on_ages_are_settled_by_the_user(read):
    rows = "name,[Fe/H],age,l_age", "a,-1.0,9.5,1", "b,-0.5,7.5,0"
    with pytest.raises(InputError, match="l_age=detection"):
        read(*rows)
    for meaning, ages in {"limit": [np.nan, 7.5], "detection": [9.5, np.nan]}.items():
        np.testing.assert_array_equal(read(*rows, columns={"l_age": meaning}).to_pandas()["age"], ages)
