import bz2
import gzip
import io
import lzma
import pickle
import zipfile

import h5py
import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from astropy.table import MaskedColumn, Table
from hypothesis import given
from hypothesis import strategies as st

from pychem import InputError, catalog
from pychem.catalog.formats import fits as fits_reader
from pychem.catalog.formats import packing, unique_names

STARS = pd.DataFrame({"Star": ["HD 122563", "HD 2"], "[Fe/H]": [-2.7, -1.1], "[Mg/Fe]": [0.4, np.nan]})


def assert_read(path, **options):
    stars = catalog.read(path, **options)
    assert stars.ids.tolist() == STARS["Star"].tolist()
    np.testing.assert_allclose(stars.abundances(["Fe", "Mg"]).values, STARS.iloc[:, 1:])
    return stars


@pytest.mark.parametrize(
    "text",
    [
        "Star       [Fe/H]  [Mg/Fe]\nHD 122563   -2.70     0.40\nHD 2        -1.10\n",
        'Star [Fe/H] [Mg/Fe]\n"HD 122563" -2.7 ± 0.1 0.4\n"HD 2" -1.1 < 0.3\n',
        "| Star | [Fe/H] | [Mg/Fe] |\n|:--|---:|---:|\n| HD 122563 | -2.7 | 0.4 |\n| HD 2 | -1.1 | |\n",
        '"X.Fe.H." "X.Mg.Fe."\n"HD 122563" -2.7 0.4\n"HD 2" -1.1 NA\n',
        "Star,[Fe/H],[Mg/Fe]\nHD 122563,-2.70 ± 0.1,0.4:\n#HD 9,0,0\nHD 2,-1.1 (0.2),...\nNote: all made up\n",
        "#Table\ta:\nx\ty\n \t \n-\t-\n#Table\tb:\nStar\t[Fe/H]\t[Mg/Fe]\n \t[-]\t[-]\n---\t---\t---\n"
        "HD 122563\t-2.7\t0.4\nHD 2\t-1.1\t\n",
        r"""\begin{deluxetable}{lcc}\tablecaption{Abundances}
        \tablehead{\colhead{Star} & \colhead{[Fe/H]} &
        \colhead{[\ion{Mg}{1}/Fe]\tablenotemark{a}} \\ \colhead{} & \colhead{(dex)} & \colhead{(dex)}}
        \startdata \cutinhead{Giants}
        HD~122563 & --2.70 & $+0.40^{+0.1}_{-0.2}$ \\ % a comment
        HD\,2\tablenotemark{b} & $-$1.10$\pm$0.07 & \nodata
        \enddata\end{deluxetable}""",
    ],
)
def test_layouts_of_text(tmp_path, text):
    (tmp_path / "stars").write_text(text, encoding="utf-8")
    assert_read(tmp_path / "stars")


def test_workbooks_and_arrays(tmp_path):
    with pd.ExcelWriter(tmp_path / "stars.xlsx") as book:
        STARS.to_excel(book, sheet_name="giants", index=False, startrow=2)
        book.sheets["giants"]["A1"] = "Table 1"
        STARS.head(1).to_excel(book, sheet_name="dwarfs", index=False)
    assert "2 (dwarfs)" in assert_read(tmp_path / "stars.xlsx").notes[0]
    assert len(catalog.read(tmp_path / "stars.xlsx", extension="dwarfs")) == 1
    array = STARS.to_records(index=False, column_dtypes={"Star": "S9"})
    np.save(tmp_path / "stars.npy", array)
    with h5py.File(tmp_path / "stars.h5", "w") as file:
        file.update({"a/Star": array["Star"], "a/fe_h": array["[Fe/H]"], "a/mg_fe": array["[Mg/Fe]"]})
    STARS.to_feather(tmp_path / "stars.arrow")
    for name in ("stars.npy", "stars.h5", "stars.arrow"):
        assert_read(tmp_path / name)


@pytest.mark.filterwarnings("ignore:It is strongly recommended")
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_fits_extensions(tmp_path, pack):
    parts = [fits.table_to_hdu(Table.from_pandas(each)) for each in (STARS.head(0), STARS, STARS.head(1))]
    parts[2].name = "ONE"
    fits.HDUList([fits.PrimaryHDU(), *parts]).writeto(buffer := io.BytesIO())
    (path := tmp_path / "stars").write_bytes(pack(buffer.getvalue()))
    assert_read(path)
    assert [len(catalog.read(path, extension=each)) for each in (2, "3", "one")] == [2, 1, 1]
    with pytest.raises(InputError, match=r"--extension takes 2, 3 \(ONE\)"):
        catalog.read(path, extension=1)


def test_fits_columns_are_astropys(tmp_path):
    table = Table(
        {
            "long": MaskedColumn([2**62 + 1, 0, 7], mask=[False, True, False]),
            "unsigned": np.array([0, 2**63 + 1, 5], np.uint64),
            "short": np.array([0, 65535, 5], np.uint16),
            "array": np.zeros((3, 2)),
            "truth": [True, False, True],
            "single": np.array([0.1, np.nan, 3], np.float32),
            "text": ["a b", "c", "NA"],
        }
    )
    table.write(tmp_path / "all.fits")
    del table["array"]
    pd.testing.assert_frame_equal(catalog.read_table(tmp_path / "all.fits"), table.to_pandas(), check_dtype=False)


