"""A table as a format's reader hands it over."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pychem.catalog.measured import take
from pychem.core.errors import InputError


@dataclass(frozen=True)
class Request:
    """What the caller asks of a reader."""

    #: Which of several tables in the file, by number or name.
    extension: int | str | None = None
    #: Columns to keep as text even if they look numeric, in lower case.
    text: frozenset[str] = frozenset()
    #: By its number of columns, the names for a text file without a header.
    unnamed: Mapping[int, str] = field(default_factory=dict)
    #: Which of a large file's columns are needed now.
    needed: Callable[[list[str]], list[str]] | None = None


@dataclass(frozen=True, eq=False)
class Unread:
    """Columns that stay in their file until they are asked for."""

    names: tuple[str, ...]
    load: Callable[[Sequence[str]], pd.DataFrame]
    #: Each star's row in that file, or -1.
    rows: np.ndarray

    def take(self, rows: np.ndarray) -> "Unread":
        return replace(self, rows=take(self.rows, rows))

    def without(self, names: Sequence[str]) -> "Unread":
        return replace(self, names=tuple(name for name in self.names if name not in names))


@dataclass(eq=False)
class Sheet:
    table: pd.DataFrame
    units: dict[str, str] = field(default_factory=dict)
    descriptions: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unread: Unread | None = None

    @property
    def names(self) -> list[str]:
        return [*self.table, *(self.unread.names if self.unread else ())]


def unique_names(names: Iterable[object]) -> list[str]:
    """Repeats become name#2, name#3 and so on, but never another's name."""
    given = [" ".join(str(name).split()) for name in names]
    taken, repeats, result = set(given), dict[str, int](), []
    for name in given:
        unique = name
        while name in repeats and unique in taken:
            repeats[name] += 1
            unique = f"{name}#{repeats[name]}"
        repeats.setdefault(name, 1)
        taken.add(unique)
        result.append(unique)
    return result


def choose_table(tables: Mapping[int, str], extension: int | str | None) -> tuple[int, list[str]]:
    """Of the tables that have rows, by number and name, the one asked for or else the first; and a note."""
    listed = {number: f"{number} ({name})" if name else str(number) for number, name in tables.items()}
    if not tables:
        raise InputError("it holds no table with rows.")
    if extension is None:
        first, *others = tables
        note = f"The first table, {listed[first]}, was read. --extension chooses another: "
        return first, [note + ", ".join(listed[number] for number in others[:12]) + "."] if others else []
    for number, name in tables.items():
        if str(extension).lower() in (str(number), name.lower()):
            return number, []
    raise InputError(f"it has no table {extension} with rows. --extension takes {', '.join(listed.values())}.")


def with_gaps(table: pd.DataFrame) -> pd.DataFrame:
    """The table in types that can hold missing values, so that adding some does not round long integers."""
    nullable = {"i": "Int64", "u": "UInt64", "b": "boolean"}
    return table.astype({name: nullable[kind.kind] for name, kind in table.dtypes.items() if kind.kind in nullable})
