"""The tree that users hold."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from pychem.core.checks import count
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.phylo import bipartition, cutting, ete, newick, rooting
from pychem.phylo import labels as inner_labels
from pychem.phylo.nodes import Nodes
from pychem.phylo.topology import Topology
from pychem.stats import Engine, Phylo
from pychem.stats.rds import as_bytes, write_rds

if TYPE_CHECKING:
    import ete3
    import pandas as pd

#: A value for each tip: in the order of the tips, or looked up by name.
ByTip = ArrayLike | Mapping[str, object]


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Topology, Tabular):
    """A tree of stars, as `nj` builds it or `Tree.from_newick` reads it.

    Attributes
    ----------
    edge : numpy.ndarray
        A (parent, child) row for each edge, in preorder. Tips are nodes 0 to n - 1, and node n is the root: ape's
        numbers less one.
    length : numpy.ndarray
        Each edge's length, in the unit of the distances (usually dex). NaN if unknown.
    names : tuple of str
        The tips' names.
    labels : mapping
        The labels of inner nodes, by node.
    engine : Engine or None
        What built the tree. None for one that was read.
    support : numpy.ndarray or None
        For each edge, the share of redrawn trees that have its exact split.
    transfer : numpy.ndarray or None
        For each edge, its transfer support: see `transfer_support`.

    Examples
    --------
    >>> from pychem import phylo
    >>> tree = phylo.Tree.from_newick("((a:1,b:1)0.9:1,(c:1,d:1)0.4:1,e:5);")
    >>> tree.root_by_outgroup("e").collapse(0.5).to_newick()
    '(e:2.5,((a:1.0,b:1.0)0.9:1.0,c:2.0,d:2.0)1:2.5);'
    """

    labels: Mapping[int, str] = field(default_factory=dict)
    engine: Engine | None = None
    support: np.ndarray | None = None
    transfer: np.ndarray | None = None

    def __repr__(self) -> str:
        return f"Tree({self.n_tips} tips, {len(self.edge)} edges)"

    def bipartition(self) -> bipartition.Bipartition:
        """The edge that divides the tips most evenly; of several, the longest."""
        return bipartition.most_even(self)

    def purity(self, origins: ByTip) -> float:
        """Score the most even edge against known origins. It suits two origins in about equal shares.

        Parameters
        ----------
        origins : array_like or mapping
            A label for each tip, in the order of ``names`` or looked up by name.

        Returns
        -------
        float
            The commonest origin's share of each side, averaged over the two sides. Chance gives about the commonest
            origin's share of all the tips.
        """
        return float(bipartition.purity(self.bipartition().side, self._per_tip("origins", origins)))

    def separation(self, origins: ByTip) -> float:
        """Score how well a cut that knows the origins can part them, in any number and shares.

        Parameters
        ----------
        origins : array_like or mapping
            A label for each tip, in the order of ``names`` or looked up by name.

        Returns
        -------
        float
            The share of an origin's tips that lie on its own branch, averaged over the k origins. Chance gives
            somewhat more than 1 / k.
        """
        return cutting.separation(self, self._per_tip("origins", origins))

    def cut(self, k: int) -> np.ndarray:
        """Cut the tree into branches, at long edges with many tips on both sides.

        Parameters
        ----------
        k : int
            The number of branches.

        Returns
        -------
        numpy.ndarray
            Each tip's branch, from 1 for the largest.
        """
        return cutting.by_length(self, count("k", k, 1, self.n_tips))

    def path_lengths(self) -> np.ndarray:
        """The length of the path from each tip to the bifurcation, which is the middle of the most even edge."""
        return self.root_at_bifurcation().depths()[: self.n_tips]

    def root_at_bifurcation(self) -> "Tree":
        """The same tree, rooted at the middle of the most even edge."""
        cut = self.bipartition()
        return self.root_on_edge(cut.edge, cut.length / 2)

    def root_at_midpoint(self) -> "Tree":
        """The same tree, rooted halfway along the longest path between two tips."""
        return self.root_on_edge(*rooting.midpoint(self))

    def root_by_outgroup(self, names: Iterable[str]) -> "Tree":
        """Root the tree on the edge that best parts some tips from the rest.

        Parameters
        ----------
        names : str or iterable of str
            The outgroup's tips.

        Returns
        -------
        Tree
            The same tree with that root.
        """
        wanted = {names} if isinstance(names, str) else set(names)
        if missing := wanted - set(self.names):
            raise InputError(f"The outgroup {sorted(missing)[0]!r} is not in the tree.")
        if not 0 < len(wanted) < self.n_tips:
            raise InputError("The outgroup must be some of the tips, but not all.")
        return self.root_on_edge(*rooting.beside(self, np.array([name in wanted for name in self.names])))

    def root_by_age(self, ages: ByTip) -> "Tree":
        """Root the tree where the tips' paths from the root grow most steadily as their ages fall.

        Parameters
        ----------
        ages : array_like or mapping
            Each tip's age in Gyr, or NaN where it is unknown.

        Returns
        -------
        Tree
            The same tree with that root.
        """
        return self.root_on_edge(*rooting.by_age(self, self._per_tip("ages", ages).astype(float)))

    def root_on_edge(self, row: int, height: float) -> "Tree":
        """Root the tree at any point. Support stays with its splits, and names with their nodes.

        Parameters
        ----------
        row : int
            The edge, as a row of ``edge``.
        height : float
            The distance of the root above that edge's child.

        Returns
        -------
        Tree
            The same tree with that root. The tips keep their numbers.
        """
        new = rooting.reroot(self, count("row", row, 0, len(self.edge) - 1), height)
        return self._with_edges(new.edge, new.length, new.old_row, inner_labels.after_rerooting(self, self.labels, new))

    def by_transfer(self) -> "Tree":
        """The same tree with its transfer support as ``support``, which `collapse` and `to_newick` then use."""
        if self.transfer is None:
            raise InputError("The tree has no transfer support. phylo.supported_nj gives it.")
        return replace(self, support=self.transfer)

    def collapse(self, below: float) -> "Tree":
        """Remove the inner edges that have little support.

        Parameters
        ----------
        below : float
            The least support, from 0 to 1, that an edge needs to stay.

        Returns
        -------
        Tree
            The tree without those edges. Every other node keeps its depth.
        """
        if self.support is None:
            raise InputError("The tree has no support to collapse by.")
        if not 0 <= below <= 1:
            raise InputError(f"Support is a share from 0 to 1, so it cannot be cut at {below}.")
        weak = (self.support < below) & (self.edge[:, 1] > self.n_tips)
        kept = np.arange(len(self.edge) + 1)
        for parent, child in self.edge[weak].tolist():
            kept[child] = kept[parent]
        edge, depth = kept[self.edge[~weak]], self.depths()
        number = np.cumsum(kept == np.arange(len(kept))) - 1
        return self._with_edges(number[edge], depth[edge[:, 1]] - depth[edge[:, 0]], ~weak, {})

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each edge: its parent, child and length, the child's name, and any support."""
        import pandas as pd

        known = {name: each for name in ("support", "transfer") if (each := getattr(self, name)) is not None}
        table = pd.DataFrame(self.edge, columns=["parent", "child"])
        return table.assign(length=self.length, name=self._nodes(self.labels).names[1:], **known)

    def to_newick(self) -> str:
        """The Newick text. Names are quoted where needed, lengths read back exactly, and support labels inner nodes."""
        return newick.write(self._nodes(inner_labels.for_newick(self, self.labels, self.support)))

    def to_rds(self, path: str | os.PathLike[str]) -> None:
        """Save the tree as ape's ``phylo`` object, for R's ``readRDS``.

        Parameters
        ----------
        path : str or path
            The file to write.
        """
        labels, inner = inner_labels.for_newick(self, self.labels, self.support), range(self.n_tips, len(self.edge) + 1)
        text = as_bytes([labels.get(node, "") for node in inner] if labels else None, len(inner))
        write_rds(path, "phylo_object", self.edge + 1, self.length, as_bytes(self.names, self.n_tips), text)

    def to_ete3(self) -> "ete3.Tree":
        """The tree as ete3's, with its names, lengths and support."""
        return ete.write(self._nodes(self.labels), self.support)

    @classmethod
    def from_newick(cls, text: str) -> "Tree":
        """Read a tree from Newick text. Inner labels that are shares or percentages become its ``support``.

        Parameters
        ----------
        text : str
            One tree, ending in a semicolon.

        Returns
        -------
        Tree
            The tree, with its tips numbered in order of appearance.
        """
        if not isinstance(text, str):
            raise InputError("from_newick takes the text of a tree. For a file, pass Path(file).read_text().")
        return cls._from_nodes(newick.read(text))

    @classmethod
    def from_ete3(cls, root: "ete3.Tree") -> "Tree":
        """Convert a tree of ete3's.

        Parameters
        ----------
        root : ete3.Tree
            The tree. Its support is kept, unless every node has ete3's default of 1.

        Returns
        -------
        Tree
            The tree, with its tips numbered in order of appearance.
        """
        nodes, support = ete.read(root)
        tree = cls._from_nodes(nodes)
        return tree if support is None else replace(tree, support=inner_labels.settled(tree, support))

    @classmethod
    def from_phylo(cls, phylo: Phylo, names: Iterable[object] | None = None) -> "Tree":
        """Convert the result of `pychem.stats.nj`.

        Parameters
        ----------
        phylo : Phylo
            One tree, as ape stores it.
        names : iterable, optional
            The tips' names. By default, their rows from 0.

        Returns
        -------
        Tree
            The same tree.
        """
        text = tuple(map(str, range(phylo.n_tips) if names is None else names))
        if len(text) != phylo.n_tips:
            raise InputError(f"There are {len(text)} names for {phylo.n_tips} tips.")
        return cls(phylo.edge - 1, phylo.edge_length, text, engine=phylo.engine)

    def _with_edges(self, edge: np.ndarray, length: np.ndarray, rows: np.ndarray, labels: dict[int, str]) -> "Tree":
        """``rows`` picks the old edges whose support the new ones take."""
        support, transfer = (None if each is None else each[rows] for each in (self.support, self.transfer))
        return Tree(edge, length, self.names, labels, self.engine, support, transfer)

    def _per_tip(self, what: str, values: ByTip) -> np.ndarray:
        if hasattr(values, "items"):
            by_name = {str(name): value for name, value in values.items()}
            if missing := [name for name in self.names if name not in by_name]:
                raise InputError(
                    f"{what} is looked up by tip name, and lacks {len(missing)} of them, such as "
                    f"{missing[0]!r}. For labels in the order of the tips, pass a list."
                )
            return np.asarray([by_name[name] for name in self.names])
        if (array := np.asarray(values)).shape != (self.n_tips,):
            raise InputError(f"{what} must have one label per tip: {self.n_tips}, not {array.size}.")
        return array

    def _nodes(self, labels: Mapping[int, str]) -> Nodes:
        order = np.append(self.n_tips, self.edge[:, 1])
        names = [self.names[k] if k < self.n_tips else labels.get(k, "") for k in order.tolist()]
        return Nodes([-1, *order.argsort()[self.edge[:, 0]].tolist()], [np.nan, *self.length.tolist()], names)

    @classmethod
    def _from_nodes(cls, nodes: Nodes) -> "Tree":
        parents = np.array(nodes.parents[1:], dtype=np.int64)
        inner = np.bincount(parents, minlength=len(nodes.names)) > 0
        if (~inner).sum() < 2:
            raise InputError("A tree needs at least 2 tips.")
        number = inner.argsort(kind="stable").argsort()
        tree = cls(
            np.column_stack([number[parents], number[1:]]),
            np.array(nodes.lengths[1:], dtype=float),
            tuple(nodes.names[k] for k in np.flatnonzero(~inner)),
            {int(number[k]): nodes.names[k] for k in np.flatnonzero(inner) if nodes.names[k]},
        )
        return replace(tree, support=inner_labels.as_support(tree, tree.labels))
