"""Numbers that describe a cluster's shape, whatever its place and size. Stars are rows of x, y."""

import numpy as np
from numpy.typing import ArrayLike

from pychem.core.checks import finite_array
from pychem.core.errors import InputError
from pychem.mergers.kernels import moments

#: The study's aperture for ellipticity, in half-number radii. What is left of an old merger's lies beyond two.
APERTURE = 4.0
_DECILES = [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9]


def _quantiles(values: np.ndarray, shares: list[float]) -> np.ndarray:
    # One vectorised sort is several times faster than numpy's selection of each quantile.
    return np.interp(np.multiply(shares, len(values) - 1), np.arange(len(values)), np.sort(values))


def _checked(stars: ArrayLike) -> np.ndarray:
    if (points := finite_array("stars", stars, 2)).shape[1] != 2 or len(points) < 4:
        raise InputError("stars must have a row of x, y for each of at least four stars.")
    return points


def centred(stars: np.ndarray) -> np.ndarray:
    """As complex numbers about the median."""
    x, y = (column - _quantiles(column, [0.5]) for column in stars.T)
    return x + 1j * y


def fields_of_view(stars: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """In half-number radii: the stars in the paper's square of side 4, those in the aperture, and the profile.

    The profile is the radius that holds three quarters of all the stars.
    """
    place = centred(stars)
    half, most = _quantiles(radius := np.abs(place), [0.5, 0.75])
    scaled = np.column_stack([place.real, place.imag]) / half
    square = (np.abs(place.real) <= 2 * half) & (np.abs(place.imag) <= 2 * half)
    return scaled.compress(square, axis=0), scaled.compress(radius <= APERTURE * half, axis=0), most / half


def deciles(stars: ArrayLike) -> np.ndarray:
    """Measure the paper's 16 features: each axis's deciles about its median, over its interquartile range.

    Parameters
    ----------
    stars : array_like
        A row of x, y for each star, in any unit.

    Returns
    -------
    numpy.ndarray
        The eight deciles other than the median, for x and then for y.

    References
    ----------
    Pasquato & Chung (2016), arXiv:1602.00993.

    Examples
    --------
    >>> deciles(np.column_stack([np.arange(101), np.arange(101)]))[:8].round(1)
    array([-0.8, -0.6, -0.4, -0.2,  0.2,  0.4,  0.6,  0.8])
    """
    found = np.array([_quantiles(column, [0.25, 0.5, 0.75, *_DECILES]) for column in _checked(stars).T])
    return ((found[:, 3:] - found[:, [1]]) / (found[:, [2]] - found[:, [0]])).ravel()


def ellipticity(stars: ArrayLike) -> np.ndarray:
    """Measure six features of flattening. Only the circle within the field counts, so turning it changes nothing.

    Parameters
    ----------
    stars : array_like
        A row of x, y for each star, about the middle of the field and in any unit.

    Returns
    -------
    numpy.ndarray
        The m = 2 amplitude of all the stars and of four annuli of equal counts, and then the ellipticity
        1 - b / a from the second moments.

    Examples
    --------
    >>> stars = np.random.default_rng(1).normal(size=(20_000, 2)) * [1, 0.6]
    >>> ellipticity(stars)[-1].round(1).item()
    0.4
    """
    place = centred(points := _checked(stars))
    place = place[(place != 0) & (np.abs(place) <= np.abs(points).max())]
    radius = np.abs(place)
    return shape(place.view(float).reshape(-1, 2), np.searchsorted(_quantiles(radius, [0.25, 0.5, 0.75]), radius))


def shape(places: np.ndarray, annulus: np.ndarray) -> np.ndarray:
    """The features of `ellipticity`, for stars that are centred already and each know their annulus."""
    sums = np.zeros((5, 6))
    moments.add_shape(places, annulus, sums[1:])
    sums[0] = sums.sum(axis=0)
    stretch = min(np.hypot(*sums[0, 4:]) / sums[0, 3], 1)
    amplitudes = np.hypot(sums[:, 1], sums[:, 2]) / np.maximum(sums[:, 0], 1)
    return np.append(amplitudes, 1 - np.sqrt((1 - stretch) / (1 + stretch)))
