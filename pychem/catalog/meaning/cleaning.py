"""One column of abundances without its sentinels, limits and flagged values, and with its errors."""

import numpy as np

from pychem.catalog import cells
from pychem.catalog.identifiers import is_sun
from pychem.catalog.meaning.choosing import CENTRAL
from pychem.catalog.meaning.columns import Columns
from pychem.catalog.meaning.impossible import LOWEST, SENTINEL
from pychem.catalog.meaning.limits import find_limits
from pychem.catalog.meaning.pile_ups import pile_ups
from pychem.catalog.meaning.roles import Companion, uncertainty
from pychem.catalog.meaning.spellings import ABSOLUTE, BARE, DIFFERENTIAL, Spelling
from pychem.catalog.measured import Measured
from pychem.catalog.species import element_of


def measure(columns: Columns, own: Spelling, over: str, spellings: list[Spelling], keep_flagged: bool) -> Measured:
    companions = _companions(own, spellings)
    value = cells.numbers(columns.column(own.column), with_limits=True)
    sentinel = (value <= LOWEST) | (value >= (9.9 if over == ABSOLUTE else SENTINEL))
    for each in (
        each for each in companions if each.role == "count" and columns.column(each.column).dtype.kind in "iuf"
    ):
        # No lines were measured. The Sun's own row is zero by definition.
        empty = np.flatnonzero((cells.numbers(columns.column(each.column)) == 0) & (value == 0))
        sentinel[empty[~is_sun(columns.column(columns.id).iloc[empty])] if columns.id else empty] = True
    value[sentinel] = np.nan
    error, error_columns = _error(columns, own, value, companions)
    side, bound = find_limits(columns, own.column, value, error, companions)
    undetected, flagged = _flags(columns, companions, keep_flagged)
    if columns.survey.gives_limits:
        side[undetected] = -1
    is_limit = (side != 0) | undetected
    upper = np.where((side < 0) & ~flagged, bound, np.nan)
    reasons = {"sentinels": sentinel & ~is_limit, "limits": is_limit, "flagged": flagged & ~is_limit & ~np.isnan(value)}
    value[is_limit | flagged] = np.nan
    if not keep_flagged and (piles := pile_ups(value, element_of(own.species) in ("Fe", "M"))):
        reasons["placeholders"] = np.isin(value.astype(np.float32), np.array(piles, np.float32))
        value[reasons["placeholders"]] = np.nan
        columns.notes.append(
            f"{reasons['placeholders'].sum():,} stars have exactly {' or '.join(f'{each:g}' for each in piles)} in "
            f"{own.column}, unlike the others. That was taken to mean no measurement; --keep-flagged keeps them."
        )

    error[~((error >= 0) & (error < SENTINEL)) | np.isnan(value)] = np.nan
    columns.used |= {own.column, *error_columns}
    counts = {reason: int(mask.sum()) for reason, mask in reasons.items() if mask.any()}
    return Measured(
        own.species,
        over,
        value,
        error,
        own.column,
        " and ".join(error_columns) or None,
        counts,
        None if np.isnan(upper).all() else upper,
        one_error=columns.survey.one_error,
    )


def _companions(own: Spelling, spellings: list[Spelling]) -> list[Companion]:
    """The columns that describe this one. Those written for it alone are preferred to those of its element."""
    values = [each for each in spellings if each.role == "value"]
    by_element = not any(each.species == element_of(own.species) for each in values)
    has_plain = any((each.species, each.over, each.version) == (own.species, own.over, "") for each in values)
    # K_ERR belongs to the magnitude K, and not to [K/Fe].
    has_namesake = own.over != BARE and any(
        e.over == BARE and e.species == own.species and not e.species[1:] for e in values
    )
    found = []
    for each in spellings:
        if each.role == "value" or each.species not in (own.species, by_element and element_of(own.species)):
            continue
        is_shared = not each.version and (
            each.role in ("limit", "detection", "flag") or not has_plain or own.version in CENTRAL
        )
        if each.version.lower() != own.version.lower() and not is_shared and min(each.preference, own.preference) >= 0:
            continue
        if each.over == own.over or (own.over, each.over) == (DIFFERENTIAL, BARE):
            distance = 0
        elif {each.over, own.over} <= {"H", "Fe", ABSOLUTE, DIFFERENTIAL, BARE} and not (
            each.over == BARE and has_namesake
        ):
            distance = 1 if each.over in (BARE, ABSOLUTE) else 2
        else:
            continue
        distance += 3 * (each.species != own.species) + (each.version.lower() != own.version.lower())
        found.append(Companion(each.column, each.role, -1 if each.preference < 0 else 100 * distance + each.preference))
    return found


def _error(
    columns: Columns, own: Spelling, value: np.ndarray, companions: list[Companion]
) -> tuple[np.ndarray, list[str]]:
    if (attached := cells.attached_errors(columns.column(own.column))) is not None:
        return attached, [own.column]
    for distance in sorted({each.preference // 100 for each in companions}):
        error, names = uncertainty(
            columns.column, value, [each for each in companions if each.preference // 100 == distance]
        )
        if names:
            return error, names
    return np.full(len(value), np.nan), []


def _flags(columns: Columns, companions: list[Companion], keep_flagged: bool) -> tuple[np.ndarray, np.ndarray]:
    """The values that the survey marks as not detected, and as bad."""
    undetected, bad = np.zeros((2, len(columns.table)), bool)
    for each in (each for each in companions if each.role == "flag"):
        bits, survey = cells.bits(columns.column(each.column)), columns.survey
        if keep_flagged or not cells.has_values(columns.column(each.column)):
            columns.used.add(each.column)
        elif each.preference < 0:
            bad |= bits != 0
            columns.used.add(each.column)
        elif survey.bad_bits is not None and each.preference < 100:
            undetected |= bits & survey.limit_bits != 0
            bad |= bits & survey.bad_bits != 0
            columns.used.add(each.column)
        else:
            reason = "what its values mean is not known; --column NAME=flag drops the values where it is not zero"
            columns.leave_out(each.column, reason)
    return undetected, bad
