import errno
import shutil
import signal
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pychem import InputError, nbody
from pychem.nbody import leapfrog

SCRIPT = """
import signal, sys
from pychem import nbody
signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background inherits an order to ignore it.
nbody.leapfrog.STAR_STEPS_PER_LEG = 20_000
run = nbody.Run("a/b", [nbody.Cluster(4, 500, 0.5)] * 2, start=0, n_snapshots=60, replicas=2)
nbody.simulate([run], sys.argv[1], rng=3)
"""
RUN = nbody.Run("a/b", [nbody.Cluster(4, 500, 0.5)] * 2, start=0, n_snapshots=60, replicas=2)
# Commit 5ce7bb3 wrote these, with seed 3. The unfinished one has two of its six snapshots.
FORMAT_1 = Path(__file__).with_name("format_1")
TINY = nbody.Run("tiny", [nbody.Cluster(4, 30, 0.75), nbody.Cluster(6, 20, 0.25)], start=0.5, n_snapshots=6, impact=0.5)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_to_the_same_result(tmp_path, stop):
    with subprocess.Popen([sys.executable, "-c", SCRIPT, tmp_path / "stopped"], stderr=subprocess.DEVNULL) as process:
        while not list(tmp_path.glob("stopped/*.legs/state.h5")):
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(stop)
    assert list(tmp_path.glob("stopped/*.legs"))
    resumed, whole = (nbody.simulate([RUN], tmp_path / name, rng=3)[0] for name in ("stopped", "whole"))
    np.testing.assert_array_equal(list(resumed.snapshots()), list(whole.snapshots()))
    assert next(whole.snapshots()).shape == (2000, 3)
    assert not list(tmp_path.glob("stopped/*.legs"))


def test_a_stored_run_is_reused_and_one_of_a_later_format_refused(tmp_path, monkeypatch):
    run = nbody.Run("a", [nbody.Cluster(4, 100)], start=1, n_snapshots=2)
    nbody.simulate([run], tmp_path)
    (path,) = tmp_path.glob("*.h5")
    # Stored runs are found by this name, so a change to it would orphan them.
    assert path.name == "a-2476f6584fdb.h5"
    monkeypatch.delattr(leapfrog, "advance")
    assert nbody.simulate([run], tmp_path, rng=np.int64(0))[0].times.tolist() == [1, 1.5]
    with h5py.File(path, "a") as file:
        file.attrs["version"] = 3
    with pytest.raises(InputError, match="newer pychem"):
        nbody.simulate([run], tmp_path)


def test_velocities_and_progenitors_are_stored(tmp_path):
    (simulation,) = nbody.simulate(TINY, tmp_path, rng=3)
    (last,) = simulation.particles([-1])
    with h5py.File(*tmp_path.glob("*.h5")) as file:
        assert (file.attrs["version"], file["progenitor"][()].tolist()) == (2, [0] * 30 + [1] * 20)
        np.testing.assert_allclose(last.velocities, file["final_velocity"], rtol=1e-6)
        assert "softening" not in file.attrs["settings"]


