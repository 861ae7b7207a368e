"""From proper motions to the stars' motions within their cluster."""

from typing import NamedTuple

import numpy as np

#: Proper motions are used if, for the dispersion, they are worth this many stars without errors.
FEWEST_MOTIONS = 30
#: A star is not a member if it is this many standard deviations from the cluster's motion.
OUTLIER = 5.0
#: Before the stars are seen, the true variances are the stated ones to within this share.
ERROR_DOUBT = 0.2


class Internal(NamedTuple):
    #: In units of the dispersion, with the covariances of their errors. All three are 0 for a star that is not used.
    motions: np.ndarray
    noise: np.ndarray
    weights: np.ndarray
    #: The true errors over the stated ones. ``noise`` includes it.
    error_scale: float


def rings(n: int) -> list[np.ndarray]:
    """Stars are compared within rings, since the faint ones are lost in the hot centre."""
    return np.array_split(np.arange(n), max(1, min(12, n // 100)))


def internal(places: np.ndarray, motions: np.ndarray, noise: np.ndarray, usable: np.ndarray) -> Internal | None:
    """None if the motions do not show the dispersion. The stars are in order of radius.

    The cluster's own motion is taken out. So is a uniform expansion, which is how perspective shows a motion along
    the line of sight: fitting it needs no distance or radial velocity, and a settled cluster has none of its own.
    """
    if usable.sum() < FEWEST_MOTIONS:
        return None
    x, v, stated = places[usable], motions[usable], noise[usable, :2].mean(axis=1)
    ring = np.concatenate([np.full(len(each), k) for k, each in enumerate(rings(len(x)))])
    # Starting from the medians keeps field stars from setting the motion or the dispersion.
    squares = ((v - np.median(v, axis=0)) ** 2).mean(axis=1)
    variance, inflation = np.median(squares) / np.log(2), 1.0
    least = 1e-6 * variance
    for _ in range(25):  # The fixed point is the maximum of the likelihood.
        if variance <= least:
            return None
        total = variance + inflation * stated
        weights = variance / total * (2 * squares < OUTLIER**2 * total)
        own, offsets = v - weights @ v / weights.sum(), x - weights @ x / weights.sum()
        own -= offsets * (weights @ (own * offsets)).sum() / (weights @ offsets**2).sum()
        squares, precision = (own[:, 0] ** 2 + own[:, 1] ** 2) / 2, (weights / variance) ** 2
        # Within a ring, the squares rise with the stated variances by the factor that those are too small.
        spread = stated - (np.bincount(ring, precision * stated) / np.bincount(ring, precision).clip(1e-300))[ring]
        prior = ERROR_DOUBT**-2
        inflation = max((precision @ (spread * squares) + prior) / (precision @ spread**2 + prior), 0.25)
        variance = np.average(squares - inflation * stated, weights=precision)
    if variance <= least or (weights**2).sum() < FEWEST_MOTIONS:
        return None
    found = Internal(np.zeros_like(motions), np.zeros_like(noise), np.zeros(len(places)), float(np.sqrt(inflation)))
    rows, used = np.flatnonzero(usable)[weights > 0], weights > 0
    found.motions[rows], found.noise[rows] = own[used] / np.sqrt(variance), noise[rows] * inflation / variance
    found.weights[rows] = weights[used]
    return found
