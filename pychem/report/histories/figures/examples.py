"""A few grid models, one by one, beside each fiducial."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, NullLocator

from pychem import gce
from pychem.plot import style, trees
from pychem.plot.density import enclosing
from pychem.report.histories.figures.fiducials import SFR, TIME
from pychem.studies.histories import THRESHOLDS, Histories
from pychem.studies.mixing import Example

SEPARATED, MIXED = "#EDF5FB", "#FFF4D6"
GRID_MODEL = "#444444"


def example_trees(study: Histories) -> Figure:
    figure, axes = _grid(study, 1, size=(2.3, 4), left=0.2, gap=(0.08, 0.55), sharex=True, sharey=True)
    for (ax,), colour, example, _ in _each(study, axes):
        position = trees.rectangular_branches(ax, example.tree.root_at_bifurcation())
        trees.ring(ax, *position[study.n_tips])
        _by_origin(ax, position[: study.n_tips, 0], position[: study.n_tips, 1], example, colour)
    # A few metal-poor stars lie ten times as far out as the rest.
    axes[0, 0].set_xscale("asinh", linear_width=0.8)
    axes[0, 0].set_xticks([0, 0.5, 1, 2, 5, 10], ["0", "0.5", "1", "2", "5", "10"])
    axes[0, 0].minorticks_off()
    _label(axes, "Path length (dex)", [""] * len(axes))
    _legend(
        figure,
        study,
        Line2D([], [], linestyle="", marker="o", mfc="none", mec=style.INK, label="bifurcation"),
    )
    return figure


def example_paths(study: Histories) -> Figure:
    figure, axes = _grid(study, 1, size=(2.15, 2), gap=(0.1, 0.55), sharex=True, sharey=True)
    for (ax,), colour, example, _ in _each(study, axes):
        path, side = example.tree.path_lengths(), example.tree.bipartition().side
        # Each branch is coloured as the origin that is commoner on it than on the other.
        if example.from_fiducial[side].mean() < example.from_fiducial[~side].mean():
            side = ~side
        _by_origin(ax, example.age, path, example, colour, side)
    axes[0, 0].set(yscale="log")
    axes[0, 0].yaxis.set_minor_locator(NullLocator())
    axes[0, 0].yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes[0, 0].yaxis.set_major_formatter("{x:g}")
    _label(axes, "Age (Gyr)", ["Path length (dex)"] * len(axes))
    _legend(figure, study, suffix="'s branch")
    return figure


def example_planes(study: Histories) -> Figure:
    figure, axes = _planes(study)
    for column, colour, _, tracks in _each(study, axes):
        for ax, element in zip(column, study.shown, strict=True):
            for track, ink, marker in zip(tracks, (colour, GRID_MODEL), "o^", strict=True):
                iron, ratio = track.ratio(study.reference), track.ratio(element, study.reference)
                iron, ratio = iron[np.isfinite(ratio)], ratio[np.isfinite(ratio)]
                ax.plot(iron, ratio, marker, color=ink, markersize=2.5, markeredgewidth=0)
                if study.sigma and len(iron):
                    ax.plot(*_contour(iron, ratio, study.sigma).T, color=ink, linewidth=0.8)
    _legend(figure, study)
    return figure


def example_mixtures(study: Histories) -> Figure:
    figure, axes = _planes(study)
    elements = study.fiducial_tracks.elements
    for column, colour, example, _ in _each(study, axes, with_mixture=True):
        iron, ringed = (
            example.abundances[:, elements.index(study.reference)],
            example.mixture_group == (example.mixture_group.mean() < 0.5),
        )
        for ax, element in zip(column, study.shown, strict=True):
            ratio = example.abundances[:, elements.index(element)] - iron
            _by_origin(ax, iron, ratio, example, colour)
            ax.plot(iron[ringed], ratio[ringed], "o", markersize=6.5, mfc="none", mec="black", markeredgewidth=0.5)
    _legend(
        figure,
        study,
        Line2D([], [], linestyle="", marker="o", mfc="none", mec="black", label="smaller mixture group"),
    )
    return figure


def example_budgets(study: Histories) -> Figure:
    figure, ((rate,), (mass,)) = style.panels(2, 1, size=(7, 2.8), top=0.2, right=1.7, gap=(0, 0.15), sharex=True)
    looks: list[tuple[Any, gce.Track, dict[str, Any]]] = [
        (name, track, {"color": style.colour(index), "linewidth": 3})
        for index, (name, track) in enumerate(study.fiducial_tracks.items())
    ]
    for name, dashes in zip(study.example_tracks, style.DASHES, strict=False):
        looks.append((name, study.example_tracks[name], {"color": style.INK, "linewidth": 1.2, "linestyle": dashes}))
    for name, track, look in looks:
        rate.plot(track.time, track.sfr, label=style.literal(name), **look)
        mass.plot(track.time, track.stellar_mass + track.remnant_mass, **look)
    rate.set(ylabel=SFR, yscale="log")
    mass.set(xlabel=TIME, ylabel="Stars and remnants (M$_\\odot$)", yscale="log")
    rate.legend(loc="upper left", bbox_to_anchor=(1.01, 1), handlelength=3.5, frameon=False)
    return figure


def _grid(study: Histories, rows_each: int, **options: Any) -> tuple[Figure, np.ndarray]:
    return style.panels(rows_each * len(study.fiducials), len(study.example_tracks), top=0.95, **options)


def _planes(study: Histories) -> tuple[Figure, np.ndarray]:
    figure, axes = _grid(study, len(study.shown), size=(2.15, 1.35), gap=(0.08, 0.17), sharex=True, sharey="row")
    height = figure.get_figheight()
    for row, line in enumerate(axes):  # Close up each fiducial's rows, to make room for the next one's titles.
        for ax in line:
            ax.set_position(ax.get_position().translated(0, 0.11 * (row % len(study.shown)) / height))
            ax.locator_params(nbins=4)
            ax.margins(y=0.12)
    _label(
        axes,
        f"[{study.reference}/H]",
        [f"[{element}/{study.reference}]" for element in study.shown] * len(study.fiducials),
    )
    return figure, axes


def _each(
    study: Histories, axes: np.ndarray, with_mixture: bool = False
) -> Iterator[tuple[np.ndarray, str, Example, tuple[gce.Track, gce.Track]]]:
    """Title and tint each example's axes. Yields them with the fiducial's colour, the example and its tracks."""
    for index, (fiducial, block) in enumerate(zip(study.fiducials, np.split(axes, len(study.fiducials)), strict=True)):
        for model, column in zip(study.example_tracks, block.T, strict=True):
            example = study.examples[fiducial, model]
            score = f"P = {example.purity:.2f}" + f", mixture {example.mixture_purity:.2f}" * with_mixture
            style.title(column[0], f"{fiducial} + {model}\n{score}")
            for ax in column:
                ax.set_facecolor(SEPARATED if example.purity > THRESHOLDS[0] else MIXED)
            yield (
                column,
                style.colour(index),
                example,
                (study.fiducial_tracks[fiducial], study.example_tracks[model]),
            )


def _by_origin(
    ax: Any, x: np.ndarray, y: np.ndarray, example: Example, colour: str, own: np.ndarray | None = None
) -> None:
    own = example.from_fiducial if own is None else own
    ax.plot(x[own], y[own], "o", color=colour, markersize=3.5, markeredgewidth=0)
    ax.plot(x[~own], y[~own], "^", color=GRID_MODEL, markersize=3.8, markeredgewidth=0)


def _contour(iron: np.ndarray, ratio: np.ndarray, sigma: float, share: float = 0.68) -> np.ndarray:
    """The line around this share of the stars once each [X/H] has noise; NaN separates its loops."""
    # In ([Fe/H], [X/H]) the two errors are independent, so the density is one matrix product.
    x, y = (np.linspace(each.min() - 4 * sigma, each.max() + 4 * sigma, 120) for each in (iron, ratio + iron))
    across, up = (
        np.exp(-0.5 * ((at[:, np.newaxis] - each) / sigma) ** 2) for at, each in ((x, iron), (y, ratio + iron))
    )
    line = enclosing(x, y, up @ across.T, share)
    return np.column_stack([line[:, 0], line[:, 1] - line[:, 0]])


def _label(axes: np.ndarray, x: str, ys: list[str]) -> None:
    for ax in axes[-1]:
        ax.set_xlabel(x)
    for ax, y in zip(axes[:, 0], ys, strict=True):
        ax.set_ylabel(y)


def _legend(figure: Figure, study: Histories, *extra: Line2D, suffix: str = "") -> None:
    origins = [(name, style.colour(index), "o") for index, name in enumerate(study.fiducials)]
    handles = [
        *(
            Line2D([], [], linestyle="", marker=marker, color=colour, label=style.literal(name) + suffix)
            for name, colour, marker in [*origins, ("grid model", GRID_MODEL, "^")]
        ),
        *extra,
        Patch(facecolor=SEPARATED, edgecolor=style.GREY, label=f"P > {THRESHOLDS[0]}"),
        Patch(facecolor=MIXED, edgecolor=style.GREY, label=f"P ≤ {THRESHOLDS[0]}"),
    ]
    figure.legend(handles=handles, loc="upper center", ncols=len(handles), frameon=False)
