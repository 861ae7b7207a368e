"""Initial mass functions, and the bins in which stars are counted."""

from dataclasses import dataclass

import numpy as np

from pychem.core.checks import finite_array, set_numbers
from pychem.core.errors import InputError

#: Lighter stars end on the asymptotic giant branch, and heavier ones as supernovae.
AGB_LIMIT = 8.0


@dataclass(frozen=True)
class PowerLawIMF:
    """An initial mass function in which dN/dm goes as m^-slope, continuously, with a new slope after each break.

    Parameters
    ----------
    slopes : sequence of float
        One more than there are breaks. Salpeter's is 2.35.
    breaks : sequence of float
        The masses at which the slope changes, in solar masses.
    lightest, heaviest : float
        The range of stellar masses, in solar masses.
    light_bin, heavy_bin : float
        The widths of the bins in which stars are counted, below and above 8 solar masses.

    References
    ----------
    Salpeter (1955), ApJ 121, 161; Kroupa (2001), MNRAS 322, 231.

    Examples
    --------
    >>> from pychem import gce
    >>> print(f"{1 - gce.PowerLawIMF(slopes=(1.3, 2.3), breaks=(0.5,)).mass_below(8):.3f}")
    0.213
    """

    slopes: tuple[float, ...]
    breaks: tuple[float, ...] = ()
    lightest: float = 0.1
    heaviest: float = 100.0
    light_bin: float = 0.1
    heavy_bin: float = 1.0

    def __post_init__(self) -> None:
        for name in ("slopes", "breaks"):
            values = finite_array(f"imf_{name}", getattr(self, name), 0, 1)
            object.__setattr__(self, name, tuple(values.reshape(-1).tolist()))
        set_numbers(self, "imf_", positive=True, lightest="solMass", heaviest="solMass", light_bin="", heavy_bin="")
        if len(self.slopes) != len(self.breaks) + 1 or max(map(abs, self.slopes)) > 10:
            raise InputError("An IMF needs slopes from -10 to 10, one more of them than it has breaks.")
        if not (np.diff([self.lightest, *self.breaks, self.heaviest]) > 0).all():
            raise InputError(
                f"An IMF's breaks must rise, between {self.lightest:g} and {self.heaviest:g} solar masses."
            )
        if (
            not 1e-3 <= self.lightest < AGB_LIMIT < self.heaviest <= 1000
            or AGB_LIMIT / self.light_bin + self.heaviest / self.heavy_bin > 5000
        ):
            raise InputError(
                f"An IMF must reach to both sides of {AGB_LIMIT:g} solar masses, within 0.001 to 1,000, in at most "
                "5,000 bins."
            )

    @property
    def bin_edges(self) -> np.ndarray:
        """The edges of the mass bins, in solar masses."""
        light = np.arange(self.lightest, AGB_LIMIT - 1e-9, self.light_bin)
        return np.concatenate([light, np.arange(AGB_LIMIT, self.heaviest - 1e-9, self.heavy_bin), [self.heaviest]])

    def slope_at(self, mass: np.ndarray) -> np.ndarray:
        """The local slope.

        Parameters
        ----------
        mass : numpy.ndarray
            Stellar masses, in solar masses.

        Returns
        -------
        numpy.ndarray
            The slope at each.
        """
        return np.take(self.slopes, np.searchsorted(self.breaks, mass))

    def number_below(self, mass: np.ndarray) -> np.ndarray:
        """The cumulative number of stars.

        Parameters
        ----------
        mass : numpy.ndarray
            Stellar masses, in solar masses.

        Returns
        -------
        numpy.ndarray
            The number of lighter stars, per solar mass formed.
        """
        return self._moment(mass, 0) / self._moment(np.array(self.heaviest), 1)

    def mass_below(self, mass: np.ndarray) -> np.ndarray:
        """The cumulative mass.

        Parameters
        ----------
        mass : numpy.ndarray
            Stellar masses, in solar masses.

        Returns
        -------
        numpy.ndarray
            The share of the mass formed that is in lighter stars.
        """
        return self._moment(mass, 1) / self._moment(np.array(self.heaviest), 1)

    def _moment(self, mass: np.ndarray, order: int) -> np.ndarray:
        edges = (self.lightest, *self.breaks, self.heaviest)
        total, height = np.zeros(np.shape(mass)), 1.0
        for slope, low, high in zip(self.slopes, edges, edges[1:], strict=False):
            power, log_span = order + 1 - slope, np.log(np.clip(mass, low, high) / low)
            total += height * low ** (order + 1) * (np.expm1(power * log_span) / power if power else log_span)
            height *= (high / low) ** -slope
        return total


KROUPA = PowerLawIMF((1.3, 2.3), (0.5,))
SALPETER = PowerLawIMF((2.35,))
BELL = PowerLawIMF((1.0, 2.35), (0.6,))

IMFS = {"kroupa": KROUPA, "salpeter": SALPETER, "bell": BELL}
