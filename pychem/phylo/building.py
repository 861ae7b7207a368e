"""Neighbour-joining trees from abundances."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from pychem import stats
from pychem.catalog import Abundances, Catalog
from pychem.core import checks
from pychem.core.checks import finite_array
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.phylo import bipartition
from pychem.phylo.kernels import clade_sizes, tips_below
from pychem.phylo.points import SMALLEST_ERROR, Points, abundances_of, check_weights, is_distance_matrix, tip_names
from pychem.phylo.tree import Tree

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Trees(Tabular):
    """Trees with equal numbers of tips, held in one pair of arrays. Index or iterate for each `Tree`.

    Attributes
    ----------
    phylo : Phylo
        The stack of trees, as ape stores them.

    Examples
    --------
    >>> from pychem import phylo
    >>> phylo.nj_many([[[0], [1], [8], [9]], [[0], [8], [1], [9]]]).purity(["a", "a", "b", "b"])
    array([1. , 0.5])
    """

    phylo: stats.Phylo

    @property
    def engine(self) -> stats.Engine:
        """What built the trees."""
        return self.phylo.engine

    def __len__(self) -> int:
        return len(self.phylo.edge)

    def __getitem__(self, index: int) -> Tree:
        return Tree.from_phylo(stats.Phylo(self.phylo.edge[index], self.phylo.edge_length[index].copy(), self.engine))

    def __iter__(self) -> Iterator[Tree]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"Trees({len(self)} of {self.phylo.n_tips} tips)"

    def purity(self, origins: ArrayLike) -> np.ndarray:
        """Score each tree's most even edge against known origins.

        Parameters
        ----------
        origins : array_like
            A row of labels for each tree, or one row for all.

        Returns
        -------
        numpy.ndarray
            `Tree.purity` of each tree.
        """
        edge, n = self.phylo.edge - 1, self.phylo.n_tips
        rows = bipartition.most_even_rows(edge, self.phylo.edge_length, n)
        return bipartition.purity(tips_below(edge, rows, n), origins)

    def parted(self, count: int) -> np.ndarray:
        """Part each tree in two, given the size of one part.

        Parameters
        ----------
        count : int
            The number of tips expected on one side.

        Returns
        -------
        numpy.ndarray
            By (tree, tip): its side of a long edge that has that many tips on one side, within some 15%.
        """
        count = checks.count("count", count, 1, self.phylo.n_tips - 1)
        edge, n = self.phylo.edge - 1, self.phylo.n_tips
        below, count = clade_sizes(edge, n), min(count, n - count)
        miss = (np.minimum(below, n - below) - count) / (0.15 * count)
        return tips_below(edge, (np.log(self.phylo.edge_length.clip(1e-9)) - miss**2).round(6).argmax(axis=1), n)

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each edge of each tree."""
        table = self.phylo.to_pandas()
        return table.assign(parent=table["parent"] - 1, child=table["child"] - 1)


def nj(
    points: Points,
    *,
    names: Iterable[object] | None = None,
    distance: stats.Distance = "euclidean",
    errors: ArrayLike | None = None,
    gaps: bool = False,
    backend: stats.Backend = "auto",
) -> Tree:
    """Build the neighbour-joining tree of stars, of the rows of a matrix, or of a matrix of distances.

    Parameters
    ----------
    points : Catalog, Abundances or array_like
        A catalogue gives a tip to every star, from its usual elements as [X/H]; for others, pass
        ``stars.abundances(...)``. A matrix has a row for each tip, in dex. A square one with zeros on its diagonal and
        nothing negative is a matrix of distances.
    names : iterable, optional
        The tips' names. By default a catalogue's identifiers, a DataFrame's index, or the rows from 0. A repeated name
        gets #2, #3 and so on.
    distance : {"euclidean", "manhattan", "weighted"}
        "weighted" is Euclidean with each difference in units of its error.
    errors : array_like, optional
        For the weighted distance, the 1σ error of each value, in dex. By default a catalogue's own.
    gaps : bool
        Whether a matrix may have NaN for missing values, as stars always may. A distance then uses the coordinates
        that both tips have, scaled up to all of them, as R's ``dist`` does.
    backend : {"auto", "python", "r"}
        The engine: ape's ``nj`` in R, or its faster twin. Both give the same tree.

    Returns
    -------
    Tree
        The unrooted tree. Negative branch lengths are kept, as in ape.

    References
    ----------
    Saitou & Nei (1987), Molecular Biology and Evolution 4, 406.

    Examples
    --------
    >>> from pychem import phylo
    >>> phylo.nj([[0], [1], [10], [12]], names="abcd", backend="python").to_newick()
    '(d:2.0,c:0.0,(a:1.0,b:0.0):9.0);'
    """
    names = tip_names(points, names)
    if isinstance(points, Catalog | Abundances):
        found = abundances_of(points, errors)
        check_weights(found, distance)
        rows, errors, gaps = found.values, found.errors.clip(SMALLEST_ERROR), True
    elif is_distance_matrix(rows := finite_array("points", points, 2, gaps=gaps)):
        if distance != "euclidean" or errors is not None:
            raise InputError("This is a matrix of distances already, so distance= and errors= do not apply to it.")
        return Tree.from_phylo(stats.nj(rows, backend=backend), names)
    built = stats.nj_of_points(rows, distance=distance, errors=errors, gaps=gaps, backend=backend)
    return Tree.from_phylo(built, names)


def nj_many(samples: ArrayLike, *, backend: stats.Backend = "auto") -> Trees:
    """Build the neighbour-joining tree of each of many samples, in parallel, on Euclidean distances.

    Parameters
    ----------
    samples : array_like
        Abundances in dex, by (sample, star, element).
    backend : {"auto", "python", "r"}
        The engine. "auto" never gives R a batch of trees.

    Returns
    -------
    Trees
        A tree for each sample.

    Examples
    --------
    >>> import numpy as np
    >>> from pychem import phylo
    >>> phylo.nj_many(np.random.default_rng(1).normal(size=(20, 50, 4)))
    Trees(20 of 50 tips)
    """
    stack = finite_array("samples", samples, 3)
    if len(stack) and all(map(is_distance_matrix, stack)):
        raise InputError("These are matrices of distances, and nj_many takes abundances. Pass each to phylo.nj.")
    return Trees(stats.nj_of_points(stack, backend=backend))
