"""Exact Isomap (Tenenbaum, de Silva & Langford 2000)."""

import contextlib
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csgraph, csr_array

from pychem.core.checks import count, finite_array
from pychem.core.errors import InputError
from pychem.core.memory import free_memory, require_memory
from pychem.core.tasks import chunks
from pychem.stats.components import leading_axes, with_fixed_signs
from pychem.stats.libraries import one_thread
from pychem.stats.manifold.geodesics import Geodesics
from pychem.stats.neighbours import nearest_points

#: Of each eigenvector's residual, relative to its eigenvalue.
TOLERANCE = 1e-7
#: Paths in single precision resolve eigenvalues down to this fraction of the first.
SINGLE_RESOLVES = 1e-3
#: For so few rows, finding every eigenvector at once is faster than iterating.
FEW_ROWS = 128
#: Bytes. Asking the system takes longer than a job of this size does.
SURELY_FREE = 1e7


def isomap(x: ArrayLike, n_neighbors: int = 5, n_components: int = 2, *, low_memory: bool | None = None) -> np.ndarray:
    """Embed the rows in a few dimensions, keeping the distances along their nearest-neighbour graph.

    The result equals scikit-learn's up to sign. As there, every two parts of a disconnected graph are joined at
    their closest points.

    Parameters
    ----------
    x : array_like, shape (rows, columns)
        The data, such as standardised abundances or spectra.
    n_neighbors : int
        How many of its nearest each row is linked to.
    n_components : int
        The number of dimensions to embed in.
    low_memory : bool, optional
        Whether to take linear memory and several times as long. Otherwise it takes 2 n^2 bytes, or 4 n^2 if the last
        component is under a thirtieth of the first, as beside a far outlier. The default goes by the free memory.

    Returns
    -------
    numpy.ndarray, shape (rows, n_components)
        The coordinates, in the units of ``x``. A component that is no larger than rounding error is zero.

    References
    ----------
    Tenenbaum, de Silva & Langford (2000), Science 290, 2319.

    Examples
    --------
    A path around a corner is straightened.

    >>> isomap([[0, 0], [1, 0], [3, 0], [3, 3], [3, 7]], n_neighbors=1, n_components=1).ravel().round(3)
    array([-4., -3., -1.,  2.,  6.])
    """
    points = finite_array("x", x, 2)
    n, n_neighbors, n_components = len(points), count("n_neighbors", n_neighbors), count("n_components", n_components)
    if not points.size or max(n_neighbors, n_components) >= n:
        raise InputError(f"x needs a column, and n_neighbors and n_components must be below the number of rows ({n}).")
    require_memory(150 * n * max(n_neighbors, n_components), f"Isomap of {n:,} rows", "Ask for fewer neighbours.")
    size = 2.0 ** np.frexp(np.abs(points).max())[1]
    points = points / size  # Exactly, so that no square underflows.
    edges = _neighbour_graph(points, n_neighbors)
    if not (unit := edges.data.max()):
        return np.zeros((n, n_components))
    edges.data /= unit  # Keeps float32 in range.

    with one_thread("blas"):  # Its threads would spin between these small products.
        values, vectors = _classical_scaling(points, edges, n_components, low_memory, np.float32, SINGLE_RESOLVES)
        resolution = 1e-13 * np.sqrt(n)
        if values[-1] < SINGLE_RESOLVES * values[0]:
            values, vectors = _classical_scaling(points, edges, n_components, low_memory, np.float64, resolution)
    lost = values < resolution * values[0]
    # Points along a curve have nothing more to show, but beside a far outlier, rounding hides what there is.
    if lost.any() and np.sqrt(resolution * values[0] / n) > np.quantile(edges.data[edges.data > 0], 0.9) / 10:
        raise InputError(
            f"Row {np.abs(vectors[0]).argmax()} of x lies so far from other rows that rounding error hides component "
            f"{lost.argmax() + 1}. If it holds a placeholder for a missing value, drop it."
        )
    return with_fixed_signs(vectors.T) * np.sqrt(np.where(lost, 0, values)) * unit * size


def _classical_scaling(
    points: np.ndarray, edges: csr_array, n_components: int, low_memory: bool | None, dtype: type, resolution: float
) -> tuple[np.ndarray, np.ndarray]:
    """The leading eigenpairs of the centred squared path lengths, with the paths in the given precision."""
    n, geodesics = len(points), None
    if low_memory is None:
        size = np.dtype(dtype).itemsize * n**2 / 2
        low_memory = size > SURELY_FREE and size > 0.8 * free_memory()
    if not low_memory:
        with contextlib.suppress(MemoryError):
            geodesics = Geodesics(edges, True, dtype)
    # Where each product must find the paths again, many vectors at a time make for few products.
    width = n_components if geodesics else n_components + 30
    paths = geodesics or Geodesics(edges, False, dtype)

    def gram_times(vectors: np.ndarray) -> np.ndarray:
        product = paths.squared_times(vectors - vectors.mean(axis=1, keepdims=True))
        return (product.mean(axis=1, keepdims=True) - product) / 2

    guess = np.eye(n) if n <= max(width, FEW_ROWS) else _first_guess(points, width)
    return _leading_eigenpairs(gram_times, guess, n_components, resolution)


def _neighbour_graph(points: np.ndarray, n_neighbors: int) -> csr_array:
    n = len(points)
    pairs = np.column_stack([np.arange(n).repeat(n_neighbors), nearest_points(points, n_neighbors)[0].ravel()])
    n_parts, part = csgraph.connected_components(csr_array((np.ones(len(pairs)), pairs.T), (n, n)), directed=False)
    pairs = np.vstack([pairs, *(_bridges(points, part, later) for later in range(1, n_parts))])
    # Built by hand, since sparse arithmetic would drop the zero-length edges between duplicates.
    codes = np.sort(np.vstack([pairs, pairs[:, ::-1]]) @ [n, 1])
    source, target = np.divmod(codes[np.diff(codes, prepend=-1) > 0], n)
    gaps = (points[source[each]] - points[target[each]] for each in chunks(len(source), 1 + 30_000 // points.shape[1]))
    length = np.sqrt(np.concatenate([np.einsum("ij,ij->i", gap, gap) for gap in gaps]))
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
    scores = (centred @ leading_axes(centred, width)).T
    guess = np.random.default_rng(0).normal(size=(width, len(points)))
    guess[: len(scores)] += 100 * scores / (scores.std() or 1)
    return guess


def _leading_eigenpairs(
    times: Callable[[np.ndarray], np.ndarray], block: np.ndarray, wanted: int, resolution: float
) -> tuple[np.ndarray, np.ndarray]:
    """Block Lanczos: grow a basis by the residuals of the best estimates so far. Vectors are rows.

    Eigenvalues below ``resolution`` times the first are found only to a hundredth of that.
    """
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
        block -= block @ basis.T @ basis  # What lies in the basis is rounding error, which no step would reduce.
        floor = resolution * abs(values[0])
        enough = np.where(values < floor, floor / 100, np.maximum(TOLERANCE * values, 1e-15 * np.sqrt(n) * values[0]))
        if len(basis) == n or (np.linalg.norm(block, axis=1) <= enough)[:wanted].all():
            return values[:wanted], vectors[:wanted]
