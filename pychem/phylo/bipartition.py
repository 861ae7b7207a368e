"""The most even bipartition of a tree, and how purely it parts the tips' origins."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pychem.core.errors import InputError
from pychem.phylo.kernels import clade_sizes, tips_below
from pychem.phylo.topology import Topology, at_two_way_root


@dataclass(frozen=True, eq=False)
class Bipartition:
    """The two sides of one edge of a tree.

    Attributes
    ----------
    edge : int
        The edge, as a row of ``Tree.edge``.
    length : float
        Its length, usually in dex.
    side : numpy.ndarray
        True for the tips below it.

    Examples
    --------
    >>> from pychem import phylo
    >>> phylo.Tree.from_newick("((a:1,b:1):3,c:1,d:1);").bipartition().side
    array([ True,  True, False, False])
    """

    edge: int
    length: float
    side: np.ndarray


def most_even(tree: Topology) -> Bipartition:
    halves, edges, n_tips = at_two_way_root(tree), tree.edge[np.newaxis], tree.n_tips
    length = np.where(halves, tree.length[halves].sum(), tree.length)
    rows = most_even_rows(edges, length[np.newaxis], n_tips)
    return Bipartition(int(rows[0]), float(length[rows[0]]), tips_below(edges, rows, n_tips)[0])


def most_even_rows(edge: np.ndarray, length: np.ndarray, n_tips: int) -> np.ndarray:
    """For a stack of trees."""
    below = clade_sizes(edge, n_tips)
    smaller = np.minimum(below, n_tips - below)
    is_most_even = smaller == smaller.max(axis=1, keepdims=True)
    # Rounded, so that rounding error, which differs between the engines, does not decide.
    return np.where(is_most_even, np.nan_to_num(length).round(9), -np.inf).argmax(axis=1)


def purity(groups: ArrayLike, origins: ArrayLike) -> np.ndarray:
    """Score groups against known origins.

    Purity is high by chance where one origin dominates. `pychem.studies.referee.review` gives its chance level.

    Parameters
    ----------
    groups : array_like
        Each star's group or branch. Leading axes hold separate samples.
    origins : array_like
        Each star's origin, in the same shape or as one row for all the samples.

    Returns
    -------
    numpy.ndarray
        For each sample, the commonest origin's share of each group, averaged over the groups.

    Examples
    --------
    >>> from pychem import phylo
    >>> float(phylo.purity([0, 0, 1, 1], ["a", "a", "a", "b"]))
    0.75
    """
    groups, origins = np.asarray(groups), np.asarray(origins)
    if origins.shape not in (groups.shape, groups.shape[-1:]):
        raise InputError(f"origins must have one label per tip, in shape {groups.shape}, not {origins.shape}.")
    (group, n_groups), (origin, n_origins) = label_codes(groups), label_codes(origins)
    sample = np.arange(groups[..., 0].size).reshape(*groups.shape[:-1], 1)
    cells = (sample * n_groups + group) * n_origins + origin
    counts = np.bincount(cells.ravel(), minlength=sample.size * n_groups * n_origins)
    counts = counts.reshape(*groups.shape[:-1], n_groups, n_origins)
    sizes = counts.sum(axis=-1)
    mean = (counts.max(axis=-1) / np.maximum(sizes, 1)).sum(axis=-1) / (sizes > 0).sum(axis=-1)
    return mean.round(12)  # So that rounding error cannot lift a purity of exactly 0.8 over that threshold.


def label_codes(labels: np.ndarray) -> tuple[np.ndarray, int]:
    if labels.dtype.kind in "fO" and any(each is None or each != each for each in set(labels.ravel().tolist())):
        raise InputError("Some labels are missing.")
    levels, codes = np.unique(labels, return_inverse=True)
    return codes.reshape(labels.shape), len(levels)
