"""Which of the columns that are named like abundances hold them, and which version of each to use."""

import re
from collections import defaultdict

import numpy as np

from pychem.catalog import cells
from pychem.catalog.meaning import bare_symbols
from pychem.catalog.meaning.columns import Columns
from pychem.catalog.meaning.spellings import ABSOLUTE, BARE, DIFFERENTIAL, EACH, Spelling
from pychem.catalog.solar import solar_scale
from pychem.catalog.species import element_of
from pychem.core.errors import InputError

#: Versions that only say which point of a distribution is quoted.
CENTRAL = ("50", "p50", "median", "med", "mean")
_OTHER_UNITS = re.compile(r"mag|km|k?pc|deg|K$|mas|arc|solM|solR")
_TOO_HIGH = "its values are too high for a ratio; if they are absolute, say so as in --column 'NAME=A(Mg)'"


def choose_values(
    columns: Columns, spellings: list[Spelling], relative_to: str | None, version: str | None
) -> list[tuple[Spelling, str]]:
    """For each ratio the one column to use, and what it is over."""
    values = [each for each in spellings if each.role == "value" and each.species != EACH]
    middles = {each: middle for each in values if (middle := _middle(columns, each)) is not None}
    meant = {each: each.over for each in middles if each.over and _is_as_named(columns, each, middles)}
    meant = _without_hidden_absolutes(columns, meant, middles)
    if differential := [each for each in meant if each.over == DIFFERENTIAL]:
        over = "Fe" if relative_to == "Fe" else "H"
        meant |= {each: "H" if element_of(each.species) == "Fe" else over for each in differential}
        columns.notes.append(f"Columns such as {differential[0].column} were read as [X/{over}].")
    meant |= bare_symbols.settle(columns, middles, meant, relative_to or columns.survey.bare)
    alike = defaultdict(list)
    for each in filter(meant.__contains__, middles):
        alike[each.species, meant[each]].append(each)
    asked = re.findall(r"[^,\s]+", (version or "").lower())
    if asked and not any(each.version.lower() in asked for each in meant):
        columns.notes.append(f"No abundance has a version {version}.")
    wanted, groups = [*asked, *filter(None, [columns.survey.version]), "", *CENTRAL], list(alike.values())
    return [(_one_version(columns, candidates, wanted, groups), over) for (_, over), candidates in alike.items()]


def _middle(columns: Columns, each: Spelling) -> float | None:
    """The typical value, or None if the column is text, a count of lines or in another unit."""
    column, is_declared = columns.column(each.column), each.preference < 0
    if not is_declared and _OTHER_UNITS.match(columns.sheet.units.get(each.column, "")):
        columns.used.add(each.column)
        return None
    if not is_declared and re.match(r"%|0\.0|10?[e^]?-", unit := columns.sheet.units.get(each.column, "")):
        columns.leave_out(each.column, f"its unit is {unit}, not dex")
        return None
    is_plain = each.over not in (BARE, DIFFERENTIAL) and not each.version
    if not is_declared and not cells.is_numeric(column):
        has_digits = cells.filled(column).str.contains(r"\d").any()
        if not (is_plain and (has_digits or "[" in each.column)):
            return None
    try:
        values = cells.numbers(column, with_limits=True)
    except InputError as error:
        if each.over == BARE and element_of(each.species) in bare_symbols.DOUBTFUL:
            columns.leave_out(each.column, "some of its cells are not numbers")
            return None
        raise InputError(f"{error} If it is no abundance, say so with --column '{each.column}=ignore'.") from None
    known, large = values[(values > -9) & (values < 9.9)], values[values >= 9.9]
    if not is_declared and (each.column[0] in "nNo" if each.over else not columns.survey.bare):
        # NFe counts the lines of iron, and K is a magnitude. Sentinels are large too, but all alike.
        is_count = len(known) and not (known % 1).any() and known.min() >= 0 and np.nanmax(values) > 1
        is_large = len(large) > len(known) and (np.ptp(large) > 0 or not len(known))
        is_velocity = each.species in bare_symbols.BANDS and len(np.unique(values[np.abs(values) > 4])) > 3
        if is_count or is_large or (is_velocity and not each.over and (values < -4).any()):
            if each.over or element_of(each.species) in bare_symbols.DOUBTFUL:
                columns.used.add(each.column)
            columns.leave_out(each.column, "its values are not those of an abundance")
            return None
    return cells.typical(known)


