"""The histories that models go through."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from pychem.core.results import Tabular

if TYPE_CHECKING:
    import pandas as pd

#: How long a model without an ``end_time`` runs, in Gyr.
DEFAULT_END = 12.0
SERIES = (
    "gas_mass",
    "sfr",
    "n_ia",
    "stellar_mass",
    "remnant_mass",
    "accreted_mass",
    "expelled_mass",
    "warm_mass",
    "survivors",
)
_ATTRIBUTES = """Attributes
    ----------
    elements : tuple of str
        The elements tracked.
    time : numpy.ndarray
        The end of each step, in Gyr. Masses and abundances are those at that time.
    abundances : numpy.ndarray
        [X/H] of the gas, by (step, element).
    gas_mass, warm_mass : numpy.ndarray
        The gas that can form stars, and the warm reservoir, in solar masses.
    sfr : numpy.ndarray
        The mean star formation rate during the step, in solar masses a year.
    n_ia : numpy.ndarray
        The number of Type Ia supernovae during the step.
    stellar_mass, remnant_mass : numpy.ndarray
        The mass in living stars and in remnants, in solar masses.
    accreted_mass, expelled_mass : numpy.ndarray
        All the inflow and all the outflow so far, in solar masses.
    survivors : numpy.ndarray
        How many of the stars born in the step are alive today.
    end_time : float
        When star formation ends, in Gyr.
    start_age : float
        How long ago the history began, in Gyr."""


@dataclass(frozen=True, eq=False, repr=False)
class _History(Tabular):
    elements: tuple[str, ...]
    time: np.ndarray
    abundances: np.ndarray
    gas_mass: np.ndarray
    sfr: np.ndarray
    n_ia: np.ndarray
    stellar_mass: np.ndarray
    remnant_mass: np.ndarray
    accreted_mass: np.ndarray
    expelled_mass: np.ndarray
    warm_mass: np.ndarray
    survivors: np.ndarray
    end_time: float | np.ndarray
    start_age: float | np.ndarray

    @property
    def age(self) -> np.ndarray:
        """The age today of stars with each step's abundances, in Gyr. Models that began together share one row."""
        began = np.asarray(self.start_age)
        return (began.flat[0] if np.ptp(began) == 0 else began[:, np.newaxis]) - self.time

    def ratio(self, element: str, over: str = "H") -> np.ndarray:
        """An abundance ratio at each step.

        Parameters
        ----------
        element, over : str
            The symbols X and Y of [X/Y].

        Returns
        -------
        numpy.ndarray
            The ratio in dex.
        """
        if element not in self.elements:
            raise KeyError(f"{element} was not tracked; these were: {', '.join(self.elements)}")
        values = self.abundances[..., self.elements.index(element)]
        with np.errstate(invalid="ignore"):  # Gas with neither has no ratio.
            return values if over == "H" else values - self.ratio(over)

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each step."""
        import pandas as pd

        return pd.DataFrame(columns_of(self))


def columns_of(history: _History) -> dict[str, np.ndarray]:
    """The columns of ``to_pandas``, for writing them without pandas."""
    series = {name: getattr(history, name).ravel() for name in SERIES}
    ratios = {f"[{element}/H]": history.ratio(element).ravel() for element in history.elements}
    return {"time_gyr": np.resize(history.time, history.sfr.size)} | series | ratios


class Track(_History):
    __doc__ = f"""One model's history.

    {_ATTRIBUTES}

    Examples
    --------
    >>> from pychem import gce
    >>> gce.evolve(gce.MW_FID)
    Track(400 steps to 12 Gyr, 17 elements)
    """

    def __repr__(self) -> str:
        return f"Track({len(self.time)} steps to {self.time[-1]:g} Gyr, {len(self.elements)} elements)"


@dataclass(frozen=True, eq=False, repr=False)
class Tracks(_History, Mapping[str | int, Track]):
    __doc__ = f"""A `Track` for each model's name or position. All but ``time`` have a leading axis of models.

    {_ATTRIBUTES}
    names : tuple
        The models' names.

    Examples
    --------
    >>> from pychem import gce
    >>> gce.evolve(gce.FIDUCIALS)["dwarf-fid"]
    Track(400 steps to 12 Gyr, 17 elements)
    """

    names: tuple[str | int, ...]

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[str | int]:
        return iter(self.names)

    def __getitem__(self, name: str | int) -> Track:
        own = (getattr(self, field.name)[self._position[name]] for field in dataclasses.fields(Track)[2:])
        return Track(self.elements, self.time, *own)

    def __repr__(self) -> str:
        return f"Tracks({len(self)} models, {len(self.time)} steps, {len(self.elements)} elements)"

    def to_pandas(self) -> "pd.DataFrame":
        """A row a model and step."""
        import pandas as pd

        table = super().to_pandas()
        table.insert(0, "model", pd.Index(self.names).repeat(len(self.time)))
        return table

    @functools.cached_property
    def _position(self) -> dict[str | int, int]:
        return {name: position for position, name in enumerate(self.names)}
