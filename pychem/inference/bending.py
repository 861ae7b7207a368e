"""A shear that straightens curved ridges, such as that along which fewer supernovae make up for a longer history.

Each coordinate moves by a quadratic in the leaders that come before it, so volumes are kept and the inverse is exact
(a triangular map; Parno & Marzouk 2018, doi:10.1137/17M1134640).
"""

import numpy as np

#: A term is kept if it is this significant, as a squared t statistic.
SIGNIFICANT = 6
MOST_TERMS = 5


class Bend:
    """Fitted to ``points`` that are worth so many independent ones. Only ``leaders``, in this order, bend others."""

    def __init__(self, points: np.ndarray, worth: float, leaders: np.ndarray) -> None:
        size = points.shape[1]
        self.centre, self._rounds = points.mean(axis=0), len(leaders)
        earlier, later = np.triu_indices(len(leaders))
        self._first, self._second = leaders[earlier], leaders[later]
        products = np.cov(np.hstack([points, self._terms(points)]).T).reshape(size + len(later), -1)
        products += 1e-9 * np.eye(len(products))
        slopes = np.zeros((size, len(products)))
        order = [*leaders, *np.setdiff1d(np.arange(size), leaders)]
        left = products
        for rank, coordinate in enumerate(order):
            used = order[:rank] + _best_terms(left, coordinate, size + np.flatnonzero(later < rank), worth - rank)
            slopes[coordinate, used] = np.linalg.solve(products[np.ix_(used, used)], products[used, coordinate])
            left = _without(left, coordinate)
        shifts = np.linalg.solve(np.eye(size) - slopes[:, :size], slopes[:, size:])
        shifts[leaders] *= later < np.arange(len(leaders))[:, np.newaxis]  # These are zero but for rounding.
        needed = shifts.any(axis=0)
        self._first, self._second, self._shifts = self._first[needed], self._second[needed], shifts.T[needed]
        self._rounds = later[needed].max(initial=-1) + 1

    def _terms(self, points: np.ndarray) -> np.ndarray:
        centred = points - self.centre
        return centred[:, self._first] * centred[:, self._second]

    def straighten(self, points: np.ndarray) -> np.ndarray:
        return points - self._terms(points) @ self._shifts

    def restore(self, straight: np.ndarray) -> np.ndarray:
        points = straight
        for _ in range(self._rounds):  # Each round settles one more leader.
            points = straight + (self._terms(points) @ self._shifts).clip(-1e6, 1e6)
        return points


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
