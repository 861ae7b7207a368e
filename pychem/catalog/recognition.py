"""From a table's columns to clean abundances and errors."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from pychem.catalog import cells
from pychem.catalog.measured import Measured
from pychem.catalog.spellings import Spelling, element_of, parse_columns
from pychem.core.errors import InputError

#: No star is this many dex from the Sun, so 9.99, -30 and -9999.99 all mean "not measured".
SENTINEL = 9.0
APOGEE_BAD_BITS = 0xFF
APOGEE_STAR_BAD = 1 << 23


def recognise(
    table: pd.DataFrame, relative_to: str | None, version: str | None, keep_flagged: bool
) -> tuple[list[Measured], list[str]]:
    """The table's abundances, and notes on what was assumed."""
    notes: list[str] = []
    spellings = parse_columns(table.columns)
    values = _resolve_bare(table, [each for each in spellings if each.role == "value"], relative_to, notes)
    alike = defaultdict(list)
    for each in values:
        alike[each.species, _denominator(each, relative_to)].append(each)
    if any(each.over == "[]" for each in values):
        notes.append(
            f"Columns such as {next(e.column for e in values if e.over == '[]')} were read as [X/{relative_to or 'H'}]."
        )
    chosen = {key: _choose_version(candidates, version, alike) for key, candidates in alike.items()}
    return [_measure(table, each, over, spellings, keep_flagged) for (_, over), each in chosen.items()], notes


def bad_stars(table: pd.DataFrame) -> np.ndarray:
    """Stars that the survey itself advises against: APOGEE's STAR_BAD, and any flag_sp of GALAH."""
    bad = np.zeros(len(table), bool)
    for name in table:
        if name.lower() == "aspcapflag":
            bad |= _bits(table[name]) & APOGEE_STAR_BAD != 0
        elif name.lower() == "aspcapflags":
            bad |= table[name].astype("string").str.contains("STAR_BAD").to_numpy(bool, na_value=False)
        elif name.lower() == "flag_sp":
            bad |= _bits(table[name]) != 0
    return bad


def _denominator(spelling: Spelling, relative_to: str | None) -> str:
    if spelling.over in ("H", "Fe"):
        return spelling.over
    return "H" if element_of(spelling.species) == "Fe" else relative_to or "H"


def _resolve_bare(
    table: pd.DataFrame, values: list[Spelling], relative_to: str | None, notes: list[str]
) -> list[Spelling]:
    """Bare symbols are often magnitudes or velocities, so they count only if there is little else."""
    named = [each for each in values if each.over and _is_relative(table[each.column], within=6)]
    if not relative_to and any(element_of(each.species) != "Fe" for each in named):
        return named
    known = {each.species for each in named}
    bare = [
        each for each in values if not each.over and each.species not in known and cells.is_numeric(table[each.column])
    ]
    relative = [each for each in bare if _is_relative(table[each.column], within=4 if each.species == "Fe" else 3)]
    unmistakable = [each for each in bare if len(element_of(each.species)) == 2]
    if any(each.species.startswith("Fe") and each not in relative for each in bare):
        raise InputError("Columns such as Fe hold absolute abundances. Subtract the Sun's, and name them as [Fe/H].")
    unsettled = [each.column for each in unmistakable if each in relative and element_of(each.species) != "Fe"]
    if unsettled and not relative_to:
        raise InputError(
            f"Columns such as {unsettled[0]} do not say whether they are over hydrogen or iron. "
            'Say which with --relative-to H or --relative-to Fe (in Python, relative_to="H").'
        )
    taken = relative if relative_to else [each for each in relative if each in unmistakable]
    if taken:
        notes.append(
            "Bare symbols were read as "
            + ", ".join(f"[{e.species}/{_denominator(e, relative_to)}]" for e in taken)
            + "."
        )
    return named + taken


