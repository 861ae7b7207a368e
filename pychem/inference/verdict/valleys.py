"""Whether stars are scarce between two fitted histories.

Each star gets a position across the pair, which is 0 on one history and 1 on the other, and the stars are counted in
three equal windows: on each history, and between. If the stars form one hump, however skewed or flat, the middle
window holds at least as many as the emptier of the others. The fit only aims the windows, so wrong yields or errors
can hide a valley but hardly make one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from pychem.inference.search import BestFit

#: The windows' centres, with the sparser history at 1, since a valley lies nearer the lower peak; and their half width.
CENTRES = np.array([0, 0.55, 1])
HALF_WIDTH = 0.2
#: A valley holds at most this share of the stars of the lower peak, or a large survey would find one in any ripple.
DEPTH = 0.8
#: Ridges are smoothed over this share of the standard deviation of [Fe/H], and a track counts as so many stars.
SMOOTHING, TRACK_WEIGHT = 0.4, 5
#: How many stars are drawn from the single history, at least, to see what valleys it has of its own.
REPLICA = 3000
FEWEST_MEMBERS = 4


class Valley(NamedTuple):
    #: The stars in the window of the lower peak and in the middle one.
    peak: int = 0
    between: int = 0
    #: The fewest that the middle one should hold for each of the peak's: 1, unless the single history has a gap there.
    expected: float = 1.0
    #: Whether the stars were compared at the same [Fe/H], or along one direction through all the abundances.
    side_by_side: bool = False

    @property
    def significance(self) -> float:
        """How far the middle count falls short, in standard deviations of the binomial; 0 for a shallow dip."""
        if self.between >= DEPTH * self.expected * self.peak:
            return 0.0
        return (self.expected * self.peak - self.between) / (self.expected * (self.peak + self.between)) ** 0.5


class Valleys:
    """The valleys between the histories of a mixture, among the stars that it is applied to."""

    def __init__(self, mixture: BestFit, single: BestFit, rng: np.random.Generator) -> None:
        data = mixture.likelihood.data
        replica = single.on(data[np.arange(max(len(data), REPLICA)) % len(data)]).draw(rng)
        self.n_stars, self.values = len(data), np.vstack([data.values, replica.values])
        self.history = np.where(mixture.outlier < 0.5, mixture.membership.argmax(axis=1), -1)
        self.ridges, self.densities = _ridges(mixture, self.history, self.values[:, 0])
        own = self.ridges[self.history, np.arange(len(data))]
        self.covariance = _covariance(np.nan_to_num(data.values[:, 1:] - own)[self.history >= 0])

    def between(self, first: int, second: int, without: Sequence[int] = ()) -> Valley:
        """The clearer of the two kinds. Other histories may be a bridge, so their stars count unless ``without``."""
        if min((self.history == first).sum(), (self.history == second).sum()) < FEWEST_MEMBERS:
            return Valley()
        kept = ~np.isin(self.history, without)
        side_by_side, overall = self._at_same_iron(first, second), self._overall(first, second)
        found = self._counted(side_by_side, kept, True), self._counted(overall, kept, False)
        return max(found, key=lambda each: each.significance)

    def _at_same_iron(self, first: int, second: int) -> np.ndarray:
        """Positions between the two ridges at each star's [Fe/H]. NaN where no valley could show even if real."""
        ratios, apart = self.values[:, 1:], self.ridges[second] - self.ridges[first]
        unknown = 1e6 * np.isnan(ratios)[..., np.newaxis] * np.eye(ratios.shape[1])
        across = np.linalg.solve(self.covariance + unknown, apart[..., np.newaxis])[..., 0]
        squared = np.vecdot(across, apart) + 1e-12
        position = np.vecdot(across, np.nan_to_num(ratios - self.ridges[first])) / squared

        share = self.densities[second] / (self.densities[first] + self.densities[second])
        rarer, separation = np.minimum(share, 1 - share), np.sqrt(squared)

        def caught(offset: float) -> np.ndarray:
            return ndtr((offset + HALF_WIDTH) * separation) - ndtr((offset - HALF_WIDTH) * separation)

        middle, peak = ((1 - rarer) * caught(centre) + rarer * caught(centre - 1) for centre in CENTRES[1:])
        return np.where(middle < DEPTH * peak, np.where(share < 0.5, position, 1 - position), np.nan)

    def _overall(self, first: int, second: int) -> np.ndarray:
        """Positions along Fisher's direction, between the medians of the two histories' stars."""
        points = np.where(np.isnan(self.values), np.nanmedian(self.values[: self.n_stars], axis=0), self.values)
        sides = [points[: self.n_stars][self.history == each] for each in (first, second)]
        within = _covariance(np.vstack([side - side.mean(axis=0) for side in sides]))
        across = np.linalg.solve(within, sides[1].mean(axis=0) - sides[0].mean(axis=0))
        low, high = (np.median(side @ across) for side in sides)
        position = (points @ across - low) / (high - low or 1)
        at_first, _, at_second = _counts(position[: self.n_stars])
        return position if at_second < at_first else 1 - position

    def _counted(self, position: np.ndarray, kept: np.ndarray, side_by_side: bool) -> Valley:
        stars, replica = position[: self.n_stars], position[self.n_stars :]
        counts, single = _counts(stars[kept]), _counts(replica) * len(stars) / len(replica)
        peak = min(counts[::2])
        # Those of the peak's stars that the single history leaves unexplained could as well have filled its gap.
        gap = min(1, (single[1] + max(0, peak - min(single[::2]))) / max(peak, 1))
        # No model gives a gap's depth well, so it may be twice as deep in the logarithm.
        return Valley(int(peak), int(counts[1]), float(gap**2), side_by_side)


