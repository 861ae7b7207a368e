"""Laws for the inflow of gas."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from pychem.core.checks import set_numbers


class Inflow(ABC):
    """A law of gas accretion. Write your own with the method `rate`.

    Examples
    --------
    >>> from pychem import gce
    >>> class Rising(gce.Inflow):
    ...     def rate(self, time):
    ...         return 1e9 * time
    >>> track = gce.evolve(gce.Model(inflow=Rising()), end_time=3)
    >>> f"{track.accreted_mass[-1]:.3g}"
    '4.5e+09'
    """

    @abstractmethod
    def rate(self, time: np.ndarray) -> np.ndarray:
        """The inflow rate.

        Parameters
        ----------
        time : numpy.ndarray
            Times in Gyr.

        Returns
        -------
        numpy.ndarray
            Solar masses per Gyr at those times.
        """


@dataclass(frozen=True)
class ExponentialInflow(Inflow):
    """Gas that arrives at the rate (mass / time) exp(-t / time).

    Parameters
    ----------
    mass : float
        The inflow integrated to infinite time, in solar masses.
    time : float
        The e-folding time, in Gyr.

    Examples
    --------
    >>> from pychem import gce
    >>> float(gce.ExponentialInflow(1e10, 2).rate(0))
    5000000000.0
    """

    mass: float
    time: float

    def __post_init__(self) -> None:
        set_numbers(self, "inflow_", mass="solMass")
        set_numbers(self, "inflow_", positive=True, time="Gyr")

    def rate(self, time: np.ndarray) -> np.ndarray:
        return self.mass / self.time * np.exp(-time / self.time)

    def _in_steps(self, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mass that arrives between these times, and the rate at the end of each step."""
        left = self.mass * np.exp(edges * (-1 / self.time))
        if np.max(self.time) > 1e4:  # The differences would cancel.
            return -left[..., :-1] * np.expm1(-np.diff(edges) / self.time), left[..., 1:] / self.time
        return left[..., :-1] - left[..., 1:], left[..., 1:] / self.time


@dataclass(frozen=True)
class DelayedInflow(ExponentialInflow):
    """Gas that arrives at the rate (mass / time) (t / time) exp(-t / time).

    Parameters
    ----------
    mass : float
        The inflow integrated to infinite time, in solar masses.
    time : float
        The time of the peak, in Gyr.

    Examples
    --------
    >>> from pychem import gce
    >>> gce.Model().replace(inflow="delayed").inflow
    DelayedInflow(mass=350000000000.0, time=6.0)
    """

    def rate(self, time: np.ndarray) -> np.ndarray:
        return super().rate(time) * time / self.time

    def _in_steps(self, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mass, last = super()._in_steps(edges)
        return np.maximum(mass * (1 + edges[:-1] / self.time) - last * np.diff(edges), 0), last * edges[1:] / self.time


@dataclass(frozen=True)
class DoubleInflow(ExponentialInflow):
    """Two exponential episodes of inflow, as in a two-infall model.

    Parameters
    ----------
    mass, second_mass : float
        Each episode's inflow integrated to infinite time, in solar masses.
    time, second_time : float
        Their e-folding times, in Gyr.
    onset : float
        When the second begins, in Gyr.

    References
    ----------
    Chiappini, Matteucci & Gratton (1997), ApJ 477, 765.

    Examples
    --------
    >>> from pychem import gce
    >>> gce.Model(inflow=gce.DoubleInflow(1e10, 0.5, 5e10, 7, onset=3)).value("inflow_onset")
    3.0
    """

    second_mass: float
    second_time: float
    onset: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        set_numbers(self, "inflow_", second_mass="solMass", onset="Gyr")
        set_numbers(self, "inflow_", positive=True, second_time="Gyr")

    def rate(self, time: np.ndarray) -> np.ndarray:
        second = self.second_mass / self.second_time * np.exp(-np.maximum(time - self.onset, 0) / self.second_time)
        return super().rate(time) + second * (time >= self.onset)

    def _in_steps(self, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (mass, last), since = super()._in_steps(edges), np.maximum(edges - self.onset, 0) / self.second_time
        left = self.second_mass * np.exp(-since)
        second = -left[..., :-1] * np.expm1(-np.diff(since))
        return mass + second, last + left[..., 1:] / self.second_time * (since[..., 1:] > 0)


@dataclass(frozen=True)
class ConstantGas(Inflow):
    """An inflow that makes up each step's net loss of gas.

    Examples
    --------
    >>> from pychem import gce
    >>> f"{gce.evolve(gce.Model(inflow='constant_gas')).gas_mass[-1]:.3g}"
    '2e+10'
    """

    def rate(self, time: np.ndarray) -> np.ndarray:
        return np.zeros_like(time)  # The integrator works it out.


INFLOWS = {
    "exponential": ExponentialInflow,
    "delayed": DelayedInflow,
    "double": DoubleInflow,
    "constant_gas": ConstantGas,
}
