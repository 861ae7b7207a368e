"""From a catalogue to its groups, with the evidence for them and the paper's own analysis."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pychem import catalog, inference, populations, stats
from pychem.core import progress
from pychem.core.checks import Seed
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.populations.choice import Method, checked_request, chosen_groups, partition
from pychem.populations.hierarchy import WHOLE, star_table, subsample_size
from pychem.populations.redraws import number_of_redraws
from pychem.populations.stability import Evidence
from pychem.stats.libraries import one_thread
from pychem.studies import referee
from pychem.studies.populations.duration import Job
from pychem.studies.populations.paper import REFERENCES, PaperAnalysis, age_pairs, analysed
from pychem.studies.populations.sample import Range, ordering, selected


@dataclass(frozen=True, eq=False, repr=False)
class Populations(Tabular):
    """The result of ``run``."""

    hierarchy: populations.Hierarchy
    #: Whether the stars have one chemical history or several. None if that was not asked.
    histories: inference.HistoryVerdict | None
    #: Where there are several, the histories against systematics.
    histories_review: referee.Review | None
    #: The groups, and the evidence for each.
    found: populations.Stability
    method: Method
    #: Whether the number of groups was given, and not chosen from the stars.
    k_given: bool
    #: What group 1 has the most of.
    ordered_by: str
    age_pairs: pd.DataFrame | None
    #: With references on the principal components. It plays no part in the choice of groups.
    gap: stats.Gap
    #: The groups against known origins and against systematics; and the paper's groups, where they differ.
    review: referee.Review
    paper: PaperAnalysis
    paper_review: referee.Review | None
    #: The further stars that were assigned to the groups.
    assigned: pd.DataFrame | None

    @property
    def stars(self) -> catalog.Catalog:
        return self.hierarchy.stars

    @property
    def k(self) -> int:
        return self.found.k

    @property
    def groups(self) -> np.ndarray:
        return self.found.groups

    def to_pandas(self) -> pd.DataFrame:
        """A row for each clustered star. ``row`` is its place in the table, from 1."""
        results = {"group": self.groups, "probability": self.found.probability, "paper_group": self.paper.found.groups}
        if self.histories and self.histories.verdict == "several":
            results |= self.histories.columns
        return star_table(self.stars, self.hierarchy.abundances.labels, results)

    def __repr__(self) -> str:
        groups = "one group" if self.k == 1 else f"{self.k} groups"
        return f"Populations({len(self.stars):,} stars in {groups}, engine={self.hierarchy.tree.engine.name!r})"


def run(
    stars: catalog.Catalog,
    *,
    k: int | None = None,
    method: Method = "ward",
    elements: Iterable[str] | str | None = None,
    within: Range = "auto",
    require_age: bool = False,
    weight_by_errors: bool = False,
    origin: str | None = None,
    detrend: Iterable[str] | str | None = None,
    assign: catalog.Catalog | None = None,
    verdict: bool = True,
    redraws: int | None = None,
    subsample: int | None = None,
    rng: Seed = None,
    backend: stats.Backend = "auto",
    executor: Executor | None = None,
) -> Populations:
    """Find the groups in a catalogue, test them, and repeat the paper's analysis, as ``pychem cluster`` does.

    Parameters
    ----------
    stars : Catalog
        Up to a million stars.
    k : int, optional
        The number of groups, up to 100. By default, the finest groups that both repeat under the errors and are
        separated by valleys in density.
    method : {"ward", "mixture"}
        "mixture" refines Ward's groups with a Student-t mixture.
    elements : list of str or str, optional
        Elements or any ratios, such as ``"Fe,Mg,[Y/Mg]"``. By default, those that most of the stars have.
    within : (float, float), "auto" or None
        The range, in dex, that every ratio must lie in. "auto" takes -1 to 1 if that cuts at most 3% of the stars.
    require_age : bool
        Cluster only the stars that have an age.
    weight_by_errors : bool
        Scale each abundance by its median error, and not by its standard deviation.
    origin : str, optional
        A column of known origins, to score the groups against. It takes no part in finding them.
    detrend : list of str or str, optional
        Quantities, such as ``"Teff,logg"``, whose trends are first removed from the abundances.
    assign : Catalog, optional
        More stars, to assign to the groups.
    verdict : bool
        Whether to test if the stars have one chemical history or several, which takes a few seconds.
    redraws : int, optional
        How often to redraw the stars within their errors, up to 10,000. By default 200, falling to 20 for large
        samples.
    subsample : int, optional
        How many stars the redraws, the references, Isomap and the figures use. By default that is at most 10,000,
        but the paper's steps and the figures take all of up to 30,000. The tree always has every star.
    rng : int or numpy.random.Generator, optional
        The seed.
    backend : {"auto", "r", "python"}
        The engine. The answers are the same; "auto" takes Python, since the study builds many trees.
    executor : concurrent.futures.Executor, optional
        Where to run the redraws. By default they use this computer's cores.

    Returns
    -------
    Populations
        ``report.write`` makes a folder of it.

    References
    ----------
    Ratcliffe, Ness, Johnston & Sen (2020), arXiv:2002.07183.

    Examples
    --------
    >>> from pychem.studies import populations
    >>> populations.run(populations.mock_disc(300, rng=1), k=2, verdict=False, redraws=20, rng=1)
    Populations(300 stars in 2 groups, engine='python')
    """
    given = stars
    stars, labels = selected(given, elements, within, origin, require_age)
    if assign is not None:
        _check_assignable(assign, labels, bool(detrend))
    trends = referee.detrend(stars, detrend, labels) if detrend else None
    stars = referee.noting_lost_origins(given, trends.stars if trends else stars, origin)
    k, n = checked_request(k, method, len(stars)), len(stars)
    size, paper_size = subsample_size(subsample, n), subsample_size(subsample, n, WHOLE)
    engine = stats.hclust_engine(backend, n, 2 * REFERENCES).name
    number_of_redraws(redraws, n)  # Refused before the work.
    if progress.is_shown():
        assigned = 0 if assign is None else len(assign)
        Job(stars, labels, k, method, redraws, subsample, bool(trends), verdict, assigned, engine).announce(executor)
    paper_rng, gap_rng, evidence_rng, review_rng, verdict_rng = np.random.default_rng(rng).spawn(5)

    def evidence_from(sample: catalog.Catalog) -> Evidence:
        with progress.step("Clustering", len(sample), "stars"):
            tree = populations.ward(
                sample, labels, weight_by_errors=weight_by_errors, subsample=subsample, backend=engine
            )
        return Evidence(tree, k or 1, redraws, evidence_rng, executor)

    with one_thread("blas"):  # Its threads would spin between these small products, and starve ours.
        before = partition(evidence_from(trends.before), k, method) if trends else None
        evidence = evidence_from(stars)
        hierarchy = evidence.hierarchy
        ordered_by, order_by = ordering(hierarchy)
        found = chosen_groups(evidence, k, method, order_by)
        with progress.step("Clustering uniform references", REFERENCES, "references"):
            gap = hierarchy.gap(references=REFERENCES, subsample=size, rng=gap_rng)
        paper = analysed(evidence, paper_size, paper_rng)
    histories = inference.count_histories(stars, labels, rng=verdict_rng) if verdict else None
    several = histories if histories and histories.verdict == "several" else None
    same = np.array_equal(paper.found.groups, found.groups)
    return Populations(
        hierarchy=hierarchy,
        histories=histories,
        histories_review=referee.review(several.history, stars, trends=trends, rng=verdict_rng) if several else None,
        found=found,
        method=method,
        k_given=k is not None,
        ordered_by=ordered_by,
        age_pairs=paper.age_pairs if same else age_pairs(hierarchy, found.groups),
        gap=gap,
        review=referee.review(found.groups, stars, origin=origin, trends=trends, groups_before=before, rng=review_rng),
        paper=paper,
        paper_review=None if same else referee.review(paper.found.groups, stars, origin=origin, rng=review_rng),
        assigned=None if assign is None else hierarchy.assign(assign, found.groups),
    )


def _check_assignable(new: catalog.Catalog, labels: list[str], detrended: bool) -> None:
    if detrended:
        raise InputError(
            "Stars cannot be assigned to groups that were found after detrending, since their own trends would remain. "
            "Cluster both tables together instead."
        )
    if lacking := [label for label in labels if label not in new]:
        raise InputError(
            f"The stars to assign, in {new.source}, have no {', '.join(lacking)}. "
            "Choose abundances that both tables have with --elements."
        )
