"""How far two ways of sorting the same stars agree."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def codes(labels: ArrayLike) -> np.ndarray:
    """Each label's rank among the distinct ones, from 0."""
    return pd.factorize(np.asarray(labels), sort=True)[0]


def contingency(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """How many stars have each pair of codes."""
    shape = rows.max() + 1, columns.max() + 1
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


def adjusted_rand(first: ArrayLike, second: ArrayLike) -> float:
    """The adjusted Rand index (Hubert & Arabie 1985): 1 for the same division, and 0 on average by chance."""
    counts = contingency(codes(first), codes(second))
    together, in_rows, in_columns, in_all = (
        float((each * (each - 1.0)).sum()) for each in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    expected, greatest = in_rows * in_columns / max(in_all, 1), (in_rows + in_columns) / 2
    return 1.0 if greatest == expected else (together - expected) / (greatest - expected)


def shuffles(labels: np.ndarray, rng: np.random.Generator, cost: float = 1) -> Iterator[np.ndarray]:
    return (rng.permutation(labels) for _ in range(number_of_shuffles(len(labels), cost)))


def number_of_shuffles(n_stars: int, cost: float) -> int:
    """200; down to 20 for over 10,000 stars, or for fewer at a higher ``cost`` a star."""
    return int(np.clip(2_000_000 / max(cost, 1) / n_stars, 20, 200))


def quantile_bins(values: np.ndarray, count: int) -> np.ndarray:
    """Codes of up to ``count`` ranges that hold equally many stars. Equal values stay together."""
    return codes(np.quantile(values, np.arange(1, count) / count).searchsorted(values))


def predicted_shares(groups: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """For each group, the share of the variance of its membership (0 or 1) that the stars' levels predict.

    This is the adjusted R squared, so it is near 0 for unrelated levels, however many they are.
    """
    counts, n = contingency(groups, levels).astype(float), len(groups)
    sizes, in_level = counts.sum(axis=1), counts.sum(axis=0)
    left = (sizes - (counts**2 / in_level).sum(axis=1)) / max(n - len(in_level), 1)
    whole = sizes * (1 - sizes / n) / max(n - 1, 1)
    return 1 - np.divide(left, whole, out=np.ones(len(sizes)), where=(whole > 0) & (len(in_level) < n))


def ranges_of(values: np.ndarray) -> np.ndarray:
    """As many ranges as the sample can fill: about the square root of its size, from 3 to 30."""
    return quantile_bins(values, int(np.clip(np.sqrt(len(values)), 3, 30)))


def variance_between(group: np.ndarray, values: np.ndarray) -> float:
    """The adjusted R squared of the values, or of each label's presence, on the groups."""
    n, sizes = len(group), np.bincount(group)
    if values.dtype.kind != "f":
        count = np.bincount(values)
        return float(np.average(predicted_shares(values, group), weights=count * (n - count)))
    if n == len(sizes) or not values.var():
        return 0.0
    within = ((values - (np.bincount(group, values) / sizes)[group]) ** 2).sum() / (n - len(sizes))
    return float(1 - within / values.var(ddof=1))
