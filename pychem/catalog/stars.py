"""A catalogue whose columns have been understood."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pychem.catalog import cells, matching, ratios
from pychem.catalog.abundances import Abundances
from pychem.catalog.cuts import Cut
from pychem.catalog.formats.sheet import Unread, with_gaps
from pychem.catalog.identifiers import as_key, as_text, find_column, id_columns, lost_digits
from pychem.catalog.measured import Measured, take
from pychem.catalog.query import evaluate
from pychem.core.errors import InputError
from pychem.core.results import Tabular

#: In Gyr, kpc and degrees. A column of the same name that could not be understood does not stand in for these.
_WITH_UNITS = ("age", "age_error", "R", "z", "ra", "dec")
_STANDARD = ("source", "ra", "dec", "R", "z", "age", "age_error", "Teff", "logg", "snr")


@dataclass(frozen=True, eq=False, repr=False)
class Catalog(Tabular):
    """Stars with their abundances, as `read` gives them.

    Index it by any ratio, such as "[Y/Mg]"; by "age" or "age_error" (Gyr), "log_age" or "log_age_error", "R" or "z"
    (kpc), "ra" or "dec" (degrees), "Teff" (K), "logg", "snr" or "source"; or by a column's name. ``name in stars``
    says whether any star has a value. A mask, a slice or row numbers give a smaller catalogue.

    Attributes
    ----------
    source : str
        The file's name.
    table : pandas.DataFrame
        The columns as read. The index is the row in the source, from 0.
    id_column : str or None
        The column that names the stars.
    measured : mapping of str to Measured
        The ratios as the table gives them, cleaned.
    properties : mapping of str to numpy.ndarray
        Ages, positions and stellar parameters under their standard names.
    flags : mapping of str to numpy.ndarray
        By reason, the stars that the survey advises against. `select` cuts them.
    notes : tuple of str
        Everything that was assumed.
    cuts : tuple of Cut
        Every cut so far, with its count.
    survey : str
        The survey that the table was taken for, or "".
    unused : mapping of str to str
        The columns that looked useful and were not used, each with the reason.
    unread : tuple
        The columns of a large file that are fetched only when asked for by name.
    is_stack : bool
        Whether the stars come from several tables.

    Examples
    --------
    >>> from pychem import catalog
    >>> stars = catalog.read({"fe_h": [-1.5, 0.1], "mg_fe": [0.4, 0.0], "y_fe": [-0.1, 0.1], "SNR": [150, 80]})
    >>> stars["[Y/Mg]"]
    array([-0.5,  0.1])
    >>> stars.query("SNR > 100"), stars[stars["[Fe/H]"] < 1]
    (Catalog(1 stars, 3 abundances), Catalog(2 stars, 3 abundances))
    """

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

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"Catalog({len(self):,} stars, {len(self.measured)} abundances)"

    @property
    def ids(self) -> np.ndarray:
        """Each star's identifier or, without one, its row from 1."""
        given = as_text(self.table[self.id_column]).copy() if self.id_column else np.full(len(self), "", object)
        missing = (as_key(given) == "").to_numpy()
        given[missing] = self.rows[missing].astype(str)
        return given

    @property
    def rows(self) -> np.ndarray:
        """Each star's row in the table that was read, from 1."""
        return self.table.index.to_numpy() + 1

    @property
    def columns(self) -> list[str]:
        """The names of all the table's columns."""
        return list(dict.fromkeys([*self.table, *(name for each in self.unread for name in each.names)]))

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
        return self[f"{name}_error"] if name in ("age", "log_age") else self.abundances([name]).errors[:, 0]

    def __contains__(self, name: str) -> bool:
        if name in _STANDARD and name not in self.properties:
            return False
        try:
            return not pd.isna(self[name]).all()
        except InputError:
            return False

    @overload
    def __getitem__(self, key: str) -> np.ndarray: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, key: slice | ArrayLike) -> "Catalog": ...
    def __getitem__(self, key: str | slice | ArrayLike) -> "np.ndarray | Catalog":
        if isinstance(key, str):
            values = self._values(key)
            if isinstance(values, np.ndarray):
                return values
            # Whole numbers with gaps become floats or, where that would round them, text.
            exact = not values.hasnans or lost_digits(values.astype(float))
            return as_text(values) if values.hasnans and exact else values.to_numpy(None if exact else float)
        if not isinstance(key, slice) and getattr(key := _as_rows(key), "dtype", None) == np.bool_:
            return self.where(key)
        return self._take(np.atleast_1d(np.arange(len(self))[key]), "not being selected")

    def _values(self, name: str) -> np.ndarray | pd.Series:
        """An array, or a Series for whole numbers and truth values, which may have gaps."""
        if name in self.properties:
            return self.properties[name]
        if name in ("log_age", "log_age_error") and "age" in self.properties:
            age = np.where(self["age"] > 0, self["age"], np.nan)
            return np.log10(age) if name == "log_age" else self["age_error"] / age / np.log(10)
        if name in _WITH_UNITS:
            raise InputError(f"{self.source} has no {name}.")
        if name.lower() not in map(str.lower, self.columns) or name in self.measured:
            if "[" in name or name.lower() == "id":
                return (
                    self.ids
                    if "[" not in name
                    else self.error(name[2:])
                    if name[:2] == "e_"
                    else self.abundances([name]).values[:, 0]
                )
            if standard := [each for each in self.properties if each.lower() == name.lower()]:
                return self.properties[standard[0]]
        column = self._column(find_column(self.columns, name))
        for each in self.measured.values():
            if each.column == column.name and not each.converted:
                return each.value
        if column.dtype.kind in "iub":
            return column
        is_number = cells.is_numeric(column) and column.name != self.id_column
        return as_text(column) if not is_number or cells.are_codes(column) else cells.measurements(column)

    def _column(self, name: str) -> pd.Series:
        return self._with_unread([name])[name] if any(name in each.names for each in self.unread) else self.table[name]

    def _with_unread(self, names: list[str]) -> pd.DataFrame:
        table = self.table[[name for name in names if name in self.table]]
        for each in self.unread:
            if wanted := [name for name in names if name in each.names]:
                loaded = with_gaps(each.load(wanted)).reindex(each.rows).set_axis(self.table.index)
                table = table.assign(
                    **{n: table[n].combine_first(loaded[n]) if n in table else loaded[n] for n in wanted}
                )
        return table

    def query(self, condition: str) -> "Catalog":
        """The stars that meet a condition. It is read as data, and cannot run code.

        Parameters
        ----------
        condition : str
            Such as ``"SNR > 100 and [Fe/H] < -1"``, in terms of anything that the catalogue can be indexed by.

        Returns
        -------
        Catalog
            Without the stars that fail, or for which a missing value leaves it undecided.
        """
        return self.where(evaluate(condition, self._values), f"not meeting {condition}")

    def where(self, keep: ArrayLike, reason: str = "not being selected") -> "Catalog":
        """The stars that a mask keeps. If none of some source or origin is left, a note says so.

        Parameters
        ----------
        keep : array of bool
            One for each star.
        reason : str
            Why the others go, worded to follow "cut for".

        Returns
        -------
        Catalog
            With the cut counted in ``cuts``.
        """
        mask = _as_rows(keep)
        if mask.dtype != bool or mask.shape != (len(self),):
            raise InputError(f"A cut needs true or false for each of the {len(self):,} stars.")
        groups = [self.properties[name] for name in ("source", "origin") if name in self.properties and mask.any()]
        lost = [name for each in groups for name in sorted(set(each[~mask]) - set(each[mask]) - {""})]
        listed = ", ".join(lost[:8]) + (f" and {len(lost) - 8} more" if lost[8:] else "")
        notes = [f"The cut for {reason} removed every star of {listed}."] if lost else []
        return self._take(np.flatnonzero(mask), reason).noting(*notes)

    def _take(self, rows: np.ndarray, reason: str) -> "Catalog":
        return replace(
            self,
            table=self.table.iloc[rows],
            measured={label: each.take(rows) for label, each in self.measured.items()},
            properties={name: values[rows] for name, values in self.properties.items()},
            flags={why: mask[rows] for why, mask in self.flags.items()},
            cuts=(*self.cuts, Cut(reason, len(self) - len(rows))),
            unread=tuple(each.take(rows) for each in self.unread),
        )

    def within(self, low: float, high: float, names: Iterable[str] | None = None) -> "Catalog":
        """The stars with no measured abundance outside a range.

        Parameters
        ----------
        low, high : float
            In dex.
        names : iterable of str, optional
            The ratios to look at. By default, [Fe/H] and every [X/Fe].

        Returns
        -------
        Catalog
            With the cut counted in ``cuts``.
        """
        values = self.abundances(names).values
        return self.where(~((values < low) | (values > high)).any(axis=1), f"an abundance outside {low:g} to {high:g}")

    def complete(self, names: Iterable[str] | None = None) -> "Catalog":
        """The stars that have all these abundances.

        Parameters
        ----------
        names : iterable of str, optional
            Elements or ratios. By default, every species.

        Returns
        -------
        Catalog
            With the cut counted in ``cuts``.
        """
        return self.where(~np.isnan(self.abundances(names).values).any(axis=1), "a missing abundance")

    def noting(self, *notes: str) -> "Catalog":
        """The same stars with more notes, which commands print and reports hold.

        Parameters
        ----------
        *notes : str
            Whole sentences.

        Returns
        -------
        Catalog
            A copy.
        """
        return replace(self, notes=(*self.notes, *notes))

    def join(self, other: "Catalog") -> "Catalog":
        """Add another table's columns by identifier. Every star stays, once.

        Parameters
        ----------
        other : Catalog
            Its ages replace all those here, so that two age scales are not mixed. Its positions and stellar
            parameters only fill gaps, and its abundances add the species that are not here.

        Returns
        -------
        Catalog
            With the matched, unmatched and repeated identifiers counted in ``notes``.
        """
        rows, note = matching.match(self._side(), other._side())
        new = [name for name in other.table if name not in self.columns]
        added = with_gaps(other.table[new]).reset_index(drop=True).reindex(rows).set_axis(self.table.index)
        here = {each.species for each in self.measured.values()}
        measured = {label: each.take(rows) for label, each in other.measured.items() if each.species not in here}
        properties = {name: take(values, rows) for name, values in other.properties.items()}
        if "age" in self.properties and "age" in properties:
            lost = (~np.isnan(self["age"]) & np.isnan(properties["age"])).sum()
            note += " Its ages replace the first table's" + (f", which leaves {lost:,} stars without." if lost else ".")
        for name, own in self.properties.items():
            if name not in properties or name not in ("age", "age_error"):
                properties[name] = (
                    own if own.dtype == object else np.where(np.isnan(own), properties.get(name, own), own)
                )
        flags = {why: self.flags.get(why, False) | take(mask, rows) for why, mask in other.flags.items()}
        return replace(
            self,
            table=pd.concat([self.table, added], axis=1),
            measured={**self.measured, **measured},
            properties=properties,
            flags={**self.flags, **flags},
            notes=(*self.notes, note, *(f"{other.source}: {each}" for each in other.notes)),
            unused={**self.unused, **{f"{name} in {other.source}": why for name, why in other.unused.items()}},
            unread=(*self.unread, *(each.take(rows).without(self.columns) for each in other.unread)),
        )

    def _side(self) -> matching.Side:
        names = list(dict.fromkeys(filter(None, [self.id_column, *id_columns(self.columns)])))
        ids = self._with_unread(names)
        return matching.Side(self.source, self.table, {name: ids[name] for name in names if not lost_digits(ids[name])})

    def result_columns(self, names: Iterable[str] | None = None) -> pd.DataFrame:
        """What a table of results carries for each star, so that it can be used without a join.

        Parameters
        ----------
        names : iterable of str, optional
            The ratios to carry. By default, one for each species.

        Returns
        -------
        pandas.DataFrame
            ``id`` and ``row``; the source, coordinates, age and stellar parameters that are known; and each ratio,
            followed by its error as ``e_[Mg/Fe]``.
        """
        columns = {"id": self.ids, "row": self.rows} | {name: self[name] for name in _STANDARD if name in self}
        found = self.abundances(names)
        for label, value, error in zip(found.labels, found.values.T, found.errors.T, strict=True):
            columns |= {label: value} | ({} if np.isnan(error).all() else {f"e_{label}": error})
        # Single precision, where the file had it, keeps 4.01 from being written as 4.010000228881836.
        single = [name for name, each in columns.items() if each.dtype == float and _is_single(each)]
        return pd.DataFrame(columns).astype(dict.fromkeys(single, np.float32))

    def to_pandas(self) -> pd.DataFrame:
        """A clean table, which `read` takes back: ids, ratios, errors, upper limits, and then the other columns."""
        columns: dict[str, ArrayLike] = {"id": self.ids}
        used = {self.id_column}
        for label, each in self.measured.items():
            columns |= {label: each.value} | ({f"e_{label}": each.error} if each.error_column else {})
            columns |= {} if each.upper_limit is None else {f"ul_{label}": each.upper_limit}
            used |= {each.column, *(each.error_column or "").split(" and ")}
        columns |= {name: self.properties[name] for name in ("age", "age_error", "R", "z") if name in self.properties}
        columns |= {"source": self.properties["source"]} if self.is_stack else {}
        others = self._with_unread([name for name in self.columns if name not in used and name not in columns])
        return pd.concat([pd.DataFrame(columns), others.reset_index(drop=True)], axis=1)


def _is_single(values: np.ndarray) -> bool:
    return np.array_equal(values.astype(np.float32), values, equal_nan=True)


def _as_rows(key: ArrayLike) -> np.ndarray:
    """A mask or row numbers as a plain array. Where a mask itself is missing, the star is not kept."""
    if isinstance(getattr(key, "dtype", None), pd.BooleanDtype):
        return pd.array(key).to_numpy(bool, na_value=False)
    rows = np.asarray(np.ma.filled(key, False))
    if rows.dtype.kind not in "biu" and rows.size:
        raise InputError("Index a catalogue by one name, or by a mask, a slice or row numbers.")
    return rows if rows.size or rows.dtype == bool else rows.astype(int)
