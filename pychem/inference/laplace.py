"""A first guess at the posterior, from its shape around the peaks. It only steers the sampler's proposals."""

import numpy as np

from pychem.inference.bending import Bend, Density, measured_bend, no_bend
from pychem.inference.climbing import Climb
from pychem.inference.proposals import Mixture
from pychem.inference.warping import Warp

MOST_BENDING = 14
#: A posterior that is narrower than this share of its prior is as good as straight.
LOOSE = 0.1


def first_guess(
    density: Density, warp: Warp, peaks: list[Climb], leaders: np.ndarray
) -> tuple[Mixture, Bend, np.ndarray]:
    """A part for each peak, the highest's bend, and the leaders that make it."""
    parts = []
    for peak in peaks:
        centre = warp.roughly_back(peak.deviates)
        slopes = warp(centre)[1]
        # The stars' gradients give the axes, but would give the widths only if the model were true.
        parts.append(_laplace(density, centre, np.linalg.inv(peak.information * np.outer(slopes, slopes)), 0.25))

    _, centre, covariance = parts[0]
    looseness = np.sqrt(covariance.diagonal()) * warp(centre)[1]
    bending = leaders[np.argsort(-looseness[leaders])][:MOST_BENDING]
    loose, bend = bending[looseness[bending] > LOOSE], no_bend(len(centre))
    if len(parts) == 1 and len(loose):
        bend = measured_bend(density, centre, covariance, loose)
        parts = [_laplace(lambda points: density(bend.restore(points)), centre, covariance, 1.0)]
    heights, means, covariances = map(np.array, zip(*parts, strict=True))
    masses = heights + np.linalg.slogdet(covariances)[1] / 2
    return Mixture(np.exp(masses - masses.max()) + 0.02, means, covariances), bend, bending


def _laplace(
    density: Density, centre: np.ndarray, guess: np.ndarray, reach: float
) -> tuple[float, np.ndarray, np.ndarray]:
    """The height, mean and covariance, from second differences of ``reach`` times the guessed widths."""
    axes = np.linalg.cholesky(guess).T
    first, second = np.triu_indices(len(axes))
    steps, height = reach * (axes[first] + axes[second]) / 2, density(centre[np.newaxis])[0]
    ahead, behind = ((density(centre + sign * steps) - height).clip(-10, 10) for sign in (1, -1))
    falls, along = -(ahead + behind) / reach**2, first == second
    curvature = np.empty(axes.shape)
    curvature[first, second] = curvature[second, first] = (4 * falls - falls[along][first] - falls[along][second]) / 2
    values, vectors = np.linalg.eigh(curvature)
    scaled = vectors / np.sqrt(values.clip(1 / 3, 3))
    root, shift = axes.T @ scaled, ((ahead - behind)[along] / (2 * reach) @ scaled).clip(-1, 1)
    moved = centre + root @ shift
    return height, moved if density(moved[np.newaxis])[0] > height else centre, root @ root.T
