"""The time steps of any number of models that share their tables."""

from typing import Any

import numpy as np

from pychem.core.jit import helper, kernel
from pychem.core.simd import LANES, load, splat, store
from pychem.gce.integrator import draws, gas, stars
from pychem.gce.integrator.layout import (
    ARRIVING,
    BAD_VALUE,
    COOLING,
    DIED,
    EFFICIENCY,
    EJECTA_LOSS,
    END,
    ETA,
    FINE,
    FIRST_TRACKED,
    GAS,
    GAS_MASS,
    GIVEN,
    HYDROGEN,
    IS_GAS,
    N_IA,
    NEXT_EJECTA,
    NEXT_GAS,
    NEXT_WARM,
    OVERDRAWN,
    OVERFLOW,
    RECYCLED_METALS,
    RETURNED,
    TOTAL,
    USED,
    WARM,
    WARM_MASS,
    WARM_SHARE,
    Bins,
    Past,
    Returns,
)


@kernel
def integrate(
    edges: np.ndarray,
    stages: np.ndarray,
    stepwise: bool,
    returns: Returns,
    past: Past,
    rules: np.ndarray,
    schedule: np.ndarray,
    inflow: np.ndarray,
    scales: np.ndarray,
    explosions: np.ndarray,
    ledger: np.ndarray,
    ratios: np.ndarray,
    status: np.ndarray,
    bins: Bins | None,
    generator: Any,
    normals: Any,
) -> tuple[int, float]:
    """Fill each model's ``ledger``, and ``ratios`` with its tracked columns' abundances over the Sun's.

    Arrays from ``rules`` on have a row for each model, though ``inflow``, ``scales`` and ``explosions`` may have one
    for all. With no row of ``scales``, ``past.made`` is still right from the last call. Models whose ``status`` is
    not FINE are passed over. With ``bins``, numbers are drawn.
    Returns the last step that would have used more gas than there was, and by what factor.
    """
    failure = -1, 0.0
    for model in range(len(rules)):
        if len(scales) and model < max(len(scales), len(explosions)):
            stars.sum_channels(returns, scales[model % len(scales)], explosions[model % len(explosions)], past)
        if rules[model, EJECTA_LOSS] + rules[model, WARM_SHARE] > 1 + 1e-12:
            status[model] = BAD_VALUE
        if status[model] != FINE:
            continue
        _start(rules[model], inflow[model % len(inflow)], returns.primordial, past.state)
        step, excess = _run(
            edges, stages, stepwise, returns, past, rules[model], schedule[model], ledger[model], ratios[model],
            bins, generator, normals,
        )  # fmt: skip
        if excess:
            status[model], failure = OVERDRAWN, (step, excess)
        elif not np.isfinite(past.state[GAS, TOTAL] + past.state[RETURNED, TOTAL] + past.state[RETURNED, N_IA]):
            status[model] = OVERFLOW
    return failure


@helper
def _start(rules: np.ndarray, inflow: np.ndarray, primordial: np.ndarray, state: np.ndarray) -> None:
    for at in range(0, state.size, LANES):
        store(state, at, splat(0.0))
    for column in range(TOTAL, state.shape[1]):
        state[IS_GAS, column], state[ARRIVING, column] = 1.0, inflow[column]
        state[GAS, column] = rules[GAS_MASS] * primordial[column]
        state[WARM, column] = rules[WARM_MASS] * primordial[column]


@helper
def _run(
    edges: np.ndarray,
    stages: np.ndarray,
    stepwise: bool,
    returns: Returns,
    past: Past,
    rules: np.ndarray,
    schedule: np.ndarray,
    ledger: np.ndarray,
    ratios: np.ndarray,
    bins: Bins | None,
    generator: Any,
    normals: Any,
) -> tuple[int, float]:
    """A step's stars return some mass within that step, which changes how many form. So each step is taken twice:
    with the last step's stars as a guess, and then with its own. Drawn numbers of stars take a third pass.
    """
    state, width, step = past.state, past.state.shape[1], 0
    for stage in range(len(stages)):
        first, end, first_lag = stages[stage, 0], stages[stage, 1], stages[stage, 2]
        for slot in range(first):  # The step has doubled.
            stars.merge(returns, past, 2 * slot, 2, slot)
        x_warm = rules[COOLING] * (edges[step + 1] - edges[step])
        cooling = gas.shares(x_warm, stepwise)
        for slot in range(first, end):
            if edges[step] >= rules[END]:
                return step, 0.0
            if not slot % LANES:
                stars.thin_out(returns, past, slot, stages[stage, 3])
                stars.open_block(returns, past, slot, first_lag)
            stars.add_recent(returns, past, slot, first_lag)
            growth = 0.0 if stepwise or bins is not None or not step else 2.0 if slot == first else 1.0
            given = -1.0 if schedule[EFFICIENCY, step] else schedule[GIVEN, step]
            formed = accreted = 0.0
            for attempt in range(2 if bins is None else 3):
                if attempt or not stepwise:  # flexCE's stars do not depend on what returns in their own step.
                    stars.add_newborn(returns, past, slot, slot if attempt else slot - 1, first_lag)
                    if bins is not None and attempt == 2:
                        given = draws.draw_step(generator, normals[step], bins, past, slot, formed)
                    gas.gather_sources(rules, state, cooling, x_warm, growth)
                if rules[RECYCLED_METALS] >= 0:
                    gas.copy_pattern(rules, returns.primordial, state, stepwise)
                accreted, excess = gas.exchange(rules, schedule, step, state, given, stepwise)
                if excess:
                    return step, excess
                formed = state[USED, TOTAL] * (1 / (1 + schedule[ETA, step]))
                if attempt < (1 if stepwise else 2):
                    stars.record_birth(returns, past, slot, formed)

            for at in range(0, NEXT_GAS * width, LANES):
                store(state, at, load(state, NEXT_GAS * width + at))
            ejected, died = state[NEXT_EJECTA, TOTAL], state[RETURNED, DIED]
            expelled = formed * schedule[ETA, step] + rules[EJECTA_LOSS] * ejected
            left, warm, n_ia = state[GAS, TOTAL], state[NEXT_WARM, TOTAL], state[RETURNED, N_IA]
            for row, value in enumerate((left, warm, formed, accreted, expelled, died, died - ejected, n_ia)):
                ledger[row, step] = value
            per_hydrogen = 1 / state[GAS, HYDROGEN] if state[GAS, HYDROGEN] > 1e-290 else 0.0
            for element in range(ratios.shape[1]):
                ratios[step, element] = state[GAS, FIRST_TRACKED + element] * per_hydrogen * returns.per_solar[element]
            step += 1
    return step, 0.0
