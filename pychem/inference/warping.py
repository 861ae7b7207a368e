"""Coordinates in which a lopsided posterior is nearly normal.

A scatter that may be zero has a narrow peak and a long shelf. Ten such shelves would defeat any ellipsoid, but each
is all but independent of the other parameters, so a scan along its axis shows how to straighten it.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from pychem.inference.climbing import Climb

KNOTS = np.linspace(-3.5, 3.5, 29)
SPACING = KNOTS[1] - KNOTS[0]
#: A parameter is scanned if holding the others leaves it this share of its variance.
INDEPENDENT = 0.25
SCAN = 31


class Warp:
    """A smooth, rising map of each coordinate to its deviate: quadratic between the knots, and straight beyond."""

    def __init__(self, peak: Climb, density: Callable[[np.ndarray], np.ndarray]) -> None:
        widths = peak.information.diagonal() ** -0.5
        quantiles = peak.deviates + np.outer(KNOTS, widths)
        for k in np.flatnonzero(widths**2 > INDEPENDENT * np.linalg.inv(peak.information).diagonal()).tolist():
            quantiles[:, k] = _scanned(peak.deviates, k, widths[k], density)
        self._slopes = np.gradient(quantiles, SPACING, axis=0).clip(1e-3 * widths)
        rises = np.vstack([0 * widths, SPACING * (self._slopes[1:] + self._slopes[:-1]) / 2]).cumsum(axis=0)
        self._heights = rises + (quantiles - rises)[len(KNOTS) // 2]
        self._columns = np.arange(len(widths))

    def __call__(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The deviates, and their slopes."""
        inside = np.minimum(np.maximum(points, KNOTS[0]), KNOTS[-1] - 1e-9)
        knot = ((inside - KNOTS[0]) / SPACING).astype(int)
        past, first = inside - KNOTS[knot], self._slopes[knot, self._columns]
        slope = first + (self._slopes[knot + 1, self._columns] - first) * past / SPACING
        return self._heights[knot, self._columns] + past * (first + slope) / 2 + slope * (points - inside), slope

    def roughly_back(self, deviates: np.ndarray) -> np.ndarray:
        """For one vector."""
        inside = deviates.clip(self._heights[0], self._heights[-1])
        point = np.array(
            [np.interp(each, heights, KNOTS) for each, heights in zip(inside, self._heights.T, strict=True)]
        )
        return point + (deviates - inside) / self(point)[1]


def _scanned(peak: np.ndarray, k: int, width: float, density: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The quantiles at the knots along one axis, from points that are closest near the peak."""
    reach = np.arcsinh(min(7 / width, 100))
    coarse, fine = (np.linspace(-reach, reach, count) for count in (SCAN, 20 * SCAN))
    points = np.tile(peak, (SCAN, 1))
    points[:, k] += width * np.sinh(coarse)
    heights = density(points)
    # The root of the fall is straight for a normal distribution, and so interpolates well.
    roots = np.sqrt((heights.max() - heights).clip(0, 1e4))
    places = peak[k] + width * np.sinh(fine)
    masses = (np.exp(-(np.interp(places, points[:, k], roots) ** 2)) + 1e-15) * np.cosh(fine)
    return np.interp(ndtr(KNOTS), (masses.cumsum() - masses / 2) / masses.sum(), places)