def _counts(position: np.ndarray) -> np.ndarray:
    return (np.abs(position - CENTRES[:, np.newaxis]) < HALF_WIDTH).sum(axis=1)


def _covariance(residuals: np.ndarray) -> np.ndarray:
    """Drawn toward a sphere where there are few stars for each abundance, and never singular."""
    n, d = residuals.shape
    covariance = residuals.T @ residuals / max(n, 1)
    return covariance + np.eye(d) * (np.median(covariance.diagonal()) * d / max(n, 1) + 1e-6)


def _ridges(mixture: BestFit, history: np.ndarray, iron: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At these [Fe/H]: each history's other abundances, by (history, star, label), and its density of stars.

    A ridge is the fitted track, moved onto the history's own stars wherever there are enough of them.
    """
    data = mixture.likelihood.data
    own_iron, ratios = data.values[:, 0], data.values[:, 1:]
    grid = np.unique([*np.quantile(own_iron, np.linspace(0, 1, 40)), *np.linspace(own_iron.min(), own_iron.max(), 40)])
    nearby = np.exp(-0.5 * ((grid[:, np.newaxis] - own_iron) / (SMOOTHING * own_iron.std())) ** 2)
    blur = np.hypot(max(np.median(data.errors[:, 0]), 0.02), mixture.scatter[0])

    def along(table: np.ndarray, at: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(at, grid, column) for column in table.T])

    ridges = []
    for index, (places, weights) in enumerate(mixture.curves):
        chances = weights * (1 + ((grid[:, np.newaxis] - places[:, 0]) / blur) ** 2 / 8) ** -4.5 + 1e-300
        track = chances @ places[:, 1:] / chances.sum(axis=1, keepdims=True)
        members = (history == index)[:, np.newaxis] & ~np.isnan(ratios)
        shift = nearby @ np.where(members, ratios - along(track, own_iron), 0) / (nearby @ members + TRACK_WEIGHT)
        ridges.append(along(track + shift, iron))
    counts = nearby @ (mixture.membership * (1 - mixture.outlier[:, np.newaxis]))
    return np.array(ridges), along(counts, iron).T + 1e-9
