"""The figures of the mergers study."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pychem import mergers
from pychem.mergers.features import fields_of_view
from pychem.mergers.mocks import project
from pychem.plot import planes, style
from pychem.studies.mergers import PAPER, Mergers

NAMES = {"c50": "C5.0", "knn": "kNN", "svm": "SVM"}
SPLITS = {"snapshot": "Random halves, as in the paper", "run": "On a run that it has not seen"}
ELLIPTICITY = "Ellipticity from second moments"


def errors(study: Mergers) -> Figure:
    figure, (axes,) = style.panels(1, 2, size=(4.6, 3.2), top=0.75, bottom=0.4, gap=(0.2, 0), sharey=True)
    means = study.to_pandas().query("not drop_pc1").set_index(["split", "features", "classifier"])["mean"].sort_index()
    at = np.arange(len(NAMES))
    for ax, (split, title) in zip(axes, SPLITS.items(), strict=True):
        for index, (features, label) in enumerate(
            {"deciles": "The paper's deciles", "ellipticity": "Ellipticity"}.items()
        ):
            bars = ax.bar(
                at + 0.38 * index - 0.19, means[split, features], 0.36, color=style.colour(1 - index), label=label
            )
            ax.bar_label(bars, fmt="%.3f", fontsize=9, padding=3, bbox={"color": "white", "pad": 0.5})
        ax.axhline(study.guessing, color=style.INK, linestyle="--", linewidth=1, label="Always the commoner answer")
        ax.set_xticks(at, NAMES.values())
        style.title(ax, title)
    axes[0].plot(at - 0.43, list(PAPER[False].values()), "D", color="white", mec=style.INK, label="The paper's result")
    axes[0].set(ylabel="Share of wrong answers")
    axes[0].margins(y=0.1)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="upper center", ncols=4, frameon=False)
    return figure


def snapshots(study: Mergers) -> Figure:
    # The paper's own pair, which look most alike, or else the first of each kind.
    preferred = sorted(study.simulations, key=lambda each: each.name not in ("64kW08", "32kmerge7+7"))
    shown = [next(each for each in preferred if each.is_merger == kind) for kind in (False, True)]
    figure, axes = style.panels(2, 2, size=(3.6, 3.6), gap=(0.2, 0.4), sharex=True, sharey=True)
    generator = np.random.default_rng(0)
    for column, simulation in zip(axes.T, shown, strict=True):
        ends = (each.positions for each in simulation.particles([0, -1]))
        for ax, positions, time in zip(column, ends, simulation.times[[0, -1]], strict=True):
            sky(ax, fields_of_view(project(positions, generator))[0], 2)
            style.title(ax, simulation.name + f", t = {time:g}" * (not np.isnan(time)))
            ax.label_outer()
    return figure


def components(study: Mergers) -> Figure:
    scores, mocks = study.components.x, study.mocks
    figure, axes = style.panels(min(2, scores.shape[1] // 2) or 1, 1, size=(9, 3.6), top=0.9, gap=(0, 0.6))
    for first, ax in zip((0, 2), axes.flat, strict=False):
        second = min(first + 1, scores.shape[1] - 1)
        _by_kind(ax, scores[:, first], scores[:, second], mocks)
        ax.set(xlabel=f"PC{first + 1}", ylabel=f"PC{second + 1}")
    places = {each.name: scores[mocks.run == each.name, 0].mean() for each in study.simulations}
    # Names are spread out to stay legible, each joined to its run's mean.
    for slot, name in zip(np.linspace(0.02, 0.93, len(places)), sorted(places, key=places.__getitem__), strict=True):
        line = {"arrowstyle": "-", "color": style.GREY, "linewidth": 0.6, "relpos": (0, 0)}
        where = {"xycoords": ("data", "axes fraction"), "textcoords": "axes fraction"}
        axes[0, 0].annotate(
            style.literal(name), (places[name], 0.96), (slot, 1.05), rotation=30, fontsize=8, arrowprops=line, **where
        )
    planes.legend(axes[0, 0], loc="lower right")
    return figure


def ellipticities(study: Mergers) -> Figure:
    names, mocks = [each.name for each in study.simulations], study.mocks
    figure, ((ax,),) = style.panels(size=(8, 0.26 * len(names) + 0.3), left=1.5, top=0.2)
    rows = np.array([names.index(run) for run in mocks.run]) + np.resize(np.linspace(-0.3, 0.3, 7), len(mocks.run))
    _by_kind(ax, mocks.features["ellipticity"][:, -1], rows, mocks)
    ax.set_yticks(range(len(names)), map(style.literal, names))
    ax.set(xlabel=ELLIPTICITY)
    ax.invert_yaxis()
    planes.legend(ax, loc="lower right")
    return figure


def sky(ax: Any, stars: np.ndarray, reach: float) -> None:
    look = {"color": style.INK, "markersize": planes.dot_size(len(stars)), "markeredgewidth": 0, "alpha": 0.6}
    ax.plot(*stars.T, ".", **look)
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), xlabel="x (half-number radii)", ylabel="y (half-number radii)")
    ax.locator_params(nbins=4, prune="both")


def _by_kind(ax: Any, x: np.ndarray, y: np.ndarray, mocks: mergers.Mocks) -> None:
    planes.by_group(ax, x, y, 2 - mocks.is_merger, ["", "Merger", "Monolithic"])
