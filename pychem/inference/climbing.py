"""A climb to the nearest peak of the posterior, in the prior's normal deviates.

The scatter of the stars' own gradients measures the curvature (Berndt, Hall, Hall & Hausman 1974), so that each step is
nearly Newton's, and the last few steps correct that measure as in BFGS. Steps are damped as Levenberg's are.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from pychem.inference.explaining import changes
from pychem.inference.likelihood import Likelihood

#: The steps that are tried: their damping as a multiple of the last step's, and their length as a multiple of Newton's.
DAMPINGS, LENGTHS = np.array([(0.03, 1), (0.2, 1), (1, 1), (6, 1), (40, 1), (1, 1.8), (6, 1.8)]).T
#: The most that one step may move any deviate.
LONGEST = 1.0
REMEMBERED = 8


def log_posterior(
    likelihood: Likelihood, deviates: np.ndarray, stand_in: Callable[[np.ndarray], np.ndarray] | None = None
) -> np.ndarray:
    """By vector, up to a constant. A ``stand_in`` is called in the likelihood's place."""
    return (stand_in or likelihood)(likelihood.parameters.values(deviates)) - 0.5 * (deviates**2).sum(axis=1)


class Climb:
    def __init__(self, likelihood: Likelihood, deviates: np.ndarray, tolerance: float) -> None:
        self.likelihood, self.deviates, self.tolerance = likelihood, deviates, tolerance
        self.height, self.done = -np.inf, False
        self.information = np.diag(np.full(len(deviates), 10.0 * len(likelihood.data)))
        self._last: tuple[np.ndarray, np.ndarray] | None = None
        self._secants: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=REMEMBERED)
        self._damping, self._small_gains = 0.3 * len(likelihood.data), 0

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
        gradient, gain = self._measure(), 0.0
        curvatures, axes = np.linalg.eigh(self._corrected(gradient))
        for dampings in (self._damping * DAMPINGS, self._damping * 1e3 * DAMPINGS):
            steps = (gradient @ axes / (curvatures + dampings[:, np.newaxis])) @ axes.T * LENGTHS[:, np.newaxis]
            tried = self.deviates + steps / np.maximum(np.abs(steps).max(axis=1, keepdims=True) / LONGEST, 1)
            heights = log_posterior(self.likelihood, tried)
            if (gain := heights[best := heights.argmax()] - self.height) > 0:
                self.deviates, self.height, self._damping = tried[best], heights[best], max(dampings[best], 1.0)
                break
            self._secants.clear()
        self._small_gains = 0 if gain > self.tolerance else self._small_gains + 1
        self.done = self._small_gains > 1

    def _measure(self) -> np.ndarray:
        """The gradient, from the tracks a twentieth of each parameter's error away, which stand well above rounding."""
        steps = (0.05 / np.sqrt(self.information.diagonal())).clip(1e-4, 0.02)
        around = self.deviates + np.vstack([0 * steps, np.diag(steps)])
        stars, scores = changes(self.likelihood, self.likelihood.parameters.values(around))
        self.height = stars.sum() - 0.5 * self.deviates @ self.deviates
        scores /= steps[:, np.newaxis]
        slope = scores.sum(axis=1)
        scores -= scores.mean(axis=1, keepdims=True)
        self.information = scores @ scores.T + np.eye(len(steps))
        return slope - self.deviates

    def _corrected(self, gradient: np.ndarray) -> np.ndarray:
        if self._last:
            self._secants.append((self.deviates - self._last[0], self._last[1] - gradient))
        self._last, curvature = (self.deviates, gradient), self.information.copy()
        for moved, change in self._secants:
            expected = curvature @ moved
            if moved @ change > 0.02 * (moved @ expected) > 0:
                curvature += np.outer(change, change / (moved @ change))
                curvature -= np.outer(expected, expected / (moved @ expected))
        return curvature
