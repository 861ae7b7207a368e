"""Stars laid out for the compiled loop, with the outliers' distribution and the cuts that chose them."""

import math
from collections.abc import Mapping

import numpy as np
from scipy.special import expit, gammaln, log_expit, ndtr

from pychem.core.simd import PANEL, padded
from pychem.core.tasks import chunks, in_threads
from pychem.inference.kernels.density import Stars, log_densities, slopes
from pychem.inference.observations import Extent, Observations

#: A cut is blurred by each star's error, which is rounded for that to this many dex.
ERROR_STEP = 0.15
#: So many derivatives stay in the cache, and it takes over so many such parts to repay starting threads.
SLOPES_AT_ONCE, PARTS_TO_SHARE = 200_000, 8

#: By label's position: the lowest and highest value kept.
Cuts = Mapping[int, tuple[float, float]]


def outlier_scale(extent: Extent) -> np.ndarray:
    """Outliers follow a logistic distribution about the stars' median, over twice as wide as the stars are."""
    return np.hypot(2 * extent.spread, 0.3) * math.sqrt(3) / math.pi


def passing(values: np.ndarray, cuts: Cuts) -> np.ndarray:
    """Whether each star passes the cuts, as it does where it lacks the value."""
    kept = np.ones(len(values), bool)
    for label, (low, high) in cuts.items():
        kept &= ~((values[:, label] < low) | (values[:, label] > high))
    return kept


class Densities:
    def __init__(self, data: Observations, extent: Extent, degrees: int, floor: float, cuts: Cuts) -> None:
        self.degrees, self.cuts = degrees, cuts
        measured, errors = ~np.isnan(data.measured), np.maximum(data.errors, floor)
        known = _by_label(np.nan_to_num(data.values), 0), _by_label(errors**2, 1), _by_label(measured, 0)
        count = measured.sum(axis=1)
        counts = np.column_stack([count, data.limits.sum(axis=1)]).astype(np.int32)
        self._stars = Stars(*known, _by_label(data.limits, 0), counts, degrees)
        self._constant = -count / 2 * np.log(np.pi * (degrees or 2))
        if degrees:
            self._constant += gammaln((degrees + count) / 2) - gammaln(degrees / 2)

        scale = outlier_scale(extent)
        z = (np.nan_to_num(data.values) - extent.centre) / scale
        below = log_expit(z)
        #: Each star's log density if it is an outlier.
        self.as_outlier = (measured * (2 * below - z - np.log(scale)) + data.limits * below).sum(axis=1)
        for label, bounds in cuts.items():
            low, high = expit((np.array(bounds) - extent.centre[label]) / scale[label])
            self.as_outlier -= measured[:, label] * np.log(high - low)
        if cuts:  # A star that lacks a value was not cut on it, which an error of zero stands for.
            rounded = 10 ** (np.round(np.log10(errors / extent.error.clip(floor)) / ERROR_STEP) * ERROR_STEP)
            table = (rounded * extent.error.clip(floor) * measured)[:, list(cuts)]
            self._cut_errors, self._kind = np.unique(table, axis=0, return_inverse=True)

    def __len__(self) -> int:
        return len(self._stars.counts)

    def __call__(self, places: np.ndarray, weights: np.ndarray, scatter: np.ndarray) -> np.ndarray:
        """Log densities by (model, star)."""
        out, sums = np.empty((len(places), len(self))), np.empty((2, PANEL))
        log_densities(places, weights, scatter.astype(np.float32), self._stars, *_scratch(places), sums, out)
        out += self._constant
        if self.cuts:
            out -= self._log_kept(places, weights, scatter)[:, self._kind]
        return out

    def chances(self, places: np.ndarray, weights: np.ndarray, scatter: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """By (chosen star, node), under one model: the probability of having been born there."""
        return self._slopes(places, weights, scatter, chosen, len(weights))

    def changes(self, places: np.ndarray, weights: np.ndarray, scatter: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """By (later model, chosen star): its log density less that under the first model, to first order."""
        moved = (places[1:] - places[0]).reshape(len(places) - 1, -1)
        moves = np.hstack([np.log(weights[1:] / weights[0]), moved, scatter[1:] ** 2 - scatter[0] ** 2], dtype="f4")

        def of_some(rows: slice) -> np.ndarray:
            return moves @ self._slopes(places[0], weights[0], scatter[0], chosen[rows], moves.shape[1]).T

        parts = chunks(len(chosen), math.ceil(SLOPES_AT_ONCE / moves.shape[1]))
        out = np.hstack(in_threads(of_some, parts) if len(parts) > PARTS_TO_SHARE else [*map(of_some, parts)])
        if self.cuts:
            kept = self._log_kept(places, weights, scatter)
            out -= (kept[1:] - kept[0])[:, self._kind[chosen]]
        return out

    def _slopes(
        self, places: np.ndarray, weights: np.ndarray, scatter: np.ndarray, chosen: np.ndarray, width: int
    ) -> np.ndarray:
        out = np.empty((len(chosen), width), np.float32)
        slopes(places, weights, scatter.astype(np.float32), self._stars, chosen, *_scratch(places), out)
        return out

    def _log_kept(self, places: np.ndarray, weights: np.ndarray, scatter: np.ndarray) -> np.ndarray:
        """By (model, kind of star): the share of such stars that pass the cuts."""
        kept = weights[:, np.newaxis].astype(float)
        for (label, (low, high)), errors in zip(self.cuts.items(), self._cut_errors.T, strict=True):
            sizes, which = np.unique(errors, return_inverse=True)
            width = np.hypot(sizes, scatter[:, [label]])[..., np.newaxis] + 1e-9
            place = places[:, np.newaxis, label]
            inside = self._below((high - place) / width) - self._below((low - place) / width)
            kept = kept * np.where(sizes[:, np.newaxis] > 0, inside, 1)[:, which]
        # The floor keeps a model that puts next to no star inside the cuts from gaining by it.
        return np.log(kept.sum(axis=2) + 1e-4)

    def _below(self, z: np.ndarray) -> np.ndarray:
        """The errors' distribution function. Student's is exact for an even number of degrees, and near for an odd."""
        if not self.degrees:
            return ndtr(z)
        z = z.clip(-1e6, 1e6)
        even = self.degrees + self.degrees % 2
        cosine, series = even / (even + z * z), 1.0
        for term in range(even // 2 - 1, 0, -1):
            series = 1 + series * cosine * (2 * term - 1) / (2 * term)
        return 0.5 + 0.5 * z * np.sqrt(cosine / even) * series


def _scratch(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n_labels, n_nodes = places.shape[-2:]
    return np.empty((n_labels, 3, PANEL), np.float32), np.empty((2, n_nodes), np.float32)


def _by_label(table: np.ndarray, fill: float) -> np.ndarray:
    out = np.full((table.shape[1], padded(len(table), PANEL)), fill, np.float32)
    out[:, : len(table)] = table.T
    return out
