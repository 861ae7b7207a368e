"""On a real Dask cluster of two worker processes on loopback."""

import os
import signal
import threading
import time

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from pychem import gce, inference, nbody
from pychem.studies import populations


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1, "silence_logs": 50}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def test_a_grid_survives_the_loss_of_a_worker(client, command, tmp_path):
    (tmp_path / "grid.toml").write_text("errors = [0.15]")
    victim, killed = next(iter(client.run(os.getpid).values())), threading.Event()

    def kill_part_way():
        deadline = time.monotonic() + 120
        while not list(tmp_path.glob("there/.pychem-unfinished/*/0.npz")) and time.monotonic() < deadline:
            time.sleep(0.005)
        os.kill(victim, signal.SIGKILL)
        if not list(tmp_path.glob("there/.pychem-unfinished/*/960.npz")):
            killed.set()

    threading.Thread(target=kill_part_way, daemon=True).start()
    for name, flags in {"there": ["--scheduler", client.scheduler.address], "here": []}.items():
        assert command("histories", tmp_path / "grid.toml", "-o", tmp_path / name, *flags)[0] == 0
    assert killed.is_set()
    assert (tmp_path / "there/purity.csv").read_bytes() == (tmp_path / "here/purity.csv").read_bytes()


def test_redraws_are_the_same_there(client, command, tmp_path):
    stars = populations.mock_disc(300, rng=0)
    stars.to_pandas().to_csv(tmp_path / "stars.csv", index=False)
    for name, flags in {"there": ["--scheduler", client.scheduler.address], "here": []}.items():
        assert command("tree", tmp_path / "stars.csv", "-o", tmp_path / name, *flags)[0] == 0
    assert (tmp_path / "there/tree.nwk").read_bytes() == (tmp_path / "here/tree.nwk").read_bytes()
    there, here = (
        populations.run(stars, redraws=20, rng=0, backend="python", executor=each)
        for each in (client.get_executor(), None)
    )
    pd.testing.assert_frame_equal(there.to_pandas(), here.to_pandas())


def test_simulations_and_drawn_models_are_the_same_there(client, tmp_path):
    runs = [nbody.Run(f"W{w0}", [nbody.Cluster(w0, 500)], start=1, n_snapshots=3) for w0 in (3, 6)]
    there, here = (
        nbody.simulate(runs, tmp_path / "a", executor=client.get_executor()),
        nbody.simulate(runs, tmp_path / "b"),
    )
    np.testing.assert_array_equal([list(each.snapshots()) for each in there], [list(each.snapshots()) for each in here])
    models = [gce.MW_FID.replace(poisson=True)] * 40
    np.testing.assert_array_equal(
        gce.evolve(models, rng=1, executor=client.get_executor()).n_ia, gce.evolve(models, rng=1).n_ia
    )


def test_fits_are_the_same_there(client):
    samples = {name: inference.mock_dwarf(20, rng=seed) for seed, name in enumerate("ab")}
    there, here = (
        inference.fit_each(samples, executor=each, elements="Fe,Mg", samples=50, rng=0)
        for each in (client.get_executor(), None)
    )
    for name in samples:
        np.testing.assert_array_equal(there[name].draws, here[name].draws)
