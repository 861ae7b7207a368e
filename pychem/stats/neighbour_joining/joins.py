"""Neighbour joining that scans few rows a join, and still picks the pairs that ape picks.

With m nodes left and u = row sum / (m - 2), the pair to join has the least d(i, j) - u(i) - u(j).
Each row keeps a lower bound on its least d(i, j) - u(j). A join changes every u a little; ``drift``
adds up the largest rises, so that ``bound - drift`` stays a lower bound and most rows need no scan.

Pairs that come within rounding error of the best are judged again with ape's own order of arithmetic.

The live nodes fill slots 0 to m - 1 of the triangle. Tips are nodes 0 to n - 1; join k makes node n + k.
"""

from typing import NamedTuple

import numpy as np

from pychem.core import simd
from pychem.core.jit import helper, kernel, unsigned
from pychem.core.simd import LANES, at_most, first_bit, head, load, maximum, minimum, splat, store
from pychem.stats import triangle as packed

# Settling a tie takes a row sum per node in it. With more than EXACT_SIZE nodes left, a tie among more
# than CROWD of them (in practice, copies of one point) goes to the first found, or the cost would be n^3.
EXACT_SIZE = 1000
CROWD = 16

#: How many rows down a column to ask for in advance.
AHEAD = np.uint64(32)

EPSILON = float(np.finfo(float).eps)
TINY = float(np.finfo(float).tiny)


class Work(NamedTuple):
    triangle: np.ndarray
    start: np.ndarray
    # By slot:
    sums: np.ndarray
    u: np.ndarray  # Minus infinity past the last slot, so that vectors may run over the end.
    bound: np.ndarray
    row_a: np.ndarray
    row_b: np.ndarray
    node: np.ndarray
    tied: np.ndarray
    # By node:
    slot: np.ndarray  # -1 once joined.
    length: np.ndarray
    children: np.ndarray  # Of node n + k, at 2k and 2k + 1; the root has a third.
    stack: np.ndarray

    @classmethod
    def allocate(cls, n: int) -> "Work":
        sums, u, bound, row_a, row_b = simd.aligned(5, simd.padded(n) + 2 * LANES, fill=0)
        node, tied, slot, children, stack = np.zeros((5, 2 * n), np.int64)
        by_slot = (sums, u, bound, row_a, row_b, node, tied)
        return cls(*packed.allocate(n), *by_slot, slot, np.zeros(2 * n), children, stack)


@kernel
def build(work: Work, largest: float, edge: np.ndarray, edge_length: np.ndarray) -> None:
    """Join the filled triangle into a tree, written as ape writes it.

    ``largest`` is the largest distance in size if the sums and bounds came with the filling, and otherwise NaN.
    """
    n = (len(edge) + 3) // 2
    for k in range(n):
        work.slot[work.node[k]] = k
    drift = tolerance = 0.0
    refresh = n
    for m in range(n, 3, -1):
        if m == refresh:  # Running sums carry the rounding error of the larger sums they came from.
            if m < n or np.isnan(largest):
                largest = _refresh(work, m)
            tolerance = 4 * (m + 16) * EPSILON * largest + TINY
            drift, refresh = 0.0, m // 4
        i, j = _best_pair(work, n, m, drift, tolerance)
        drift = _join(work, n, m, i, j, drift)
    _finish(work, n)
    _write_edges(work, n, edge, edge_length)


@helper
def scan(distances: np.ndarray, first: int, count: int, u: np.ndarray) -> float:
    low = splat(np.inf)
    for j in range(0, count, LANES):
        low = minimum(low, load(distances, first + j) - load(u, j))
    return simd.least(low)


@helper
def _refresh(work: Work, m: int) -> float:
    """Compute the sums and bounds afresh. Returns the largest distance in size."""
    triangle, start, sums = work.triangle, work.start, work.sums
    largest = splat(0.0)
    for i in range(m):
        row = splat(0.0)
        for j in range(0, i, LANES):
            d = head(load(triangle, start[i] + j), i - j, 0.0)
            row += d
            largest = maximum(largest, maximum(d, 0.0 - d))
            store(sums, j, load(sums, j) + d)
        sums[i] = simd.total(row)
    for j in range(0, m, LANES):
        store(work.u, j, head(load(sums, j) / (m - 2), m - j, -np.inf))
    for i in range(m):
        work.bound[i] = scan(triangle, start[i], i, work.u)
    return simd.greatest(largest)


