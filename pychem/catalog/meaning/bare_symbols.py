"""Columns named by a bare symbol, which may hold [X/H], [X/Fe], log epsilon, or no abundance at all."""

import re

import numpy as np

from pychem.catalog.meaning.columns import Columns
from pychem.catalog.meaning.spellings import ABSOLUTE, BARE, Spelling, parse_value
from pychem.catalog.solar import solar_scale
from pychem.catalog.species import element_of
from pychem.core.errors import InputError

#: Also the names of photometric bands, velocities and the like.
BANDS = {"B", "F", "K", "N", "P", "U", "V", "W", "Y"}
#: With those, two letters that often stand for something else, such as Re for a radius or SN for signal over noise.
DOUBTFUL = BANDS | set("Ag Ar As Au Br Cl Er In Ir Lu Nb Ne Pr Re Rh Se Sn Te".split())  # noqa: SIM905
UNCLEAR = "its meaning is not clear; give it as in --column 'Li=A(Li)'"


def settle(
    columns: Columns, middles: dict[Spelling, float], named: dict[Spelling, str], given: str | None
) -> dict[Spelling, str]:
    """What each is over, from its explanation, from ``given`` or from the ``middles`` of the values."""
    known = {each.species for each in named}
    meant, bare = {}, []
    for each in (each for each in middles if each.over == BARE and not np.isnan(middles[each])):
        if each.species in known:
            if each.species not in BANDS:
                columns.leave_out(each.column, "the table also has it as a ratio")
        elif over := as_described(columns, each):
            meant[each] = over
        else:
            bare.append(each)
    sure = [each for each in bare if element_of(each.species) not in DOUBTFUL]
    # The common elements tell: their absolute abundances are above 2.5 in nearly every star, and their ratios are not.
    is_high = {each: middles[each] > 2.5 for each in sure if solar_scale().get(element_of(each.species), 0) > 4.9}
    has_ratios = any(element_of(species) not in ("Fe", "M", "alpha", "Li") for species in known)
    common = _common_meaning(sure, is_high, given, has_ratios)
    iron = next((middles[each] for each in named if each.species in ("Fe", "Fe I") and named[each] == "H"), np.nan)

    for each in bare:
        element, over = element_of(each.species), common
        is_stray = has_ratios and not given and each not in is_high and sum(is_high.values()) < 2
        if element == "Fe":
            over = ABSOLUTE if is_high[each] else "H"
        elif is_stray or (over == ABSOLUTE and each in is_high and middles[each] < 1):
            over = None
        if over and (columns.survey.bare or _is_plausible(element, middles[each], over, iron, len(sure))):
            meant[each] = over
        elif element not in BANDS or over or (named and abs(middles[each]) < 2):
            columns.leave_out(each.column, UNCLEAR)
    for over in dict.fromkeys(meant.values()):
        taken = [each.column for each in meant if meant[each] == over]
        kind = "absolute abundances" if over == ABSOLUTE else f"[X/{over}]"
        columns.notes.append(f"Read as {kind}: {', '.join(taken[:40])}{', ...' * (len(taken) > 40)}.")
    return meant


def _common_meaning(
    sure: list[Spelling], is_high: dict[Spelling, bool], given: str | None, has_ratios: bool
) -> str | None:
    """Of the elements but iron, which tables often give over hydrogen beside the others' absolute abundances."""
    others = [each for each in sure if element_of(each.species) != "Fe"]
    votes = [is_high[each] for each in others if each in is_high] or ([] if given else list(is_high.values()))
    if votes and np.mean(votes) > 0.5:
        return ABSOLUTE
    if not given and not has_ratios and (len(others) > 1 or any(each in is_high for each in others)):
        raise InputError(
            f"Columns such as {others[0].column} do not say whether they are over hydrogen, over iron or absolute. "
            'Say which with --relative-to H, Fe or absolute (in Python, relative_to="H"), or for each with --column.'
        )
    return given


def _is_plausible(element: str, middle: float, over: str, iron: float, n_sure: int) -> bool:
    if element in ("U", "W"):  # Far more often velocities than uranium or tungsten.
        return False
    if over != ABSOLUTE:
        return abs(middle) < (3 if element in DOUBTFUL else 6)
    ratio = middle - solar_scale().get(element, np.nan)
    if element not in DOUBTFUL:
        return ratio < 3
    return n_sure > 1 and (-5 < ratio < 1 if np.isnan(iron) else abs(ratio - iron) < 2.5)


def as_described(columns: Columns, each: Spelling) -> str | None:
    """Published tables explain each column, and the explanation may name the ratio."""
    description = columns.sheet.descriptions.get(each.column, "")
    ratios = [parse_value(text) for text in re.findall(r"\[[^\[\]]+/[^\[\]]+\]", description)]
    overs = {ratio.over for ratio in ratios if ratio and element_of(ratio.species) == element_of(each.species)}
    if not ratios and re.search(r"log ?\(?\{?(eps|e\b)|\bA\(|[+=] ?12\b", description):
        return ABSOLUTE
    return overs.pop() if len(overs) == 1 else None
