"""Drawing trees."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from pychem import phylo
from pychem.core.errors import InputError
from pychem.plot import layout, style
from pychem.plot.planes import points


def tree(tree: phylo.Tree, color: ArrayLike | None = None, *, label: str = "", ax: Axes | None = None) -> Axes:
    """Draw an unrooted tree, with a ring at its bifurcation and a scale bar in dex.

    Parameters
    ----------
    tree : Tree
        The tree. Negative branch lengths are drawn as zero.
    color : array_like, optional
        A value for each tip. Real numbers get a colour bar, and names or a few integers a legend.
    label : str
        The title of the colour bar or legend.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes; ``.figure.savefig(path)`` saves them.

    Examples
    --------
    >>> from pychem import gce, phylo, plot
    >>> stars = gce.mock_stars(gce.evolve(gce.FIDUCIALS), 50, errors=0.03, rng=1)
    >>> plot.tree(phylo.nj(stars), stars["origin"], label="Origin").get_legend().get_title().get_text()
    'Origin'
    """
    if not isinstance(tree, phylo.Tree):
        raise InputError(f"plot.tree needs a Tree, not a {type(tree).__name__}. A result has its tree as .tree.")
    if color is not None and np.shape(color) != (tree.n_tips,):
        raise InputError(f"color needs one value for each of the {tree.n_tips:,} tips, such as stars['[Fe/H]'].")
    ax = ax or style.panels(size=(7, 4.5), left=0.2, right=0.6, bottom=0.2)[1][0, 0]
    x, y = unrooted_branches(ax, tree).T
    points(ax, x, y, color, label)
    scale_bar(ax, float(np.ptp(x)))
    return ax


def unrooted_branches(ax: Axes, tree: phylo.Tree) -> np.ndarray:
    """Draw the edges and the bifurcation on equal axes. Returns where the tips are."""
    position = layout.unrooted(tree)
    style.lines(ax, position[tree.edge], **style.twigs(tree.n_tips))
    ring(ax, *position[tree.edge[tree.bipartition().edge]].mean(axis=0))
    ax.set(xticks=[], yticks=[])
    ax.set_aspect("equal", adjustable="datalim")
    return position[: tree.n_tips]


def rectangular_branches(ax: Axes, tree: phylo.Tree) -> np.ndarray:
    """Draw the edges from the root at the left. Returns where the nodes are."""
    position = layout.rectangular(tree)
    parent, child = position[tree.edge.T]
    elbows = np.stack([parent, np.column_stack([parent[:, 0], child[:, 1]]), child], axis=1)
    to_tip = tree.edge[:, 1] < tree.n_tips
    style.lines(ax, elbows[to_tip], **style.twigs(tree.n_tips))
    style.lines(ax, elbows[~to_tip])
    ax.set(yticks=[])
    return position


def ring(ax: Axes, x: float, y: float) -> None:
    ax.plot(x, y, "o", markersize=9, markerfacecolor="none", markeredgecolor=style.INK, markeredgewidth=1.3)


def scale_bar(ax: Axes, span: float, unit: str = "dex") -> None:
    from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar

    length = float(np.diff(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, span or 1))[0])
    bar = AnchoredSizeBar(ax.transData, length, f"{length:g} {unit}", "lower left", pad=0.5, frameon=False, sep=3)
    ax.add_artist(bar)
