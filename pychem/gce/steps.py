"""The integrator's time steps: short at first, when the gas changes fastest, and doubling in stages."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pychem.core import simd

SCHEMES = ("converged", "flexce")
#: Stars born in this first time, or younger than it, keep their own steps, in Gyr.
RESOLVED = 0.75
#: Where Gauss's two-point rule samples a step.
GAUSS = 0.5 + np.array([-1, 1]) / np.sqrt(12)


@dataclass(frozen=True)
class Steps:
    """Steps that reach ``count`` times ``longest`` Gyr.

    The first are ``halvings`` times halved, and they double whenever the time reaches ``per_stage`` of them (a
    multiple of 16). At each doubling, the stars born so far are merged in pairs of steps. So within a stage all steps,
    past ones too, are equal, and what stars return depends only on the lag: the number of steps since their birth.
    With ``stepwise``, stars are born at their step's start, as in flexCE, and otherwise evenly through it.
    With ``thinned``, older stars are gathered into fewer steps, which is faster and slightly less exact.
    """

    longest: float
    count: int
    halvings: int = 0
    per_stage: int = 16
    stepwise: bool = False
    thinned: bool = False

    @functools.cached_property
    def stages(self) -> np.ndarray:
        """By stage: its first step and its end, both as times in units of its own step; its tables' first row; and
        how many of the earliest and of the latest steps' stars must not be thinned out."""
        rows, row = [], 0
        for stage in range(self.halvings + 1):
            first, last = self.per_stage // 2 if stage else 0, self.count << (self.halvings - stage)
            end = last if stage == self.halvings else min(last, self.per_stage)
            rows.append((first, end, row, max(self.per_stage, round(RESOLVED / self.longest)) if self.thinned else end))
            row += simd.padded(end)
            if end == last:
                break
        return np.array(rows, np.int64)

    @functools.cached_property
    def lags(self) -> list[tuple[float, int]]:
        """By stage: its step in Gyr, and the number of lags in its tables."""
        ends = self.stages[:, 1].tolist()
        return [(self.longest / 2 ** (self.halvings - stage), simd.padded(end)) for stage, end in enumerate(ends)]

    @functools.cached_property
    def edges(self) -> np.ndarray:
        """Zero, and then the end of each step in Gyr."""
        ends = (
            step * np.arange(first + 1, end + 1)
            for (first, end, *_), (step, _) in zip(self.stages, self.lags, strict=True)
        )
        return np.round(np.concatenate([[0], *ends]), 12)

    @functools.cached_property
    def widths(self) -> np.ndarray:
        return np.repeat([step for step, _ in self.lags], self.stages[:, 1] - self.stages[:, 0])

    def deaths(self, dead_by: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """By (lag, bin): the stars that die, given those dead by each age."""
        parts = []
        for step, count in self.lags:
            if self.stepwise:
                dead = dead_by(step * np.arange(1, count + 1))
            else:  # The mean over the times of birth. Massive stars live and die within a small part of one step.
                halves = step / 2 * np.arange(2 * count + 1)
                ages = np.union1d(halves, np.geomspace(1e-3, 1, 200).clip(max=halves[-1]))
                dead = dead_by((ages[1:] + ages[:-1]) / 2) * np.diff(ages)[:, np.newaxis]
                dead = np.add.reduceat(dead, ages.searchsorted(halves[:-1:2])) / step
            dying = np.diff(dead, axis=0, prepend=0)
            parts.append(np.where(dying > 1e-9 * dead, dying, 0))  # The rest is rounding, in bins already dead.
        return np.concatenate(parts)

    def by_lag(self, cumulative: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """By (..., lag): the rise of a smooth function of age, such as the Type Ia supernovae so far."""
        values = cumulative(self._ages)
        half = values.shape[-1] // 2
        mean = (values[..., :half] + values[..., half:]) / 2
        rise = mean.copy()
        rise[..., 1:] -= mean[..., :-1]
        rise[..., self.stages[:, 2]] = mean[..., self.stages[:, 2]]
        return rise

    @functools.cached_property
    def _ages(self) -> np.ndarray:
        return np.concatenate([step * (np.arange(count) + place) for place in GAUSS for step, count in self.lags])


@functools.lru_cache(maxsize=64)
def steps_for(dt: float, rows: int, splits: int, graded: bool, stepwise: bool) -> Steps:
    """Steps for a track of ``rows`` of ``dt`` Gyr, each halved ``splits`` times. Models share the one object."""
    return Steps(
        dt / 2**splits, rows << splits, (3 + (splits > 0)) * graded, 32 << splits, stepwise, graded and splits < 3
    )
