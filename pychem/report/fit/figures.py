"""The fitted histories over the stars."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pychem.inference import Fit
from pychem.inference.observations import AGE
from pychem.plot import planes, style

PALE_TRACKS, REPLICAS, MOST_REPLICA_STARS = 24, 100, 1_000_000
#: A track is drawn from where this share of its stars has formed.
FIRST_STARS = 1e-3


def replicas_of(fit: Fit) -> np.ndarray:
    """By (replica, star, label)."""
    likelihood = fit.best.likelihood
    draws = _spaced(fit, int(np.clip(MOST_REPLICA_STARS // len(likelihood.data), 10, REPLICAS)))
    return likelihood.simulate(draws, rng=0).values.reshape(len(draws), *likelihood.data.values.shape)


def tracks(fit: Fit) -> Figure:
    likelihood, data = fit.best.likelihood, fit.best.likelihood.data
    figure, axes = _grid(len(data.labels) - 1)
    rows = likelihood.parameters.by_history(np.vstack([fit.best.values, _spaced(fit, PALE_TRACKS)]))
    places, weights, _ = likelihood.curves(rows.reshape(-1, rows.shape[2]))
    places = np.where((weights.cumsum(axis=1) > FIRST_STARS)[..., np.newaxis], places.swapaxes(1, 2), np.nan)
    lines = _as_shown(data.labels, places).reshape(len(rows), likelihood.k, *places.shape[1:])
    shown, stray = _as_shown(data.labels, data.values), fit.best.outlier > 0.5
    for label, ax in enumerate(axes, 1):
        x, y, limit = shown[:, 0], shown[:, label], data.limits[:, label]
        _stars(ax, fit, x, y, ~stray & ~limit)
        size = planes.dot_size(len(x))
        ax.plot(x[stray & ~limit], y[stray & ~limit], "x", color=style.GREY, markersize=size, markeredgewidth=0.7)
        ax.plot(x[limit], y[limit], "v", color=style.GREY, markersize=size, markerfacecolor="none")
        ax.set(xlim=_range(x), ylim=_range(y), xlabel="[Fe/H]", ylabel=_name(data.labels[label]))
        for history in range(likelihood.k):
            colour = style.colour(history) if likelihood.k > 1 else style.VERMILION
            style.lines(ax, lines[1:, history][..., [0, label]], color=colour, alpha=0.35, linewidth=0.5, zorder=3)
            ax.plot(*lines[0, history][:, [0, label]].T, color=style.INK, linewidth=1.3, zorder=4)
        known = ~np.isnan(y)
        errors = np.median(data.errors[known], axis=0) if known.any() else np.zeros(len(data.labels))
        up = errors[label] * (np.log(10) * np.nanmedian(y) if data.labels[label] == AGE else 1)
        limits = zip((ax.get_xlim(), ax.get_ylim()), (errors[0], up), strict=True)
        corner = [low + 0.05 * (high - low) + error for (low, high), error in limits]
        ax.errorbar(*corner, xerr=errors[0], yerr=up, color=style.INK, linewidth=0.8)
    if likelihood.k > 1:
        planes.legend(figure, *axes[0].get_legend_handles_labels(), loc="upper center", ncols=min(likelihood.k, 6))
    return figure


def distributions(fit: Fit, replicas: np.ndarray) -> Figure:
    data = fit.best.likelihood.data
    columns = [0, *[len(data.labels) - 1] * (AGE in data.labels)]
    figure, axes = _grid(len(columns))
    for ax, label in zip(axes, columns, strict=True):
        real, drawn = (_as_shown(data.labels, each)[..., label] for each in (data.measured, replicas))
        n_bins = int(np.clip(math.sqrt((~np.isnan(real)).sum()) * 1.2, 8, 60))
        edges = np.linspace(*_range(real), n_bins + 1)
        low, middle, high = np.percentile([np.histogram(each, edges)[0] for each in drawn], [5, 50, 95], axis=0)
        ax.stairs(high, edges, baseline=low, fill=True, color=style.VERMILION, alpha=0.25, linewidth=0)
        ax.stairs(middle, edges, color=style.VERMILION, label="Model")
        ax.stairs(np.histogram(real, edges)[0], edges, color=style.INK, linewidth=1.3, label="Stars")
        ax.set(xlabel=_name(data.labels[label]), ylabel="Stars in each bin", ylim=(0, None))
    axes[0].legend(fontsize=9, loc="upper left", frameon=False)
    return figure


def residuals(fit: Fit) -> Figure:
    data, left = fit.best.likelihood.data, fit.best.residuals
    figure, axes = _grid(len(data.labels) - 1, height=1.9)
    for label, ax in enumerate(axes, 1):
        x, y = data.measured[:, 0], left[:, label]
        _stars(ax, fit, x, y, np.ones(len(x), bool))
        ax.axhline(0, color=style.INK, linewidth=0.8, zorder=3)
        known = np.flatnonzero(~np.isnan(x + y))
        if n_parts := min(len(known) // 10, 8):
            parts = np.array_split(known[np.argsort(x[known])], n_parts)
            across, up, error = np.array(
                [(np.median(x[k]), np.median(y[k]), 1.25 * y[k].std() / len(k) ** 0.5) for k in parts]
            ).T
            ax.errorbar(across, up, error, fmt="s", color=style.INK, markersize=3, linewidth=1, zorder=4)
        reach = max(map(abs, _range(y)))
        ax.set(xlim=_range(x), ylim=(-reach, reach), xlabel="[Fe/H]", ylabel=f"Δ {data.labels[label]} (dex)")
    return figure


def _grid(count: int, height: float = 2.7) -> tuple[Figure, list[Any]]:
    columns = count if count <= 3 else 2 if count == 4 else 3 if count <= 9 else 4
    figure, axes = style.panels(
        math.ceil(count / columns), columns, size=(3.6, height), gap=(0.9, 0.7), left=0.9, top=0.55
    )
    for ax in axes.flat[count:]:
        ax.remove()
    return figure, list(axes.flat[:count])


def _stars(ax: Any, fit: Fit, x: np.ndarray, y: np.ndarray, shown: np.ndarray) -> None:
    history, several = fit.best.membership.argmax(axis=1), len(fit.names) > 1
    for k, name in enumerate(fit.names):
        own = shown & (history == k)
        ax.plot(
            x[own],
            y[own],
            style.marker(k) if len(x) < 5000 else ".",
            color=style.colour(k),
            markersize=0.8 * planes.dot_size(len(x)),
            markeredgewidth=0,
            alpha=0.7 if len(x) < 2000 else 0.4,
            label=style.literal(f"History {name}" if several and fit.best.likelihood.groups is None else name),
        )


def _spaced(fit: Fit, count: int) -> np.ndarray:
    flat = fit.draws.reshape(-1, fit.draws.shape[2])
    return flat[np.linspace(0, len(flat) - 1, count).astype(int)]


def _as_shown(labels: tuple[str, ...], values: np.ndarray) -> np.ndarray:
    """Along the last axis: every element over iron, and ages in Gyr."""
    shown = values - np.where([k > 0 and label.endswith("/H]") for k, label in enumerate(labels)], values[..., :1], 0)
    if AGE in labels:
        shown[..., -1] = 10 ** shown[..., -1].clip(-9, 9)
    return shown


def _name(label: str) -> str:
    return "Age (Gyr)" if label == AGE else label if label.startswith("[Fe") else label.replace("/H]", "/Fe]")


def _range(values: np.ndarray) -> tuple[float, float]:
    """All but the wildest values, with a margin."""
    low, high = np.nanpercentile(values, [0.2, 99.8]) if not np.isnan(values).all() else (0, 0)
    margin = 0.08 * (high - low) + 0.02
    return low - margin, high + margin
