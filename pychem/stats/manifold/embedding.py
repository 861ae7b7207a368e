"""Exact Isomap (Tenenbaum, de Silva & Langford 2000)."""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from pychem.core.checks import finite_array
from pychem.core.errors import InputError
from pychem.core.memory import free_memory
from pychem.core.tasks import chunks
from pychem.stats.components import with_fixed_signs
from pychem.stats.manifold.geodesics import Geodesics
from pychem.stats.neighbours.search import nearest_points

#: Of the eigenvectors' residuals, relative to the first eigenvalue; float32 paths allow little better.
TOLERANCE = 1e-8


def isomap(x: ArrayLike, n_neighbors: int = 5, n_components: int = 2, *, low_memory: bool | None = None) -> np.ndarray:
    """The embedding of the rows of ``x``, equal to scikit-learn's up to sign.

    As there, every two parts of a disconnected neighbour graph are joined at their closest points. It takes
    2 n^2 bytes. If they are not free, or with ``low_memory``, it takes linear memory and several times as long.
    """
    points = finite_array("x", x, 2)
    n = len(points)
    if not points.size or not 1 <= n_neighbors < n or not 1 <= n_components < n:
        raise InputError(f"n_neighbors and n_components must be at least 1, and below the number of rows ({n}).")
    edges = _neighbour_graph(points, n_neighbors)
    unit = edges.data.max() or 1.0  # Keeps float32 in range.
    edges.data /= unit

    geodesics = None
    if not (2 * n**2 > 0.8 * free_memory() if low_memory is None else low_memory):
        with contextlib.suppress(MemoryError):
            geodesics = Geodesics(edges, stored=True)
    # Where each product must find the paths again, many vectors at a time make for few products.
    width = n_components if geodesics else n_components + 30
    paths = geodesics or Geodesics(edges, stored=False)

    def gram_times(vectors: np.ndarray) -> np.ndarray:
        product = paths.squared_times(vectors - vectors.mean(axis=1, keepdims=True))
        return (product.mean(axis=1, keepdims=True) - product) / 2

    with threadpool_limits(1, "blas"):  # Its threads would spin between these small products.
        values, vectors = _leading_eigenpairs(gram_times, _first_guess(points, min(width, n)), n_components)
    return with_fixed_signs(vectors.T) * np.sqrt(values.clip(0)) * unit


def _neighbour_graph(points: np.ndarray, count: int) -> Any:
    from scipy.sparse import csgraph, csr_array

    n = len(points)
    pairs = np.column_stack([np.arange(n).repeat(count), nearest_points(points, count)[0].ravel()])
    n_parts, part = csgraph.connected_components(csr_array((np.ones(len(pairs)), pairs.T), (n, n)), directed=False)
    pairs = np.vstack([pairs, *(_bridges(points, part, later) for later in range(1, n_parts))])
    # Built by hand, since sparse arithmetic would drop the zero-length edges between duplicates.
    codes = np.sort(np.vstack([pairs, pairs[:, ::-1]]) @ [n, 1])
    source, target = np.divmod(codes[np.diff(codes, prepend=-1) > 0], n)
    length = np.sqrt(sum((column[source] - column[target]) ** 2 for column in points.T.copy()))
    return csr_array((length, target, np.searchsorted(source, np.arange(n + 1))), (n, n))


def _bridges(points: np.ndarray, part: np.ndarray, later: int) -> np.ndarray:
    """The closest pair of points between one part and each part before it."""
    from scipy.spatial.distance import cdist

    own, others = np.flatnonzero(part == later), np.flatnonzero(part < later)
    partner, distance = np.empty(len(others), np.int64), np.empty(len(others))
    for rows in chunks(len(others), 1 + 1_000_000 // len(own)):
        between = cdist(points[others[rows]], points[own], "sqeuclidean")
        partner[rows], distance[rows] = own[between.argmin(axis=1)], between.min(axis=1)
    order = np.lexsort((distance, part[others]))
    closest = order[np.searchsorted(part[others][order], np.arange(later))]
    return np.column_stack([others[closest], partner[closest]])


def _first_guess(points: np.ndarray, width: int) -> np.ndarray:
    """The principal components, with a little noise so that no eigenvector is missed."""
    centred = points - points.mean(axis=0)
    scores = (centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :width]).T
    guess = np.random.default_rng(0).normal(size=(width, len(points)))
    guess[: len(scores)] += 100 * scores / (scores.std() or 1)
    return guess


def _leading_eigenpairs(
    times: Callable[[np.ndarray], np.ndarray], block: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Block Lanczos: grow a basis by the residuals of the best estimates so far. Vectors are rows."""
    width, n = block.shape
    basis = images = np.empty((0, n))
    while True:
        block = block[: n - len(basis)]
        for _ in range(2):
            block = np.linalg.qr((block - block @ basis.T @ basis).T)[0].T
        basis, images = np.vstack([basis, block]), np.vstack([images, times(block)])
        projected = basis @ images.T
        values, weights = np.linalg.eigh((projected + projected.T) / 2)
        values, weights = values[::-1][:width], weights.T[::-1][:width]
        vectors = weights @ basis
        block = weights @ images - values[:, np.newaxis] * vectors
        if len(basis) == n or np.linalg.norm(block[:count], axis=1).max() <= TOLERANCE * abs(values[0]):
            return values[:count], vectors[:count]
