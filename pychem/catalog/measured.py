"""One abundance ratio as the table gives it, cleaned."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np


@dataclass(frozen=True, eq=False)
class Measured:
    """[species/over] of every star in dex, with NaN where there is no usable measurement."""

    species: str
    over: str
    value: np.ndarray
    error: np.ndarray
    column: str
    error_column: str | None
    #: How many cells were set aside, by reason.
    set_aside: Mapping[str, int] = field(default_factory=dict)
    #: NaN but for the stars that have an upper limit; None if no star has one.
    upper_limit: np.ndarray | None = None
    #: Whether the quoted error holds both over hydrogen and over iron, as APOGEE's does.
    one_error: bool = False
    #: Whether the column holds another quantity, such as log epsilon, from which the ratio was computed.
    converted: bool = False

    @property
    def label(self) -> str:
        return f"[{self.species}/{self.over}]"

    def take(self, rows: np.ndarray) -> "Measured":
        """These rows, with NaN for a row of -1."""
        limit = None if self.upper_limit is None else take(self.upper_limit, rows)
        return replace(self, value=take(self.value, rows), error=take(self.error, rows), upper_limit=limit)


def take(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """These rows of floats, row numbers, text or truth values. A row of -1 is NaN, -1, empty or false."""
    if not len(rows) or rows.min() >= 0:
        return values[rows]
    blank = {"f": np.nan, "b": False, "i": -1}.get(values.dtype.kind, "")
    return np.append(values, np.array([blank], values.dtype))[rows]
