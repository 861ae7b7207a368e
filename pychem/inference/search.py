"""The best fit of one history or of several."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pychem import gce
from pychem.core.checks import Seed, count, number
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.core.tasks import in_threads
from pychem.inference import starts as starting
from pychem.inference.climbing import Climb, log_posterior
from pychem.inference.explaining import Origins, birthplaces, origins
from pychem.inference.likelihood import Likelihood
from pychem.inference.observations import Observations
from pychem.stats.libraries import one_thread

#: The starts compete on at most this many stars, and only the best goes on to them all.
SCOUTS = 500
#: After each so many steps, the worse half of the starts is given up.
ROUND = 7
MOST_STEPS = 100
#: A peak that is this far below the highest, in the log posterior, holds none of the posterior.
HOPELESS = 12


@dataclass(frozen=True, eq=False, repr=False)
class BestFit(Tabular):
    """The peak of the posterior, as `best_fit` finds it, and what it says of each star.

    Parameters
    ----------
    likelihood : Likelihood
        What was fitted.
    values : numpy.ndarray
        The parameters, in the order of ``likelihood.names``.

    Examples
    --------
    >>> from pychem import inference
    >>> best = best_fit(Likelihood(inference.mock_dwarf(60, rng=1)), rng=1)
    >>> best.membership.shape, best.residuals.shape
    ((60, 1), (60, 4))
    """

    likelihood: Likelihood
    values: np.ndarray

    def __repr__(self) -> str:
        return f"BestFit({self.likelihood.k} of {len(self.likelihood.data):,} stars, ln L {self.log_likelihood:.1f})"

    @functools.cached_property
    def _stars(self) -> Origins:
        return origins(self.likelihood, self.values)

    @property
    def _rows(self) -> np.ndarray:
        return self.likelihood.parameters.by_history(self.values[np.newaxis])[0]

    @property
    def parameters(self) -> dict[str, float]:
        """The values by name."""
        return dict(zip(self.likelihood.names, self.values.tolist(), strict=True))

    @property
    def models(self) -> list[gce.Model]:
        """Each history's model."""
        return self.likelihood.models(self.values)

    @property
    def log_likelihood(self) -> float:
        """The natural logarithm of the likelihood."""
        return float(self.by_star.sum())

    @property
    def log_posterior(self) -> float:
        """What the search maximises: the log likelihood, less half the prior's squared normal deviates."""
        return self.log_likelihood - 0.5 * float(
            (self.likelihood.parameters.deviates(self.values[np.newaxis]) ** 2).sum()
        )

    @property
    def by_star(self) -> np.ndarray:
        """Each star's log likelihood."""
        return self._stars.log_likelihood

    @property
    def membership(self) -> np.ndarray:
        """By (star, history): the probability of belonging to it, were the star no outlier."""
        return self._stars.membership

    @property
    def outlier(self) -> np.ndarray:
        """Each star's probability of being an outlier."""
        return self._stars.outlier

    @functools.cached_property
    def residuals(self) -> np.ndarray:
        """By (star, label): the measurement less the star's mean place on the tracks, in dex; NaN without one."""
        return self.likelihood.data.measured - birthplaces(self.likelihood, self.values, self.membership).place

    @property
    def shares(self) -> np.ndarray:
        """Each history's share of the stars."""
        if self.likelihood.groups is not None:
            return self.membership.mean(axis=0)
        return self.likelihood.parameters.shares(self.values[np.newaxis])[0]

    @property
    def scatter(self) -> np.ndarray:
        """By label: the scatter beyond the errors, in dex."""
        return self.likelihood.curves.scatter(self._rows)[0]

    @property
    def curves(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each history, its nodes by (node, label) and their weights, with any tilt and selection."""
        places, weights, _ = self.likelihood.curves(self._rows)
        return [(place.T.astype(float), weight.astype(float)) for place, weight in zip(places, weights, strict=True)]

    def draw(self, rng: Seed = None) -> Observations:
        """Draw a replica of the stars, as `Likelihood.simulate` does.

        Parameters
        ----------
        rng : int or numpy.random.Generator, optional
            The seed.

        Returns
        -------
        Observations
        """
        return self.likelihood.simulate(self.values, rng)

    def on(self, data: Observations) -> "BestFit":
        """Apply the same parameters to other stars.

        Parameters
        ----------
        data : Observations
            With the same labels.

        Returns
        -------
        BestFit
        """
        return BestFit(self.likelihood.on(data), self.values)

    def to_pandas(self) -> pd.DataFrame:
        """A row for each free parameter."""
        return pd.DataFrame({"parameter": self.likelihood.names, "value": self.values})


def best_fit(
    likelihood: Likelihood,
    *,
    near: BestFit | None = None,
    partitions: Iterable[ArrayLike] = (),
    starts: int = 4,
    tolerance: float = 0.01,
    rng: Seed = None,
) -> BestFit:
    """Search for the peak of the posterior from several starts.

    Parameters
    ----------
    likelihood : Likelihood
        Of one history, a mixture or known groups. A mixture's histories come out metal-poor first.
    near : BestFit, optional
        A fit of the same labels with any number of histories, whose histories are among the starts. Without one, a
        mixture starts from the best single history.
    partitions : iterable of arrays
        Divisions of the stars, as a label for each, from which a mixture also starts. The largest parts are used.
    starts : int
        How many starts of its own the search makes, beside those.
    tolerance : float
        It stops when two steps in a row gain less than this in the log posterior.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    BestFit

    Examples
    --------
    >>> from pychem import inference
    >>> best = best_fit(Likelihood(inference.mock_dwarf(200, rng=1)), rng=1)
    >>> 5 < best.parameters["eta"] < 40
    True
    """
    generator, starts = np.random.default_rng(rng), count("starts", starts, 1, starting.POOL)
    with one_thread("blas"):  # The matrices are small, and BLAS's idle threads would spin.
        found = peaks(likelihood, near, partitions, starts, number("tolerance", tolerance, positive=True), generator)
    return BestFit(likelihood, likelihood.parameters.values(found[0].deviates[np.newaxis])[0])


def peaks(
    likelihood: Likelihood,
    near: BestFit | None,
    partitions: Iterable[ArrayLike],
    starts: int,
    tolerance: float,
    rng: np.random.Generator,
    keep: int = 1,
) -> list[Climb]:
    """Up to ``keep`` distinct peaks, the highest first."""
    n_stars, groups = len(likelihood.data), likelihood.groups
    divisions = checked_partitions(partitions, n_stars)
    rows, scouts = np.arange(n_stars), likelihood
    if n_stars > 1.5 * SCOUTS * likelihood.k:
        rows = np.sort(rng.choice(n_stars, SCOUTS * likelihood.k, replace=False))
        scouts = likelihood.on(likelihood.data[rows], None if groups is None else groups[rows])

    values = _starts(scouts, near, [each[rows] for each in divisions], starts, tolerance, rng)
    deviates = likelihood.parameters.deviates(values).clip(-6, 6)
    deviates = deviates[np.isfinite(log_posterior(scouts, deviates))]
    if not len(deviates):
        raise InputError("No model that the set-up allows could be run. Check its fixed values and its priors.")
    climbs = [Climb(scouts, each, tolerance) for each in deviates]
    while len(climbs) > keep:
        climbs = _advanced(climbs, ROUND)[: max((len(climbs) + 1) // 2, keep)]
    for climb in (climbs := _advanced(climbs, MOST_STEPS)):
        climb.renumber(_metal_poor_first(likelihood, climb.deviates))
    if scouts is not likelihood:
        climbs = _advanced([Climb(likelihood, each.deviates, tolerance) for each in _distinct(climbs)], MOST_STEPS)
    return _distinct(climbs)


def checked_partitions(partitions: Iterable[ArrayLike], n_stars: int) -> list[np.ndarray]:
    divisions = [np.asarray(each) for each in partitions]
    if any(each.shape != (n_stars,) for each in divisions):
        raise InputError(f"Each of the partitions needs a label for each of the {n_stars:,} stars.")
    return divisions


def _distinct(climbs: list[Climb]) -> list[Climb]:
    """Those, the highest first, that reached a peak of their own which may hold some of the posterior."""
    found = climbs[:1]
    for climb in climbs[1:]:
        if climb.height > found[0].height - HOPELESS and all(map(climb.is_apart_from, found)):
            found.append(climb)
    return found


def _advanced(climbs: list[Climb], steps: int) -> list[Climb]:
    """After up to so many more steps, the highest first."""
    in_threads(lambda climb: climb.advance(steps), [each for each in climbs if not each.done])
    return sorted(climbs, key=lambda each: -each.height)


def _starts(
    likelihood: Likelihood,
    near: BestFit | None,
    partitions: list[np.ndarray],
    starts: int,
    tolerance: float,
    rng: np.random.Generator,
) -> np.ndarray:
    k, known = likelihood.k, [] if near is None else starting.histories_of(near.likelihood, near.values)
    if k == 1:
        own = starting.single_starts(likelihood, starts, rng)
        return np.vstack([*(starting.vector_of(likelihood, [each]) for each in known), own])

    one = likelihood.single()
    if near is None:
        near = best_fit(one, starts=starts, tolerance=10 * tolerance, rng=rng)
        known = starting.histories_of(one, near.values)
    pool = starting.pool_around(one, known, rng)
    densities = one.by_star(pool)
    if likelihood.groups is not None:
        partitions = [likelihood.groups]
    else:
        residuals = BestFit(one, pool[0]).residuals / np.hypot(one.extent.error, near.scatter).clip(0.01)
        partitions = [_largest_parts(each, k) for each in partitions]
        partitions += starting.own_partitions(one.data.values[:, 0], residuals, k)[: starts - 1]
    choices = [
        (starting.best_for_parts(densities, each, k), np.bincount(each + 1, minlength=k + 1)[1:] + 1.0)
        for each in partitions
    ]
    if likelihood.groups is None:
        choices.append(starting.best_together(densities, list(range(len(known))), k))
        if len(known) >= k:
            choices.append((np.argsort(-near.shares)[:k].tolist(), np.sort(near.shares)[::-1][:k]))
    while len(choices) < starts + len(partitions) - 2 * (likelihood.groups is None):
        some = rng.permutation(len(pool))[: len(pool) // 4]
        if likelihood.groups is None:
            chosen, shares = starting.best_together(densities[some], [int(rng.integers(len(some)))], k)
        else:
            chosen, shares = starting.best_for_parts(densities[some], likelihood.groups, k), np.ones(k)
        choices.append((some[chosen].tolist(), shares))
    return np.array(
        [
            starting.vector_of(
                likelihood, [starting.histories_of(one, pool[j])[0] for j in chosen], shares / shares.sum()
            )
            for chosen, shares in choices
        ]
    )


def _largest_parts(labels: np.ndarray, k: int) -> np.ndarray:
    """From 0 by size, and -1 for the parts past the kth."""
    _, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    rank = np.argsort(np.argsort(-sizes, kind="stable"))[codes]
    return np.where(rank < k, rank, -1)


def _metal_poor_first(likelihood: Likelihood, deviates: np.ndarray) -> np.ndarray:
    if not likelihood.parameters.n_shares:
        return deviates
    fit = BestFit(likelihood, likelihood.parameters.values(deviates[np.newaxis])[0])
    order = np.argsort([weights @ places[:, 0] for places, weights in fit.curves], kind="stable")
    if (np.diff(order) > 0).all():
        return deviates
    histories = starting.histories_of(likelihood, fit.values)
    values = starting.vector_of(likelihood, [histories[k] for k in order], fit.shares[order])
    return likelihood.parameters.deviates(values[np.newaxis])[0]
