"""Clusters, and each one's list of its nearest by Ward's cost, which for single points is the squared distance."""

from typing import NamedTuple

import numpy as np

from pychem.core import simd
from pychem.core.jit import helper, unsigned
from pychem.core.simd import LANES, load, multiply_add, store, where_above
from pychem.core.tasks import chunks
from pychem.stats.components import WIDE, leading_axes

#: The search splits space along this many principal axes. Along later ones, it would rule out little.
BOX_AXES = 5


class Clusters(NamedTuple):
    centroid: np.ndarray  # Padded to whole vectors.
    rotated: np.ndarray  # The same distances apart, with the leading principal components first.
    size: np.ndarray  # Zero once merged into another.
    listed: np.ndarray  # The nearest few, nearest first; -1 for none. Padded in front to whole vectors.
    listed_cost: np.ndarray
    radius: float  # No centroid lies farther from the origin, before or after any merge.

    @classmethod
    def of(cls, points: np.ndarray, size: np.ndarray, count: int) -> tuple["Clusters", float]:
        """Clusters that list ``count`` neighbours, and the power of two that their coordinates are in."""
        n, dimensions = points.shape
        unit = 2.0 ** np.frexp(np.ptp(points, axis=0).max())[1]
        centroid = simd.aligned(n, simd.padded(dimensions), fill=0)
        centred = centroid[:, :dimensions]
        np.subtract(points, np.median(points[:: 1 + n // 50], axis=0), out=centred)
        centred /= unit
        radius = np.sqrt(np.einsum("ij,ij->i", centred, centred).max()) or 1.0
        listed = simd.aligned(n, simd.padded(count), fill=-1, dtype=np.int64)
        costs = simd.aligned(*listed.shape, fill=np.inf)
        costs[:, :-count] = -np.inf
        return cls(centroid, _rotated(centred), size.astype(float), listed, costs, radius), unit


def _rotated(centred: np.ndarray) -> np.ndarray:
    """Wide data become their leading components and, beside those, the remainder, which keeps every distance too."""
    n, dimensions = centred.shape
    if dimensions <= WIDE:
        axes, rotated = leading_axes(centred[:: 1 + n // 1000], dimensions), np.empty((n, dimensions))
        for part in chunks(n, 200_000 // dimensions**2):  # Larger products would leave BLAS's threads spinning.
            np.matmul(centred[part], axes, out=rotated[part])
        return rotated
    axes = leading_axes(centred[:: 1 + n // 100], BOX_AXES).T
    rotated = np.empty((n, len(axes) + dimensions))
    scores, remainder = rotated[:, : len(axes)], rotated[:, len(axes) :]
    np.matmul(centred, axes.T, out=scores)
    np.matmul(-scores, axes, out=remainder)
    remainder += centred
    return rotated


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
    listed, costs, width = clusters.listed, clusters.listed_cost, clusters.listed.shape[1]
    first, known = cluster * width, other == cluster
    for at in range(first, first + width, LANES):
        known |= simd.holds(load(listed, at), other)
    if known:
        return np.inf
    value, last, last_cost = cost(clusters, cluster, other), other, -np.inf
    for at in range(first, first + width, LANES):  # Without a branch, which would be mispredicted nearly every time.
        held, held_cost = load(listed, at), load(costs, at)
        (before, last), (before_cost, last_cost) = simd.shift(held, last), simd.shift(held_cost, last_cost)
        store(listed, at, where_above(held_cost, value, where_above(before_cost, value, before, other), held))
        store(costs, at, simd.minimum(held_cost, simd.maximum(before_cost, value)))
    return max(value, last_cost)
