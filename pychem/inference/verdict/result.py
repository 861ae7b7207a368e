"""The answer to how many histories a sample holds."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from pychem.catalog import Catalog
from pychem.core.results import Tabular
from pychem.inference.search import BestFit
from pychem.inference.verdict.sample import most_fitted
from pychem.inference.verdict.valleys import Valley


@dataclass(frozen=True, eq=False, repr=False)
class HistoryVerdict(Tabular):
    """Whether stars come from one chemical history or from several, as `count_histories` finds it.

    Parameters
    ----------
    verdict : {"one", "several", "broadened", "untested"}
        "broadened" means that one history is not enough, but that the stars do not part cleanly, as in a disc.
    reason : str
        The evidence, or why no test could be made, in whole sentences.
    stars : Catalog
        The stars, as they were given.
    probabilities : numpy.ndarray
        By (star, history), the most metal-poor history first. Unless the verdict is "several", a column of ones.
    fits : tuple of BestFit
        The best fits of one history, of two, and of as many more as were tried.
    best : BestFit or None
        The one of those on which the verdict rests.
    valley : Valley or None
        With "several", the counts of stars on and between them: ``peak``, ``between`` and their ``significance``.

    Examples
    --------
    >>> from pychem import inference
    >>> inference.count_histories(inference.mock_dwarf(10, rng=1))
    HistoryVerdict(untested, 10 stars)
    """

    verdict: Literal["one", "several", "broadened", "untested"]
    reason: str
    stars: Catalog
    probabilities: np.ndarray
    fits: tuple[BestFit, ...] = ()
    best: BestFit | None = None
    valley: Valley | None = None

    def __repr__(self) -> str:
        shares = ": " + ", ".join(f"{share:.0%}" for share in self.shares) if self.verdict == "several" else ""
        return f"HistoryVerdict({self.verdict}{shares}, {len(self.stars):,} stars)"

    @property
    def count(self) -> int | None:
        """How many separate histories there are; None if they are broadened or untested."""
        return self.probabilities.shape[1] if self.verdict in ("one", "several") else None

    @property
    def shares(self) -> np.ndarray:
        """Each history's share of the stars."""
        return self.probabilities.mean(axis=0) if self.verdict == "several" else np.ones(1)

    @property
    def history(self) -> np.ndarray:
        """Each star's likeliest history, from 1."""
        return self.probabilities.argmax(axis=1) + 1

    @property
    def labels(self) -> tuple[str, ...]:
        """The abundances that were fitted."""
        return self.fits[0].likelihood.labels if self.fits else ()

    @property
    def n_fitted(self) -> int:
        """How many of the stars were fitted. Of a large sample they are a random part."""
        return len(self.fits[0].likelihood.data) if self.fits else 0

    @property
    def gains(self) -> np.ndarray:
        """For each of ``fits``, its natural log likelihood less that of one history."""
        return np.array([fit.log_likelihood - self.fits[0].log_likelihood for fit in self.fits])

    @property
    def is_subsample(self) -> bool:
        """Whether stars that could have been fitted were left out to save time."""
        return 0 < self.n_fitted == most_fitted(len(self.labels)) < len(self.stars)

    @property
    def columns(self) -> dict[str, np.ndarray]:
        """``history``, and each history's probabilities as ``p_history_1`` and so on."""
        return {"history": self.history} | {f"p_history_{k}": each for k, each in enumerate(self.probabilities.T, 1)}

    def to_pandas(self) -> pd.DataFrame:
        """A row for each star: its id, its likeliest history and its probability of each."""
        return pd.DataFrame({"id": self.stars.ids} | self.columns)
