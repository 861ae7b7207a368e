"""Cutting a tree into any number of branches, one edge at a time."""

from collections.abc import Callable

import numpy as np

from pychem.phylo.bipartition import label_codes
from pychem.phylo.topology import Topology, at_two_way_root

#: Scores each edge from the sums of some weights on its two sides, within the branch that it lies in.
Gain = Callable[[np.ndarray, np.ndarray], np.ndarray]


def by_length(tree: Topology, k: int) -> np.ndarray:
    """An edge scores its length times (a b / (a + b))^2, for a and b tips on its sides."""
    length, halves = np.nan_to_num(tree.length, nan=1), at_two_way_root(tree)
    length[halves] = length[halves].sum()
    branch = _cut(tree, k, np.ones((tree.n_tips, 1)), lambda a, b: length * (a * b / (a + b))[:, 0] ** 2)
    first = np.unique(branch, return_index=True)[1]
    return np.lexsort((first, -np.bincount(branch))).argsort()[branch] + 1


def separation(tree: Topology, origins: np.ndarray) -> float:
    code, k = label_codes(origins)
    weights = np.eye(k)[code] / np.bincount(code)  # Each origin counts the same, however few its tips.

    def purer(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        gini = [(side**2).sum(axis=1) / side.sum(axis=1) for side in (a, b, a + b)]
        return gini[0] + gini[1] - gini[2]

    return round(float((np.eye(k)[_cut(tree, k, weights, purer)].T @ weights).max(axis=1).mean()), 12)


def _cut(tree: Topology, k: int, weights: np.ndarray, gain: Gain) -> np.ndarray:
    order, first, end = tree.tip_ranges()
    of_tip, of_edge, score = np.zeros(len(order), int), np.zeros(len(first), int), np.empty(len(first))
    changed = [0]
    for new in range(1, k):
        for branch in changed:
            own = of_tip == branch
            running = np.vstack(
                [np.zeros(weights.shape[1] + 1), np.column_stack([weights[order] * own[:, None], own]).cumsum(axis=0)]
            )
            below = running[end] - running[first]
            with np.errstate(invalid="ignore", divide="ignore"):
                gains = gain(below[:, :-1], running[-1, :-1] - below[:, :-1]).round(9)
            divides = (below[:, -1] > 0) & (below[:, -1] < own.sum())
            score[of_edge == branch] = np.where(divides, gains, -np.inf)[of_edge == branch]
        row = score.argmax()
        changed = [of_edge[row], new]
        tips = of_tip[first[row] : end[row]]
        tips[tips == changed[0]] = new
        of_edge[(of_edge == changed[0]) & (first >= first[row]) & (end <= end[row])] = new
    return of_tip[order.argsort()]
