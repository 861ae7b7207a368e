"""One step of the gas: dM/dt = sources - loss rate x M, for every column.

With u from 0 to 1 across the step, a source of total S arrives at the rate S + T (2u - 1), where T is its tilt. If
the loss rate times the step is x, what is left at the end is exactly

    M exp(-x) + S f1 + T (2 f2 - f1),    f1 = (1 - exp(-x)) / x,    f2 = (1 - f1) / x.

The rest was used, by stars and the outflow. Neither part can be negative, and they add up to M + S. flexCE's rule is
the same sum with other shares: M (1 - x) + S.
"""

import math

import numpy as np

from pychem.core.jit import helper
from pychem.core.simd import LANES, load, maximum, minimum, multiply_add, store
from pychem.gce.integrator.layout import (
    ARRIVING,
    CONSTANT_GAS,
    EFFICIENCY,
    EJECTA,
    EJECTA_LOSS,
    ENRICHED_HYDROGEN,
    ETA,
    GAS,
    HYDROGEN,
    INFLOW,
    IS_GAS,
    LAST_INFLOW,
    METALS,
    NEXT_EJECTA,
    NEXT_GAS,
    NEXT_WARM,
    RECYCLED_METALS,
    RETURNED,
    SCHMIDT_INDEX,
    SOURCE,
    TILT,
    TOTAL,
    USED,
    WARM,
    WARM_SHARE,
)

Shares = tuple[float, float, float, float, float]


@helper
def shares(x: float, stepwise: bool) -> Shares:
    """Left of the gas, left of a source, used of the gas, used of a source, and left of a tilt."""
    if stepwise:
        return 1 - x, 1.0, x, 0.0, 0.0
    if x < 0.05:  # The closed forms cancel.
        f2 = 1 / 2 - x * (1 / 6 - x * (1 / 24 - x * (1 / 120 - x * (1 / 720 - x * (1 / 5040)))))
        f1 = 1 - x * f2
        return 1 - x * f1, f1, x * f1, x * f2, 2 * f2 - f1
    left, inverse = math.exp(-x), 1 / x
    f1 = (1 - left) * inverse
    return left, f1, 1 - left, 1 - f1, 2 * (1 - f1) * inverse - f1


@helper
def gather_sources(rules: np.ndarray, state: np.ndarray, cooling: Shares, x_warm: float, growth: float) -> None:
    """Share the row RETURNED between the gas and the warm reservoir.

    The ejecta's tilt comes from the step before, than which this one is ``growth`` times as long. 0 gives no tilt.
    """
    width, warm_share = state.shape[1], rules[WARM_SHARE]
    direct, slope = max(1 - rules[EJECTA_LOSS] - warm_share, 0.0), 2 * growth / (1 + growth)
    for column in range(0, width, LANES):
        # Net yields assume a star's make-up, and may destroy more of an element than ours were born with.
        ejecta = maximum(load(state, RETURNED * width + column), 0.0) * load(state, IS_GAS * width + column)
        tilt = ejecta * 0.0
        if growth:  # A rise is continued as a line, and a fall more nearly as an exponential.
            before = load(state, EJECTA * width + column) * growth
            tilt = (ejecta - before) * slope * (ejecta / (ejecta + maximum(before, ejecta) + 1e-300))
            tilt = maximum(tilt, ejecta * -1.0)
        source, source_tilt = ejecta * direct, tilt * direct
        if x_warm:
            warm, late = load(state, WARM * width + column), tilt * cooling[4]
            cooled = warm * cooling[2] + (ejecta * cooling[3] - late) * warm_share
            warm = warm * cooling[0] + (ejecta * cooling[1] + late) * warm_share
            store(state, NEXT_WARM * width + column, warm)
            source, source_tilt = source + cooled, source_tilt + minimum(warm * x_warm - cooled, cooled)
        store(state, NEXT_EJECTA * width + column, ejecta)
        store(state, SOURCE * width + column, source)
        store(state, TILT * width + column, source_tilt)


