"""Clustering the stars again and again, redrawn within their errors, and matching the groups that come back."""

import functools
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import NamedTuple, TypeVar

import numpy as np

from pychem import stats
from pychem.catalog import Abundances
from pychem.core import progress
from pychem.core.checks import count
from pychem.core.memory import require_memory
from pychem.core.tasks import chunks, on_one_thread, results_of
from pychem.populations.hierarchy import Hierarchy
from pychem.populations.mixture import refined_groups

Outcome = TypeVar("Outcome")

MOST_REDRAWS = 10_000
#: A mixture takes some ten times as long as a tree.
MIXTURE_REDRAWS = 20
#: On fewer stars than this, threads fight over Python's lock, and two are slower than one.
THREADED_MIXTURE = 1000
#: The Jaccard index up to which a group counts as dissolved (Hennig 2007).
DISSOLVED = 0.5


class TreeTop(NamedTuple):
    """The top of a redrawn tree, which is all that its cuts need."""

    #: Each star's branch in the finest cut, numbered from left to right.
    branch: np.ndarray
    #: For each split from the root down, the first branch on its right.
    splits: np.ndarray

    def cut(self, k: int) -> np.ndarray:
        """Each star's group, from 0."""
        return np.bincount(self.splits[: k - 1], minlength=len(self.splits) + 1).cumsum()[self.branch]


def number_of_redraws(redraws: int | None, n_stars: int, default: int | None = None) -> int:
    """As asked, or else 200, falling to 20 for large samples."""
    if redraws is None:
        return default or int(np.clip(400_000 // n_stars, 20, 200))
    redraws = count("The number of redraws", redraws, 1, MOST_REDRAWS)
    require_memory(redraws * n_stars, f"Redrawing {n_stars:,} stars {redraws:,} times", "Ask for fewer redraws.")
    return redraws


def redrawn_trees(
    hierarchy: Hierarchy, depth: int, redraws: int, generator: np.random.Generator, executor: Executor | None
) -> list[TreeTop]:
    """Trees that can be cut into as many as ``depth`` groups."""
    engine = stats.hclust_engine(hierarchy.backend, hierarchy.subsample, redraws).name
    found = hierarchy.abundances.with_typical_errors()
    work = functools.partial(_tree, found, found.has_errors, hierarchy.scale, hierarchy.subsample, depth, engine)
    return _repeated(work, redraws, generator, executor)


def redrawn_mixtures(
    hierarchy: Hierarchy, k: int, redraws: int, generator: np.random.Generator, executor: Executor | None
) -> list[np.ndarray]:
    """Each star's component, from 0, in mixtures that are fitted from the start."""
    engine = stats.hclust_engine(hierarchy.backend, hierarchy.subsample, 4 * redraws).name
    found = hierarchy.abundances.with_typical_errors()
    work = functools.partial(_mixture, found, found.has_errors, k, engine)
    if not executor and len(found.values) < THREADED_MIXTURE:
        return on_one_thread(_repeated, work, redraws, generator, None)
    return _repeated(work, redraws, generator, executor)


def agreement(groups: np.ndarray, redraws: Iterable[Iterable[np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """The share of the redraws that keep each star in its group, and each group's mean Jaccard index.

    A redraw offers ever finer partitions. The first in which no group has dissolved is taken, or else the last. All
    are numbered from 0.
    """
    stayed, indices = np.zeros(len(groups)), []
    for partitions in redraws:
        for parts in partitions:
            same, jaccard = _matched(groups, parts)
            if jaccard.min() > DISSOLVED:
                break
        stayed += same
        indices.append(jaccard)
    return stayed / len(indices), np.mean(indices, axis=0)


def _matched(groups: np.ndarray, parts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Groups and parts are paired one to one. A part left over joins the group that most of its stars were in."""
    from scipy.optimize import linear_sum_assignment

    k, width = groups.max() + 1, int(parts.max()) + 1
    shared = np.bincount(groups * width + parts, minlength=k * width).reshape(k, width)
    owner = shared.argmax(axis=0)
    paired, partner = linear_sum_assignment(_jaccard(shared), maximize=True)
    owner[partner] = paired
    return owner[parts] == groups, np.diag(_jaccard(shared @ np.eye(k)[owner]))


def _jaccard(shared: np.ndarray) -> np.ndarray:
    return shared / (shared.sum(axis=0) + shared.sum(axis=1, keepdims=True) - shared).clip(1)


def _repeated(
    work: Callable[[np.random.Generator], Outcome],
    redraws: int,
    generator: np.random.Generator,
    executor: Executor | None,
) -> list[Outcome]:
    outcomes = []
    with progress.step("Redrawing", redraws, "redraws"):
        for outcome in results_of(work, generator.spawn(redraws), executor):
            outcomes.append(outcome)
            progress.advance("redraws")
    return outcomes


def _tree(
    found: Abundances,
    has_errors: bool,
    scale: np.ndarray,
    size: int,
    depth: int,
    engine: stats.Backend,
    generator: np.random.Generator,
) -> TreeTop:
    """A tree of ``size`` stars. Those that it leaves out join the branch with the nearest centre."""
    n = len(found.values)
    points = found.redraw(1, generator)[0] if has_errors else found.values.copy()
    points /= scale
    rows = np.sort(generator.choice(n, size, replace=not has_errors))
    tree = stats.hclust(points[rows], backend=engine, ties_as_r=not has_errors)
    in_order, edges = rows[tree.order - 1], tree.spans[::-1][: depth - 1, 1]
    starts = np.sort(np.append(0, edges))
    sizes = np.diff(starts, append=size)
    branch = np.empty(n, np.min_scalar_type(depth))
    if size < n or not has_errors:
        centres = np.add.reduceat(points[in_order], starts) / sizes[:, np.newaxis]
        for part in chunks(n, 1 + 500_000 // depth):
            branch[part] = (points[part] @ centres.T - np.vecdot(centres, centres) / 2).argmax(axis=1)
    branch[in_order] = np.arange(len(starts)).repeat(sizes)
    return TreeTop(branch, np.searchsorted(starts, edges))


def _mixture(
    found: Abundances, has_errors: bool, k: int, engine: stats.Backend, generator: np.random.Generator
) -> np.ndarray:
    n = len(found.values)
    values = found.redraw(1, generator)[0] if has_errors else found.values
    rows = np.arange(n) if has_errors else generator.integers(n, size=n)
    return refined_groups(values, found.labels, k, generator, engine, rows).astype(np.min_scalar_type(k))