def test_two_callers_share_one_simulation_on_a_disk_without_flock(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    legs, advance = [], leapfrog.advance
    monkeypatch.setattr("fcntl.flock", unsupported)
    monkeypatch.setattr(leapfrog, "advance", lambda *given: legs.append(time.sleep(0.2)) or advance(*given))
    with ThreadPoolExecutor(2) as pool, warnings.catch_warnings(action="ignore"):
        first, second = pool.map(lambda _: next(nbody.simulate(TINY, tmp_path)[0].snapshots()), range(2))
    assert len(legs) == 1 and (first == second).all()


def test_a_generator_seeds_a_run(tmp_path):
    first, again, other = (
        next(nbody.simulate([TINY], tmp_path, rng=np.random.default_rng(seed))[0].snapshots()) for seed in (1, 1, 2)
    )
    assert (first == again).all() and (first != other).all()


@pytest.mark.parametrize("stage", ["finished", "unfinished"])
def test_runs_in_format_1_are_reused(tmp_path, monkeypatch, stage):
    shutil.copytree(FORMAT_1 / stage, tmp_path / "old")
    fresh = list(nbody.simulate(TINY, tmp_path / "new", rng=3)[0].particles())
    monkeypatch.delattr(leapfrog, "initial_state")
    (simulation,) = nbody.simulate(TINY, tmp_path / "old", rng=3)
    assert [path.name for path in tmp_path.glob("old/tiny*")] == ["tiny-50e2eaa61690.h5"]
    with h5py.File(FORMAT_1 / "finished/tiny-50e2eaa61690.h5") as file:
        for positions in (simulation.snapshots(), (each.positions for each in fresh)):
            np.testing.assert_allclose(list(positions), file["position"], atol=1e-3)
    first, *_, last = simulation.particles()
    assert np.isnan(first.velocities).all() and np.isfinite(last.velocities).all() == (stage == "unfinished")
    assert (last.progenitor == fresh[0].progenitor).all() and (last.masses == fresh[0].masses).all()


@pytest.mark.parametrize("change", ["physics", "rotation", "forces"])
def test_nothing_stale_is_reused(tmp_path, monkeypatch, change):
    shutil.copytree(FORMAT_1 / "finished", tmp_path, dirs_exist_ok=True)
    if change == "physics":
        monkeypatch.setattr(leapfrog, "PHYSICS", 2)
    run = {
        "physics": TINY,
        "rotation": replace(TINY, clusters=[replace(each, rotation=1) for each in TINY.clusters]),
        "forces": replace(TINY, forces=[nbody.Tide(5)]),
    }[change]
    nbody.simulate(run, tmp_path, rng=3)
    assert len(list(tmp_path.glob("*.h5"))) == 2


def test_a_plan_takes_clouds_orbits_and_tides(tmp_path):
    (tmp_path / "plan.toml").write_text(
        "[[run]]\nname = 1\nclusters = [{virial_ratio = 0.2, n_stars = 50}, {w0 = 5, n_stars = 50, rotation = 1}]\n"
        "orbit = {pericentre = 1, eccentricity = 0.5}\ntide = {jacobi_radius = 9, pole = [1, 0, 0]}"
    )
    clusters = [nbody.Cloud(0.2, 50), nbody.Cluster(5, 50, rotation=1)]
    expected = nbody.Run("1", clusters, orbit=nbody.Orbit(1, 0.5), forces=[nbody.Tide(9, pole=(1, 0, 0))])
    assert nbody.read_plan(tmp_path / "plan.toml") == [expected]


def binary(order, extra):
    """Three stars, two of them a pair whose centre of mass comes last."""

    def record(data):
        return (marker := np.array(len(data), f"{order}i4").tobytes()) + data + marker

    body = [[7, 1], [1, 2, 3, 3], np.zeros(8 * extra), range(12), range(12, 24), np.zeros(4 * extra), np.zeros(4)]
    return record(np.array([4, 1, 1, 2], f"{order}i4").tobytes()) + record(
        np.concatenate(body).astype(f"{order}f4").tobytes()
    )


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("extra", [0, 1])
def test_nbody6_and_nbody6pp(tmp_path, order, extra):
    (tmp_path / "OUT3").write_bytes(binary(order, extra) * 2)
    first, _ = nbody.read_snapshots(tmp_path / "OUT3")
    assert (first.time, *first.masses, *first.positions[-1], *first.velocities[0]) == (7, 1, 2, 3, 6, 7, 8, 12, 13, 14)


@given(st.integers(0, 170), st.binary(max_size=6), st.integers(0, 200))
def test_damaged_output_is_read_or_refused(tmp_path_factory, at, noise, length):
    path, data = tmp_path_factory.getbasetemp() / "damaged", binary("<", 0)
    path.write_bytes((data[:at] + noise + data[at + len(noise) :])[:length])
    try:
        snapshots = list(nbody.read_snapshots(path))
    except InputError:
        return
    assert all(np.isfinite(each.positions).all() for each in snapshots)


@pytest.mark.parametrize(
    "text", ["2\t1 2 3\t0 0 0\n2\t4 5 6\t0 0 0\n", "Z,Y,X,Mass\n3,2,1,2\n6,5,4,2\n", "# m x y z\n2 1 2 3\n2 4 5 6"]
)
def test_text(tmp_path, text):
    (tmp_path / "stars").write_text(text)
    (snapshot,) = nbody.read_snapshots(tmp_path / "stars")
    assert (snapshot.masses.tolist(), snapshot.positions.tolist()) == ([2, 2], [[1, 2, 3], [4, 5, 6]])


@pytest.mark.parametrize("name", ["OUT3", "conf.3_0"])
def test_real_output_starts_in_standard_units(shared, name):
    first = next(nbody.read_snapshots(shared / "data/nbody" / name))
    assert (first.masses.sum(), nbody.energy(first.positions, first.velocities, first.masses, 0)) == pytest.approx(
        (1, -0.25), rel=0.03
    )
