"""The posterior, two parameters at a time."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pychem.inference import Fit
from pychem.inference.estimates import all_values
from pychem.inference.stock import is_minor
from pychem.plot import density, style

MOST_SHOWN, BINS = 7, 36
LABELS = {
    "nu": r"log $\nu$ (yr$^{-1}$)",
    "eta": r"log $\eta$",
    "inflow_time": r"log $\tau_\mathrm{in}$ (Gyr)",
    "end_time": "End time (Gyr)",
    "start_age": "Start age (Gyr)",
    "scale_ia": "Type Ia factor",
    "share": "Share",
    "Fe_cc": r"$y_\mathrm{Fe}^\mathrm{CC}$ ($10^{-3}$)",
    "Fe_ia": r"$y_\mathrm{Fe}^\mathrm{Ia}$ ($10^{-3}$)",
}


def corner(fit: Fit) -> Figure:
    """Histories are drawn over one another. Each element's own parameters are shown only if there is no other."""
    found = all_values(fit.best.likelihood, fit.draws.reshape(-1, fit.draws.shape[2]))
    every = [name for name in dict.fromkeys(name for _, name in found) if name != "end_age"] or ["end_age"]
    names = ([name for name in every if not is_minor(name)] or every)[:MOST_SHOWN]
    histories = np.array(
        [
            [_as_shown(name, found.get((k + 1, name), found.get((0, name)))) for name in names]
            for k in range(len(fit.names))
        ]
    )
    ranges = np.percentile(histories, [0.3, 99.7], axis=2)
    low, high = ranges[0].min(axis=0), ranges[1].max(axis=0) + 1e-12
    limits = np.column_stack([low, high]) + np.outer(high - low, [-0.05, 0.05])

    size, margin, gap = max(1.3, 3.5 / len(names)), 0.9, 0.06
    figure, (whole,) = style.panels(
        size=(len(names) * (size + gap),) * 2, left=margin, bottom=margin, top=0.15, right=0.15
    )
    grid = whole[0].get_subplotspec().subgridspec(len(names), len(names), wspace=gap / size, hspace=gap / size)
    whole[0].remove()
    for row, column in zip(*np.tril_indices(len(names)), strict=True):
        ax = figure.add_subplot(grid[row, column], xlim=limits[column])
        for k, samples in enumerate(histories):
            if row == column:
                counts, edges = np.histogram(samples[row], BINS, _span(samples[row]))
                ax.stairs(counts / counts.max(), edges, color=style.colour(k), label=style.literal(fit.names[k]))
            else:
                _contours(ax, samples[column], samples[row], style.colour(k))
        ax.set_ylim((0, 1.08) if row == column else limits[row])
        _label(ax.xaxis, names[column] if row == len(names) - 1 else None)
        _label(ax.yaxis, names[row] if row and not column else None)
    if len(histories) > 1:
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="upper right", title="History", frameon=False)
    return figure


def _as_shown(name: str, values: Any) -> np.ndarray:
    return (
        np.log10(values)
        if LABELS.get(name, "").startswith("log")
        else values * (1e3 if name in ("Fe_cc", "Fe_ia") else 1)
    )


def _span(values: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(values, [0.1, 99.9])
    return low, high + 1e-12


def _contours(ax: Any, x: np.ndarray, y: np.ndarray, colour: str) -> None:
    # The trend is taken out first, or the smoothing would hide how thin a degeneracy is.
    slope = np.cov(x, y)[0, 1] / (x.var() + 1e-300)
    if found := density.smoothed(x, y - slope * x, cells=48):
        for share, width in ((0.95, 0.7), (0.68, 1.4)):
            across, up = density.enclosing(found[0][0], found[0][1], found[1], share).T
            ax.plot(across, up + slope * across, color=colour, linewidth=width)


def _label(axis: Any, name: str | None) -> None:
    if name is None:
        axis.set_ticks([])
        return
    axis.set_major_locator(MaxNLocator(3, prune="both", min_n_ticks=2))
    axis.set_tick_params(labelsize=8, labelrotation=45 if axis.axis_name == "x" else 0)
    axis.set_label_text(LABELS.get(name, name), fontsize=9)
    axis.set_label_coords(*((0.5, -0.4) if axis.axis_name == "x" else (-0.48, 0.5)))
