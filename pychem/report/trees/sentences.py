"""What a tree's report says in words."""

import numpy as np
import pandas as pd

from pychem.report import referee, sample, verdict
from pychem.studies.referee.agreement import adjusted_rand
from pychem.studies.trees import StarTree

SUPPORT = (
    "Support measures how well a branch repeats when the stars are redrawn. It is no evidence of separate origins: the "
    "stages of a single history repeat just as well. Exact support is the share of the redrawn trees that have the "
    "very same split, so one stray star breaks it. Transfer support (Lemoine et al. 2018) is about the share of a "
    "branch's stars that stay in place, so it suits large trees."
)
#: With fewer redraws, the report gives the error of the support itself.
FEW_REDRAWS = 200
#: The adjusted Rand index from which two divisions are said to match.
SAME_DIVISION = 0.8


def findings(study: StarTree) -> list[str]:
    """The answer in a few sentences, with the verdict and any warning first.

    Parameters
    ----------
    study : StarTree
        The result of `pychem.studies.trees.run`.

    Returns
    -------
    list of str
        The sentences that open the report, which the command also prints.
    """
    of_histories = referee.warnings(study.histories_review, "history") if study.histories_review else []
    return [
        *verdict.findings(study.histories, caution=False),
        *dict.fromkeys([*referee.warnings(study.review, "branch"), *of_histories]),
        sample.sentence(study.stars, study.abundances.labels),
        *metallicity(study),
        *_against_histories(study),
        *referee.findings(study.review, "branch"),
        *_support(study),
    ]


def metallicity(study: StarTree) -> list[str]:
    if not (steps := study.steps):
        return []
    branches = f"The {study.branches.max()} branches"
    placed = f"Sorting by {steps.measure} puts {steps.placed:.0%} of the stars on their branch"
    if not len(steps.by_ratio):
        return [f"The tree is built on metallicity alone. {placed}."]
    fixed = "[Fe/H]" if study.stars.iron else "metallicity"
    evidence = (
        f"{placed}. The branches account for {steps.variance:.0%} of its variance, and for {steps.otherwise:.0%} of "
        f"the variance of the abundance ratios at fixed {fixed}"
    )
    if steps.only_metallicity:
        return [f"{branches} are only steps in metallicity. {evidence}."]
    kind = (
        "follow metallicity, but differ otherwise too"
        if steps.follows_metallicity
        else "are not simply ranges of metallicity"
    )
    return [f"{branches} {kind}. {evidence}, most of all in {steps.by_ratio.index[0]}."]


def inner_edges(study: StarTree) -> pd.DataFrame:
    """Of the unrooted tree, so that the two halves of the root's edge count once."""
    table = study.supported.tree.to_pandas().assign(error=study.supported.transfer_error)
    return table[table["child"] > len(study.stars)]


def _against_histories(study: StarTree) -> list[str]:
    if not study.histories_review or study.branches.max() == 1:
        return []
    agreement = adjusted_rand(study.branches, study.histories_review.groups)
    if agreement >= SAME_DIVISION:
        return [f"The branches match the separate histories, with an adjusted Rand index of {agreement:.2f}."]
    return [
        f"The branches are not the separate histories: their adjusted Rand index is {agreement:z.2f}, where 1 is a "
        "match. To sort the stars by origin, use the column history of the table of stars."
    ]


def _support(study: StarTree) -> list[str]:
    inner, redraws = inner_edges(study), len(study.supported.edges)
    how = "redraws of the stars within their errors"
    if study.supported.method == "elements":
        how = "bootstrap samples of the elements, since the table gives no errors"
    sentences = [
        f"Of the tree's {len(inner):,} inner branches, {(inner['support'] >= 0.95).sum():,} have exact support of 95% "
        f"or more, and {(inner['transfer'] >= 0.7).sum():,} have transfer support of 70% or more, from "
        f"{redraws:,} {how}. Support measures repeatability, and is no evidence of separate origins."
    ]
    if redraws < FEW_REDRAWS:
        transfer = f", and transfer support by up to {100 * inner['error'].max():.0f}" * (redraws > 1)
        sentences.append(
            f"With so few trees, exact support is itself uncertain by up to {50 / np.sqrt(redraws):.0f} percentage "
            f"points{transfer} (one standard error). A branch that is in every one of them may have a true support "
            f"as low as {0.05 ** (1 / redraws):.0%} (95% confidence). More --redraws narrow these."
        )
    return sentences
