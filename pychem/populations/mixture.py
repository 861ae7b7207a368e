"""Ward's groups refined by a mixture of Student-t distributions with one shared covariance.

Ward's method cuts across a long, thin sequence sooner than between two that lie side by side. A shared covariance
learns the sequences' direction, and heavy tails keep outliers from claiming a component.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pychem import stats
from pychem.stats.neighbours import nearest_points

DEGREES_OF_FREEDOM = 5
#: The starts are compared on at most this many stars, drawn at random.
STARTING_STARS = 5000
NEIGHBOURS = 10
#: Of the mean log likelihood of a star.
TOLERANCE = 1e-5
MAX_ITERATIONS = 200


@dataclass(frozen=True, eq=False)
class Mixture:
    shares: np.ndarray
    centres: np.ndarray
    whitening: np.ndarray

    def squared_distances(self, points: np.ndarray) -> np.ndarray:
        """By (component, star), in units of the shared scatter."""
        points, centres = points @ self.whitening, self.centres @ self.whitening
        return (np.vecdot(centres, centres)[:, np.newaxis] - 2 * centres @ points.T + np.vecdot(points, points)).clip(0)

    def log_joint(self, squared: np.ndarray) -> np.ndarray:
        """log(share x density), up to a constant."""
        level = np.log(self.shares) + np.log(np.diag(self.whitening)).sum()
        power = (DEGREES_OF_FREEDOM + len(self.whitening)) / 2
        return level[:, np.newaxis] - power * np.log1p(squared / DEGREES_OF_FREEDOM)

    def groups(self, points: np.ndarray) -> np.ndarray:
        return self.log_joint(self.squared_distances(points)).argmax(axis=0)


def refined_groups(
    values: np.ndarray,
    labels: Sequence[str],
    k: int,
    generator: np.random.Generator,
    backend: stats.Backend,
    redrawn: np.ndarray | None = None,
) -> np.ndarray:
    """Each star's component, from 0, in the likeliest fit from six of Ward's partitions.

    The starts are compared on a subsample, and the best is finished on all the stars. A redraw is fitted to its own
    rows, ``redrawn``, and is not finished.
    """
    points = (values - values.mean(axis=0)) / values.std(axis=0).clip(1e-300)
    rows = np.sort(generator.permutation(len(points) if redrawn is None else redrawn)[:STARTING_STARS])
    views = [whitened(points[rows]), points[rows], *_iron_views(values[rows], labels)]
    trees = [stats.hclust(view, backend=backend, ties_as_r=False) for view in views]
    starts = [tree.cutree(k) - 1 for tree in trees]
    if k < len(rows):
        starts += [_with_one_dropped(points[rows], tree.cutree(k + 1) - 1, k) for tree in trees[:2]]
    best = max((fit(points[rows], start, k) for start in starts), key=lambda each: each[0])[1]
    if redrawn is None and len(rows) < len(points):
        best = fit(points, best.groups(points), k)[1]
    return best.groups(points)


def fit(points: np.ndarray, start: np.ndarray, k: int, iterations: int = MAX_ITERATIONS) -> tuple[float, Mixture]:
    """Expectation-maximisation (Peel & McLachlan 2000) from these groups: the mean log likelihood, and the fit."""
    n, d = points.shape
    belongs = (start == np.arange(k)[:, np.newaxis]).astype(float)
    weights, likelihood = belongs, -np.inf
    for _ in range(iterations):
        totals = weights.sum(axis=1, keepdims=True) + 1e-12
        centres = weights @ points / totals
        scatter = ((points.T * weights.sum(axis=0)) @ points - (centres * totals).T @ centres) / n
        mixture = Mixture(belongs.mean(axis=1) + 1e-12, centres, _whitening(scatter))

        squared = mixture.squared_distances(points)
        log_joint = mixture.log_joint(squared)
        highest = log_joint.max(axis=0)
        belongs = np.exp(log_joint - highest)
        density = belongs.sum(axis=0)
        belongs /= density
        weights = belongs * (DEGREES_OF_FREEDOM + d) / (DEGREES_OF_FREEDOM + squared)
        previous, likelihood = likelihood, float((highest + np.log(density)).mean())
        if likelihood - previous < TOLERANCE:
            break
    return likelihood, mixture


def _with_one_dropped(points: np.ndarray, finer: np.ndarray, k: int) -> np.ndarray:
    """A start from k + 1 groups, less the one that is least missed. It finds a group that Ward splits off too late."""
    mixture = fit(points, finer, k + 1, iterations=20)[1]
    log_joint = mixture.log_joint(mixture.squared_distances(points))
    starts = (np.delete(log_joint, dropped, axis=0).argmax(axis=0) for dropped in range(k + 1))
    return max(starts, key=lambda start: fit(points, start, k, iterations=2)[0])


def whitened(points: np.ndarray) -> np.ndarray:
    """Scaled, three times over, so that the differences between neighbouring stars are round."""
    for _ in range(3):
        neighbours = nearest_points(points, min(NEIGHBOURS, len(points) - 1))[0]
        differences = (points[neighbours] - points[:, np.newaxis]).reshape(-1, points.shape[1])
        points = points @ _whitening(differences.T @ differences / len(differences))
    return points


def _whitening(covariance: np.ndarray) -> np.ndarray:
    """The ridge serves ratios that are sums of others, and samples with fewer stars than ratios."""
    ridge = 1e-6 * max(np.diag(covariance).max(), 1e-3)
    return np.linalg.inv(np.linalg.cholesky(covariance + ridge * np.eye(len(covariance)))).T


def _iron_views(values: np.ndarray, labels: Sequence[str]) -> list[np.ndarray]:
    """The abundances in dex as [X/H], and [Fe/H] alone. Without iron, the abundances as they are."""
    column = next((k for k, label in enumerate(labels) if label.startswith("[Fe") and label.endswith("/H]")), None)
    if column is None:
        return [values]
    iron = values[:, [column]]
    return [values + iron * [label.endswith("/Fe]") for label in labels], iron]
