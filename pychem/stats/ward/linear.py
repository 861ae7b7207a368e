"""Ward's method in linear memory, by merging clusters that are each other's nearest.

Each cluster lists its few nearest and keeps a ``floor`` under its cost to all the rest. Merging others
never brings them nearer, so the best on the list is the true nearest while it is within the floor.
Merges run from the lists until they stall; then the clusters whose lists ran out are searched afresh.
"""

import functools
from typing import NamedTuple

import numpy as np

from pychem.core.jit import helper, kernel
from pychem.stats.neighbours import lists, packing, search
from pychem.stats.neighbours.lists import Clusters
from pychem.stats.neighbours.packing import Panels

LISTED = 8


class State(NamedTuple):
    owner: np.ndarray  # The cluster that each one was merged into.
    floor: np.ndarray
    #: How many merges had been made when each last changed, and when its list was last brought up to date.
    changed: np.ndarray
    listed_at: np.ndarray
    formed_at: np.ndarray
    pending: np.ndarray
    waiting: np.ndarray
    candidates: np.ndarray
    pairs: np.ndarray
    costs: np.ndarray
    rival_costs: np.ndarray  # No other merge of either part would have cost less.
    made: np.ndarray

    @classmethod
    def allocate(cls, n: int) -> "State":
        by_cluster = (
            np.arange(n),
            np.zeros(n),
            np.zeros(n, np.int64),
            np.zeros(n, np.int64),
            np.zeros(n),
            np.empty(n, np.int64),
            np.zeros(n, bool),
        )
        by_merge = (np.empty((n - 1, 2), np.int64), np.empty(n - 1), np.empty(n - 1))
        return cls(*by_cluster, np.empty(2 * LISTED, np.int64), *by_merge, np.zeros(1, np.int64))


