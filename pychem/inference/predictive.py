"""The posterior predictive check: could the fitted model have given stars like these?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pychem.core.checks import Seed, finite_array
from pychem.core.results import Tabular
from pychem.inference.observations import AGE, Observations
from pychem.inference.search import BestFit

REPLICAS = 200
MOST_STARS = 2000
FEWEST_STARS = 10
#: A discrepancy counts if chance gives so large a one, in any of the tests, at most this often...
LEVEL = 0.01
#: ...and if it is large enough to matter: as a gap between cumulative distributions, or in dex.
GAP, DEX = 0.05, 0.02
BINS = 5


@dataclass(frozen=True, eq=False, repr=False)
class Check(Tabular):
    """How the stars differ from replicas of them that the model draws, as `check` gives it.

    Parameters
    ----------
    table : pandas.DataFrame
        A row for each test: what it compares (``test``, ``label``), the discrepancy (``size``, in ``unit``), what
        chance gives (``by_chance``), the probability of one as large in any test (``p``), and whether it ``fails``.

    Examples
    --------
    >>> from pychem import inference
    >>> check(inference.best_fit(inference.Likelihood(inference.mock_dwarf(100, rng=1)), rng=1), rng=1).failures
    []
    """

    table: pd.DataFrame

    def __repr__(self) -> str:
        return f"Check({len(self.failures)} of {len(self.table)} tests fail)"

    @property
    def passed(self) -> bool:
        """Whether no discrepancy is both beyond chance and large enough to matter."""
        return not self.failures

    @property
    def failures(self) -> list[str]:
        """The tests that fail, in words, the clearest first."""
        failed = self.table[self.table["fails"]]
        failed = failed.iloc[np.argsort(-(failed["size"] / failed["by_chance"]).to_numpy(), kind="stable")]
        words = {
            "distribution": "the distribution of {} (off by {:.0%} of the stars)",
            "trend": "the trend of {} with [Fe/H] (off by {:.2f} dex)",
            "spread": "the spread of {} about the track (off by {:.0%} of the stars)",
        }
        return [words[test].format(label, size) for test, label, size in failed[["test", "label", "size"]].to_numpy()]

    def to_pandas(self) -> pd.DataFrame:
        """A row for each test."""
        return self.table.copy()


def check(best: BestFit, rng: Seed = None, draws: np.ndarray | None = None) -> Check:
    """Compare the stars with replicas that have their errors, gaps and selection.

    The tests are of the distributions of [Fe/H] and age, and of each label's residuals: their trend with [Fe/H] and
    their distribution. Samples of over 2,000 stars are judged on that many. A label that is an upper limit in over a
    twentieth of its stars is not tested, since its detections are not typical.

    Parameters
    ----------
    best : BestFit
        The residuals are taken from its tracks.
    rng : int or numpy.random.Generator, optional
        The seed.
    draws : numpy.ndarray, optional
        Posterior samples by (draw, parameter), from which the replicas come. By default they come from ``best``.

    Returns
    -------
    Check

    References
    ----------
    Gelman, Meng & Stern (1996), Statistica Sinica 6, 733.

    Examples
    --------
    >>> from pychem import inference
    >>> check(inference.best_fit(inference.Likelihood(inference.mock_dwarf(100, rng=1)), rng=1), rng=1)
    Check(0 of 8 tests fail)
    """
    generator, likelihood = np.random.default_rng(rng), best.likelihood
    rows = np.sort(generator.permutation(len(likelihood.data))[:MOST_STARS])
    data, groups = likelihood.data[rows], None if likelihood.groups is None else likelihood.groups[rows]
    draws = best.values[np.newaxis] if draws is None else finite_array("draws", draws, 2)
    replicas = likelihood.on(data, groups).simulate(draws[generator.integers(len(draws), size=REPLICAS)], generator)
    # The stars themselves come first, and are measured just as the replicas are.
    values = np.vstack([data.measured, replicas.values])
    every = Observations(data.labels, values, np.vstack([data.errors, replicas.errors]))
    fitted = BestFit(likelihood.on(every, None if groups is None else np.tile(groups, REPLICAS + 1)), best.values)
    values, residuals = (each.reshape(REPLICAS + 1, *data.values.shape) for each in (values, fitted.residuals))

    tests = []
    for k, label in enumerate(data.labels):
        known = ~np.isnan(values[0, :, k])
        if known.sum() < FEWEST_STARS or data.limits[:, k].sum() > known.sum() / 19:
            continue
        if k == 0 or label == AGE:
            tests.append(("distribution", label, "share of stars", _gaps(values[:, known, k])))
        if k and (both := known & ~np.isnan(values[0, :, 0])).sum() >= FEWEST_STARS:
            tests.append(("trend", label, "dex", _trends(values[:, both, 0], residuals[:, both, k])))
        if k:
            tests.append(("spread", label, "share of stars", _gaps(residuals[:, known, k])))
    table = pd.DataFrame([each[:3] for each in tests], columns=["test", "label", "unit"])
    sizes = np.array([each[3] for each in tests]).reshape(len(tests), REPLICAS + 1)
    scores = (sizes - sizes[:, 1:].mean(axis=1, keepdims=True)) / (sizes[:, 1:].std(axis=1, keepdims=True) + 1e-12)
    p = (1 + (scores[:, 1:].max(axis=0, initial=-np.inf) >= scores[:, :1]).sum(axis=1)) / (REPLICAS + 1)
    fails = (p <= LEVEL) & (sizes[:, 0] > np.where(table["unit"] == "dex", DEX, GAP))
    return Check(table.assign(size=sizes[:, 0], by_chance=np.median(sizes[:, 1:], axis=1), p=p, fails=fails))


def _gaps(samples: np.ndarray) -> np.ndarray:
    """Each row's Kolmogorov distance from the replicas together."""
    ordered = np.sort(samples, axis=1)
    pooled = np.quantile(ordered[1:], levels := np.linspace(0, 1, 201), method="nearest")
    steps = (np.arange(samples.shape[1]) + 0.5) / samples.shape[1]
    return np.abs(np.interp(ordered, pooled, levels) - steps).max(axis=1) + 0.5 / samples.shape[1]


def _trends(iron: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Each row's root mean square, over equal bins in [Fe/H], of its mean residual less the replicas'."""
    ordered = np.take_along_axis(residuals, np.argsort(iron, axis=1), axis=1)
    ordered = ordered.clip(*np.percentile(residuals[:20], [1, 99]))
    means = np.array([part.mean(axis=1) for part in np.array_split(ordered, BINS, axis=1)])
    return np.sqrt(((means - means[:, 1:].mean(axis=1, keepdims=True)) ** 2).mean(axis=0))
