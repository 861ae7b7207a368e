"""Ward's method on a stored matrix, in R's own order of arithmetic: the fastest way for few rows or many columns.

R merges the pair with the least cost, then the lowest first row, then the lowest second. Rows are stored
in reverse here, so that the later rows of each lie together in the triangle.
"""

import numpy as np

from pychem.core import simd
from pychem.core.jit import helper, kernel, unsigned
from pychem.core.simd import LANES, at_most, load, store
from pychem.stats import triangle as packed


def ward(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """As ``linear.ward``, with R's ties."""
    n, dimensions = points.shape
    pairs, height = np.empty((n - 1, 2), np.int64), np.empty(n - 1)
    groups, scratch = packed.allocate_groups(n, dimensions), simd.aligned(5, simd.padded(n), fill=1)
    return (
        pairs,
        height,
        _merge_all(points, *packed.allocate(n), groups, scratch, np.empty((2, n), np.uint64), pairs, height),
    )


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
    return 0, least


@kernel
def _merge_all(
    points: np.ndarray,
    triangle: np.ndarray,
    start: np.ndarray,
    groups: np.ndarray,
    scratch: np.ndarray,
    indices: np.ndarray,
    pairs: np.ndarray,
    height: np.ndarray,
) -> float:
    """Returns the least height by which a merge beat a rival for one of its parts."""
    n, nearest, live = len(points), indices[0], indices[1]
    size, barred, nearest_cost, row_i, row_j = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for k in range(len(barred)):
        barred[k] = 0.0 if k < n else np.inf
    for k in range(n):
        packed.put(groups, k, points[n - 1 - k])
    packed.fill_euclidean(triangle, start, groups, n)
    for i in range(n):
        live[i] = i
        for k in range(start[i], start[i + 1], LANES):
            store(triangle, k, load(triangle, k) * load(triangle, k))
        nearest[i], nearest_cost[i] = _last_least(triangle, start[i], i, barred)

    margin = np.inf
    for step in range(n - 1):
        i, cost = _last_least(nearest_cost, np.int64(0), n, barred)
        j, kept = np.int64(nearest[i]), 0
        for row in live[: n - step]:
            live[unsigned(kept)] = row
            kept += row != unsigned(j)
            row_i[row] = packed.entry(triangle, start, i, np.int64(row))
            row_j[row] = packed.entry(triangle, start, j, np.int64(row))
        barred[i] = barred[j] = np.inf
        low = simd.splat(np.inf)
        for k in range(0, n, LANES):
            other, to_i, to_j = load(size, k), load(row_i, k), load(row_j, k)
            low = simd.minimum(simd.minimum(to_i, to_j) + load(barred, k), low)
            summed = (size[i] + other) * to_i + (size[j] + other) * to_j - other * cost
            store(row_i, k, summed / (size[i] + size[j] + other))
        pairs[step, 0], pairs[step, 1], height[step] = n - 1 - i, n - 1 - j, np.sqrt(cost)
        margin = min(margin, np.sqrt(simd.least(low)) - height[step])
        size[i], barred[i], row_i[i] = size[i] + size[j], 0.0, np.inf  # The last lands in the padding.
        for row in live[:kept]:
            triangle[packed.index(start, i, np.int64(row))] = row_i[row]
        for row in live[:kept]:
            if row_i[row] < nearest_cost[row] and row > unsigned(i):
                nearest[row], nearest_cost[row] = i, row_i[row]
            if nearest[row] == unsigned(i) or nearest[row] == unsigned(j):
                nearest[row], nearest_cost[row] = _last_least(triangle, start[row], np.int64(row), barred)
    return margin