def ward(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Merges by rising height, as (row that stands for the union, row absorbed); and their heights.

    Last comes the closest call: the least height by which a merge beat a rival for one of its parts.
    """
    rows, size, copies = collapse(points)
    n = len(rows)
    clusters, unit = Clusters.of(points[rows], size, LISTED)
    order = packing.box_order(clusters, np.arange(n))  # Neighbours in space become neighbours in memory.
    for array in (rows, clusters.centroid, clusters.rotated, clusters.size):
        array[:] = array.take(order, axis=0)
    state = State.allocate(n)
    live = np.arange(n)
    panels = Panels.of(clusters, live)
    queries = panels.member
    while len(live) > 1:
        search.find(clusters, panels, queries)
        _merge_from_lists(clusters, panels, state, queries, live)
        live = live[clusters.size[live] > 0]
        if 1 < len(live) < 0.7 * len(panels.member):
            panels = Panels.of(clusters, live)
        exhausted = live[clusters.listed_cost[live, 0] > state.floor[live]]
        if len(exhausted) > 256:  # Those far from everything can wait until there is less to search.
            floors, rank = state.floor[exhausted], int(0.3 * len(exhausted))
            exhausted = exhausted[floors <= np.partition(floors, rank)[rank]]
        queries = panels.member[np.sort(panels.position[exhausted])]
        _update_lists(clusters, state, queries)
    order = state.costs.argsort(kind="stable")
    heights = np.append(np.zeros(len(copies)), np.sqrt(state.costs[order]) * unit)
    margin = (np.sqrt(state.rival_costs) - np.sqrt(state.costs)).min(initial=np.inf) * unit
    return np.vstack([copies, rows[state.pairs[order]]]), heights, margin


def collapse(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first row of each distinct point, how many rows it stands for, and the merges with its copies."""
    bits = (points + 0.0).view(np.uint64)
    keys = (bits ^ bits >> 31) @ _odd_numbers(points.shape[1])
    ordered = np.sort(keys)
    if (ordered[1:] != ordered[:-1]).all():
        return np.arange(len(keys)), np.ones(len(keys)), np.empty((0, 2), np.int64)
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    copies = np.flatnonzero(first[group] != np.arange(len(points)))
    copies = copies[(points[copies] == points[first[group[copies]]]).all(axis=1)]
    originals = first[group[copies]]
    rows = np.delete(np.arange(len(points)), copies)
    return rows, 1 + np.bincount(originals, minlength=len(points))[rows], np.column_stack([originals, copies])


@functools.lru_cache(maxsize=16)
def _odd_numbers(count: int) -> np.ndarray:
    return np.random.default_rng(0).integers(2**63, size=count, dtype=np.uint64) * 2 + 1


@kernel
def _merge_from_lists(clusters: Clusters, panels: Panels, state: State, searched: np.ndarray, live: np.ndarray) -> None:
    listed, costs, size = clusters.listed, clusters.listed_cost, clusters.size
    for cluster in searched:
        # Just under the last listed, so that a tie with one that missed the list cannot go unnoticed.
        state.floor[cluster] = max(costs[cluster, 0], costs[cluster, -1] * (1 - 1e-6))
        state.listed_at[cluster] = state.made[0]
    smallest, depth = np.inf, 0
    for cluster in live:
        smallest = min(smallest, size[cluster])
        depth = _push(state, cluster, depth)
    while depth and state.made[0] < len(state.costs):
        depth -= 1
        a = state.pending[depth]
        state.waiting[a] = False
        if not size[a] or not _knows_nearest(clusters, state, a):
            continue
        b = listed[a, 0]
        # Comparing costs, not names, lets tied clusters merge whichever of them each has listed first.
        if _knows_nearest(clusters, state, b) and costs[a, 0] <= costs[b, 0]:
            _merge(clusters, panels, state, a, b, smallest)
            for other in listed[a]:
                if other >= 0:
                    depth = _push(state, other, depth)
            depth = _push(state, a, depth)
    for cluster in live:
        if size[cluster]:
            _knows_nearest(clusters, state, cluster)


@kernel
def _update_lists(clusters: Clusters, state: State, stale: np.ndarray) -> None:
    for cluster in stale:
        _relist(clusters, state, cluster, cluster)


@helper
def _push(state: State, cluster: int, depth: int) -> int:
    if state.waiting[cluster]:
        return depth
    state.pending[depth], state.waiting[cluster] = cluster, True
    return depth + 1


@helper
def _knows_nearest(clusters: Clusters, state: State, cluster: int) -> bool:
    """Bring the list up to date, and say whether its first is proven the nearest."""
    nearest = clusters.listed[cluster, 0]
    if nearest >= 0 and state.changed[nearest] > state.listed_at[cluster]:
        _relist(clusters, state, cluster, cluster)
    return clusters.listed_cost[cluster, 0] <= state.floor[cluster]


@helper
def _relist(clusters: Clusters, state: State, cluster: int, absorbed: int) -> None:
    """Replace each listed cluster that has changed by its present owner. After a merge, that is all of both lists."""
    listed, costs, owner, candidates = (
        clusters.listed[cluster],
        clusters.listed_cost[cluster],
        state.owner,
        state.candidates,
    )
    since, kept, count = state.listed_at[cluster] if cluster == absorbed else -1, 0, 0
    for rank in range(LISTED):
        other, cost = listed[rank], costs[rank]
        stays = other >= 0 and state.changed[other] <= since
        listed[kept], costs[kept], candidates[count] = other, cost, other
        kept, count = kept + stays, count + (other >= 0 and not stays)
    for rank in range(LISTED):
        listed[rank], costs[rank] = (listed[rank], costs[rank]) if rank < kept else (-1, np.inf)
        candidates[count] = clusters.listed[absorbed, rank]
        count += cluster != absorbed and candidates[count] >= 0
    for other in candidates[:count]:
        while owner[other] != other:
            owner[other] = owner[owner[other]]
            other = owner[other]
        state.floor[cluster] = min(state.floor[cluster], lists.offer(clusters, cluster, other))
    state.listed_at[cluster] = state.made[0]


@helper
def _merge(clusters: Clusters, panels: Panels, state: State, a: int, b: int, smallest: float) -> None:
    size, costs, floor = clusters.size, clusters.listed_cost, state.floor
    cost, made = costs[a, 0], state.made[0]
    # A merge must not sort before those that made its parts, as rounding could have it.
    state.costs[made] = state.formed_at[a] = max(cost, state.formed_at[a], state.formed_at[b])
    state.pairs[made, 0], state.pairs[made, 1] = a, b
    state.made[0] = state.changed[a] = state.changed[b] = made + 1
    state.rival_costs[made] = min(costs[a, 1], costs[b, 1], floor[a], floor[b])

    # The Lance-Williams update of the floors, for the smallest cluster there is and for an endless one.
    union = size[a] + size[b]
    to_smallest = (size[a] + smallest) * floor[a] + (size[b] + smallest) * floor[b] - smallest * cost
    floor[a] = min(to_smallest / (union + smallest), floor[a] + floor[b] - cost)
    for coordinates in (clusters.centroid, clusters.rotated):
        own, other, share = coordinates[a], coordinates[b], size[b] / union
        for axis in range(len(own)):
            own[axis] += (other[axis] - own[axis]) * share
    size[a], size[b], state.owner[b] = union, 0.0, a
    panels.weight[panels.position[b]] = -np.inf
    packing.place(clusters, panels, a)
    _relist(clusters, state, a, b)
