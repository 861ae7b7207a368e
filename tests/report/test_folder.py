import io

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table

from pychem import InputError
from pychem.plot import style
from pychem.report import table_files
from pychem.report.folder import ResultFolder
from pychem.report.page import Figure, Page, Section

TABLE = pd.DataFrame({"x": [1]})


def write(path, tables, *parts, command="test"):
    return ResultFolder(path, command).write(Page("Title", [], [Section("Part", parts)]), {}, tables)


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir()}


def test_a_second_run_replaces_only_its_own_files(tmp_path):
    write(tmp_path, {"old.csv": TABLE})
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, {"new.csv": TABLE})
    assert contents(tmp_path).keys() == {"new.csv", "notes.txt", "report.html", "summary.json"}


@pytest.mark.parametrize("name", ["table.csv", "summary.json", "report.html"])
def test_a_users_file_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("[]")
    with pytest.raises(InputError, match=name):
        write(tmp_path, {"table.csv": TABLE})
    assert contents(tmp_path) == {name: b"[]"}


def test_neither_a_failure_nor_another_command_harms_a_result(tmp_path):
    write(tmp_path, {"table.csv": TABLE})
    before = contents(tmp_path)
    with pytest.raises(ZeroDivisionError):
        write(tmp_path, {"table.csv": TABLE + 1}, Figure("broken", "", lambda: 1 / 0))
    with pytest.raises(InputError, match="did not write"):
        write(tmp_path, {}, command="other")
    assert contents(tmp_path) == before


def test_users_text_stays_text(tmp_path):
    def titled():
        figure, axes = style.panels()
        style.title(axes[0, 0], r"$\nonsense$")
        return figure

    table = pd.DataFrame({"<b>": ["<script>", "=1+1", "-0.5", "+a"], "x": -1.0})
    page = write(tmp_path, {"table.csv": table}, "<i>", table, Figure("f", '"><u>', titled)).read_text()
    assert not any(tag in page for tag in ("<script>", "<b>", "<i>", "<u>"))
    assert (tmp_path / "table.csv").read_text().split()[1:] == [
        "<script>,-1.0",
        "'=1+1,-1.0",
        "-0.5,-1.0",
        "'+a,-1.0",
    ]


def test_a_clash_with_a_file_to_come_is_refused_at_the_start(tmp_path):
    (tmp_path / "tree.pdf").write_text("mine")
    ResultFolder(tmp_path, "test", ["tree.png"])
    with pytest.raises(InputError, match=r"tree\.pdf"):
        ResultFolder(tmp_path, "test", ["tree.png"], format="pdf")


@pytest.mark.parametrize("link", [None, "symlink_to", "hardlink_to"])
def test_an_earlier_result_that_is_now_the_input_is_spared(tmp_path, link):
    write(tmp_path / "out", {"stars.csv": TABLE})
    source = tmp_path / "out/../out/stars.csv"
    if link:
        getattr(source := tmp_path / "other.csv", link)(tmp_path / "out/stars.csv")
    with pytest.raises(InputError, match="is an input"):
        ResultFolder(tmp_path / "out", "test", inputs=[None, "https://example.org/a.csv", source])


@pytest.mark.parametrize(("format", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89PNG")])
def test_figures_for_print_are_small_and_repeatable(tmp_path, format, start):
    def crowded():
        figure, axes = style.panels()
        axes[0, 0].scatter(*np.random.default_rng(0).normal(size=(2, 20_000)), s=1, linewidths=0)
        return figure

    page = Page("Title", [], [Section("Part", [Figure("plane", "", crowded)])])
    for name in "ab":
        assert "image/png" in ResultFolder(tmp_path / name, "test", format=format).write(page, {}, {}).read_text()
    written = (tmp_path / f"a/plane.{format}").read_bytes()
    assert written.startswith(start) and len(written) < 500_000 and b"/Type3" not in written
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


@pytest.mark.filterwarnings("ignore:It is strongly recommended")
@pytest.mark.parametrize("tables", ["fits", "ecsv"])
def test_tables_for_topcat_keep_names_ids_and_missing_values(tmp_path, tables):
    table = pd.DataFrame(
        {"id": ["α Boo", "NA", None], "gaia": pd.array([2**62 + 1, None, 3]), "[Mg/Fe]": [0.25, np.nan, 0], 7: True}
    )
    ResultFolder(tmp_path, "test", tables=tables).write(Page("Title", [], []), {}, {"stars.csv": table})
    found = Table.read(tmp_path / f"stars.{tables}")
    assert found.colnames == ["id", "gaia", "[Mg/Fe]", "7"]
    assert (found["id"][0], found["id"][1]) == ("α Boo", "NA")
    assert (found["gaia"].tolist(), found["[Mg/Fe]"].tolist()) == ([2**62 + 1, None, 3], [0.25, None, 0])


def test_a_large_table_reads_back_as_a_small_one_does(monkeypatch):
    table = pd.DataFrame(
        {
            "=id": ['a,"b"\nc', "=1+1", None],
            "gaia": pd.array([2**62 + 1, None, 3]),
            "x": [0.1 + 0.2, np.nan, -np.inf],
            "kept": [True, False, True],
            "mixed": [1, "α", 2.5],
        }
    )
    small = table_files.csv_bytes(table)
    monkeypatch.setattr(table_files, "MANY_CELLS", 1)
    large = table_files.csv_bytes(table)
    assert large != small
    pd.testing.assert_frame_equal(*(pd.read_csv(io.BytesIO(each), dtype=str) for each in (small, large)))


def test_a_star_named_like_a_comment_survives_ecsv():
    text = table_files.table_bytes(pd.DataFrame({"id": ["#7", "B"], "row": [1, 2]}), "ecsv").decode()
    assert Table.read(text, format="ascii.ecsv")["id"].tolist() == ["#7", "B"]


def test_a_pages_numbers_line_up_and_missing_ones_are_blank():
    table = pd.DataFrame({"rounded": [0.93, -0.0, np.nan], "tiny": [1e-9, 2e-9, 0.5], "whole": [1, 2, 3]})
    html = Page("", [], [Section("", [table])]).html({})
    for row in (["0.93", "1e-09", "1"], ["0.00", "2e-09", "2"], ["", "0.5", "3"]):
        assert "".join(f"<td>{cell}</td>" for cell in row) in html


def test_numbers_are_written_alike_with_and_without_pandas():
    columns = {"[Fe/H]": np.array([np.nan, -np.inf, 0.1, -0.0]), "mass": np.array([2e10, 1e16, 1 / 3, 1e-5])}
    assert table_files.numbers_csv(columns) == table_files.csv_bytes(pd.DataFrame(columns))
