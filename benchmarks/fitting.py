"""The likelihood's CPU time, and the wall time of `pychem fit`. Set VICE_PYTHON to time VICE too."""

import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import compare, row, run_command, shared
from benchmarks.trials.galaxies import gse
from pychem import catalog, gce, inference

TEN = ["Fe", "O", "Mg", "Al", "Si", "Ca", "Ti", "Cr", "Mn", "Ni"]


def rows():
    peers = {}
    if python := os.environ.get("VICE_PYTHON"):
        peers["VICE, the model alone"] = float(
            subprocess.check_output([python, Path(__file__).with_name("vice_dwarf.py")])
        )
    values = [1.01, 8.84, 6.2e-11, 5.4, 7.78e-4, 1.23e-3] * np.random.default_rng(0).lognormal(0, 0.1, (1024, 6))
    job = partial(inference.Likelihood(gse(), "johnson2023"), values)
    yield compare("A model and its likelihood, 187 stars", job, peers, per=len(values), target="500x")

    dwarf = gce.evolve(gce.DWARF_FID, elements=TEN)
    samples = {
        "gse": gse(),
        "mock": gce.mock_stars(dwarf, 500, errors=0.05, iron_error=0.05, sampling="survivors", rng=0),
        "clump": catalog.read(shared("data/apogee/rc_dr14_27238.fits"))[:27_000:54],
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, stars in samples.items():
            stars.to_pandas().to_csv(f"{folder}/{name}.csv", index=False)

        def timed(title, name, *options, target):
            return row(
                title, *run_command("fit", f"{folder}/{name}.csv", *options, "-o", f"{folder}/{name}"), target=target
            )

        timed("", "gse", "--samples", 50, target="")  # It may have to compile.
        yield timed("`fit --setup johnson2023`, 187 stars", "gse", "--setup", "johnson2023", target="8 s")
        yield timed("`fit`, 187 stars", "gse", target="")
        yield timed("`fit`, 500 mock stars, 10 elements", "mock", "--no-ages", target="30 s")
        yield timed("`fit`, 500 red-clump stars, 10 elements", "clump", "--elements", ",".join(TEN), target="30 s")
