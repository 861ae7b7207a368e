"""The stars born so far, and the convolution of their births with what stars return as they age."""

import numpy as np

from pychem.core.jit import helper, unsigned
from pychem.core.simd import LANES, load, multiply_add, splat, store
from pychem.gce.integrator.layout import AGB, HYDROGEN, METALS, RETURNED, TOTAL, TYPE_IA, USED, Past, Returns

#: Odd, so that there is a middle slot.
THINNED = 5


@helper
def sum_channels(returns: Returns, scales: np.ndarray, explosions: np.ndarray, past: Past) -> None:
    """Fill ``past.made``, given factors by (channel, column) and Type Ia explosions by lag."""
    n_groups, n_nodes, n_lags, _ = past.made.shape
    width = n_groups * LANES
    for group in range(n_groups):
        massive, light = load(scales, group * LANES), load(scales, AGB * width + group * LANES)
        explosion = load(scales, TYPE_IA * width + group * LANES) * load(returns.explosion, group * LANES)
        for node in range(n_nodes):
            each = explosion * returns.pool[node]
            for lag in range(n_lags):
                at = ((group * n_nodes + node) * n_lags + lag) * LANES
                made = multiply_add(load(returns.made, at), massive, each * explosions[lag])
                store(past.made, at, multiply_add(load(returns.made, past.made.size + at), light, made))


@helper
def record_birth(returns: Returns, past: Past, slot: int, formed: float) -> None:
    """``formed`` solar masses of stars have the composition of the row USED."""
    state, nodes, width = past.state, returns.metallicities, past.state.shape[1]
    hydrogen, mass = state[USED, HYDROGEN], state[USED, TOTAL]
    metallicity = min(max(state[USED, METALS] / hydrogen if hydrogen > 0 else 0.0, nodes[0]), nodes[-1])
    node = past.node[slot - 1] if slot else 0
    while nodes[unsigned(node + 1)] < metallicity:
        node += 1
    while nodes[unsigned(node)] > metallicity:
        node -= 1
    upper = formed * (metallicity - nodes[unsigned(node)]) / (nodes[unsigned(node + 1)] - nodes[unsigned(node)])
    past.node[slot], past.lower[slot], past.upper[slot] = node, formed - upper, upper
    per_mass = 1 / mass if mass > 1e-290 else 0.0
    for column in range(0, width, LANES):
        store(past.composition, slot * width + column, load(state, USED * width + column) * per_mass)


@helper
def merge(returns: Returns, past: Past, first: int, count: int, into: int) -> None:
    """Empty ``count`` slots from ``first`` on, and put their stars in one."""
    width, formed = past.state.shape[1], 0.0
    for column in range(0, width, LANES):
        total = splat(0.0)
        for slot in range(first, first + count):
            total = multiply_add(
                load(past.composition, slot * width + column), past.lower[slot] + past.upper[slot], total
            )
        store(past.state, USED * width + column, total)
    for slot in range(first, first + count):
        formed += past.lower[slot] + past.upper[slot]
        past.lower[slot] = past.upper[slot] = 0.0
    record_birth(returns, past, into, formed)


