"""Ward's method in R's own order of merging, without R's matrix.

R keeps each row's nearest later row, and merges the first of the cheapest such pairs. Its costs come from the
Lance-Williams recurrence, whose rounding settles ties. Here costs are estimated from the centroids, and only
those within SLACK of deciding a merge are worked out as R has them, by following the recurrence back to the rows.

Rows are nodes 0 to n - 1, and merge k makes node n + k. The live nodes fill slots in the order of their first rows.
"""

from typing import NamedTuple

import numpy as np

from pychem.core import simd
from pychem.core.jit import helper, kernel, unsigned
from pychem.core.simd import LANES, PANEL, at_most, first_bit, load, load_panel, minimum, store
from pychem.stats.ward.linear import collapse

#: Heights this close, relative to the data's size, are left to R's rounding. Either's error is far smaller.
SLACK = 1e-11


class History(NamedTuple):
    """By node."""

    points: np.ndarray
    size: np.ndarray
    parts: np.ndarray
    r_cost: np.ndarray  # Of the merge that made it, to the bit; NaN until it is needed.
    stack: np.ndarray
    partial: np.ndarray
    budget: np.ndarray  # One number: how many more pairs of rows may be visited.


class Slots(NamedTuple):
    centroid: np.ndarray  # By (axis, slot).
    weight: np.ndarray  # 1 / size, or NaN for an empty slot, which fails every comparison.
    cost: np.ndarray  # To the nearest later node. Once that has merged, it is still a lower bound.
    rival: np.ndarray  # The next least cost, if it is within SLACK.
    scanned: np.ndarray
    node: np.ndarray
    row: np.ndarray
    nearest: np.ndarray
    is_exact: np.ndarray
    contenders: np.ndarray
    slot: np.ndarray  # By node; -1 once merged.
    slack: float


def ward(points: np.ndarray, budget: int) -> tuple[np.ndarray, np.ndarray, float] | None:
    """As ``linear.ward``, with R's ties; or None if they lead back to more than ``budget`` pairs of rows."""
    n, dimensions = points.shape
    width = simd.padded(n) + PANEL
    centroid = simd.aligned(dimensions, width, fill=0)
    np.subtract(points.T, points[0, :, np.newaxis], out=centroid[:, :n])
    slack = SLACK * max(centroid.max(), -centroid.min()) + 1e-150
    weight, cost, rival, scanned = simd.aligned(4, width, fill=np.nan)
    node, row, nearest, is_exact, contenders = np.zeros((5, n), np.int64)
    by_slot = weight, cost, rival, scanned, node, row, nearest, is_exact, contenders
    slots = Slots(centroid, *by_slot, np.full(2 * n, -1), slack)
    size, r_cost, partial = np.ones((3, 2 * n))
    parts, stack = np.empty((2, 2 * n, 3), np.int64)
    history = History(points, size, parts, r_cost, stack, partial, np.array([budget]))
    copies = collapse(points)[2]  # R merges these first, at a cost of exactly zero.
    pairs, costs = np.empty((n - 1, 2), np.int64), np.zeros(n - 1)
    margin = _merge_all(history, slots, copies[copies[:, 0].argsort(kind="stable")], pairs, costs)
    return None if np.isnan(margin) else (pairs, np.sqrt(costs), margin)


