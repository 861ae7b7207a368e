"""Wall time and memory of the commands on whole surveys, each from one run."""

import tempfile
from pathlib import Path

import numpy as np
from astropy.table import Table

from benchmarks.measure import RED_CLUMP, command_row
from pychem import catalog, populations

AXES = {
    "gas_mass": (5e9, 5e10),
    "inflow_mass": (9e10, 9e11),
    "inflow_time": (1, 10),
    "eta": (0.5, 5),
    "nu": (6e-10, 2.4e-9),
}
SCAN = "[grid]\n" + "".join(f"{name} = {np.linspace(*ends, 10).tolist()}\n" for name, ends in AXES.items())


def write_survey(n, path):
    """Stars like the red clump's, in its 19 abundances. Each is a blend of two on the same side of the high-α line."""
    stars, rng = catalog.read(RED_CLUMP), np.random.default_rng(0)
    found, high = stars.abundances(), populations.high_alpha(stars)
    first, values = rng.integers(len(stars), size=n), np.empty((n, len(found.labels)), np.float32)
    for side in (False, True):
        pool, rows = found.values[high == side], high[first] == side
        blend = found.values[first[rows]] + rng.choice(pool, rows.sum()) - 2 * pool.mean(axis=0)
        values[rows] = pool.mean(axis=0) + blend / np.sqrt(2)
    errors = found.errors.astype(np.float32)[first]
    values += rng.normal(0, 0.1 * errors)  # No two stars are then the same.
    names = [label.strip("[]").replace(" ", "").replace("/", "_").upper() for label in found.labels]
    Table([*values.T, *errors.T], names=[*names, *(f"{name}_ERR" for name in names)]).write(path)


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for command, target in {"cluster": "20 s", "tree": "90 s", "fit": "120 s; 2 GB"}.items():
            title = f"`{command}`, the 27,238 red-clump stars"
            yield command_row(title, command, RED_CLUMP, "-o", folder / command, target=target)
        for n, target in {300_000: "90 s; 2 GB", 1_000_000: "600 s; 4 GB"}.items():
            write_survey(n, file := folder / f"{n}.fits")
            title = f"`cluster`, {n:,} stars like the red clump's"
            yield command_row(title, "cluster", file, "-o", folder / str(n), target=target)
        (scan := folder / "scan.toml").write_text(SCAN)
        yield command_row("`histories`, 100,000 models", "histories", scan, "-o", folder / "scan", target="1 GB")
