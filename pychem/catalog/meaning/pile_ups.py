"""Placeholders that pass for measurements, such as the 3.00 that a compilation puts where it has no value."""

import numpy as np

from pychem.catalog import cells

#: The fewest stars that make a pile, and the fewest distinct values that the others must show to judge it by.
FEWEST, VARIETY = 5, 10


def pile_ups(values: np.ndarray, is_metallicity: bool = False) -> list[float]:
    """Round values that many stars share exactly although they lie far from the others; or a spike at zero."""
    # In single precision a value is the same whichever way the file stored it.
    known = values[~np.isnan(values)].astype(np.float32)
    distinct, counts = np.unique(known, return_counts=True)
    shared = np.flatnonzero(counts >= FEWEST)
    shared = shared[_is_round(distinct[shared])]
    found: list[float] = []
    for k in shared[np.argsort(-counts[shared], kind="stable")[:30]]:
        value, count = distinct[k], counts[k]
        # A cluster's stars may all have been given its mean metallicity.
        if is_metallicity and -4.5 < value < 1:
            continue
        near = slice(*distinct.searchsorted(np.array([value - 0.2, value + 0.2], np.float32)))
        is_alone = count > 3 * (counts[near][np.abs(distinct[near] - value) < 0.105].sum() - count)
        # Where rounding is coarse beside the spread, the commonest value stands out without being a placeholder.
        commonest = np.delete(counts, k).max(initial=0) if value == 0 else count
        stands_out = count >= 2 * FEWEST and 3 * commonest < count
        if not (is_alone or stands_out):
            continue
        others = known[~np.isin(known, [*np.array(found, np.float32), value])]
        if len(np.unique(others[:1000])) < VARIETY:
            continue
        centre = cells.typical(others)
        is_far = abs(value - centre) > max(0.5, 6 * cells.typical(np.abs(others - centre)))
        if (is_far and is_alone) or (stands_out and commonest <= max(3, len(others) / 10) and _is_resolved(others)):
            found.append(round(float(value), 2) + 0.0)
            counts[k] = 0
    return found


def _is_round(values: np.ndarray) -> np.ndarray:
    return values == np.round(values.astype(float), 2).astype(np.float32)


def _is_resolved(values: np.ndarray) -> bool:
    """Stars quoted to one decimal show as peaks at 0.1 and 0.2 too, but only if the spread reaches that far."""
    return bool((np.abs(values) > 0.07).mean() > 0.5 or _is_round(values).mean() < 0.5)
