"""The features that a verdict rests on, measured in the same way on a cluster and on its mocks."""

import numpy as np

from pychem.mergers.features import shape
from pychem.mergers.kernels import moments
from pychem.mergers.sample import Sample

#: The outer edges of the annuli for motions, as shares of the stars' weight. Radial orbits show most at the edge.
EDGES = 0.4, 0.7, 0.9
#: With large errors an annulus can seem to have no dispersion. It gets at least this share of the whole variance.
COLDEST = 0.15

#: Each feature's name in tables, and in words.
WITH_MOTIONS = {
    "rotation_inner": "Rotation V / σ, inner",
    "rotation_outer": "Rotation V / σ, outer",
    **{f"anisotropy_{k}": f"Radial anisotropy, annulus {k}" for k in (1, 2, 3, 4)},
    "m2": "m = 2 amplitude",
}
SHAPE_ALONE = {
    "m2": WITH_MOTIONS["m2"],
    **{f"m2_{k}": f"m = 2 amplitude, annulus {k}" for k in (1, 2, 3, 4)},
    "ellipticity": "Ellipticity from second moments",
}


class Gauge:
    """Measures any stars that match the sample's one for one, in order of radius."""

    def __init__(self, sample: Sample) -> None:
        self.noise, self.weights, n = sample.noise, sample.weights, len(sample.places)
        self.quarter = 4 * np.arange(n) // n
        self.names = list(SHAPE_ALONE if self.weights is None else WITH_MOTIONS)
        if self.weights is not None:
            self.annulus = np.searchsorted(EDGES, np.cumsum(self.weights**2) / (self.weights**2).sum())

    def features(self, places: np.ndarray, motions: np.ndarray | None) -> np.ndarray:
        flattening = shape(places, self.quarter)
        if self.weights is None:
            return flattening
        sums = np.zeros((len(EDGES) + 1, 5))
        moments.add_motions(places, motions, self.noise, self.weights, self.annulus, sums)
        weight, turning, squared_weight, radial, tangential = sums.T
        total = np.maximum(radial + tangential, 2 * COLDEST * squared_weight)
        spin = (turning / np.sqrt(total / (2 * squared_weight))).reshape(2, 2).sum(axis=1)
        spin /= np.copysign(weight.reshape(2, 2).sum(axis=1), spin.sum())
        return np.concatenate([spin, (radial - tangential) / total, flattening[:1]])


def profile(places: np.ndarray) -> float:
    """The radius that holds three quarters of these stars, which are in order of radius, over that which holds half."""
    return float(np.hypot(*places[3 * len(places) // 4]) / np.hypot(*places[len(places) // 2]))
