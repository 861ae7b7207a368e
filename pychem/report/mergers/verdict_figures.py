"""The figures of a verdict on one cluster."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pychem import mergers
from pychem.mergers import evidence
from pychem.mergers.probability import reliability
from pychem.mergers.verdict import LIKELY, UNLIKELY
from pychem.plot import planes, style
from pychem.report.mergers.figures import sky

KINDS = {"merger": "Mergers", "king": "King models", "collapse": "Collapses"}
LABELS = evidence.WITH_MOTIONS | evidence.SHAPE_ALONE


def cluster(verdict: mergers.Verdict) -> Figure:
    figure, ((left, right),) = style.panels(1, 2, size=(4, 4), gap=(0.9, 0))
    sky(left, verdict.stars, verdict.sample.field)
    style.title(left, f"{len(verdict.stars):,} stars")
    mocks, (x, y) = (
        _mocks(verdict),
        ("rotation_outer", "anisotropy_2") if verdict.sample.n_motions else ("ellipticity", "m2"),
    )
    groups = np.array([list(KINDS).index(kind) + 1 for kind in mocks.kind])
    planes.by_group(right, mocks.features[x], mocks.features[y], groups, ["", *KINDS.values()])
    look = {"markersize": 16, "color": "white", "mec": "black", "mew": 1.5, "zorder": 3}
    right.plot(verdict.measured[x], verdict.measured[y], "*", label="This cluster", **look)
    right.set(xlabel=LABELS[x], ylabel=LABELS[y])
    style.title(right, "Mocks of this cluster")
    planes.legend(right, loc="best")
    return figure


def features(verdict: mergers.Verdict) -> Figure:
    mocks = _mocks(verdict)
    figure, axes = style.panels(2, -(-len(mocks.features) // 2), size=(2.3, 1.9), left=0.5, top=0.5, gap=(0.3, 0.7))
    for ax, (name, values) in zip(axes.flat, mocks.features.items(), strict=False):
        edges = np.histogram_bin_edges(np.append(values, verdict.measured[name]), 30)
        _by_kind(ax, values, mocks, edges)
        ax.axvline(verdict.measured[name], color=style.INK, linewidth=2, label="This cluster")
        ax.set(xlabel=LABELS[name], yticks=[], ylabel="Mocks" * ax.get_subplotspec().is_first_col())
        ax.locator_params("x", nbins=4)
    for ax in axes.flat[len(mocks.features) :]:
        ax.remove()
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="upper center", ncols=4, frameon=False)
    return figure


def calibration(verdict: mergers.Verdict) -> Figure:
    figure, ((left, right),) = style.panels(1, 2, size=(4, 3.4), top=0.2, gap=(0.9, 0))
    mocks, chances = _mocks(verdict), np.asarray(verdict.mock_probabilities)
    _by_kind(left, chances, mocks, np.linspace(0, 1, 21))
    if verdict.probability is not None:
        left.axvline(verdict.probability, color=style.INK, linewidth=2, label="This cluster")
    left.set(xlabel="Stated probability of a merger", ylabel="Share of each kind's mocks", xlim=(0, 1))
    left.legend(fontsize=9, loc="upper center")
    curve = reliability(mocks, chances)
    right.plot([0, 1], [0, 1], "--", color=style.GREY, linewidth=1)
    right.plot(curve["stated"], curve["mergers"], "o-", color=style.BLUE)
    right.set(xlabel="Stated probability of a merger", ylabel="Share that are mergers", xlim=(0, 1), ylim=(0, 1))
    for ax in (left, right):
        ax.axvspan(UNLIKELY, LIKELY, color=style.GREY, alpha=0.12, linewidth=0, zorder=0)
    return figure


def _by_kind(ax: Any, values: np.ndarray, mocks: mergers.Mocks, edges: np.ndarray) -> None:
    for index, (kind, name) in enumerate(KINDS.items()):
        if len(own := values[mocks.kind == kind]):
            look = {"color": style.colour(index), "linestyle": style.DASHES[index], "linewidth": 1.4}
            ax.stairs(np.histogram(own, edges)[0] / len(own), edges, label=name, **look)


def _mocks(verdict: mergers.Verdict) -> mergers.Mocks:
    assert verdict.mocks
    return verdict.mocks
