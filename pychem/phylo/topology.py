"""A tree as flat arrays. Nothing in this package recurses, because a one-zone tree is as deep as it is wide."""

from dataclasses import dataclass

import numpy as np

from pychem.core.errors import InputError
from pychem.phylo.kernels import clade_sizes


@dataclass(frozen=True, eq=False, repr=False)
class Topology:
    """The edges, lengths and tips of a `Tree`, which are all that rooting, cutting and comparing it need."""

    edge: np.ndarray
    length: np.ndarray
    names: tuple[str, ...]

    @property
    def n_tips(self) -> int:
        """The number of tips."""
        return len(self.names)

    def depths(self) -> np.ndarray:
        """The length of the path from the root to each node, by node number: the tips come first."""
        depth = [0.0] * (len(self.edge) + 1)
        for (parent, child), length in zip(self.edge.tolist(), self.length.tolist(), strict=True):
            depth[child] = depth[parent] + length
        return np.array(depth)

    def tip_ranges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The tips in preorder and, for each edge, where those below it start and end in that order."""
        is_tip = self.edge[:, 1] < self.n_tips
        first = np.cumsum(is_tip) - is_tip
        return self.edge[is_tip, 1], first, first + clade_sizes(self.edge[np.newaxis], self.n_tips)[0]

    def splits(self, tolerance: float = 1e-9) -> dict[int, float]:
        """Describe the tree in a way that depends on neither its root nor the order of its tips.

        Parameters
        ----------
        tolerance : float
            Inner edges no longer than this are left out.

        Returns
        -------
        dict
            Each edge's length by its split. A split is a bit mask of the side that lacks the first name in sorted
            order, with bit k for the k-th name.
        """
        below = [0] * (len(self.edge) + 1)
        for rank, tip in enumerate(sorted(range(self.n_tips), key=self.names.__getitem__)):
            below[tip] = 1 << rank
        everything = (1 << self.n_tips) - 1
        lengths: dict[int, float] = {}
        for (parent, child), length in zip(self.edge[::-1].tolist(), self.length[::-1].tolist(), strict=True):
            below[parent] |= below[child]
            split = below[child] ^ everything if below[child] & 1 else below[child]
            lengths[split] = lengths.get(split, 0.0) + length
        return {
            split: length
            for split, length in lengths.items()
            if split and (split.bit_count() in (1, self.n_tips - 1) or not abs(length) <= tolerance)
        }

    def robinson_foulds(self, other: "Topology") -> int:
        """The distance of Robinson & Foulds (1981) to another tree, whatever their roots.

        Parameters
        ----------
        other : Tree
            A tree with the same tip names.

        Returns
        -------
        int
            How many splits are in one of the two trees only.
        """
        same_tips(self, other)
        return len(self.splits(-1).keys() ^ other.splits(-1).keys())


def same_tips(tree: Topology, other: Topology) -> np.ndarray:
    """For each tip of ``other``, the tip of ``tree`` that has its name."""
    if sorted(tree.names) != sorted(other.names):
        raise InputError("The trees must have the same tips.")
    number = {name: tip for tip, name in enumerate(tree.names)}
    if len(number) < tree.n_tips:
        raise InputError("Trees are compared by their tips' names, and some tips have the same name.")
    return np.array([number[name] for name in other.names])


def at_two_way_root(tree: Topology) -> np.ndarray:
    """Which edges hang from a root that has two children. Together they are one edge of the unrooted tree."""
    at_root = tree.edge[:, 0] == tree.n_tips
    return at_root & (at_root.sum() == 2)