@helper
def thin_out(returns: Returns, past: Past, slot: int, resolved: int) -> None:
    """As the block at ``slot`` opens, move the stars of each THINNED slots into the middle one.

    That spares most of the convolution. The first ``resolved`` slots and the last are left as they are, so that
    both star formation and the returns are smooth across those merged, and the error is of second order.
    """
    for run in range(max(slot - LANES - 2 * resolved, 0) // THINNED, max(slot - 2 * resolved, 0) // THINNED):
        merge(returns, past, resolved + THINNED * run, THINNED, resolved + THINNED * run + THINNED // 2)


@helper
def _plus_return(total, returns: Returns, past: Past, born: int, group: int, lag: int):  # type: ignore[no-untyped-def]
    """A vector of columns, plus what the stars of one slot return to them at one lag."""
    n_groups, n_nodes, n_lags, _ = past.made.shape
    node, lower, upper = past.node[unsigned(born)], past.lower[unsigned(born)], past.upper[unsigned(born)]
    recycled = returns.recycled[unsigned(node), unsigned(lag)] * lower
    recycled += returns.recycled[unsigned(node + 1), unsigned(lag)] * upper
    low = ((group * n_nodes + node) * n_lags + lag) * LANES
    total = _between(total, past.made, low, low + n_lags * LANES, 0, lower, upper)
    return multiply_add(load(past.composition, (born * n_groups + group) * LANES), recycled, total)


@helper
def open_block(returns: Returns, past: Past, first: int, first_lag: int) -> None:
    """Fill ``past.due`` with what all older stars return in the LANES steps from slot ``first``.

    Four steps are summed at once, in registers, so that each slot of births is read once for the four.
    """
    n_groups, n_nodes, n_lags, _ = past.made.shape
    width, mixed, count = n_groups * LANES, past.mixed, 0
    for born in range(first):
        if past.lower[born] or past.upper[born]:
            row = past.node[born] * n_lags + first_lag + first - born
            low_part = load(returns.recycled, row) * past.lower[born]
            store(mixed, count * LANES, multiply_add(load(returns.recycled, row + n_lags), past.upper[born], low_part))
            past.filled[count], count = born, count + 1
    for group in range(n_groups):
        for ahead in range(0, LANES, 4):
            a = b = c = d = splat(0.0)
            for k in range(count):
                born, at = past.filled[unsigned(k)], unsigned(k * LANES + ahead)
                lower, upper = past.lower[unsigned(born)], past.upper[unsigned(born)]
                row = past.node[unsigned(born)] * n_lags + first_lag + first - born
                kept = load(past.composition, born * width + group * LANES)
                low = (group * n_nodes * n_lags + row + ahead) * LANES
                high = low + n_lags * LANES
                a = multiply_add(kept, mixed[at], _between(a, past.made, low, high, 0, lower, upper))
                b = multiply_add(kept, mixed[at + unsigned(1)], _between(b, past.made, low, high, 1, lower, upper))
                c = multiply_add(kept, mixed[at + unsigned(2)], _between(c, past.made, low, high, 2, lower, upper))
                d = multiply_add(kept, mixed[at + unsigned(3)], _between(d, past.made, low, high, 3, lower, upper))
            due = ahead * width + group * LANES
            store(past.due, due, a)
            store(past.due, due + width, b)
            store(past.due, due + 2 * width, c)
            store(past.due, due + 3 * width, d)


@helper
def _between(total, made: np.ndarray, low: int, high: int, ahead: int, lower: float, upper: float):  # type: ignore[no-untyped-def]
    total = multiply_add(load(made, low + ahead * LANES), lower, total)
    return multiply_add(load(made, high + ahead * LANES), upper, total)


@helper
def add_recent(returns: Returns, past: Past, slot: int, first_lag: int) -> None:
    """Complete this step's row of ``past.due`` with the stars born earlier in its block."""
    n_groups = len(past.made)
    for group in range(n_groups):
        due = (slot % LANES * n_groups + group) * LANES
        total = load(past.due, due)
        for born in range(slot - slot % LANES, slot):
            total = _plus_return(total, returns, past, born, group, first_lag + slot - born)
        store(past.due, due, total)


@helper
def add_newborn(returns: Returns, past: Past, slot: int, born: int, first_lag: int) -> None:
    """Fill the row RETURNED: what is due, and what stars like those of slot ``born`` return in their own step."""
    n_groups = len(past.made)
    for group in range(n_groups):
        total = load(past.due, (slot % LANES * n_groups + group) * LANES)
        if born >= 0:
            total = _plus_return(total, returns, past, born, group, first_lag)
        store(past.state, (RETURNED * n_groups + group) * LANES, total)
