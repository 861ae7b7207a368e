"""The figures of a tree of stars."""

import numpy as np
from matplotlib.figure import Figure

from pychem import phylo
from pychem.plot import layout, planes, style, trees
from pychem.studies.trees import StarTree

#: Up to this many tips, there is room for their names and for every support as a figure.
NAMED = 130
STRONG = 0.95


def rectangular(tree: phylo.Tree, color: np.ndarray, label: str, below: float) -> Figure:
    tree, n = tree.collapse(below), tree.n_tips
    height = float(np.clip(0.135 * n, 2.5, 0.135 * NAMED if n <= NAMED else 12))
    figure, ((ax,),) = style.panels(size=(9, height), left=0.3, right=0.7, top=0.2)
    position = trees.rectangular_branches(ax, tree)
    x, y = position[:n].T
    planes.points(ax, x, y, color, label, loc="lower right")
    inner = tree.edge[:, 1] > n
    nodes, support = position[tree.edge[inner, 1]], np.asarray(tree.support)[inner]
    ax.plot(*nodes[support >= STRONG].T, "s", color=style.INK, markersize=3 if n <= NAMED else 1.5)
    if n <= NAMED:
        for name, place in zip(tree.names, position, strict=False):
            ax.text(place[0], place[1], "   " + style.literal(name[:24]), fontsize=7, va="center")
        for share, place in zip(support, nodes, strict=True):
            ax.text(place[0], place[1] + 0.05, f"{100 * share:.0f} ", fontsize=6.5, ha="right", va="bottom")
    ax.set(xlabel="Path length from the root", ylim=(-1 - n / 100, n * 1.01), xlim=(-0.04 * x.max(), 1.22 * x.max()))
    return figure


def unrooted(tree: phylo.Tree, color: np.ndarray, label: str, below: float) -> Figure:
    figure, ((ax,),) = style.panels(size=(9, 6.5), left=0.3, right=0.7, top=0.2, bottom=0.3)
    tree = tree.collapse(below)
    position = layout.unrooted(tree)
    style.lines(ax, position[tree.edge], **style.twigs(tree.n_tips))
    strong = (tree.edge[:, 1] > tree.n_tips) & (np.asarray(tree.support) >= STRONG)
    style.lines(ax, position[tree.edge[strong]], color=style.INK, linewidth=1.6, zorder=1)
    planes.points(ax, position[: tree.n_tips, 0], position[: tree.n_tips, 1], color, label, loc="upper right")
    ax.set(xticks=[], yticks=[])
    ax.set_aspect("equal", adjustable="datalim")
    trees.scale_bar(ax, float(np.ptp(position[:, 0])), unit="")
    return figure


def paths_against_age(study: StarTree) -> Figure:
    figure, ((ax,),) = style.panels(size=(6.5, 3.6), top=0.2)
    planes.points(ax, study.stars["age"], study.path_lengths, study.branches, "Branch")
    ax.set(xlabel="Age (Gyr)", ylabel="Path length from the root")
    return figure
