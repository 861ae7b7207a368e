import json

import pandas as pd
import pytest

from pychem import gce
from pychem.studies import histories, mixing, planning

OWN = """
elements = ["Mg", "Eu", "Ba"]
errors = [0.02, 0.1]
stars = 40
end_time = 6
[base]
gas_mass = 0
[grid]
imf = ["kroupa", "salpeter"]
delays = ["exponential", {law = "power_law", minimum = 0.04}]
eta = [0.5, 2.5, 8]
[fiducials."<b>$ours"]
eta = 2.5
"""


def test_a_study_of_ones_own_grid(command, tmp_path):
    (tmp_path / "own.toml").write_text(OWN)
    status, output, _ = command("histories", tmp_path / "own.toml", "-o", tmp_path / "out")
    purity = pd.read_csv(tmp_path / "out/purity.csv")
    assert (status, len(purity), "paper" in output) == (0, 24, False)
    assert purity.groupby("eta")["purity"].mean().idxmin() == 2.5
    assert json.loads((tmp_path / "out/summary.json").read_text())["inputs"]["elements"] == ["Mg", "Eu", "Ba"]


def test_a_stopped_scan_resumes_from_its_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(mixing, "CHUNK", 2)
    options = {
        "grid": gce.Grid({"eta": range(1, 21), "nu": [1e-10, 1e-9]}),
        "errors": [0.1],
        "rng": 1,
        "backend": "python",
    }
    whole, mix, started = histories.run(**options), mixing.Mixing._score, []

    def counted(self, tracks, first, *rest):
        started.append(first)
        if first == 30 and started.count(30) == 1:
            raise KeyboardInterrupt
        return mix(self, tracks, first, *rest)

    monkeypatch.setattr(mixing.Mixing, "_score", counted)
    with pytest.raises(KeyboardInterrupt):
        histories.run(checkpoint=tmp_path, **options)
    pd.testing.assert_frame_equal(histories.run(checkpoint=tmp_path, **options).purity, whole.purity)
    assert started.count(2) == 1
    histories.run(checkpoint=tmp_path, **options | {"rng": 2})
    assert started.count(2) == 2


def test_the_planner_finds_the_one_element_that_differs_and_nothing_between_twins():
    models = {"a": gce.MW_FID, "b": gce.MW_FID.replace(ia_model="CDD2")}
    options = {"stars": [100], "errors": [0.002, 0.5], "trials": 40, "rng": 0}
    plan = planning.run(models, elements=["Mg", "Ni", "Al"], rank_errors=0.005, **options)
    assert plan.elements["element"][0] == "Ni"
    assert plan.chances["score"][0] > 0.85 > 0.65 > plan.chances["score"][1]
    assert (plan.chances["low"] <= plan.chances["chance"]).all()
    windy = {"a": gce.MW_FID, "b": gce.MW_FID.replace(eta=0.2)}
    assert planning.run(windy, shares={"a": 3, "b": 1}, elements="O Fe Al", **options).chances["score"][0] > 0.85
    twins = planning.run(dict.fromkeys("ab", gce.MW_FID), elements=["Fe"], **options)
    assert twins.fewest_stars().isna().all()
    assert not twins.chances["chance"].any()


def test_the_plan_command(command, tmp_path):
    (tmp_path / "plan.toml").write_text(
        'stars = [30, 300]\nerrors = 0.02\ntrials = 40\nelements = "O Fe Al"\nquench = {b = 3}\n[models.a]\n'
        '[models.b]\nlike = "dwarf-fid"'
    )
    status, output, _ = command("plan", tmp_path / "plan.toml", "-o", tmp_path / "out")
    assert (status, "at 0.02 dex" in output, len(pd.read_csv(tmp_path / "out/elements.csv"))) == (0, True, 3)
