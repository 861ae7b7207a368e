"""Against figures computed with VICE 1.3.0 (Johnson & Weinberg 2020), for its Kroupa IMF from 0.08 to 100.

Its tracks were run with steps of 1 Myr. At 5 Myr, its own error reaches 0.02 dex in two of them.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pychem import gce
from pychem.gce.yields import interpolation

IMF = gce.PowerLawIMF((1.3, 2.3), (0.5,), lightest=0.08)
YIELDS = gce.ConstantYields(cc={"O": 0.015, "Fe": 0.0012}, ia={"Fe": 0.0017})


def recorded(name):
    return pd.read_csv(Path(__file__).with_name(f"vice_{name}.csv"))


def cases(name, keys):
    return [pytest.param(case, rows, id=str(case)) for case, rows in recorded(name).groupby(keys)]


def averaged(table, z, elements, lightest, heaviest, imf=IMF):
    """The mass ejected and the net yields, per mass formed, of the stars between two masses."""
    edges, nodes = np.geomspace(lightest, heaviest, 2000), np.unique(interpolation.nodes(table))
    tabulated = np.unique(table.to_pandas()["Z"])
    node = nodes[[np.abs(np.log((tabulated + 1e-9) / z)).argmin()]]
    values = interpolation.per_star(table, list(elements), node, np.sqrt(edges[1:] * edges[:-1]))[0]
    return np.diff(imf.number_below(edges)) @ values


@pytest.mark.parametrize(("case", "rows"), cases("tracks", ["tau_in", "eta", "tau_star", "gas"]))
def test_constant_yields_agree_within_a_hundredth_of_a_dex(case, rows):
    tau_in, eta, tau_star, gas = case
    inflow, delays = gce.ExponentialInflow(1e11, tau_in), gce.PowerLawDelays(0.15, -1.1)
    model = gce.Model(gas, inflow, eta, 1e-9 / tau_star, imf=IMF, delays=delays, yields=YIELDS, end_time=5.1)
    track, births = gce.evolve(model, dt=0.05), gce.Batch(model, [], points=400)([[]])
    for k, element in enumerate(("O", "Fe")):
        for time, values in [(track.time, track.ratio(element)), (births.time[0], births.abundances[0, :, k])]:
            np.testing.assert_allclose(np.interp(rows["time"], time, values), rows[f"[{element}/H]"], atol=0.01)


@pytest.mark.parametrize(("case", "rows"), cases("yields", ["study", "Z"]))
def test_massive_stars(case, rows):
    study, log_z = case
    table = gce.YieldTable.published("massive_stars", study)
    heaviest = 40 if study == "nomoto13" else 100
    imf = gce.PowerLawIMF((1.3, 2.3), (0.5,), lightest=0.08, heaviest=heaviest)
    ejected, *net = averaged(table, 0.014 * 10**log_z, rows["element"], 8, heaviest, imf)
    net, gross = np.array(net), rows["gross"].to_numpy()
    if study == "nomoto13":  # VICE's figures still hold the metals that the stars were born with.
        born = ejected * 10**log_z * rows["element"].map(gce.ConstantYields.SOLAR)
        # Their pattern was not quite the Sun's, and winds took some away before the explosion.
        assert ((gross - net) / born).between(0.4, 1.3).all()
    else:  # VICE takes off the birth composition of the whole star, and we only that of its ejecta.
        assert (rows["net"] - 0.002 * gross < net).all()
        assert (net < 1.002 * gross).all()


@pytest.mark.parametrize(("case", "rows"), cases("agb_ia", ["study", "Z"]))
def test_agb_stars(case, rows):
    net = averaged(gce.YieldTable.published("agb_stars", case[0]), case[1], rows["element"], 1.5, 6)[1:]
    np.testing.assert_allclose(net, rows["value"], rtol=0.03)


def test_type_ia():
    rows = recorded("agb_ia").query("study == 'seitenzahl13'")
    table = gce.YieldTable.published("type_ia", "seitenzahl13").to_pandas().set_index("model")
    np.testing.assert_allclose(table.loc["N100", rows["element"]], rows["value"], rtol=1e-3)