@kernel
def _merge_all(history: History, slots: Slots, copies: np.ndarray, pairs: np.ndarray, costs: np.ndarray) -> float:
    """Returns the least height by which a merge beat a rival for one of its parts, or NaN on giving up."""
    n = used = len(slots.node)
    for k in range(n):
        slots.node[k] = slots.row[k] = slots.slot[k] = k
        slots.weight[k], slots.cost[k], slots.nearest[k] = 1.0, 0.0, 2 * n - 1  # No such node is ever live.
    for step in range(len(copies)):
        _merge(history, slots, copies[step, 0], copies[step, 1], step, pairs)
        history.r_cost[n + step] = 0.0

    margin = np.inf
    for step in range(len(copies), n - 1):
        if n - step < 0.9 * used:
            used = _compact(slots, used)
        contenders = slots.contenders[: _find_contenders(slots, used)]
        i = contenders[0]
        if len(contenders) > 1 or slots.rival[i] < np.inf:
            for k in contenders:
                if not slots.is_exact[k]:
                    _rescan(slots, k, used)
                    _make_exact(history, slots, k, used)
                i = k if slots.cost[k] < slots.cost[i] else i
        cost, j = slots.cost[i], slots.slot[slots.nearest[i]]
        if history.budget[0] < 0 or not cost > 0:  # Distances that underflow tie with the copies.
            return np.nan
        rival = slots.rival[i]
        for k in contenders:
            if k != i and (k == j or slots.nearest[k] == slots.node[i] or slots.nearest[k] == slots.node[j]):
                rival = min(rival, slots.cost[k])
        margin, costs[step] = min(margin, np.sqrt(rival) - np.sqrt(cost)), cost
        _merge(history, slots, i, j, step, pairs)
        history.r_cost[n + step] = cost if slots.is_exact[i] else np.nan
        for k in contenders:
            if k < i:
                _offer_union(history, slots, k, i)
    return margin


@helper
def _with_slack(slots: Slots, cost: float) -> float:
    return (np.sqrt(cost) * (1 + SLACK) + slots.slack) ** 2


@helper
def _find_contenders(slots: Slots, used: int) -> int:
    """List the slots whose cost is within SLACK of the least, all with a live nearest node. Returns how many."""
    while True:
        low = simd.like(load_panel(slots.cost, 0), np.inf)
        for first in range(0, used, PANEL):
            low = minimum(load_panel(slots.cost, first), low)
        limit, count, stale = _with_slack(slots, simd.least(low)), 0, False
        for first in range(0, used, PANEL):
            hits = at_most(load_panel(slots.cost, first), limit)
            while hits:
                k = first + first_bit(hits)
                hits &= hits - 1
                slots.contenders[count], count = k, count + 1
                if slots.slot[slots.nearest[k]] < 0:
                    _rescan(slots, k, used)
                    stale = True
        if not stale:
            return count


@helper
def _rescan(slots: Slots, k: int, used: int) -> None:
    """Estimate the cost from slot k to every later one, and note the nearest."""
    dimensions, width = slots.centroid.shape
    low = simd.like(load_panel(slots.cost, 0), np.inf)
    start, weight = (k + 1) // LANES * LANES, slots.weight[k]
    for first in range(start, used, PANEL):
        squares = simd.like(low, 0.0)
        for axis in range(dimensions):
            gap = load_panel(slots.centroid, axis * width + first) - slots.centroid[axis, unsigned(k)]
            squares = simd.multiply_add(gap, gap, squares)
        store(slots.scanned, first, (squares + squares) / (load_panel(slots.weight, first) + weight))
        for earlier in range(first, k + 1):
            slots.scanned[earlier] = np.nan
        low = minimum(load_panel(slots.scanned, first), low)
    slots.cost[k] = slots.rival[k] = np.inf
    slots.is_exact[k], limit = False, _with_slack(slots, simd.least(low))
    for first in range(start, used, PANEL):
        hits = at_most(load_panel(slots.scanned, first), limit)
        while hits:
            other = first + first_bit(hits)
            hits &= hits - 1
            _consider(slots, k, other, slots.scanned[other])


@helper
def _consider(slots: Slots, k: int, other: int, cost: float) -> None:
    """As in R, only a strictly nearer node displaces the nearest."""
    slots.rival[k] = min(slots.rival[k], max(cost, slots.cost[k]))
    if cost < slots.cost[k]:
        slots.cost[k], slots.nearest[k] = cost, slots.node[other]


