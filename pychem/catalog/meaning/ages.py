"""Ages in Gyr, with one error each, from whatever form a table has them in."""

import re

import numpy as np

from pychem.catalog import cells
from pychem.catalog.meaning.columns import Columns
from pychem.catalog.meaning.declared import UNITS
from pychem.catalog.meaning.limits import find_limits
from pychem.catalog.meaning.neighbours import unnamed_role
from pychem.catalog.meaning.roles import Companion, readings, uncertainty

AGE = re.compile(r"(^|[\W_\d]|log|lg|ln|err|sig|^[eds])age(?!nt|nc)|(?-i:[a-z]Age)", re.IGNORECASE)
_UNIT = r"[_ ]?[(\[]?(?<![a-z])(?:[kmg]?yrs?|dex)\b[)\]]?|_[kmg]?yr(?=_)"
_CENTRE = r"[_ ]?(mp|mean|median|med|mode|peak|best|[pq]?50(th)?)$"
_CENTRAL = {"mp", "mean", "median", "med", "mode", "peak", "best", "50"}
_MARKS = ("limit", "detection")
#: Words that make a column something about an age, and not an estimate of it.
_NO_ESTIMATE = re.compile(
    r"d|n|e|err(or)?s?|unc\w*|sig(ma)?|std\w*|sd|rms|i?var|iqr|mad|disp\w*|scatter|spread|width|range|diff|delta|offset|"
    r"ratio|frac|rel|flags?|quality|source|ref|prior|bin|weight|prob|lo(w|wer)?|hi(gh)?|up(p|per)?|inf|sup|min|max|"
    r"0?5|10|16|25|68|75|84|90|95|97"
)
#: Anything older is a sentinel such as 99.
OLDEST = 50.0


def read_ages(columns: Columns) -> dict[str, np.ndarray]:
    """``age`` and ``age_error``, if the table has an age."""
    table = columns.table
    about_ages = [name for name in columns.undeclared if AGE.search(name)]
    estimates = [name for name in about_ages if not _describes(name) and cells.is_numeric(table[name])]
    estimates.sort(key=lambda name: (table[name].isna().all(), _plain(name) != "age", not _CENTRAL & {*_words(name)}))
    name, *others = [*columns.declared_as("age", "log_age"), *estimates] or [""]
    for other in others:
        columns.leave_out(other, "it is another estimate of the age; --age chooses it")
    for other in about_ages:
        columns.leave_out(
            other, "it is neither the age that was used nor its error; --column NAME=e_age takes an error"
        )
    if not name:
        _list_possible_ages(columns)
        return {}

    value = columns.numbers(name)
    value[np.isin(np.round(value, 3), (99, 99.9, 99.99, 99.999, 999, 999.9, 999.99, 9999, 9999.99))] = np.nan
    unit = columns.unit(name, "age")
    logarithmic = _is_logarithmic(columns, name, value, unit)
    value[np.abs(value) >= 12 if logarithmic else value < 0] = np.nan
    # -9.99 and the like, in logarithms.
    value[value < -8] = np.nan
    companions = _companions(columns, name, about_ages)
    error, error_columns = uncertainty(columns.column, value, companions)
    if (attached := cells.attached_errors(table[name])) is not None:
        error, error_columns = attached, [name]
    marks = [each for each in companions if each.role in _MARKS]
    marks += [Companion(other, role, -1) for role in _MARKS for other in columns.declared_as(role) if AGE.search(other)]
    limits = find_limits(columns, name, value, error, marks)[0] != 0
    value[limits] = np.nan

    base = np.e if "ln" in _words(name) else 10
    linear = base**value if logarithmic else value
    if not unit and not logarithmic and columns.has_foreign_unit(name, "age"):
        columns.unused[name] = f"its unit, {columns.sheet.units[name]}, is none of {', '.join(UNITS['age'])}"
        return {}
    if not unit and not logarithmic and _may_be_log_years(value):
        columns.unused[name] = f"it may be Gyr or log10 of years; say --column '{name}=age:Gyr' or '{name}=log_age:yr'"
        return {}
    if not (unit := unit or _only_possible_unit(cells.typical(linear))):
        meaning = "log_age" if logarithmic else "age"
        columns.unused[name] = f"its unit is not stated; give it as in --column '{name}={meaning}:Myr'"
        return {}
    age = linear * UNITS["age"][unit]
    own_unit = columns.unit(error_columns[0], "age") if error_columns else None
    # Scaled so that dividing by the age gives back a logarithmic error exactly.
    error = error * age * np.log(base) if logarithmic else error * UNITS["age"][own_unit or unit]
    if error_columns and not logarithmic and columns.sheet.units.get(error_columns[0]) == "%":
        error = error / UNITS["age"][unit] * age / 100
    too_old = age > OLDEST
    age[too_old] = np.nan
    error[~((error >= 0) & (error < OLDEST)) | np.isnan(age)] = np.nan

    columns.used |= {name, *error_columns}
    source = f"errors from {' and '.join(error_columns)}" if error_columns else "no errors"
    scale = ("log10 of " if base == 10 else "the natural logarithm of ") * logarithmic
    note = f"Ages come from {name}, read as {scale}{unit}, with {source}."
    note += f" {too_old.sum():,} above {OLDEST:g} Gyr were taken as missing." if too_old.any() else ""
    note += f" {limits.sum():,} limits were taken as missing." if limits.any() else ""
    columns.notes.append(note)
    return {"age": age, "age_error": error}


