"""A table while it is being understood, with the account of what was made of it."""

import re
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd

from pychem.catalog import cells
from pychem.catalog.formats import Sheet
from pychem.catalog.meaning.declared import Meaning, unit_of
from pychem.catalog.surveys import Survey
from pychem.core.errors import InputError

#: A unit at the end of a name, as in "dist_kpc" or "Age (Gyr)".
UNIT_IN_NAME = r"[_ ]?[(\[]?(?P<unit>[km]?pc|deg|rad|[kmg]?yrs?|k|cgs|dex)[)\]]?"


@dataclass(eq=False)
class Columns:
    sheet: Sheet
    survey: Survey
    declared: dict[str, Meaning]
    notes: list[str] = field(default_factory=list)
    #: The columns that looked useful and were not used, each with the reason.
    unused: dict[str, str] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)
    #: The column that names the stars, once it has been chosen.
    id: str | None = None
    _columns: dict[str, pd.Series] = field(default_factory=dict, init=False)

    @property
    def table(self) -> pd.DataFrame:
        return self.sheet.table

    @table.setter
    def table(self, table: pd.DataFrame) -> None:
        self.sheet.table, self._columns = table, {}

    def column(self, name: str) -> pd.Series:
        """Kept, since pandas takes longer to hand over a short column than numpy does to work on it."""
        if name not in self._columns:
            self._columns[name] = self.table[name]
        return self._columns[name]

    @property
    def undeclared(self) -> list[str]:
        return [name for name in self.table.columns.tolist() if name not in self.declared]

    def declared_as(self, *quantities: str, role: str = "value") -> list[str]:
        """The user's first, and then those of the survey's that have values."""
        return [
            name
            for name, each in self.declared.items()
            if each.quantity in quantities and each.role == role and name in self.table
            if each.by_user or self.column(name).notna().any()
        ]

    def find(self, quantity: str, *patterns: str, numeric: bool = True) -> str | None:
        """The column declared as this quantity, or else the fullest that fits the first pattern that any fits."""
        if declared := self.declared_as(quantity):
            return declared[0]
        for pattern in patterns:
            fitting = [name for name in self.undeclared if fits(pattern, name) and self.column(name).notna().any()]
            if fitting := [name for name in fitting if not numeric or cells.is_numeric(self.column(name))]:
                return max(fitting, key=lambda name: self.column(name).count())
        return None

    def numbers(self, name: str) -> np.ndarray:
        return cells.measurements(self.column(name))

    def numbers_or_nothing(self, name: str) -> np.ndarray | None:
        """For a column that most analyses can do without, a stray word is no reason to stop."""
        try:
            return self.numbers(name)
        except InputError as error:
            self.leave_out(name, f"it has {str(error).split(' has ', 1)[1].split('. Correct')[0]}")
            return None

    def unit(self, name: str, quantity: str) -> str | None:
        """As the user, the file, the column's name or the survey states it, in that order."""
        meaning = self.declared.get(name, Meaning(quantity, by_user=False))
        in_file = re.sub(r"^(log|dex)?[(\[]|[)\]]$", "", self.sheet.units.get(name, ""))
        in_name = re.search(
            r"(?<![a-z])(?:age|dist|d|ra|dec?|[rz])?([km]?pc|deg|rad|[kmg]?yr)s?(?![a-z])", name.lower()
        )
        stated = unit_of(quantity, in_file) or (unit_of(quantity, in_name[1]) if in_name else None)
        return (meaning.unit or stated) if meaning.by_user else (stated or meaning.unit)

    def has_foreign_unit(self, name: str, quantity: str) -> bool:
        """Whether the file gives the column the unit of something else, such as magnitudes."""
        return bool(self.sheet.units.get(name, "").strip("-[] ")) and not self.unit(name, quantity)

    def leave_out(self, name: str, reason: str) -> None:
        self.unused.setdefault(name, reason)


def fits(pattern: str, name: str) -> bool:
    return bool(_with_unit(pattern).fullmatch(name))


@cache
def _with_unit(pattern: str) -> re.Pattern[str]:
    return re.compile(f"(?:{pattern})(?:{UNIT_IN_NAME})?", re.IGNORECASE)