@helper
def _make_exact(history: History, slots: Slots, k: int, used: int) -> None:
    """Choose again by R's own costs, straight after a scan."""
    limit = _with_slack(slots, slots.cost[k])
    slots.cost[k] = slots.rival[k] = np.inf
    slots.is_exact[k] = True
    for first in range((k + 1) // LANES * LANES, used, LANES):
        hits = at_most(load(slots.scanned, first), limit)
        while hits:
            other = first + first_bit(hits)
            hits &= hits - 1
            _consider(slots, k, other, _r_cost(history, slots.node[k], slots.node[other]))


@helper
def _offer_union(history: History, slots: Slots, k: int, union: int) -> None:
    """A union is never nearer than both its parts, except by rounding, where three nodes were equally far apart."""
    squares = 0.0
    for axis in range(len(slots.centroid)):
        squares += (slots.centroid[axis, unsigned(k)] - slots.centroid[axis, unsigned(union)]) ** 2
    is_near = 2 * squares <= (slots.weight[k] + slots.weight[union]) * _with_slack(slots, slots.cost[k])
    if is_near and slots.slot[slots.nearest[k]] >= 0:
        _consider(slots, k, union, _r_cost(history, slots.node[k], slots.node[union]))


@kernel
def _r_cost(history: History, a: int, b: int) -> float:
    """R's cost between two nodes: the recurrence on the parts of the younger, with a stack for the recursion."""
    points, size, stack, partial = history.points, history.size, history.stack, history.partial
    stack[0, 0], stack[0, 1], stack[0, 2] = max(a, b), min(a, b), 0
    depth, value = 0, 0.0
    while depth >= 0 and history.budget[0] >= 0:
        young, old, stage = stack[depth, 0], stack[depth, 1], stack[depth, 2]
        if young < len(points):
            value = 0.0
            for axis in range(points.shape[1]):
                value += (points[young, axis] - points[old, axis]) ** 2
            value, depth = np.sqrt(value) ** 2, depth - 1  # R squares the distances that it was given.
            history.budget[0] -= 1
            continue
        first, second = history.parts[young, 0], history.parts[young, 1]
        if stage == 0:
            a, b = first, old
        elif stage == 1:
            a, b, partial[depth] = second, old, (size[first] + size[old]) * value
        elif stage == 2:
            a, b, partial[depth] = first, second, partial[depth] + (size[second] + size[old]) * value
        else:
            history.r_cost[young] = value
        if stage >= 2 and not np.isnan(history.r_cost[young]):
            value = (partial[depth] - size[old] * history.r_cost[young]) / (size[young] + size[old])
            depth -= 1
        else:
            stack[depth, 2], depth = stage + 1, depth + 1
            stack[depth, 0], stack[depth, 1], stack[depth, 2] = max(a, b), min(a, b), 0
    return value


@helper
def _merge(history: History, slots: Slots, i: int, j: int, step: int, pairs: np.ndarray) -> None:
    """The union takes slot i, whose nearest node is now gone, so that it will be scanned again."""
    a, b, union = slots.node[i], slots.node[j], len(history.points) + step
    pairs[step, 0], pairs[step, 1] = slots.row[i], slots.row[j]
    history.parts[union, 0], history.parts[union, 1] = a, b
    size = history.size[union] = history.size[a] + history.size[b]
    for axis in range(len(slots.centroid)):
        slots.centroid[axis, i] += (slots.centroid[axis, j] - slots.centroid[axis, i]) * (history.size[b] / size)
    slots.weight[i], slots.node[i], slots.slot[union] = 1 / size, union, i
    slots.weight[j] = slots.cost[j] = np.nan
    slots.slot[a] = slots.slot[b] = -1


@helper
def _compact(slots: Slots, used: int) -> int:
    """Close the gaps, which scans would otherwise pass over. Returns how many slots are in use."""
    kept = 0
    for k in range(used):
        slots.contenders[kept] = k
        kept += not np.isnan(slots.weight[k])
    live = slots.contenders[:kept]
    for axis in range(len(slots.centroid)):
        _keep(slots.centroid[axis], live)
    for values in (slots.weight, slots.cost, slots.rival):
        _keep(values, live)
    for numbers in (slots.node, slots.row, slots.nearest, slots.is_exact):
        _keep(numbers, live)
    for k in range(kept):
        slots.slot[slots.node[k]] = k
    for k in range(kept, used):
        slots.weight[k] = slots.cost[k] = np.nan
    return kept


@helper
def _keep(values: np.ndarray, live: np.ndarray) -> None:
    for k in range(len(live)):
        values[k] = values[unsigned(live[k])]