def _plain(name: str) -> str:
    return re.sub(_UNIT, "", name.lower())


def _describes(name: str) -> bool:
    """Whether this is an age's error, percentile or flag."""
    subjects = (subject for _, _, subject in readings(re.sub(_UNIT, "", name, flags=re.IGNORECASE)))
    is_quartile = re.search(r"(?<![a-z])q[13]$", name, re.IGNORECASE)
    return bool(is_quartile) or any(map(_NO_ESTIMATE.fullmatch, _words(name))) or any(map(AGE.search, subjects))


def _words(name: str) -> list[str]:
    """Those beside "age". A data release's number and a power of ten are no percentiles."""
    return re.findall(r"[a-z]+|\d+", re.sub(r"age|dr\d+|(?<=log)10|(?<=[a-z]{4})(?<!age)\d\d", " ", name.lower()))


def _list_possible_ages(columns: Columns) -> None:
    for name in columns.undeclared:
        explained = f"{columns.sheet.units.get(name, '')} {columns.sheet.descriptions.get(name, '')}"
        is_like = re.fullmatch(r"(log_?)?tau|log_?t|t_?[GM]yr", name) or re.search(r"\b([Aa]ge|[GM]yr)\b", explained)
        if is_like and cells.is_numeric(columns.column(name)):
            columns.leave_out(name, "it may be an age; --column NAME=age:Gyr or NAME=log_age:yr takes it")


def _may_be_log_years(value: np.ndarray) -> bool:
    """RAVE's plain "age" is a logarithm. Real ages in Gyr seldom all lie between 7 and 10.3."""
    known = np.unique(value[~np.isnan(value)])
    return len(known) >= 5 and known[0] > 7 and known[-1] < 10.3 and cells.typical(value) > 8.5


def _is_logarithmic(columns: Columns, name: str, value: np.ndarray, unit: str | None) -> bool:
    if (meaning := columns.declared.get(name)) and (
        meaning.quantity == "log_age" or (meaning.by_user and meaning.unit)
    ):
        return meaning.quantity == "log_age"
    by_name, by_unit = (
        re.search(r"log|(?<![a-z])l[gn]", name.lower())
        or (not unit and re.match(r"\W*log", columns.sheet.descriptions.get(name, "").lower())),
        re.match(r"log|dex|\[.?yr", columns.sheet.units.get(name, "")),
    )
    return bool(by_name or by_unit) or (unit == "yr" and cells.typical(value) < 11)


def _only_possible_unit(middle: float) -> str | None:
    """No star is older than the Universe, and abundance tables are not of stars of a few Myr or kyr."""
    return "yr" if middle > 1e5 else "Myr" if 50 < middle < 2e4 else None if middle > 20 else "Gyr"


def _companions(columns: Columns, name: str, about_ages: list[str]) -> list[Companion]:
    """Those of this estimate alone: age16 belongs to age50 if there is one, and age_err to age."""
    meanings = {other: each for other, each in columns.declared.items() if each.quantity in ("age", "log_age")}
    declared = [Companion(other, each.role, -1) for other, each in meanings.items() if each.role != "value"]
    if by_user := [each for each in declared if meanings[each.column].by_user]:
        return by_user
    own, names = _plain(name), {_plain(other) for other in (*about_ages, *meanings)}
    stem = re.sub(_CENTRE, "", own)
    has_median = any(re.fullmatch(rf"{re.escape(own)}[_ ]?[pq]?50(th)?", other) for other in names)
    found = []
    for other in columns.undeclared:
        for role, preference, subject in readings(re.sub(_UNIT, "", other, flags=re.IGNORECASE)):
            is_percentile = role in ("low", "high") and other[-1].isdigit()
            if subject.lower() == own and not (is_percentile and has_median):
                found.append(Companion(other, role, preference))
            elif subject.lower() == stem != own and (is_percentile or stem not in names):
                found.append(Companion(other, role, preference + 100))
    for other in list(columns.table)[list(columns.table).index(name) + 1 :][:1]:
        found += [Companion(other, *beside)] if (beside := unnamed_role(other)) and beside[0] == "error" else []
    for role, percentile in (("low", "16"), ("high", "84")) if "50" in name else ():
        found += [Companion(other, role, 0) for other in about_ages if other == name.replace("50", percentile)]
    return found or ([] if name in meanings and meanings[name].by_user and not own.startswith("age") else declared)
