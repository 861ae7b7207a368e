"""All the checks of one division of stars, together."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pychem.catalog import Catalog
from pychem.core.checks import Seed
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.studies.referee import origins, systematics
from pychem.studies.referee.agreement import adjusted_rand
from pychem.studies.referee.detrending import Trends
from pychem.studies.referee.quantities import suspects


@dataclass(frozen=True, eq=False, repr=False)
class Review(Tabular):
    """The answers to a referee's questions about one division of stars.

    Attributes
    ----------
    groups : numpy.ndarray
        Each star's group.
    recovery : Recovery or None
        The scores against known origins, if there are any.
    lost_origins : tuple of str
        The catalogue's notes on origins that the cuts have emptied.
    systematics : list of Systematic
        One for each of Teff, log g, S/N and source that the table has. With a single group there is none.
    trends : Trends or None
        The trends that were removed, if any.
    before : Review or None
        The same review of the groups found without removing the trends.
    """

    groups: np.ndarray
    recovery: origins.Recovery | None
    lost_origins: tuple[str, ...]
    systematics: list[systematics.Systematic]
    trends: Trends | None
    before: "Review | None"

    @property
    def agreement_with_before(self) -> float | None:
        """The adjusted Rand index between the groups found with the trends and without them."""
        return adjusted_rand(self.groups, self.before.groups) if self.before else None

    def to_pandas(self) -> pd.DataFrame:
        """A row for each quantity that was checked."""
        columns = ["name", "stars", "variance", "follows", "explains"]
        return pd.DataFrame([[getattr(each, name) for name in columns] for each in self.systematics], columns=columns)

    def __repr__(self) -> str:
        culprits = ", ".join(each.name for each in self.systematics if each.explains) or "nothing checked"
        return f"Review({len(np.unique(self.groups))} groups, explained by {culprits})"


def review(
    groups: ArrayLike,
    stars: Catalog,
    *,
    origin: str | None = None,
    trends: Trends | None = None,
    groups_before: ArrayLike | None = None,
    more_scores: Mapping[str, origins.Scorer] | None = None,
    rng: Seed = None,
) -> Review:
    """Check groups of stars against known origins, and against Teff, log g, S/N and source.

    Parameters
    ----------
    groups : array_like of int
        Each star's group or branch.
    stars : Catalog
        The stars, in the same order.
    origin : str, optional
        The column of known origins, which every star must have: see ``with_origins``.
    trends : Trends, optional
        What ``detrend`` removed before the groups were found.
    groups_before : array_like of int, optional
        The groups that the same method finds in ``trends.before``.
    more_scores : mapping, optional
        By name, further scores: each a pair of functions of the origins' codes, one for this division and one, or
        None, for its counterpart from [Fe/H] alone.
    rng : int, numpy.random.Generator or None
        The seed of the shuffles.

    Returns
    -------
    Review
        The scores beside their chance levels, and each quantity's hold on the groups.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from pychem import catalog
    >>> teff = np.linspace(4500, 6000, 100)
    >>> stars = catalog.read(pd.DataFrame({"teff": teff, "fe_h": np.cos(teff)}))
    >>> review(1 + (teff > 5000), stars, rng=1)
    Review(2 groups, explained by Teff)
    """
    groups, generator = np.asarray(groups), np.random.default_rng(rng)
    if groups.shape != (len(stars),):
        raise InputError(f"groups must have one value for each of the {len(stars):,} stars, not {groups.size:,}.")
    if len(origins.with_origins(stars, origin)) < len(stars):
        raise InputError(f"Some stars have no {origin}. Cut them first, with with_origins.")
    before = None
    if trends and groups_before is not None:
        before = review(groups_before, trends.before, origin=origin, rng=generator)
    return Review(
        groups,
        origins.recovery(groups, stars, origin, more_scores or {}, generator) if origin else None,
        tuple(note for note in stars.notes if origins.LOST in note),
        systematics.check(groups, suspects(stars), stars.iron.value if stars.iron else None, generator),
        trends,
        before,
    )
