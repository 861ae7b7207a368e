"""Forces from outside the cluster."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pychem.core.checks import set_numbers
from pychem.core.errors import InputError
from pychem.nbody.particles import axes_about, direction


class Force(ABC):
    """What a `Run` takes in ``forces``: make your own as a frozen dataclass of numbers that inherits from this.

    A stored run is identified by the force's class name and fields, so rename the class when its law changes.

    Examples
    --------
    >>> isinstance(Tide(jacobi_radius=8), Force)
    True
    """

    @abstractmethod
    def accelerations(self, positions: np.ndarray, time: float) -> np.ndarray:
        """Work out the pull on each star.

        Parameters
        ----------
        positions : numpy.ndarray
            A row of x, y, z for each star, in a frame that does not rotate.
        time : float
            The time since the start of the run.

        Returns
        -------
        numpy.ndarray
            A row for each star, in units with G = 1.

        Examples
        --------
        >>> Halo(circular_speed=2).accelerations(np.array([[4.0, 0, 0]]), time=0)[:, 0]
        array([-1.])
        """


@dataclass(frozen=True)
class Tide(Force):
    """The linear tide on a cluster that is on a circular orbit in a spherical galaxy. Units have G = 1.

    The frame follows the orbit but does not rotate, so velocities are those that an observer would measure,
    and the direction of the galaxy's centre turns at the rate ``angular_speed``.

    Parameters
    ----------
    jacobi_radius : float
        The Jacobi radius of a cluster of the given mass.
    mass : float
        That mass.
    slope : float
        The galaxy's mass within R grows as R^slope: 1 for a flat rotation curve, 0 for a point mass.
    pole : tuple of float
        The direction of the orbit's angular momentum.
    ramp : float
        The time over which the tide grows smoothly from nothing.

    References
    ----------
    Binney & Tremaine (2008), Galactic Dynamics, section 8.3.

    Examples
    --------
    >>> round(Tide(jacobi_radius=10, slope=0).angular_speed, 5)
    0.01826
    """

    jacobi_radius: float
    mass: float = 1.0
    slope: float = 1.0
    pole: tuple[float, float, float] = (0.0, 0.0, 1.0)
    ramp: float = 0.0

    def __post_init__(self) -> None:
        set_numbers(self, positive=True, jacobi_radius="", mass="")
        set_numbers(self, slope="", ramp="")
        vars(self)["pole"] = direction("pole", self.pole)
        if self.slope >= 3:
            raise InputError(f"A tide has a Jacobi radius only if slope is below 3, not {self.slope:g}.")

    @property
    def angular_speed(self) -> float:
        """The angular speed of the orbit about the galaxy, in radians per unit of time."""
        return math.sqrt(self.mass / ((3 - self.slope) * self.jacobi_radius**3))

    @cached_property
    def _terms(self) -> np.ndarray:
        """The tidal tensor is the first, plus the others times the cosine and the sine of twice the orbit's phase."""
        x, y, _ = axes_about(self.pole)
        xx, yy, xy, half = np.outer(x, x), np.outer(y, y), np.outer(x, y), (3 - self.slope) / 2
        terms = [half * (xx + yy) - np.eye(3), half * (xx - yy), half * (xy + xy.T)]
        return self.angular_speed**2 * np.stack(terms, axis=-1)

    def accelerations(self, positions: np.ndarray, time: float) -> np.ndarray:
        """Work out the tide's pull on each star.

        Parameters
        ----------
        positions : numpy.ndarray
            A row of x, y, z for each star, from the point that follows the circular orbit.
        time : float
            The time since the start. With the default pole, the galaxy's centre then lies along the x axis.

        Returns
        -------
        numpy.ndarray
            A row for each star.

        Examples
        --------
        >>> Tide(jacobi_radius=1).accelerations(np.eye(3), time=0).diagonal().round(2)
        array([ 0.5, -0.5, -0.5])
        """
        strength = math.sin(math.pi / 2 * time / self.ramp) ** 2 if time < self.ramp else 1.0
        phase = 2 * self.angular_speed * time
        return positions @ (self._terms @ (strength, strength * math.cos(phase), strength * math.sin(phase)))


@dataclass(frozen=True)
class Halo(Force):
    """A galaxy with a flat rotation curve, fixed at the origin, for a cluster on any orbit. Units have G = 1.

    Give the `Run` a ``position`` and a ``velocity`` in it.

    Parameters
    ----------
    circular_speed : float
        The speed of a circular orbit far outside the core.
    core_radius : float
        The potential is circular_speed^2 ln(r^2 + core_radius^2) / 2.

    Examples
    --------
    >>> Halo(circular_speed=20)
    Halo(circular_speed=20.0, core_radius=0.0)
    """

    circular_speed: float
    core_radius: float = 0.0

    def __post_init__(self) -> None:
        set_numbers(self, circular_speed="", core_radius="")

    def accelerations(self, positions: np.ndarray, time: float) -> np.ndarray:
        """Work out the galaxy's pull on each star.

        Parameters
        ----------
        positions : numpy.ndarray
            A row of x, y, z for each star, from the galaxy's centre.
        time : float
            The time, on which this force does not depend.

        Returns
        -------
        numpy.ndarray
            A row for each star.

        Examples
        --------
        >>> Halo(circular_speed=2).accelerations(np.array([[0, 0, 8.0]]), time=0)[:, 2]
        array([-0.5])
        """
        squared = np.einsum("sa,sa->s", positions, positions) + self.core_radius**2
        return positions * (-(self.circular_speed**2) / squared)[:, np.newaxis]
