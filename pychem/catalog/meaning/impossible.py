"""Values that no ratio can have, as in a row that gives the Sun's absolute abundances among the stars' ratios."""

from dataclasses import replace

import numpy as np

from pychem.catalog.identifiers import as_text, is_sun
from pychem.catalog.meaning.columns import Columns
from pychem.catalog.meaning.spellings import ABSOLUTE
from pychem.catalog.measured import Measured
from pychem.catalog.solar import solar_scale
from pychem.catalog.species import element_of

#: No star is this many dex from the Sun, so 9.99, -30 and -9999.99 all mean "not measured".
SENTINEL = 9.0
#: Some tables use -8.88.
LOWEST = -8.5
#: In dex, for the common elements. [Fe/H] = 3.5 is more iron than hydrogen by mass, and the most carbon-rich stars
#: have a [C/Fe] of about 5. Rare elements reach far higher in peculiar stars.
HIGHEST_OVER_HYDROGEN, HIGHEST = 3.5, 6.0


def without_impossible(columns: Columns, measured: list[Measured]) -> list[Measured]:
    """A row in which most common elements are impossible holds no ratios at all, although its Ba of 2.2 could pass."""
    ratios = [each for each in measured if each.over != ABSOLUTE]
    common = [each for each in ratios if each.species == "M" or solar_scale().get(element_of(each.species), 0) > 6]
    too_high = {each: each.value > (HIGHEST_OVER_HYDROGEN if each.over == "H" else HIGHEST) for each in common}
    rows = np.zeros(len(columns.table), bool)
    if any(each.any() for each in too_high.values()):
        rows = sum(too_high.values(), np.zeros(len(rows))) > sum(~np.isnan(each.value) for each in common) / 2
    if columns.id and len(suns := np.flatnonzero(is_sun(ids := columns.column(columns.id)))):
        # The Sun's own ratios are near zero.
        rows[suns] |= np.any([np.zeros(len(suns)), *(np.abs(each.value[suns]) > 1 for each in ratios)], axis=0)
        name = ids.iloc[suns[0]].strip()
        columns.notes.append(f"The row {name} is the reference, which analyses cut unless it is a tree's outgroup.")

    result, affected = [], np.zeros(len(rows), bool)
    for each in measured:
        dropped = (rows | too_high.get(each, False)) & (each in ratios)
        if dropped.any():
            affected |= dropped
            count = int((dropped & ~np.isnan(each.value)).sum())
            value, error = (np.where(dropped, np.nan, part) for part in (each.value, each.error))
            limit = None if each.upper_limit is None else np.where(dropped, np.nan, each.upper_limit)
            set_aside = {**each.set_aside, **({"impossible": count} if count else {})}
            each = replace(each, value=value, error=error, upper_limit=limit, set_aside=set_aside)
        result.append(each)
    if affected.any():
        first = affected.argmax()
        name = as_text(columns.column(columns.id))[first] if columns.id else f"row {columns.table.index[first] + 1}"
        columns.notes.append(
            f"Rows with values that cannot be ratios, and may be absolute abundances, such as {name}: "
            f"{affected.sum():,}. Those values were taken as missing."
        )
    return result