def _is_as_named(columns: Columns, each: Spelling, middles: dict[Spelling, float]) -> bool:
    if each.preference < 0:
        return True
    if each.over != ABSOLUTE and middles[each] > 4.5:
        columns.leave_out(each.column, _TOO_HIGH)
        return False
    if each.over == "H" and "[" not in each.column and (other := _other_reading(each, middles)):
        columns.leave_out(each.column, f"it may be {other}; --column '{each.column}=[{each.species}/H]' takes it")
        return False
    if each.over == ABSOLUTE and each.species in bare_symbols.BANDS - {"N"} and each.column[0] in "aA":
        # A(V) is an extinction, unless it fits among the absolute abundances of other metals.
        sun, others = solar_scale(), bare_symbols.BANDS | {"Li", "Be", "C", "O", "Tc"}
        metals = [one for one in middles if one.over == ABSOLUTE and element_of(one.species) in sun.keys() - others]
        level = cells.typical(np.array([middles[one] - sun[element_of(one.species)] for one in metals]))
        if not abs(middles[each] - sun[each.species] - level) < 1.5:
            columns.leave_out(
                each.column, f"it may be an extinction; --column '{each.column}=A({each.species})' takes it"
            )
            return False
    return True


def _other_reading(each: Spelling, middles: dict[Spelling, float]) -> str | None:
    """What a column such as V_H or O/H holds, if its values are not those of an [X/H]."""
    if each.species in bare_symbols.BANDS and middles[each] > 0.8:
        return "a colour"
    iron = [middle for one, middle in middles.items() if (one.species, one.over) == ("Fe", "H")]
    return "log(X/H), with no solar value taken off" if iron and middles[each] < iron[0] - 2.5 else None


def _without_hidden_absolutes(
    columns: Columns, meant: dict[Spelling, str], middles: dict[Spelling, float]
) -> dict[Spelling, str]:
    """Where Mg_H is 7.5, a Ba_H of 2.1 is absolute too, although it could pass for a ratio."""
    metals = [each for each in middles if each.over == "H" and each.species[:2] not in ("Fe", "M")]
    high = [middles[each] > 4.5 for each in metals if solar_scale().get(element_of(each.species), 0) > 6]
    result = dict(meant)
    for each in (each for each in metals if each in meant and each.preference >= 0):
        if "[" not in each.column and bare_symbols.as_described(columns, each) == ABSOLUTE:
            result[each] = ABSOLUTE
        elif sum(high) > len(high) / 2:
            columns.leave_out(each.column, _TOO_HIGH)
            del result[each]
    return result


def _one_version(
    columns: Columns, candidates: list[Spelling], wanted: list[str], groups: list[list[Spelling]]
) -> Spelling:
    declared = [each for each in candidates if each.preference < 0]
    by_version = ([each for each in candidates if each.version.lower() == version] for version in wanted)
    best = declared or next(filter(None, by_version), candidates)
    if len({each.version.lower() for each in best}) > 1:
        example = ",".join(
            reversed(dict.fromkeys(group[0].version for group in groups if len(group) > 1 and group[0].version))
        )
        raise InputError(
            f"There are several versions of one abundance: {', '.join(each.column for each in best)}. List those you "
            f'want, the best first, as in --version {example} (in Python, version="{example}"), or use --column.'
        )
    first = columns.column(best[0].column)
    if differing := [each.column for each in best if not columns.column(each.column).equals(first)]:
        raise InputError(
            f"Columns {best[0].column} and {differing[0]} hold the same abundance. Choose one, as in "
            f"--column '{differing[0]}=ignore' (in Python, columns={{{differing[0]!r}: 'ignore'}})."
        )
    for each in candidates:
        if each != best[0]:
            columns.leave_out(each.column, "another version of it was used; --version or --column chooses")
    return best[0]
