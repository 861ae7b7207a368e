"""Which of the columns that are named like abundances hold them, and relative to what."""

import re
from collections import defaultdict

import numpy as np

from pychem.catalog import cells
from pychem.catalog.meaning.columns import Columns
from pychem.catalog.meaning.spellings import ABSOLUTE, BARE, DIFFERENTIAL, EACH, Spelling, parse_value
from pychem.catalog.solar import solar_scale
from pychem.catalog.species import element_of
from pychem.core.errors import InputError

#: Versions that only say which point of a distribution is quoted.
CENTRAL = ("50", "p50", "median", "med", "mean")
#: Also the names of photometric bands, velocities and the like.
_DOUBTFUL = {"B", "F", "K", "N", "P", "U", "V", "W", "Y"}
#: Two letters that often stand for something else, such as Re for a radius or SN for the signal-to-noise ratio.
_RARE = {"Ag", "Ar", "As", "Au", "Br", "Cl", "Er", "In", "Ir", "Lu", "Nb", "Ne", "Pr", "Re", "Rh", "Se", "Sn", "Te"}


def choose_values(
    columns: Columns, spellings: list[Spelling], relative_to: str | None, version: str | None
) -> list[tuple[Spelling, str]]:
    """For each ratio the one column to use, and what it is over."""
    values = [each for each in spellings if each.role == "value" and each.species != EACH]
    middles = {each: middle for each in values if (middle := _middle(columns, each)) is not None}
    meant = {each: over for each in middles if each.over and (over := _checked(columns, each, middles))}
    if differential := [each for each in meant if each.over == DIFFERENTIAL]:
        over = "Fe" if relative_to == "Fe" else "H"
        meant |= {each: _unless_iron(each, over) for each in differential}
        columns.notes.append(f"Columns such as {differential[0].column} were read as [X/{over}].")
    meant |= _bare_symbols(columns, middles, meant, relative_to or columns.survey.bare)
    alike = defaultdict(list)
    for each in middles:
        if each in meant:
            alike[each.species, meant[each]].append(each)
    wanted = [*re.findall(r"[^,\s]+", (version or "").lower()), *filter(None, [columns.survey.version]), "", *CENTRAL]
    if version and not any(each.version.lower() in wanted[: wanted.index("")] for each in meant):
        columns.notes.append(f"No abundance has a version {version}.")
    return [
        (_one_version(columns, candidates, wanted, list(alike.values())), over)
        for (_, over), candidates in alike.items()
    ]


def _middle(columns: Columns, each: Spelling) -> float | None:
    """The typical value, or None if the column is text, a count of lines or in another unit."""
    column = columns.table[each.column]
    is_sure = each.preference < 0 or (each.over not in (BARE, DIFFERENTIAL) and not each.version)
    if not is_sure and not cells.is_numeric(column):
        return None
    if each.preference >= 0 and re.match(
        r"mag|km|k?pc|deg|K$|mas|arc|solM|solR", columns.sheet.units.get(each.column, "")
    ):
        columns.used.add(each.column)
        return None
    try:
        values = cells.numbers(column, with_limits=True)
    except InputError as error:
        if each.over == BARE and (element_of(each.species) in _DOUBTFUL | _RARE):
            return None
        if (
            not cells.is_numeric(column)
            and not cells.filled(column).str.contains(r"\d").any()
            and "[" not in each.column
        ):
            return None
        raise InputError(f"{error} If it is no abundance, say so with --column '{each.column}=ignore'.") from None
    known = values[(values > -9) & (values < 9.9)]
    may_count = each.over == BARE or each.column[0] in "nNo"
    is_count = may_count and len(known) and not (known % 1).any() and known.min() >= 0 and np.nanmax(values) > 1
    too_large = each.over == BARE and (values >= 9.9).sum() > len(known) and len(np.unique(values[values >= 9.9])) > 1
    if each.preference >= 0 and (is_count or too_large or (may_count and not len(known) and (values > 9).any())):
        columns.used.add(each.column)
        return None
    return cells.typical(known)


def _checked(columns: Columns, each: Spelling, middles: dict[Spelling, float]) -> str | None:
    if each.preference < 0:
        return each.over
    if each.over != ABSOLUTE and middles[each] > 4.5:
        option = f"--column '{each.column}=A({each.species})'"
        columns.leave_out(each.column, f"its values are too high for a ratio; if they are absolute, give {option}")
        return None
    if each.over == ABSOLUTE and each.species in _DOUBTFUL - {"N"} and each.column[0] in "aA":
        # A(V) is an extinction, except among the absolute abundances of other elements.
        return (
            ABSOLUTE
            if sum(other.over == ABSOLUTE and other.species not in _DOUBTFUL for other in middles) > 1
            else None
        )
    return each.over


