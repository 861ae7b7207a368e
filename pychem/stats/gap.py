"""The gap statistic (Tibshirani, Walther & Hastie 2001) of a Ward tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from pychem.core import progress
from pychem.core.checks import Seed, count, finite_array
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.core.tasks import in_threads
from pychem.stats.engine import Backend, Engine
from pychem.stats.ward import HClust, hclust, hclust_engine

if TYPE_CHECKING:
    import pandas as pd

ReferenceSpace = Literal["pca", "original"]


@dataclass(frozen=True, eq=False, repr=False)
class Gap(Tabular):
    """The gap statistic for 1, 2, ... groups.

    Attributes
    ----------
    log_w : numpy.ndarray
        The natural logarithm of W, the sum of squares within the groups. W is twice that of ``cluster::clusGap``.
    expected_log_w : numpy.ndarray
        Its mean over the references.
    error : numpy.ndarray
        Its standard deviation over the B references, times sqrt(f + 1/B), where f is their size over the sample's.
    engine : Engine
        The engine that built the references' trees.

    Examples
    --------
    >>> from pychem import stats
    >>> stats.gap_statistic([[0], [1], [2], [100], [101], [102]], k_max=3, rng=0).to_pandas().columns.tolist()
    ['k', 'log_w', 'expected_log_w', 'gap', 'error']
    """

    log_w: np.ndarray
    expected_log_w: np.ndarray
    error: np.ndarray
    engine: Engine

    @property
    def gap(self) -> np.ndarray:
        """How far log W lies below that of the references."""
        return self.expected_log_w - self.log_w

    @property
    def k(self) -> int:
        """The first k whose gap is within one error of the next one's, or else the largest k tried."""
        return int(np.append(self.gap[:-1] >= (self.gap - self.error)[1:], True).argmax()) + 1

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each number of groups."""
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
    space: ReferenceSpace = "pca",
    reference_rows: int | None = None,
    tree: HClust | None = None,
    rng: Seed = None,
    backend: Backend = "auto",
) -> Gap:
    """Choose a number of Ward groups by comparing their tightness with that of uniform samples.

    This is R's ``cluster::clusGap(d.power = 2)`` with Ward's method and Tibshirani's rule.

    Parameters
    ----------
    x : array_like, shape (rows, columns)
        The points.
    k_max : int
        The most groups to try. It is held below the number of distinct rows.
    references : int or list of numpy.ndarray
        How many uniform samples to draw, or the samples themselves.
    space : {"pca", "original"}
        Whether the samples fill a box along the principal components, as by default in ``clusGap``, or along the
        columns. The second finds groups in any one population whose columns are correlated.
    reference_rows : int, optional
        Draw samples of only this many rows, and scale their sums of squares up and their scatter down. By default they
        are as large as ``x``.
    tree : HClust, optional
        The tree of ``x``, if you have it.
    rng : int or numpy.random.Generator, optional
        The seed.
    backend : {"auto", "r", "python"}
        The engine for the trees.

    Returns
    -------
    Gap
        The curve, and its choice ``k``.

    References
    ----------
    Tibshirani, Walther & Hastie (2001), Journal of the Royal Statistical Society B, 63, 411.

    Examples
    --------
    >>> import numpy as np
    >>> from pychem import stats
    >>> points = np.random.default_rng(0).normal(size=(90, 2)) + np.repeat([[0, 0], [20, 0], [0, 20]], 30, axis=0)
    >>> stats.gap_statistic(points, rng=0).k
    3
    """
    points, k_max = finite_array("x", x, 2), count("k_max", k_max)
    if space not in get_args(ReferenceSpace):
        raise InputError(f'space must be "pca" or "original", not {space!r}.')
    sources: Sequence[Any]
    if isinstance(references, Sequence) or np.ndim(references):
        sources = [finite_array("A reference", each, 2) for each in references]  # type: ignore[union-attr]
    else:
        sources = np.random.default_rng(rng).spawn(count("references", references, 0, 100_000))
    if len(sources) < 2:
        raise InputError("The gap statistic needs at least 2 references.")
    n = len(points)
    rows = n if reference_rows is None or reference_rows >= n else count("reference_rows", reference_rows, k_max + 1)
    engine = hclust_engine(backend, n, len(sources) + 1)
    within = (tree or hclust(points, backend=engine.name)).within_sum_of_squares(k_max)
    if not within[0]:
        raise InputError("All the rows are the same.")
    log_w = np.log(within[within > 0])
    ks = np.arange(len(log_w)) + 1
    if space == "pca":  # Ward's method ignores rotations, so the samples need not be turned back.
        centred = points - points.mean(axis=0)
        points = centred @ np.linalg.svd(np.linalg.qr(centred, mode="r"), full_matrices=False)[2].T
    low, high = points.min(axis=0), points.max(axis=0)

    def reference_log_w(source: np.ndarray | np.random.Generator) -> np.ndarray:
        sample = source.uniform(low, high, (rows, len(low))) if isinstance(source, np.random.Generator) else source
        reference = hclust(sample, backend=engine.name, ties_as_r=False)
        progress.advance("references")
        return np.log(reference.within_sum_of_squares(len(ks)) * ((n - ks) / (len(sample) - ks)))

    drawn = np.array(in_threads(reference_log_w, sources))
    # The variance of log W goes about as 1 / rows. The rule needs that of a whole sample, plus that of the mean.
    error = drawn.std(axis=0, ddof=1) * np.sqrt(rows / n + 1 / len(drawn))
    return Gap(log_w, drawn.mean(axis=0), error, engine)
