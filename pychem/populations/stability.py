"""Whether groups repeat when the stars are redrawn, and whether a valley in density separates them."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pychem.core.checks import Seed
from pychem.core.results import Tabular
from pychem.populations import valley
from pychem.populations.hierarchy import Hierarchy
from pychem.populations.redraws import TreeTop, agreement, number_of_redraws, redrawn_trees
from pychem.stats.libraries import one_thread

#: The mean Jaccard index from which a group counts as repeating (Hennig 2007).
REPEATS = 0.75
#: The search for groups starts from a cut into this many.
FINEST = 30
#: A group is tested for a valley against this many of its nearest neighbours.
NEIGHBOURS = 5


@dataclass(frozen=True, eq=False, repr=False)
class Stability(Tabular):
    """Groups of stars, and the evidence for each.

    Attributes
    ----------
    groups : numpy.ndarray of int
        The group of each clustered star, from 1.
    probability : numpy.ndarray
        For each clustered star, the share of the redraws that keep it in its group.
    jaccard : numpy.ndarray
        For each group, its mean Jaccard index with its counterpart in a redraw.
    valley_p : numpy.ndarray
        For each group, the p-value of a valley in density toward the first neighbouring group that it is not
        separated from or, if there is none, the largest over its neighbours. NaN for a single group.
    method : {"errors", "stars"}
        Whether the abundances were redrawn within their errors or, lacking those, the stars were resampled.
    redraws : int
        How many times.

    Examples
    --------
    >>> from pychem import populations
    >>> from pychem.studies.populations import mock_disc
    >>> found = populations.find_groups(populations.ward(mock_disc(400, rng=1)), k=2, redraws=20, rng=1)
    >>> found.to_pandas().columns.tolist()
    ['group', 'stars', 'stability', 'valley_p', 'repeats', 'separated', 'stable']
    """

    groups: np.ndarray
    probability: np.ndarray
    jaccard: np.ndarray
    valley_p: np.ndarray
    method: Literal["errors", "stars"]
    redraws: int

    @property
    def k(self) -> int:
        """The number of groups."""
        return len(self.jaccard)

    @property
    def repeats(self) -> np.ndarray:
        """For each group, whether its mean Jaccard index is 0.75 or more."""
        return self.jaccard >= REPEATS

    @property
    def separated(self) -> np.ndarray:
        """For each group, whether a valley parts it from its neighbours, at the 5% level."""
        return self.valley_p <= valley.LEVEL

    @property
    def stable(self) -> np.ndarray:
        """For each group, whether it holds: it both repeats and is separated."""
        return self.repeats & self.separated

    def to_pandas(self) -> pd.DataFrame:
        """A row for each group."""
        columns = {"group": np.arange(self.k) + 1, "stars": np.bincount(self.groups)[1:], "stability": self.jaccard}
        return pd.DataFrame(
            columns | {name: getattr(self, name) for name in ("valley_p", "repeats", "separated", "stable")}
        )

    def __repr__(self) -> str:
        if self.k == 1:
            return f"Stability(one group of {len(self.groups):,} stars)"
        return f"Stability({self.stable.sum()} of {self.k} groups hold in {self.redraws} redraws of the {self.method})"


def stability(
    hierarchy: Hierarchy,
    *cuts: ArrayLike,
    redraws: int | None = None,
    rng: Seed = None,
    executor: Executor | None = None,
) -> list[Stability]:
    """Test which groups of some cuts repeat under the errors, and which are separated by a valley in density.

    Parameters
    ----------
    hierarchy : Hierarchy
        The tree that was cut.
    *cuts : array_like of int
        Results of ``hierarchy.cut``. All are tested on the same redraws.
    redraws : int, optional
        How often to redraw the stars within their errors, or to resample them if they have none. At most 10,000.
        By default 200, falling to 20 for large samples.
    rng : int or numpy.random.Generator, optional
        The seed.
    executor : concurrent.futures.Executor, optional
        Where to run the redraws. By default they use this computer's cores.

    Returns
    -------
    list of Stability
        One for each cut.

    References
    ----------
    Hennig (2007), Computational Statistics & Data Analysis, 52, 258.

    Examples
    --------
    >>> from pychem import populations
    >>> from pychem.studies.populations import mock_disc
    >>> hierarchy = populations.ward(mock_disc(400, rng=1))
    >>> two, ten = populations.stability(hierarchy, hierarchy.cut(2), hierarchy.cut(10), redraws=20, rng=1)
    >>> bool(two.jaccard.mean() > ten.jaccard.mean())
    True
    """
    groupings = [hierarchy.of_clustered(cut) for cut in cuts]
    evidence = Evidence(hierarchy, max((each.max() for each in groupings), default=1), redraws, rng, executor)
    with one_thread("blas"):
        return [evidence.weigh(each) for each in groupings]


class Evidence:
    """The redraws and the valleys of one hierarchy, which serve any groups up to ``most``. Each is computed once."""

    def __init__(
        self, hierarchy: Hierarchy, most: int, redraws: int | None, rng: Seed, executor: Executor | None
    ) -> None:
        self.hierarchy, self.executor, self.redraws_asked = hierarchy, executor, redraws
        self.redraws = number_of_redraws(redraws, len(hierarchy.stars))
        self.depth = min(max(most + 1, 2 * FINEST), hierarchy.subsample)
        valley_rng, self.tree_rng, self.mixture_rng = np.random.default_rng(rng).spawn(3)
        self.valleys = valley.Valleys(hierarchy.points, valley_rng)

    @cached_property
    def trees(self) -> list[TreeTop]:
        return redrawn_trees(self.hierarchy, self.depth, self.redraws, self.tree_rng, self.executor)

    def weigh(self, groups: np.ndarray, partitions: list[np.ndarray] | None = None) -> Stability:
        """For the clustered stars' groups, from 1, against the redrawn trees or else these redrawn ``partitions``."""
        method: Literal["errors", "stars"] = "errors" if self.hierarchy.abundances.has_errors else "stars"
        if groups.max() == 1:
            return Stability(groups, np.ones(len(groups)), np.ones(1), np.full(1, np.nan), method, self.redraws)
        offered = [[each] for each in partitions] if partitions else self._cuts_like(groups)
        probability, jaccard = agreement(groups - 1, offered)
        redraws = len(partitions or self.trees)
        return Stability(groups, probability, jaccard, self.valley_p(groups), method, redraws)

    def _cuts_like(self, groups: np.ndarray) -> Iterable[Iterable[np.ndarray]]:
        """Each redrawn tree, cut into as many groups and then one more: an outlier or a near tie may take a split.

        Groups that are no cut of the tree first show at some depth, which varies by redraw. They get twice that.
        """
        k, tree = int(groups.max()), self.hierarchy.tree
        changes = np.flatnonzero(np.diff(groups[tree.order - 1])) + 1
        needed = 2 + int(np.flatnonzero(np.isin(tree.spans[::-1, 1], changes)).max())
        depths = (k, k + 1) if needed == k else (2 * needed,)
        return (map(top.cut, depths) for top in self.trees)

    def valley_p(self, groups: np.ndarray) -> np.ndarray:
        """For each group, as ``Stability`` describes it."""
        sizes = np.bincount(groups)[1:]
        centres = pd.DataFrame(self.valleys.points, copy=False).groupby(groups).mean().to_numpy()
        p = np.full(len(sizes), np.nan)
        for group, centre in enumerate(centres):
            # A few outliers cannot be tested, which says nothing against the groups beside them.
            nearest = np.argsort(((centres - centre) ** 2).sum(axis=1))
            for other in nearest[(nearest != group) & (sizes[nearest] >= valley.FEWEST_STARS)][:NEIGHBOURS]:
                p[group] = np.fmax(p[group], self.valleys.p_value(groups == group + 1, groups == other + 1))
                if p[group] > valley.LEVEL:
                    break
        return np.nan_to_num(p, nan=1)
