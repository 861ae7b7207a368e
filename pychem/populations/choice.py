"""The finest groups that both repeat under the errors and are separated by valleys in density."""

from concurrent.futures import Executor
from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pychem.core.checks import Seed, count
from pychem.core.errors import InputError
from pychem.populations import valley
from pychem.populations.hierarchy import Hierarchy
from pychem.populations.mixture import refined_groups
from pychem.populations.redraws import MIXTURE_REDRAWS, number_of_redraws, redrawn_mixtures
from pychem.populations.stability import FINEST, Evidence, Stability
from pychem.stats.libraries import one_thread

Method = Literal["ward", "mixture"]

MOST_GROUPS = 100


def find_groups(
    hierarchy: Hierarchy,
    k: int | None = None,
    *,
    method: Method = "ward",
    order_by: ArrayLike | None = None,
    redraws: int | None = None,
    rng: Seed = None,
    executor: Executor | None = None,
) -> Stability:
    """Find the finest groups that both repeat under the errors and are separated by valleys in density.

    Ward's merging is carried on from a cut into 30, but never across a valley. A group that then fails to repeat joins
    its nearest neighbour. If Ward's own cut into as many groups passes both tests, that is taken. If no valley is
    left, the stars are one group.

    Parameters
    ----------
    hierarchy : Hierarchy
        The result of ``ward``.
    k : int, optional
        Take this many groups, up to 100, whether or not they hold.
    method : {"ward", "mixture"}
        "mixture" keeps the number of groups, and refines them with a mixture of Student-t distributions that share one
        covariance. It does better on long sequences that lie side by side.
    order_by : array_like, optional
        A value, such as age, for each star that ``ward`` was given. Group 1 has the highest mean of it. By default
        group 1 has the most stars.
    redraws : int, optional
        How often to redraw the stars, as in ``stability``. A mixture is redrawn 20 times by default.
    rng : int or numpy.random.Generator, optional
        The seed.
    executor : concurrent.futures.Executor, optional
        Where to run the redraws. By default they use this computer's cores.

    Returns
    -------
    Stability
        The groups of the clustered stars, ``hierarchy.stars``, with the evidence for each.

    Examples
    --------
    >>> import numpy as np
    >>> from pychem import catalog, populations
    >>> iron, magnesium = np.random.default_rng(0).normal(0, 0.05, (2, 300))
    >>> magnesium[:100] += 0.4
    >>> stars = catalog.read({"[Fe/H]": iron - magnesium, "[Mg/Fe]": magnesium})
    >>> populations.find_groups(populations.ward(stars), redraws=20, rng=0).to_pandas()["stars"].tolist()
    [200, 100]
    """
    k = checked_request(k, method, len(hierarchy.stars))
    with one_thread("blas"):
        return chosen_groups(Evidence(hierarchy, k or 1, redraws, rng, executor), k, method, order_by)


def checked_request(k: int | None, method: str, n_stars: int) -> int | None:
    if method not in get_args(Method):
        raise InputError(f'The method must be "ward" or "mixture", not {method!r}.')
    return None if k is None else count("k", k, 1, min(n_stars, MOST_GROUPS))


def chosen_groups(evidence: Evidence, k: int | None, method: Method, order_by: ArrayLike | None) -> Stability:
    hierarchy, partitions = evidence.hierarchy, None
    groups = hierarchy.numbered(partition(evidence, k, method), order_by)
    if method == "mixture" and groups.max() > 1:
        redraws = number_of_redraws(evidence.redraws_asked, len(groups), MIXTURE_REDRAWS)
        partitions = redrawn_mixtures(hierarchy, groups.max(), redraws, evidence.mixture_rng, evidence.executor)
    return evidence.weigh(groups, partitions)


def partition(evidence: Evidence, k: int | None, method: Method) -> np.ndarray:
    """Each star's group, from 1 but in no order."""
    hierarchy, found = evidence.hierarchy, evidence.hierarchy.abundances
    groups = hierarchy.tree.cutree(k) if k else _finest_that_hold(evidence)
    if method == "ward" or groups.max() == 1:
        return groups
    return 1 + refined_groups(found.values, found.labels, groups.max(), evidence.mixture_rng, hierarchy.backend)


def _finest_that_hold(evidence: Evidence) -> np.ndarray:
    """A chance valley between small branches can divert the merging, so Ward's own cut is preferred where it holds."""
    merged = _merged_within_valleys(evidence)
    cut = evidence.hierarchy.tree.cutree(max(2, merged.max()))
    return cut if (evidence.valley_p(cut) <= valley.LEVEL).all() and evidence.weigh(cut).stable.all() else merged


def _merged_within_valleys(evidence: Evidence) -> np.ndarray:
    groups = evidence.hierarchy.tree.cutree(min(FINEST, len(evidence.hierarchy.stars)))
    while groups.max() > 1:
        pairs = _pairs_by_cost(evidence.valleys.points, groups)
        touching = (pair for pair in pairs if evidence.valleys.p_value(*(groups == pair[:, np.newaxis])) > valley.LEVEL)
        pair = next(touching, None)
        if pair is None:
            held = evidence.weigh(groups)
            if held.repeats.all():
                break
            pair = pairs[(pairs == held.jaccard.argmin() + 1).any(axis=1).argmax()]
        groups = np.where(groups == pair[1], pair[0], groups - (groups > pair[1]))
    return groups


def _pairs_by_cost(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Every pair of groups, the lower number first, by how much their merging would add to the sum of squares."""
    centres, sizes = pd.DataFrame(points, copy=False).groupby(groups).mean().to_numpy(), np.bincount(groups)[1:]
    first, second = np.triu_indices(len(sizes), 1)
    cost = ((centres[first] - centres[second]) ** 2).sum(axis=1) / (1 / sizes[first] + 1 / sizes[second])
    return np.column_stack([first, second])[cost.argsort()] + 1
