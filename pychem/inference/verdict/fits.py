"""The best single history and the best mixtures, with every allowance for how the stars were chosen and measured."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from pychem import gce, phylo
from pychem.core.tasks import in_threads
from pychem.inference.likelihood import Likelihood
from pychem.inference.observations import Observations, short_name
from pychem.inference.search import BestFit, best_fit
from pychem.inference.setups import Setup
from pychem.inference.starts import histories_of, vector_of
from pychem.populations.mixture import refined_groups

#: Beyond the default fit's: gas at the start, a smooth selection in time and in [Fe/H], and a slope with [Fe/H] in
#: each element's yield. Without them, a second history would be needed to make up for each.
ALLOWANCES = ("gas_mass", "sfr_power", "time_slope", "feh_min", "feh_max", "tilt")
#: In the log posterior. A verdict turns on differences of ten or more.
TOLERANCE = 0.3

#: No model describes stars that scatter by more than the first (dex), or by the second and so many times their errors.
WIDEST, WIDE, TIMES_ERRORS = 0.3, 0.12, 4
MOST_OUTLIERS = 0.2
#: Nor stars for which the typical yield must be off by this many dex, or by this many for each dex of [Fe/H].
FURTHEST_YIELD, STEEPEST_YIELD = 1.0, 0.5


@cache
def _setups() -> tuple[Setup, Setup]:
    """With a power law of Type Ia delays, and with an exponential."""
    setup = Setup.named("default").with_parameters(scale_each_ia=1, **dict.fromkeys(ALLOWANCES, "free"))
    return setup, replace(setup, model=setup.model.replace(delays=gce.ExponentialDelays()))


def best_single(data: Observations, rng: np.random.Generator) -> BestFit:
    """Under whichever law of delays suits the stars better."""
    first = _search(Likelihood(data, _setups()[0]), rng, starts=3)
    return _better(first, _search(Likelihood(data, _setups()[1]), rng, near=first))


def second_try(single: BestFit, mixture: BestFit, rng: np.random.Generator) -> BestFit:
    """Start again from each history of a mixture, so that a search that failed is not taken for evidence."""
    return _better(single, _search(single.likelihood, rng, near=mixture))


def larger_mixtures(fit: BestFit, partitions: Sequence[np.ndarray], rng: np.random.Generator) -> list[BestFit]:
    """Mixtures with one more history, the likeliest first.

    The search starts from Ward's groups, refined, from the tree's branches and from the caller's partitions. A broad
    disc is often best fitted by cutting it in two, whatever lies beside it, so for two histories there is a second
    answer: a history for each of Ward's groups.
    """
    data, setup, k = fit.likelihood.data, fit.likelihood.setup, fit.likelihood.k + 1
    iron, ratios = data.values[:, :1], _over_iron(data)
    labels = [data.labels[0], *(label.replace("/H]", "/Fe]") for label in data.labels[1:])]
    groups = np.unique(refined_groups(np.hstack([iron, ratios]), labels, k, rng, "python"), return_inverse=True)[1]
    branches = phylo.nj(np.hstack([iron, ratios + iron]), backend="python").cut(k)
    likelihood, streams = Likelihood(data, setup, k), rng.spawn(2)
    searches = [partial(_search, likelihood, streams[0], fit, [groups, branches, *partitions], starts=2)]
    if k == 2 == groups.max() + 1:
        searches.append(partial(_as_known, groups, likelihood, fit, streams[1]))
    return sorted(in_threads(operator.call, searches), key=lambda each: -each.log_likelihood)


def misfit(fit: BestFit) -> str | None:
    """What is wrong, if the fit had to stretch so far that it says nothing of the stars' history."""
    data, parameters = fit.likelihood.data, fit.parameters
    scatter, error = np.median(fit.scatter[1:]), np.median(data.errors[:, 1:][~np.isnan(data.values[:, 1:])])
    # A steep track can pass the scatter of the ratios on to [Fe/H].
    whole = np.hypot(scatter, fit.scatter[0])
    if whole > WIDEST or (error and scatter > max(WIDE, TIMES_ERRORS * error)):
        return f"they scatter about the best tracks by {whole:.2f} dex beyond their errors"
    if fit.outlier.mean() > MOST_OUTLIERS:
        return f"{fit.outlier.mean():.0%} of them lie far from the best tracks"
    names = [short_name(label) for label in data.labels[1:]]
    if (offset := np.median(np.abs(np.log10([parameters[f"scale_{name}"] for name in names])))) > FURTHEST_YIELD:
        return f"the yields would have to be wrong by {offset:.1f} dex"
    if (tilt := np.median(np.abs([parameters[f"tilt_{name}"] for name in names]))) > STEEPEST_YIELD:
        return f"their ratios depart from the best tracks by {tilt:.1f} dex for each dex of [Fe/H]"
    return None


def _as_known(groups: np.ndarray, mixture: Likelihood, single: BestFit, rng: np.random.Generator) -> BestFit:
    """The mixture of the histories that these groups have, were they known to be right."""
    known = _search(Likelihood(mixture.data, mixture.setup, groups=groups), rng, near=single)
    return BestFit(mixture, vector_of(mixture, histories_of(known.likelihood, known.values), known.shares))


def _search(
    likelihood: Likelihood,
    rng: np.random.Generator,
    near: BestFit | None = None,
    partitions: Sequence[np.ndarray] = (),
    starts: int = 1,
) -> BestFit:
    return best_fit(likelihood, near=near, partitions=partitions, starts=starts, tolerance=TOLERANCE, rng=rng)


def _better(*fits: BestFit) -> BestFit:
    return max(fits, key=lambda fit: fit.log_posterior)


def _over_iron(data: Observations) -> np.ndarray:
    """By (star, element): [X/Fe], or the element's median where a star lacks it."""
    ratios = data.values[:, 1:] - data.values[:, :1] * [label.endswith("/H]") for label in data.labels[1:]]
    return np.where(np.isnan(ratios), np.nanmedian(ratios, axis=0), ratios)
