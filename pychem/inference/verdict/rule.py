"""From fits and valleys to a verdict. docs/verdict.md gives the rule and its trials."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pychem.catalog import Catalog
from pychem.core.checks import Seed
from pychem.core.errors import InputError
from pychem.core.tasks import chunks, in_threads
from pychem.inference.observations import Observations
from pychem.inference.search import BestFit, checked_partitions
from pychem.inference.verdict import fits as fitting
from pychem.inference.verdict import sample
from pychem.inference.verdict.result import HistoryVerdict
from pychem.inference.verdict.valleys import Valley, Valleys
from pychem.stats.libraries import one_thread

MOST_HISTORIES = 4
#: A further history must raise the log likelihood by this times ln N.
PENALTY = 3.0
#: The significance that a valley needs. A fainter one will do between just two histories, where there are few places
#: to look, if their mixture raises the log likelihood by this much for each star.
CLEAR, FAINT, DECISIVE = 2.5, 1.5, 0.1
STARS_A_TASK = 50_000


@dataclass(frozen=True, eq=False)
class Parting:
    mixture: BestFit
    #: For each of its histories, a number from 0 that it shares with those from which no valley parts it.
    groups: np.ndarray
    #: The faintest valley that parts two groups; an empty one if there is one group.
    valley: Valley

    @property
    def count(self) -> int:
        return int(self.groups.max()) + 1


def count_histories(
    stars: Catalog,
    elements: Iterable[str] | str | None = None,
    *,
    partitions: Iterable[ArrayLike] = (),
    rng: Seed = None,
) -> HistoryVerdict:
    """Say whether stars come from one chemical history or from several.

    The best one-zone history is held against mixtures of two and more, with free yields, scatter and selection.
    Histories count as separate only if a mixture is much likelier and stars are scarce between them. Ages are not
    used. A sample that cannot be tested gets the verdict "untested" and the reason, not an error.

    Parameters
    ----------
    stars : Catalog
        Any number of them, with or without errors and gaps. A large sample is fitted on a random part.
    elements : iterable of str or str, optional
        The elements or ratios to choose from; by default all. [Fe/H] and up to seven of them are used.
    partitions : iterable of array_like
        Divisions of the stars, as a label for each, from which the search for a mixture also starts. It always starts
        from Ward's groups and from the branches of a neighbour-joining tree.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    HistoryVerdict
        With a row for each of the stars.

    References
    ----------
    The likelihood is that of Johnson et al. (2023), MNRAS 526, 5084, doi:10.1093/mnras/stad2985.

    Examples
    --------
    >>> from pychem import gce, inference
    >>> stars = gce.mock_stars(gce.evolve({"disc": gce.MW_FID, "dwarf": gce.DWARF_FID}), 100, errors=0.05, rng=1)
    >>> found = inference.count_histories(stars, rng=1)
    >>> found.verdict, found.count
    ('several', 2)
    """
    if not isinstance(stars, Catalog):
        raise InputError(f"count_histories needs a Catalog, not a {type(stars).__name__}. catalog.read makes one.")
    divisions = checked_partitions(partitions, len(stars))
    generator, undivided = np.random.default_rng(rng), np.ones((len(stars), 1))
    try:
        data = sample.observations(stars, elements)
        fitted, counted = sample.chosen_rows(data, generator)
    except sample.Untestable as why:
        return HistoryVerdict("untested", str(why), stars, undivided)

    with one_thread("blas"):  # The matrices are small, and BLAS's idle threads would spin.
        fits, parting = _search(data[fitted], data[counted], [each[fitted] for each in divisions], generator)
    best = fits[0] if not parting else parting.mixture if parting.count > 1 else fits[1]
    if misfit := fitting.misfit(best):
        return HistoryVerdict("untested", f"No one-zone model describes them: {misfit}.", stars, undivided, fits, best)
    reason = _evidence(fits, parting)
    if not parting:
        return HistoryVerdict("one", reason, stars, undivided, fits, best)
    if parting.count == 1:
        return HistoryVerdict("broadened", reason, stars, undivided, fits, best)
    return HistoryVerdict("several", reason, stars, _probabilities(parting, data), fits, best, parting.valley)


def _needed_gain(n_stars: int) -> float:
    return PENALTY * float(np.log(n_stars))


def _search(
    fitted: Observations, counted: Observations, partitions: list[np.ndarray], rng: np.random.Generator
) -> tuple[tuple[BestFit, ...], Parting | None]:
    """The fits of one history and more, and the clearest parting; none if one history is enough."""
    single, needed = fitting.best_single(fitted, rng), _needed_gain(len(fitted))
    mixtures = fitting.larger_mixtures(single, partitions, rng)
    if mixtures[0].log_likelihood - single.log_likelihood > needed:
        single = fitting.second_try(single, mixtures[0], rng)
    fits, partings = [single, mixtures[0]], []
    while fits[-1].log_likelihood - fits[-2].log_likelihood > needed:
        partings += [_parted(each, single, counted, rng) for each in mixtures]
        # A third is tried even if two do not part, since a broad disc may take up both and hide a small neighbour.
        if len(fits) == MOST_HISTORIES or (len(fits) > 2 and partings[-1].count < len(fits)):
            break
        mixtures = fitting.larger_mixtures(fits[-1], partitions, rng)
        fits.append(mixtures[0])
    return tuple(fits), max(partings, key=lambda each: (each.count, each.valley.significance), default=None)


def _parted(mixture: BestFit, single: BestFit, counted: Observations, rng: np.random.Generator) -> Parting:
    k, valleys = mixture.likelihood.k, Valleys(mixture.on(counted), single, rng)
    least = FAINT if k == 2 and (mixture.by_star - single.by_star).mean() > DECISIVE else CLEAR
    found = {pair: valleys.between(*pair) for pair in itertools.combinations(range(k), 2)}
    parted = [{*pair} for pair, valley in found.items() if valley.significance >= least]
    groups = np.arange(k)
    for first, second in found:
        # A history that a valley parts from either of the two is no bridge between them.
        no_bridges = [other for other in range(k) if {first, other} in parted or {second, other} in parted]
        if no_bridges and {first, second} not in parted:
            found[first, second] = valleys.between(first, second, without=no_bridges)
        if found[first, second].significance < least:
            groups[groups == groups[second]] = groups[first]
    parting = [valley for (first, second), valley in found.items() if groups[first] != groups[second]]
    faintest = min(parting, key=lambda each: each.significance, default=Valley())
    return Parting(mixture, np.unique(groups, return_inverse=True)[1], faintest)


def _probabilities(parting: Parting, data: Observations) -> np.ndarray:
    """By (star, group), in order of the groups' mean [Fe/H]."""
    members, mixture = np.eye(parting.count)[parting.groups], parting.mixture
    weights = mixture.membership @ members
    iron = mixture.likelihood.data.values[:, 0] @ weights / weights.sum(axis=0)
    parts = in_threads(lambda rows: mixture.on(data[rows]).membership, chunks(len(data), STARS_A_TASK))
    return np.vstack(parts) @ members[:, np.argsort(iron)]


def _evidence(fits: tuple[BestFit, ...], parting: Parting | None) -> str:
    mixture = fits[parting.mixture.likelihood.k - 1 if parting else 1]
    gain, needed = mixture.log_likelihood - fits[0].log_likelihood, _needed_gain(len(mixture.likelihood.data))
    k = mixture.likelihood.k
    likelier = (
        f"A mixture of {k} raises the log likelihood by {max(gain, 0):.1f}, where {(k - 1) * needed:.1f} is needed"
    )
    if not parting:
        return f"{likelier}."
    if parting.count == 1:
        return f"{likelier}, but no clear valley in the density of stars lies between its histories."
    valley = parting.valley
    where = "at the same [Fe/H], " * valley.side_by_side
    return (
        f"{likelier}, and a valley parts the histories: {where}equal windows hold {valley.peak:,} stars on the "
        f"sparser one and {valley.between:,} between."
    )
