"""The likelihood's CPU time. Set VICE_PYTHON to time VICE too."""

import os
import subprocess
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import compare
from benchmarks.trials.galaxies import gse
from pychem import inference


def rows():
    peers = {}
    if python := os.environ.get("VICE_PYTHON"):
        peers["VICE, the model alone"] = float(
            subprocess.check_output([python, Path(__file__).with_name("vice_dwarf.py")])
        )
    values = [1.01, 8.84, 6.2e-11, 5.4, 7.78e-4, 1.23e-3] * np.random.default_rng(0).lognormal(0, 0.1, (1024, 6))
    job = partial(inference.Likelihood(gse(), "johnson2023"), values)
    yield compare("A model and its likelihood, 187 stars", job, peers, per=len(values), target="500x")
