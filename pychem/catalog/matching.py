"""Matching two tables' stars by identifier."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from pychem.catalog.identifiers import as_key, as_text
from pychem.core.errors import InputError

#: A column with one of these names holds that catalogue's numbers.
_NUMBERED = re.compile("hd|hip|kic|tic|epic|corot", re.IGNORECASE)


class Side(NamedTuple):
    source: str
    table: pd.DataFrame
    #: The columns that may hold identifiers, the main one first.
    ids: Mapping[str, pd.Series]
    #: The one that the user named, if any.
    given: str | None


def match(first: Side, second: Side) -> tuple[np.ndarray, str]:
    """For each star, its row in the second table or -1; and an account of those without one."""
    for side in (first, second):
        if not side.ids:
            raise InputError(f"{side.source} has no column of identifiers to join on. Name it with --id.")
        if side.given and side.given not in side.ids:
            raise InputError(
                f"The long numbers of {side.given} in {side.source} were rounded, and cannot be joined on."
            )
    own, their = ({name: as_key(as_text(ids)) for name, ids in side.ids.items()} for side in (first, second))
    main = next(iter(own)), next(iter(their))
    namesakes = [(a, b) for a in own for b in their if a.lower() == b.lower() != "index"]
    # HIP 101 is not HD 101.
    every = [(a, b) for a in own for b in their if a.lower() == b.lower() or not all(map(_NUMBERED.fullmatch, (a, b)))]

    def keys(a: str, b: str) -> tuple[pd.Series, pd.Series]:
        return _without_prefix(own[a], b), _without_prefix(their[b], a)

    # Columns of different names may agree by chance, as two running numbers do, so they are tried last.
    attempts = [[main, *namesakes], every]
    if first.given or second.given:
        # Other columns are tried only if one table lacks the user's.
        obedient = [
            [(a, b) for a, b in each if first.given in (a, None) and second.given in (b, None)] for each in attempts
        ]
        attempts = obedient if first.given and second.given else [*obedient, *attempts]
    for pairs in attempts:
        found = {pair: _rows(*keys(*pair), second.table, pair[1]) for pair in dict.fromkeys(pairs) if pair in every}
        a, b = max(found, key=lambda pair: (found[pair][0] >= 0).sum(), default=main)
        if found and _overlap(*keys(a, b)):
            break
    else:
        examples = [as_text(side.ids[name].head(1))[0] for side, name in zip((first, second), main, strict=True)]
        raise InputError(f"{first.source} and {second.source} share no identifiers, such as {' and '.join(examples)}.")

    (rows, conflicting), doubt = found[a, b], ""
    if own[a].str.fullmatch(r"\d{0,6}").all():
        # Each paper numbers its stars from 1. Where their names contradict the numbers, the names are right.
        for pair in (pair for pair in every if own[pair[0]].str.contains(r"\D|\d{7}").any()):
            by_name = _rows(*keys(*pair), second.table, pair[1])
            if ((by_name[0] >= 0) & (by_name[0] != rows)).sum() > (by_name[0] >= 0).sum() / 2:
                if a == first.given or b == second.given:
                    doubt = f". The names in {pair[0]} contradict these numbers; --id {pair[0]} joins by name"
                else:
                    (a, b), (rows, conflicting) = pair, by_name
                break
    note = f"Joined {second.source} ({a} = {b}): {(rows >= 0).sum():,} of {len(rows):,} stars matched"
    if (rows < 0).any():
        note += f"; the others, such as {as_text(first.ids[a][rows < 0].head(1))[0]}, stay without its columns"
    if len(conflicting):
        note += f". {len(conflicting):,} of its identifiers repeat with different values and were not used"
        note += f", such as {conflicting[0]}"
    here, there = keys(a, b)
    if unused := int((~there.isin(here)).sum()):
        note += f". {unused:,} of its rows match no star"
    return rows, f"{note}{doubt}."


def _overlap(own: pd.Series, their: pd.Series) -> bool:
    return bool((own.isin(their) & (own != "")).any())


def _without_prefix(keys: pd.Series, other_column: str) -> pd.Series:
    """HD 101 is the 101 of a column called HD."""
    return keys.str.removeprefix(other_column.lower()) if _NUMBERED.fullmatch(other_column) else keys


def _rows(own: pd.Series, their: pd.Series, table: pd.DataFrame, column: str) -> tuple[np.ndarray, np.ndarray]:
    """The matching rows, and the identifiers that the table repeats with different values."""
    keys = their[their != ""]
    repeated = keys[keys.duplicated(keep=False)]
    contents = table.iloc[repeated.index].drop(columns=column, errors="ignore").assign(_key=repeated.to_numpy())
    distinct = repeated[~contents.duplicated().to_numpy()]
    conflicting = distinct[distinct.duplicated()].unique()
    usable = keys[~keys.isin(conflicting)].drop_duplicates()
    return np.append(usable.index, -1)[pd.Index(usable, dtype=object).get_indexer(own)].astype(int), conflicting
