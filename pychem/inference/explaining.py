"""What one vector of parameters says of each star."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from pychem.core.tasks import chunks
from pychem.inference.likelihood import Likelihood

STARS_AT_ONCE = 8192


class Explanation(NamedTuple):
    log_likelihood: np.ndarray
    #: By (star, history), were the star no outlier.
    membership: np.ndarray
    outlier: np.ndarray
    #: By (star, label): its mean place on the tracks. Then its mean age there and that age's spread, in Gyr.
    place: np.ndarray
    age: np.ndarray
    age_spread: np.ndarray


def explain(likelihood: Likelihood, values: np.ndarray) -> Explanation:
    data, groups = likelihood.data, likelihood.groups
    if len(data) > STARS_AT_ONCE:
        parts = [
            likelihood.on(data[rows], None if groups is None else groups[rows])
            for rows in chunks(len(data), STARS_AT_ONCE)
        ]
        return Explanation(*map(np.concatenate, zip(*(explain(part, values) for part in parts), strict=True)))

    curves, k = likelihood.curves, likelihood.k
    rows = likelihood.parameters.by_history(values[np.newaxis])[0]
    places, weights, _ = curves(rows, with_age=True)
    carried = np.concatenate([places, places[:, -1:] ** 2], axis=1, dtype=float)
    log_density, means = np.full((len(data), k), -np.inf), np.zeros((len(data), k, carried.shape[1]))
    for history in range(k):
        own, one = 0 if groups is None else history, [history]
        members, densities = likelihood.members[own], likelihood.densities[own]
        terms = np.empty((len(densities), places.shape[2]), np.float32)
        track = np.ascontiguousarray(places[one, :-1])
        log_density[members, history] = densities(track, weights[one], curves.scatter(rows[one]), terms)[0]
        chances = terms + np.float64(1e-300)
        means[members, history] = chances @ carried[history].T / chances.sum(axis=1, keepdims=True)

    outliers = curves.outliers(rows)[0]
    with np.errstate(divide="ignore"):
        log_density += np.log(likelihood.parameters.shares(values[np.newaxis]) * (1 - outliers))
        stray = likelihood.as_outlier + np.log(outliers)
    whole, membership = np.logaddexp(np.logaddexp.reduce(log_density, axis=1), stray), softmax(log_density, axis=1)
    mean = np.einsum("sk,skl->sl", membership, means)
    spread = np.sqrt(np.maximum(mean[:, -1] - mean[:, -2] ** 2, 0))
    return Explanation(whole, membership, np.exp(stray - whole), mean[:, :-2], mean[:, -2], spread)
