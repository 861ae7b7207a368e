"""Chains, summed up for each parameter, with what a reader must know before trusting it."""

import numpy as np
import pandas as pd

from pychem.inference.diagnostics import effective_size, r_hat
from pychem.inference.likelihood import Likelihood
from pychem.inference.parameters import SHARE
from pychem.inference.priors import Prior, Priors

SHARED = "shared"
REPEATS_PRIOR, AT_LOWER, AT_UPPER = "repeats its prior", "on its lower bound", "on its upper bound"
#: A posterior this wide and this central, in the prior's normal deviates, says next to nothing new.
PRIOR_WIDTH, PRIOR_SHIFT = 0.8, 0.5
#: A bound cuts a posterior if it lies this near the 2.5% point, as a share of the way from there to the median.
NEAR_BOUND = 0.15

#: (history from 1, or 0 for all; name)
Key = tuple[int, str]


def all_values(likelihood: Likelihood, values: np.ndarray) -> dict[Key, np.ndarray]:
    """The free parameters by vector, and those that follow from them."""
    parameters = likelihood.parameters
    found = dict(zip(parameters.keys, values.T, strict=True))
    if parameters.n_shares:
        found[likelihood.k, SHARE] = parameters.shares(values)[:, -1]
    for history in range(1, likelihood.k + 1):
        if (history, "end_age") in found:
            end_time = found.get((history, "end_time"), parameters.model.end_time)
            found[history, "start_age"] = found[history, "end_age"] + end_time
    return dict(sorted(found.items(), key=lambda item: item[0][0] or np.inf))


def estimates(likelihood: Likelihood, chains: np.ndarray, best: np.ndarray, names: tuple[str, ...]) -> pd.DataFrame:
    """A row for each parameter of `all_values`. ``chains`` holds values by (chain, draw, parameter)."""
    parameters, flat = likelihood.parameters, chains.reshape(-1, chains.shape[2])
    found, peak = all_values(likelihood, flat), all_values(likelihood, best[np.newaxis])
    priors = dict(zip(parameters.keys, parameters.priors, strict=False))  # The shares have none of their own.
    every = np.column_stack(list(found.values())).reshape(*chains.shape[:2], -1)
    low, median, high = np.percentile(every, [16, 50, 84], axis=(0, 1))
    return pd.DataFrame(
        {
            "history": [names[history - 1] if history or likelihood.k == 1 else SHARED for history, _ in found],
            "parameter": [name for _, name in found],
            "median": median,
            "low": low,
            "high": high,
            "best": [each[0] for each in peak.values()],
            "ess": effective_size(every).round(),
            "r_hat": r_hat(every),
            "prior": [str(priors.get(key, "flat" if key[1] == SHARE else "end_time + end_age")) for key in found],
            "note": [_note(each, priors[key]) if key in priors else "" for key, each in found.items()],
        }
    )


def _note(values: np.ndarray, prior: Prior) -> str:
    deviates = Priors([prior]).deviates(values[:, np.newaxis])
    if deviates.std() > PRIOR_WIDTH and abs(deviates.mean()) < PRIOR_SHIFT:
        return REPEATS_PRIOR
    points = np.array([prior.low, *np.percentile(values, [2.5, 50, 97.5]), prior.high])
    with np.errstate(divide="ignore"):
        gaps = np.abs(np.diff(np.log(points) if "_" in prior.kind else points))
    return AT_LOWER if gaps[0] < NEAR_BOUND * gaps[1] else AT_UPPER if gaps[3] < NEAR_BOUND * gaps[2] else ""
