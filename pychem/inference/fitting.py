"""From stars to the posterior of their history."""

import functools
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pychem import gce
from pychem.catalog import Catalog
from pychem.core import progress
from pychem.core.checks import Seed, count
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.core.tasks import results_of
from pychem.inference import coreset, predictive
from pychem.inference.choosing import choose
from pychem.inference.estimates import all_values, estimates
from pychem.inference.explaining import Birthplaces, Origins, birthplaces, origins
from pychem.inference.forecast import Forecast
from pychem.inference.likelihood import Likelihood
from pychem.inference.observations import AGE
from pychem.inference.priors import Prior
from pychem.inference.sampling import sample
from pychem.inference.search import BestFit, best_fit, peaks
from pychem.inference.setups import Setup
from pychem.inference.verdict import HistoryVerdict, count_histories
from pychem.inference.verdict.fits import larger_mixtures
from pychem.stats.libraries import one_thread

STARTS, PEAKS, PARTED_STARS = 12, 3, 1000
#: A fit has converged if every parameter does better than these.
WORST_R_HAT, FEWEST_SAMPLES = 1.05, 300
#: What is said of each star is averaged over this many posterior samples.
STAR_DRAWS = 32


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Tabular):
    """The posterior of one history or of several, as `fit` gives it.

    Parameters
    ----------
    stars : Catalog
        The stars fitted, with the account of those left out.
    best : BestFit
        The posterior's peak. Its ``likelihood`` holds the set-up and the measurements.
    names : tuple of str
        The histories: their numbers from 1, or the groups' names.
    draws : numpy.ndarray
        The samples by (chain, draw, parameter), in the order of ``best.likelihood.names``.
    parameters : pandas.DataFrame
        For each ``history`` and ``parameter``: the ``median``, ``low`` and ``high`` (16% and 84%), the ``best`` fit,
        the effective sample size ``ess``, ``r_hat``, the ``prior``, and a ``note`` if it repeats that prior or sits on
        a bound.
    converged : bool
        Whether every R-hat is under 1.05, with at least 300 effective samples.
    check : Check
        The posterior predictive check.
    evaluations : int
        How often the sampler called the likelihood.
    approximation : tuple or None
        If weighted stars stood in for a large sample: how many, and the standard deviation over the posterior of their
        log likelihood's difference from that of all the stars.
    verdict_seed : int
        The seed of ``histories``, which is worked out only when it is asked for.

    Examples
    --------
    >>> from pychem import inference
    >>> result = fit(inference.mock_dwarf(100, rng=1), "johnson2023", samples=100, rng=1)
    >>> result.parameters["parameter"].tolist()
    ['inflow_time', 'eta', 'nu', 'end_time', 'Fe_cc', 'Fe_ia']
    """

    stars: Catalog
    best: BestFit
    names: tuple[str, ...]
    draws: np.ndarray
    parameters: pd.DataFrame
    converged: bool
    check: predictive.Check
    evaluations: int
    approximation: tuple[int, float] | None
    verdict_seed: int

    def __repr__(self) -> str:
        kind = "1 history" if len(self.names) == 1 else f"{len(self.names)} histories"
        faults = ", not converged" * (not self.converged) + ", fails its check" * (not self.check.passed)
        return f"Fit({len(self.stars):,} stars, {kind}{faults})"

    def to_pandas(self) -> pd.DataFrame:
        """A row for each parameter."""
        return self.parameters.copy()

    @property
    def chains(self) -> dict[str, np.ndarray]:
        """Each parameter's samples by (chain, draw), as ArviZ takes them. Several histories' end in their numbers."""
        likelihood = self.best.likelihood
        found = all_values(likelihood, self.draws.reshape(-1, self.draws.shape[2]))
        return {
            f"{name}_{history}" if history and likelihood.k > 1 else name: values.reshape(self.draws.shape[:2])
            for (history, name), values in found.items()
        }

    @property
    def samples(self) -> pd.DataFrame:
        """A row for each sample and a column for each parameter, as corner takes them."""
        return pd.DataFrame({name: values.ravel() for name, values in self.chains.items()})

    @property
    def models(self) -> dict[str, gce.Model]:
        """Each history's best model."""
        return dict(zip(self.names, self.best.models, strict=True))

    @functools.cached_property
    def tracks(self) -> gce.Tracks:
        """The best models' tracks."""
        return gce.evolve(self.models, elements=self.best.likelihood.curves.elements)

    @functools.cached_property
    def histories(self) -> HistoryVerdict:
        """Whether these stars come from one history or from several, whatever number was fitted."""
        ratios = [label for label in self.best.likelihood.labels if label != AGE]
        return count_histories(self.stars, ratios, rng=self.verdict_seed)

    @functools.cached_property
    def by_star(self) -> pd.DataFrame:
        """For each star, over the posterior: its likeliest history, its probabilities, and its model age in Gyr."""
        flat = self.draws.reshape(-1, self.draws.shape[2])
        chosen = flat[np.linspace(0, len(flat) - 1, STAR_DRAWS).astype(int)]
        membership, outlier, age, square = 0, 0, 0, 0

        def explained(values: np.ndarray) -> tuple[Origins, Birthplaces]:
            found = origins(self.best.likelihood, values)
            return found, birthplaces(self.best.likelihood, values, found.membership)

        with one_thread("blas"):
            for each, born in results_of(explained, chosen):
                membership, outlier = membership + each.membership / STAR_DRAWS, outlier + each.outlier / STAR_DRAWS
                age, square = age + born.age / STAR_DRAWS, square + (born.age**2 + born.age_spread**2) / STAR_DRAWS
        table = pd.DataFrame({"history": np.take(self.names, np.argmax(membership, axis=1))})
        if self.best.likelihood.parameters.n_shares:
            table[[f"p_history_{name}" for name in self.names]] = membership
        return table.assign(p_outlier=outlier, model_age=age, model_age_error=np.sqrt(np.maximum(square - age**2, 0)))


