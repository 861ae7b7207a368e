"""Every vignette, and every Python and TOML example in the README and the docs, runs."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

from pychem import inference
from pychem.nbody import read_plan

ROOT = Path(__file__).parents[1]
PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if "```python" in page.read_text()]


@pytest.mark.parametrize("script", sorted(ROOT.glob("vignettes/*.py")), ids=lambda path: path.stem)
def test_vignette(script, tmp_path, monkeypatch, request):
    if script.stem == "with_r":
        request.getfixturevalue("r")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [str(script)])
    runpy.run_path(str(script), run_name="__main__")
    assert list(tmp_path.glob("results/*/*.rds" if script.stem == "with_r" else "results/*/report.html"))


@pytest.mark.parametrize(
    ("files", "count"),
    [(("table_abunds.txt", "final_ages_combination.csv"), 79), (("DelgadoMena20172019.fits",), 1059)],
)
def test_the_trees_vignette_on_real_stars(shared, files, count, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["trees.py", *(str(shared / "data/abundances" / name) for name in files)])
    assert len(runpy.run_path(str(ROOT / "vignettes/trees.py"))["study"].stars) == count


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
        exec(compile(block, str(page), "exec"), names)
    assert len(names) > 1


def saved_toml(page, folder):
    path = folder / "mine.toml"
    path.write_text(re.search(r"```toml\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)[1])
    return path


@pytest.mark.parametrize(
    ("page", "word", "result"),
    [("evolution", "evolve", "track.csv"), ("histories", "histories", "out"), ("planning", "plan", "out")],
)
def test_toml_example(page, word, result, command, tmp_path):
    assert command(word, saved_toml(page, tmp_path), "-o", tmp_path / result)[0] == 0
    assert (tmp_path / result).exists()


def test_the_example_of_a_plan_of_runs(tmp_path):
    (tmp_path / "my_run").mkdir()
    np.savetxt(tmp_path / "my_run/conf.3_0", np.random.default_rng(0).random((200, 7)))
    own, imported = read_plan(saved_toml("mergers", tmp_path))
    assert (own.n_stars, own.is_merger, imported.is_merger) == (32_000, True, False)


def test_the_example_of_a_set_up(tmp_path):
    stars = inference.mock_dwarf(30, rng=1).query("[Fe/H] > -2.5")
    names = inference.Likelihood(stars, str(saved_toml("fitting", tmp_path))).names
    assert "delays_minimum" in names and "inflow_time" not in names
