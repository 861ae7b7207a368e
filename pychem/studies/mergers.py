"""Can a classifier tell a merged star cluster from a monolithic one?

After Pasquato & Chung (2016), "Merged or monolithic? Using machine-learning to reconstruct the dynamical history of
simulated star clusters"; see docs/mergers.md.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pychem import mergers, nbody, stats
from pychem.core.checks import Seed, count
from pychem.core.results import Tabular
from pychem.mergers.validation import PCA_TOLERANCE, require_both_kinds, validation_engine

SPLITS = 100
#: The paper's mean errors on random halves, with and without the first component.
PAPER = {False: {"c50": 0.12, "knn": 0.13, "svm": 0.09}, True: {"c50": 0.16, "knn": 0.16, "svm": 0.14}}


@dataclass(frozen=True, eq=False, repr=False)
class Mergers(Tabular):
    """The simulations, their mocks, and the error of each classifier in each trial."""

    simulations: Sequence[nbody.Simulation]
    mocks: mergers.Mocks
    trials: pd.DataFrame
    #: Of all the mocks' deciles, to look at. Each trial fits its own.
    components: stats.PrComp
    engine: stats.Engine

    @property
    def guessing(self) -> float:
        """The error of always giving the commoner answer."""
        return min(self.mocks.is_merger.mean(), 1 - self.mocks.is_merger.mean())

    @property
    def pc1_follows_w0(self) -> float | None:
        """The size of Spearman's correlation between PC1 and W0, over the mocks of the monolithic runs."""
        w0 = pd.Series(self.mocks.run).map({each.name: each.w0[0] for each in self.simulations if len(each.w0) == 1})
        return abs(w0.corr(pd.Series(self.components.x[:, 0]), method="spearman")) if w0.nunique() > 1 else None

    def to_pandas(self) -> pd.DataFrame:
        """The mean error and its standard deviation over the trials."""
        errors = self.trials.groupby(["features", "classifier", "split", "drop_pc1"], sort=False)["error"]
        return errors.agg(mean="mean", sd="std").reset_index()

    def __repr__(self) -> str:
        return f"Mergers({len(self.simulations)} runs, {len(self.mocks.run):,} mocks, engine={self.engine.name!r})"


def run(
    simulations: Sequence[nbody.Simulation], *, splits: int = SPLITS, rng: Seed = None, backend: stats.Backend = "auto"
) -> Mergers:
    """Observe the simulations, and validate the classifiers on random halves and on unseen runs.

    Parameters
    ----------
    simulations : sequence of pychem.nbody.Simulation
        At least two mergers and two monolithic runs, such as ``nbody.simulate(nbody.PRESETS["short"])``.
    splits : int
        The number of random halves.
    rng : int, numpy.random.Generator or None
        The seed of the mocks and the halves.
    backend : {"auto", "r", "python"}
        The engine of the principal components and the classifiers.

    Returns
    -------
    Mergers
        Its ``to_pandas()`` gives the table of errors.

    References
    ----------
    Pasquato & Chung (2016), arXiv:1602.00993.

    Examples
    --------
    >>> stars = [nbody.King(5).sample(500, rng=k)[0] * [1, 1, 1 if k < 2 else 0.5] for k in range(4)]
    >>> simulations = [nbody.Simulation(str(k), k >= 2, np.zeros(1), [stars[k]].__iter__) for k in range(4)]
    >>> run(simulations, splits=2, rng=1, backend="python")
    Mergers(4 runs, 400 mocks, engine='python')
    """
    splits = count("splits", splits, 1, 100_000)
    require_both_kinds([each.is_merger for each in simulations])
    observing, validating = np.random.default_rng(rng).spawn(2)
    engine = validation_engine(backend, 4 * (splits + len(simulations)))
    mocks = mergers.observe(simulations, rng=observing)
    trials = mergers.validate(mocks, splits=splits, rng=validating, backend=engine.name)
    components = stats.prcomp(mocks.features["deciles"], scale=True, tol=PCA_TOLERANCE, backend=engine.name)
    return Mergers(simulations, mocks, trials, components, engine)