def fit(
    stars: Catalog,
    setup: Setup | str | os.PathLike[str] = "default",
    *,
    k: int = 1,
    by: str | None = None,
    elements: Iterable[str] | str | None = None,
    ages: bool = True,
    fix: Mapping[str, float | Prior | str] | None = None,
    samples: int = 1000,
    exact: bool = False,
    rng: Seed = None,
) -> Fit:
    """Find the posterior of the one-zone history, or histories, that made these stars.

    By default the free parameters are the star formation efficiency ``nu``, the mass-loading factor ``eta``,
    ``inflow_time`` and ``end_time``; with the number of Type Ia supernovae, each element's yields, a scatter beyond
    each error and a share of outliers. Iron's yield from massive stars is held, and ``eta`` and ``nu`` depend on it.

    Parameters
    ----------
    stars : Catalog
        With [Fe/H], and any other abundances and ages. Gaps, upper limits and unequal errors are used as they are.
    setup : Setup, str or path
        "default", "johnson2023", a TOML file or a `Setup`.
    k : int
        How many histories to mix. They share their yields.
    by : str, optional
        A column of known groups, each of which gets its own history. They share their yields too.
    elements : iterable of str or str, optional
        By default all that the yields make, but for those up to nitrogen, which a star's own evolution changes.
    ages : bool
        Whether to use the stars' ages, if they have any.
    fix : mapping, optional
        Changes to the set-up's parameters, as for `Setup.with_parameters`.
    samples : int
        The effective samples wanted of every parameter. Under 400 is a quick look, which may not count as converged.
    exact : bool
        Sample with every star, even where there are over 5,000 and some weighted ones could stand in for them.
    rng : int or numpy.random.Generator, optional
        The seed. The result does not depend on the number of threads.

    Returns
    -------
    Fit

    References
    ----------
    Johnson et al. (2023), MNRAS 526, 5084, for the likelihood; Foreman-Mackey et al. (2013), PASP 125, 306, for emcee.

    Examples
    --------
    >>> from pychem import inference
    >>> fit(inference.mock_dwarf(100, rng=1), fix={"inflow_time": 2}, samples=400, rng=1)
    Fit(100 stars, 1 history)
    """
    wanted, generator = count("samples", samples, 50, 100_000), np.random.default_rng(rng)
    if by is not None and k != 1:
        raise InputError("Give k or by, not both: the groups say how many histories there are.")
    chosen = Setup.named(setup).with_parameters(**fix or {})
    stars, data, groups, names = choose(stars, chosen, elements, ages, by)
    likelihood = Likelihood(data, chosen, k, groups=groups)
    names = names or tuple(str(history + 1) for history in range(likelihood.k))
    approximate = not exact and coreset.is_worthwhile(likelihood)
    forecast = Forecast(likelihood, wanted, approximate)

    with one_thread("blas"):  # The matrices are small, and BLAS rounds differently on more threads.
        with progress.step("Searching for the best fit", 1, "search"):
            found = peaks(likelihood, _parted(likelihood, generator), (), STARTS, 0.01, generator, PEAKS)
        few = coreset.Coreset(likelihood, found, generator) if approximate else None
        while True:
            chains = sample(likelihood, found, wanted, generator, few, forecast)
            flat = likelihood.parameters.values(chains.deviates.reshape(-1, len(likelihood.names)))
            approximation = (len(few.weights), few.error(flat)) if few else None
            if not approximation or approximation[1] <= coreset.WORST_ERROR:
                break
            few = None
        best = BestFit(likelihood, likelihood.parameters.values(chains.peak[np.newaxis])[0])
        check = predictive.check(best, generator, flat)
    draws = flat.reshape(chains.deviates.shape)
    table = estimates(likelihood, draws, best.values, names)
    converged = table["r_hat"].max() < WORST_R_HAT and table["ess"].min() >= FEWEST_SAMPLES
    return Fit(
        stars,
        best,
        names,
        draws,
        table,
        bool(converged),
        check,
        chains.evaluations,
        approximation,
        int(generator.integers(2**32)),
    )


