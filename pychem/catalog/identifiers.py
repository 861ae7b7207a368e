"""The names of stars: which columns may hold them, and when two are the same."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from pychem.core.errors import InputError

_BY_PREFERENCE = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(apogee|sobject|star|obj|object|target)[_ ]?(id|name)?|id|name|cname|identifier|designation",
        r"(\w*_)?source_?id|source|sdss_id|.*preferred.*name|index",
        r"_?(kic|tic|epic|hip|hd|t?2?mass_id|2mass|corot|galah|gaia|gaia[_ ]?e?dr\d|num|(spec)?objid|obsid)"
        r"|(?!field|location|plate|fib|alt|program|survey|file|cluster|galaxy).*(name|[_ ]id|identifier)",
    )
]
#: The column that names the species, in a table with a row for each star and species.
SPECIES_COLUMN = re.compile(r"ion|stage|species|specie|spec|elem|element|el|x|atom", re.IGNORECASE)
#: What tables put where a star has no identifier.
NO_ID = ("", "-", "--", "---", "...", "*", "-1", "-99", "-999", "-9999", "nan", "NaN", "null", "NULL", "None")


def id_rank(name: str) -> int | None:
    """How surely a column's name marks identifiers, from 0 for the surest; None if it does not."""
    return next((rank for rank, pattern in enumerate(_BY_PREFERENCE) if pattern.fullmatch(name)), None)


def id_columns(names: Iterable[str]) -> list[str]:
    """Those of these columns that may hold identifiers, the surest first."""
    ranks = {name: rank for name in names if (rank := id_rank(name)) is not None}
    return sorted(ranks, key=ranks.__getitem__)


def find_column(table: Iterable[str], name: str) -> str:
    """The column that a user means by ``name``, in any letter case."""
    names = list(table)
    for column in (name, *names):
        if column.lower() == name.strip().lower() and column in names:
            return column
    raise InputError(f"There is no column {name!r}. There are: {', '.join(names[:40])}{', ...' * (len(names) > 40)}.")


def as_text(column: pd.Series) -> np.ndarray:
    """Identifiers or labels as text, with "" for none. Whole numbers that were stored as floats lose their ".0"."""
    if column.dtype.kind == "f" and ((known := column.dropna()) % 1 == 0).all() and (known.abs() < 2**63).all():
        column = column.astype("Int64")
    text = column.astype("string").str.strip().fillna("")
    if text.str.endswith(".0").any() and text.str.fullmatch(r"(?:\d+(?:\.0)?)?").all():
        text = text.str.removesuffix(".0")
    return text.to_numpy(object)


def as_key(ids: np.ndarray) -> pd.Series:
    """What must be equal for two identifiers to match: HIP 101 is hip101. Marks for a missing one become ""."""
    keys = pd.Series(ids, dtype="string")
    keys = keys.mask(keys.isin(NO_ID), "").str.replace("[\\s_\u00a0]|^Gaia.?E?DR3", "", regex=True).str.lower()
    # 2MASS's names come with several prefixes, and spreadsheets drop a number's leading zeros.
    keys = keys.mask(keys.str.fullmatch(r"(?:2massj?|2m|j)\d{8}[-+]\d{7}"), keys.str.slice(-16))
    return keys.mask(keys.str.fullmatch(r"0+[1-9]\d*"), keys.str.lstrip("0")).astype(object)


def is_sun(ids: np.ndarray | pd.Series | list[str]) -> np.ndarray:
    """Which of these name the Sun, as "Solar" and "Sun (Vesta)" do too."""
    names = pd.Series(ids).astype("string")
    return names.str.fullmatch(r" *(?:the )?(?:sun|sol|solar|☉|⊙)(?:[ _(]+[a-z].*)? *", case=False, na=False).to_numpy(
        bool
    )


def lost_digits(column: pd.Series) -> bool:
    """Whether long identifiers were rounded, as floats and spreadsheets do to Gaia's."""
    if column.dtype.kind == "f":
        return bool((column.abs() > 2 ** (np.finfo(getattr(column.dtype, "type", float)).nmant + 1)).any())
    return any(re.fullmatch(r"\d[.,]\d+[eE]\+?1\d", str(each)) for each in column.dropna().head(100).tolist())
