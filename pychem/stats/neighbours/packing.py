"""Clusters packed for the search, in panels of 32 that are compact along the principal axes."""

from typing import NamedTuple

import numpy as np

from pychem.core import simd
from pychem.core.jit import helper, kernel, signed, unsigned
from pychem.core.simd import PANEL
from pychem.stats.neighbours.lists import BOX_AXES, Clusters

#: The radius of the data in the panels' units. Twice a coordinate fits in 16 bits, and a squared distance in 31.
RADIUS = 16_000


class Panels(NamedTuple):
    member: np.ndarray  # By position: the cluster there.
    position: np.ndarray  # By cluster.
    coordinates: np.ndarray  # By (panel, axis, lane); if rounded, by (panel, pair of axes, lane).
    square: np.ndarray  # By position: the squared length of the rounded coordinates.
    weight: np.ndarray  # By position: 1 / size, or minus infinity, which is out of all reach, where there is none.
    box: np.ndarray  # By (panel, axis): the least and greatest coordinate. A last row bounds the weights.
    scale: float  # From the clusters' coordinates to those here.
    is_rounded: bool

    @classmethod
    def of(cls, clusters: Clusters, live: np.ndarray) -> "Panels":
        member = box_order(clusters, live)
        n_panels, dimensions = -(-len(live) // PANEL), clusters.rotated.shape[1]
        scale = RADIUS / clusters.radius
        # Rounding is no screen where it would blur neighbours together.
        probes = np.arange(0, len(member) - 1, 1 + len(member) // 64)
        gaps = np.linalg.norm(clusters.rotated[member[probes]] - clusters.rotated[member[probes + 1]], axis=1)
        is_rounded = bool((gaps * scale < 20 * dimensions**0.5).sum() <= len(probes) / 8)

        rows, stored, real = (
            (-(-dimensions // 2), np.int32, np.float32) if is_rounded else (dimensions, np.float64, np.float64)
        )
        panels = cls(
            member,
            np.empty(len(clusters.size), np.int64),
            simd.aligned(n_panels, rows, PANEL, fill=0, dtype=stored),
            simd.aligned(n_panels * PANEL, fill=0, dtype=stored),
            simd.aligned(n_panels * PANEL, fill=-np.inf, dtype=real),
            np.full((n_panels, min(dimensions, BOX_AXES) + 1, 2), [np.inf, -np.inf], real),
            scale,
            is_rounded,
        )
        _pack(clusters, panels)
        return panels


def box_order(clusters: Clusters, live: np.ndarray) -> np.ndarray:
    order = live.copy()
    _sort_into_boxes(clusters.rotated, order, np.empty(len(live)), np.empty(128, np.int64))
    return order


@helper
def write_lane(panels: Panels, point: np.ndarray, lane: np.ndarray, factor: int) -> int:
    """Write a point in the panels' form. If rounded, multiply it by ``factor``, and return its squared length."""
    square = 0
    for row in range(len(lane)):
        if panels.is_rounded:
            first = np.int64(np.rint(point[2 * row] * panels.scale))
            second = np.int64(np.rint(point[2 * row + 1] * panels.scale)) if 2 * row + 1 < len(point) else 0
            lane[row] = (factor * first) << 16 | (factor * second) & 0xFFFF
            square += int(first * first + second * second)
        else:
            lane[row] = point[row] * panels.scale
    return square


@helper
def place(clusters: Clusters, panels: Panels, cluster: int) -> None:
    """Copy a new or changed cluster to its lane, and widen the panel's box to hold it."""
    position, point = panels.position[cluster], clusters.rotated[cluster]
    lane, box = panels.coordinates[position // PANEL, :, position % PANEL], panels.box[position // PANEL]
    panels.square[position] = write_lane(panels, point, lane, np.int64(1))
    panels.weight[position] = 1 / clusters.size[cluster]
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
    """Quickselect: no key before ``middle`` ends up above any from it on."""
    while low < high:
        # From a scrambled place, since the middle is the worst on points that go out along a track and back.
        scrambled = (low * 2_654_435_761 + high * 40_503) * 6_364_136_223_846_793_005 >> 32 & 0x7FFF_FFFF
        pivot, end = key[low + scrambled % (high - low + 1)], unsigned(low)
        for k in range(unsigned(low), unsigned(high + 1)):  # Swapping every time spares a mispredicted branch.
            value = key[k]
            key[k], key[end], order[k], order[end] = key[end], value, order[end], order[k]
            end += unsigned(value < pivot)
        if middle < signed(end):
            high = signed(end) - 1
        elif low < signed(end):
            low = signed(end)
        else:  # The pivot is the least, so its equals go first.
            for k in range(low, high + 1):
                if key[k] == pivot:
                    key[k], key[low], order[k], order[low] = key[low], pivot, order[low], order[k]
                    low += 1
            if middle < low:
                return
