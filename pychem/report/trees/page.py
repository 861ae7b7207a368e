"""The result folder of a tree of stars."""

from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from pychem import phylo
from pychem.core.errors import InputError
from pychem.phylo.rooting import misplaced
from pychem.report import referee, sample, verdict
from pychem.report.folder import ResultFolder, provenance
from pychem.report.page import Figure, Page, Section
from pychem.report.phrases import made_with
from pychem.report.trees import figures as plot
from pychem.report.trees import sentences
from pychem.studies.trees import StarTree


def write(
    study: StarTree,
    folder: ResultFolder,
    seed: int | None = None,
    *,
    color: str | None = None,
    below: float = 0.5,
    support: Literal["exact", "transfer"] | None = None,
) -> Path:
    """Write the trees, the tables, the summary and the report.

    Parameters
    ----------
    study : StarTree
        The result of `pychem.studies.trees.run`.
    folder : ResultFolder
        Where to write.
    seed : int, optional
        The seed that the study was given, to be recorded.
    color : str, optional
        The ratio or column that colours the stars. By default the origin, else the age, else the branch.
    below : float
        The figures collapse branches that have less support than this, from 0 to 1.
    support : {"exact", "transfer"}, optional
        The support that the figures use. By default, transfer support for trees of over 130 stars.

    Returns
    -------
    pathlib.Path
        The path of ``report.html``.
    """
    if support not in (None, "exact", "transfer"):
        raise InputError(f"support must be exact or transfer, not {support!r}.")
    supported, stars, labels = study.supported, study.stars, study.abundances.labels
    support = support or ("transfer" if len(stars) > plot.NAMED else "exact")
    unit = "units of the errors" if study.distance == "weighted" else "dex"
    method = f"Distances: {study.distance}, in {unit}. {made_with(seed, supported.tree.engine)}"
    sections = [
        *filter(None, [verdict.section(study.histories)]),
        Section("The tree", [*_tree_figures(study, color, below, support, unit), sentences.SUPPORT]),
        Section("Its branches", _branch_parts(study, unit)),
        *referee.sections(study.review, "branch"),
        sample.section(stars, labels, method),
    ]
    files = {
        "tree.nwk": study.tree.to_newick() + "\n",
        "transfer.nwk": study.tree.by_transfer().to_newick() + "\n",
        "consensus.nwk": supported.consensus.to_newick() + "\n",
        "stars.csv": study.to_pandas(),
        "branches.csv": study.edges(),
    }
    inner, steps = sentences.inner_edges(study), study.steps
    summary = provenance(seed, supported.tree.engine) | {
        "inputs": sample.summary(stars, labels) | {"distance": study.distance, "root": study.rooted_by},
        "histories": verdict.summary(study.histories),
        "stars": len(stars),
        "redraws": len(supported.edges),
        "support_from": supported.method,
        "support_in_figures": support,
        "inner_branches": len(inner),
        **{
            f"{kind}_at_least": {str(level): (inner[kind] >= level).sum() for level in (0.5, 0.7, 0.95)}
            for kind in ("support", "transfer")
        },
        "branch_sizes": np.bincount(study.branches)[1:],
        "metallicity_steps": steps
        and {name: getattr(steps, name) for name in ("only_metallicity", "measure", "placed", "variance", "otherwise")},
        **referee.summary(study.review),
    }
    page = Page(f"{stars.source}: a tree of its stars", sentences.findings(study), sections)
    return folder.write(page, summary, files)


def _tree_figures(study: StarTree, color: str | None, below: float, support: str, unit: str) -> list[Figure]:
    stars, rooted, unrooted = study.stars, study.tree, study.supported.tree
    if support == "transfer":
        rooted, unrooted = rooted.by_transfer(), unrooted.by_transfer()
    color = color or study.origin or ("age" if "age" in stars else None)
    look = plot.Look(stars[color] if color else study.branches, color or "Branch", unit)
    collapsed = (
        f"Branches with {'exact-split' if support == 'exact' else support} support below {below:.0%} are collapsed."
    )
    figures = [
        Figure(
            "rectangular",
            f"The tree is rooted by {study.rooted_by}. {collapsed} Squares mark 95% or more.",
            partial(plot.rectangular, rooted.collapse(below), look),
        ),
        Figure(
            "unrooted",
            f"{collapsed} Heavy lines have 95% or more.",
            partial(plot.unrooted, unrooted.collapse(below), look),
        ),
    ]
    if len(stars) > plot.NAMED:
        caption = "The same tree with nothing collapsed. Most of its small branches do not repeat."
        figures.append(Figure("uncollapsed", caption, partial(plot.rectangular, rooted, look)))
    return figures


def _branch_parts(study: StarTree, unit: str) -> list[str | pd.DataFrame | Figure]:
    stars, tree = study.stars, study.supported.tree
    medians = {name: stars[name] for name in ("[Fe/H]", "[Mg/Fe]", "age") if name in stars}
    table = pd.DataFrame(medians, index=range(len(stars))).groupby(study.branches).median().round(2)
    table = table.rename(columns={"age": "Age (Gyr)"})
    supports = [_support_of(tree, study.branches == branch) for branch in table.index]
    table = pd.DataFrame(supports, table.index, ["Exact support", "Transfer support"]).join(table)
    table.insert(0, "Stars", np.bincount(study.branches)[1:])
    parts: list[str | pd.DataFrame | Figure] = [
        "The tree is cut at long edges with many stars on both sides. Any tree can be cut so, whether or not its stars "
        "hold separate populations. A branch's support is that of the edge that parts its stars from the rest; one "
        "that lies between other branches has no such edge. The other figures are medians.",
        table.rename_axis("Branch").reset_index(),
    ]
    if planes := plot.chosen_planes(study):
        caption = " ".join(
            ["The branches in the abundance planes, without any far outliers.", *sentences.metallicity(study)]
        )
        parts.append(Figure("planes", caption, partial(plot.branch_planes, study, planes)))
    if "age" in stars:
        circular = " The root was placed to make this trend as strong as it can be." * (study.rooted_by == "age")
        draw = partial(plot.paths_against_age, study, unit)
        parts.append(Figure("paths", f"Path length against age.{circular}", draw))
    return parts


def _support_of(tree: phylo.Tree, chosen: np.ndarray) -> list[str]:
    rows = np.flatnonzero(misplaced(tree, chosen) == 0)
    return [f"{np.asarray(each)[rows[0]]:.0%}" if len(rows) else "" for each in (tree.support, tree.transfer)]
