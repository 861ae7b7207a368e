"""A simulated dwarf galaxy, for trying a fit where the truth is known."""

from dataclasses import replace

import numpy as np

from pychem import catalog
from pychem.core.checks import Seed, count
from pychem.inference.likelihood import Likelihood
from pychem.inference.observations import AGE, Observations
from pychem.inference.setups import Setup

TRUTH = {"nu": 1e-10, "eta": 15.0, "inflow_time": 2.0, "end_time": 7.0}


def mock_dwarf(n_stars: int = 300, rng: Seed = None) -> catalog.Catalog:
    """Draw stars from a dwarf galaxy of the default set-up's model.

    It has nu = 1e-10 a year, eta = 15, inflow_time = 2 Gyr and end_time = 7 Gyr. Every star has [Fe/H], [Mg/Fe] and
    [Ca/Fe] with Gaussian errors of 0.04 to 0.08 dex, and every third an age with an error of 0.08 dex.

    Parameters
    ----------
    n_stars : int
        How many stars.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    Catalog

    Examples
    --------
    >>> mock_dwarf(100, rng=1)
    Catalog(100 stars, 3 abundances)
    """
    generator, labels = np.random.default_rng(rng), ("[Fe/H]", "[Mg/Fe]", "[Ca/Fe]", AGE)
    errors = generator.uniform(0.04, 0.08, (count("n_stars", n_stars, 1, 10**7), len(labels)))
    blank = np.linspace([-3, 0, 0, 0.8], [0, 0.4, 0.4, 1.1], n_stars)
    errors[:, -1], blank[np.arange(n_stars) % 3 > 0, -1] = 0.08, np.nan
    setup = replace(Setup.named("default"), parameters=dict.fromkeys(TRUTH, "free"), degrees=0)
    drawn = Likelihood(Observations(labels, blank, errors), setup, nodes=1024).simulate([*TRUTH.values()], generator)
    table = drawn.to_pandas().rename(columns={AGE: "log_age", f"e_{AGE}": "e_log_age"})
    truth = ", ".join(f"{name} = {value:g}" for name, value in TRUTH.items())
    note = f"These stars are simulated, not observed. The truth is {truth}."
    return replace(catalog.read(table), source="A simulated dwarf galaxy", notes=(note,))
