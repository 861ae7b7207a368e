"""The exact nearest clusters to each cluster, found by screening the rest in 16-bit integers.

A query skips the panels whose box is out of reach, screens the candidates in the others, and offers those that
pass to its list, which decides in double precision. The screen may pass too many, but never too few:

1. With weights w = 1 / size, Ward's cost is 2 |c_a - c_b|^2 / (w_a + w_b). Candidate b belongs on the list of
   query a only if that is below C, the last cost listed. In the panels' units, y = scale x c, this reads
   |y_a - y_b| < scale x sqrt(C / 2) x sqrt(w_a + w_b).
2. The panels hold z, which is y rounded to integers. That moves each of the d coordinates of a difference by
   at most 1, so |z_a - z_b| <= |y_a - y_b| + sqrt(d).
3. As w_a + w_b > w_a, sqrt(d) < sqrt(d x size_a) x sqrt(w_a + w_b). So every b that belongs on the list has

       |z_a - z_b|^2 <= reach x (w_a + w_b),  where  reach = (scale x sqrt(C / 2) + sqrt(d x size_a))^2

   depends on the query alone. `_reach` widens the first term by a millionth and the second by a hundredth,
   for the rotation's rounding and for making the comparison in single precision.
4. The left side is |z_a|^2 + |z_b|^2 + (-2 z_a) . z_b, in exact integers. Every |y| is at most 16,000, and stays
   so as centroids are averaged. So -2 z fits in 16 bits, and the sum, at most (32,000 + sqrt(d))^2, in 31.
5. A panel's box is no farther from the query than any of its members, and bounds their weights, so a box that
   fails the same test holds no candidate.

Where neighbours are so close that sqrt(d) would pass nearly everything, the panels hold y itself in double precision.
"""

import numpy as np

from pychem.core import simd
from pychem.core.jit import helper, kernel, signed, unsigned
from pychem.core.simd import PANEL, any_below, at_most, below, first_bit, like, load_panel, maximum, multiply_add, store
from pychem.core.tasks import chunks, in_threads
from pychem.stats.neighbours.lists import Clusters, offer
from pychem.stats.neighbours.packing import Panels, write_lane


def find(clusters: Clusters, panels: Panels, queries: np.ndarray) -> None:
    """Complete each query's list, whose costs must be up to date. Queries should come in the panels' order."""

    def search(part: slice) -> None:
        block = simd.aligned(panels.box.shape[1] + 1, PANEL, fill=0, dtype=panels.weight.dtype.type)
        copies = np.zeros((PANEL, panels.coordinates.shape[1] + 1), panels.coordinates.dtype)
        _search(clusters, panels, queries[part], block, copies, simd.aligned(PANEL, PANEL, dtype=block.dtype.type))

    in_threads(search, chunks(len(queries), PANEL * (1 + 20_000_000 // panels.coordinates.size)))


def nearest_points(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows of, and the distances to, each point's ``count`` nearest others."""
    clusters, unit = Clusters.of(points, np.ones(len(points)), count)
    panels = Panels.of(clusters, np.arange(len(points)))
    find(clusters, panels, panels.member)
    return clusters.listed[:, -count:], np.sqrt(clusters.listed_cost[:, -count:]) * unit


@kernel
def _search(
    clusters: Clusters, panels: Panels, queries: np.ndarray, block: np.ndarray, copies: np.ndarray, excess: np.ndarray
) -> None:
    """Takes 32 queries at a time.

    ``copies`` has a row for each: -2 z, then |z|^2. ``block`` has a column: its leading axes, weight and reach.
    """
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
            struck = _screen(panels, panel, block, copies, _near_box(block, panels.box[panel]), excess)
            while struck:
                lane = first_bit(struck)
                struck &= struck - 1
                hits = below(load_panel(excess, lane * PANEL), block[-2, lane] * block[-1, lane])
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
        panel = panels.position[query] // PANEL
        copies[lane, -1] = write_lane(panels, clusters.rotated[query], copies[lane, :-1], np.int64(-2))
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
    """Step 3 above. Without rounding, only the rotation's own error remains."""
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
def _screen(panels: Panels, panel: int, block: np.ndarray, copies: np.ndarray, near: int, excess: np.ndarray) -> int:
    """A bit for each of the near queries that has a candidate within reach.

    Its row of ``excess`` gets each candidate's |z_a - z_b|^2 - reach x w_b.
    """
    weight, reach, rows = block[-2], block[-1], panels.coordinates.shape[1]
    struck = signed(0)
    while near:  # The sums of more than two would not fit in AVX2's registers.
        rest = near & (near - 1)
        a, b, near = unsigned(first_bit(near)), unsigned(first_bit(rest if rest else near)), rest & (rest - 1)
        squares = load_panel(panels.square, panel * PANEL)
        sum_a, sum_b = squares + copies[a, rows], squares + copies[b, rows]
        for row in range(rows):
            others = load_panel(panels.coordinates, (panel * rows + row) * PANEL)
            sum_a = simd.add_distance_terms(sum_a, others, copies[a, row])
            sum_b = simd.add_distance_terms(sum_b, others, copies[b, row])
        weights = load_panel(panels.weight, panel * PANEL)
        over_a, over_b = multiply_add(weights, -reach[a], sum_a), multiply_add(weights, -reach[b], sum_b)
        store(excess, a * PANEL, over_a)
        store(excess, b * PANEL, over_b)
        struck |= signed(any_below(over_a, weight[a] * reach[a])) << signed(a)
        struck |= signed(any_below(over_b, weight[b] * reach[b])) << signed(b)
    return struck
