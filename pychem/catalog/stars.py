"""A catalogue whose columns have been understood."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pychem.catalog import cells, matching, ratios
from pychem.catalog.abundances import Abundances
from pychem.catalog.identifiers import as_text, find_column
from pychem.catalog.measured import Measured, take
from pychem.catalog.query import evaluate
from pychem.core.errors import InputError


class Cut(NamedTuple):
    reason: str
    removed: int


@dataclass(frozen=True, eq=False, repr=False)
class Catalog:
    """Index it by a ratio such as "[Mg/Fe]", by "age", "age_error", "R" or "z", or by a column's name.

    Cuts and joins give a new catalogue, and leave their account in ``cuts`` and ``notes``.
    """

    source: str
    #: The columns as read. The index is the row in the source, from 0.
    table: pd.DataFrame
    id_column: str | None
    measured: Mapping[str, Measured]
    #: In Gyr and kpc.
    properties: Mapping[str, np.ndarray]
    #: Stars that the survey itself advises against.
    flagged: np.ndarray
    notes: tuple[str, ...] = ()
    cuts: tuple[Cut, ...] = ()

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"Catalog({len(self):,} stars, {len(self.measured)} abundances)"

    @property
    def ids(self) -> np.ndarray:
        """Each star's identifier or, without one, its row from 1."""
        rows = (self.table.index + 1).astype(str).to_numpy(object)
        return np.where((given := as_text(self.table[self.id_column])) == "", rows, given) if self.id_column else rows

    @property
    def rows(self) -> np.ndarray:
        """Each star's row in the table that was read, from 1."""
        return self.table.index.to_numpy() + 1

    @property
    def iron(self) -> Measured | None:
        return ratios.iron_of(self.measured)

    def labels(self, over: str = "Fe") -> list[str]:
        """Every species over "Fe" or "H". Without [Fe/H] to convert by, each stays as the table has it."""
        return ratios.all_labels(self.measured, over)

    def label(self, name: str, over: str = "Fe") -> str:
        """The ratio that a user means by "Mg", "mg_h" or "[Ti II/Fe]". Plain Mg finds Mg I too."""
        if found := ratios.find_label(self.measured, name, over):
            return found
        raise InputError(f"{self.source} has no abundance {name}. It has {', '.join(self.measured) or 'none'}.")

    def abundances(self, names: Iterable[str] | None = None, over: str = "Fe") -> Abundances:
        """These ratios or elements, or all, converted through [Fe/H] where the table has the other kind."""
        labels = self.labels(over) if names is None else dict.fromkeys(self.label(name, over) for name in names)
        return ratios.compute(self.measured, labels, len(self))

    def error(self, name: str) -> np.ndarray:
        return self[f"{name}_error"] if name in ("age", "log_age") else self.abundances([name]).errors[:, 0]

    def __contains__(self, name: str) -> bool:
        try:
            return not pd.isna(self[name]).all()
        except InputError:
            return False

    @overload
    def __getitem__(self, key: str) -> np.ndarray: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, key: slice | ArrayLike) -> "Catalog": ...
    def __getitem__(self, key: str | slice | ArrayLike) -> "np.ndarray | Catalog":
        if not isinstance(key, str):
            return self._take(np.atleast_1d(np.arange(len(self))[key]), "not being selected")
        name = key
        if name in self.properties:
            return self.properties[name]
        if name in ("log_age", "log_age_error") and "age" in self.properties:
            age = np.where(self["age"] > 0, self["age"], np.nan)
            return np.log10(age) if name == "log_age" else self["age_error"] / age / np.log(10)
        if name in self.measured or (name.startswith("[") and name not in self.table):
            return self.abundances([name]).values[:, 0]
        if name in ("age", "age_error", "R", "z", "source"):
            raise InputError(f"{self.source} has no {name}.")
        column = self.table[find_column(self.table, name)]
        cleaned = next((each.value for each in self.measured.values() if each.column == column.name), None)
        if cleaned is not None:
            return cleaned
        return column.to_numpy() if column.dtype.kind == "i" and not column.hasnans else _plain(column)

    def query(self, condition: str) -> "Catalog":
        return self.where(evaluate(condition, self.__getitem__), f"not meeting {condition}")

    def with_origin(self, column: str) -> "Catalog":
        return replace(self, properties={**self.properties, "origin": as_text(pd.Series(self[column]))})

    def result_columns(self, names: Iterable[str] | None = None) -> pd.DataFrame:
        columns = {"id": self.ids, "row": self.rows}
        carried = ("source", "ra", "dec", "R", "z", "age", "age_error", "Teff", "logg", "snr")
        columns |= {name: self[name] for name in carried if name in self.properties and name in self}
        found = self.abundances(names)
        for label, value, error in zip(found.labels, found.values.T, found.errors.T, strict=True):
            columns |= {label: value} | ({} if np.isnan(error).all() else {f"e_{label}": error})
        return pd.DataFrame(columns)

    def where(self, keep: ArrayLike, reason: str = "not being selected") -> "Catalog":
        """The stars for which ``keep`` is true; ``reason`` describes the others."""
        mask = np.asarray(keep)
        if mask.dtype != bool or mask.shape != (len(self),):
            raise InputError(f"A cut needs true or false for each of the {len(self):,} stars.")
        return self._take(np.flatnonzero(mask), reason)

    def _take(self, rows: np.ndarray, reason: str) -> "Catalog":
        return replace(
            self,
            table=self.table.iloc[rows],
            measured={label: each.take(rows) for label, each in self.measured.items()},
            properties={name: values[rows] for name, values in self.properties.items()},
            flagged=self.flagged[rows],
            cuts=(*self.cuts, Cut(reason, len(self) - len(rows))),
        )

    def within(self, low: float, high: float, names: Iterable[str] | None = None) -> "Catalog":
        """The stars with no measured [X/Fe] or [Fe/H] outside this range."""
        values = self.abundances(names).values
        return self.where(~((values < low) | (values > high)).any(axis=1), f"an abundance outside {low:g} to {high:g}")

    def complete(self, names: Iterable[str] | None = None) -> "Catalog":
        """The stars that have all these abundances."""
        return self.where(~np.isnan(self.abundances(names).values).any(axis=1), "a missing abundance")

    def noting(self, *notes: str) -> "Catalog":
        return replace(self, notes=(*self.notes, *notes))

    def join(self, other: "Catalog") -> "Catalog":
        """Add another table's columns by identifier. Every star stays, once. Its ages replace any here."""
        rows, note = matching.match(self, other)
        added = other.table.reset_index(drop=True).reindex(rows).set_axis(self.table.index)
        measured = {label: each.take(rows) for label, each in other.measured.items()}
        properties = {name: take(values, rows) for name, values in other.properties.items()}
        return replace(
            self,
            table=pd.concat([self.table, added[[name for name in added if name not in self.table]]], axis=1),
            measured={
                **self.measured,
                **{label: each for label, each in measured.items() if label not in self.measured},
            },
            properties={**self.properties, **properties},
            flagged=self.flagged | np.append(other.flagged, False)[rows],
            notes=(*self.notes, note, *(f"{other.source}: {each}" for each in other.notes)),
        )

    def to_pandas(self) -> pd.DataFrame:
        """A clean table, which ``read`` takes back."""
        columns: dict[str, Any] = {"id": self.ids}
        for label, each in self.measured.items():
            columns |= {label: each.value} | ({f"e_{label}": each.error} if each.error_column else {})
        used = {self.id_column, *(name for each in self.measured.values() for name in (each.column, each.error_column))}
        columns |= {name: each for name, each in self.properties.items() if name in ("age", "age_error", "R", "z")}
        columns |= {name: self.table[name].to_numpy() for name in self.table if name not in used | columns.keys()}
        return pd.DataFrame(columns)


def _plain(column: pd.Series) -> np.ndarray:
    return cells.numbers(column) if cells.is_numeric(column) else as_text(column)