def _is_relative(column: pd.Series, within: float) -> bool:
    """Not text, a count of lines such as n_Fe, or an absolute abundance."""
    if not cells.is_numeric(column):
        return False
    values = cells.numbers(column)
    values = values[np.abs(values) < SENTINEL]
    counts = len(values) and (values % 1 == 0).all() and values.min() >= 0 and values.max() > 1
    return not counts and not abs(cells.typical(values)) > within


def _choose_version(
    candidates: list[Spelling], version: str | None, alike: dict[tuple[str, str], list[Spelling]]
) -> Spelling:
    for wanted in [*re.split(r"[,\s]+", (version or "").strip().lower()), ""]:
        matching = [each for each in candidates if each.version.lower() == wanted]
        if len(matching) > 1:
            raise InputError(
                f"Columns {' and '.join(each.column for each in matching)} hold the same abundance. Keep one."
            )
        if matching:
            return matching[0]
    if len(candidates) == 1:
        return candidates[0]
    firsts = dict.fromkeys(group[0].version for group in alike.values() if len(group) > 1)
    example = ",".join(reversed(firsts))
    raise InputError(
        f"There are several versions of one abundance: {', '.join(each.column for each in candidates)}. "
        f'List those you want, the best first, as in --version {example} (in Python, version="{example}").'
    )


def _measure(table: pd.DataFrame, own: Spelling, over: str, spellings: list[Spelling], keep_flagged: bool) -> Measured:
    def companions(role: str) -> list[str]:
        overs = (own.over, "") if own.over == "[]" else (own.over,)
        fitting = [
            each
            for each in spellings
            if (each.role, each.species, each.version.lower()) == (role, own.species, own.version.lower())
            and each.over in overs
        ]
        return [each.column for each in sorted(fitting, key=lambda each: (each.preference, each.over != own.over))]

    value = cells.numbers(table[own.column])
    limit, flagged = cells.limits(table[own.column]), np.zeros(len(table), bool)
    for name in companions("limit") + companions("flag"):
        limit = limit | cells.limits(table[name])
    for name in companions("limit"):
        limit |= _bits(table[name]) != 0
    for name in [] if keep_flagged else companions("flag"):
        flagged |= _bits(table[name]) & _bad_bits(table, name) != 0
    sentinel = np.abs(value) >= SENTINEL
    reasons = {
        "sentinels": sentinel,
        "limits": limit & ~sentinel,
        "flagged": flagged & ~limit & (np.abs(value) < SENTINEL),
    }
    upper = np.where(limit & ~sentinel, value, np.nan) if limit.any() else None
    value = np.where(sentinel | limit | flagged, np.nan, value)

    error_column = next((name for name in companions("error") if cells.is_numeric(table[name])), None)
    error = cells.numbers(table[error_column]) if error_column else np.full(len(table), np.nan)
    error = np.where((error >= 0) & (error < SENTINEL) & ~np.isnan(value), error, np.nan)
    counts = {reason: int(mask.sum()) for reason, mask in reasons.items() if mask.any()}
    one_error = any(name.upper() in ("APOGEE_ID", "TIII_FE") for name in table)
    return Measured(own.species, over, value, error, own.column, error_column, counts, upper, one_error)


def _bad_bits(table: pd.DataFrame, flag: str) -> int:
    names = " ".join(table.columns).lower()
    if flag.lower() == "flag_fe_h" and "snr_px_ccd" in names:
        return 0  # GALAH DR4 no longer recommends this one.
    if not flag.lower().startswith("flag_") and re.search("apogee|aspcap", names):
        return APOGEE_BAD_BITS  # The higher bits are warnings.
    # VizieR's f_ columns are mostly footnotes.
    return 0 if flag.lower().startswith("f_") and "galah" not in names else -1


def _bits(column: pd.Series) -> np.ndarray:
    if column.dtype.kind != "b" and not cells.is_numeric(column):
        return np.zeros(len(column), np.int64)
    return np.nan_to_num(cells.numbers(column)).astype(np.int64)
