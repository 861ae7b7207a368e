"""How many groups have distinct mean ages."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pychem import stats
from pychem.catalog import Catalog
from pychem.core.checks import Seed, count
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.core.tasks import chunks
from pychem.populations.hierarchy import Hierarchy
from pychem.stats.comparisons import Freedom, dunnett_of_moments

#: In Gyr. Younger ages are left out, as in the paper: their logarithms would outweigh all the others.
YOUNGEST = 0.1
FEWEST_AGES = 6
#: The least variance of log age in a group, so that rounding error cannot part groups of one and the same age.
ROUNDING = 1e-14


@dataclass(frozen=True, eq=False, repr=False)
class DistinctAges(Tabular):
    """How many of a tree's groups have distinct mean ages.

    Attributes
    ----------
    k : int
        The most groups whose mean log ages all differ, counting up from two until a pair does not.
    n_stars : int
        The number of clustered stars that have a usable age.
    draws : numpy.ndarray of int
        ``k`` for each redraw of the ages within their errors. It is empty where they have none.

    Examples
    --------
    >>> from pychem import populations
    >>> from pychem.studies.populations import mock_disc
    >>> len(populations.distinct_ages(populations.ward(mock_disc(200, rng=1)), draws=50, rng=1).draws)
    50
    """

    k: int
    n_stars: int
    draws: np.ndarray

    def to_pandas(self) -> pd.DataFrame:
        """The share of the redraws that give each ``k``."""
        return pd.Series(self.draws, name="k").value_counts(normalize=True).sort_index().rename("share").reset_index()

    def __repr__(self) -> str:
        return f"DistinctAges(k={self.k}, from {self.n_stars:,} ages)"


def log_ages(stars: Catalog) -> np.ndarray:
    """log10 of Gyr, and NaN for a star without a usable age."""
    return np.log10(np.where(stars["age"] >= YOUNGEST, stars["age"], np.nan))


def compare_ages(hierarchy: Hierarchy, groups: ArrayLike) -> pd.DataFrame:
    """Compare each pair of groups by mean log age, and by their whole distributions of age.

    The means are compared by Dunnett's procedure, and the distributions by the Kolmogorov-Smirnov test with Holm's
    correction. Both are at 95% confidence over all the pairs. Ages below 0.1 Gyr are left out.

    Parameters
    ----------
    hierarchy : Hierarchy
        A tree of stars that have ages.
    groups : array_like of int
        A result of ``hierarchy.cut``, or the groups of the clustered stars alone.

    Returns
    -------
    pandas.DataFrame
        A row for each pair: the difference of the means and its half-width, in dex, and ``means_differ``; the
        Kolmogorov-Smirnov distance ``ks``, its corrected ``p``, and ``distributions_differ``.

    Examples
    --------
    >>> from pychem import populations
    >>> from pychem.studies.populations import mock_disc
    >>> hierarchy = populations.ward(mock_disc(200, rng=1))
    >>> populations.compare_ages(hierarchy, hierarchy.cut(2))["means_differ"].tolist()
    [True]
    """
    from scipy.stats import ks_2samp

    age = log_ages(hierarchy.stars)
    age, groups = age[np.isfinite(age)], hierarchy.of_clustered(groups)[np.isfinite(age)]
    table = (
        stats.dunnett(age, groups, backend=hierarchy.backend).to_pandas().rename(columns={"distinct": "means_differ"})
    )
    tests = [ks_2samp(age[groups == a], age[groups == b]) for a, b in zip(table["group"], table["minus"], strict=True)]
    p = pd.Series([test.pvalue for test in tests]).sort_values()
    holm = (p * np.arange(len(p), 0, -1)).cummax().clip(upper=1)
    return table.assign(ks=[test.statistic for test in tests], p=holm, distributions_differ=holm < 0.05)


def distinct_ages(
    hierarchy: Hierarchy, *, draws: int = 1000, confidence: float = 0.95, freedom: Freedom = "n-1", rng: Seed = None
) -> DistinctAges:
    """Find the most groups of a tree that all differ in mean log age, by Dunnett's procedure.

    Parameters
    ----------
    hierarchy : Hierarchy
        A tree of stars, at least 6 of which have an age of 0.1 Gyr or more.
    draws : int
        How often to repeat the count with the ages redrawn within their errors.
    confidence : float
        The confidence level over all the pairs of groups.
    freedom : {"n-1", "n-k"}
        The degrees of freedom of a group of n among k: as in R's DTK package, or as the paper prints them.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    DistinctAges
        The number of groups, and its spread over the redraws.

    References
    ----------
    Dunnett (1980), Journal of the American Statistical Association, 75, 796.

    Examples
    --------
    >>> from pychem import populations
    >>> from pychem.studies.populations import mock_disc
    >>> populations.distinct_ages(populations.ward(mock_disc(200, rng=1)), draws=50, rng=1).k >= 2
    True
    """
    draws = count("draws", draws, 0, 1_000_000)
    log_age = log_ages(hierarchy.stars)
    dated = ~np.isnan(log_age)
    if dated.sum() < FEWEST_AGES:
        raise InputError(f"Comparing ages needs at least {FEWEST_AGES} stars with one, and there are {dated.sum()}.")
    log_age = log_age[dated]
    error = np.nan_to_num(hierarchy.stars["age_error"][dated] / 10**log_age / np.log(10))
    # In the tree's order every group is a range, so running sums give its moments at any k.
    in_order = dated[hierarchy.tree.order - 1]
    order = (dated.cumsum() - 1)[hierarchy.tree.order - 1][in_order]
    splits = np.append(0, in_order.cumsum())[hierarchy.tree.spans[::-1, 1]]

    def largest_k(samples: np.ndarray) -> np.ndarray:
        best, sums = np.ones(len(samples), np.int64), np.zeros((2, len(samples), len(order) + 1))
        centred = samples.take(order, axis=1) - np.median(log_age)
        np.cumsum(centred, axis=1, out=sums[0, :, 1:])
        np.cumsum(np.square(centred, out=centred), axis=1, out=sums[1, :, 1:])
        for k in range(2, len(order) // 3 + 1):
            edges = np.sort([0, *splits[: k - 1], len(order)])
            size, going = np.diff(edges), np.flatnonzero(best == k - 1)
            if not len(going) or not size.all():
                break
            mean, squares = np.diff(sums[..., edges][:, going]) / size
            scatter = (squares - mean**2).clip(ROUNDING)
            test = dunnett_of_moments(np.arange(k), size, mean, scatter, confidence, freedom, hierarchy.backend)
            best[going] += test.distinct.all(axis=1)
        return best

    generator, redrawn = np.random.default_rng(rng), np.empty(draws if error.any() else 0, np.int64)
    for part in chunks(len(redrawn), 1 + 500_000 // len(log_age)):
        redrawn[part] = largest_k(log_age + error * generator.standard_normal((part.stop - part.start, len(log_age))))
    return DistinctAges(int(largest_k(log_age[np.newaxis])[0]), len(log_age), redrawn)
