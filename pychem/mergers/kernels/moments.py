"""Sums over the stars of each annulus. Real clusters and mocks go through the same ones."""

import numpy as np

from pychem.core.jit import kernel


@kernel
def add_shape(places: np.ndarray, annulus: np.ndarray, sums: np.ndarray) -> None:
    """By annulus: the count, cos 2 phi, sin 2 phi, and those three again weighted by the squared radius."""
    for star in range(len(places)):
        x, y, row = places[star, 0], places[star, 1], sums[annulus[star]]
        squared, along, across = x * x + y * y, x * x - y * y, 2 * x * y
        inverse = 1 / max(squared, 1e-200)
        for column, value in enumerate((1.0, along * inverse, across * inverse, squared, along, across)):
            row[column] += value


@kernel
def add_motions(
    places: np.ndarray,
    motions: np.ndarray,
    noise: np.ndarray,
    weights: np.ndarray,
    annulus: np.ndarray,
    sums: np.ndarray,
) -> None:
    """By annulus: w and w v_t; then w^2, and w^2 times v_r^2 and v_t^2.

    ``noise`` has each star's error covariance as xx, yy and xy, which is taken out of the squares.
    """
    for star in range(len(places)):
        w = weights[star]
        if w == 0:
            continue
        x, y, u, v = places[star, 0], places[star, 1], motions[star, 0], motions[star, 1]
        uu, vv, uv = u * u - noise[star, 0], v * v - noise[star, 1], u * v - noise[star, 2]
        inverse = 1 / max(x * x + y * y, 1e-200)
        radial, row, ww = (x * x * uu + y * y * vv + 2 * x * y * uv) * inverse, sums[annulus[star]], w * w
        turning = (x * v - y * u) * np.sqrt(inverse)
        values = w, w * turning, ww, ww * radial, ww * (uu + vv - radial)
        for column, value in enumerate(values):
            row[column] += value
