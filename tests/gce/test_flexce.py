"""Against flexCE 1.0 (Andrews et al. 2017), with its random draws replaced by their means."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pychem import gce

MODELS = {
    **gce.FIDUCIALS,
    "dwarf-as-printed": gce.DWARF_AS_PRINTED,
    **{name: gce.PAPER_GRID[name] for name in ("AADDD", "ABACA", "ADCBD", "CABDD", "DBDAB")},
}


OPTIONS = {
    "salpeter": {"imf": "salpeter"},
    "wdd2": {"ia_model": "wdd2"},
    "power-law-dtd": {"delays": "power_law"},
    "single-degenerate-dtd": {"delays": "single_degenerate"},
    "double-exp-inflow": {"inflow": gce.DoubleInflow(1e10, 0.3, 6e11, 14)},
    "te-t-inflow": {"inflow": "delayed"},
    "constant-gas": {"inflow": "constant_gas"},
    "ejecta-outflow": {"eta": 0, "ejecta_loss": 0.5},
    "warm-ism": {"warm_share": 0.99},
    "schmidt-1.4": {"schmidt_index": 1.4, "nu": 2.5e-10},
}
MODELS |= {name: gce.MW_FID.replace(**changes) for name, changes in OPTIONS.items()}


def assert_follows(name, expected):
    track = gce.evolve(MODELS[name], elements="all", scheme="flexce")
    ours = track.to_pandas().set_index("time_gyr").loc[expected["time_gyr"]]
    ratios = list(expected.filter(like="/H]"))
    np.testing.assert_allclose(ours[ratios], expected[ratios], rtol=0, atol=0.015)
    if name == "constant-gas":  # flexCE's own gas creeps up by 0.4%.
        np.testing.assert_allclose(ours["gas_mass"], 2e10, rtol=1e-12)
    else:
        np.testing.assert_allclose(ours[["gas_mass", "sfr"]], expected[["gas_mass", "sfr"]], rtol=1e-3)
    np.testing.assert_allclose(ours["n_ia"], expected["n_ia"], rtol=0.02, atol=1)


@pytest.mark.parametrize("name", MODELS)
def test_every_step(shared, name):
    assert_follows(name, pd.read_csv(shared / "reference" / "flexce" / f"{name}.csv"))


@pytest.mark.parametrize("name", MODELS)
def test_a_few_recorded_steps(name):
    assert_follows(name, pd.read_csv(Path(__file__).with_name("flexce_steps.csv"), index_col="model").loc[name])
