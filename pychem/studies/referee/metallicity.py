"""Whether the groups of a division are only steps in metallicity."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pychem.catalog import Catalog
from pychem.studies.referee.agreement import codes, predicted_shares, ranges_of

#: Steps are groups of which [Fe/H] predicts at least this share of the membership,
BY_IRON = 0.6
#: and which account for less than this share of the scatter of the other ratios at fixed [Fe/H].
AT_FIXED_IRON = 0.15


@dataclass(frozen=True, eq=False, repr=False)
class Steps:
    """How much of a division of stars is metallicity, and how much is anything else.

    Attributes
    ----------
    by_iron : float
        The share of the variance of the groups' membership that [Fe/H] alone predicts.
    at_fixed_iron : float
        The share of the other ratios' variance at fixed [Fe/H] that lies between the groups.
    by_ratio : pandas.Series
        That share for each ratio, the greatest first.
    """

    by_iron: float
    at_fixed_iron: float
    by_ratio: pd.Series

    @property
    def only_metallicity(self) -> bool:
        """Whether the groups are ranges of [Fe/H], with hardly any difference where they overlap."""
        return self.by_iron >= BY_IRON and self.at_fixed_iron < AT_FIXED_IRON

    def __repr__(self) -> str:
        return f"Steps([Fe/H] predicts {self.by_iron:.0%}, only_metallicity={self.only_metallicity})"


def metallicity_steps(groups: np.ndarray, stars: Catalog, labels: Iterable[str]) -> Steps | None:
    """None for a single group, or where fewer than ten stars have [Fe/H]."""
    if not stars.iron or (known := np.isfinite(stars.iron.value)).sum() < 10 or len(np.unique(groups[known])) < 2:
        return None
    iron, group = stars.iron.value[known], codes(groups[known])
    sizes = np.bincount(group)
    by_iron = np.average(predicted_shares(group, ranges_of(iron)), weights=sizes * (len(group) - sizes))
    ratios = stars.abundances(over_iron(stars, labels)).to_pandas()[known]
    scatter = np.array([_scatter(ratios[name].to_numpy(), iron, group) for name in ratios]).reshape(-1, 2)
    # Each ratio counts by its scatter in dex, as it does in a Euclidean distance.
    shares = [1 - after / before if before > 1e-12 else 0 for before, after in (scatter.sum(axis=0), *scatter)]
    by_ratio = pd.Series(shares[1:], ratios.columns, float).clip(0).sort_values(ascending=False)
    return Steps(max(float(by_iron), 0.0), max(float(shares[0]), 0.0), by_ratio)


def over_iron(stars: Catalog, labels: Iterable[str]) -> list[str]:
    """The labels with each [X/H] as [X/Fe], and without [Fe/H] itself."""
    ratios = (stars.label(label.replace("/H]", "/Fe]")) if not label.startswith("[Fe") else "" for label in labels)
    return [label for label in dict.fromkeys(ratios) if label]


def _scatter(values: np.ndarray, iron: np.ndarray, group: np.ndarray) -> tuple[float, float]:
    """The variance about a broken line in [Fe/H], without and with an offset for each group."""
    known = np.isfinite(values)
    if known.sum() < 10:
        return 0.0, 0.0
    values, iron, group = values[known], iron[known], group[known]
    knots = np.quantile(iron, np.linspace(0, 1, int(np.clip(len(iron) // 12, 2, 8)), endpoint=False))
    line = np.column_stack([np.ones(len(iron)), (iron[:, np.newaxis] - knots).clip(0)])
    # Subtracting each group's means fits the offsets, without a column for each group.
    centred = (table := pd.DataFrame(np.column_stack([values, line]))) - table.groupby(group).transform("mean")
    within, count = centred.to_numpy(), len(np.unique(group))
    before = _variance_left(values, line, 0)
    return before, _variance_left(within[:, 0], within[:, 2:], count) if len(values) > count + len(knots) else before


def _variance_left(values: np.ndarray, design: np.ndarray, fitted_already: int) -> float:
    weights, _, rank, _ = np.linalg.lstsq(design, values, rcond=None)
    return float(((values - design @ weights) ** 2).sum() / max(len(values) - rank - fitted_already, 1))
