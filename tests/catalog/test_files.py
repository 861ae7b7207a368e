import functools
import gzip
import http.server
import threading

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table

from pychem import InputError, catalog

CLEAN = "id,[Fe/H],e_[Fe/H],[Mg/Fe],age\n007,-0.5,0.02,0.25,9.5\nHD 2,0.1,0.03,,2.25\nHD 3,-1.25,0.04,0.4,12\n"
ROWS = CLEAN.splitlines()
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def assert_clean(stars):
    assert stars.ids.tolist() == ["007", "HD 2", "HD 3"]
    np.testing.assert_array_equal(stars.abundances().values, [[-0.5, 0.25], [0.1, np.nan], [-1.25, 0.4]])
    np.testing.assert_array_equal([stars.iron.error, stars["age"]], [[0.02, 0.03, 0.04], [9.5, 2.25, 12]])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + SEMICOLONS.replace("\n", "\r\n"),
        "sep=;\nMy stars, 2026;;;;\n;;;;\n" + SEMICOLONS + ";;;;\n\n",
        "Table 1\n\n" + CLEAN.replace(",", "\t").replace("-", "−"),
        CLEAN.upper(),
        "```csv\n" + CLEAN + "Mean,-0.55,,0.3,8\n```",
        CLEAN.replace(",", " , ").replace(",  ,", ", -9999.99 ,").rstrip(),
        CLEAN.replace("\n", ",\n").replace(",,2", ",<0.3,2"),
        "# a comment\n# "
        + CLEAN.replace(",,", ",9.99,").replace(",", "  ").replace("HD 2", '"HD 2"').replace("HD 3", '"HD 3"'),
        "\n".join([ROWS[0], ",dex,dex,dex,Gyr", *ROWS[1:3], ROWS[0], ROWS[0], ROWS[3], ROWS[0]]),
        "#VizieR\n\n"
        + "\n".join([ROWS[0], " ,[Sun],[Sun],[Sun],Gyr", "---,---,-,---,---", *ROWS[1:]]).replace(",", "|"),
    ],
)
def test_text_as_people_save_it(tmp_path, text):
    (tmp_path / "stars").write_bytes(text.encode())
    assert_clean(catalog.read(tmp_path / "stars"))


@pytest.fixture
def frame(tmp_path):
    (tmp_path / "stars.csv").write_text(CLEAN)
    return pd.read_csv(tmp_path / "stars.csv", dtype={"id": str})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("kind", ["fits", "ascii.ecsv", "votable", "ascii.mrt", "parquet"])
def test_every_format_is_told_from_its_content(tmp_path, frame, kind, zipped):
    path = tmp_path / "stars.dat"
    frame.to_parquet(path) if kind == "parquet" else Table.from_pandas(frame).write(str(path), format=kind)
    if zipped:
        path.write_bytes(gzip.compress(path.read_bytes()))
    assert_clean(catalog.read(path))


def test_objects_and_urls(tmp_path, frame):
    for source in (frame, frame.set_index("id"), Table.from_pandas(frame), catalog.read(frame).to_pandas()):
        assert_clean(catalog.read(source))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert_clean(catalog.read(f"http://127.0.0.1:{server.server_port}/stars.csv"))
        server.shutdown()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (ROWS[0].encode(), "no rows"),
        (CLEAN[:-10].encode(), "line 4 has 3 fields"),
        (CLEAN.replace("0.25", "0,25").encode(), "line 2 has 6 fields"),
        (CLEAN.replace("0.03", "O.03").encode(), "'O.03' in row 2"),
        (CLEAN.replace("age", "MG_FE").replace("9.5", "0.1").replace("12", "0.2").encode(), "same abundance"),
        (b"1,2\n3,4\n", "no header"),
        (b"SIMPLE  =" + b" " * 100, "Cannot read"),
        (gzip.compress(CLEAN.encode())[:-20], "Cannot read"),
    ],
)
def test_bad_files_are_refused_by_cause(tmp_path, content, cause):
    (tmp_path / "stars").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        catalog.read(tmp_path / "stars")


@pytest.mark.parametrize(
    ("name", "options", "stars", "complete", "ratio", "count", "mean"),
    [
        ("apogee/rc_dr14_27238.fits", {}, 27_238, 27_238, "[Mg/Fe]", 27_238, 0.0596),
        ("apogee/rc_dr14_kepler_ages.csv", {}, 2186, 2186, "[Ti II/Fe]", 2186, None),
        ("apogee/giants_dr17_ages.csv.gz", {}, 13_568, 13_291, "[C+N/H]", 13_568, None),
        ("apogee/corot_apogee_anders2017.fit", {}, 606, 533, "[Mg/H]", 606, -0.054),
        ("apogee/apogee_sgr.fits", {}, 343, 339, "[Ti/Fe]", 3, None),
        ("abundances/table_abunds.txt", {}, 79, 78, "[S I/H]", 79, None),
        ("abundances/final_abundances_w_ncapture.csv", {}, 80, 79, "[S I/H]", 80, None),
        ("abundances/DelgadoMena20172019.fits", {}, 1059, 1050, "[Mg I/Fe]", 1059, 0.0391),
        ("abundances/kirby11.txt", {}, 2961, 1220, "[Mg/Fe]", 1563, 0.2398),
        ("abundances/amarsi_19.tsv", {"version": "3N,3L"}, 187, 166, "[O/H]", 169, -0.5028),
        ("abundances/roederer14.tsv", {}, 313, 275, "[Eu II/Fe]", 141, None),
        ("abundances/Bensby_et_al_2014_stellab.txt", {}, 714, 600, "[O/Fe]", 618, None),
        ("abundances/hypatia-20052024.csv", {"relative_to": "H"}, 8868, 3210, "[Mg/H]", 8555, None),
    ],
)
def test_published_catalogues(shared, name, options, stars, complete, ratio, count, mean):
    found = catalog.describe(catalog.read(shared / "data" / name, **options))
    assert (found["stars"], found["complete"], found["abundances"][ratio]["count"]) == (stars, complete, count)
    assert all(each["error_column"] for each in found["abundances"].values() if each["count"])
    assert mean is None or found["abundances"][ratio]["mean"] == pytest.approx(mean, abs=1e-4)
    for option in options:
        with pytest.raises(InputError, match="--" + option.replace("_", "-")):
            catalog.read(shared / "data" / name)


def test_the_solar_twins_two_tables_agree(shared):
    table, wide = (
        catalog.read(shared / "data/abundances" / name)
        for name in ("table_abunds.txt", "final_abundances_w_ncapture.csv")
    )
    rows = pd.Index(wide.ids).get_indexer(table.ids)
    for label, each in table.measured.items():
        np.testing.assert_allclose(
            [each.value, each.error], [wide.measured[label].value[rows], wide.measured[label].error[rows]]
        )


def test_r_and_z_from_the_sky_are_the_catalogues_own(shared):
    table = pd.read_csv(shared / "data/apogee/rc_dr14_kepler_ages.csv")
    stars = catalog.read(table.drop(columns=["R_GAL", "Z_GAL"]))
    np.testing.assert_allclose([stars["R"], stars["z"]], [table["R_GAL"], table["Z_GAL"]], atol=0.01)
