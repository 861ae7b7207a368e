"""Distances as a packed lower triangle: about 4 n^2 bytes.

Row i starts at ``start[i]``, holds d(i, j) for j < i, and is filled with infinity up to a whole
number of vectors.
"""

import numpy as np

from pychem.core.jit import helper, unsigned
from pychem.core.simd import LANES, aligned, head, load, maximum, minimum, padded, splat, sqrt, store


def allocate(n: int) -> tuple[np.ndarray, np.ndarray]:
    """An unfilled triangle and the starts of its rows."""
    start = ((np.arange(padded(n) + 1) + LANES - 1) & -LANES).cumsum()
    return aligned(int(start[-1])), start


def allocate_groups(n: int, dimensions: int) -> np.ndarray:
    """Room for points by (group, axis, lane), so that the coordinates of a vector of points lie together."""
    return aligned(padded(n) // LANES, dimensions, LANES, fill=1)


@helper
def put(groups: np.ndarray, k: int, point: np.ndarray) -> None:
    lane = groups[k // LANES, :, k % LANES]
    for axis in range(len(point)):
        lane[axis] = point[axis]


@helper
def fill_euclidean(triangle: np.ndarray, start: np.ndarray, groups: np.ndarray, n: int) -> None:
    """Squares add up in order, so R's ``dist`` agrees to the bit."""
    dimensions = groups.shape[1]
    for i in range(0, n, 4):
        own, lane = groups[i // LANES], i % LANES
        for j in range(0, i + 1, LANES):
            sum0 = sum1 = sum2 = sum3 = splat(0.0)
            for axis in range(dimensions):
                others = load(groups, j * dimensions + axis * LANES)
                gap0 = others - own[axis, unsigned(lane)]
                gap1 = others - own[axis, unsigned(lane + 1)]
                gap2 = others - own[axis, unsigned(lane + 2)]
                gap3 = others - own[axis, unsigned(lane + 3)]
                sum0 += gap0 * gap0
                sum1 += gap1 * gap1
                sum2 += gap2 * gap2
                sum3 += gap3 * gap3
            store(triangle, start[i] + j, head(sqrt(sum0), i - j, np.inf))
            store(triangle, start[i + 1] + j, head(sqrt(sum1), i + 1 - j, np.inf))
            store(triangle, start[i + 2] + j, head(sqrt(sum2), i + 2 - j, np.inf))
            store(triangle, start[i + 3] + j, head(sqrt(sum3), i + 3 - j, np.inf))


@helper
def fill_weighted(
    triangle: np.ndarray, start: np.ndarray, groups: np.ndarray, spread: np.ndarray, n: int, manhattan: bool
) -> None:
    """Each squared difference is divided by the sum of the two points' ``spread``, which is infinite for a gap.

    The sum over the coordinates that both have is scaled up to all of them, as in R's ``dist``.
    """
    dimensions = groups.shape[1]
    for i in range(n):
        group, lane = unsigned(i // LANES), unsigned(i % LANES)
        for j in range(0, i + 1, LANES):
            total = shared = splat(0.0)
            for axis in range(dimensions):
                gap = load(groups, j * dimensions + axis * LANES) - groups[group, axis, lane]
                weight = 1.0 / (load(spread, j * dimensions + axis * LANES) + spread[group, axis, lane])
                total += (maximum(gap, 0.0 - gap) if manhattan else gap * gap) * weight
                shared += minimum(weight * 1e300, 1.0)
            total /= shared / dimensions
            store(triangle, start[i] + j, head(total if manhattan else sqrt(total), i - j, np.inf))


@helper
def index(start: np.ndarray, i: int, j: int) -> int:
    return unsigned(start[unsigned(max(i, j))] + min(i, j))


@helper
def entry(triangle: np.ndarray, start: np.ndarray, i: int, j: int) -> float:
    return triangle[index(start, i, j)]


@helper
def read_row(triangle: np.ndarray, start: np.ndarray, i: int, n: int, out: np.ndarray) -> None:
    """Every distance from i among the first n points."""
    first = start[i]
    for j in range(0, i, LANES):
        store(out, j, load(triangle, first + j))
    out[i] = 0.0
    for k in range(unsigned(i + 1), unsigned(n)):
        out[k] = triangle[unsigned(start[k] + i)]


@helper
def write_row(triangle: np.ndarray, start: np.ndarray, i: int, row: np.ndarray) -> None:
    """The distances from i to the points before it."""
    first = start[i]
    last = i & -LANES
    for j in range(0, last, LANES):
        store(triangle, first + j, load(row, j))
    store(triangle, first + last, head(load(row, last), i - last, np.inf))
