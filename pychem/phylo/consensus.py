"""The majority-rule consensus of a stack of trees."""

import functools

import numpy as np

from pychem.phylo.kernels import split_hashes
from pychem.phylo.topology import Topology


def majority_rule(
    edges: np.ndarray, lengths: np.ndarray, names: tuple[str, ...]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The edges of the splits that most trees have, their mean lengths there, and the share of trees with each."""
    hashes = split_hashes(edges, len(names))
    _, place, inverse, count = np.unique(hashes, return_index=True, return_inverse=True, return_counts=True)
    mean_length = np.bincount(inverse.ravel(), lengths.ravel()) / count
    common = np.flatnonzero(2 * count > len(edges))
    ranges = functools.cache(lambda index: Topology(edges[index].astype(np.int64), lengths[index], names).tip_ranges())
    sides = []
    for index, row in zip(*np.divmod(place[common], edges.shape[1]), strict=True):
        order, first, end = ranges(index)
        below = order[first[row] : end[row]]
        # Hung from beside tip 0, each split is the side without it; that tip's own edge is the exception.
        flip = len(below) > 1 and (0 in below or len(below) == len(order) - 1)
        sides.append(np.delete(order, slice(first[row], end[row])) if flip else below)
    edge, source = _nest(sides, len(names))
    return edge, mean_length[common][source], count[common][source] / len(edges)


def _nest(sides: list[np.ndarray], n_tips: int) -> tuple[np.ndarray, np.ndarray]:
    """The preorder edges of compatible clades, tips included, and which clade each edge leads to."""
    innermost, children = np.full(n_tips, n_tips), dict[int, list[tuple[int, int]]]()
    next_node = n_tips + 1
    for clade in sorted(range(len(sides)), key=lambda clade: -len(sides[clade])):
        tips = sides[clade]
        node = int(tips[0]) if len(tips) == 1 else next_node
        children.setdefault(int(innermost[tips[0]]), []).append((node, clade))
        innermost[tips], next_node = node, next_node + (len(tips) > 1)
    rows, pending = [], [(n_tips, *child) for child in children[n_tips]]
    while pending:
        rows.append(pending.pop())
        pending.extend((rows[-1][1], *child) for child in children.get(rows[-1][1], ()))
    table = np.array(rows)
    return table[:, :2].copy(), table[:, 2]
