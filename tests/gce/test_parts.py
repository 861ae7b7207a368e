import numpy as np
import pytest
from scipy.integrate import quad

from pychem import gce
from pychem.gce.population import Population
from pychem.gce.steps import Steps
from pychem.gce.yields.sets import Tabulated


@pytest.mark.parametrize("slopes", [(1.3, 2.3), (1.0, 2.0)])
def test_an_imfs_integrals_match_quadrature(slopes):
    def integral(order, top):
        return quad(lambda m: m**order * (m / 0.5) ** -slopes[m > 0.5], 0.1, top, points=[0.5])[0]

    imf = gce.PowerLawIMF(slopes, (0.5,))
    assert imf.number_below(np.array(8.0)) == pytest.approx(integral(0, 8) / integral(1, 100))
    assert imf.mass_below(np.array(8.0)) == pytest.approx(integral(1, 8) / integral(1, 100))


@pytest.mark.parametrize("dt", [0.03, 0.001])
@pytest.mark.parametrize("stepwise", [True, False])
def test_the_dead_are_the_stars_above_the_turn_off(dt, stepwise):
    stars = Population.born(gce.KROUPA, Tabulated(gce.Yields(), False))
    deaths = Steps(dt, round(3 / dt), stepwise=stepwise).deaths(stars.dead_by)[: round(3 / dt)]
    age = 3 if stepwise else 3 - dt / 2
    assert deaths.min() >= 0
    assert (deaths @ stars.mass).sum() == pytest.approx(1 - gce.KROUPA.mass_below(stars.turn_off_mass(age)), rel=1e-5)


def test_grid_names_spell_the_levels():
    assert gce.PAPER_GRID["CABDD"] == gce.Model(3.5e10, gce.ExponentialInflow(0.9e11, 4), eta=5, nu=2.4e-9)
    assert gce.PAPER_GRID.to_pandas().loc["CABDD"].tolist() == [3.5e10, 0.9e11, 4, 5, 2.4e-9]
    assert not any(name in gce.PAPER_GRID for name in ("CABD", "CABDE", "CABDDA"))
    long = gce.Grid({"eta": range(30), "inflow_time": [1, 2]})
    assert (len(set(long)), long["BBB"].eta) == (60, 27)
