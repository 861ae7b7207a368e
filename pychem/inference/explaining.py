"""What one vector of parameters says of each star, and how that changes with the parameters."""

from typing import NamedTuple

import numpy as np

from pychem.core.tasks import chunks
from pychem.inference.curves import Nodes, distinct
from pychem.inference.likelihood import IMPOSSIBLE, Likelihood

STARS_AT_ONCE = 8192
#: A star that is less likely than this to belong to a history has no say in its parameters.
STRANGER = 1e-6


class Origins(NamedTuple):
    log_likelihood: np.ndarray
    #: By (star, history), were the star no outlier.
    membership: np.ndarray
    outlier: np.ndarray


class Birthplaces(NamedTuple):
    #: By (star, label): its mean place on the tracks. Then its mean age there and that age's spread, in Gyr.
    place: np.ndarray
    age: np.ndarray
    age_spread: np.ndarray


def origins(likelihood: Likelihood, values: np.ndarray, nodes: Nodes | None = None) -> Origins:
    """``nodes`` are those of the vector's histories, if they are at hand."""
    curves = likelihood.curves
    rows = likelihood.parameters.by_history(values[np.newaxis])[0]
    places, weights, _ = nodes or curves(rows)
    scatter, outliers = curves.scatter(rows), curves.outliers(rows)[0]
    logs = np.full((likelihood.k, len(likelihood.data)), -np.inf)
    for history, (members, densities) in enumerate(likelihood.by_history):
        one = slice(history, history + 1)
        logs[history, members] = np.fmax(densities(places[one], weights[one], scatter[one])[0], IMPOSSIBLE)
    with np.errstate(divide="ignore"):
        logs += np.log(likelihood.parameters.shares(values[np.newaxis]).T * (1 - outliers))
        stray = likelihood.as_outlier + np.log(outliers)
    relative = np.exp(logs - (largest := logs.max(axis=0)))
    whole = np.logaddexp(largest + np.log(summed := relative.sum(axis=0)), stray)
    return Origins(whole, (relative / summed).T, np.exp(stray - whole))


def birthplaces(likelihood: Likelihood, values: np.ndarray, membership: np.ndarray) -> Birthplaces:
    curves = likelihood.curves
    rows = likelihood.parameters.by_history(values[np.newaxis])[0]
    (places, weights, _), scatter = curves(rows, with_age=True), curves.scatter(rows)
    carried = np.concatenate([places, places[:, -1:] ** 2], axis=1, dtype=float)
    mean = np.zeros((len(likelihood.data), carried.shape[1]))
    for history, (members, densities) in enumerate(likelihood.by_history):
        for some in chunks(len(members), STARS_AT_ONCE):
            chosen = np.arange(some.start, some.stop)
            chances = densities.chances(places[history, :-1], weights[history], scatter[history], chosen) + np.float64(
                1e-300
            )
            share = membership[members[some], history] / chances.sum(axis=1)
            mean[members[some]] += share[:, np.newaxis] * (chances @ carried[history].T)
    return Birthplaces(mean[:, :-2], mean[:, -2], np.sqrt(np.maximum(mean[:, -1] - mean[:, -2] ** 2, 0)))


def changes(likelihood: Likelihood, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each star's log likelihood at the first vector, and by (later vector, star) its change to first order.

    Only the tracks are worked out for every vector. One whose model cannot be run changes nothing.
    """
    curves, table = likelihood.curves, likelihood.parameters.by_history(values)
    rows, which = distinct(table.reshape(-1, table.shape[2]))
    which, (places, weights, valid), scatter = which.reshape(table.shape[:2]), curves(rows), curves.scatter(rows)
    here = origins(likelihood, values[0], Nodes(places[which[0]], weights[which[0]], valid[which[0]]))
    belonging = here.membership.T * (1 - here.outlier)

    outliers = curves.outliers(table[:, 0])
    shares = np.column_stack([likelihood.parameters.shares(values) * (1 - outliers[:, np.newaxis]), outliers])
    log_shares = np.log(shares.clip(1e-300))
    out = (log_shares[1:] - log_shares[0]) @ np.vstack([belonging, here.outlier])
    for own, share, (members, densities) in zip(which.T, belonging, likelihood.by_history, strict=True):
        moved, chosen = np.flatnonzero(own != own[0]), np.flatnonzero(share[members] > STRANGER)
        if len(moved) and len(chosen):
            models, stars = own[np.append(0, moved)], members[chosen]
            found = densities.changes(places[models], weights[models], scatter[models], chosen)
            out[np.ix_(moved - 1, stars)] += share[stars] * found
    out[~valid[which[1:]].all(axis=1)] = 0
    return here.log_likelihood, out
