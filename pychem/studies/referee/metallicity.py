"""Whether the groups of a division are only steps in metallicity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pychem.catalog import Catalog
from pychem.studies.referee.agreement import codes, variance_between
from pychem.studies.referee.quantities import tamed

#: Groups follow metallicity if sorting by it reproduces them with this Cohen's kappa. Many narrow steps trade stars
#: with their neighbours, so it is also enough that they hold this share of its variance.
AGREEMENT, VARIANCE = 0.6, 0.75
#: They are only steps in it if they hold less than this share of the ratios' variance at fixed [Fe/H].
OTHERWISE = 0.15
FEWEST_STARS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Steps:
    """How much of a division of stars is metallicity, and how much is anything else.

    Attributes
    ----------
    measure : str
        The metallicity that reproduces the groups best: "[Fe/H]" or "the mean [X/H]".
    placed : float
        The share of the stars that fall in their own group when it alone sorts them, into ranges of the same sizes.
    agreement : float
        That share above its chance level, from 0 to 1: Cohen's kappa.
    variance : float
        The share of its variance that lies between the groups.
    otherwise : float
        The share of the ratios' variance at fixed [Fe/H] that lies between the groups.
    by_ratio : pandas.Series
        That share for each ratio, the greatest first.
    """

    measure: str
    placed: float
    agreement: float
    variance: float
    otherwise: float
    by_ratio: pd.Series

    @property
    def follows_metallicity(self) -> bool:
        """Whether the groups are roughly ranges of metallicity."""
        return self.agreement >= AGREEMENT or self.variance >= VARIANCE

    @property
    def only_metallicity(self) -> bool:
        """Whether the groups are ranges of metallicity, with hardly any difference where they overlap."""
        return self.follows_metallicity and self.otherwise < OTHERWISE

    def __repr__(self) -> str:
        return f"Steps({self.measure} places {self.placed:.0%}, only_metallicity={self.only_metallicity})"


def metallicity_steps(groups: np.ndarray, stars: Catalog, labels: Sequence[str]) -> Steps | None:
    """None for a single group, or where fewer than ten stars have a metallicity."""
    measures = {
        name: values
        for name, values in _metallicities(stars, labels).items()
        if np.isfinite(values).sum() >= FEWEST_STARS and len(np.unique(groups[np.isfinite(values)])) > 1
    }
    if not measures:
        return None
    sortings = {name: _sorted_by(values, groups) for name, values in measures.items()}
    best, metallicity = max(sortings, key=lambda name: sortings[name][1]), next(iter(measures.values()))
    ratios = stars.abundances(over_iron(stars, labels)).to_pandas()
    scatter = np.array([_scatter(ratios[name].to_numpy(), metallicity, groups) for name in ratios]).reshape(-1, 2)
    # Each ratio counts by its scatter in dex, as it does in a Euclidean distance.
    between = [max(1 - after / before, 0) if before > 1e-12 else 0 for before, after in (scatter.sum(axis=0), *scatter)]
    by_ratio = pd.Series(between[1:], ratios.columns, float).sort_values(ascending=False)
    return Steps(best, *sortings[best], float(between[0]), by_ratio)


def over_iron(stars: Catalog, labels: Sequence[str]) -> list[str]:
    """The labels with each [X/H] as [X/Fe], and without [Fe/H] itself. Without iron, the labels as they are."""
    if not stars.iron:
        return list(labels)
    others = (label for label in labels if not label.startswith("[Fe") or not label.endswith("/H]"))
    return list(dict.fromkeys(stars.label(label.replace("/H]", "/Fe]")) for label in others))


def _metallicities(stars: Catalog, labels: Sequence[str]) -> dict[str, np.ndarray]:
    """Among a disc's stars [Fe/H] levels off, or is lost in its errors, while the other elements still rise."""
    found = {"[Fe/H]": stars.iron.value} if stars.iron else {}
    wanted = [label.replace("/Fe]", "/H]") for label in labels]
    over_hydrogen = [label for label in stars.labels("H") if label in wanted and label.endswith("/H]")]
    if len(over_hydrogen) > 1 or (over_hydrogen and not found):
        table = stars.abundances(over_hydrogen, "H").to_pandas()
        found["the mean [X/H]"] = (table - table.median()).mean(axis=1).to_numpy()
    return found


def _sorted_by(values: np.ndarray, groups: np.ndarray) -> tuple[float, float, float]:
    """``placed``, ``agreement`` and ``variance`` of `Steps`."""
    values, group = values[np.isfinite(values)], codes(groups[np.isfinite(values)])
    sizes, order = np.bincount(group), pd.Series(values).groupby(group).median().to_numpy().argsort()
    # Ties are broken without regard to the order of the rows, which often follows the groups.
    rank = np.lexsort((np.random.default_rng(0).random(len(values)), values))
    placed, chance = (group[rank] == np.repeat(order, sizes[order])).mean(), ((sizes / len(group)) ** 2).sum()
    return float(placed), float((placed - chance) / (1 - chance)), max(variance_between(group, values), 0.0)


def _scatter(values: np.ndarray, metallicity: np.ndarray, group: np.ndarray) -> tuple[float, float]:
    """The variance about a broken line in metallicity, without and with an offset for each group."""
    known = np.isfinite(values + metallicity)
    if known.sum() < FEWEST_STARS:
        return 0.0, 0.0
    values, metallicity, group = tamed(values[known]), metallicity[known], group[known]
    knots = np.quantile(metallicity, np.linspace(0, 1, int(np.clip(len(values) // 12, 2, 8)), endpoint=False))
    line = np.column_stack([np.ones(len(values)), (metallicity[:, np.newaxis] - knots).clip(0)])
    # Subtracting each group's means fits the offsets, without a column for each group.
    group, table = codes(group), np.column_stack([values, line])
    means = np.column_stack([np.bincount(group, column) for column in table.T]) / np.bincount(group)[:, np.newaxis]
    within, count = table - means[group], len(means)
    before = _variance_left(values, line, 0)
    return before, _variance_left(within[:, 0], within[:, 2:], count) if len(values) > count + len(knots) else before


def _variance_left(values: np.ndarray, design: np.ndarray, fitted_already: int) -> float:
    weights, _, rank, _ = np.linalg.lstsq(design, values, rcond=None)
    return float(((values - design @ weights) ** 2).sum() / max(len(values) - rank - fitted_already, 1))
