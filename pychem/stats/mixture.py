"""Gaussian mixtures for thousands of small samples at once.

The model and the defaults are those of scikit-learn's ``GaussianMixture``, which spends most of a
100-point fit on overhead: full covariances, a start from k-means, and EM to a tolerance of 1e-3.
Only its ridge differs: here it is a share of the sample's variance, so that the units of the data do not matter.
"""

import numpy as np
from numpy.typing import ArrayLike

from pychem.core.checks import Seed, count, finite_array
from pychem.core.errors import InputError
from pychem.core.tasks import chunks, in_threads

RIDGE = 1e-6
TOLERANCE = 1e-3
MAX_ITERATIONS = 100


def mixture_groups(samples: ArrayLike, k: int = 2, *, rng: Seed = None) -> np.ndarray:
    """Fit a Gaussian mixture with full covariances to each of many samples.

    Parameters
    ----------
    samples : array_like, shape (samples, points, coordinates)
        The samples. Shifting one, or changing its unit, does not change its groups.
    k : int
        The number of components.
    rng : int or numpy.random.Generator, optional
        The seed of the k-means starts.

    Returns
    -------
    numpy.ndarray of int, shape (samples, points)
        Each point's likeliest component, from 0 to k - 1.

    Examples
    --------
    >>> from pychem import stats
    >>> groups = stats.mixture_groups([[[0.0], [0.1], [0.2], [5.0], [5.1], [5.3]]], rng=0)[0]
    >>> (groups == groups[0]).tolist()
    [True, True, True, False, False, False]
    """
    stack, k = finite_array("samples", samples, 3), count("k", k)
    if k > stack.shape[1]:
        raise InputError(f"{stack.shape[1]} points cannot form {k} groups.")
    draws = np.random.default_rng(rng).random((len(stack), k))
    groups = np.empty(stack.shape[:2], np.int64)

    def fit(part: slice) -> None:
        points = stack[part] - stack[part].mean(axis=1, keepdims=True)
        spread = points.std(axis=(1, 2), keepdims=True)
        points /= np.where(spread > 0, spread, 1)
        groups[part] = expectation_maximisation(points, k_means(points, draws[part]), k)

    in_threads(fit, chunks(len(stack), 1 + 12_800 // stack.shape[1]))
    return groups


def k_means(stack: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Lloyd's iterations from a k-means++ start, which takes one uniform draw a centre."""
    k, rows = draws.shape[1], np.arange(len(stack))
    centres = np.empty((len(stack), k, stack.shape[2]))
    weight = np.ones(stack.shape[:2])
    for group in range(k):
        cumulative = weight.cumsum(axis=1)
        centres[:, group] = stack[rows, (cumulative < draws[:, [group]] * cumulative[:, -1:]).sum(axis=1)]
        squared = ((stack - centres[:, [group]]) ** 2).sum(axis=2)
        weight = np.minimum(weight, squared) if group else squared

    labels = np.full(stack.shape[:2], -1)
    for _ in range(MAX_ITERATIONS):
        nearest = ((centres**2).sum(axis=2)[:, np.newaxis] - 2 * stack @ centres.mT).argmin(axis=2)
        if np.array_equal(nearest, labels):
            break
        labels = nearest
        centres = _moments(stack, _one_hot(labels, k))[1]
    return labels


def expectation_maximisation(stack: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """The likeliest component of each point, after EM from the given groups."""
    result = np.empty_like(labels)
    active = np.arange(len(stack))
    shares = _one_hot(labels, k)
    previous = np.full(len(stack), -np.inf)
    converged = np.zeros(len(stack), bool)
    for _ in range(MAX_ITERATIONS + 1):
        log_joint = _log_joint(stack[active], shares)
        result[active] = log_joint.argmax(axis=1)
        # A sample leaves one round after it converges: its labels come from the final parameters.
        active, log_joint, previous = active[~converged], log_joint[~converged], previous[~converged]
        if not len(active):
            break
        log_density = np.logaddexp.reduce(log_joint, axis=1, keepdims=True)
        shares = np.exp(log_joint - log_density)
        likelihood = log_density.mean(axis=(1, 2))
        converged, previous = np.abs(likelihood - previous) < TOLERANCE, likelihood
    return result


def _one_hot(labels: np.ndarray, k: int) -> np.ndarray:
    return (labels[:, np.newaxis] == np.arange(k)[:, np.newaxis]).astype(float)


def _moments(stack: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sizes = shares.sum(axis=2, keepdims=True) + 10 * np.finfo(float).eps
    return sizes, shares @ stack / sizes


def _log_joint(stack: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """log(weight x density), up to a constant, by (sample, component, point), refitted to these shares."""
    sizes, means = _moments(stack, shares)
    offset = stack[:, np.newaxis] - means[:, :, np.newaxis]
    covariance = (offset * (shares / sizes)[..., np.newaxis]).mT @ offset + RIDGE * np.eye(stack.shape[2])
    root = np.linalg.cholesky(covariance)
    whitened = offset @ np.linalg.inv(root).mT
    log_volume = np.log(np.linalg.diagonal(root)).sum(axis=2, keepdims=True)
    return np.log(sizes) - log_volume - np.einsum("skpc,skpc->skp", whitened, whitened) / 2
