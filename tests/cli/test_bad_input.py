"""Every command refuses what it cannot use by naming the cause. A traceback would fail the test."""

import re

import numpy as np
import pytest

HEADER = "id,fe_h,mg_fe,si_fe,x,y\n"
TABLES = {
    "empty": ("", "empty"),
    "header only": (HEADER, "no rows"),
    "one row": (HEADER + "a,0.1,0.2,0.3,1,1\n", "at least 3|from 4|too few"),
    "all missing": (HEADER + "a,,,,,\n" * 200, "usable|too few|no header"),
    "constant": (HEADER + "a,0.1,0.2,0.3,1,1\n" * 200, "same abundances|one place"),
    "infinite": (HEADER + "a,inf,-inf,inf,inf,inf\n" * 200, "usable|too few"),
    "truncated": (HEADER + "a,0.1,0.2,0.3,1,1\n" * 200 + "b,0.", "line 202"),
    "other columns": ("town,people\nA,12\nB,15\n", "No abundances|needs columns"),
    "binary": (np.random.default_rng(0).bytes(3000), "UTF-8"),
    "absent": (None, "No such file"),
}
SETTINGS = {
    "empty table": ("[grid]\n[models]\n[run]\n[model.x]", "no key|no parameter|key = value"),
    "truncated": ("dt = [0.1,", "Invalid|no key|numbers|needed"),
    "a catalogue": (HEADER, "Expected|key = value"),
    "binary": (np.random.default_rng(0).bytes(3000), "utf-8"),
    "absent": (None, "No such file"),
}


def refusal(command, folder, name, content, *words):
    if content is not None:
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    status, output, errors = command(*words, folder / name, *(["-o", folder / "out"] if words != ("describe",) else []))
    assert status
    return output + errors


@pytest.mark.parametrize("case", TABLES)
@pytest.mark.parametrize("words", ["describe", "cluster", "tree", "crosscheck", "mergers classify"])
def test_tables(command, tmp_path, words, case, request):
    content, cause = TABLES[case]
    if words == "crosscheck":
        request.getfixturevalue("r")
    if words == "describe" and case in ("one row", "constant"):
        (tmp_path / "stars").write_text(content)
        assert command("describe", tmp_path / "stars")[0] == 0  # There is nothing wrong with describing these.
    else:
        assert re.search(cause, refusal(command, tmp_path, "stars", content, *words.split()))


@pytest.mark.parametrize("case", SETTINGS)
@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("evolve", "a.cfg"),
        ("evolve", "a.toml"),
        ("histories", "a.toml"),
        ("plan", "a.toml"),
        ("mergers study --plan", "a.toml"),
    ],
)
def test_settings(command, tmp_path, words, name, case):
    content, cause = SETTINGS[case]
    assert re.search(cause, refusal(command, tmp_path, name, content, *words.split()))


@pytest.mark.parametrize(
    ("words", "text", "cause"),
    [
        ("histories", "[grid]\neta = 3", "list of values"),
        ("histories", "[grid]\neta = [1, inf]", "eta must be finite"),
        ("histories", "[grid]\neta = [1]", "grid of 2"),
        ("histories", "stars = 5000", "from 4 stars"),
        ("histories", "stars = 'many'", "must be a whole number"),
        ("histories", "elements = 5", "Cannot track 5"),
        ("histories", "elements = ['Li', 'Fe']", "Cannot track Li"),
        (
            "histories",
            "[grid]\n" + "".join(f"{name} = {list(range(1, 201))}\n" for name in ("eta", "radius", "gas_mass")),
            "1,000,000",
        ),
        ("plan", "[models.a]", "exactly two"),
        ("plan", "stars = [1e9]", "5,000"),
        ("plan", "errors = ['x']", "must be a number"),
        ("plan", "sampling = 'all'", "sampling must be"),
        ("mergers study --plan", "[[run]]\nname = 'a'\nclusters = [{w0 = 5, n_stars = 100}]", "two mergers"),
        ("mergers study --plan", "[[run]]\nname = 'a'\nclusters = [{w0 = 5, n_stars = 1e9}]", "10,000,000"),
        ("mergers study --plan", "[[run]]\nname = 'a'\nmerger = true\nfiles = 'none*'", "No file matches"),
    ],
)
def test_values(command, tmp_path, words, text, cause):
    assert cause in refusal(command, tmp_path, "a.toml", text, *words.split())
    assert not (tmp_path / "out/report.html").exists()


def test_a_library_size_is_not_ignored_beside_a_preset(command):
    status, _, error = command("mergers", "classify", "members.csv", "--preset", "short", "--library-size", 50)
    assert status and "leave out --library-size" in error
