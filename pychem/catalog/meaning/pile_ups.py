"""Placeholders that pass for measurements, such as the 3.00 that a compilation puts where it has no value."""

import numpy as np

from pychem.catalog import cells

#: The fewest stars that make a pile, and the fewest distinct values that the others must show to judge it by.
FEWEST, VARIETY = 5, 10


def pile_ups(values: np.ndarray, is_metallicity: bool = False) -> list[float]:
    """Round values that many stars share exactly although they lie far from the others; or a spike at zero."""
    # In single precision a value is the same whichever way the file stored it.
    known = values[~np.isnan(values)].astype(np.float32)
    candidates, counts = np.unique(
        known[known == np.round(known.astype(float), 2).astype(np.float32)], return_counts=True
    )
    found: list[float] = []
    for k in np.argsort(-counts, kind="stable")[:30]:
        value, count = candidates[k], counts[k]
        if count < FEWEST:
            break
        others = known[~np.isin(known, [*np.array(found, np.float32), value])]
        # A cluster's stars may all have been given its mean metallicity.
        if len(np.unique(others[:1000])) < VARIETY or (is_metallicity and -4.5 < value < 1):
            continue
        centre = cells.typical(others)
        is_far = abs(value - centre) > max(0.5, 6 * cells.typical(np.abs(others - centre)))
        is_alone = count > 3 * (np.abs(others - value) < 0.105).sum()
        if (is_far and is_alone) or (value == 0 and _is_spike(count, others)):
            found.append(round(float(value), 2) + 0.0)
    return found


def _is_spike(count: int, others: np.ndarray) -> bool:
    """Where rounding is coarse beside the spread, the commonest value stands out without being a placeholder."""
    # Stars quoted to one decimal show as peaks at 0.1 and 0.2 too, but only if the spread reaches that far.
    is_resolved = (np.abs(others) > 0.07).mean() > 0.5 or (
        others != np.round(others.astype(float), 2).astype(np.float32)
    ).mean() > 0.5
    commonest = np.unique(others, return_counts=True)[1].max()
    stands_out = count >= 2 * FEWEST and 3 * commonest < count and commonest <= max(3, len(others) / 10)
    return bool(is_resolved and stands_out)
