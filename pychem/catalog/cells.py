"""Numbers as they are typed in tables."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from pychem.core.errors import InputError

NUMBER = r"[-+−–]? ?(?:\d+[.,]?\d*|[.,]\d+)(?:[eEdD][-+]?\d+)?"
_BLANK = r"[-–—−.…*?_ ]*|n\.?/?[ad]\.?|[-+]?nan|null|none|#.*|\\[a-z]+|masked|indef|<na>|[-+]?inf|[-+]?infinity"
_UPPER, _LOWER = ("<", "≤", "≲"), (">", "≥", "≳")
#: What may follow a number: its error, as in 0.35 ± 0.05 or 0.35 (0.05), or a colon for an uncertain value.
_ERROR = rf"\s*(?:(?:±|\+/?-)\s*{NUMBER}|\(\d*\.\d+\))"
_LIKE_A_NUMBER = re.compile(rf"[{''.join(_UPPER + _LOWER)}= ]*{NUMBER}(:| .*|dex|[±(].*|\+/?-.*)?")
_SENTINELS = (-999.0, -999.9, -999.99, -999.999, -9999.0, -9999.9, -9999.99, -9999.999, -99999.0, -99999.99, -999999.0)


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(NUMBER, cell))


def is_numeric(column: pd.Series) -> bool:
    """Whether most of what the column holds is numbers, or numbers with something after them."""
    if column.dtype.kind in "iuf":
        return True
    cells = _filled_sample(column.dropna().iloc[:: len(column) // 2000 + 1])
    return (
        not cells or sum(count for cell, count in cells.items() if _LIKE_A_NUMBER.fullmatch(cell)) > cells.total() / 2
    )


def are_codes(column: pd.Series) -> bool:
    """Whether the column is text of digits too long for a float, as Gaia's identifiers and flags are."""
    sample = _filled_sample(column.dropna().head(100)) if column.dtype.kind not in "iufb" else ()
    return any(cell.isdigit() and len(cell) > 15 for cell in sample)


def numbers(column: pd.Series, *, with_limits: bool = False) -> np.ndarray:
    """Floats, with NaN for blanks, infinities and, unless wanted, limits such as <0.3. A comma is a decimal mark."""
    if column.dtype.kind not in "iufb":
        cells = filled(column.reset_index(drop=True))
        if not with_limits:
            cells = cells[~cells.str.startswith(_UPPER + _LOWER)]
        cells = cells.str.lstrip("".join(_UPPER + _LOWER) + "= ")
        cells = cells[cells != ""]
        if len(unreadable := cells[~cells.str.fullmatch(f"{NUMBER}:?(?:{_ERROR})?")]):
            raise InputError(
                f"Column {column.name} has {unreadable.iloc[0]!r} in row {column.index[unreadable.index[0]] + 1}, "
                "which is not a number. Correct it, or leave the cell empty."
            )
        for typed, plain in ((f":|{_ERROR}$", ""), ("[−–]", "-"), (",", "."), ("[dD]", "e"), (" ", "")):
            cells = cells.str.replace(typed, plain, regex=True)
        column = cells.astype(object).astype(float).reindex(range(len(column)))
    with np.errstate(invalid="ignore"):
        values = column.to_numpy(float, na_value=np.nan, copy=True)
    values[np.isinf(values)] = np.nan
    return values


def measurements(column: pd.Series) -> np.ndarray:
    """Numbers, with NaN also for -999, -9999.99 and their like."""
    values = numbers(column)
    low = np.flatnonzero(values <= -999)
    values[low[np.isin(values[low].astype(np.float32), np.array(_SENTINELS, np.float32))]] = np.nan
    return values


def attached_errors(column: pd.Series) -> np.ndarray | None:
    """The errors of cells such as "0.35 ± 0.05"; None if there are none."""
    if column.dtype.kind in "iufb" or not (text := column.astype("string")).str.contains(rf"\d:?{_ERROR}").any():
        return None
    return numbers(text.str.extract(rf"\d:?\s*(?:±|\+/?-|\()\s*({NUMBER})")[0])


def limits(column: pd.Series) -> np.ndarray:
    """-1 for a cell marked as an upper limit, 1 for a lower limit, and 0 for the others."""
    if column.dtype.kind in "iufb":
        return np.zeros(len(column), np.int8)
    text = column.astype("string").str.lstrip("' ")
    upper, lower = (text.str.startswith(marks).to_numpy(np.int8, na_value=0) for marks in (_UPPER, _LOWER))
    return lower - upper


def are_limit_marks(column: pd.Series) -> bool:
    """Whether the column holds < or >, and no numbers."""
    if column.dtype.kind in "iufb" or column.head(50).nunique() > 5:
        return False
    marks = {str(each).strip() for each in column.dropna().unique()[:20]}
    return bool(marks & {*_UPPER, *_LOWER}) and not any(map(is_number, marks))


def are_words(column: pd.Series, pattern: str) -> np.ndarray:
    """Which cells fit a pattern, in any letter case. It suits a column with few distinct values."""
    codes, words = column.factorize()
    return np.array([*(bool(re.fullmatch(pattern, str(each).strip(), re.IGNORECASE)) for each in words), False])[codes]


def bits(column: pd.Series) -> np.ndarray:
    """A flag as integers, with 0 for a blank. The words true and yes are 1, and other text is 0."""
    if column.dtype.kind in "iub":
        return column.to_numpy(np.int64, na_value=0)
    if not is_numeric(column):
        return are_words(column, "true|t|yes|y|1").astype(np.int64)
    return np.clip(np.nan_to_num(numbers(column)), -(2**62), 2**62).astype(np.int64)


def typical(values: np.ndarray) -> float:
    """The median of those that are not NaN, or NaN. A few thousand of them tell it well enough."""
    known = values[~np.isnan(values)]
    return float(np.median(known[:: len(known) // 5000 + 1])) if len(known) else np.nan


def has_values(column: pd.Series) -> bool:
    if column.dtype.kind in "iufb":
        return not column.array.isna().all()
    return bool(_filled_sample(column.dropna().drop_duplicates().head(100)))


def filled(column: pd.Series) -> pd.Series:
    """The cells that are not blank, as text. Spreadsheets put an apostrophe before a minus sign."""
    cells = column.astype("string").str.strip().str.lstrip("'").dropna()
    return cells[~cells.str.fullmatch(f"(?:{_BLANK})", case=False)]


def _filled_sample(known: pd.Series) -> Counter[str]:
    """As `filled`, and counted. For a few cells, Python's strings are quicker than pandas'."""
    cells = Counter(str(each).strip().lstrip("'") for each in known.tolist())
    return Counter({cell: count for cell, count in cells.items() if not re.fullmatch(_BLANK, cell, re.IGNORECASE)})
