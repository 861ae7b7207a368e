"""The groups, and how they differ in what they were not clustered on."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pychem.plot import density, planes, style
from pychem.plot.dendrograms import dendrogram
from pychem.populations import Stability
from pychem.populations.ages import log_ages
from pychem.report.populations.figures.structure import main_plane
from pychem.studies.populations import Populations

AGE = "log₁₀ age (Gyr)"
#: The room that a group's label needs, in inches.
LABEL_WIDTH = 0.45


def hierarchy(study: Populations, found: Stability) -> Figure:
    width = max(9, LABEL_WIDTH * found.k)
    figure, ((ax,),) = style.panels(size=(width, 3.8), top=0.2, bottom=1.05)
    tree, disputed = study.hierarchy.tree, study.paper.disputed
    in_order = found.groups[tree.order - 1]
    runs = np.flatnonzero(np.diff(in_order, prepend=0, append=0))
    if len(runs) > found.k + 1:  # Groups that are interleaved along the tree, as a mixture's are, get a strip.
        dendrogram(tree, ax=ax)
        colours = to_rgba_array([style.colour(group) for group in range(found.k)])[in_order - 1]
        strip = colours[np.newaxis, :: 1 + len(colours) // 4000]
        ax.imshow(strip, extent=(0, len(colours), -0.05 * tree.height[-1], 0), aspect="auto", interpolation="nearest")
        ax.set_ylim(-0.05 * tree.height[-1], 1.05 * tree.height[-1])
    else:
        dendrogram(tree, found.groups, ax=ax)
        for start, end in pairwise(runs):
            if found.k > 1 and not found.stable[in_order[start] - 1]:
                ax.axvspan(start, end, color="#EEEEEE", linewidth=0, zorder=0)
    _name_groups(ax, found, in_order, LABEL_WIDTH / width)
    if disputed is not None and disputed.any():
        at = np.flatnonzero(disputed[tree.order - 1]) + 0.5
        look = {"color": style.INK, "markeredgewidth": 0.3, "markersize": 9, "transform": ax.get_xaxis_transform()}
        ax.plot(at, np.full(len(at), 0.98), "|", **look)
        ax.set_ylim(top=1.1 * tree.height[-1] or 1)
    return figure


def gap_curve(study: Populations) -> Figure:
    figure, ((ax,),) = style.panels(size=(6, 3), top=0.5)
    cases = {"Along the principal components": study.gap, "Along the abundances (the paper's)": study.paper.gap}
    for index, (name, gap) in enumerate(cases.items()):
        ks, colour = np.arange(len(gap.gap)) + 1, style.colour(index)
        ax.errorbar(ks, gap.gap, gap.error, marker=style.marker(index), markersize=4, color=colour, label=name)
        ax.plot(gap.k, gap.gap[gap.k - 1], "o", markersize=13, markerfacecolor="none", color=colour)
    ax.set(xlabel="Number of groups", ylabel="Gap", xticks=ks, ymargin=0.1)
    figure.legend(loc="upper center", ncols=2, frameon=False, fontsize=9)
    return figure


def groups_by_k(study: Populations) -> Figure:
    ks, measures = _numbers_shown(study), _measures(study)
    figure, axes = style.panels(
        2 + len(measures), len(ks), size=(2.6, 1.9), top=0.75, gap=(0.12, 0.6), sharey="row", sharex="row"
    )
    for column, k in zip(axes.T, ks, strict=True):
        groups = study.paper.cuts[k].groups
        main_plane(study, column[0], groups[study.paper.shown])
        style.title(column[0], f"{k} groups")
        dendrogram(study.hierarchy.tree, groups, ax=column[1])
        for ax, (name, values) in zip(column[2:], measures.items(), strict=True):
            for group in range(1, k + 1):
                if found := density.smoothed(values[groups == group]):
                    ax.plot(found[0][0], found[1], **_line(group))
            ax.set(xlabel=name, ylabel="Density")
    _finish(figure, axes, ks[-1])
    return figure


def contours(study: Populations) -> Figure:
    ks, measures = _numbers_shown(study), _measures(study)
    age = measures.pop(AGE)
    first = "[Fe/H]" if "[Fe/H]" in study.stars else study.hierarchy.abundances.labels[0]
    measures[planes.axis_label(first)] = study.stars[first]
    figure, axes = style.panels(
        len(measures), len(ks), size=(2.6, 2.1), top=0.75, gap=(0.12, 0.15), sharey="row", sharex=True
    )
    for column, k in zip(axes.T, ks, strict=True):
        groups = study.paper.cuts[k].groups
        style.title(column[0], f"{k} groups")
        column[-1].set(xlabel=AGE)
        column[-1].locator_params("x", nbins=4)
        for ax, (name, values) in zip(column, measures.items(), strict=True):
            for group in range(1, k + 1):
                if found := density.smoothed(age[groups == group], values[groups == group], cells=64):
                    (x, y), height = found
                    ax.plot(*density.enclosing(x, y, height, 0.5).T, **_line(group))
            ax.set(ylabel=name)
    _finish(figure, axes, ks[-1])
    return figure


def all_planes(study: Populations, grouping: Stability) -> Figure:
    found, groups = study.hierarchy.abundances[study.paper.shown], grouping.groups[study.paper.shown]
    across = next((k for k, label in enumerate(found.labels) if label.startswith("[Fe")), 0)
    others = [k for k in range(len(found.labels)) if k != across] or [across]
    columns = min(4, len(others))
    figure, axes = style.panels(
        -(-len(others) // columns), columns, size=(2.1, 1.5), left=0.9, top=0.5, gap=(0.9, 0.2), sharex=True
    )
    for ax, k in zip(axes.flat, others, strict=False):
        planes.by_group(ax, found.values[:, across], found.values[:, k], groups, shrink=0.7)
        ax.set(ylabel=planes.axis_label(found.labels[k]))
        ax.locator_params(nbins=4)
    for ax in axes.flat[len(others) - columns : len(others)]:
        ax.set(xlabel=planes.axis_label(found.labels[across]))
        ax.tick_params(labelbottom=True)
    for ax in axes.flat[len(others) :]:
        ax.remove()
    _legend(figure, grouping.k)
    return figure


def _name_groups(ax: Axes, found: Stability, in_order: np.ndarray, room: float) -> None:
    """A label under each group, moved aside on a leader where it would touch another. ``room`` is in axes' widths."""
    low, high = ax.get_xlim()
    middles = np.array([np.median(np.flatnonzero(in_order == group + 1)) for group in range(found.k)])
    middles = (middles + 0.5 - low) / (high - low)
    order, packed = middles.argsort(), room * np.arange(found.k)
    # With the labels' own widths taken out, their places need only rise.
    wanted = middles[order] - packed
    rising = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) / 2
    for group, place in zip(order, rising.clip(room / 2, 1 - room / 2 - packed[-1]) + packed, strict=True):
        text = f"{group + 1}\n{found.jaccard[group]:.2f}" + "\nholds" * bool(found.stable[group])
        look: dict[str, Any] = {"color": style.colour(group), "transform": ax.transAxes, "clip_on": False}
        ax.add_line(Line2D([middles[group], place], [0, -0.05], linewidth=0.8, **look))
        ax.text(place, -0.06, text if found.k > 1 else "One group", ha="center", va="top", fontsize=8, **look)
    ax.set_xlabel("Group, and its stability" if found.k > 1 else "")
    ax.xaxis.set_label_coords(0.5, -0.2)


def _numbers_shown(study: Populations) -> list[int]:
    return [k for k in study.paper.cuts if k > 1]


def _measures(study: Populations) -> dict[str, np.ndarray]:
    stars = study.stars
    ages = {AGE: log_ages(stars)} if study.paper.ages else {}
    return ages | ({"R (kpc)": stars["R"], "|z| (kpc)": np.abs(stars["z"])} if "R" in stars else {})


def _line(group: int) -> dict[str, Any]:
    return {"color": style.colour(group - 1), "linestyle": style.DASHES[(group - 1) % len(style.DASHES)]}


def _finish(figure: Figure, axes: np.ndarray, k: int) -> None:
    for ax in axes[:, 1:].flat:
        ax.set(ylabel="")
    _legend(figure, k)


def _legend(figure: Figure, k: int) -> None:
    shown = range(1, min(k, len(style.COLOURS)) + 1)
    handles = [
        Line2D([], [], marker=style.marker(group - 1), label=f"Group {group}", **_line(group)) for group in shown
    ]
    figure.legend(handles=handles, loc="upper center", ncols=len(handles), frameon=False, fontsize=9, columnspacing=1)
