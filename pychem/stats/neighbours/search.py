"""The nearest clusters to each cluster by Ward's cost, which for single points is the squared distance.

Candidates lie in panels of 32 that are compact along the data's principal axes. A query skips the panels
whose box is out of reach, screens the rest in 16-bit integers with a safe margin, and decides in double.
"""

from typing import NamedTuple

import numpy as np

from pychem.core import simd
from pychem.core.jit import helper, kernel, unsigned
from pychem.core.simd import (
    LANES,
    PANEL,
    add_squared_gaps,
    at_most,
    first_bit,
    like,
    load,
    load_panel,
    maximum,
    multiply_add,
)
from pychem.core.tasks import chunks, in_threads

#: Panels are split along this many principal axes. Along later ones, boxes would rule out little.
BOX_AXES = 10


class Clusters(NamedTuple):
    centroid: np.ndarray  # Padded to whole vectors.
    rotated: np.ndarray  # On the principal axes, for screening.
    size: np.ndarray  # Zero once merged into another.
    listed: np.ndarray  # The nearest few, nearest first; -1 for none.
    listed_cost: np.ndarray
    extent: float  # No rotated coordinate is larger in size.

    @classmethod
    def of(cls, points: np.ndarray, size: np.ndarray, count: int) -> tuple["Clusters", float]:
        """Clusters that list ``count`` neighbours, and the power of two that their coordinates are in."""
        n, dimensions = points.shape
        unit = 2.0 ** np.frexp(np.ptp(points, axis=0).max())[1]
        centroid = simd.aligned(n, simd.padded(dimensions), fill=0)
        sample = slice(None, None, 1 + n // 2000)
        centred = centroid[:, :dimensions]
        np.divide(points - np.median(points[sample], axis=0), unit, out=centred)
        # einsum, since a product this thin would wake BLAS's threads only to leave them spinning.
        axes = np.linalg.eigh(np.einsum("ij,ik->jk", centred[sample], centred[sample]))[1][:, ::-1]
        rotated = np.einsum("ij,jk->ik", centred, np.ascontiguousarray(axes))
        return cls(
            centroid,
            rotated,
            size.astype(float),
            np.full((n, count), -1),
            np.full((n, count), np.inf),
            max(rotated.max(), -rotated.min()) or 1.0,
        ), unit


class Panels(NamedTuple):
    member: np.ndarray  # By position: the cluster there.
    position: np.ndarray  # By cluster.
    coordinates: np.ndarray  # By (panel, axis, lane); as integers, by (panel, pair of axes, lane).
    weight: np.ndarray  # By position: 1 / size, or NaN where there is no cluster, which fails every comparison.
    box: np.ndarray  # By (panel, axis): the least and greatest coordinate. A last row bounds the weights.
    scale: float  # From the clusters' coordinates to those here.
    is_rounded: bool

    @classmethod
    def of(cls, clusters: Clusters, live: np.ndarray) -> "Panels":
        member = box_order(clusters, live)
        n_panels, dimensions = -(-len(live) // PANEL), clusters.rotated.shape[1]
        # As fine as leaves room for the gaps in 16 bits, and for the sums of their squares in 31.
        scale = min(16_000, 23_000 / dimensions**0.5) / clusters.extent
        # Rounding is no screen where it would blur neighbours together.
        probes = np.arange(0, len(member) - 1, 1 + len(member) // 64)
        gaps = np.linalg.norm(clusters.rotated[member[probes]] - clusters.rotated[member[probes + 1]], axis=1)
        is_rounded = bool((gaps * scale < 20 * dimensions**0.5).sum() <= len(probes) / 8)

        rows, stored, real = (
            (-(-dimensions // 2), np.int32, np.float32) if is_rounded else (dimensions, np.float64, np.float64)
        )
        coordinates = simd.aligned(n_panels, rows, PANEL, fill=0, dtype=stored)
        weight = simd.aligned(n_panels * PANEL, fill=np.nan, dtype=real)
        box = np.full((n_panels, min(dimensions, BOX_AXES) + 1, 2), [np.inf, -np.inf], real)
        panels = cls(member, np.empty(len(clusters.size), np.int64), coordinates, weight, box, scale, is_rounded)
        _pack(clusters, panels)
        return panels


def box_order(clusters: Clusters, live: np.ndarray) -> np.ndarray:
    order = live.copy()
    _sort_into_boxes(clusters.rotated, order, np.empty(len(live)), np.empty(128, np.int64))
    return order


def find(clusters: Clusters, panels: Panels, queries: np.ndarray) -> None:
    """Complete each query's list, whose costs must be up to date. Queries should come in the panels' order."""

    def search(part: slice) -> None:
        block = simd.aligned(panels.box.shape[1] + 1, PANEL, fill=0, dtype=panels.weight.dtype.type)
        copies = simd.aligned(*panels.coordinates.shape[1:], fill=0, dtype=panels.coordinates.dtype.type)
        _search(clusters, panels, queries[part], block, copies, np.empty((2, PANEL + 3), np.int64))

    in_threads(search, chunks(len(queries), PANEL * (1 + 2_000_000 // len(panels.member))))


def nearest_points(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows of, and the distances to, each point's ``count`` nearest others."""
    clusters, unit = Clusters.of(points, np.ones(len(points)), count)
    panels = Panels.of(clusters, np.arange(len(points)))
    find(clusters, panels, panels.member)
    return clusters.listed, np.sqrt(clusters.listed_cost) * unit


@helper
def cost(clusters: Clusters, a: int, b: int) -> float:
    """The square of the height at which Ward's method would join two clusters."""
    width = clusters.centroid.shape[1]
    squares = simd.splat(0.0)
    for axis in range(0, width, LANES):
        gap = load(clusters.centroid, a * width + axis) - load(clusters.centroid, b * width + axis)
        squares = multiply_add(gap, gap, squares)
    size_a, size_b = clusters.size[unsigned(a)], clusters.size[unsigned(b)]
    return simd.total(squares) * (2 * size_a * size_b / (size_a + size_b))


@helper
def offer(clusters: Clusters, cluster: int, other: int) -> float:
    """List ``other`` if it is new and near enough. Returns the cost of whichever is left off the list."""
    listed, costs = clusters.listed[unsigned(cluster)], clusters.listed_cost[unsigned(cluster)]
    known = other == cluster
    for rank in range(len(listed)):
        known |= listed[rank] == other
    if known:
        return np.inf
    value = cost(clusters, cluster, other)
    for rank in range(len(listed)):  # Without a branch, which would be mispredicted nearly every time.
        held, held_cost = listed[rank], costs[rank]
        swap = (held ^ other) & -np.int64(value < held_cost)
        listed[rank], other = held ^ swap, other ^ swap
        costs[rank], value = min(held_cost, value), max(held_cost, value)
    return value


@helper
def place(clusters: Clusters, panels: Panels, cluster: int) -> None:
    """Copy a new or changed cluster to its lane, and widen the panel's box to hold it."""
    position = panels.position[cluster]
    point, stored, box = (
        clusters.rotated[cluster],
        panels.coordinates[position // PANEL, :, position % PANEL],
        panels.box[position // PANEL],
    )
    panels.weight[position] = 1 / clusters.size[cluster]
    for row in range(len(stored)):
        if panels.is_rounded:
            second = point[2 * row + 1] if 2 * row + 1 < len(point) else 0.0
            stored[row] = (
                np.int64(np.rint(point[2 * row] * panels.scale)) << 16
                | np.int64(np.rint(second * panels.scale)) & 0xFFFF
            )
        else:
            stored[row] = point[row] * panels.scale
    for row in range(len(box)):
        value = point[row] * panels.scale if row < len(box) - 1 else 1 / clusters.size[cluster]
        box[row, 0], box[row, 1] = min(box[row, 0], value), max(box[row, 1], value)


@kernel
def _pack(clusters: Clusters, panels: Panels) -> None:
    for position, cluster in enumerate(panels.member):
        panels.position[cluster] = position
        place(clusters, panels, cluster)


@kernel
def _sort_into_boxes(points: np.ndarray, order: np.ndarray, key: np.ndarray, stack: np.ndarray) -> None:
    """Halve along the widest axis, at a multiple of PANEL, until each part is one panel."""
    stack[0], stack[1], depth = 0, len(order), 2
    while depth:
        depth -= 2
        first, end = stack[depth], stack[depth + 1]
        if end - first <= PANEL:
            continue
        widest, width, stride = 0, -1.0, 1 + (end - first) // 24
        for axis in range(min(points.shape[1], BOX_AXES)):
            total = squares = count = 0.0
            for k in range(first, end, stride):
                offset = points[order[k], axis] - points[order[first], axis]
                total, squares, count = total + offset, squares + offset * offset, count + 1
            if squares - total * total / count > width:
                widest, width = axis, squares - total * total / count
        for k in range(first, end):
            key[k] = points[order[k], widest]
        middle = first + (end - first + PANEL - 1) // PANEL // 2 * PANEL
        _select(key, order, first, end - 1, middle)
        stack[depth + 1], stack[depth + 2], stack[depth + 3] = middle, middle, end
        depth += 4


@helper
def _select(key: np.ndarray, order: np.ndarray, low: int, high: int, middle: int) -> None:
    """Hoare's selection: no key before ``middle`` ends up above any from it on."""
    while low < high:
        pivot, left, right = key[(low + high) // 2], low, high
        while left <= right:
            while key[left] < pivot:
                left += 1
            while key[right] > pivot:
                right -= 1
            if left <= right:
                key[left], key[right] = key[right], key[left]
                order[left], order[right] = order[right], order[left]
                left, right = left + 1, right - 1
        if right < middle:
            low = left
        if middle < left:
            high = right


@kernel
def _search(
    clusters: Clusters, panels: Panels, queries: np.ndarray, block: np.ndarray, copies: np.ndarray, lanes: np.ndarray
) -> None:
    """For 32 queries at a time, ``copies`` is a panel of them, and ``block`` their boxes' rows and their reaches."""
    n_panels = len(panels.box)
    for first in range(0, len(queries), PANEL):
        asking = queries[first : first + PANEL]
        _start_block(clusters, panels, asking, block, copies)
        # Outward from the queries, so that their reach shrinks early.
        home = panels.position[asking[len(asking) // 2]] // PANEL
        for step in range(1, 2 * max(home + 1, n_panels - home)):
            panel = home + (step // 2 if step % 2 else -(step // 2))
            if not 0 <= panel < n_panels:
                continue
            near, count = _near_box(block, panels.box[panel]), 0
            while near:
                lanes[0, count] = first_bit(near)
                near, count = near & (near - 1), count + 1
            _screen(panels, panel, block, copies, lanes, count)
            struck = np.int64(0)
            for k in range(count):
                struck |= np.int64(lanes[1, k] != 0) << k
            while struck:
                lane, hits = lanes[0, first_bit(struck)], lanes[1, first_bit(struck)]
                struck &= struck - 1
                while hits:
                    offer(clusters, asking[lane], panels.member[panel * PANEL + first_bit(hits)])
                    hits &= hits - 1
                block[-1, lane] = _reach(clusters, panels, asking[lane])


@helper
def _start_block(clusters: Clusters, panels: Panels, asking: np.ndarray, block: np.ndarray, copies: np.ndarray) -> None:
    """Load the queries, and fill any gaps in their lists from their own panels."""
    for lane in range(len(asking), PANEL):
        block[-1, lane] = np.nan
    for lane, query in enumerate(asking):
        panel, own_lane = divmod(panels.position[query], PANEL)
        for row in range(len(copies)):
            copies[row, lane] = panels.coordinates[panel, row, own_lane]
        for axis in range(len(block) - 2):
            block[axis, lane] = clusters.rotated[query, axis] * panels.scale
        for other in panels.member[panel * PANEL : (panel + 1) * PANEL]:
            if clusters.listed[query, -1] >= 0:
                break
            if clusters.size[other]:
                offer(clusters, query, other)
        block[-2, lane], block[-1, lane] = 1 / clusters.size[query], _reach(clusters, panels, query)


@helper
def _reach(clusters: Clusters, panels: Panels, query: int) -> float:
    """A candidate can enter the list only if its screened squared distance is within this x both weights."""
    # Rounding moves each gap by at most 1; without it, the rotation's own error remains.
    blur = np.sqrt(clusters.rotated.shape[1] * clusters.size[query]) * (1.01 if panels.is_rounded else 2e-10)
    return (np.sqrt(clusters.listed_cost[query, -1] / 2) * panels.scale * (1 + 1e-6) + blur) ** 2


@helper
def _near_box(block: np.ndarray, box: np.ndarray) -> int:
    """A bit for each query that can reach into the box."""
    axes = len(box) - 1
    weight = load_panel(block, axes * PANEL)
    squares = like(weight, 0.0)
    for axis in range(axes):
        own = load_panel(block, axis * PANEL)
        gap = own - simd.minimum(maximum(own, box[axis, 0]), box[axis, 1])
        squares = multiply_add(gap, gap, squares)
    return at_most(squares, load_panel(block, (axes + 1) * PANEL) * (weight + box[axes, 1]))


@helper
def _screen(panels: Panels, panel: int, block: np.ndarray, copies: np.ndarray, lanes: np.ndarray, count: int) -> None:
    """For each query in ``lanes[0]``, four at a time, put in ``lanes[1]`` a bit per candidate within reach."""
    weights, weight, reach = load_panel(panels.weight, panel * PANEL), block[-2], block[-1]
    lanes[0, count] = lanes[0, count + 1] = lanes[0, count + 2] = 0
    for k in range(0, count, 4):
        a, b, c, d = (
            unsigned(lanes[0, k]),
            unsigned(lanes[0, k + 1]),
            unsigned(lanes[0, k + 2]),
            unsigned(lanes[0, k + 3]),
        )
        sum_a = sum_b = sum_c = sum_d = like(load_panel(copies, 0), 0)
        for row in range(len(copies)):
            others = load_panel(panels.coordinates, (panel * len(copies) + row) * PANEL)
            sum_a, sum_b = (
                add_squared_gaps(sum_a, others, copies[row, a]),
                add_squared_gaps(sum_b, others, copies[row, b]),
            )
            sum_c, sum_d = (
                add_squared_gaps(sum_c, others, copies[row, c]),
                add_squared_gaps(sum_d, others, copies[row, d]),
            )
        lanes[1, k] = at_most(sum_a, (weights + weight[a]) * reach[a])
        lanes[1, k + 1] = at_most(sum_b, (weights + weight[b]) * reach[b])
        lanes[1, k + 2] = at_most(sum_c, (weights + weight[c]) * reach[c])
        lanes[1, k + 3] = at_most(sum_d, (weights + weight[d]) * reach[d])