@helper
def _first_within(values: np.ndarray, first: int, count: int, u: np.ndarray, limit: float) -> tuple[int, bool]:
    """The first k with ``values[first + k] - u[k]`` within the limit, and whether there are more."""
    found = -1
    for k in range(0, count, LANES):
        hits = at_most(load(values, first + k) - load(u, k), limit)
        if hits:
            if found >= 0:
                return found, True
            found = k + first_bit(hits)
            if hits & (hits - 1):
                return found, True
    return found, False


@helper
def _best_pair(work: Work, n: int, m: int, drift: float, tolerance: float) -> tuple[int, int]:
    """The slots to join, the higher first."""
    triangle, start, u, bound = work.triangle, work.start, work.u, work.bound
    origin = np.int64(0)
    likeliest = i = _first_within(bound, origin, m, u, scan(bound, origin, m, u))[0]
    bound[i] = scan(triangle, start[i], i, u) + drift
    best, ties = bound[i] - u[i], 0
    limit = best + tolerance
    for k in range(0, m, LANES):
        hits = at_most(load(bound, k) - load(u, k), limit)
        while hits:
            row = k + first_bit(hits)
            hits &= hits - 1
            if row == likeliest or bound[row] - u[row] > limit:
                continue
            bound[row] = scan(triangle, start[row], row, u) + drift
            value = bound[row] - u[row]
            if value < best - tolerance:
                ties = 0
            elif value <= best + tolerance:
                ties += 1
            if value < best:
                best, i = value, row
            limit = best - tolerance if _crowded(m, ties) else best + tolerance
    j, several = _first_within(triangle, start[i], i, u, bound[i] - drift + tolerance)
    if (ties or several) and not _crowded(m, ties):
        return _settle(work, n, m, best + tolerance, drift, i, j)
    return i, j


@helper
def _crowded(m: int, tied: int) -> bool:
    return m > EXACT_SIZE and tied > CROWD


@helper
def _in_ape_order(work: Work, n: int, m: int, slots: np.ndarray) -> None:
    """List the live slots as ape lists its nodes: the newest join first, and the tips last."""
    joins, count = n - m, 0
    for rank in range(n + joins):
        slots[count] = work.slot[n + joins - 1 - rank if rank < joins else rank - joins]
        count += slots[count] >= 0


@helper
def _settle(work: Work, n: int, m: int, limit: float, drift: float, i: int, j: int) -> tuple[int, int]:
    """Of the pairs within the limit, the one that ape's rounding and order of search favour."""
    triangle, start, u, tied = work.triangle, work.start, work.u, work.tied
    for k in range(m):
        tied[k] = 0
    for row in range(m):
        if work.bound[row] - u[row] <= limit:
            for k in range(0, row, LANES):
                hits = at_most(load(triangle, start[row] + k) - load(u, k), limit - drift + u[row])
                while hits:
                    tied[row] = tied[k + first_bit(hits)] = 1
                    hits &= hits - 1

    slots, row_sums, distances = work.stack, work.row_a, work.row_b
    _in_ape_order(work, n, m, slots)
    count = 0
    for rank in range(m):
        if tied[slots[rank]]:
            packed.read_row(triangle, start, slots[rank], m, distances)
            row_sum = 0.0
            for other in range(rank + 1, m):
                row_sum += distances[slots[other]]
            for other in range(rank):
                row_sum += distances[slots[other]]
            row_sums[count], slots[m + count] = row_sum, slots[rank]
            count += 1
            if _crowded(m, count):
                return i, j

    best = np.inf
    for a in range(count):
        for b in range(a + 1, count):
            value = (m - 2) * packed.entry(triangle, start, slots[m + a], slots[m + b]) - row_sums[a] - row_sums[b]
            if value < best:
                best, i, j = value, slots[m + a], slots[m + b]
    return max(i, j), min(i, j)


