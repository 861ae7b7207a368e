import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pychem import mergers, nbody
from pychem.report.mergers import findings
from pychem.studies import mergers as study

RUN = '[[run]]\nname = "{}"\nstart = {}\nn_snapshots = 25\nclusters = [{}]\n'
PLAN = "".join(
    RUN.format(f"merger {w0}", 30, f"{{w0 = {w0}, n_stars = 2000, mass = 0.5}}," * 2)
    + RUN.format(f"lone {w0}", 2, f"{{w0 = {w0}, n_stars = 4000}}")
    for w0 in (3, 5, 7)
)


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    (path := tmp_path_factory.mktemp("plan") / "plan.toml").write_text(PLAN)
    return path


@pytest.fixture(scope="module")
def simulations(plan):
    return nbody.simulate(nbody.read_plan(plan))


def flattened(ratio, n=3000):
    return nbody.King(5).sample(n, rng=0)[0][:, :2] * [1, ratio]


def balls(n):
    return list(np.random.default_rng(n).normal(size=(40, n, 3)))


def test_the_short_preset_shows_what_the_paper_does_and_what_it_misses(command, shared, tmp_path):
    assert command("mergers", "study", "-o", tmp_path)[0] == 0
    table, summary = pd.read_csv(tmp_path / "errors.csv"), json.loads((tmp_path / "summary.json").read_text())
    assert list(table) == ["features", "classifier", "split", "drop_pc1", "mean", "sd"]
    errors = table.set_index(["features", "split", "drop_pc1", "classifier"])["mean"].sort_index()
    assert errors["deciles", "snapshot", False].between(0.07, 0.19).all()
    assert (errors["deciles", "snapshot", True] > errors["deciles", "snapshot", False]).all()
    assert errors["ellipticity", "run", False].max() <= 0.03 < 0.2 < errors["deciles", "run", False].min()
    assert summary["pc1_w0_spearman"] >= 0.95
    assert summary["largest_energy_drift"] < 0.015


def test_both_engines_give_the_same_table(r, simulations):
    ours, theirs = (study.run(simulations, splits=5, rng=0, backend=backend).trials for backend in ("python", "r"))
    pd.testing.assert_frame_equal(ours, theirs)


def test_a_large_drift_of_energy_is_among_the_findings(simulations):
    found = study.run(simulations, splits=2, rng=0, backend="python")
    assert "drifted" not in " ".join(findings(found))
    drifting = replace(found, simulations=[replace(each, energy_drift=0.15) for each in simulations])
    assert "drifted by 15%" in findings(drifting)[-1]


def test_ellipticity_is_as_noisy_in_a_rich_run_as_in_a_poor_one():
    runs = [nbody.Simulation(str(n), False, np.zeros(40), balls(n).__iter__) for n in (1000, 16_000)]
    mocks = mergers.observe(runs, views=1, rng=0)
    poor, rich = mocks.features["ellipticity"][:, 0].reshape(2, -1).mean(axis=1)
    assert rich == pytest.approx(poor, rel=0.3)  # At their own counts it would be a quarter.


def test_a_verdict_can_learn_from_a_plan_alone(command, plan, tmp_path):
    np.savetxt(tmp_path / "flat.txt", flattened(0.75))
    assert command("mergers", "classify", tmp_path / "flat.txt", "--plan", plan, "-o", tmp_path / "out")[0] == 0
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert (summary["inputs"]["runs"], list(summary["probability_against"])) == (6, ["king"])
    assert summary["inputs"]["age"] < 0.5 < summary["probability"] < 0.99


def test_features_against_their_definitions():
    stars = np.random.default_rng(0).normal(size=(200_000, 2))
    x = stars[:, 0]
    expected = (np.quantile(x, [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9]) - np.median(x)) / np.subtract(
        *np.quantile(x, [0.75, 0.25])
    )
    np.testing.assert_allclose(mergers.deciles(stars * [3, 1] + 5)[:8], expected)
    # A Gaussian with axis ratio q has an m = 2 amplitude of (1 - q) / (1 + q).
    assert mergers.ellipticity(stars * [1, 0.6] @ [[0.6, 0.8], [-0.8, 0.6]])[[0, -1]] == pytest.approx(
        [0.25, 0.4], abs=0.005
    )


def test_own_snapshots_join_a_study(command, tmp_path):
    for name, ratio in {"a": 1, "b": 1, "c": 0.7, "d": 0.6}.items():
        np.savetxt(tmp_path / f"{name}.dat", nbody.King(5).sample(1000, rng=ord(name))[0] * [1, ratio, ratio])
        with (tmp_path / "plan.toml").open("a") as plan:
            plan.write(f'[[run]]\nname = "{name}"\nmerger = {str(ratio < 1).lower()}\nfiles = "{name}.*"\n')
    assert command("mergers", "study", "--plan", tmp_path / "plan.toml", "-o", tmp_path / "out")[0] == 0
    assert len(pd.read_csv(tmp_path / "out/mocks.csv")) == 400
