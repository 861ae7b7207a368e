"""Results over the whole grid."""

import numpy as np
from matplotlib.figure import Figure

from pychem.plot import style
from pychem.studies.histories import THRESHOLDS, Histories

MOST_POINTS = 3000


def purities(study: Histories) -> Figure:
    figure, (axes,) = style.panels(1, len(study.errors), size=(3.3, 3), gap=(0.15, 0), sharey=True)
    threshold, separated = THRESHOLDS[0], study.separated()
    for ax, (error, rows) in zip(axes, study.purity.groupby("error"), strict=True):
        for index, name in enumerate(study.fiducials):
            above = separated.loc[(name, error), threshold]
            # Bins close on the right, as the threshold does.
            counts, edges = np.histogram(rows["purity"][rows["fiducial"] == name] - 1e-9, 20, (0.5 - 2e-9, 1))
            label = f"{style.literal(name)}: {len(study.grid) - above} | {above}"
            ax.stairs(
                counts,
                edges,
                color=style.colour(index),
                fill=not index,
                alpha=1 if index else 0.45,
                lw=2,
                label=label,
            )
        ax.axvline(threshold, color=style.INK, linestyle="--", linewidth=1)
        ax.legend(loc="upper left", title=f"P ≤ {threshold} | P > {threshold}", fontsize=9)
        ax.set(xlabel="Purity P")
        style.title(ax, f"Error {error:g} dex")
    axes[0].set(ylabel="Trees")
    return figure


def shapley_values(study: Histories, threshold: float = THRESHOLDS[0]) -> Figure:
    size = (7.5, 0.42 * len(study.grid.axes) + 0.2)
    figure, axes = style.panels(len(study.fiducials), 1, size=size, left=1.8, right=0.7, gap=(0, 0.5), sharex=True)
    # A fixed shuffle spreads each row's points and keeps any one level from covering the others.
    order = np.random.default_rng(0).permutation(len(study.grid))[:MOST_POINTS]
    spread = np.linspace(-0.32, 0.32, len(order))
    shape = study.grid.shape
    levels = np.indices(shape).reshape(len(shape), -1).T / np.maximum(np.subtract(shape, 1), 1)
    for ax, name in zip(axes.flat, study.fiducials, strict=True):
        importance = study.importance[name, threshold]
        ranking = importance.ranking
        columns = importance.shapley.columns.get_indexer(ranking.index)
        values, shade = importance.shapley.to_numpy()[order][:, columns], levels[order][:, columns]
        rows = np.arange(len(columns)) + spread[:, np.newaxis]
        points = ax.scatter(values, rows, c=shade, s=5, cmap=style.SCALE, vmin=0, vmax=1, linewidths=0)
        ax.axvline(0, color=style.GREY, linewidth=0.8)
        ax.set_yticks(range(len(ranking)), [f"{parameter}  {mean:.3f}" for parameter, mean in ranking.items()])
        ax.invert_yaxis()
        style.title(ax, f"{name}, P > {threshold} (test accuracy {importance.accuracy:.2f})")
    axes[-1, 0].set(xlabel="Shapley value: change in the chance that the tree separates")
    bar = figure.colorbar(points, ax=axes, fraction=0.03, pad=0.02)
    bar.set_ticks([0, 1], labels=["lowest\nvalue", "highest\nvalue"])
    return figure


def trees_against_mixtures(study: Histories) -> Figure:
    figure, axes = style.panels(
        len(study.fiducials), len(study.errors), size=(3, 2.6), gap=(0.2, 0.45), sharex=True, sharey=True
    )
    samples = study.purity.groupby(["fiducial", "error"], sort=False)
    for index, (ax, ((name, error), rows)) in enumerate(zip(axes.flat, samples, strict=True)):
        rows = rows.iloc[:: 1 + len(rows) // MOST_POINTS]
        colour = style.colour(index // len(study.errors))
        ax.plot(rows["mixture_purity"], rows["purity"], ".", color=colour, alpha=0.35, markeredgewidth=0)
        ax.plot([0.5, 1], [0.5, 1], color=style.INK, linewidth=0.8)
        ax.set(
            xlabel="Mixture's purity" if ax in axes[-1] else "",
            ylabel="Tree's purity" if ax in axes[:, 0] else "",
        )
        style.title(ax, f"{name}, {error:g} dex")
    return figure
