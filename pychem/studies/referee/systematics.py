"""Whether a division of stars merely follows their atmospheres, the quality of their spectra, or their source.

There are two signs of it, since each misses what the other finds. Many groups that together span the range of Teff hold
much of its variance between them, though Teff predicts none of them well. One small group of the coolest stars holds
little of the variance, though Teff predicts its membership.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pychem.studies.referee.agreement import codes, predicted_shares, ranges_of, shuffles, variance_between
from pychem.studies.referee.quantities import missing, tamed

#: The share of variance from which a quantity is named. Two equal populations that differ in it by one standard
#: deviation give 0.2, and by two, 0.5.
FOLLOWS = 0.3
#: With a smaller share than this at fixed [Fe/H], the quantity only stands in for the metallicity.
BEYOND_IRON = 0.15
SMALLEST_GROUP = 5


@dataclass(frozen=True, eq=False, repr=False)
class Systematic:
    """How closely the groups follow one quantity that should have nothing to do with where a star was born.

    Attributes
    ----------
    name : str
        The quantity, such as "Teff".
    stars : int
        How many stars have it.
    variance : float
        The share of its variance that lies between the groups, from 0 to 1. For labels, such as the source, this is
        Goodman and Kruskal's tau. It is adjusted for the number of groups.
    membership : pandas.Series
        For each group of five stars or more, the share of the variance of its membership that the quantity predicts.
    follows : bool
        Whether any of those shares is 0.3 or more, and beyond what shuffled values reach.
    explains_all : bool
        Whether ``variance`` is, and the quantity does not merely stand in for [Fe/H].
    explained : tuple of int
        The groups whose ``membership`` is, on the same condition.
    """

    name: str
    stars: int
    variance: float
    membership: pd.Series
    follows: bool
    explains_all: bool
    explained: tuple[int, ...]

    @property
    def explains(self) -> bool:
        """Whether it explains the division as a whole, or any one group."""
        return self.explains_all or bool(self.explained)

    def __repr__(self) -> str:
        return (
            f"Systematic({self.name!r}, {self.variance:.0%} of its variance between groups, explains={self.explains})"
        )


def check(
    groups: np.ndarray, quantities: Mapping[str, np.ndarray], iron: np.ndarray | None, rng: np.random.Generator
) -> list[Systematic]:
    """Each quantity that varies, among stars of two groups or more."""
    found = []
    for name, values in quantities.items():
        known = ~missing(values)
        if len(np.unique(groups[known])) > 1 and len(pd.unique(values[known])) > 1:
            found.append(_check(name, groups[known], values[known], None if iron is None else iron[known], rng))
    return found


def _check(
    name: str, groups: np.ndarray, values: np.ndarray, iron: np.ndarray | None, rng: np.random.Generator
) -> Systematic:
    numbers, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    judged = np.minimum(sizes, len(group) - sizes) >= SMALLEST_GROUP
    is_measured = values.dtype.kind == "f"
    values = tamed(values) if is_measured else codes(values)
    levels = ranges_of(values) if is_measured else values

    def shares(of: np.ndarray, values: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """The whole division's share, and then each judged group's."""
        return np.append(variance_between(of, values), predicted_shares(of, levels)[judged])

    found = shares(group, values, levels)
    if (follows := found >= FOLLOWS).any():
        # The greatest share of each shuffle, so that many small groups do not make a find of chance.
        follows &= found > np.quantile([shares(each, values, levels).max() for each in shuffles(group, rng)], 0.995)
    explains = follows
    if is_measured and iron is not None and follows.any():
        rest = _at_fixed_iron(values, iron)
        explains = follows & (shares(group, rest, ranges_of(rest)) >= BEYOND_IRON)
    membership, explained = pd.Series(found[1:].clip(0), numbers[judged]), numbers[judged][explains[1:]].tolist()
    variance = max(float(found[0]), 0.0)
    return Systematic(name, len(group), variance, membership, bool(follows.any()), bool(explains[0]), tuple(explained))


def _at_fixed_iron(values: np.ndarray, iron: np.ndarray) -> np.ndarray:
    """What a parabola in [Fe/H] leaves of the values."""
    design = np.vander(np.nan_to_num(iron - pd.Series(iron).median()), 3)
    return values - design @ np.linalg.lstsq(design, values, rcond=None)[0]
