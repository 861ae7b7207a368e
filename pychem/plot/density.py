"""Smoothed densities, and the lines that enclose a share of them."""

import numpy as np
from contourpy import contour_generator


def smoothed(*columns: np.ndarray, cells: int = 128) -> tuple[list[np.ndarray], np.ndarray] | None:
    """A binned kernel estimate with Scott's bandwidth: the grid's axes and the density. None for too few stars."""
    points = np.column_stack(columns)
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) < 5 or not np.ptp(points, axis=0).all():
        return None
    low, high = np.quantile(points, [0.002, 0.998], axis=0)
    width = np.clip(points, low, high).std(axis=0) * len(points) ** (-1 / (4 + len(columns))) + 1e-9
    counts, edges = np.histogramdd(
        points, cells, list(zip(low - 3 * width, high + 3 * width, strict=True)), density=True
    )
    centres = [(edge[1:] + edge[:-1]) / 2 for edge in edges]
    for axis, (places, sigma) in enumerate(zip(centres, width, strict=True)):
        weights = np.exp(-0.5 * (np.subtract.outer(places, places) / sigma) ** 2)
        counts = (counts.swapaxes(axis, -1) @ (weights / weights[cells // 2].sum())).swapaxes(axis, -1)
    return centres, counts.T


def enclosing(x: np.ndarray, y: np.ndarray, density: np.ndarray, share: float) -> np.ndarray:
    """The points of the contour around this share of the whole; NaN separates its loops."""
    ranked = np.sort(density, axis=None)
    level = ranked[np.searchsorted(ranked.cumsum(), (1 - share) * ranked.sum())]
    line = contour_generator(x, y, density, line_type="ChunkCombinedNan").lines(level)[0][0]
    return np.empty((0, 2)) if line is None else np.asarray(line)
