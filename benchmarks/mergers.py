"""CPU time of forces and of validation, and wall time of the commands, which simulate their runs afresh."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import rebound

import r_bridge
from benchmarks.measure import command_row, compare, shared
from pychem import mergers, nbody, stats

TINY_STEP = 1e-9


def in_rebound(x):
    simulation = rebound.Simulation()
    simulation.root_size, simulation.gravity, simulation.opening_angle2 = 4 * np.abs(x).max(), "tree", 0.7**2
    simulation.softening, simulation.integrator, simulation.dt = 0.03, "leapfrog", TINY_STEP
    for position in x:
        simulation.add(m=1 / len(x), x=position[0], y=position[1], z=position[2])
    simulation.steps(1)
    return simulation, np.array([particle.vxyz for particle in simulation.particles]) / TINY_STEP


def median_error(x, accelerations):
    errors = []
    for star in range(0, len(x), len(x) // 1000):
        apart = x - x[star]
        exact = (apart / ((apart**2).sum(axis=1, keepdims=True) + 0.03**2) ** 1.5).mean(axis=0)
        errors.append(np.linalg.norm(accelerations[star] - exact) / np.linalg.norm(exact))
    return f"{np.median(errors):.2%}"


def forces():
    for n, w0 in [(4000, 5), (64_000, 3), (64_000, 8), (256_000, 5), (1_024_000, 5)]:
        x = nbody.King(w0).sample(n, rng=1)[0]
        ours, peers, name = partial(nbody.accelerations, x, 1 / n), {}, f"Forces, {n:,} stars, W0 = {w0}"
        if n <= 64_000:
            simulation, theirs = in_rebound(x)
            peers = {f"REBOUND (error {median_error(x, theirs)})": partial(simulation.steps, 1)}
            name += f" (error {median_error(x, ours())})"
        yield compare(name, ours, peers, target="20x" * (n == 64_000))


def commands(runs, output):
    def classify(title, name, **others):
        return command_row(title, "mergers", "classify", shared("data/clusters") / name, "--runs", runs, **others)

    first = classify("`mergers classify` from nothing, DISK on disk", "NGC_288.txt", target="360 s; 2 GB")
    yield first.replace("DISK", f"{sum(path.stat().st_size for path in runs.iterdir()) / 1e6:,.0f} MB")
    for name, stars in {"NGC_288.txt": "10,591", "NGC_5904_M_5.txt.gz": "24,260"}.items():
        yield classify(f"`mergers classify` after that, {stars} stars", name, runs=2, target="10 s")
    study = ("mergers", "study", "--runs", runs, "-o", output)
    yield command_row("`mergers study` from nothing", *study, target="240 s; 2 GB")


def classifiers(runs):
    mocks = mergers.observe(nbody.simulate(nbody.PRESETS["short"], runs), rng=0)
    job = partial(mergers.validate, mocks, features=["deciles"], rng=0)
    yield compare(
        "Validation, 100 splits", partial(job, backend="python"), {"R": partial(job, backend="r")}, target="5x"
    )

    def fit_and_predict(kind, backend):
        x, y = mocks.features["deciles"], mocks.is_merger
        kind(backend=backend).fit(x[::2], y[::2]).predict(x[1::2])

    for kind in (stats.C50, stats.KNN, stats.SVM):
        job = partial(fit_and_predict, kind)
        yield compare(f"{kind.__name__}, 650 rows", partial(job, "python"), {"R": partial(job, "r")})


def rows():
    yield from forces()
    with tempfile.TemporaryDirectory() as folder:
        yield from commands(Path(folder, "runs"), Path(folder, "study"))
        if r_bridge.available(*r_bridge.PACKAGES):
            yield from classifiers(Path(folder, "runs"))