@helper
def _join(work: Work, n: int, m: int, i: int, j: int, drift: float) -> float:
    """Put the new node in slot i and the last node in slot j, unless i is the last. Returns the new drift.

    A new node often joins again soon, and the later slot has the shorter column.
    """
    triangle, start, sums, u, node = work.triangle, work.start, work.sums, work.u, work.node
    row_a, row_b, last = work.row_a, work.row_b, m - 1
    between = triangle[start[i] + j]
    work.length[node[i]] = (between + u[i] - u[j]) / 2
    work.length[node[j]] = (between - u[i] + u[j]) / 2
    low, high = min(node[i], node[j]), max(node[i], node[j])
    work.children[2 * (n - m)] = low if high < n else high
    work.children[2 * (n - m) + 1] = high if high < n else low

    _exchange_columns(work, m, i, j)
    u[i] = u[j] = np.inf  # Their own change is no rise.
    for values, idle in ((row_a, between), (row_b, 0.0), (u, np.inf)):  # Past the last slot, these add nothing.
        store(values, m, splat(idle))
    share = 1.0 / (m - 3)
    rise, new_sum = splat(-np.inf), splat(0.0)
    for k in range(0, m, LANES):
        both = load(row_a, k) + load(row_b, k)
        new = (both - between) * 0.5
        row_sums = load(sums, k) - (both - new)
        rise = maximum(rise, row_sums * share - load(u, k))
        new_sum += new
        store(row_a, k, new)
        store(sums, k, row_sums)
        store(u, k, row_sums * share)
    drift += simd.greatest(rise)

    work.slot[node[i]] = work.slot[node[j]] = -1
    new_slot = j if i == last else i
    node[new_slot], sums[new_slot] = 2 * n - m, simd.total(new_sum)
    u[new_slot], work.slot[node[new_slot]] = sums[new_slot] * share, new_slot
    if i != last:
        packed.read_row(triangle, start, last, m, row_b)
        node[j], sums[j], u[j] = node[last], sums[last], u[last]
        work.slot[node[j]] = j
        row_a[j] = row_b[i] = row_a[last]
        _place(work, j, last, row_b, drift)
    _place(work, new_slot, last, row_a, drift)
    store(u, last, splat(-np.inf))
    u[last + LANES] = -np.inf
    return drift


@helper
def _exchange_columns(work: Work, m: int, i: int, j: int) -> None:
    """Read the distances from i and j. In their columns, leave those from the nodes that will take their slots.

    Each step down a column misses the cache, so all four are done in one descent.
    """
    triangle, start, row_a, row_b = work.triangle, work.start, work.row_a, work.row_b
    packed.read_row(triangle, start, i, i + 1, row_a)
    packed.read_row(triangle, start, j, j + 1, row_b)
    between = row_b[i] = row_a[j]
    from_last = triangle[start[m - 1] :]
    for k in range(unsigned(j + 1), unsigned(i)):
        simd.prefetch(triangle, start[min(k + AHEAD, unsigned(m))] + j)
        at_j = unsigned(start[k] + j)
        row_b[k] = to_j = triangle[at_j]
        triangle[at_j] = (row_a[k] + to_j - between) * 0.5 if i == m - 1 else from_last[k]
    for k in range(unsigned(i + 1), unsigned(m)):
        ahead = start[min(k + AHEAD, unsigned(m))]
        simd.prefetch(triangle, ahead + i)
        simd.prefetch(triangle, ahead + j)
        at_i, at_j = unsigned(start[k] + i), unsigned(start[k] + j)
        row_a[k], row_b[k] = to_i, to_j = triangle[at_i], triangle[at_j]
        triangle[at_i], triangle[at_j] = (to_i + to_j - between) * 0.5, from_last[k]


@helper
def _place(work: Work, i: int, m: int, row: np.ndarray, drift: float) -> None:
    """Write the row of slot i, and lower the bounds of the later rows, which hold its column."""
    packed.write_row(work.triangle, work.start, i, row)
    work.bound[i] = scan(work.triangle, work.start[i], i, work.u) + drift
    shift = drift - work.u[i]
    for k in range(i + 1, m, LANES):
        store(work.bound, k, minimum(load(work.bound, k), load(row, k) + shift))


@helper
def _finish(work: Work, n: int) -> None:
    """Hang the last three nodes from the root."""
    triangle, start, slots = work.triangle, work.start, work.stack
    _in_ape_order(work, n, np.int64(3), slots)
    for rank in range(3):
        a, b, c = slots[rank], slots[(rank + 1) % 3], slots[(rank + 2) % 3]
        near = packed.entry(triangle, start, a, b) + packed.entry(triangle, start, a, c)
        work.children[2 * n - 6 + rank] = work.node[a]
        work.length[work.node[a]] = (near - packed.entry(triangle, start, b, c)) / 2


@helper
def _write_edges(work: Work, n: int, edge: np.ndarray, edge_length: np.ndarray) -> None:
    """In preorder. Tips count up from 1, and inner nodes down from 2n - 2 in the order they were made."""
    stack, depth = work.stack, 3
    stack[0], stack[1], stack[2] = 2 * n - 6, 2 * n - 5, 2 * n - 4
    for row in range(len(edge)):
        depth -= 1
        child = work.children[stack[depth]]
        edge[row, 0] = 2 * n - 2 - min(stack[depth] // 2, n - 3)
        edge[row, 1] = child + 1 if child < n else 3 * n - 2 - child
        edge_length[row] = work.length[child]
        if child >= n:
            stack[depth], stack[depth + 1] = 2 * (child - n) + 1, 2 * (child - n)
            depth += 2
