"""Ward's method on a stored matrix, in R's own order of arithmetic, which alone settles ties as R does.

R merges the pair with the least cost, then the lowest first row, then the lowest second. Rows are stored
in reverse here, so that the later rows of each lie together in the triangle.
"""

import numpy as np

from pychem.core import simd
from pychem.core.jit import helper, kernel
from pychem.core.simd import LANES, at_most, load, store
from pychem.stats import triangle as packed


def ward(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Merges in order, as (row that stands for the union, row absorbed), and their heights."""
    n, dimensions = points.shape
    columns = simd.aligned(dimensions, simd.padded(n), fill=0)
    columns[:, :n] = points[::-1].T
    pairs, costs = np.empty((n - 1, 2), np.int64), np.empty(n - 1)
    _merge_all(
        *packed.allocate(n), columns, simd.aligned(5, simd.padded(n), fill=1), *np.empty((2, n), np.int64), pairs, costs
    )
    return n - 1 - pairs, np.sqrt(costs)


@helper
def _last_least(values: np.ndarray, first: int, count: int, barred: np.ndarray) -> tuple[int, float]:
    low = simd.splat(np.inf)
    for k in range(0, count, LANES):
        low = simd.minimum(low, load(values, first + k) + load(barred, k))
    least = simd.least(low)
    for k in range((count - 1) // LANES * LANES, -1, -LANES):
        hits = at_most(load(values, first + k) + load(barred, k), least)
        if hits:
            while hits & (hits - 1):
                hits &= hits - 1
            return k + simd.first_bit(hits), least
    return -1, least


@kernel
def _merge_all(
    triangle: np.ndarray,
    start: np.ndarray,
    columns: np.ndarray,
    scratch: np.ndarray,
    nearest: np.ndarray,
    live: np.ndarray,
    pairs: np.ndarray,
    costs: np.ndarray,
) -> None:
    n = len(nearest)
    size, barred, nearest_cost, row_i, row_j = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for k in range(len(barred)):
        barred[k] = 0.0 if k < n else np.inf
    packed.fill_euclidean(triangle, start, columns, n)
    for i in range(n):
        live[i] = i
        for k in range(start[i], start[i + 1], LANES):
            store(triangle, k, load(triangle, k) * load(triangle, k))
        nearest[i], nearest_cost[i] = _last_least(triangle, start[i], i, barred)

    for step in range(n - 1):
        i, cost = _last_least(nearest_cost, np.int64(0), n, barred)
        j = nearest[i]
        pairs[step, 0], pairs[step, 1], costs[step] = i, j, cost
        barred[j] = np.inf
        kept = 0
        for k in live[: n - step]:
            row_i[k], row_j[k] = packed.entry(triangle, start, i, k), packed.entry(triangle, start, j, k)
            live[kept] = k
            kept += k != j
        for k in range(0, n, LANES):
            other = load(size, k)
            summed = (size[i] + other) * load(row_i, k) + (size[j] + other) * load(row_j, k) - other * cost
            store(row_i, k, summed / (size[i] + size[j] + other))
        size[i] += size[j]
        row_i[i] = np.inf  # It lands in the padding.
        for k in live[:kept]:
            triangle[start[max(i, k)] + min(i, k)] = row_i[k]
        for k in live[:kept]:
            if k > i and row_i[k] < nearest_cost[k]:
                nearest[k], nearest_cost[k] = i, row_i[k]
            if nearest[k] == i or nearest[k] == j:
                nearest[k], nearest_cost[k] = _last_least(triangle, start[k], k, barred)
