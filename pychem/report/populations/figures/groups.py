"""The groups, and how they differ in what they were not clustered on."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pychem.plot import density, planes, style
from pychem.plot.dendrograms import dendrogram
from pychem.populations.ages import log_ages
from pychem.report.populations.figures.structure import main_plane
from pychem.studies.populations import Populations

AGE = "log$_{10}$ age (Gyr)"


def hierarchy(study: Populations) -> Figure:
    figure, ((ax,),) = style.panels(size=(9, 3.8), top=0.2, bottom=0.85)
    tree, groups = study.hierarchy.tree, study.groups
    dendrogram(tree, groups, ax=ax)
    in_order = groups[tree.order - 1]
    holds = study.stability[study.k]
    names = [
        f"{group + 1}\n{holds.jaccard[group]:.2f}" + "\nholds" * bool(holds.stable[group]) for group in range(study.k)
    ]
    ax.set_xticks([np.flatnonzero(in_order == group).mean() for group in range(1, study.k + 1)], names)
    ax.set(xlabel="Group, and its stability")
    ax.tick_params(axis="x", labelsize=8)
    for group in np.flatnonzero(~holds.stable) + 1:
        ax.axvspan(*(np.flatnonzero(in_order == group)[[0, -1]] + [0, 1]), color="#EEEEEE", linewidth=0, zorder=0)
    if study.disputed is not None and study.disputed.any():
        at = np.flatnonzero(study.disputed[tree.order - 1]) + 0.5
        look = {"color": style.INK, "markeredgewidth": 0.3, "markersize": 9, "transform": ax.get_xaxis_transform()}
        ax.plot(at, np.full(len(at), 0.98), "|", **look)
        ax.set_ylim(top=1.1 * tree.height[-1] or 1)
    return figure


def gap_curve(study: Populations) -> Figure:
    figure, ((ax,),) = style.panels(size=(6, 3), top=0.2)
    ks = np.arange(len(study.gap.gap)) + 1
    ax.errorbar(ks, study.gap.gap, study.gap.error, marker="o", markersize=4, color=style.BLUE, capsize=3)
    ax.axvline(study.gap.k, color=style.INK, linestyle="--", linewidth=1)
    ax.set(xlabel="Groups", ylabel="Gap", xticks=ks)
    return figure


def groups_by_k(study: Populations) -> Figure:
    ks, measures = _numbers_shown(study), _measures(study)
    figure, axes = style.panels(
        2 + len(measures), len(ks), size=(2.6, 1.9), top=0.75, gap=(0.12, 0.6), sharey="row", sharex="row"
    )
    for column, k in zip(axes.T, ks, strict=True):
        groups = study.cut(k)
        main_plane(study, column[0], groups)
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
    measures[first] = study.stars[first]
    figure, axes = style.panels(
        len(measures), len(ks), size=(2.6, 2.1), top=0.75, gap=(0.12, 0.15), sharey="row", sharex=True
    )
    for column, k in zip(axes.T, ks, strict=True):
        groups = study.cut(k)
        style.title(column[0], f"{k} groups")
        column[-1].set(xlabel=AGE)
        for ax, (name, values) in zip(column, measures.items(), strict=True):
            for group in range(1, k + 1):
                if found := density.smoothed(age[groups == group], values[groups == group], cells=64):
                    (x, y), height = found
                    ax.plot(*density.enclosing(x, y, height, 0.5).T, **_line(group))
            ax.set(ylabel=name)
    _finish(figure, axes, ks[-1])
    return figure


def all_planes(study: Populations) -> Figure:
    found, groups = study.hierarchy.abundances, study.groups
    across = next((k for k, label in enumerate(found.labels) if label.startswith("[Fe")), 0)
    others = [k for k in range(len(found.labels)) if k != across] or [across]
    columns = min(4, len(others))
    figure, axes = style.panels(
        -(-len(others) // columns), columns, size=(2.1, 1.5), top=0.5, gap=(0.75, 0.12), sharex=True
    )
    for ax, k in zip(axes.flat, others, strict=False):
        planes.by_group(ax, found.values[:, across], found.values[:, k], groups, shrink=0.7)
        ax.set(ylabel=found.labels[k])
        ax.locator_params(nbins=4)
    for ax in axes.flat[len(others) - columns : len(others)]:
        ax.set(xlabel=found.labels[across])
        ax.tick_params(labelbottom=True)
    for ax in axes.flat[len(others) :]:
        ax.remove()
    _legend(figure, study.k)
    return figure


def _numbers_shown(study: Populations) -> list[int]:
    return [k for k in study.stability if k > 1]


def _measures(study: Populations) -> dict[str, np.ndarray]:
    stars = study.stars
    ages = {AGE: log_ages(stars)} if study.ages else {}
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
