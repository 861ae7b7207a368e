"""Principal components: R's ``prcomp`` and its twin."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

import r_bridge
from pychem.core.checks import finite_array, number
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.stats.engine import Backend, Engine, choose_engine
from pychem.stats.rds import as_bytes, write_rds

if TYPE_CHECKING:
    import pandas as pd

#: With more columns than this, finding every principal axis is slow beside the work that they speed up.
WIDE = 64


@dataclass(frozen=True, eq=False, repr=False)
class PrComp(Tabular):
    """Principal components as R stores them, from `prcomp`.

    Attributes
    ----------
    sdev : numpy.ndarray
        The standard deviation along every component, kept or not.
    rotation : numpy.ndarray, shape (columns, kept)
        The loadings of the components that were kept.
    x : numpy.ndarray, shape (rows, kept)
        The scores of the rows.
    center, scale : numpy.ndarray, shape (columns,)
        What was subtracted from each column, and what it was then divided by, in that column's unit.
    engine : Engine
        The engine that computed them.

    Examples
    --------
    >>> prcomp([[0, 0], [1, 1], [2, 2]], tol=0.05, backend="python")
    PrComp(1 of 2 components, engine='python')
    """

    sdev: np.ndarray
    rotation: np.ndarray
    x: np.ndarray
    center: np.ndarray
    scale: np.ndarray
    engine: Engine

    @property
    def explained(self) -> np.ndarray:
        """Each component's share of the variance."""
        return self.sdev**2 / (self.sdev**2).sum()

    def transform(self, new: ArrayLike) -> np.ndarray:
        """Project new rows on the components.

        Parameters
        ----------
        new : array_like, shape (columns,) or (rows, columns)
            In the columns and units of the original rows.

        Returns
        -------
        numpy.ndarray
            Their scores.
        """
        rows = finite_array("new", new, 1, 2)
        if rows.shape[-1] != len(self.center):
            raise InputError(f"new must have {len(self.center)} columns, not {rows.shape[-1]}.")
        return (rows - self.center) / self.scale @ self.rotation

    def to_rds(self, path: str | os.PathLike[str], labels: Iterable[object] | None = None) -> None:
        """Save as R's ``prcomp`` object, for ``readRDS``. This needs R.

        Parameters
        ----------
        path : str or path
            The file to write.
        labels : iterable, optional
            A name for each column.
        """
        write_rds(
            path,
            "prcomp_object",
            self.sdev,
            self.rotation,
            self.center,
            self.scale,
            self.x,
            as_bytes(labels, len(self.center)),
        )

    def to_pandas(self) -> "pd.DataFrame":
        """The scores, with a column for each component."""
        import pandas as pd

        return pd.DataFrame(self.x, columns=[f"PC{k + 1}" for k in range(self.x.shape[1])])

    def __repr__(self) -> str:
        return f"PrComp({self.x.shape[1]} of {len(self.sdev)} components, engine={self.engine.name!r})"


def prcomp(x: ArrayLike, *, scale: bool = False, tol: float | None = None, backend: Backend = "auto") -> PrComp:
    """Principal component analysis, as by R's ``prcomp``.

    LAPACK leaves each component's sign to chance, so both engines make its largest loading positive.

    Parameters
    ----------
    x : array_like, shape (rows, columns)
        The data, such as a row of abundances in dex for each star.
    scale : bool
        Whether to divide each column by its standard deviation first.
    tol : float, optional
        Keep only the components whose standard deviation exceeds this fraction of the first's.
    backend : {"auto", "r", "python"}
        The engine. "auto" uses R if it is installed and the job is short.

    Returns
    -------
    PrComp
        The loadings, the scores and the standard deviations.

    Examples
    --------
    >>> prcomp([[-2, 0], [2, 0], [0, 1], [0, -1]], backend="python").explained
    array([0.8, 0.2])
    """
    rows = finite_array("x", x, 2)
    n, p = rows.shape
    if n < 2 or not p:
        raise InputError(f"Principal components need at least 2 rows and a column, not {n} by {p}.")
    constant = np.ptp(rows, axis=0) == 0
    if constant.all() or (scale and constant.any()):
        raise InputError(f"Column {constant.argmax()} of x is constant. Leave it out.")
    if tol is not None and number("tol", tol) >= 1:
        raise InputError(f"tol must be below 1, not {tol}.")
    center, spread = rows.mean(axis=0), rows.std(axis=0, ddof=1) if scale else np.ones(p)
    standard = (rows - center) / spread

    engine = choose_engine(backend, r_seconds=5e-9 * n * p * min(n, p))
    if engine.name == "r":
        sdev, rotation = r_bridge.call("prcomp", rows, scale, *([] if tol is None else [float(tol)])).values()
    else:
        _, singular, axes = np.linalg.svd(np.linalg.qr(standard, mode="r"), full_matrices=False)
        sdev = singular / np.sqrt(n - 1)
        rotation = axes.T if tol is None else axes[sdev > tol * sdev[0]].T
    rotation = with_fixed_signs(rotation)
    return PrComp(sdev, rotation, standard @ rotation, center, spread, engine)


def leading_axes(centred: np.ndarray, count: int) -> np.ndarray:
    """Up to ``count`` orthonormal columns near the leading principal axes, at a cost linear in the longer side."""
    n, p = centred.shape
    if p <= max(count, WIDE):  # einsum, since so thin a product would wake BLAS's threads only to leave them spinning.
        return np.linalg.eigh(np.einsum("ij,ik->jk", centred, centred))[1][:, : -count - 1 : -1].copy()
    axes = centred[:: max(1, n // count)][:count].T
    for _ in range(2):  # Subspace iteration.
        scores = centred @ axes
        axes = centred.T @ np.linalg.qr(scores)[0]
    return np.linalg.qr(axes)[0]


def with_fixed_signs(columns: np.ndarray) -> np.ndarray:
    """Each column turned so that its largest entry, or the first of equally large ones, is positive."""
    size = np.abs(columns)
    largest = (size >= (1 - 1e-9) * size.max(axis=0)).argmax(axis=0)
    return columns * np.where(columns[largest, np.arange(len(largest))] < 0, -1, 1)
