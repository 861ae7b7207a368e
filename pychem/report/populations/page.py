"""The result folder of the populations study."""

from functools import partial
from pathlib import Path

import pandas as pd

from pychem.populations import valley
from pychem.populations.ages import YOUNGEST
from pychem.populations.stability import REPEATS
from pychem.report import referee, sample, verdict
from pychem.report.folder import ResultFolder
from pychem.report.page import Figure, Page, Section
from pychem.report.phrases import made_with
from pychem.report.populations import figures, tables
from pychem.report.populations.findings import findings, paper_choice
from pychem.studies.populations import Populations
from pychem.studies.populations.paper import REFERENCES

Parts = list[str | pd.DataFrame | Figure]

SOURCE = "Ratcliffe et al. (2020), “Tracing the assembly of the Milky Way's disk through abundance clustering”"


def write(study: Populations, folder: ResultFolder, seed: int | None = None) -> Path:
    """Write the tables, the figures, the summary and the report. ``seed`` is only recorded."""
    sections = [
        *filter(None, [verdict.section(study.histories)]),
        Section("The groups", _groups(study)),
        *referee.sections(study.review, "group"),
        Section("The paper's groups", _paper_groups(study)),
        Section("The first split", _first_split(study)),
        Section("How the elements vary together", _elements(study)),
        Section("Beside the paper", [tables.beside_paper(study)]),
        _sample(study, seed),
    ]
    page = Page(f"{study.stars.source}: groups by abundance", findings(study), sections)
    return folder.write(page, tables.summary(study, seed), tables.files(study))


def _groups(study: Populations) -> Parts:
    refined = " A mixture of Student-t distributions with one shared covariance then refines the groups."
    return [
        f"Ward's method joins the stars into a tree.{refined * (study.method == 'mixture')} A group holds if it passes "
        "two tests. It must repeat: its stability, the mean Jaccard index with its counterpart when the stars are "
        f"redrawn, must be {REPEATS} or more. And a valley in density must separate it from its neighbours, with "
        f"p ≤ {valley.LEVEL}. Neither shows that it has a history of its own, since one history can leave a valley. "
        "The abundances, ages and positions in the table are medians.",
        tables.groups(study, study.found),
        Figure("hierarchy", _tree_caption(study), partial(figures.hierarchy, study, study.found)),
        Figure("all_planes", "The groups in every abundance.", partial(figures.all_planes, study, study.found)),
        *_ages(study.age_pairs),
    ]


def _paper_groups(study: Populations) -> Parts:
    paper = study.paper
    parts: Parts = [
        f"The sections from here on follow {SOURCE}. {paper_choice(study)} With its references drawn along the "
        f"principal components, as in R's clusGap, it chooses {study.gap.k}.",
        Figure(
            "gap_curve",
            f"The gap statistic against {REFERENCES} uniform references in each kind of box. Rings mark its choices. "
            "The paper's figure 10.",
            partial(figures.gap_curve, study),
        ),
    ]
    if study.paper_review and paper.gap.k > 1:
        parts += [
            tables.groups(study, paper.found),
            *referee.warnings(study.paper_review, "group"),
            *referee.findings(study.paper_review, "group"),
            Figure(
                "paper_hierarchy",
                f"{_tree_caption(study)} The paper's figures 2 and 9.",
                partial(figures.hierarchy, study, paper.found),
            ),
            Figure(
                "paper_planes",
                "These groups in every abundance. The paper's figures 8 and 16.",
                partial(figures.all_planes, study, paper.found),
            ),
            *_ages(paper.age_pairs),
        ]
    caption = "The tree cut at several depths. The paper's figure 11."
    parts.append(Figure("groups_by_k", caption, partial(figures.groups_by_k, study)))
    if paper.ages:
        caption = "Contours around half of each group's stars. The paper's figures 12 to 15."
        parts += [
            f"The tree can be cut into at most {paper.ages.k} group{'s' * (paper.ages.k > 1)} with distinct mean ages, "
            f"from {paper.ages.n_stars:,} ages.",
            Figure("contours", caption, partial(figures.contours, study)),
        ]
    return parts


def _first_split(study: Populations) -> Parts:
    caption = "Ward's two groups, and those found in two dimensions. The paper's figure 3."
    parts: Parts = [Figure("two_groups", caption, partial(figures.two_groups, study))]
    if study.paper.high_alpha is not None:
        caption = "Ward's two groups, and the line of Weinberg et al. (2019). The paper's figures 1 and 8."
        parts.insert(0, Figure("by_eye", caption, partial(figures.by_eye, study)))
    if study.paper.embeddings:
        caption = "The two groups of all dimensions, projected. The paper's figures 6 and 7."
        parts.append(Figure("projections", caption, partial(figures.projections, study)))
    return parts


def _elements(study: Populations) -> Parts:
    correlations = "Correlations, by nucleosynthetic family. The paper's figure 4."
    loadings = "Each abundance's part in the first principal components. The paper's figure 5."
    return [
        Figure("correlations", correlations, partial(figures.correlations, study)),
        Figure("loadings", loadings, partial(figures.loadings, study)),
    ]


def _sample(study: Populations, seed: int | None) -> Section:
    tree = study.hierarchy.tree
    ties = ["Some merges were tied, as is usual with rounded abundances, so other trees fit equally well."] * tree.ties
    return sample.section(
        study.stars,
        study.hierarchy.abundances.labels,
        *ties,
        *(f"Skipped. {step}" for step in study.paper.skipped),
        made_with(seed, tree.engine),
    )


def _tree_caption(study: Populations) -> str:
    ticks = " Ticks along the top mark stars that are high-α by eye but in the low-α half of the tree."
    return f"The top of Ward's tree. Groups on grey do not hold.{ticks * (study.paper.high_alpha is not None)}"


def _ages(pairs: pd.DataFrame | None) -> Parts:
    if pairs is None:
        return []
    return [
        f"Ages took no part in the clustering; those of {YOUNGEST} Gyr or more are compared here. Pairs of groups that "
        f"differ in mean log age, by Dunnett's procedure: {pairs['means_differ'].sum()} of {len(pairs)}. In their "
        f"whole distributions, by the Kolmogorov-Smirnov test: {pairs['distributions_differ'].sum()}. Each is at 95% "
        "confidence over all the pairs. The table has the neighbours in age.",
        tables.age_neighbours(pairs),
    ]
