"""The fiducial models on their own."""

from typing import Any

from matplotlib.figure import Figure

from pychem.plot import style, trees
from pychem.studies.histories import Histories

TIME, SFR = "Time (Gyr)", "Star formation rate (M$_\\odot$/yr)"


def line(index: int, label: object) -> dict[str, Any]:
    dashes = style.DASHES[index % len(style.DASHES)]
    return {"color": style.colour(index), "linestyle": dashes, "linewidth": 2, "label": style.literal(label)}


def star_formation(study: Histories) -> Figure:
    figure, ((ax,),) = style.panels(size=(6.5, 3.4), top=0.2)
    for index, (name, track) in enumerate(study.fiducial_tracks.items()):
        ax.plot(track.time, track.sfr, **line(index, name))
    ax.set(xlabel=TIME, ylabel=SFR, yscale="log")
    ax.legend()
    return figure


def enrichment(study: Histories) -> Figure:
    figure, (axes,) = style.panels(1, len(study.fiducials), gap=(0.2, 0), sharey=True)
    for ax, (name, track) in zip(axes, study.fiducial_tracks.items(), strict=True):
        for index, element in enumerate(study.shown):
            ax.plot(track.time, track.ratio(element), **line(index, f"[{element}/H]"))
        ax.set(xlabel=TIME)
        style.title(ax, str(name))
    axes[0].set(ylabel="[X/H]")
    axes[0].legend()
    return figure


def fiducial_planes(study: Histories) -> Figure:
    over, shape = study.reference, (2, 2) if len(study.shown) == 4 else (len(study.shown), 1)
    figure, axes = style.panels(*shape, size=(4.2, 2.4), top=0.2, gap=(0.9, 0.15), sharex=True)
    for ax, element in zip(axes.flat, study.shown, strict=True):
        for index, (name, track) in enumerate(study.fiducial_tracks.items()):
            ax.plot(track.ratio(over), track.ratio(element, over), **line(index, name))
        ax.set(xlabel=f"[{over}/H]" if ax in axes[-1] else "", ylabel=f"[{element}/{over}]")
    axes[0, 0].legend()
    return figure


def fiducial_trees(study: Histories) -> Figure:
    figure, axes = style.panels(len(study.fiducials), 1, size=(9, 2.4), left=0.2, right=0.7, bottom=0.2, gap=(0, 0.45))
    for ax, (name, tree) in zip(axes.flat, study.fiducial_trees.items(), strict=True):
        trees.tree(tree, study.tree_ages, label="Age (Gyr)", ax=ax)
        style.title(ax, name)
    return figure


def joint_tree(study: Histories) -> Figure:
    figure, ((ax,),) = style.panels(size=(9.5, 4), left=0.2, bottom=0.2)
    trees.tree(study.joint_tree, study.joint_origins, ax=ax)
    style.title(ax, f"P = {study.joint_tree.purity(study.joint_origins):.3f}")
    return figure