def test_a_blank_in_an_ascii_fits_table_is_not_zero(tmp_path):
    part = fits.TableHDU.from_columns(
        [fits.Column("fe_h", "F6.2", array=[-1.25, 7.77]), fits.Column("n", "I3", array=[1, 77])]
    )
    part.writeto(buffer := io.BytesIO())
    (tmp_path / "stars").write_bytes(buffer.getvalue().replace(b"7.77 77", b" " * 7))
    np.testing.assert_array_equal(
        [catalog.read(tmp_path / "stars")[name] for name in ("[Fe/H]", "n")], [[-1.25, np.nan], [1, np.nan]]
    )


def test_a_large_file_gives_its_other_columns_on_demand(tmp_path, monkeypatch):
    columns = {"APOGEE_ID": ["a", "a", "b", "c"], "SNR": [5, 90, 50, 60], "FE_H": [9.99, 0.1, 0.2, 0.3]}
    Table(columns | {"VSCATTER": [0.0, 1, 2, 3], "GAIA_SOURCE_ID": 2**62 + np.arange(4)}).write(
        path := tmp_path / "s.fits"
    )
    whole = catalog.read(path)
    monkeypatch.setattr(fits_reader, "LARGE", 0)
    stars = pickle.loads(pickle.dumps(catalog.read(path)))
    assert list(stars.table) == list(columns) and stars.query("VSCATTER > 1.5")[::-1]["VSCATTER"].tolist() == [3, 2]
    pd.testing.assert_frame_equal(stars.to_pandas(), whole.to_pandas(), check_dtype=False)
    ages = catalog.read({"source_id": [2**62 + 2], "age": 5.0})
    np.testing.assert_array_equal(stars.join(ages)["age"], [np.nan, 5, np.nan])
    assert ages.join(stars)["VSCATTER"] == 2
    assert catalog.stack([stars[:1], whole[1:], stars])["VSCATTER"].tolist() == [1, 2, 3, 1, 2, 3]
    path.unlink()
    with pytest.raises(InputError, match="has changed since"):
        stars["VSCATTER"]


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "LARGEST", 1e6)
    (tmp_path / "stars.gz").write_bytes(gzip.compress(b"fe_h\n" + b"0\n" * 10**6))
    with zipfile.ZipFile(tmp_path / "stars.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sheet.xml", " " * 2 * 10**6)
    for name in ("stars.gz", "stars.xlsx"):
        with pytest.raises(InputError, match="which is the limit"):
            catalog.read(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "name"),
    [(b"%PDF-1.5", "PDF"), (pickle.dumps(STARS), "pickle"), (b'[{"a": 1}]', "JSON"), (b"\xd0\xcf\x11\xe0", r"\.xls")],
    ids=["pdf", "pickle", "json", "xls"],
)
def test_a_format_that_is_not_read_is_named(tmp_path, content, name):
    (tmp_path / "stars").write_bytes(content)
    with pytest.raises(InputError, match=name):
        catalog.read(tmp_path / "stars")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_one_accent_far_down_a_file(tmp_path, encoding):
    (tmp_path / "stars").write_bytes(("id,fe_h\n" + "a,-0.5\n" * 3000 + "Peña–1,0.1\n").encode(encoding))
    assert catalog.read(tmp_path / "stars").ids[-1] == "Peña–1"


@given(st.lists(st.sampled_from(["a", "a#2", "a#3", "b", "a#2#2"]), max_size=8))
def test_names_become_distinct_and_each_is_kept_once(names):
    unique = unique_names(names)
    assert len(set(unique)) == len(names) and all(unique[names.index(name)] == name for name in names)


@pytest.mark.parametrize("row", ['a,-1.5,"4,510","1,200.5"', "a;-1,5;4.510;1.200,5", "a;-1,5;4 510;1 200,5"])
def test_thousands_are_not_decimals(tmp_path, row):
    (tmp_path / "stars").write_text(row[1].join(["id", "fe_h", "Teff", "age_myr"]) + f"\n{row}\n")
    stars = catalog.read(tmp_path / "stars")
    assert [stars[name][0] for name in ("[Fe/H]", "Teff", "age")] == pytest.approx([-1.5, 4510, 1.2005])


def test_unusual_lines_far_down_a_file(tmp_path):
    rows = "id,fe_h,code\n" + "a,-0.5,01\n" * 300_000 + "#b,0,1\n,,\nid,fe_h,code\n------\n"
    (path := tmp_path / "stars").write_text(rows + "c,0.1,x\n\nNote: all made up\n")
    stars = catalog.read(path)
    assert (len(stars), stars.table["code"].iloc[[0, -1]].tolist()) == (300_001, ["01", "x"])
    assert all(any(f"line {number}" in note for note in stars.notes) for number in (300_002, 300_008))
    path.write_text(rows + "c,0,1,2\n")
    with pytest.raises(InputError, match="line 300006 has 4 fields"):
        catalog.read(path)
