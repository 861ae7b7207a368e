"""Delay-time distributions of Type Ia supernovae."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from pychem.core.checks import set_numbers
from pychem.core.errors import InputError
from pychem.gce.population import Population


class Delays(ABC):
    """A delay-time distribution of Type Ia supernovae. Write your own as a frozen dataclass with these methods.

    Examples
    --------
    >>> from pychem import gce
    >>> gce.Model(delays="power_law").delays
    PowerLawDelays(minimum=0.15, slope=-1.0, per_mass=0.0022, within=10.0)
    """

    @abstractmethod
    def exploded_by(self, age: np.ndarray, stars: Population) -> np.ndarray:
        """The supernovae so far, per solar mass formed.

        Parameters
        ----------
        age : numpy.ndarray
            Ages in Gyr.
        stars : Population
            The stellar population, with its ``imf`` and ``turn_off_mass``.

        Returns
        -------
        numpy.ndarray
            A value for each age.
        """

    @abstractmethod
    def stepwise(self, stars: Population, dt: float, count: int) -> np.ndarray:
        """The supernovae in each step after birth, per solar mass formed, as flexCE counts them.

        Parameters
        ----------
        stars : Population
            The stellar population.
        dt : float
            The step in Gyr.
        count : int
            The number of steps.

        Returns
        -------
        numpy.ndarray
            A value for each step.
        """


def _first_lag(minimum: float, dt: float) -> int:
    return math.ceil(min(minimum / dt, 1e9) - 1e-9)


def _lags_within(time: float, dt: float) -> int:
    return int(time / dt + 1e-9) + 1


def _check_within(time: float) -> None:
    if time > 1000:
        raise InputError(f"delays_within must be at most 1,000 Gyr, not {time:g}.")


@dataclass(frozen=True)
class ExponentialDelays(Delays):
    """Type Ia supernovae from a pool of white dwarfs that decays exponentially, as in flexCE.

    Its methods give the share of the white dwarfs that explode; other laws give supernovae per mass formed.

    Parameters
    ----------
    timescale : float
        The e-folding time of the pool, in Gyr.
    minimum : float
        The shortest delay, in Gyr.
    fraction : float
        The share of the remnant mass of stars of 3.2 to 8 solar masses that joins the pool.

    References
    ----------
    Andrews et al. (2017), ApJ 835, 224.

    Examples
    --------
    >>> from pychem import gce
    >>> gce.Model(delays=gce.ExponentialDelays(timescale=3)).value("delays_timescale")
    3.0
    """

    timescale: float = 1.5
    minimum: float = 0.15
    fraction: float = 0.135

    def __post_init__(self) -> None:
        set_numbers(self, "delays_", positive=True, timescale="Gyr")
        set_numbers(self, "delays_", minimum="Gyr", fraction="")
        if self.fraction > 1:
            raise InputError(f"delays_fraction must be at most 1, not {self.fraction:g}.")

    def exploded_by(self, age: np.ndarray, stars: Population) -> np.ndarray:
        return self.fraction * (1 - np.exp(np.minimum(self.minimum - age, 0) / self.timescale))

    def stepwise(self, stars: Population, dt: float, count: int) -> np.ndarray:
        if dt > self.timescale:
            raise InputError(f"dt must be at most the Type Ia timescale, {self.timescale:g} Gyr.")
        waited, chance = np.arange(count) - _first_lag(self.minimum, dt), dt / self.timescale
        return self.fraction * (waited >= 0) * chance * (1 - chance) ** np.maximum(waited, 0)


@dataclass(frozen=True)
class PowerLawDelays(Delays):
    """Type Ia supernovae at a rate that goes as a power of the delay.

    Parameters
    ----------
    minimum : float
        The shortest delay, in Gyr.
    slope : float
        The power.
    per_mass : float
        The number of supernovae per solar mass formed, up to a delay of ``within``.
    within : float
        That delay, in Gyr.

    References
    ----------
    Maoz & Mannucci (2012), PASA 29, 447.

    Examples
    --------
    >>> from pychem import gce
    >>> gce.Model(delays=gce.PowerLawDelays(slope=-1.1)).value("delays_slope")
    -1.1
    """

    minimum: float = 0.15
    slope: float = -1.0
    per_mass: float = 2.2e-3
    within: float = 10.0

    def __post_init__(self) -> None:
        set_numbers(self, "delays_", positive=True, minimum="Gyr", within="Gyr")
        set_numbers(self, "delays_", per_mass="")
        _check_within(self.within)
        if not isinstance(self.slope, int | float | np.number) or not abs(self.slope) <= 10:
            raise InputError(f"delays_slope must be a number from -10 to 10, not {self.slope!r}.")
        vars(self)["slope"] = float(self.slope)
        if self.minimum >= self.within:
            raise InputError("delays_minimum must be shorter than delays_within.")

    def exploded_by(self, age: np.ndarray, stars: Population) -> np.ndarray:
        power, start = self.slope + 1 + 1e-30, np.log(self.minimum)  # The small term gives a slope of -1 its limit.
        total = np.expm1(power * np.maximum(np.log(self.within) - start, 0))
        return np.expm1(power * np.maximum(np.log(age) - start, 0)) * (self.per_mass / total)

    def stepwise(self, stars: Population, dt: float, count: int) -> np.ndarray:
        first, counted = _first_lag(self.minimum, dt), _lags_within(self.within, dt)
        if first >= counted:
            raise InputError("No step falls between delays_minimum and delays_within.")
        lag = np.arange(max(count, counted), dtype=float)
        weight = (lag >= first) * lag.clip(1) ** self.slope
        return (self.per_mass * weight / weight[:counted].sum())[:count]


@dataclass(frozen=True)
class PromptDelays(Delays):
    """Type Ia supernovae in two parts: one follows star formation, and the other the mass of living stars.

    Parameters
    ----------
    delayed : float
        Supernovae per Myr, per solar mass of living stars.
    prompt : float
        Supernovae per Myr, per solar mass a year of star formation.
    minimum : float
        How long after that star formation the prompt ones explode, in Gyr.

    References
    ----------
    Scannapieco & Bildsten (2005), ApJ 629, L85.

    Examples
    --------
    >>> from pychem import gce
    >>> gce.Model(delays="prompt_delayed").delays == gce.PromptDelays()
    True
    """

    delayed: float = 4.4e-8
    prompt: float = 2.6e3
    minimum: float = 0.15

    def __post_init__(self) -> None:
        set_numbers(self, "delays_", delayed="", prompt="", minimum="Gyr")

    def exploded_by(self, age: np.ndarray, stars: Population) -> np.ndarray:
        grid = np.append(0, np.geomspace(1e-3, 1100, 4000))
        lived = np.append(0, np.cumsum(np.diff(grid) * stars.living_mass((grid[1:] + grid[:-1]) / 2)))
        return self.delayed * 1e3 * np.interp(age, grid, lived) + self.prompt * 1e-6 * (age >= self.minimum)

    def stepwise(self, stars: Population, dt: float, count: int) -> np.ndarray:
        living, is_prompt = stars.living_mass(dt * np.arange(1, count + 1)), np.arange(count)
        return self.delayed * 1e3 * dt * living + self.prompt * 1e-6 * (is_prompt == _first_lag(self.minimum, dt))


@dataclass(frozen=True)
class SingleDegenerateDelays(Delays):
    """Type Ia supernovae from white dwarfs that a swelling companion feeds to 1.4 solar masses.

    Parameters
    ----------
    gamma : float
        The binaries' mass ratios q are distributed as q^gamma.
    efficiency : float
        The share of the companion's envelope that the white dwarf accretes.
    per_mass : float
        The number of supernovae per solar mass formed, up to a delay of ``within``.
    within : float
        That delay, in Gyr.

    References
    ----------
    Greggio (2005), A&A 441, 1055.

    Examples
    --------
    >>> from pychem import gce
    >>> gce.Model(delays="single_degenerate").delays == gce.SingleDegenerateDelays()
    True
    """

    gamma: float = 2.0
    efficiency: float = 1.0
    per_mass: float = 2.2e-3
    within: float = 10.0

    def __post_init__(self) -> None:
        set_numbers(self, "delays_", gamma="", per_mass="")
        set_numbers(self, "delays_", positive=True, efficiency="", within="Gyr")
        _check_within(self.within)
        if self.gamma > 10 or self.efficiency > 1:
            raise InputError("delays_gamma must be at most 10, and delays_efficiency at most 1.")

    def exploded_by(self, age: np.ndarray, stars: Population) -> np.ndarray:
        grid = np.geomspace(0.0285, 1100, 2000)
        counts = self._rate((grid[1:] + grid[:-1]) / 2, stars) * np.diff(grid)
        so_far = np.concatenate([0 * counts[..., :1], counts.cumsum(axis=-1)], axis=-1)
        total = (counts * ((self.within - grid[:-1]) / np.diff(grid)).clip(0, 1)).sum(axis=-1, keepdims=True)
        at_age = np.apply_along_axis(lambda row: np.interp(age, grid, row), -1, so_far)
        return self.per_mass * at_age / np.where(total > 0, total, 1)

    def stepwise(self, stars: Population, dt: float, count: int) -> np.ndarray:
        counted = _lags_within(self.within, dt)
        n_lags = max(count, counted)
        delay = np.arange(29, math.ceil(1000 * n_lags * dt)) / 1000  # From when 8 solar masses die.
        by_lag = np.bincount((delay / dt + 1e-9).astype(int), self._rate(delay, stars), n_lags)
        return (self.per_mass * by_lag / (by_lag[:counted].sum() or 1))[:count]

    def _rate(self, delay: np.ndarray, stars: Population) -> np.ndarray:
        companion = stars.turn_off_mass(delay)
        core = np.maximum(0.3, np.maximum(0.3 + 0.1 * (companion - 2), 0.5 + 0.15 * (companion - 4)))
        white_dwarf = 1.4 - self.efficiency * (companion - core)
        lightest_primary = np.maximum(companion, np.maximum(2, 2 + 10 * (white_dwarf - 0.6)))
        slope = stars.imf.slope_at(lightest_primary)
        systems = (companion / lightest_primary) ** (slope + self.gamma) - (companion / 8) ** (slope + self.gamma)
        return companion**-slope * systems.clip(0) * delay**-1.44


DELAYS = {
    "exponential": ExponentialDelays,
    "power_law": PowerLawDelays,
    "prompt_delayed": PromptDelays,
    "single_degenerate": SingleDegenerateDelays,
}
