"""Inner labels that are support values. Newick writes them on a node, but they belong to the edge above it."""

import re
from collections.abc import Mapping

import numpy as np

from pychem.phylo.rooting import Rerooted
from pychem.phylo.topology import Topology, at_two_way_root

_NUMBER = r"(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
#: One figure, or several as IQ-TREE writes them: 95/100.
_SUPPORT = re.compile(f"{_NUMBER}(/{_NUMBER})*")


def of_edges(tree: Topology, labels: Mapping[int, str]) -> dict[int, str]:
    """The labels that are figures, by the row of their edge. The two halves of a rooted edge share one."""
    children = enumerate(tree.edge[:, 1].tolist()) if labels else ()
    figures = {row: labels[child] for row, child in children if _SUPPORT.fullmatch(labels.get(child, ""))}
    halves = np.flatnonzero(at_two_way_root(tree)).tolist()
    given = [figures[row] for row in halves if row in figures]
    return (dict.fromkeys(halves, given[0]) if given else {}) | figures


def as_support(tree: Topology, labels: Mapping[int, str]) -> np.ndarray | None:
    """Single figures from 0 to 1, or percentages, as each edge's support. An unlabelled edge has NaN."""
    figures = {row: float(text) for row, text in of_edges(tree, labels).items() if "/" not in text}
    if not figures or (largest := max(figures.values())) > 100:
        return None
    support = np.full(len(tree.edge), np.nan)
    support[list(figures)] = np.array(list(figures.values())) / (100 if largest > 1 else 1)
    return settled(tree, support)


def settled(tree: Topology, support: np.ndarray) -> np.ndarray:
    """With one value for the two halves of a rooted edge, and 1 for an edge that parts a single tip."""
    halves, (_, first, end) = at_two_way_root(tree), tree.tip_ranges()
    # ete3 gives 1 to whichever half has no value, so the lesser is the real one.
    support = np.where(halves, np.fmin.reduce(support[halves]), support) if halves.any() else support
    return np.where(np.isin(end - first, (1, tree.n_tips - 1)), 1.0, support)


def after_rerooting(tree: Topology, labels: Mapping[int, str], new: Rerooted) -> dict[int, str]:
    """A name stays with its node, and a figure with its split."""
    named = {node: text for node, text in labels.items() if not _SUPPORT.fullmatch(text)}
    figures, moved = of_edges(tree, labels), zip(new.edge[:, 1].tolist(), new.old_row.tolist(), strict=True)
    by_split = {child: figures[row] for child, row in moved if row in figures and child > tree.n_tips}
    return {node: named[old] for node, old in enumerate(new.old_node.tolist()) if old in named} | by_split


def for_newick(tree: Topology, labels: Mapping[int, str], support: np.ndarray | None) -> Mapping[int, str]:
    """Figures that were read are written as they were. Otherwise support labels the inner nodes that have no name."""
    if support is None or of_edges(tree, labels):
        return labels
    shares = zip(tree.edge[:, 1].tolist(), support.tolist(), strict=True)
    return {node: f"{share:.4g}" for node, share in shares if share == share} | dict(labels)