def _unless_iron(each: Spelling, over: str) -> str:
    return "H" if over == "Fe" and element_of(each.species) == "Fe" else over


def _bare_symbols(
    columns: Columns, middles: dict[Spelling, float], named: dict[Spelling, str], given: str | None
) -> dict[Spelling, str]:
    """Bare symbols are often magnitudes or velocities, so they count only where there is little else."""
    sun, known = solar_scale(), {each.species for each in named}
    bare = [each for each in middles if each.over == BARE and not np.isnan(middles[each])]
    for each in bare:
        if each.species in known and element_of(each.species) not in _DOUBTFUL:
            columns.leave_out(each.column, "the table also has it as a ratio")
    bare = [each for each in bare if each.species not in known]
    meant = {each: over for each in bare if (over := _as_described(columns, each))}
    bare = [each for each in bare if each not in meant]
    sure = [each for each in bare if element_of(each.species) not in _DOUBTFUL | _RARE]

    # The common elements tell: their absolute abundances are above 2.5 in nearly every star, and their ratios are not.
    telling = {each: middles[each] > 2.5 for each in sure if sun.get(element_of(each.species), 0) > 4.9}
    others = [high for each, high in telling.items() if element_of(each.species) != "Fe"] or list(telling.values())
    has_ratios = any(element_of(species) not in ("Fe", "M", "alpha", "Li") for species in known)
    over = ABSOLUTE if others and np.mean(others) > 0.5 else given
    if over == ABSOLUTE and given in ("H", "Fe"):
        columns.notes.append(f"The bare symbols are too high to be over {given}.")
    unsettled = [each for each in sure if element_of(each.species) != "Fe"]
    if not over and not has_ratios and (len(unsettled) > 1 or any(each in telling for each in unsettled)):
        raise InputError(
            f"Columns such as {unsettled[0].column} do not say whether they are over hydrogen, over iron or absolute. "
            'Say which with --relative-to H, Fe or absolute (in Python, relative_to="H"), or for each with --column.'
        )
    iron = next((middles[each] for each in named if each.species in ("Fe", "Fe I") and named[each] == "H"), np.nan)
    for each in bare:
        element = element_of(each.species)
        own = (ABSOLUTE if telling[each] else "H") if element == "Fe" else over
        if (element != "Fe" and each not in telling and has_ratios and not given and sum(telling.values()) < 2) or (
            own == ABSOLUTE and each in telling and not telling[each] and middles[each] < 1
        ):
            own = None
        if own and (columns.survey.bare or _is_plausible(each, middles[each], own, iron, len(sure))):
            meant[each] = _unless_iron(each, own)
        elif element not in _DOUBTFUL or (named and abs(middles[each]) < 2) or own:
            columns.leave_out(each.column, "its meaning is not clear; give it as in --column 'Li=A(Li)'")
    for over in dict.fromkeys(meant.values()):
        taken = [each.column for each in meant if meant[each] == over]
        kind = "absolute abundances" if over == ABSOLUTE else f"[X/{over}]"
        columns.notes.append(f"These were read as {kind}: {', '.join(taken[:40])}{', ...' * (len(taken) > 40)}.")
    return meant


def _is_plausible(each: Spelling, middle: float, over: str, iron: float, n_sure: int) -> bool:
    element = element_of(each.species)
    if over != ABSOLUTE:
        return abs(middle) < (3 if element in _DOUBTFUL | _RARE else 6)
    ratio = middle - solar_scale().get(element, np.nan)
    if element not in _DOUBTFUL | _RARE:
        return ratio < 3
    return n_sure > 1 and (-5 < ratio < 1 if np.isnan(iron) else abs(ratio - iron) < 2.5)


def _as_described(columns: Columns, each: Spelling) -> str | None:
    """Published tables explain each column, and the explanation may name the ratio."""
    description = columns.sheet.descriptions.get(each.column, "")
    ratios = [parse_value(text) for text in re.findall(r"\[[^\[\]]+/[^\[\]]+\]", description)]
    overs = {ratio.over for ratio in ratios if ratio and element_of(ratio.species) == element_of(each.species)}
    if not ratios and re.search(r"log ?\(?\{?(eps|e\b)|\bA\(|\b12\b", description):
        return ABSOLUTE
    return overs.pop() if len(overs) == 1 else None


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
    first = columns.table[best[0].column]
    if differing := [each.column for each in best if not columns.table[each.column].equals(first)]:
        raise InputError(
            f"Columns {best[0].column} and {differing[0]} hold the same abundance. Choose one, as in "
            f"--column '{differing[0]}=ignore' (in Python, columns={{{differing[0]!r}: 'ignore'}})."
        )
    for each in candidates:
        if each != best[0]:
            columns.leave_out(each.column, "another version of it was used; --version or --column chooses")
    return best[0]
