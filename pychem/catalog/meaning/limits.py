"""Which of a column's values are only limits, from its own marks and from the columns that describe it."""

import re

import numpy as np

from pychem.catalog import cells
from pychem.catalog.meaning.columns import Columns
from pychem.catalog.meaning.impossible import SENTINEL
from pychem.catalog.meaning.roles import Companion
from pychem.core.errors import InputError

_LIMIT, _DETECTION = "(?:upper|limit|non.?det)", "(?:detect|meas)"


def find_limits(
    columns: Columns, name: str, value: np.ndarray, error: np.ndarray, companions: list[Companion]
) -> tuple[np.ndarray, np.ndarray]:
    """For each star -1 for an upper limit, 1 for a lower one or 0; and the limits' values."""
    side, bound = cells.limits(columns.column(name)), value.copy()
    has_low = any(each.role in ("low", "minus") for each in companions)
    for each in companions:
        column, role = columns.column(each.column), "limit" if _is_limit_flag(columns, each) else each.role
        if role in ("limit", "flag", "error", "count") and (marks := cells.limits(column)).any():
            side = np.where(marks != 0, marks, side)
            columns.used.add(each.column)
        if role not in ("limit", "detection") and (role != "high" or has_low or column.dtype.kind == "f"):
            continue
        given = cells.numbers(column, with_limits=True) if cells.is_numeric(column) else np.full(len(side), np.nan)
        given[np.abs(given) >= SENTINEL] = np.nan
        if role == "detection":
            if (given % 1 > 0).any():
                continue
            limited = cells.are_words(column, r"0(\.0*)?|f|false|n|no") & ~np.isnan(value)
        elif (given % 1 > 0).any():  # The column holds the limits themselves.
            limited = ~np.isnan(given) & (np.isnan(value) | (value == given))
            bound[limited] = given[limited] if each.preference < 100 else np.nan
        else:
            limited = cells.are_words(column, "u|ul|up|upper.*|lim.*|true|t|y|yes")
            limited |= _coded(columns, each, given, value, error)
        columns.used.add(each.column)
        side[limited & (side == 0)] = -1
    return side, bound


def _is_limit_flag(columns: Columns, companion: Companion) -> bool:
    """A flag with one mark, which its table explains as an upper limit."""
    if companion.role != "flag" or companion.preference < 0 or columns.survey.name:
        return False
    is_explained = re.search("(?i)upper.limit", columns.sheet.descriptions.get(companion.column, ""))
    return bool(is_explained) and set(cells.filled(columns.column(companion.column)).str.lower()) <= {"0", "1", "u"}


def _coded(columns: Columns, marks: Companion, codes: np.ndarray, value: np.ndarray, error: np.ndarray) -> np.ndarray:
    """Some papers write 1 for a limit, and others 1 for a detection and 0 for a limit."""
    name, explanation = marks.column.split(" of ")[0], columns.sheet.descriptions.get(marks.column, "")
    zero, marked = (codes == 0) & ~np.isnan(value), np.abs(codes) > 0

    def explains(code: int, meaning: str) -> bool:
        form = rf"(?<!\()\b{code}\W{{0,3}}((for|if|is|means|indicates|denotes) )?(an? )?{meaning}"
        return bool(re.search(form, explanation, re.IGNORECASE))

    if marks.preference < 0:
        return marked
    if explains(0, _LIMIT) or explains(1, _DETECTION) or re.search(r"(?i)limits? ?\(0\)", explanation):
        return zero
    if explains(1, _LIMIT) or explains(0, _DETECTION) or columns.survey.name or re.search("(?i)ul|up|is_?lim", name):
        return codes > 0
    marked &= ~np.isnan(value)
    if not marked.any() or (not zero.any() and (np.isnan(codes) & ~np.isnan(value)).any()):
        return marked
    for limits, others, said in ((marked, zero, "not zero"), (zero, marked, "zero")):
        if limits.any() and not (error[limits] > 0).any() and (error[others] > 0).sum() > others.sum() / 2:
            columns.notes.append(f"Values were taken as upper limits where {marks.column} is {said}: they lack errors.")
            return limits
    raise InputError(
        f"Column {name} marks limits by numbers, and the table does not say which. Give --column '{name}=limit' if 0 "
        f"is a measurement, or --column '{name}=detection' if 0 is an upper limit."
    )
