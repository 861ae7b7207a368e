"""A climb to the nearest peak of the posterior, in the prior's normal deviates.

The scatter of the stars' own gradients measures the curvature (Berndt, Hall, Hall & Hausman 1974), so that each step is
nearly Newton's, and the last few steps correct that measure as in BFGS.
"""

from collections import deque

import numpy as np

from pychem.inference.likelihood import Likelihood

#: The multiples of a step that are tried, and the most that one step may move any deviate.
LENGTHS = np.array([0.1, 0.4, 1.0, 2.0])
LONGEST = 1.0
REMEMBERED = 8


def log_posterior(likelihood: Likelihood, deviates: np.ndarray) -> np.ndarray:
    """By vector, up to a constant."""
    return likelihood(likelihood.parameters.values(deviates)) - 0.5 * (deviates**2).sum(axis=1)


class Climb:
    def __init__(self, likelihood: Likelihood, deviates: np.ndarray, tolerance: float) -> None:
        self.likelihood, self.deviates, self.tolerance = likelihood, deviates, tolerance
        self.height, self.done = -np.inf, False
        self.information = np.diag(np.full(len(deviates), 10.0 * len(likelihood.data)))
        self._last: tuple[np.ndarray, np.ndarray] | None = None
        self._secants: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=REMEMBERED)
        self._small_gains = 0

    def advance(self, steps: int) -> "Climb":
        for _ in range(steps):
            if self.done:
                break
            self._step()
        return self

    def renumber(self, deviates: np.ndarray) -> None:
        """Move to the same peak with its histories in another order."""
        if deviates is not self.deviates:
            self.deviates = deviates
            self._measure()

    def is_apart_from(self, other: "Climb") -> bool:
        gap = self.deviates - other.deviates
        return bool(gap @ other.information @ gap > 9)

    def _step(self) -> None:
        gradient = self._measure()
        if self._last:
            self._secants.append((self.deviates - self._last[0], self._last[1] - gradient))
        self._last = (self.deviates, gradient)
        corrected = self.information.copy()
        for moved, change in self._secants:
            expected = corrected @ moved
            if moved @ change > 0.02 * (moved @ expected) > 0:
                corrected += np.outer(change, change / (moved @ change)) - np.outer(
                    expected, expected / (moved @ expected)
                )
        bold = _shortened(np.linalg.solve(corrected, gradient))
        damped = self.information + np.diag(0.1 * self.information.diagonal())
        careful = _shortened(np.linalg.solve(damped, gradient))
        tried = self.deviates + np.vstack([np.outer(LENGTHS, bold), np.outer(LENGTHS[[0, 2]], careful)])
        heights = log_posterior(self.likelihood, tried)
        if (gain := heights.max() - self.height) > 0:
            self.deviates, self.height = tried[heights.argmax()], heights.max()
        else:
            self._secants.clear()
        self._small_gains = 0 if gain > self.tolerance else self._small_gains + 1
        self.done = self._small_gains > 1

    def _measure(self) -> np.ndarray:
        """The gradient, by differences of a twentieth of each parameter's error, which stand well above rounding."""
        steps = (0.05 / np.sqrt(self.information.diagonal())).clip(1e-4, 0.02)
        around = self.deviates + np.vstack([0 * steps, np.diag(steps)])
        stars = self.likelihood.by_star(self.likelihood.parameters.values(around))
        self.height = stars[0].sum() - 0.5 * self.deviates @ self.deviates
        scores = stars[1:] - stars[0]
        scores[np.abs(scores).max(axis=1) > 1e20] = 0  # A model next door cannot be run.
        scores /= steps[:, np.newaxis]
        slope = scores.sum(axis=1)
        scores -= scores.mean(axis=1, keepdims=True)
        self.information = scores @ scores.T + np.eye(len(steps))
        # A forward difference gives the slope half a step ahead.
        return slope + 0.5 * steps * (self.information.diagonal() - 1) - self.deviates


def _shortened(step: np.ndarray) -> np.ndarray:
    return step / max(1, np.abs(step).max() / LONGEST)
