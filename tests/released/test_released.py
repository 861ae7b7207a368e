"""What the manual of release 0.1.0 showed still runs. `examples/` holds its code and settings, and never changes."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

from pychem import gce, nbody

EXAMPLES = Path(__file__).with_name("examples")


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_python(script, tmp_path, monkeypatch, request):
    if script.stem == "vignette_with_r":
        request.getfixturevalue("r")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [str(script)])
    runpy.run_path(str(script), run_name="__main__")
    if script.stem.startswith("vignette"):
        assert list(tmp_path.glob("results/*/*.rds" if script.stem == "vignette_with_r" else "results/*/report.html"))


@pytest.mark.parametrize(
    ("page", "word", "result"),
    [("evolution", "evolve", "track.csv"), ("histories", "histories", "out"), ("planning", "plan", "out")],
)
def test_settings(page, word, result, command, tmp_path):
    assert command(word, EXAMPLES / f"{page}.toml", "-o", tmp_path / result)[0] == 0
    assert (tmp_path / result).exists()


def test_a_plan_of_runs(tmp_path):
    (tmp_path / "my_run").mkdir()
    np.savetxt(tmp_path / "my_run/conf.3_0", np.random.default_rng(0).random((200, 7)))
    (tmp_path / "plan.toml").write_text((EXAMPLES / "mergers.toml").read_text())
    own, imported = nbody.read_plan(tmp_path / "plan.toml")
    assert (own.n_stars, own.is_merger, imported.is_merger) == (32_000, True, False)


def test_a_result_folder_is_still_known_as_the_commands_own(command, tmp_path):
    files = ["tree.nwk", "consensus.nwk", "stars.csv", "branches.csv", "rectangular.png", "paths.png", "report.html"]
    for name in (*files, "notes.txt"):
        (tmp_path / name).write_text("earlier")
    (tmp_path / "summary.json").write_text(json.dumps({"pychem": "0.1.0", "command": "tree", "files": files}))
    gce.mock_stars(gce.evolve(gce.FIDUCIALS), 12, errors=0.05, rng=1).to_pandas().to_csv(
        tmp_path / "in.csv", index=False
    )
    assert command("tree", tmp_path / "in.csv", "-o", tmp_path, "--redraws", 5)[0] == 0
    assert [file.name for file in tmp_path.iterdir() if file.read_bytes() == b"earlier"] == ["notes.txt"]
