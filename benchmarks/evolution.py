"""CPU time a model. Set VICE_PYTHON to a Python that has VICE (1.3.0 has wheels for 3.9) to time it too."""

import os
import subprocess
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import compare, cpu_seconds
from pychem import gce

TOGETHER = {
    "imf": "bell",
    "delays": "single_degenerate",
    "inflow": "constant_gas",
    "inflow_pattern": "recycled",
    "inflow_metallicity": 0.1,
    "eta": lambda time: 3 - time / 6,
    "ejecta_loss": 0.1,
    "warm_share": 0.7,
    "schmidt_index": 1.4,
    "nu": 2.5e-10,
    "pause": (1, 2),
}
OPTIONS = {
    "Every other option at once": (TOGETHER, {}),
    "With Ba and Eu": ({}, {"elements": (*gce.PAPER_ELEMENTS, "Ba", "Eu")}),
    "All 30 elements": ({}, {"elements": "all"}),
    "Poisson draws": ({"poisson": True}, {}),
}
DWARF = gce.Model(gas_mass=0, end_time=5.4, start_age=13.2, delays="power_law")
CONSTANT = DWARF.replace(yields=gce.ConstantYields({"O": 0.01, "Fe": 8e-4}, {"Fe": 1.1e-3}))
HISTORY = {"nu": (2e-11, 5e-9), "eta": (0.3, 50), "inflow_time": (0.2, 20), "end_time": (1, 13.2)}
SCALES = {"scale_Fe_ia": (0.5, 2), "scale_Mg": (0.5, 2)}
BATCHES = {
    "2 elements, constant yields that vary": (
        CONSTANT,
        HISTORY | {"Fe_cc": (3e-4, 1e-3), "Fe_ia": (5e-4, 2e-3)},
        "O Fe",
    ),
    "3 elements, tabulated yields": (DWARF, HISTORY, "O Mg Fe"),
    "3 elements, the scales and delays varying too": (
        DWARF,
        HISTORY | SCALES | {"delays_minimum": (0.04, 0.4), "delays_per_mass": (1e-3, 3e-3)},
        "O Mg Fe",
    ),
    "10 elements": (DWARF, HISTORY | SCALES, "O Na Mg Al Si Ca Ti Mn Fe Ni"),
}


def batch_rows(peers):
    """Calls of 48 models, as a sampler makes them."""
    for name, (model, ranges, elements) in BATCHES.items():
        batch, limits = gce.Batch(model, ranges, elements), np.log(list(ranges.values())).T
        calls = np.exp(np.random.default_rng(0).uniform(*limits, (50, 48, len(ranges))))

        def job(batch=batch, calls=calls):
            for values in calls:
                batch(values)

        target = "" if len(batch.elements) > 3 else "0.025 ms"
        yield compare(f"`Batch`, a model: {name}", job, peers if model is CONSTANT else {}, per=50 * 48, target=target)


def rows():
    peers, dwarf_peers = {}, {}
    if python := os.environ.get("VICE_PYTHON"):
        printed = subprocess.check_output([python, Path(__file__).with_name("vice_model.py")])
        peers["VICE"], dwarf_peers["VICE"] = map(float, printed.split())
    yield from batch_rows(dwarf_peers)
    grid = partial(gce.evolve, gce.PAPER_GRID)
    yield compare("The paper's grid, a model", grid, peers, per=len(gce.PAPER_GRID), target="0.5 ms; 200x")
    yield compare("The same with flexCE's scheme", partial(grid, scheme="flexce"), peers, per=len(gce.PAPER_GRID))
    default = cpu_seconds(partial(gce.evolve, [gce.MW_FID] * 256))
    for name, (changes, options) in OPTIONS.items():
        job = partial(gce.evolve, [gce.MW_FID.replace(**changes)] * 256, **options)
        yield compare(name, job, {"the default": default / 256}, per=256, target="0.5x")
    yield compare("One model alone", partial(gce.evolve, gce.DWARF_FID), peers)
    stiff = gce.MW_FID.replace(nu=2e-8, eta=100, inflow_time=0.05)
    yield compare("One model that empties its gas in half a Myr", partial(gce.evolve, stiff))
    yield compare("One model of 4,000 steps", partial(gce.evolve, gce.DWARF_FID, dt=0.003))