def _parted(likelihood: Likelihood, rng: np.random.Generator) -> BestFit | None:
    """For a mixture, a first fit to some of the stars that adds one history at a time, from their groups and tree."""
    rows = rng.permutation(np.flatnonzero(~np.isnan(likelihood.data.values[:, 0])))[:PARTED_STARS]
    data = likelihood.data[np.sort(rows)]
    if not likelihood.parameters.n_shares or len(data) < 10 * likelihood.k or np.isnan(data.values).all(axis=0).any():
        return None
    found = best_fit(Likelihood(data, likelihood.setup), tolerance=0.1, rng=rng)
    for _ in range(likelihood.k - 1):
        found = larger_mixtures(found, [], rng)[0]
    return found


def fit_each(
    catalogues: Mapping[str, Catalog],
    setup: Setup | str | os.PathLike[str] = "default",
    *,
    executor: Executor | None = None,
    rng: Seed = None,
    **options: object,
) -> dict[str, Fit]:
    """Fit several samples, each by itself, on threads or on a cluster.

    Parameters
    ----------
    catalogues : mapping of str to Catalog
        The samples, by name.
    setup : Setup, str or path
        As for `fit`.
    executor : concurrent.futures.Executor, optional
        Such as Dask's ``client.get_executor()``. It does not change the results.
    rng : int or numpy.random.Generator, optional
        The seed, of which each fit gets a child.
    **options
        The other keywords of `fit`.

    Returns
    -------
    dict of str to Fit

    Examples
    --------
    >>> from pychem import inference
    >>> fit_each({"mock": inference.mock_dwarf(50, rng=1)}, "johnson2023", samples=400, rng=1)
    {'mock': Fit(50 stars, 1 history)}
    """
    if not isinstance(catalogues, Mapping):
        raise InputError("fit_each needs a mapping of names to catalogues.")
    tasks = zip(catalogues.items(), np.random.default_rng(rng).spawn(len(catalogues)), strict=True)
    work = functools.partial(_fit_one, Setup.named(setup), options)
    with one_thread("blas"):
        return dict(zip(catalogues, results_of(work, tasks, executor), strict=True))


def _fit_one(setup: Setup, options: dict[str, Any], task: tuple[tuple[str, Catalog], np.random.Generator]) -> Fit:
    (name, stars), generator = task
    try:
        return fit(stars, setup, rng=generator, **options)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
