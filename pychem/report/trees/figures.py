"""The figures of a tree of stars."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pychem import phylo
from pychem.plot import layout, planes, style, trees
from pychem.studies.referee import over_iron
from pychem.studies.trees import StarTree

#: Up to this many tips, there is room for their names and for every support as a figure.
NAMED = 130
STRONG = 0.95
MOST_PLANES = 6
LEGEND_COLUMNS = 4


class Look(NamedTuple):
    """Each star's value for its colour, the name of that value, and the unit of the tree's lengths."""

    color: np.ndarray
    label: str
    unit: str


def rectangular(tree: phylo.Tree, look: Look) -> Figure:
    n = tree.n_tips
    height = float(np.clip(0.135 * n, 2.5, 0.135 * NAMED if n <= NAMED else 12))
    figure, ((ax,),) = style.panels(size=(9, height), left=0.3, right=0.8, top=_room_for_legend(look))
    position = trees.rectangular_branches(ax, tree)
    x = position[:n, 0]
    _tips(ax, position[:n], look)
    inner = tree.edge[:, 1] > n
    nodes, support = position[tree.edge[inner, 1]], np.asarray(tree.support)[inner]
    ax.plot(*nodes[support >= STRONG].T, "s", color=style.INK, markersize=3 if n <= NAMED else 1.5)
    if n <= NAMED:
        for name, place in zip(tree.names, position, strict=False):
            ax.text(place[0], place[1], "   " + style.literal(name[:24]), fontsize=7, va="center")
        for share, place in zip(support, nodes, strict=True):
            ax.text(place[0], place[1] + 0.05, f"{100 * share:.0f} ", fontsize=6.5, ha="right", va="bottom")
    ax.set(xlabel=_path_label(look.unit), ylim=(-1 - n / 100, n * 1.01), xlim=(-0.04 * x.max(), 1.22 * x.max()))
    return figure


def unrooted(tree: phylo.Tree, look: Look) -> Figure:
    figure, ((ax,),) = style.panels(size=(9, 6.5), left=0.3, right=0.8, top=_room_for_legend(look), bottom=0.3)
    position = layout.unrooted(tree)
    style.lines(ax, position[tree.edge], **style.twigs(tree.n_tips))
    style.lines(ax, position[tree.edge[inner := tree.edge[:, 1] > tree.n_tips]])
    strong = inner & (np.asarray(tree.support) >= STRONG)
    style.lines(ax, position[tree.edge[strong]], color=style.INK, linewidth=1.6, zorder=1)
    _tips(ax, position[: tree.n_tips], look)
    ax.set(xticks=[], yticks=[])
    ax.set_aspect("equal", adjustable="datalim")
    trees.scale_bar(ax, float(np.ptp(position[:, 0])), unit="dex" if look.unit == "dex" else "σ")
    return figure


def chosen_planes(study: StarTree) -> list[tuple[str, str]]:
    """[Mg/Fe], and then the ratios in which the branches differ most, each against the metallicity."""
    ratios = list(study.steps.by_ratio.index) if study.steps else over_iron(study.stars, study.abundances.labels)
    across = study.stars.iron.label if study.stars.iron else study.abundances.labels[0]
    ratios.sort(key=lambda ratio: not ratio.startswith("[Mg"))
    return [(across, ratio) for ratio in ratios if ratio != across and ratio in study.stars][:MOST_PLANES]


def branch_planes(study: StarTree, pairs: list[tuple[str, str]]) -> Figure:
    columns = 2 if len(pairs) == 4 else min(len(pairs), 3)
    size = (2.6, 2.3) if columns == 3 else (3.8, 3.0)
    figure, axes = style.panels(
        -(-len(pairs) // columns), columns, size=size, top=0.75, left=0.9, gap=(0.95, 0.15), sharex=True
    )
    # Beyond the colours that can be told apart, the smallest branches are grey.
    shown = np.where(study.branches <= len(style.COLOURS), study.branches, 0)
    names = ["Smaller branches", *(f"Branch {number}" for number in range(1, len(style.COLOURS) + 1))]
    for ax, (x, y) in zip(axes.flat, pairs, strict=False):
        planes.by_group(ax, _in_view(study.stars[x]), _in_view(study.stars[y]), shown, names, shrink=0.8)
        ax.set_ylabel(style.literal(y))
        ax.locator_params(nbins=4)
    for ax in axes.flat[max(len(pairs) - columns, 0) : len(pairs)]:
        ax.set_xlabel(style.literal(pairs[0][0]))
        ax.tick_params(labelbottom=True)
    for ax in axes.flat[len(pairs) :]:
        ax.remove()
    handles = axes[0, 0].get_legend_handles_labels()
    planes.legend(figure, *handles, loc="upper center", ncols=4 if columns == 1 else 6, frameon=False)
    return figure


def paths_against_age(study: StarTree, unit: str) -> Figure:
    figure, ((ax,),) = style.panels(size=(6.5, 3.6), top=0.2, right=0.7)
    planes.points(ax, study.stars["age"], study.path_lengths, study.branches, "Branch")
    ax.set(xlabel="Age (Gyr)", ylabel=_path_label(unit))
    return figure


def _tips(ax: Axes, position: np.ndarray, look: Look) -> None:
    """With any legend above the axes, since tips and their names can lie anywhere within them."""
    planes.points(ax, position[:, 0], position[:, 1], look.color, look.label)
    if ax.get_legend():
        place = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": LEGEND_COLUMNS, "frameon": False}
        planes.legend(ax, title=style.literal(look.label), **place)


def _room_for_legend(look: Look) -> float:
    """In inches."""
    entries = min(len(pd.unique(look.color)), planes.MOST_LEVELS + 1)
    return 0.2 if look.color.dtype.kind == "f" else 0.4 + 0.2 * np.ceil(entries / LEGEND_COLUMNS)


def _in_view(values: np.ndarray) -> np.ndarray:
    """NaN for the odd star that lies so far out that it would flatten the panel."""
    low, high = np.nanquantile(values, [0.01, 0.99])
    return np.where(np.abs(values - (low + high) / 2) <= 1.5 * max(high - low, 0.3), values, np.nan)


def _path_label(unit: str) -> str:
    return f"Path length from the root ({unit})"
