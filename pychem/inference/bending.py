"""A shear that straightens curved ridges, such as that along which fewer supernovae make up for a longer history.

Each coordinate moves by a quadratic in the leaders that come before it, so volumes are kept and the inverse is exact
(a triangular map; Parno & Marzouk 2018, doi:10.1137/17M1134640).
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pychem.inference.kernels.shear import unshear

#: A term is kept if it is this significant, as a squared t statistic.
SIGNIFICANT = 6
MOST_TERMS = 5
#: The length of the differences that measure a slope, in standard deviations.
NUDGE = 0.2

Density = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Bend:
    centre: np.ndarray
    #: By (coordinate, leader): what is multiplied in pairs. Each may involve only the leaders up to itself.
    basis: np.ndarray
    #: By (pair, coordinate), in the order of ``numpy.triu_indices``. A pair may move no leader up to its later one.
    shifts: np.ndarray

    @functools.cached_property
    def _factors(self) -> tuple[np.ndarray, np.ndarray]:
        first, second = np.triu_indices(self.basis.shape[1])
        return self.basis[:, first], self.basis[:, second]

    def terms(self, points: np.ndarray) -> np.ndarray:
        centred = points - self.centre
        return (centred @ self._factors[0]) * (centred @ self._factors[1])

    def straighten(self, points: np.ndarray) -> np.ndarray:
        return points - self.terms(points) @ self.shifts

    def restore(self, straight: np.ndarray) -> np.ndarray:
        points, (basis, shifts) = straight.copy(), map(np.ascontiguousarray, (self.basis, self.shifts))
        unshear(self.centre, basis, shifts, np.empty(basis.shape[1]), points)
        return points


def no_bend(size: int) -> Bend:
    return Bend(np.zeros(size), np.zeros((size, 0)), np.zeros((0, size)))


def measured_bend(density: Density, centre: np.ndarray, covariance: np.ndarray, leaders: np.ndarray) -> Bend:
    """From the slopes that remain a standard deviation from the peak: a ridge that bends has moved that far aside."""
    order = _leaders_first(leaders, len(centre))
    axes = np.linalg.cholesky(covariance[np.ix_(order, order)])[np.argsort(order)].T
    first, second = np.triu_indices(len(leaders))
    steps = (axes[first] + axes[second]) / np.where(first == second, 2, np.sqrt(2))[:, np.newaxis]
    around = centre + np.vstack([0 * centre, steps, -steps])[:, np.newaxis] + np.vstack([0 * centre, NUDGE * axes])
    heights = density(around.reshape(-1, len(centre))).clip(-1e300).reshape(around.shape[:2])
    slopes = ((heights[:, 1:] - heights[:, :1]) / NUDGE).clip(-30, 30)
    even = (slopes[1 : len(steps) + 1] + slopes[len(steps) + 1 :]) / 2 - slopes[0]
    own = even[first == second]
    aside = np.where((first == second)[:, np.newaxis], even, 2 * even - own[first] - own[second])
    aside *= np.arange(len(centre)) > second[:, np.newaxis]
    return Bend(centre, np.linalg.inv(axes)[:, : len(leaders)], aside @ axes)


def learnt_bend(points: np.ndarray, worth: float, leaders: np.ndarray) -> Bend:
    """By regression on points that are worth so many independent ones."""
    size, later = points.shape[1], np.triu_indices(len(leaders))[1]
    bend = Bend(points.mean(axis=0), np.eye(size)[:, leaders], np.empty(0))
    products = np.atleast_2d(np.cov(np.hstack([points, bend.terms(points)]).T)) + 1e-9 * np.eye(size + len(later))
    slopes, order, left = np.zeros((size, len(products))), _leaders_first(leaders, size), products
    for rank, coordinate in enumerate(order):
        used = order[:rank] + _best_terms(left, coordinate, size + np.flatnonzero(later < rank), worth - rank)
        slopes[coordinate, used] = np.linalg.solve(products[np.ix_(used, used)], products[used, coordinate])
        left = _without(left, coordinate)
    return replace(bend, shifts=np.linalg.solve(np.eye(size) - slopes[:, :size], slopes[:, size:]).T)


def _leaders_first(leaders: np.ndarray, size: int) -> list[int]:
    return [*leaders, *np.setdiff1d(np.arange(size), leaders)]


def _without(covariance: np.ndarray, index: int) -> np.ndarray:
    """What is left once that variable is known."""
    return covariance - np.outer(covariance[index], covariance[index] / covariance[index, index])


def _best_terms(covariance: np.ndarray, target: int, offered: np.ndarray, worth: float) -> list[int]:
    chosen: list[int] = []
    while len(offered) and len(chosen) < MOST_TERMS:
        explained = covariance[target, offered] ** 2 / (covariance[offered, offered] * covariance[target, target])
        if (best := explained.max()) * worth < SIGNIFICANT * (1 - best):
            break
        chosen.append(offered[explained.argmax()])
        covariance, offered = _without(covariance, chosen[-1]), np.delete(offered, explained.argmax())
    return chosen
