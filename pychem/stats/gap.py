"""The gap statistic (Tibshirani, Walther & Hastie 2001) of a Ward tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pychem.core import progress
from pychem.core.checks import Seed, finite_array
from pychem.core.errors import InputError
from pychem.core.tasks import in_threads
from pychem.stats.engine import Backend, Engine
from pychem.stats.ward import HClust, hclust, hclust_engine

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Gap:
    """For 1, 2, ... groups. W is the within-group sum of squares, twice that of ``cluster::clusGap``."""

    log_w: np.ndarray
    expected_log_w: np.ndarray
    error: np.ndarray
    engine: Engine

    @property
    def gap(self) -> np.ndarray:
        return self.expected_log_w - self.log_w

    @property
    def k(self) -> int:
        """The first k whose gap is within one error of the next one's, or else the largest k tried."""
        return int(np.append(self.gap[:-1] >= (self.gap - self.error)[1:], True).argmax()) + 1

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        columns = {name: getattr(self, name) for name in ("log_w", "expected_log_w", "gap", "error")}
        return pd.DataFrame({"k": np.arange(len(self.gap)) + 1} | columns)

    def __repr__(self) -> str:
        return f"Gap(k={self.k}, engine={self.engine.name!r})"


def gap_statistic(
    x: ArrayLike,
    *,
    k_max: int = 10,
    references: int | Sequence[np.ndarray] = 10,
    tree: HClust | None = None,
    rng: Seed = None,
    backend: Backend = "auto",
) -> Gap:
    """As ``clusGap(d.power = 2, spaceH0 = "original")`` with Ward's method and Tibshirani's rule.

    ``references`` is how many samples to draw uniformly over each column's range, or the samples
    themselves. Pass the ``tree`` of ``x`` if you have it. ``k_max`` is held below the number of distinct rows.
    """
    points = finite_array("x", x, 2)
    sources: Sequence[Any] = np.random.default_rng(rng).spawn(references) if isinstance(references, int) else references
    if len(sources) < 2 or k_max < 1:
        raise InputError("The gap statistic needs at least 2 references, and a k_max of at least 1.")
    engine = hclust_engine(backend, len(points), len(sources) + 1)
    within = (tree or hclust(points, backend=engine.name)).within_sum_of_squares(k_max)
    if not within[0]:
        raise InputError("All the rows are the same.")
    log_w = np.log(within[within > 0])
    low, high = points.min(axis=0), points.max(axis=0)

    def reference_log_w(source: np.ndarray | np.random.Generator) -> np.ndarray:
        sample = source.uniform(low, high, points.shape) if isinstance(source, np.random.Generator) else source
        reference = hclust(sample, backend=engine.name, ties_as_r=False)
        progress.advance("references")
        return np.log(reference.within_sum_of_squares(len(log_w)))

    drawn = np.array(in_threads(reference_log_w, sources))
    return Gap(log_w, drawn.mean(axis=0), drawn.std(axis=0, ddof=1) * np.sqrt(1 + 1 / len(drawn)), engine)
