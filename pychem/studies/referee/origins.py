"""Scoring a division of stars against their known origins."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from pychem import phylo
from pychem.catalog import Catalog
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.studies.referee.agreement import adjusted_rand, codes, quantile_bins, shuffles
from pychem.studies.referee.quantities import missing

#: A column with more distinct values than this holds names or measurements, and not origins.
MOST_ORIGINS = 200
#: The words of every note on an emptied origin, the catalogue's own included.
LOST = "removed every star of"
RAND, PURITY = "adjusted Rand index", "purity"

#: A score as a function of the origins' codes: of the division, and of its counterpart from [Fe/H] alone.
Scorer = tuple[Callable[[np.ndarray], float], Callable[[np.ndarray], float] | None]


class Score(NamedTuple):
    value: float
    #: The mean and the 95th percentile with shuffled origins.
    chance: float
    chance_95: float
    #: None where the table has no [Fe/H].
    iron_alone: float | None


@dataclass(frozen=True, eq=False, repr=False)
class Recovery(Tabular):
    """How well a division of stars recovers their known origins.

    Attributes
    ----------
    column : str
        The column that holds the origins.
    counts : pandas.DataFrame
        The number of stars by group (rows) and origin (columns).
    scores : dict
        By name, each score's ``value``, its mean ``chance`` and 95th percentile ``chance_95`` with shuffled origins,
        and ``iron_alone``, the score of as many ranges of [Fe/H].
    """

    column: str
    counts: pd.DataFrame
    scores: dict[str, Score]

    def to_pandas(self) -> pd.DataFrame:
        """A row for each score."""
        return pd.DataFrame(list(self.scores.values()), list(self.scores), Score._fields)

    def __repr__(self) -> str:
        score = f"{RAND} {self.scores[RAND].value:.2f}" if self.scores else "one origin only"
        return f"Recovery({self.column!r}, {score})"


def with_origins(stars: Catalog, origin: str | None) -> Catalog:
    """Cut the stars whose origin is not known.

    Parameters
    ----------
    stars : Catalog
        The stars.
    origin : str or None
        The column of known origins. With None, every star stays.

    Returns
    -------
    Catalog
        The stars that have an origin, with the cut counted.
    """
    if not origin:
        return stars
    unknown = missing(stars[origin])
    if unknown.all():
        raise InputError(f"No star of {stars.source} has a value in the column {origin}.")
    if (count := len(pd.unique(stars[origin][~unknown]))) > min(MOST_ORIGINS, max(0.8 * (~unknown).sum(), 2)):
        raise InputError(
            f"The column {origin} has {count:,} different values for {(~unknown).sum():,} stars. Origins are labels "
            f"that several stars share, such as a galaxy's name; up to {MOST_ORIGINS} are taken."
        )
    return stars.where(~unknown, f"having no {origin}") if unknown.any() else stars


def noting_lost_origins(given: Catalog, kept: Catalog, origin: str | None) -> Catalog:
    """Note every known origin of which the cuts have left no star.

    Parameters
    ----------
    given : Catalog
        The stars before the cuts.
    kept : Catalog
        The stars after them.
    origin : str or None
        The column of known origins. With None, nothing is noted.

    Returns
    -------
    Catalog
        ``kept``, with a note for the origins that it has lost.
    """
    # A catalogue notes by itself the loss of a source, or of an origin in a column that it has recognised.
    watched = (given.properties[name] for name in ("source", "origin") if name in given.properties)
    if not origin or any(np.array_equal(each, given[origin]) for each in watched):
        return kept
    sizes = pd.Series(given[origin][~missing(given[origin])]).value_counts()
    lost = sizes[~sizes.index.isin(kept[origin])]
    if not len(lost):
        return kept
    named = ", ".join(f"{name} ({size:,} stars)" for name, size in lost.items())
    return kept.noting(f"The cuts {LOST} {named}.")


def recovery(
    groups: np.ndarray, stars: Catalog, origin: str, more: Mapping[str, Scorer], rng: np.random.Generator
) -> Recovery:
    """With a single origin there is nothing to recover, and so no score."""
    counts, known = pd.crosstab(groups, stars[origin]), codes(stars[origin])
    if counts.shape[1] < 2:
        return Recovery(origin, counts, {})
    ranges = iron_ranges(stars["[Fe/H]"], len(counts)) if "[Fe/H]" in stars else None
    scorers: dict[str, Scorer] = {
        RAND: (
            lambda each: adjusted_rand(groups, each),
            None if ranges is None else lambda o: adjusted_rand(ranges, o),
        ),
        PURITY: (lambda each: _purity(groups, each), None if ranges is None else lambda o: _purity(ranges, o)),
        **more,
    }
    cost = counts.shape[1] ** 2 / 4 if more else 1  # A search for the best cut grows with the origins.
    by_chance = np.array([[score(each) for score, _ in scorers.values()] for each in shuffles(known, rng, cost)])
    scores = {
        name: Score(score(known), float(chance.mean()), float(np.quantile(chance, 0.95)), iron(known) if iron else None)
        for (name, (score, iron)), chance in zip(scorers.items(), by_chance.T, strict=True)
    }
    return Recovery(origin, counts, scores)


def iron_ranges(iron: np.ndarray, k: int) -> np.ndarray:
    """The k ranges of [Fe/H] with the least sum of squares within them. A star without [Fe/H] gets the median.

    This is k-means in one dimension, solved exactly by dynamic programming over up to 500 possible boundaries.
    """
    iron = np.where(np.isnan(iron), np.nanmedian(iron), iron)
    bins = quantile_bins(iron, min(len(iron), 500))
    count, total = (np.append(0, np.bincount(bins, weights).cumsum()) for weights in (None, iron))
    # By (end, start): the sum of squares that the mean of those bins accounts for.
    size = count[:, np.newaxis] - count
    gain = np.where(size > 0, (total[:, np.newaxis] - total) ** 2 / np.maximum(size, 1), -np.inf)
    best, starts = gain[:, 0], []
    for _ in range(min(k, len(count) - 1) - 1):
        starts.append((gain + best).argmax(axis=1))
        best = (gain + best).max(axis=1)
    boundaries = [len(count) - 1]
    for start in reversed(starts):
        boundaries.append(start[boundaries[-1]])
    return np.searchsorted(boundaries[::-1], bins, "right")


def _purity(groups: np.ndarray, origins: np.ndarray) -> float:
    return float(phylo.purity(groups, origins))
