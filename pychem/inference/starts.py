"""Where the search for the best fit sets out from."""

from collections.abc import Iterable

import numpy as np

from pychem.inference.climbing import log_posterior
from pychem.inference.likelihood import Likelihood
from pychem.inference.observations import short_name
from pychem.inference.parameters import SHARE

#: Random histories among which the starts are chosen.
POOL = 96
#: A history's parameters by name, with the shared ones.
Named = dict[str, float]


def histories_of(likelihood: Likelihood, values: np.ndarray) -> list[Named]:
    keys = list(zip(likelihood.parameters.keys, values.tolist(), strict=True))
    return [{name: value for (own, name), value in keys if own in (0, k)} for k in range(1, likelihood.k + 1)]


def vector_of(likelihood: Likelihood, histories: list[Named], shares: Iterable[float] = ()) -> np.ndarray:
    """The first history gives the shared parameters. What a history lacks is its stock prior's median."""
    parameters, shares = likelihood.parameters, list(shares)
    values = parameters.likely(np.zeros((1, len(parameters.keys))))[0]
    for index, (history, name) in enumerate(parameters.keys):
        given = histories[max(history - 1, 0)].get(name, values[index])
        values[index] = (shares[history - 1] if shares else values[index]) if name == SHARE else given
    return values


def single_starts(one: Likelihood, count: int, rng: np.random.Generator) -> np.ndarray:
    """The likeliest of many random histories, each with the yields that centre it on the stars."""
    parameters, data, curves = one.parameters, one.data, one.curves
    varied = [history > 0 or name in ("scale_ia", "Fe_cc", "Fe_ia") for history, name in parameters.keys]
    pool = parameters.likely(0.9 * rng.standard_normal((2 * POOL, len(varied))) * varied)
    places, weights, _ = curves(parameters.by_history(pool)[:, 0])
    miss = one.extent.centre - np.einsum("mln,mn->ml", places, weights)
    for k, label in enumerate(data.labels):
        if (name := f"scale_{short_name(label)}") in one.names and k:
            pool[:, one.names.index(name)] *= 10 ** (miss[:, k] - miss[:, 0] * label.endswith("/H]")).clip(-1.5, 1.5)
    if "end_age" in one.names:
        column = pool[:, one.names.index("end_age")]
        column[:] = np.maximum(column + 10 ** one.extent.centre[-1] * (1 - 10 ** -miss[:, -1]), 0.1)
    deviates = parameters.deviates(pool).clip(-4.5, 4.5)
    heights = log_posterior(one, deviates)
    return parameters.values(deviates[np.argsort(-heights, kind="stable")[:count]])


def pool_around(one: Likelihood, known: list[Named], rng: np.random.Generator) -> np.ndarray:
    """The known histories first, then others near to them and far, all with the first's shared parameters."""
    parameters = one.parameters
    own = np.array([history > 0 for history, _ in parameters.keys])
    centres = parameters.deviates(np.array([vector_of(one, [each]) for each in known]))
    near = centres[rng.integers(len(known), size=POOL)] + rng.standard_normal((POOL, len(own))) * own * rng.uniform(
        0.1, 0.8, (POOL, 1)
    )
    far = parameters.deviates(parameters.likely(rng.standard_normal((POOL, len(own)))))
    return parameters.values(np.vstack([centres, near, np.where(own, far, centres[0])]))


def best_for_parts(densities: np.ndarray, parts: np.ndarray, k: int) -> list[int]:
    """For each part of the stars, the history of the pool that suits it best, and suits no earlier part."""
    chosen: list[int] = []
    for part in range(k):
        sums = densities[:, parts == part].sum(axis=1)
        sums[chosen] = -np.inf
        chosen.append(int(sums.argmax()))
    return chosen


def best_together(densities: np.ndarray, first: list[int], k: int) -> tuple[list[int], np.ndarray]:
    """The k histories of the pool that do best as a mixture, starting from ``first``; and their shares."""
    relative = np.exp(densities - densities.max(axis=0)) + 1e-30
    chosen, shares = first[:k], np.full(k, 1 / k)
    for turn in range(len(chosen), 3 * k):
        others = [index for index in range(len(chosen)) if index != turn % k]
        rest = shares[others] @ relative[[chosen[index] for index in others]]
        gains = np.log(rest + shares[turn % k] * relative).sum(axis=1)
        gains[[chosen[index] for index in others]] = -np.inf
        chosen[turn % k : turn % k + 1] = [int(gains.argmax())]
        for _ in range(3 * (len(chosen) == k)):
            members = shares[:, np.newaxis] * relative[chosen]
            shares = 0.02 / k + 0.98 * (members / members.sum(axis=0)).mean(axis=1)
    return chosen, shares


def own_partitions(iron: np.ndarray, residuals: np.ndarray, k: int) -> list[np.ndarray]:
    """Equal parts across the track, along the main axis of the residuals, and equal parts in [Fe/H]."""
    across = np.nan_to_num(residuals)
    across = np.clip(across, *np.percentile(across, [1, 99], axis=0))
    axis = np.linalg.eigh(across.T @ across)[1][:, -1]
    return [np.argsort(np.argsort(each, kind="stable")) * k // len(each) for each in (across @ axis, iron)]
