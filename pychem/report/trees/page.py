"""The result folder of a tree of stars."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pychem import phylo
from pychem.phylo.rooting import misplaced
from pychem.report import sample
from pychem.report.folder import ResultFolder, provenance
from pychem.report.page import Figure, Page, Section
from pychem.report.trees import figures as plot
from pychem.studies.trees import StarTree

#: Branches with less support than this are collapsed in the figures.
WEAK = 0.5


def write(
    study: StarTree, folder: ResultFolder, seed: int | None = None, *, color: str | None = None, below: float = WEAK
) -> Path:
    """Write the trees, the tables, the summary and the report. ``color`` is any ratio or column."""
    supported, stars = study.supported, study.stars
    color = color or study.origin or ("age" if "age" in stars else None)
    look = (
        (stars[color], "Age (Gyr)" if color == "age" else color, below) if color else (study.branches, "Branch", below)
    )
    collapsed = f"Branches with support below {below:.0%} are collapsed."
    figures = [
        Figure(
            "rectangular",
            f"Rooted by {study.rooted_by}. {collapsed} Squares mark 95% or more.",
            partial(plot.rectangular, study.tree, *look),
        ),
        Figure("unrooted", f"{collapsed} Heavy lines have 95% or more.", partial(plot.unrooted, supported.tree, *look)),
    ]
    if len(stars) > plot.NAMED:
        caption = "Nothing collapsed. In a large tree the broad layout can hold though hardly any exact split does."
        figures.append(Figure("uncollapsed", caption, partial(plot.rectangular, study.tree, look[0], look[1], 0)))
    sections = [Section("The tree", figures), Section("Its branches", _branch_parts(study))]
    unit = "errors" if study.distance == "weighted" else "dex"
    method = f"Distances: {study.distance}, in {unit}. Seed: {seed}. Engine: {supported.tree.engine}."
    sections.append(sample.section(stars, study.abundances.labels, method))
    files = {
        "tree.nwk": study.tree.to_newick() + "\n",
        "consensus.nwk": supported.consensus.to_newick() + "\n",
        "stars.csv": study.to_pandas(),
        "branches.csv": study.edges(),
    }
    summary = provenance(seed, supported.tree.engine) | {
        "inputs": sample.summary(stars, study.abundances.labels)
        | {"distance": study.distance, "root": study.rooted_by},
        "stars": len(stars),
        "redraws": len(supported.edges),
        "support_from": supported.method,
        "inner_branches": len(study.inner_support),
        "support_at_least": {str(level): (study.inner_support >= level).sum() for level in (0.5, 0.7, 0.95)},
        "branch_sizes": np.bincount(study.branches)[1:],
        "origins": _against_origins(study),
    }
    return folder.write(Page(f"{stars.source}: a tree of its stars", findings(study), sections), summary, files)


def findings(study: StarTree) -> list[str]:
    support, count = study.inner_support, len(study.supported.edges)
    how = "redraws of the stars within their errors"
    if study.supported.method == "elements":
        how = "bootstrap samples of the elements, since the table gives no errors"
    sentences = [
        sample.sentence(study.stars, study.abundances.labels),
        f"Inner branches with support of 95% or more: {(support >= 0.95).sum():,} of {len(support):,}; with under 50%: "
        f"{(support < WEAK).sum():,}. Support comes from {count:,} {how}.",
    ]
    if scores := _against_origins(study):
        sentences.append(
            f"Cut into {study.branches.max()} branches without regard to {study.origin}, its purity is "
            f"{scores['purity']:.2f}. The best cut found puts {scores['separation']:.0%} of each origin on its own "
            "branch, on average."
        )
    return sentences


def _against_origins(study: StarTree) -> dict[str, float] | None:
    if not study.origin:
        return None
    origins = study.stars[study.origin]
    return {
        "purity": float(phylo.purity(study.branches, origins)),
        "separation": study.supported.tree.separation(origins),
    }


def _branch_parts(study: StarTree) -> list[Any]:
    stars, tree = study.stars, study.supported.tree
    medians = {name: stars[name] for name in ("[Fe/H]", "[Mg/Fe]", "age") if name in stars}
    table = (
        pd.DataFrame(medians, index=range(len(stars)))
        .groupby(study.branches)
        .median()
        .round(2)
        .astype(object)
        .fillna("")
    )
    table.insert(0, "Stars", np.bincount(study.branches)[1:])
    table.insert(1, "Support", [_support_of(tree, study.branches == branch) for branch in table.index])
    parts: list[Any] = [
        "The tree is cut at long edges with many stars on both sides. A branch's support is that of the edge that "
        "parts exactly its stars from the rest, so one doubtful star is enough to lower it. The other figures are "
        "medians.",
        table.rename(columns={"age": "Age (Gyr)"}).rename_axis("Branch").reset_index(),
    ]
    if study.origin:
        counts = pd.crosstab(study.branches, stars[study.origin])
        parts.append(counts.iloc[:, :20].rename_axis("Branch").reset_index())
    if "age" in stars:
        circular = " The root was placed to make this trend as strong as it can be." * (study.rooted_by == "age")
        parts.append(Figure("paths", f"Path length against age.{circular}", partial(plot.paths_against_age, study)))
    return parts


def _support_of(tree: phylo.Tree, chosen: np.ndarray) -> str:
    rows = np.flatnonzero(misplaced(tree, chosen) == 0)
    return f"{np.asarray(tree.support)[rows[0]]:.0%}" if len(rows) else "between other branches"
