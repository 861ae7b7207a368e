"""One model's track at evenly spaced times, from steps as short as it takes to converge."""

import functools
import math

import numpy as np

from pychem.core.errors import InputError
from pychem.gce.integrator.layout import EXPELLED, FORMED, GAS_LEFT, INFLOW, OVERDRAWN
from pychem.gce.model import Model
from pychem.gce.returns import Tables
from pychem.gce.schedule import schedule_of, stop_stars
from pychem.gce.steps import Steps, steps_for
from pychem.gce.yields.sets import MOSTLY_S
from pychem.gce.zone import Zone, tables_of

#: No step of the converged scheme is longer, in Gyr.
LONGEST_STEP = 0.032
#: Steps are halved no further once there are this many, or they are this short in Gyr.
MOST_STEPS, SHORTEST_STEP = 6400, 0.002
#: A step that uses more than this share of the gas that it leaves is too long.
BRISK = 0.6
#: With less than this share of its greatest mass of gas, a galaxy's abundances follow its dying stars'.
STARVED = 0.003
#: The share of all stars that one step may form: with s-process elements, which turn sharply with Z, and without.
S_PROCESS_BURST, BURST = 0.04, 0.07
#: From each time in Gyr on, the change in dex, between one halving and the next, at which halving stops.
TOLERANCES = {0.3: 0.008, 1.0: 0.002}


class Rows:
    """Scratch space for evolving models to the same ``time``, one after another on one thread."""

    def __init__(self, time: np.ndarray, dt: float, elements: tuple[str, ...], stepwise: bool) -> None:
        self.time, self.dt, self.elements, self.stepwise = time, dt, elements, stepwise
        self._zones: dict[int, Zone] = {}
        self._has_s_process = not set(MOSTLY_S).isdisjoint(elements)
        self._allowed = np.full((len(time), 1), np.inf)
        for start, dex in TOLERANCES.items():
            self._allowed[time > start - 1e-9] = 10**dex - 1

    def fill(self, model: Model, generator: np.random.Generator | None, ledger: np.ndarray, out: np.ndarray) -> Tables:
        """Fill ``ledger``, and ``out`` with the abundances over the Sun's.

        A galaxy that uses its gas within a few steps, or runs out of it, follows every kink in what its stars return.
        Its steps are halved until that changes little.
        """
        if self.stepwise or generator:
            return self._once(model, 0, generator, ledger, out)
        splits = max(math.ceil(math.log2(self.dt / LONGEST_STEP)), 0)
        tables = self._once(model, splits, None, ledger, out)
        with np.errstate(all="ignore"):  # An element or the gas may be absent, and NaN passes no test.
            if self._is_surely_converged(ledger, out, 2**splits):
                return tables
            while len(self.time) << splits < MOST_STEPS and self.dt / 2**splits > SHORTEST_STEP:
                coarser, splits = out.copy(), splits + 1
                tables = self._once(model, splits, None, ledger, out)
                if not (np.abs(coarser - out) > self._allowed * out).any():
                    break
        return tables

    def _is_surely_converged(self, ledger: np.ndarray, out: np.ndarray, steps_a_row: int) -> bool:
        """Without a second run. benchmarks/trials/convergence.py tries these rules on random models."""
        formed, gas = ledger[FORMED], ledger[GAS_LEFT]
        used = np.fmax.reduce((formed + ledger[EXPELLED]) / gas) / steps_a_row
        burst = formed.max() / formed.sum() / steps_a_row
        if used > BRISK or (self._has_s_process and burst > S_PROCESS_BURST):
            return False
        if gas.min() > STARVED * gas.max():
            return True
        # A step errs by a fraction of the second difference of the track's logarithm.
        return not (
            burst > BURST or (np.abs(out[:-2] * out[2:] / out[1:-1] ** 2 - 1) > 2.2 * self._allowed[1:-1]).any()
        )

    def _once(
        self, model: Model, splits: int, generator: np.random.Generator | None, ledger: np.ndarray, out: np.ndarray
    ) -> Tables:
        # Drawn stars die in steps of their own, which cannot be merged, so those steps are all equal.
        steps = steps_for(self.dt, len(self.time), splits, not (self.stepwise or generator), self.stepwise)
        tables, status = tables_of(model, self.elements, steps), np.zeros(1, np.int64)
        if splits not in self._zones or self._zones[splits].tables is not tables:
            self._zones[splits] = Zone(tables)
        schedule = schedule_of(model, 1, steps, len(steps.widths), self.time)
        if not (model.gas_mass or model.warm_mass or schedule[0, INFLOW].any()):
            raise InputError("There is no gas: gas_mass is zero and none flows in.")
        if self.stepwise and (model.warm_share or model.warm_mass) and self.dt > model.cooling_time:
            raise InputError(f"dt must be at most the cooling time, {model.cooling_time:g} Gyr.")
        if model.end_time and model.end_time < self.time[-1]:
            stop_stars(schedule, steps, model.end_time + 1e-9, np.inf)
        result = self._zones[splits].run(model, np.inf, schedule, status, generator)
        if status[0] == OVERDRAWN:
            raise InputError(_overdrawn(model, steps, *result.overdrawn))
        if status[0]:
            raise InputError("The masses overflow. Check the parameters' units.")
        first, last = _divided_rows(steps, self.dt, len(self.time))
        (found,), (ratios,), rows, taken = result.ledger, result.ratios, len(last), last[-1] + 1 if len(last) else 0
        ledger[:, rows:], out[rows:] = found[:, taken:], ratios[taken:]
        if rows:
            ledger[:FORMED, :rows], out[:rows] = found[:FORMED, last], ratios[last]
            ledger[FORMED:, :rows] = np.add.reduceat(found[FORMED:, :taken], first, axis=1)
        return tables


@functools.lru_cache(maxsize=32)
def _divided_rows(steps: Steps, dt: float, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last of the integrator's steps in each row that has several. Those rows come first."""
    starts = steps.edges.searchsorted(dt * np.arange(count + 1) - steps.widths[0] / 2)
    several = np.diff(starts) > 1
    return starts[:-1][several], starts[1:][several] - 1


def _overdrawn(model: Model, steps: Steps, step: int, used: float) -> str:
    problem = (
        f"Star formation and outflow would use {used:.3g} times the gas in the step to {steps.edges[step + 1]:g} Gyr."
    )
    if model.sfh is not None:
        return f"{problem} Lower sfh or eta, or supply more gas."
    if not steps.stepwise:
        return f"{problem} The gas is too little for the stars that were drawn. Supply more, or turn off poisson."
    return (
        f"{problem} Use the converged scheme, lower nu (it is per year) or eta, or take steps shorter than "
        f"dt = {steps.longest / used:.3g} Gyr."
    )
