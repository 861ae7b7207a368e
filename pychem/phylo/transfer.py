"""Transfer support: credit for a branch that comes back with a few of its tips changed."""

from collections.abc import Iterable

import numpy as np

from pychem.core.errors import InputError
from pychem.phylo.kernels import transfer_distances
from pychem.phylo.topology import Topology, same_tips


def transfer_support(tree: Topology, others: Iterable[Topology]) -> np.ndarray:
    """The transfer bootstrap expectation of each edge of a tree, from any other trees of the same tips.

    For an edge with p tips on its smaller side, let d be the fewest tips that must change sides to make it an edge of
    another tree. The support is the mean of 1 - d / (p - 1). It is never less than the share of trees with the exact
    split, and equals it where p is 2.

    Parameters
    ----------
    tree : Tree
        The tree whose edges are judged.
    others : iterable of Tree
        Trees with the same tip names, in any order and with any root.

    Returns
    -------
    numpy.ndarray
        From 0 to 1, for each row of ``tree.edge``. The edge to a tip has 1.

    References
    ----------
    Lemoine et al. (2018), Nature 556, 452.

    Examples
    --------
    >>> from pychem import phylo
    >>> tree = phylo.Tree.from_newick("((a,b,c),d,e,f,g);")
    >>> float(phylo.transfer_support(tree, [phylo.Tree.from_newick("((a,b),c,d,e,f,g);")])[0])
    0.5
    """
    judged = Likeness(tree)
    likeness = [judged.to(other.edge[np.newaxis], same_tips(tree, other))[0] for other in others]
    if not likeness:
        raise InputError("Transfer support needs at least one other tree.")
    return judged.by_edge(np.mean(likeness, axis=0))


class Likeness:
    """Measures 1 - d / (p - 1) for the inner edges of one tree. It is exactly 1 where another has the same split."""

    def __init__(self, tree: Topology) -> None:
        order, first, end = tree.tip_ranges()
        smaller = np.minimum(end - first, tree.n_tips - (end - first))
        self.inner, self.position = smaller > 1, order.argsort()
        self.first, self.end, self.farthest = first[self.inner], end[self.inner], smaller[self.inner] - 1

    def to(self, edges: np.ndarray, tips: np.ndarray | slice = slice(None)) -> np.ndarray:
        """By (tree, inner edge), for a stack of trees' edges. ``tips`` are their tips' numbers in the judged tree."""
        return 1 - transfer_distances(edges, self.position[tips], self.first, self.end) / self.farthest

    def by_edge(self, values: np.ndarray, at_tips: float = 1) -> np.ndarray:
        """Values of the inner edges, spread over all edges."""
        spread = np.full(len(self.inner), float(at_tips))
        spread[self.inner] = values
        return spread
