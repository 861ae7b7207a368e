"""Filling the triangle with distances, from points or from a table.

Outlying tips tend to join first, and the last rows of the triangle are the cheapest to read. So ``order`` says which
tip goes in which slot. It does not change the tree.
"""

from typing import NamedTuple

import numpy as np

from pychem.core import simd
from pychem.core.jit import helper, kernel, unsigned
from pychem.core.simd import LANES, load, maximum, splat, store
from pychem.stats import triangle as packed
from pychem.stats.neighbour_joining.joins import Work, build, scan

#: Larger distances are left to the usual check of values.
LARGEST = 9e99


class Samples(NamedTuple):
    """Points by (tree, tip, coordinate), and how to measure between them."""

    points: np.ndarray
    #: By (tip, coordinate), for ``fill_weighted``; or empty for plain Euclidean distances.
    spread: np.ndarray
    manhattan: bool
    order: np.ndarray  # By (tree, slot).
    point_groups: np.ndarray
    spread_groups: np.ndarray


@kernel
def build_many(work: Work, samples: Samples, edge: np.ndarray, length: np.ndarray) -> None:
    for tree in range(len(edge)):
        from_points(work, samples, tree)
        build(work, np.nan, edge[tree], length[tree])


@kernel
def from_points(work: Work, samples: Samples, tree: int) -> None:
    points, order = samples.points[tree], samples.order[tree]
    groups, spread, n = samples.point_groups, samples.spread_groups, len(points)
    for k in range(n):
        work.node[k] = order[k]
        packed.put(groups, k, points[order[k]])
    if not len(samples.spread):
        packed.fill_euclidean(work.triangle, work.start, groups, n)
        return
    for k in range(n):
        packed.put(spread, k, samples.spread[order[k]])
        for axis in range(points.shape[1]):
            if np.isnan(points[order[k], axis]):
                groups[k // LANES, axis, k % LANES], spread[k // LANES, axis, k % LANES] = 0.0, np.inf
    packed.fill_weighted(work.triangle, work.start, groups, spread, n, samples.manhattan)


@kernel
def from_condensed(work: Work, condensed: np.ndarray, order: np.ndarray) -> None:
    n, row = len(order), work.row_a
    _seat(work, order)
    for tip in range(n):
        place = tip - 1
        for other in range(tip):
            row[other] = condensed[unsigned(place)]
            place += n - other - 2
        for other in range(tip + 1, n):
            row[unsigned(other)] = condensed[unsigned(place + other - tip)]
        _take_row(work, tip, row, order)


@kernel
def from_square(work: Work, square: np.ndarray, order: np.ndarray, keys: np.ndarray, checksums: np.ndarray) -> float:
    """Fill the triangle, the sums and the bounds in one pass, and return the largest distance in size.

    That is NaN, and the triangle of no use, unless the matrix is finite and exactly symmetric. Reading down the columns
    to see would take as long as half of the joins. Instead, each row and its column get a checksum of their bits,
    weighted by the random 32-bit ``keys``.
    """
    _seat(work, order)
    n, largest = len(order), 0.0
    for i in range(len(work.u)):
        work.u[i] = -np.inf
    for i, tip in enumerate(order):
        row = square[tip]
        row_bits, own_key, checksum = row.view(np.int64), unsigned(keys[tip]), unsigned(0)
        for other in range(n):
            folded = unsigned((row_bits[other] ^ row_bits[other] >> 32) & 0xFFFF_FFFF)
            checksum += folded * unsigned(keys[other])
            checksums[other] += folded * own_key
        checksums[tip] -= checksum
        before, largest = _add_up(row[:tip], largest)
        after, largest = _add_up(row[tip + 1 :], largest)
        if not (abs(before + after + row[tip]) < LARGEST and largest < LARGEST):
            return np.nan
        _take_row(work, tip, row, order)
        work.bound[i] = scan(work.triangle, work.start[i], i, work.u)
        work.sums[i], work.u[i] = before + after, (before + after) / (n - 2)
    return np.nan if checksums.any() else largest


@helper
def _add_up(values: np.ndarray, largest: float) -> tuple[float, float]:
    """Their sum, and the largest in size so far."""
    whole, sums, sizes = len(values) & -LANES, splat(0.0), splat(largest)
    for k in range(0, whole, LANES):
        d = load(values, k)
        sums, sizes = sums + d, maximum(sizes, maximum(d, 0.0 - d))
    total, largest = simd.total(sums), simd.greatest(sizes)
    for value in values[whole:]:
        total, largest = total + value, max(largest, abs(value))
    return total, largest


@helper
def _seat(work: Work, order: np.ndarray) -> None:
    for k in range(len(order)):
        work.node[k], work.slot[order[k]] = order[k], k


@helper
def _take_row(work: Work, tip: int, row: np.ndarray, order: np.ndarray) -> None:
    i = work.slot[tip]
    store(work.triangle, work.start[i + 1] - LANES, splat(np.inf))
    out = work.triangle[work.start[i] :]
    for j in range(i):
        out[j] = row[unsigned(order[j])]
