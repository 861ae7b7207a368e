"""The top of a Ward tree."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from pychem import stats
from pychem.core.errors import InputError
from pychem.plot import style

if TYPE_CHECKING:
    from pychem.populations import Hierarchy

#: Lower merges would be finer than a pixel.
MERGES_DRAWN = 1500


def dendrogram(tree: "stats.HClust | Hierarchy", groups: ArrayLike | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw a Ward tree. Of a large one, only the highest 1,500 merges are drawn.

    Parameters
    ----------
    tree : HClust or Hierarchy
        From ``stats.hclust`` or ``populations.ward``.
    groups : array_like of int, optional
        Each star's group, from 1. Branches that lie within one group take its colour.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes; ``.figure.savefig(path)`` saves them.

    Examples
    --------
    >>> from pychem import plot, stats
    >>> tree = stats.hclust([[0.0], [0.1], [1.0], [1.2]], backend="python")
    >>> plot.dendrogram(tree, [1, 1, 2, 2]).get_ylabel()
    'Merge height'
    """
    tree = tree if isinstance(tree, stats.HClust) else getattr(tree, "tree", tree)
    if not isinstance(tree, stats.HClust):
        raise InputError("plot.dendrogram draws the result of stats.hclust or populations.ward. See also plot.tree.")
    if groups is not None and np.shape(groups) != tree.order.shape:
        raise InputError(f"groups needs a number for each of the {len(tree.order):,} stars.")
    ax = ax or style.panels(size=(8, 3.6), top=0.2, bottom=0.3)[1][0, 0]
    top = slice(-MERGES_DRAWN, None)
    start, middle, end = tree.spans[top].T
    parts, height = tree.merge[top], tree.height[top]
    below = np.where(parts > max(0, len(tree.height) - MERGES_DRAWN), tree.height[parts.clip(1) - 1], 0)
    left, right = (start + middle) / 2, (middle + end) / 2
    corners = [(left, below[:, 0]), (left, height), (right, height), (right, below[:, 1])]
    segments = np.transpose(corners, (2, 0, 1))

    in_order = np.zeros(len(tree.order), int) if groups is None else np.asarray(groups, int)[tree.order - 1]
    owner = np.where(in_order[start] == in_order[end - 1], in_order[start], 0)
    for group in np.unique(owner):
        style.lines(ax, segments[owner == group], color=style.colour(group - 1) if group else style.INK, linewidth=0.9)
    ax.set(xticks=[], ylabel="Merge height")
    ax.set_ylim(bottom=0)
    ax.margins(x=0.01)
    return ax
