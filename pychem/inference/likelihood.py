"""The likelihood of one history, or of several, given stars."""

import copy
import math
import os

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from pychem import gce
from pychem.catalog import Catalog
from pychem.core.checks import Seed, count, finite_array
from pychem.core.errors import InputError
from pychem.core.tasks import chunks, in_threads
from pychem.inference.curves import Curves, distinct
from pychem.inference.densities import Cuts, Densities
from pychem.inference.kernels.density import mix
from pychem.inference.observations import AGE, Extent, Observations, elements_of, short_name
from pychem.inference.parameters import Parameters
from pychem.inference.replicas import draw_stars
from pychem.inference.setups import Setup

MOST_HISTORIES = 12
#: Work is counted in terms of star, node and label. Less than the first is not worth a second thread, and a thread
#: takes about the second at a time, which is long beside Python's millisecond a call.
TERMS_TO_SHARE, TERMS_A_TASK = 4e7, 3e8
#: The log density of a star under a model that cannot be run.
IMPOSSIBLE = -1e30


class Likelihood:
    """The log likelihood of histories, as a vectorised function for any sampler.

    A history is a track with a weight at each point. A star's likelihood is the weighted sum, along the track, of its
    error distribution about each point. Nothing is binned. A missing value leaves its dimension out, and an upper
    limit gives the chance of lying below it.

    Call it with an array of (vectors, parameters), or with one vector, in the order of ``names`` and the units of
    `gce.Model`. It returns natural logarithms, with minus infinity for a model that cannot be run.

    Parameters
    ----------
    stars : Catalog or Observations
        All their abundances and ages are used.
    setup : Setup, str or path
        As for `Setup.named`.
    k : int
        How many histories are mixed. They share their yields.
    groups : array of int, optional
        Each star's history, from 0, where that is known. It takes the place of ``k``.
    nodes : int, optional
        The terms of the sum along a track, rounded up to a multiple of 32. By default they stand about an error apart.

    Attributes
    ----------
    names : tuple of str
        The free parameters. With several histories, each one's own end in its number.

    References
    ----------
    Johnson et al. (2023), MNRAS 526, 5084, doi:10.1093/mnras/stad2985.

    Examples
    --------
    >>> stars = Observations(("[Fe/H]", "[Mg/Fe]"), [[-1.6, 0.35], [-1.2, 0.25], [-0.8, 0.15]], 0.05)
    >>> likelihood = Likelihood(stars, "johnson2023")
    >>> likelihood.names
    ('inflow_time', 'eta', 'nu', 'end_time', 'Fe_cc', 'Fe_ia')
    >>> dwarf, disc = likelihood([[1, 9, 6e-11, 5.4, 8e-4, 1.2e-3], [6, 1, 5e-10, 12, 8e-4, 1.2e-3]])
    >>> bool(dwarf > disc)
    True
    """

    def __init__(
        self,
        stars: Catalog | Observations,
        setup: Setup | str | os.PathLike[str] = "default",
        k: int = 1,
        *,
        groups: ArrayLike | None = None,
        nodes: int | None = None,
    ) -> None:
        if not isinstance(stars, Catalog | Observations):
            raise InputError(f"A likelihood needs a Catalog, not a {type(stars).__name__}. catalog.read makes one.")
        data = stars if isinstance(stars, Observations) else Observations.of(stars)
        self.setup, self.labels, self.extent = Setup.named(setup), data.labels, Extent.of(data)
        known = _checked_groups(groups, len(data))
        self.k = count("k", k if known is None else known.max() + 1, 1, MOST_HISTORIES)
        self.cuts = cuts_of(self.setup, data.labels)
        self.parameters = Parameters(self.setup, data.labels, self.extent, self.k, mixed=known is None)
        self.names = self.parameters.names
        nodes = nodes and count("nodes", nodes, 1, 4096)
        self.curves = Curves(self.parameters, data.labels, self.extent, self.setup, nodes)
        for label, errors in zip(data.labels, data.errors.T, strict=True):
            if f"scatter_{short_name(label)}" not in self.curves.at and not errors.any():
                raise InputError(
                    f"{label} has no errors, and the set-up fits no scatter to stand in. Give errors, or set "
                    f"scatter_{short_name(label)} to their size in dex."
                )
        self._take(data, known)

    def __repr__(self) -> str:
        return f"Likelihood({len(self.data):,} stars, {len(self.names)} parameters)"

    def __call__(self, values: ArrayLike) -> np.ndarray:
        given = self._checked(values)
        rows = np.atleast_2d(given)
        sums = np.concatenate(in_threads(lambda part: self._by_star(rows[part]).sum(axis=1), self._tasks(len(rows))))
        return np.where(sums > IMPOSSIBLE / 2, sums, -np.inf).reshape(given.shape[:-1])[()]

    def log_prior(self, values: ArrayLike) -> np.ndarray:
        """Give the set-up's log prior density.

        Parameters
        ----------
        values : array_like
            By (vector, parameter), or one vector.

        Returns
        -------
        numpy.ndarray
            By vector; minus infinity outside the bounds.
        """
        given = self._checked(values)
        return self.parameters.log_prior(np.atleast_2d(given)).reshape(given.shape[:-1])[()]

    def prior_transform(self, quantiles: ArrayLike) -> np.ndarray:
        """Map the unit cube onto the prior, as nested samplers want it.

        Parameters
        ----------
        quantiles : array_like
            Between 0 and 1, by (vector, parameter), or one vector.

        Returns
        -------
        numpy.ndarray
            The parameters. Uniform quantiles give draws from the prior.
        """
        given = self._checked(quantiles)
        return self.parameters.values(ndtri(np.atleast_2d(given))).reshape(given.shape)

    def by_star(self, values: ArrayLike) -> np.ndarray:
        """Give each star's own log likelihood.

        Parameters
        ----------
        values : array_like
            By (vector, parameter).

        Returns
        -------
        numpy.ndarray
            By (vector, star).
        """
        rows = np.atleast_2d(self._checked(values))
        return np.concatenate(in_threads(lambda part: self._by_star(rows[part]), self._tasks(len(rows))))

    def models(self, values: ArrayLike) -> list[gce.Model]:
        """Give the models that one vector of parameters stands for.

        Parameters
        ----------
        values : array_like
            One vector.

        Returns
        -------
        list of gce.Model
            One for each history.
        """
        table = self.parameters.by_history(np.atleast_2d(self._checked(values)))
        return [self.curves.model_of(row) for row in table[0]]

    def on(self, data: Observations, groups: ArrayLike | None = None) -> "Likelihood":
        """Hold the same parameters, priors and tracks against other stars.

        Parameters
        ----------
        data : Observations
            With the same labels.
        groups : array of int, optional
            Their histories, if this likelihood is of known groups.

        Returns
        -------
        Likelihood
        """
        if data.labels != self.labels or (groups is None) != (self.groups is None):
            raise InputError(f"The other stars need the same labels, {', '.join(self.labels)}, and groups alike.")
        other = copy.copy(self)
        other._take(data, _checked_groups(groups, len(data)))
        return other

    def single(self) -> "Likelihood":
        """The likelihood of one history for the same stars and set-up."""
        other = copy.copy(self)
        other.k, other.parameters = 1, Parameters(self.setup, self.labels, self.extent, 1, mixed=False)
        other.names = other.parameters.names
        other._take(self.data, None)
        return other

    def simulate(self, values: ArrayLike, rng: Seed = None) -> Observations:
        """Draw a replica of the stars, with their errors, gaps, groups and selection. Limits become gaps.

        Parameters
        ----------
        values : array_like
            One vector of parameters; or several, whose replicas follow one another.
        rng : int or numpy.random.Generator, optional
            The seed.

        Returns
        -------
        Observations
        """
        generator, vectors = np.random.default_rng(rng), np.atleast_2d(self._checked(values))
        table, shape = self.parameters.by_history(vectors), (len(vectors), len(self.data))
        if not (nodes := self.curves(table.reshape(-1, table.shape[2]))).valid.all():
            raise InputError("No stars can be drawn, because the model cannot be run with these parameters.")
        if (history := self.groups) is None:
            ladder = self.parameters.shares(vectors).cumsum(axis=1)[:, np.newaxis, :-1]
            history = (generator.random((*shape, 1)) > ladder).sum(axis=2)
        track = (history + self.k * np.arange(len(vectors))[:, np.newaxis]).ravel()
        errors = np.maximum(self.data.errors, self.setup.error_floor) + 0 * self.data.measured
        widths = np.hypot(errors, self.curves.scatter(table[:, 0])[:, np.newaxis]).reshape(len(track), -1)
        strays = (generator.random(shape) < self.curves.outliers(table[:, 0])[:, np.newaxis]).ravel()
        drawn = draw_stars(nodes, track, widths, strays, self.extent, self.setup.degrees, self.cuts, generator)
        return Observations(self.labels, drawn, np.tile(self.data.errors, (len(vectors), 1)))

    def _take(self, data: Observations, groups: np.ndarray | None) -> None:
        self.data, self.groups = data, groups
        #: The work for one vector. A model costs about as much as 300,000 terms.
        self.terms = len(data) * self.curves.n_nodes * (len(self.labels) + 6) * (self.k if groups is None else 1)
        self.terms += 300_000 * self.k
        options = (self.extent, self.setup.degrees, self.setup.error_floor, self.cuts)
        #: For each history, the rows of the stars that may be its own, and those stars.
        if groups is None:
            self.by_history = [(np.arange(len(data)), Densities(data, *options))] * self.k
        else:
            members = (np.flatnonzero(groups == k) for k in range(self.k))
            self.by_history = [(rows, Densities(data[rows], *options)) for rows in members]
        self.as_outlier = np.empty(len(data))
        for rows, each in self.by_history:
            self.as_outlier[rows] = each.as_outlier

    def _checked(self, values: ArrayLike) -> np.ndarray:
        given = finite_array("The parameters", values, 1, 2, gaps=True)
        if given.shape[-1] != len(self.names) or not given.size:
            raise InputError(f"Each vector needs {len(self.names)} values, for {', '.join(self.names)}.")
        return given

    def _tasks(self, n_vectors: int) -> list[slice]:
        """The cut depends on the work alone, so that no result depends on the number of threads."""
        terms = n_vectors * self.terms
        n_tasks = 2 * math.ceil(terms / TERMS_A_TASK / 2) if terms > TERMS_TO_SHARE else 1
        return chunks(n_vectors, math.ceil(n_vectors / n_tasks))

    def _under(self, rows: np.ndarray, densities: Densities) -> np.ndarray:
        """By (row, star): log densities under single histories."""
        rows, which = distinct(rows)
        places, weights, valid = self.curves(rows)
        out = densities(places, weights, self.curves.scatter(rows))
        out[~valid] = np.nan
        return out if len(rows) == len(which) else out[which]

    def _by_star(self, values: np.ndarray) -> np.ndarray:
        table = self.parameters.by_history(values)
        with np.errstate(all="ignore"):  # Values that make no sense end as NaN, and then as impossible.
            if self.groups is None:
                parts = self._under(table.reshape(-1, table.shape[2]), self.by_history[0][1])
                parts = parts.reshape(len(values), self.k, -1)
                shares = self.parameters.shares(values)
            else:
                parts, shares = np.empty((len(values), 1, len(self.data))), np.ones((len(values), 1))
                for k, (members, densities) in enumerate(self.by_history):
                    parts[:, 0, members] = self._under(table[:, k], densities)
            if parts.shape[1] == 1 and "outliers" not in self.curves.at:
                return np.fmax(parts[:, 0], IMPOSSIBLE)
            out, outliers = np.empty((len(values), len(self.data))), self.curves.outliers(table[:, 0])
            mix(parts, shares * (1 - outliers[:, np.newaxis]), self.as_outlier, outliers, out)
        return np.fmax(out, IMPOSSIBLE, out=out)


def cuts_of(setup: Setup, labels: tuple[str, ...]) -> Cuts:
    cuts = {}
    for name, bounds in setup.selection.items():
        if name.lower() == "age" and AGE in labels:
            with np.errstate(divide="ignore"):
                cuts[len(labels) - 1] = tuple(np.log10(np.maximum(bounds, 0)).tolist())
            continue
        spellings = [{each.lower(), "[{}/{}]".format(*elements_of(each)).lower()} for each in labels if each != AGE]
        if not (found := [k for k, each in enumerate(spellings) if name.lower() in each]):
            known = ", ".join("age" if each == AGE else each for each in labels)
            raise InputError(f"There is a selection in {name}, but the fit is of {known}.")
        cuts[found[0]] = bounds
    return cuts


def _checked_groups(groups: ArrayLike | None, n_stars: int) -> np.ndarray | None:
    if groups is None:
        return None
    known = np.asarray(groups)
    if known.shape != (n_stars,) or known.dtype.kind not in "iu" or (known < 0).any():
        raise InputError(f"groups needs a whole number, from 0, for each of the {n_stars:,} stars.")
    return known
