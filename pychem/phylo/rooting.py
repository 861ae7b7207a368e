"""Choosing a point on one of a tree's edges, as a row and a height above its child, and hanging the tree from it."""

from typing import NamedTuple

import numpy as np

from pychem.core.errors import InputError
from pychem.phylo.topology import Topology


class Rerooted(NamedTuple):
    edge: np.ndarray
    length: np.ndarray
    #: For each new edge and each new node, the old one. The new root's is -1.
    old_row: np.ndarray
    old_node: np.ndarray


def reroot(tree: Topology, row: int, height: float) -> Rerooted:
    """A new root ``height`` above the child of ``edge[row]``. Tips keep their numbers."""
    edge, length, n_tips = tree.edge, tree.length, tree.n_tips
    links: list[list[tuple[int, float, int]]] = [[] for _ in range(len(edge) + 2)]
    new_root, old_root = len(edge) + 1, n_tips
    rows = [(*pair, size, k) for k, (pair, size) in enumerate(zip(edge.tolist(), length.tolist(), strict=True))]
    parent, child, size, _ = rows[row]
    rows[row : row + 1] = [(new_root, child, height, row), (new_root, parent, size - height, row)]
    for a, b, size, k in rows:
        links[a].append((b, size, k))
        links[b].append((a, size, k))

    old_node = [*range(n_tips), -1]
    made: list[tuple[int, int, float, int]] = []
    pending = [(n_tips, new_root, *link) for link in reversed(links[new_root])]
    while pending:
        above, came_from, node, size, k = pending.pop()
        onward = [link for link in reversed(links[node]) if link[0] != came_from]
        if node == old_root and len(onward) < 2:  # It was only a mark on an edge.
            pending.extend((above, node, other, size + more, k) for other, more, _ in onward)
            continue
        number = node if node < n_tips else len(old_node)
        if node >= n_tips:
            old_node.append(node)
        made.append((above, number, size, k))
        pending.extend((number, node, *link) for link in onward)
    parents, children, sizes, old_row = map(np.array, zip(*made, strict=True))
    return Rerooted(np.column_stack([parents, children]), sizes, old_row, np.array(old_node))


def midpoint(tree: Topology) -> tuple[int, float]:
    """The point whose farthest tip is nearest."""
    _require_lengths(tree)
    edges = list(zip(*tree.edge.T.tolist(), tree.length.tolist(), strict=True))
    # Each node's two longest paths down through different children, and its longest path that starts upward.
    down = [[0.0 if node < tree.n_tips else -np.inf, -np.inf] for node in range(len(edges) + 1)]
    for parent, child, length in reversed(edges):
        down[parent] = sorted([*down[parent], down[child][0] + length], reverse=True)[:2]
    up = [-np.inf] * len(down)
    for parent, child, length in edges:
        beside = down[parent][down[parent][0] == down[child][0] + length]
        up[child] = length + max(up[parent], beside)
    below, above = np.array(down)[tree.edge[:, 1], 0], np.take(up, tree.edge[:, 1])
    height = np.clip((above - below) / 2, 0, np.maximum(tree.length, 0))
    row = int(np.maximum(below + height, above - height).round(12).argmin())
    return row, height[row]


def misplaced(tree: Topology, chosen: np.ndarray) -> np.ndarray:
    """For each edge, how many tips keep it from parting the chosen ones from the rest."""
    order, first, end = tree.tip_ranges()
    running = np.append(0, chosen[order].cumsum())
    count = (end - first) + chosen.sum() - 2 * (running[end] - running[first])
    return np.minimum(count, tree.n_tips - count)


def beside(tree: Topology, chosen: np.ndarray) -> tuple[int, float]:
    row = int(misplaced(tree, chosen).argmin())
    return row, tree.length[row] / 2


def by_age(tree: Topology, ages: np.ndarray) -> tuple[int, float]:
    """The middle of the edge from which path length has its most negative correlation with age."""
    _require_lengths(tree)
    dated = dated_tips(ages)
    age, depth = np.where(dated, ages - ages[dated].mean(), 0), tree.depths()
    path, total = depth[: tree.n_tips] * dated, dated.sum()
    order, first, end = tree.tip_ranges()
    running = np.vstack([np.zeros(3), np.column_stack([dated, age, path])[order].cumsum(axis=0)])
    count, age_below, path_below = (running[end] - running[first]).T
    path_below -= count * depth[tree.edge[:, 0]]

    def moved(sums: np.ndarray, row: int | slice, step: float | np.ndarray) -> np.ndarray:
        """The sums of d, d^2 and d x age after the root moves down an edge by ``step``."""
        d, squares, products = sums
        further = 2 * step * (d - 2 * path_below[row]) + total * step**2
        return np.array([d + step * (total - 2 * count[row]), squares + further, products - 2 * step * age_below[row]])

    at_node = np.empty((len(depth), 3))
    at_node[tree.n_tips] = path.sum(), path @ path, path @ age
    for row, (parent, child) in enumerate(tree.edge.tolist()):
        at_node[child] = moved(at_node[parent], row, tree.length[row])
    d, squares, products = moved(at_node[tree.edge[:, 0]].T, slice(None), tree.length / 2)
    row = int((products / np.sqrt(np.maximum(squares - d**2 / total, 1e-24))).round(10).argmin())
    return row, tree.length[row] / 2


def dated_tips(ages: np.ndarray) -> np.ndarray:
    """Which tips have an age. Too few to root a tree by are refused."""
    dated = ~np.isnan(ages)
    if dated.sum() < 3 or not np.ptp(ages[dated]):
        raise InputError("Rooting by age needs at least 3 tips with ages, not all the same.")
    return dated


def _require_lengths(tree: Topology) -> None:
    if np.isnan(tree.length).any():
        raise InputError("This way of rooting needs the length of every branch. Root the tree by an outgroup instead.")
