"""Shortest paths between all the vertices of a sparse graph, and products with their squares.

Paths are found from 32 sources at once, one in each vector lane. A *strip* holds, for the sources from
vertex b on, a row of 32 distances to each vertex from b on. The strips make a triangle.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pychem.core import simd
from pychem.core.jit import helper, kernel, unsigned
from pychem.core.simd import PANEL, at_most, load_panel, minimum, store
from pychem.core.tasks import in_threads

ALL = (1 << PANEL) - 1


class Graph(NamedTuple):
    first: np.ndarray
    target: np.ndarray
    length: np.ndarray


class Geodesics:
    """With ``stored``, its n^2 / 2 numbers are kept. Otherwise each product finds the paths again."""

    def __init__(self, edges: csr_array, stored: bool, dtype: type) -> None:
        """``edges`` is symmetric, with zero lengths stored."""
        n = edges.shape[0]
        self.n, self.dtype = n, dtype
        self.order = _hubs_first(edges)
        edges = edges[self.order][:, self.order]
        self.graph = Graph(edges.indptr.astype(np.int64), edges.indices.astype(np.int64), edges.data.astype(dtype))
        self.padded = simd.padded(n, PANEL)
        self.start = np.append(0, np.cumsum(np.arange(self.padded, 0, -PANEL)))
        self.triangle = simd.aligned(int(self.start[-1]), PANEL, dtype=dtype) if stored else None
        if self.triangle is not None:
            _fill_triangle(self.graph, self.triangle, self.start, *self._scratch())

    def _scratch(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        distance = simd.aligned(self.padded, PANEL, fill=0, dtype=self.dtype)
        return distance, np.empty(self.n + 1, np.int64), np.zeros(self.n, bool)

    def squared_times(self, vectors: np.ndarray) -> np.ndarray:
        """Each row of ``vectors`` times the matrix of squared distances."""
        ordered = simd.aligned(len(vectors), self.padded, fill=0)
        ordered[:, : self.n] = vectors[:, self.order]
        parts = min(8, 1 + self.n // 1500)  # Whatever the number of threads, which must not change the rounding.

        def part(index: int) -> np.ndarray:
            product = simd.aligned(*ordered.shape, fill=0)
            scratch = self._scratch()
            for strip in range(index, len(self.start) - 1, parts):
                if self.triangle is None:
                    _find_paths(self.graph, strip * PANEL, 0, *scratch)
                    rows = scratch[0][strip * PANEL :]
                else:
                    rows = self.triangle[self.start[strip] : self.start[strip + 1]]
                _add_strip(rows, ordered, product)
            return product

        result = np.empty_like(vectors)
        result[:, self.order] = np.sum(in_threads(part, range(parts)), axis=0)[:, : self.n]
        return result


def _hubs_first(edges: csr_array) -> np.ndarray:
    """With the hubs' paths known, what is left falls into small pieces that settle in a sweep or so."""
    order, degree = np.empty(edges.shape[0], np.int64), np.diff(edges.indptr).astype(np.int64)
    # Shuffled, so that along a chain of equal degrees the first sources lie apart.
    shuffled = np.random.default_rng(0).permutation(len(order))
    _remove_by_degree(
        edges.indptr.astype(np.int64), edges.indices.astype(np.int64), degree, degree.max(), shuffled, order
    )
    return order


@kernel
def _remove_by_degree(
    first: np.ndarray, target: np.ndarray, degree: np.ndarray, highest: int, vertices: np.ndarray, order: np.ndarray
) -> None:
    count = 0
    for level in range(highest, -1, -1):
        for vertex in vertices:
            if degree[vertex] == level:
                order[count], degree[vertex] = vertex, -1
                count += 1
                for edge in range(first[vertex], first[vertex + 1]):
                    degree[target[edge]] -= 1


@kernel
def _fill_triangle(
    graph: Graph, triangle: np.ndarray, start: np.ndarray, distance: np.ndarray, queue: np.ndarray, queued: np.ndarray
) -> None:
    for strip in range(len(start) - 1):
        source = strip * PANEL
        for earlier in range(strip):  # Known by symmetry.
            tile = start[earlier] + source - earlier * PANEL
            simd.transpose(triangle, tile * PANEL, distance, earlier * PANEL * PANEL)
        _find_paths(graph, source, source, distance, queue, queued)
        for row in range(len(distance) - source):
            store(triangle, (start[strip] + row) * PANEL, load_panel(distance, (source + row) * PANEL))


@kernel
def _find_paths(
    graph: Graph, source: int, known: int, distance: np.ndarray, queue: np.ndarray, queued: np.ndarray
) -> None:
    """Bellman-Ford from the 32 vertices at ``source``, given the distances to the first ``known`` vertices."""
    n = len(queued)
    far = simd.like(load_panel(distance, 0), np.inf)
    for vertex in range(known, n):
        # Lanes past the last vertex have no source, and stay at zero.
        store(distance, vertex * PANEL, simd.head(far, n - source, 0.0))
        queued[vertex] = True
    for lane in range(min(PANEL, n - source)):
        distance[source + lane, lane] = 0.0
    # Sweeps in order, over the vertices that a neighbour can bring closer.
    count = 1
    while count:
        count = 0
        for vertex in range(unsigned(known), unsigned(n)):
            queue[unsigned(count)] = vertex
            count += queued[vertex]
        for vertex in queue[:count]:
            _relax(graph, distance, queued, unsigned(vertex))


@helper
def _relax(graph: Graph, distance: np.ndarray, queued: np.ndarray, vertex: int) -> None:
    best = load_panel(distance, vertex * PANEL)
    edges = range(unsigned(graph.first[vertex]), unsigned(graph.first[vertex + unsigned(1)]))
    for edge in edges:
        best = minimum(best, load_panel(distance, graph.target[edge] * PANEL) + graph.length[edge])
    store(distance, vertex * PANEL, best)
    queued[vertex] = False
    for edge in edges:
        other = graph.target[edge]
        queued[unsigned(other)] |= at_most(load_panel(distance, other * PANEL), best + graph.length[edge]) != ALL


@kernel
def _add_strip(rows: np.ndarray, vectors: np.ndarray, product: np.ndarray) -> None:
    source = vectors.shape[1] - len(rows)
    for first in range(0, len(rows), PANEL):  # A few rows for all vectors, so that memory is read once, steadily.
        for k in range(len(vectors)):
            vector, out = vectors[k, source:], product[k, source:]
            at_sources, to_sources = load_panel(vector, 0), load_panel(out, 0)
            for row in range(unsigned(first), unsigned(first + PANEL)):
                if not k:
                    simd.prefetch(rows, (row + 2 * PANEL) * PANEL)
                    simd.prefetch(rows, (row + 2 * PANEL) * PANEL + PANEL // 2)
                distance = simd.as_double(load_panel(rows, row * PANEL))
                squared = distance * distance
                to_sources = simd.multiply_add(squared, vector[row], to_sources)
                out[row] += simd.total(squared * at_sources)
            # Pairs of sources stand in the strip twice; this keeps one of the two.
            store(out, 0, to_sources)
