"""A few thousand weighted stars that stand in for a large sample while it is sampled.

The weights make their log likelihood equal that of all the stars at many points around the peak, which fixes the
peak's place and much of its shape (a coreset; Campbell & Broderick 2019, arXiv:1710.05053).
"""

import numpy as np

from pychem.inference.climbing import Climb
from pychem.inference.likelihood import Likelihood

#: For each history.
STARS = 2500
#: Less work than this for one vector is not worth an approximation.
LEAST_TERMS = 1.2e7
#: In the log likelihood, as a standard deviation over the posterior. Past it, all the stars are used after all.
WORST_ERROR = 1.0
PROBES_A_PARAMETER, CHECKS = 3, 48


def is_worthwhile(likelihood: Likelihood) -> bool:
    return likelihood.terms > LEAST_TERMS and len(likelihood.data) > 2 * STARS * likelihood.k


class Coreset:
    """Call it as the likelihood, from which it differs by about a constant."""

    def __init__(self, likelihood: Likelihood, peaks: list[Climb], rng: np.random.Generator) -> None:
        size, n_stars = len(likelihood.names), len(likelihood.data)
        steps = rng.standard_normal((PROBES_A_PARAMETER * size, size))
        steps = np.vstack([np.zeros(size), steps, -steps])
        probes = [peak.deviates + steps @ np.linalg.inv(np.linalg.cholesky(peak.information)) for peak in peaks]
        changes = likelihood.by_star(likelihood.parameters.values(np.vstack(probes)))
        changes -= changes[0].copy()
        changes[changes[:, 0] < -1e20] = 0  # That model cannot be run.
        changes[0] = changes.std()  # This row keeps the number of stars.
        values, vectors = np.linalg.eigh(changes @ changes.T)
        kept = values > 1e-9 * values[-1]
        patterns = (vectors[:, kept] / np.sqrt(values[kept])).T @ changes

        # Stars unlike any other, such as those of a small group, are the likeliest to be taken.
        leverage = (patterns**2).sum(axis=0)
        chances = np.minimum(STARS * likelihood.k * (1 / n_stars + leverage / leverage.sum()) / 2, 1)
        rows = np.flatnonzero(rng.random(n_stars) < chances)
        own, weights = patterns[:, rows], 1 / chances[rows]
        lacking, freedom = patterns.sum(axis=1) - own @ weights, weights - 0.999
        self.weights = weights + freedom * (np.linalg.solve((own * freedom) @ own.T, lacking) @ own)
        self.whole = likelihood
        self.part = likelihood.on(likelihood.data[rows], None if likelihood.groups is None else likelihood.groups[rows])

    def __call__(self, values: np.ndarray) -> np.ndarray:
        stars = self.part.by_star(values)
        return np.where(stars.min(axis=1) > -1e20, stars @ self.weights, -np.inf)

    def error(self, values: np.ndarray) -> float:
        """The standard deviation, over some of these posterior samples, of its difference from the likelihood."""
        some = values[np.linspace(0, len(values) - 1, CHECKS).astype(int)]
        return float((self(some) - self.whole(some)).std())
