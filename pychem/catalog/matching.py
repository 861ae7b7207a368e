"""Matching two tables' stars by identifier."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from pychem.catalog.identifiers import as_key, as_text
from pychem.core.errors import InputError


class Side(NamedTuple):
    source: str
    table: pd.DataFrame
    #: The columns that may hold identifiers, the main one first.
    ids: Mapping[str, pd.Series]


def match(first: Side, second: Side) -> tuple[np.ndarray, str]:
    """For each star, its row in the second table or -1; and an account of those without one."""
    for side in (first, second):
        if not side.ids:
            raise InputError(f"{side.source} has no column of identifiers to join on. Name it with --id.")
    own, their = ({name: as_key(as_text(ids)) for name, ids in side.ids.items()} for side in (first, second))
    main = next(iter(own)), next(iter(their))
    namesakes = [(a, b) for a in own for b in their if a.lower() == b.lower() != "index"]
    # Columns of different names may agree by chance, as two running numbers do, so they are tried last.
    for pairs in ([main, *namesakes], [(a, b) for a in own for b in their]):
        found = {(a, b): _rows(own[a], their[b], second.table, b) for a, b in dict.fromkeys(pairs)}
        a, b = max(found, key=lambda pair: (found[pair][0] >= 0).sum())
        if (own[a].isin(their[b]) & (own[a] != "")).any():
            break
    else:
        examples = [as_text(side.ids[name].head(1))[0] for side, name in zip((first, second), main, strict=True)]
        raise InputError(f"{first.source} and {second.source} share no identifiers, such as {' and '.join(examples)}.")

    rows, conflicting = found[a, b]
    note = f"Joined {second.source} ({a} = {b}): {(rows >= 0).sum():,} of {len(rows):,} stars matched"
    if (rows < 0).any():
        note += f"; the others, such as {as_text(first.ids[a][rows < 0].head(1))[0]}, stay without its columns"
    if len(conflicting):
        note += f". {len(conflicting):,} of its identifiers repeat with different values and were not used"
        note += f", such as {conflicting[0]}"
    if unused := int((~their[b].isin(own[a])).sum()):
        note += f". {unused:,} of its rows match no star"
    return rows, note + "."


def _rows(own: pd.Series, their: pd.Series, table: pd.DataFrame, column: str) -> tuple[np.ndarray, np.ndarray]:
    """The matching rows, and the identifiers that the table repeats with different values."""
    keys = their[their != ""]
    repeated = keys[keys.duplicated(keep=False)]
    contents = table.iloc[repeated.index].drop(columns=column, errors="ignore").assign(_key=repeated.to_numpy())
    distinct = repeated[~contents.duplicated().to_numpy()]
    conflicting = distinct[distinct.duplicated()].unique()
    usable = keys[~keys.isin(conflicting)].drop_duplicates()
    return np.append(usable.index, -1)[pd.Index(usable, dtype=object).get_indexer(own)].astype(int), conflicting
