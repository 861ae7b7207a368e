"""What a catalogue holds, and looking it up by name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pychem.catalog import cells, ratios
from pychem.catalog.abundances import Abundances
from pychem.catalog.cuts import Cut
from pychem.catalog.formats.sheet import Unread, with_gaps
from pychem.catalog.identifiers import NO_ID, as_text, find_column, lost_digits
from pychem.catalog.measured import Measured
from pychem.core.errors import InputError

#: In Gyr, kpc and degrees. A column of the same name that could not be understood does not stand in for these.
_WITH_UNITS = ("age", "age_error", "R", "z", "ra", "dec")
STANDARD = ("source", "ra", "dec", "R", "z", "age", "age_error", "Teff", "logg", "snr")


@dataclass(frozen=True, eq=False, repr=False)
class Contents:
    """`Catalog` describes the fields, and adds cuts, joins and tables."""

    source: str
    table: pd.DataFrame
    id_column: str | None
    measured: Mapping[str, Measured]
    properties: Mapping[str, np.ndarray]
    flags: Mapping[str, np.ndarray] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    cuts: tuple[Cut, ...] = ()
    survey: str = ""
    unused: Mapping[str, str] = field(default_factory=dict)
    unread: tuple[Unread, ...] = ()
    is_stack: bool = False
    is_id_given: bool = False

    def __len__(self) -> int:
        return len(self.table)

    @property
    def ids(self) -> np.ndarray:
        """Each star's identifier or, without one, its row from 1."""
        given = as_text(self.table[self.id_column]).copy() if self.id_column else np.full(len(self), "", object)
        missing = pd.Series(given, dtype=object).isin(NO_ID).to_numpy()
        given[missing] = self.rows[missing].astype(str)
        return given

    @property
    def rows(self) -> np.ndarray:
        """Each star's row in the table that was read, from 1."""
        return self.table.index.to_numpy() + 1

    @property
    def columns(self) -> list[str]:
        """The names of all the table's columns."""
        return list(
            dict.fromkeys([*self.table.columns.tolist(), *(name for each in self.unread for name in each.names)])
        )

    @property
    def flagged(self) -> np.ndarray:
        """Which stars the survey advises against, for any reason."""
        return np.any([np.zeros(len(self), bool), *self.flags.values()], axis=0)

    @property
    def iron(self) -> Measured | None:
        """The [Fe/H] through which ratios are converted: plain iron, or else Fe I, or else Fe II."""
        return ratios.iron_of(self.measured)

    def labels(self, over: str = "Fe") -> list[str]:
        """One ratio for each species.

        Parameters
        ----------
        over : str
            The denominator: "Fe", "H" or any element. A species that cannot be converted stays as the table has it.

        Returns
        -------
        list of str
            Such as "[Fe/H]" and "[Mg/Fe]". [M/H] is left out, and [alpha/Fe] too where alpha elements are given.
        """
        return ratios.all_labels(self.measured, over)

    def label(self, name: str, over: str = "Fe") -> str:
        """The standard name of a ratio. Plain Mg finds Mg I too.

        Parameters
        ----------
        name : str
            An element or a ratio, such as "Mg", "mg_h" or "[Y/Mg]".
        over : str
            The denominator, if ``name`` has none.

        Returns
        -------
        str
            Such as "[Mg I/Fe]".
        """
        if found := ratios.find_label(self.measured, name, over):
            return found
        raise InputError(f"{self.source} has no abundance {name.strip()}. It has {', '.join(self.measured) or 'none'}.")

    def abundances(self, names: Iterable[str] | str | None = None, over: str = "Fe") -> Abundances:
        """Any ratios with their errors, worked out from those that the table gives.

        Parameters
        ----------
        names : iterable of str, or str with commas, optional
            Elements or ratios. By default, one ratio for each species.
        over : str
            The denominator for the elements that are named alone.

        Returns
        -------
        Abundances
            A row for each star, in dex.
        """
        names = filter(str.strip, names.split(",")) if isinstance(names, str) else names
        labels = self.labels(over) if names is None else dict.fromkeys(self.label(name, over) for name in names)
        return ratios.compute(self.measured, labels, len(self))

    def error(self, name: str) -> np.ndarray:
        """The error of a ratio or of the age.

        Parameters
        ----------
        name : str
            A ratio, "age" or "log_age".

        Returns
        -------
        numpy.ndarray
            In dex, or Gyr for "age"; NaN where the table gives none.
        """
        return self._array(f"{name}_error") if name in ("age", "log_age") else self.abundances([name]).errors[:, 0]

    def __contains__(self, name: str) -> bool:
        if name in STANDARD and name not in self.properties:
            return False
        try:
            return not pd.isna(self._array(name)).all()
        except InputError:
            return False

    def _array(self, name: str) -> np.ndarray:
        if isinstance(values := self._values(name), np.ndarray):
            return values
        if not values.hasnans:
            return values.to_numpy()
        # Whole numbers with gaps become floats or, where that would round them, text.
        return as_text(values) if lost_digits(values.astype(float)) else values.to_numpy(float, na_value=np.nan)

    def _values(self, name: str) -> np.ndarray | pd.Series:
        """An array, or a Series for whole numbers and truth values, which may have gaps."""
        if name in self.properties:
            return self.properties[name]
        if name in ("log_age", "log_age_error") and "age" in self.properties:
            age = np.where(self.properties["age"] > 0, self.properties["age"], np.nan)
            return np.log10(age) if name == "log_age" else self.properties["age_error"] / age / np.log(10)
        if name in _WITH_UNITS:
            raise InputError(f"{self.source} has no {name}.")
        is_column = name.lower() in map(str.lower, self.columns)
        if name.startswith("[") and (not is_column or ratios.find_label(self.measured, name, "Fe")):
            return ratios.values_of(self.measured, self.label(name), len(self))
        if name.startswith("e_[") and ratios.find_label(self.measured, name[2:], "Fe"):
            return self.error(name[2:])
        if name == "id" and (not is_column or self.id_column == "id"):
            return self.ids
        if not is_column and (standard := [each for each in self.properties if each.lower() == name.lower()]):
            return self.properties[standard[0]]
        name = find_column(self.columns, name)
        for each in self.measured.values():
            if each.column == name and not each.converted:
                return each.value
        if (column := self._with_unread([name])[name]).dtype.kind in "iub":
            return column
        is_number = name != self.id_column and cells.is_numeric(column) and not cells.are_codes(column)
        return cells.measurements(column) if is_number else as_text(column)

    def _with_unread(self, names: list[str]) -> pd.DataFrame:
        table = self.table[[name for name in names if name in self.table]]
        for each in self.unread:
            if wanted := [name for name in names if name in each.names]:
                loaded = with_gaps(each.load(wanted)).reindex(each.rows).set_axis(self.table.index)
                table = table.assign(
                    **{n: table[n].combine_first(loaded[n]) if n in table else loaded[n] for n in wanted}
                )
        return table
