"""A catalogue whose columns have been understood."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pychem.catalog import matching
from pychem.catalog.cuts import Cut
from pychem.catalog.formats.sheet import with_gaps
from pychem.catalog.identifiers import id_columns, lost_digits
from pychem.catalog.lookup import STANDARD, Contents
from pychem.catalog.meaning.spellings import parse_ratio
from pychem.catalog.measured import take
from pychem.catalog.query import evaluate
from pychem.core.errors import InputError
from pychem.core.results import Tabular


@dataclass(frozen=True, eq=False, repr=False)
class Catalog(Contents, Tabular):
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
    is_id_given : bool
        Whether the user named ``id_column``, which a join then obeys.

    Examples
    --------
    >>> from pychem import catalog
    >>> stars = catalog.read({"fe_h": [-1.5, 0.1], "mg_fe": [0.4, 0.0], "y_fe": [-0.1, 0.1], "SNR": [150, 80]})
    >>> stars["[Y/Mg]"]
    array([-0.5,  0.1])
    >>> stars.query("SNR > 100"), stars[stars["[Fe/H]"] < 1]
    (Catalog(1 stars, 3 abundances), Catalog(2 stars, 3 abundances))
    """

    def __repr__(self) -> str:
        return f"Catalog({len(self):,} stars, {len(self.measured)} abundances)"

    @overload
    def __getitem__(self, key: str) -> np.ndarray: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, key: slice | ArrayLike) -> "Catalog": ...
    def __getitem__(self, key: str | slice | ArrayLike) -> "np.ndarray | Catalog":
        if isinstance(key, str):
            return self._array(key)
        rows = key if isinstance(key, slice) else _as_rows(key)
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            return self.where(rows)
        return self._take(np.atleast_1d(np.arange(len(self))[rows]), "not being selected")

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
        if repeated := [label for label in other.measured if label not in measured]:
            note += f" Its {', '.join(repeated)} went unused, since the first table has those species."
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
        usable = {name: ids[name] for name in names if not lost_digits(ids[name])}
        return matching.Side(self.source, self.table, usable, self.id_column if self.is_id_given else None)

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
        columns = {"id": self.ids, "row": self.rows} | {name: self[name] for name in STANDARD if name in self}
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
        # Another column for the same ratio must not pass for it.
        given = {(each.species, each.over) for each in self.measured.values()}
        rivals = [name for name in others if parse_ratio(name) in given]
        others = others.rename(columns={name: f"{name} (unused)" for name in rivals})
        return pd.concat([pd.DataFrame(columns), others.reset_index(drop=True)], axis=1)


def _is_single(values: np.ndarray) -> bool:
    with np.errstate(over="ignore"):
        return np.array_equal(values.astype(np.float32), values, equal_nan=True)


def _as_rows(key: ArrayLike) -> np.ndarray:
    """A mask or row numbers as a plain array. Where a mask itself is missing, the star is not kept."""
    if isinstance(getattr(key, "dtype", None), pd.BooleanDtype):
        return pd.array(key).to_numpy(bool, na_value=False)
    rows = np.asarray(np.ma.filled(key, False))
    if rows.dtype.kind not in "biu" and rows.size:
        raise InputError("Index a catalogue by one name, or by a mask, a slice or row numbers.")
    return rows if rows.size or rows.dtype == bool else rows.astype(int)
