"""Wall time and memory of `pychem cluster`. For other sizes: `python -m benchmarks.groups 300000 1000000`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from astropy.table import Table

from benchmarks.measure import HEADER, row, run_command, shared
from pychem import catalog, populations

RED_CLUMP = shared("data/apogee/rc_dr14_27238.fits")
TARGETS = {300_000: "90 s; 2 GB", 1_000_000: "600 s; 4 GB"}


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


def rows(sizes=(200, None, 100_000)):
    """None stands for the real red clump."""
    with tempfile.TemporaryDirectory() as name:
        for n in sizes:
            file = Path(name, f"{n}.fits") if n else RED_CLUMP
            if n:
                write_survey(n, file)
            # The first run of a small sample may have compiled.
            runs = [run_command("cluster", file, "-o", Path(name, "out")) for _ in range(2 if n == 200 else 1)]
            label = f"{n:,} stars like the red clump's" if n else "the 27,238 red-clump stars"
            yield row(f"`cluster`, {label}", *min(runs), target=TARGETS.get(n, "") if n else "20 s")


if __name__ == "__main__":
    print(HEADER)
    for line in rows([int(each) for each in sys.argv[1:]]) if sys.argv[1:] else rows():
        print(line, flush=True)
