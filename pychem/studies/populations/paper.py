"""The paper's own analysis: its gap statistic and groups, the first split in two dimensions, and the groups' ages."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from pychem import populations, stats
from pychem.core import progress
from pychem.core.errors import InputError
from pychem.core.tasks import thread_count
from pychem.populations.ages import FEWEST_AGES, YOUNGEST, log_ages
from pychem.populations.stability import Evidence
from pychem.studies.populations.sample import has_ages, ordering

REFERENCES = 10
ISOMAP_NEIGHBOURS = 5


class Published(NamedTuple):
    """What the paper reports for its 27,135 red-clump stars."""

    #: The variance in two and in three principal components.
    explained: tuple[float, float] = (0.46, 0.53)
    two_groups: tuple[int, int] = (2292, 24843)
    high_alpha: int = 3211
    heights: tuple[float, ...] = (457.2, 281.9, 190.2, 134.1, 126.1, 102.3)
    gap_k: int = 6
    distinct_ages: int = 6
    #: The share of its redraws of the ages that gave each number of groups.
    age_draws: tuple[tuple[int, float], ...] = ((4, 0.24), (5, 0.31), (6, 0.45))


PAPER = Published()


@dataclass(frozen=True, eq=False)
class PaperAnalysis:
    #: With references in the box of the abundances themselves.
    gap: stats.Gap
    #: Ward's cuts into 2, 3 and 4 groups and into that statistic's choice, by their number of groups.
    cuts: dict[int, populations.Stability]
    age_pairs: pd.DataFrame | None
    ages: populations.DistinctAges | None
    components: stats.PrComp
    #: The stars that are embedded and drawn: all, or a subsample.
    shown: np.ndarray
    #: For those, two coordinates a star and the two groups found in them, by the method's name.
    embeddings: dict[str, np.ndarray]
    embedded_groups: dict[str, np.ndarray]
    high_alpha: np.ndarray | None
    #: The steps that could not be done, and why.
    skipped: list[str]

    @property
    def found(self) -> populations.Stability:
        """The groups that the paper's method chooses."""
        return self.cuts[self.gap.k]

    @property
    def disputed(self) -> np.ndarray | None:
        """Stars above the by-eye line that the two-group cut puts with those below it."""
        if self.high_alpha is None:
            return None
        two = self.cuts[2].groups
        return self.high_alpha & (two == pd.Series(self.high_alpha).groupby(two).mean().idxmin())


def analysed(evidence: Evidence, subsample: int, generator: np.random.Generator) -> PaperAnalysis:
    """The references and the embeddings take ``subsample`` stars."""
    hierarchy, skipped = evidence.hierarchy, []
    stars, (gap_rng, age_rng, subsample_rng) = hierarchy.stars, generator.spawn(3)
    components = stats.prcomp(hierarchy.points, backend=hierarchy.backend)
    shown = np.sort(subsample_rng.permutation(len(stars))[:subsample])
    isomap = _start_isomap(hierarchy.points[shown]) if components.x.shape[1] > 2 else None
    with progress.step("Clustering the paper's references", REFERENCES, "references"):
        gap = hierarchy.gap(references=REFERENCES, space="original", subsample=subsample, rng=gap_rng)
    order_by = ordering(hierarchy)[1]
    cuts = {k: evidence.weigh(hierarchy.cut(k, order_by)) for k in sorted({2, 3, 4, gap.k}) if k <= len(stars)}

    embeddings = {}
    if isomap is None:
        skipped.append("Clustering in two dimensions: there are no more than two to begin with.")
    else:
        embeddings["PCA"] = components.x[shown, :2]
        with progress.step("Finding the Isomap", len(shown), "stars"):
            try:
                embeddings["Isomap"] = isomap.result()
            except InputError as error:  # One wild star is no reason to lose the whole study.
                skipped.append(f"Isomap: {error}")
    embedded = {name: _two_like(cuts[2].groups[shown], each, hierarchy.backend) for name, each in embeddings.items()}

    high_alpha = populations.high_alpha(stars) if "[Mg/Fe]" in stars and "[Fe/H]" in stars else None
    if high_alpha is None:
        skipped.append("The high- and low-α line: it needs [Mg/Fe] and [Fe/H].")
    ages = populations.distinct_ages(hierarchy, rng=age_rng) if has_ages(stars) else None
    if ages is None:
        skipped.append(
            f"The tests and figures of age: fewer than {FEWEST_AGES} stars have an age of {YOUNGEST} Gyr or more."
        )
    elif not len(ages.draws):
        skipped.append("Redrawing the ages: they have no errors.")
    if "R" not in stars:
        skipped.append("The figures of R and z: there are neither these nor sky positions with distances.")
    pairs = age_pairs(hierarchy, cuts[gap.k].groups)
    return PaperAnalysis(gap, cuts, pairs, ages, components, shown, embeddings, embedded, high_alpha, skipped)


def age_pairs(hierarchy: populations.Hierarchy, groups: np.ndarray) -> pd.DataFrame | None:
    """None unless at least two of the groups have stars with ages."""
    comparable = has_ages(hierarchy.stars) and np.ptp(groups[np.isfinite(log_ages(hierarchy.stars))])
    return populations.compare_ages(hierarchy, groups) if comparable else None


def _start_isomap(points: np.ndarray) -> Future[np.ndarray]:
    """Most of its work takes a single thread, so other steps can go on meanwhile."""
    pool = ThreadPoolExecutor(1)
    started = pool.submit(stats.isomap, points, min(ISOMAP_NEIGHBOURS, len(points) - 1))
    pool.shutdown(wait=thread_count() == 1)
    return started


def _two_like(reference: np.ndarray, points: np.ndarray, backend: stats.Backend) -> np.ndarray:
    groups = stats.hclust(points, backend=backend).cutree(2)
    return groups if (groups == reference).mean() >= 0.5 else 3 - groups
