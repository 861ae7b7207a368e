"""Stars as point masses."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pychem.core.checks import finite_array
from pychem.core.errors import InputError
from pychem.core.results import Tabular


@dataclass(frozen=True, eq=False, repr=False)
class Particles(Tabular):
    """Stars with their own masses, in any units with G = 1.

    Parameters
    ----------
    masses : numpy.ndarray
        The mass of each star.
    positions, velocities : numpy.ndarray
        A row of x, y, z for each star. Velocities that were not stored are NaN.
    progenitor : numpy.ndarray
        Which of a run's clusters each star started in, counted from 0.

    Examples
    --------
    >>> from pychem import nbody
    >>> nbody.Cluster(w0=5, n_stars=100).sample(rng=1)
    Particles(100 stars of total mass 1)
    """

    masses: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray
    progenitor: np.ndarray

    @classmethod
    def from_arrays(cls, masses: ArrayLike, positions: ArrayLike, velocities: ArrayLike) -> "Particles":
        """Check your own stars, so that a `Run` can start from them.

        Parameters
        ----------
        masses : array_like
            One mass for all the stars, or one for each.
        positions, velocities : array_like
            A row of x, y, z for each star, in units with G = 1.

        Returns
        -------
        Particles
            The stars, as one progenitor.

        Examples
        --------
        >>> Particles.from_arrays([1, 3], [[0, 0, 0], [1, 0, 0]], [[0, 0, 0], [0, 2, 0]])
        Particles(2 stars of total mass 4)
        """
        m = finite_array("masses", masses, 0, 1)
        x, v = finite_array("positions", positions, 2), finite_array("velocities", velocities, 2)
        if len(x) < 2 or x.shape[1] != 3 or v.shape != x.shape or m.shape not in ((), (len(x),)) or m.min() <= 0:
            raise InputError("Each of two or more stars needs a mass above zero, and three positions and velocities.")
        return cls(np.broadcast_to(m, len(x)).copy(), x.copy(), v.copy(), np.zeros(len(x), np.uint8))

    @property
    def n_stars(self) -> int:
        """The number of stars."""
        return len(self.masses)

    @property
    def mass(self) -> float:
        """The total mass."""
        return float(self.masses.sum())

    def to_pandas(self) -> pd.DataFrame:
        """Make a table of the stars.

        Returns
        -------
        pandas.DataFrame
            The columns m, x, y, z, vx, vy, vz and progenitor.

        Examples
        --------
        >>> from pychem import nbody
        >>> nbody.Cluster(w0=5, n_stars=100).sample(rng=1).to_pandas().shape
        (100, 8)
        """
        values = np.column_stack([self.masses, self.positions, self.velocities])
        return pd.DataFrame(values, columns=["m", "x", "y", "z", "vx", "vy", "vz"]).assign(progenitor=self.progenitor)

    def __repr__(self) -> str:
        return f"Particles({self.n_stars:,} stars of total mass {self.mass:.4g})"


def direction(name: str, vector: ArrayLike) -> tuple[float, float, float]:
    """Three numbers that are not all zero."""
    if not any(values := triple(name, vector)):
        raise InputError(f"{name} is a direction, so it cannot be zero.")
    return values


def triple(name: str, vector: ArrayLike) -> tuple[float, float, float]:
    if len(values := finite_array(name, vector, 1)) != 3:
        raise InputError(f"{name} must be three numbers: x, y and z.")
    x, y, z = values.tolist()
    return x, y, z


def axes_about(pole: tuple[float, float, float]) -> np.ndarray:
    """Rows of three right-handed unit vectors, the last along ``pole``. For the z axis they are x, y and z."""
    third = np.divide(pole, np.linalg.norm(pole))
    first = np.eye(3)[0 if abs(third[0]) < 0.9 else 1]
    first -= (first @ third) * third
    first /= np.linalg.norm(first)
    return np.array([first, np.cross(third, first), third])
