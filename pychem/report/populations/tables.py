"""The tables and the summary of the populations study."""

from typing import Any

import numpy as np
import pandas as pd

from pychem.populations import Stability
from pychem.report import referee, sample, verdict
from pychem.report.folder import provenance
from pychem.report.phrases import listed
from pychem.report.populations.findings import sizes
from pychem.studies.populations import PAPER, Populations


def files(study: Populations) -> dict[str, pd.DataFrame]:
    by_k = {k: each.to_pandas() for k, each in sorted((study.paper.cuts | {study.k: study.found}).items())}
    tables = {
        "groups.csv": study.to_pandas(),
        "stability.csv": pd.concat(by_k, names=["k"]).reset_index("k"),
        "gap.csv": study.gap.to_pandas(),
        "ages.csv": study.age_pairs,
        "assigned.csv": study.assigned,
        "paper_gap.csv": study.paper.gap.to_pandas(),
        "paper_ages.csv": study.paper.age_pairs,
    }
    return {name: table for name, table in tables.items() if table is not None}


def summary(study: Populations, seed: int | None) -> dict[str, Any]:
    tree, paper, ages = study.hierarchy.tree, study.paper, study.paper.ages
    return provenance(seed, tree.engine) | {
        "inputs": sample.summary(study.stars, study.hierarchy.abundances.labels),
        "histories": verdict.summary(study.histories),
        "stars": len(study.stars),
        "k": study.k,
        "k_given": study.k_given,
        "method": study.method,
        "group_sizes": sizes(study.found),
        "groups": _records(study.found),
        "stability_from": study.found.method,
        "redraws": study.found.redraws,
        "subsample": study.hierarchy.subsample,
        "ordered_by": study.ordered_by,
        **referee.summary(study.review),
        "gap_k": study.gap.k,
        "paper": {"gap_k": paper.gap.k, "group_sizes": sizes(paper.found), "groups": _records(paper.found)},
        "two_groups": sizes(paper.cuts[2]),
        "two_groups_embedded": {name: np.bincount(each)[1:] for name, each in paper.embedded_groups.items()},
        "high_alpha_by_eye": None if paper.high_alpha is None else paper.high_alpha.sum(),
        "cumulative_variance": paper.components.explained.cumsum(),
        "top_heights": tree.height[::-1][: len(PAPER.heights)],
        "within_sum_of_squares": tree.within_sum_of_squares(len(PAPER.heights)),
        "ties": tree.ties,
        "distinct_ages": ages and {"k": ages.k, "stars": ages.n_stars, "draws": ages.to_pandas().to_dict("records")},
        "skipped": paper.skipped,
    }


def groups(study: Populations, found: Stability) -> pd.DataFrame:
    """Each group's size, evidence and medians."""
    stars = study.stars
    table = pd.DataFrame({"Group": np.arange(found.k) + 1, "Stars": [f"{size:,}" for size in sizes(found)]})
    if found.k > 1:
        table["Stability"], table["Valley, p"] = found.jaccard.round(2), [f"{p:.2g}" for p in found.valley_p]
        answers = {"yes": found.stable, "no: no valley": found.repeats, "no: does not repeat": found.separated}
        table["Holds"] = np.select(list(answers.values()), list(answers), "no: fails both")
    values = {name: stars[name] for name in ("[Fe/H]", "[Mg/Fe]") if name in stars}
    values |= {"Age (Gyr)": stars["age"]} if "age" in stars else {}
    values |= {"R (kpc)": stars["R"], "|z| (kpc)": np.abs(stars["z"])} if "R" in stars else {}
    medians = pd.DataFrame(values, index=range(len(stars))).groupby(found.groups).median()
    return table.join(medians.round(2), on="Group")


def age_neighbours(pairs: pd.DataFrame) -> pd.DataFrame:
    shown = pairs.drop_duplicates("minus").round(3).drop(columns="p")
    for name in ("means_differ", "distributions_differ"):
        shown[name] = np.where(shown[name], "yes", "no")
    names = ["Group", "Minus group", "Mean log age (dex)", "±", "Means differ", "KS distance", "Distributions differ"]
    return shown.set_axis(names, axis=1).astype(object).fillna("too few")


def beside_paper(study: Populations) -> pd.DataFrame:
    def shares(draws: Any) -> str:
        return ", ".join(f"{k}: {share:.0%}" for k, share in draws)

    tree, paper, ages, top = study.hierarchy.tree, study.paper, study.paper.ages, len(PAPER.heights)
    explained = paper.components.explained.cumsum()[1:3]
    rows = [
        ("Variance in 2 and 3 components", len(explained) and listed(explained, ".1%"), listed(PAPER.explained, ".0%")),
        ("Two groups", listed(sizes(paper.cuts[2]), ","), listed(PAPER.two_groups, ",")),
        ("High-α by eye", paper.high_alpha is not None and f"{paper.high_alpha.sum():,}", f"{PAPER.high_alpha:,}"),
        ("The highest merges", listed(tree.height[::-1][:top], ".1f"), listed(PAPER.heights, ".1f")),
        (
            "Sum of squares within 1, 2, ... groups",
            listed(tree.within_sum_of_squares(top), ",.0f"),
            "It gives the merge heights this name",
        ),
        ("Groups by its gap statistic", paper.gap.k, PAPER.gap_k),
        ("Groups with distinct mean ages", ages and ages.k, PAPER.distinct_ages),
        ("The same, with ages redrawn", ages and shares(ages.to_pandas().itertuples(False)), shares(PAPER.age_draws)),
    ]
    return pd.DataFrame(
        [(name, ours or "skipped", theirs) for name, ours, theirs in rows],
        columns=["", "This sample", "The paper's red clump"],
    )


def _records(found: Stability) -> list[dict[str, Any]]:
    return found.to_pandas().replace({np.nan: None}).to_dict("records")
