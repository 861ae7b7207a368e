"""From a model's parameters to the integrator's input, and through it."""

import functools
from typing import Any, NamedTuple

import numpy as np

from pychem.gce.imf import KROUPA
from pychem.gce.inflow import ConstantGas
from pychem.gce.integrator import layout, stepping
from pychem.gce.integrator.layout import ENRICHED_HYDROGEN, GAS, LEDGER, METALS, TOTAL, Past
from pychem.gce.model import Model
from pychem.gce.returns import Tables, tabulate, to_columns
from pychem.gce.schedule import schedule_of, stop_stars
from pychem.gce.steps import Steps
from pychem.gce.type_ia import ExponentialDelays
from pychem.gce.yields.choice import StellarYields, for_tracking
from pychem.gce.yields.constant import IA_HORIZON, ConstantYields, Recycling
from pychem.gce.yields.sets import Yields

#: The mass fraction of metals in recycled inflow of unit metallicity.
SOLAR_METALS = 0.02


class Run(NamedTuple):
    """What the integrator filled, with a leading axis of models, and the last overdrawn step with its factor."""

    rules: np.ndarray
    ledger: np.ndarray
    ratios: np.ndarray
    overdrawn: tuple[int, float]


def tables_of(model: Model, elements: tuple[str, ...], steps: Steps) -> Tables:
    pooled = isinstance(model.delays, ExponentialDelays)
    return tabulate(for_tracking(model.yields, elements), model.imf, model.ia_model, pooled, elements, steps)


class Zone:
    """Scratch space in which models that share their ``tables`` run one after another, on one thread.

    Any number in a model may be a column, with a row for each of several models.
    """

    def __init__(self, tables: Tables) -> None:
        self.tables, self.past = tables, Past.allocate(tables.returns)
        self._summed: object = None

    def run(
        self,
        model: Model,
        end: Any,
        schedule: np.ndarray,
        status: np.ndarray,
        generator: np.random.Generator | None = None,
    ) -> Run:
        """Evolve to the time ``end`` each model whose ``status`` is FINE, drawing numbers if there is a generator."""
        tables, steps, (count, _, n_steps) = self.tables, self.tables.steps, schedule.shape
        if model.pause:
            stop_stars(schedule, steps, *model.pause)
        rules = np.empty((count, layout.END + 1))
        recycled = SOLAR_METALS * model.inflow_metallicity if model.inflow_pattern == "recycled" else -1.0
        cooling = ((model.warm_share + model.warm_mass) > 0) / model.cooling_time
        own = (model.gas_mass, model.warm_mass, model.schmidt_index, model.ejecta_loss, model.warm_share, cooling)
        for column, value in enumerate((*own, isinstance(model.inflow, ConstantGas), recycled, end)):
            rules[:, column] = value[:, 0] if isinstance(value, np.ndarray) else value

        scales, explosions = self._channels(model, fresh=generator is not None)
        sampling: tuple[Any, ...] = (None, None, None)
        if generator is not None:
            self.past.drawn.fill(0)
            bins = tables.bins(scales[0])
            sampling = bins, generator, generator.standard_normal((n_steps, len(bins.number) + 1))
        ledger, ratios = np.empty((count, len(LEDGER), n_steps)), np.empty((count, n_steps, len(tables.elements)))
        overdrawn = stepping.integrate(
            steps.edges, steps.stages, steps.stepwise, tables.returns, self.past, rules, schedule, self._inflow(model),
            scales, explosions, ledger, ratios, status, *sampling,
        )  # fmt: skip
        return Run(rules, ledger, ratios, overdrawn)

    def _channels(self, model: Model, fresh: bool) -> tuple[np.ndarray, np.ndarray]:
        """The factors on the yields and the Type Ia supernovae by lag, or no rows if they are the last run's."""
        tables, parts = self.tables, (model.delays, model.scales, model.yields)
        if not fresh and isinstance(self._summed, tuple) and all(map(lambda a, b: a is b, parts, self._summed)):
            return np.empty((0, 0, 0)), np.empty((0, 0))
        factors: dict[str, Any] = dict(model.scales)
        if isinstance(model.yields, ConstantYields):
            total = model.delays.exploded_by(np.array([IA_HORIZON]), tables.stars) * tables.returns.pool[0]
            each = 1 / np.where(total > 0, total, np.inf).reshape(-1, 1)
            for element in tables.elements:
                cc, ia = f"{element}_cc", f"{element}_ia"
                factors[cc] = factors.get(cc, 1.0) * model.yields.cc.get(element, 0.0)
                factors[ia] = factors.get(ia, 1.0) * model.yields.ia.get(element, 0.0) * each
        result = tables.scales(factors), tables.explosions(model.delays)
        self._summed = parts if len(result[0]) == len(result[1]) == 1 else None
        return result

    def _inflow(self, model: Model) -> np.ndarray:
        """By (model, column): its mass fractions. Recycled inflow is primordial until the gas has metals."""
        if model.inflow_pattern in ("primordial", "recycled"):
            return self.tables.returns.primordial[np.newaxis]
        bare, metals = _enriched(model.inflow_pattern, self.tables.elements, self.tables.yields)
        return np.atleast_2d(bare + model.inflow_metallicity * metals)


@functools.lru_cache(maxsize=64)
def _enriched(pattern: str, elements: tuple[str, ...], yields: StellarYields) -> tuple[np.ndarray, np.ndarray]:
    """By column: inflow without its metals, and what solar metallicity adds. Metals take the place of helium."""
    if pattern == "alpha_enhanced":
        # The gas of flexCE's own fiducial model after four steps, which it takes for a tenth of solar.
        fiducial = Model(nu=1e-9, yields=Yields.published() if isinstance(yields, Recycling) else yields.yields)
        steps = Steps(0.03, 4, stepwise=True)
        zone = Zone(tabulate(for_tracking(fiducial.yields, elements), KROUPA, None, True, elements, steps))
        zone.run(fiducial, np.inf, schedule_of(fiducial, 1, steps, 4, steps.edges[1:]), np.zeros(1, np.int64))
        metals = 10 * zone.past.state[GAS] / zone.past.state[GAS, TOTAL]
    else:
        solar = yields.solar
        metals = to_columns(elements, list(solar), np.array(list(solar.values())) / sum(solar.values()))
    helium = to_columns(elements, ["H", "He"], np.array([0.0, 1.0]))
    metals[:METALS] = helium[:METALS] = 0
    bare = to_columns(elements, ["H", "He"], np.array([ENRICHED_HYDROGEN, 1 - ENRICHED_HYDROGEN]))
    return bare, np.where(helium > 0, -metals[METALS], metals)