@helper
def copy_pattern(rules: np.ndarray, primordial: np.ndarray, state: np.ndarray, stepwise: bool) -> None:
    """Give the inflow the pattern of the gas's metals, once it has any."""
    later = 0.0 if stepwise else 1.0
    metals = state[GAS, METALS] + later * state[NEXT_GAS, METALS]
    if metals > 0:
        for column in range(METALS, state.shape[1]):
            share = (state[GAS, column] + later * state[NEXT_GAS, column]) * rules[RECYCLED_METALS] / metals
            helium = 1 - ENRICHED_HYDROGEN - rules[RECYCLED_METALS]
            state[ARRIVING, column] = helium if primordial[column] else share
        state[ARRIVING, HYDROGEN] = ENRICHED_HYDROGEN


@helper
def exchange(
    rules: np.ndarray, schedule: np.ndarray, step: int, state: np.ndarray, given: float, stepwise: bool
) -> tuple[float, float]:
    """Fill the rows NEXT_GAS and USED. Stars form by the law or, unless ``given`` is negative, with that mass.

    Returns the inflow's mass, and how many times over the step would use the gas if there is too little, or else 0.
    """
    gas, source, loading = state[GAS, TOTAL], state[SOURCE, TOTAL], 1 + schedule[ETA, step]
    inflow, from_start = schedule[INFLOW, step], stepwise or rules[CONSTANT_GAS] > 0
    x = loading * schedule[EFFICIENCY, step] if gas or not stepwise else 0.0
    if given >= 0:
        supply = gas if from_start else gas + source + inflow
        if given and given * loading >= supply and (stepwise or not rules[CONSTANT_GAS] or not gas):
            return 0.0, given * loading / supply
        x = 0.0 if not given else given * loading / gas if from_start else _use(gas, source + inflow, given * loading)
    elif rules[SCHMIDT_INDEX] != 1 and x:
        x = _schmidt(x, rules[SCHMIDT_INDEX] - 1, gas, 0.0 if from_start else source + inflow, from_start)
    if stepwise and x >= 1:
        return 0.0, x

    left_gas, left_source, used_gas, used_source, late = shares(x, stepwise)
    late = late if given < 0 else 0.0
    inflow_tilt = min(schedule[LAST_INFLOW, step] - inflow, inflow)
    if rules[CONSTANT_GAS]:
        inflow = max((gas * used_gas - late * state[TILT, TOTAL]) / left_source - source, 0.0)
    width = state.shape[1]
    for column in range(0, width, LANES):
        old, arriving = load(state, GAS * width + column), load(state, ARRIVING * width + column)
        new = multiply_add(arriving, inflow, load(state, SOURCE * width + column))
        shift = multiply_add(arriving, inflow_tilt, load(state, TILT * width + column)) * late
        left = multiply_add(new, left_source, multiply_add(old, left_gas, shift))
        store(state, NEXT_GAS * width + column, maximum(left, 0.0))
        store(state, USED * width + column, multiply_add(new, used_source, old * used_gas - shift))
    return inflow, 0.0


@helper
def _use(gas: float, source: float, wanted: float) -> float:
    """The x that uses this much. The use is concave in x, so Newton's method rises to it without overshooting."""
    x = wanted / (gas + source / 2)
    for _ in range(200):
        left_gas, left_source, used_gas, used_source, _ = shares(x, False)
        short = wanted - gas * used_gas - source * used_source
        if short <= 1e-13 * wanted:
            break
        x += short / (gas * left_gas + source * (left_source - used_source / x))
    return x


@helper
def _schmidt(factor: float, power: float, gas: float, source: float, from_start: bool) -> float:
    """The x that equals factor (mean gas)^power, where the mean over the step depends on x in turn."""
    if not gas + source > 0:
        return 0.0
    mean = gas + source / 2
    x = factor * mean**power
    for _ in range(0 if from_start else 2):
        _, _, used_gas, used_source, _ = shares(x, False)
        # Newton's method on the logarithms: the mean falls about as x^(-x / (2 + x)).
        change = ((gas * used_gas + source * used_source) / (x * mean)) ** (1 / (1 + power * x / (2 + x)))
        mean, x = mean * change, x * change**power
    return x
