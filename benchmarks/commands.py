"""Wall time of whole commands on small jobs, each in a new process."""

import tempfile
from pathlib import Path

import numpy as np

import r_bridge
from benchmarks.measure import RED_CLUMP, command_row
from benchmarks.surveys import write_survey
from benchmarks.trials.galaxies import gse
from pychem import catalog, gce

TEN = "Fe,O,Mg,Al,Si,Ca,Ti,Cr,Mn,Ni"


def write_samples(folder):
    rng, dwarf = np.random.default_rng(0), gce.evolve(gce.DWARF_FID, elements=TEN.split(","))
    samples = {
        "gse": gse(),
        "mock": gce.mock_stars(dwarf, 500, errors=0.05, iron_error=0.05, sampling="survivors", rng=0),
        "clump": catalog.read(RED_CLUMP)[:27_000:54],
        "pair": gce.mock_stars(gce.evolve(gce.FIDUCIALS), 100, errors=0.05, rng=rng),
    }
    for name, stars in samples.items():
        stars.to_pandas().to_csv(folder / f"{name}.csv", index=False)
    write_survey(200, folder / "survey.fits")


def rows():
    with tempfile.TemporaryDirectory() as name:
        write_samples(folder := Path(name))

        def timed(title, command, *arguments, runs=2, **others):
            return command_row(title, command, *arguments, "-o", folder / command, runs=runs, **others)

        yield command_row("`--help`", "--help", runs=3, target="0.5 s")
        yield timed("`evolve`", "evolve", runs=3)
        yield timed("`cluster`, 200 stars", "cluster", folder / "survey.fits", runs=3)
        yield timed("`tree`, 100 stars", "tree", folder / "pair.csv", runs=3, target="5 s")
        fit = ("fit", folder / "gse.csv")
        yield timed("`fit --setup johnson2023`, 187 stars", *fit, "--setup", "johnson2023", target="8 s")
        yield timed("`fit`, 187 stars", *fit, runs=1)
        fit = ("fit", folder / "mock.csv", "--no-ages")
        yield timed("`fit`, 500 mock stars, 10 elements", *fit, runs=1, target="30 s")
        fit = ("fit", folder / "clump.csv", "--elements", TEN)
        yield timed("`fit`, 500 red-clump stars, 10 elements", *fit, runs=1, target="30 s")
        yield timed("`plan`", "plan", target="10 s")
        yield timed("`histories`", "histories", target="15 s")
        yield timed("`histories`, first run", "histories", runs=1, NUMBA_CACHE_DIR=name, target="20 s more")
        if r_bridge.available("ape"):
            yield timed("`histories --backend r`", "histories", "--backend", "r", runs=1)
