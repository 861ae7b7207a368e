"""What `histories`, `plan` and `mergers` say before they start. The clock is replaced by a count of the work."""

import pytest

from pychem import gce, nbody, phylo
from pychem.core import progress, rehearsal
from pychem.nbody import forces, suite
from pychem.studies import histories, planning, scanning


@pytest.fixture
def clock(monkeypatch):
    """A list to which work appends its seconds."""
    spent = []
    monkeypatch.setattr(rehearsal, "perf_counter", lambda: sum(spent))
    monkeypatch.setattr(rehearsal, "thread_count", lambda: 1)
    return spent


@pytest.fixture
def said(monkeypatch, clock):
    """Each announcement, with trees that take a second for every ten tips. The clock restarts at it."""
    found, build = [], phylo.nj_many

    def timed(points, **options):
        clock.append(points.shape[0] * points.shape[1] / 10)
        return build(points, **options)

    monkeypatch.setattr(phylo, "nj_many", timed)
    monkeypatch.setattr(progress, "is_shown", lambda: True)
    monkeypatch.setattr(progress, "expect", lambda *arguments: (found.append(arguments), clock.clear()))
    return found


def test_a_plan_foresees_all_its_trees_and_is_not_changed_by_rehearsing(said, clock, monkeypatch):
    options = {"stars": [10, 200], "rank_stars": 20, "elements": "O Mg Fe", "trials": 12, "rng": 1, "backend": "python"}
    plan = planning.run(**options)
    ((seconds, advice),) = said
    assert (seconds, "`stars`" in advice) == (pytest.approx(sum(clock), rel=0.01), True)
    monkeypatch.setattr(progress, "is_shown", lambda: False)
    assert planning.run(**options).elements.equals(plan.elements)


def test_a_scan_foresees_only_the_trees_that_are_not_saved(said, clock, monkeypatch, tmp_path):
    monkeypatch.setattr(scanning, "CHUNK", 4)
    monkeypatch.setattr(histories, "explain", lambda *arguments: None)
    monkeypatch.setattr(histories, "_example_models", lambda grid: {})
    options = {"grid": gce.Grid({"eta": range(1, 17)}), "elements": "O Fe", "rng": 1, "backend": "python"}
    for n_models in (16, 4):
        histories.run(checkpoint=tmp_path, **options)
        assert sum(clock) == 60 * n_models
        assert said[-1][0] == pytest.approx(sum(clock) + scanning.OTHER_SECONDS, rel=0.01)
        next(tmp_path.glob("*/*.npz")).unlink()


def test_simulating_is_foreseen_for_the_runs_that_are_not_stored(clock, monkeypatch, tmp_path):
    pull = forces.Gravity.accelerations
    monkeypatch.setattr(forces.Gravity, "accelerations", lambda self, x: (clock.append(len(x) ** 2), pull(self, x))[1])
    runs = [nbody.Run(str(n), [nbody.Cluster(5, n)], start=10, n_snapshots=1) for n in (20, 50, 200)]
    nbody.simulate(runs[-1], tmp_path)
    seconds = suite.seconds_to_simulate(runs, tmp_path, 0)
    clock.clear()
    nbody.simulate(runs, tmp_path)
    assert seconds == pytest.approx(sum(clock), rel=0.02)
    assert suite.seconds_to_simulate(runs, tmp_path, 0) == 0


def test_the_study_of_mergers_speaks_once_before_it_simulates(command, monkeypatch, tmp_path):
    def stop(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(nbody, "simulate", stop)
    monkeypatch.setattr(suite, "seconds_to_simulate", lambda *arguments: 36_000)
    errors = command("mergers", "study", "--preset", "literal", "--runs", tmp_path, "-o", tmp_path / "out")[2]
    assert (errors.count("This will take about 10 hours."), "--preset short" in errors) == (1, True)
