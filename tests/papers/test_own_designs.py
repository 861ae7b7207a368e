import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from pychem import gce
from pychem.studies import histories, mixing, planning, scanning, surveys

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
    monkeypatch.setattr(scanning, "CHUNK", 2)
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
    for row in plan.chances.itertuples():
        assert (row.low, row.high) == pytest.approx(
            binomtest(round(40 * row.chance), 40).proportion_ci(method="wilson")
        )
    windy = {"a": gce.MW_FID, "b": gce.MW_FID.replace(eta=0.2)}
    assert planning.run(windy, shares={"a": 3, "b": 1}, elements="O Fe Al", **options).chances["score"][0] > 0.85
    twins = planning.run(dict.fromkeys("ab", gce.MW_FID), elements=["Fe"], **options)
    assert twins.fewest_stars().isna().all()
    assert not twins.chances["chance"].any()


def test_more_trials_take_no_more_memory_and_each_round_of_ranking_sees_the_same_stars(monkeypatch):
    monkeypatch.setattr(surveys, "BLOCK", 5000)
    score, seen, peaks = surveys.Block.scores, [], []
    monkeypatch.setattr(
        surveys.Block, "scores", lambda self, *rest: (seen.append(self.true.sum()), score(self, *rest))[1]
    )
    for trials in (10, 50, 500):  # The first fills the caches.
        seen.clear()
        tracemalloc.start()
        planning.run(stars=[100], errors=[0.1], elements="Mg Fe", trials=trials, rng=1, backend="python")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 2 * peaks[1]
    # Ten blocks each for the one design, for the ranking's three tries and for the two fresh ones.
    assert sorted(np.unique(seen, return_counts=True)[1]) == [1] * 10 + [2] * 10 + [3] * 10


def test_the_plan_command(command, tmp_path):
    (tmp_path / "plan.toml").write_text(
        'stars = [30, 300]\nerrors = 0.02\ntrials = 40\nelements = "O Fe Al"\nquench = {b = 3}\n[models.a]\n'
        '[models.b]\nlike = "dwarf-fid"'
    )
    status, output, _ = command("plan", tmp_path / "plan.toml", "-o", tmp_path / "out")
    assert (status, "at 0.02 dex" in output, len(pd.read_csv(tmp_path / "out/elements.csv"))) == (0, True, 3)


@pytest.mark.parametrize("successes", [0, 7, 40])
def test_wilsons_interval_is_scipys(successes):
    expected = binomtest(successes, 40).proportion_ci(method="wilson")
    assert planning.wilson_interval(successes / 40, 40) == pytest.approx(expected, abs=1e-7)


def test_the_best_of_many_useless_elements_does_no_better_than_one_alone():
    twins = dict.fromkeys("ab", gce.MW_FID.replace(end_time=3))
    options = {"stars": [12], "rank_stars": 12, "errors": [3], "rank_errors": 3, "trials": 10, "backend": "python"}
    plans = [planning.run(twins, elements=gce.PAPER_ELEMENTS[:10], rng=seed, **options) for seed in range(25)]
    best, unchosen = np.mean([(plan.elements["score"][0], plan.chances["score"][0]) for plan in plans], axis=0)
    assert best == pytest.approx(unchosen, abs=0.02)  # Scored on the trials that chose it, it gains 0.04.


def small_study(checkpoint, eta=2.5):
    grid = gce.Grid({"nu": np.geomspace(1e-10, 2e-9, 14)}, gce.Model(eta=eta))
    options = {"errors": [0.1], "elements": "O Fe", "n_tips": 20, "end_time": 3, "backend": "python", "rng": 1}
    return histories.run(grid=grid, fiducials={"mw": gce.MW_FID}, checkpoint=checkpoint, **options).purity


def test_stale_and_damaged_chunks_are_done_again(tmp_path, monkeypatch):
    monkeypatch.setattr(scanning, "CHUNK", 1)
    monkeypatch.setattr(histories, "explain", lambda *arguments: None)
    wind = [1.0]

    def eta(time):
        return wind[0] + 0 * time

    before = small_study(tmp_path, eta)
    wind[0] = 8.0
    after = small_study(None, eta)
    assert not before.equals(after)
    pd.testing.assert_frame_equal(small_study(tmp_path, eta), after)
    for file, size in zip(sorted(tmp_path.glob("*/*.npz")), [0, 100] * 7, strict=True):
        file.write_bytes(file.read_bytes()[:size])
    pd.testing.assert_frame_equal(small_study(tmp_path, eta), after)
    assert not list(tmp_path.glob("*/*.part"))


def test_a_study_of_three_elements_with_ones_own_yields_credits_those(command, tmp_path):
    (tmp_path / "mine").mkdir()
    massive = gce.Yields().massive_stars.to_pandas()[["Z", "mass", "remnant", "H", "He", "Mg", "Si", "Fe"]]
    massive.to_csv(tmp_path / "mine/massive_stars.csv", index=False)
    (tmp_path / "mine/solar.csv").write_text("element,log_eps\nMg,7.6\nSi,7.5\nFe,7.5\n")
    (tmp_path / "own.toml").write_text(
        'yields = "mine"\nelements = "Mg Si Fe"\nerrors = 0.1\nstars = 20\nend_time = 3\ndt = 0.05\n'
        "[base]\nnu = 5e-10\n[grid]\neta = [1, 5]\n[fiducials.a]"
    )
    assert command("histories", tmp_path / "own.toml", "-o", tmp_path / "out")[0] == 0
    page, inputs = (tmp_path / "out/report.html").read_text(), json.loads((tmp_path / "out/summary.json").read_text())
    assert ("your own table" in page, "Chieffi" in page, "Karakas (2010)" in page) == (True, False, True)
    inputs = inputs["inputs"]
    assert (inputs["dt"], inputs["end_time"], inputs["scheme"], inputs["base"]["nu"]) == (0.05, 3, "flexce", 5e-10)
    assert list(inputs["yields"]) == [inputs["base"]["yields"]]
    assert inputs["base"]["yields"].startswith("own massive_stars")


def test_a_plan_compares_fitted_models_by_default_and_reads_a_fits_file(tmp_path):
    options = {"stars": [30], "rank_stars": 30, "errors": [0.05], "trials": 10, "backend": "python"}
    plan = planning.run(elements="Mg Fe", **options)
    assert (plan.names, plan.sampling) == (("high-alpha-disc", "gse"), "survivors")
    assert gce.evolve(plan.models["gse"]).ratio("Fe")[-1] < -0.3
    assert planning.run(elements="Fe", quench={"dwarf-fid": 3}, **options).names == ("mw-fid", "dwarf-fid")
    best = gce.MODELS["sculptor"].replace(yields=gce.ConstantYields({"Mg": 1e-3, "Fe": 5e-4}))
    (tmp_path / "best.toml").write_text(gce.model_toml(best))
    plan = planning.run(**planning.read_settings(tmp_path / "best.toml"), **options)
    assert (plan.models["best"], sorted(plan.elements["element"])) == (best, ["Fe", "Mg"])
