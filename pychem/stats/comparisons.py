"""Dunnett's (1980) C procedure: Tukey-Kramer intervals for groups of unequal size and variance."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

import r_bridge
from pychem.core.checks import finite_array, number
from pychem.core.errors import InputError
from pychem.core.memory import require_memory
from pychem.core.results import Tabular
from pychem.stats.engine import Backend, Engine, choose_engine

if TYPE_CHECKING:
    import pandas as pd

Freedom = Literal["n-1", "n-k"]


@dataclass(frozen=True, eq=False, repr=False)
class Comparisons(Tabular):
    """Simultaneous confidence intervals for the differences between group means, from `dunnett`.

    Attributes
    ----------
    pairs : numpy.ndarray, shape (pairs, 2)
        The labels of each pair of groups, the later first: 2-1, 3-1, ..., 3-2, ...
    difference : numpy.ndarray
        The first group's mean minus the second's, in the units of the values.
    half_width : numpy.ndarray
        Half the width of each interval. It is NaN where a group has fewer than two degrees of freedom.
    engine : Engine
        The engine that gave the critical values.

    Examples
    --------
    >>> dunnett([1, 2, 3, 11, 12, 13], list("aaabbb"), backend="python")
    Comparisons(1 of 1 distinct, engine='python')
    """

    pairs: np.ndarray
    difference: np.ndarray
    half_width: np.ndarray
    engine: Engine

    @property
    def distinct(self) -> np.ndarray:
        """Whether each interval excludes zero. A pair without an interval is not distinct."""
        return np.abs(self.difference) > self.half_width

    def to_pandas(self) -> "pd.DataFrame":
        """A table with a row for each pair of groups, and for each sample of a stack."""
        import pandas as pd

        sample, pair = np.divmod(np.arange(self.difference.size), len(self.pairs))
        table = pd.DataFrame(self.pairs[pair], columns=["group", "minus"])
        if self.difference.ndim == 2:
            table.insert(0, "sample", sample)
        return table.assign(**{name: getattr(self, name).ravel() for name in ("difference", "half_width", "distinct")})

    def __repr__(self) -> str:
        return f"Comparisons({self.distinct.sum()} of {self.distinct.size} distinct, engine={self.engine.name!r})"


def dunnett(
    values: ArrayLike,
    groups: ArrayLike,
    *,
    confidence: float = 0.95,
    freedom: Freedom = "n-1",
    backend: Backend = "auto",
) -> Comparisons:
    """Compare the means of all pairs of groups, which may differ in size and variance (Dunnett's C procedure).

    Parameters
    ----------
    values : array_like, shape (n,) or (samples, n)
        The measurements, such as ages, in any unit. Each row of a stack is tested on its own.
    groups : array_like, shape (n,)
        The group of each measurement.
    confidence : float
        The probability that all the intervals hold together.
    freedom : {"n-1", "n-k"}
        The degrees of freedom of a group of n among k groups. R's DTK package has n - 1.
    backend : {"auto", "r", "python"}
        The engine. "auto" uses R if it is installed and the job is short. R gives the critical values, from ``qtukey``.

    Returns
    -------
    Comparisons
        An interval for each pair.

    References
    ----------
    Dunnett (1980), Journal of the American Statistical Association 75, 796.

    Examples
    --------
    >>> found = dunnett([1, 2, 3, 9, 10, 11], ["thin"] * 3 + ["thick"] * 3, backend="python")
    >>> found.pairs.tolist(), found.difference, found.half_width.round(2)
    ([['thin', 'thick']], array([-8.]), array([3.51]))
    """
    samples = finite_array("values", values, 1, 2)
    levels, code, size = _levels(groups)
    k = len(levels)
    if code.shape != samples.shape[-1:] or k < 2:
        raise InputError("groups must have a label for each value, and at least two different ones.")
    require_memory(50 * k**2 * samples.size / len(code), f"Comparing {k:,} groups", "Put the values in fewer groups.")
    members = [samples[..., code == group] for group in range(k)]
    mean = np.stack([each.mean(axis=-1) for each in members], axis=-1)
    mean_square = np.stack([each.var(axis=-1) for each in members], axis=-1)
    return dunnett_of_moments(levels, size, mean, mean_square, confidence, freedom, backend)


def dunnett_of_moments(
    levels: np.ndarray,
    size: np.ndarray,
    mean: np.ndarray,
    mean_square: np.ndarray,
    confidence: float,
    freedom: Freedom,
    backend: Backend,
) -> Comparisons:
    """The same from each group's label, size, mean, and mean square about that. The last axis is the groups'."""
    if not 0 < number("confidence", confidence) < 1 or freedom not in ("n-1", "n-k"):
        raise InputError('confidence must lie between 0 and 1, and freedom must be "n-1" or "n-k".')
    k, variance = len(levels), mean_square / np.maximum(size - 1, 1)
    engine = choose_engine(backend, r_seconds=2e-3 * k)
    degrees = size - (1 if freedom == "n-1" else k)
    critical = np.array([_critical(engine.name, confidence, k, int(df)) if df > 1 else np.nan for df in degrees])
    earlier, later = np.triu_indices(k, 1)
    both = variance[..., later] + variance[..., earlier]
    weighted = critical[later] * variance[..., later] + critical[earlier] * variance[..., earlier]
    half_width = weighted / np.sqrt(2 * np.where(both > 0, both, 1))
    pairs = np.column_stack([levels[later], levels[earlier]])
    return Comparisons(pairs, mean[..., later] - mean[..., earlier], half_width, engine)


def _levels(groups: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    labels = np.asarray(groups)
    try:
        if not np.ma.is_masked(groups) and (labels == labels).all():
            return np.unique(labels, return_inverse=True, return_counts=True)
    except TypeError:  # None or pandas' NA among text.
        pass
    raise InputError("groups has missing labels, or mixes numbers with text. Drop those values first.")


@functools.lru_cache(maxsize=1024)
def _critical(engine: str, confidence: float, k: int, df: int) -> float:
    if engine == "r":
        return float(r_bridge.call("qtukey", confidence, k, df)["q"][0])
    return studentized_range_quantile(confidence, k, df)


def studentized_range_quantile(p: float, k: int, df: int) -> float:
    """By the trapezoid rule, which on these smooth integrands is as exact as scipy's, and 20 times faster."""
    from scipy import optimize, special

    z = np.linspace(-8, 8, 81)[:, np.newaxis]
    normal = np.exp(-(z**2) / 2) / np.exp(-(z**2) / 2).sum()
    low, high = np.log(special.chdtri(df, [1 - 1e-12, 1e-12]) / df) / 2
    log_s = np.linspace(low, high, 200)
    weight = np.exp(df * (log_s - np.expm1(2 * log_s) / 2))

    def excess(q: float) -> float:
        inside = special.ndtr(z) - special.ndtr(z - q * np.exp(log_s))
        return (k * normal * inside ** (k - 1)).sum(axis=0) @ weight / weight.sum() - p

    return optimize.brentq(excess, 0, 10 / np.sqrt(1 - p) * np.sqrt(k), xtol=1e-12)
