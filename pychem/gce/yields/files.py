"""Yield tables as CSV files, checked on the way in. docs/evolution.md describes them."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pychem.core.errors import InputError
from pychem.gce.elements import ATOMIC_WEIGHT

if TYPE_CHECKING:
    import pandas as pd

#: Each table's columns other than the elements'.
LAYOUTS = {
    "massive_stars": ("Z", "mass", "remnant"),
    "agb_stars": ("Z", "mass", "remnant"),
    "type_ia": ("model",),
    "r_process": ("mass",),
    "s_process": ("Z", "mass"),
    "solar": ("element", "log_eps"),
}
TEXT = ("model", "element")


def read_tables(folder: Path) -> "dict[str, pd.DataFrame]":
    """Those that the folder has."""
    from pychem.catalog import read_table

    found = {path.stem.lower(): path for path in folder.iterdir() if path.suffix.lower() == ".csv"}
    if not found or found.keys() - LAYOUTS.keys():
        has = ", ".join(sorted(path.name for path in found.values())) or "none"
        raise InputError(
            f"A folder of yields holds some of {'.csv, '.join(LAYOUTS)}.csv and no other CSV. {folder} has: {has}."
        )
    return {name: checked(name, read_table(path), str(path)) for name, path in found.items()}


def checked(name: str, table: "pd.DataFrame", path: str) -> "pd.DataFrame":
    """One channel's table, with its columns spelled as pychem does. ``path`` names it in refusals."""
    from pychem.catalog import cells

    if name not in LAYOUTS:
        raise InputError(f"The channel must be one of {', '.join(LAYOUTS)}, not {name!r}.")
    layout = LAYOUTS[name]
    spelling = {each.lower(): each for each in (*ATOMIC_WEIGHT, *layout, "source")}
    table = table.rename(columns=lambda column: spelling.get(str(column).lower(), str(column)))
    table = table.drop(columns="source", errors="ignore").dropna(axis=1, how="all")
    if wrong := set(layout) - set(table) or set(table) - set(spelling.values()):
        raise InputError(
            f"{path} must have the columns {', '.join(layout)}, then one for each element. Check "
            f"{', '.join(sorted(wrong))}."
        )
    for column in table:
        table[column] = table[column].astype(str).str.strip() if column in TEXT else cells.numbers(table[column])
        if column not in TEXT and np.isnan(table[column]).any():
            raise InputError(f"{path} has no number for {column} in row {table[column].isna().argmax() + 1}.")
    keys = [column for column in layout if column not in ("remnant", "log_eps")]
    if table.duplicated(keys).any():
        raise InputError(f"{path} repeats a {' and '.join(keys)} in row {table.duplicated(keys).argmax() + 1}.")
    if "remnant" in layout and not (table["remnant"].between(0, table["mass"]) & table["Z"].between(0, 1)).all():
        raise InputError(f"In {path}, each remnant must be lighter than its star, and Z a mass fraction from 0 to 1.")
    return table.assign(element=table["element"].str.capitalize()) if name == "solar" else table
