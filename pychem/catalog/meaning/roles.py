"""Columns that describe another column: its error, its bounds, its flag, or that it is a limit."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from pychem.catalog import cells

_ERROR = "(?:uncertainty|error|errs?|unc)"
_ANY_ERROR = f"(?:{_ERROR}|sigma|sig|std|sd|σ|e|s)"
_TOTAL, _PART = "(?:total|tot)", "(?:stat|rand|random|int|internal)"
_LOW, _HIGH = "(?:lower|low|lo|minus|down|neg)", "(?:upper|upp|high|hi|up|plus|pos)"
#: Each form's group is the column described. Within a role, the first form is the most trusted.
_FORMS = [
    (role, re.compile(form, re.IGNORECASE))
    for role, form in (
        ("minus", rf"(.+?)[_ ]?(?:merr|errm|_em|{_ANY_ERROR}_?{_LOW}|{_LOW}_?{_ERROR})|(?:em|e_?{_LOW})_(.+)"),
        ("minus", rf"e_(.+)_{_LOW}"),
        ("plus", rf"(.+?)[_ ]?(?:perr|errp|_ep|{_ANY_ERROR}_?{_HIGH}|{_HIGH}_?{_ERROR})|(?:ep|e_?{_HIGH})_(.+)"),
        ("plus", rf"e_(.+)_{_HIGH}"),
        ("low", r"(.+?)[_ ]?(?:(?<!dr)[pq]?16(?:th|p)?|68l|ll1s)|(.*age)_?l"),
        ("high", r"(.+?)[_ ]?(?:[pq]?84(?:th|p)?|68u|ul1s)|(.*age)_?u"),
        ("low", rf"(.+?)[_ ]?{_LOW}|(?-i:b)_(.+)"),
        ("high", rf"(.+?)[_ ]?{_HIGH}|(?-i:B)_(.+)"),
        ("error", rf"{_ANY_ERROR}[_ ]?\(?{_TOTAL}\)?[_ ]?(.+)|{_ANY_ERROR}_(.+)_{_TOTAL}"),
        ("error", rf"(.+?)[_ ]?(?:{_ANY_ERROR}_?{_TOTAL}|{_TOTAL}_?{_ANY_ERROR})"),
        # Where a table has both, ``e_`` is the lines' scatter and ``err`` the error.
        ("error", rf"{_ERROR}[_ ]?(.+)|(.+?)[_ .]?{_ERROR}"),
        ("error", r"(?:e|sig|sigma|σ|std)[_ ](.+)|(.+?)[_ ](?:e|sig|sigma|std|stdd?ev|sd)"),
        ("error", r"(?:sigma|sig|rms|er|σ|e)(.+)|(.+\])(?:e|sig|sigma)"),
        ("error", rf"{_ANY_ERROR}[_ ]?\(?{_PART}\)?[_ ]?(.+)|(.+?)[_ ]?{_ANY_ERROR}_?{_PART}"),
        ("error", r"(?:s|sd|rms|d|u)_(.+)|[ds](\[.+|[a-z]{1,2}_?(?:fe|h)|(?-i:[A-Z][a-z]I*))|(.+?)[_ ]?rms"),
        ("flag", r"(?:flag|f|q)_(.+)|(.+?)_?flags?"),
        ("limit", r"(?:l|lim|limit|ul|upper(?:_combined)?|is_?ul)_(.+)|(?:ul|lim|l(?=\[))(.+)"),
        ("limit", r"(.+?)[_ ]?(?:upper_?limit|uplim|limit|lim|is_?ul)|(.+?)[_ \]]ul"),
        ("count", r"(?:n|o|nr|nl|nn|r|num|nlines?)_(.+)|n(\[.+)|(.+?)[_ ](?:n|nl|nlines?|num|ref)"),
        ("other", r"(.+?)[_ ]?(?:[pq]?(?:0?5|95|2\.?5|97\.?5|75|10|90)(?:th|[lu])?|[lu]l[23]s|min|max)"),
        ("other", r"e(?:\d|nn)_(.+)|e_\(.+?\)(\(.+\))|(.+?)_(?:linescatter|(?:err_?)?sys(?:_?err)?)"),
        ("detection", r"(?:det|detected|is_?det)_(.+)|(.+?)[_ ](?:det|detected|detection)"),
    )
]


class Companion(NamedTuple):
    column: str
    role: str
    #: Lower is more trusted.
    preference: int


@lru_cache(4096)
def readings(name: str) -> tuple[tuple[str, int, str], ...]:
    """Each way to read a name as describing another: the role, its preference, and the other's name."""
    found = []
    for preference, (role, form) in enumerate(_FORMS):
        if match := form.fullmatch(name):
            subject = next(filter(None, match.groups()))
            found.append((role, preference, subject[1:-1] if subject[0] + subject[-1] == "()" else subject))
    if match := re.fullmatch(rf"(.+)_{_ERROR}(_.+)", name, re.IGNORECASE):
        found.append(("error", len(_FORMS), match[1] + match[2]))  # fe_h_error_spec
    return tuple(found)


def uncertainty(
    column: Callable[[str], pd.Series], value: np.ndarray, companions: Sequence[Companion]
) -> tuple[np.ndarray, list[str]]:
    """One error for each value, and the columns that it came from. Unequal errors are averaged."""
    usable = sorted(
        (each for each in companions if cells.is_numeric(column(each.column))), key=lambda each: each.preference
    )

    def named(role: str) -> list[str]:
        return [each.column for each in usable if each.role == role]

    def read(name: str) -> np.ndarray:
        return np.where(np.isnan(value), np.nan, cells.measurements(column(name)))

    # CDS tells the lower error from the upper by letter case.
    by_case = [(name, f"E{name[1:]}") for name in named("error") if name[0] == "e" and f"E{name[1:]}" in named("error")]
    offsets = [*by_case, *zip(named("minus"), named("plus"), strict=False)]
    offsets += zip(named("error"), named("plus"), strict=False)
    for pair in [*offsets, *zip(named("low"), named("high"), strict=False)]:
        low, high = map(read, pair)
        are_bounds = (
            pair not in offsets and ((low <= value) & (value <= high)).sum() > (~np.isnan(low + high)).sum() / 2
        )
        if not are_bounds:
            low, high = -np.abs(low), np.abs(high)
        return (high - low) / 2, list(pair)
    for name in named("error"):
        error = read(name)
        # Small negative values make it a correction, and under CDS's u_ whole numbers are a flag.
        is_flag = name.startswith("u_") and not (error % 1 > 0).any()
        if not is_flag and ((error < 0) & (error > -0.9)).sum() <= (error >= 0).sum() / 10:
            return error, [name]
    return np.full(len(value), np.nan), []
