"""The result folder of the populations study."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pychem.populations.ages import YOUNGEST
from pychem.populations.stability import STABLE
from pychem.report import sample
from pychem.report.folder import ResultFolder, provenance
from pychem.report.page import Figure, Page, Section
from pychem.report.populations import figures as plot
from pychem.studies.populations import PAPER, REFERENCES, Populations

SOURCE = "“Tracing the assembly of the Milky Way's disk through abundance clustering”"


def write(
    study: Populations, folder: ResultFolder, seed: int | None = None, assigned: pd.DataFrame | None = None
) -> Path:
    """Write the tables, the figures, the summary and the report. ``seed`` is only recorded."""
    page = Page(f"{study.stars.source}: groups by abundance", findings(study), _sections(study, seed))
    tables = {
        "groups.csv": study.to_pandas(),
        "stability.csv": _stability_table(study),
        "gap.csv": study.gap.to_pandas(),
        "ages.csv": study.age_pairs,
        "assigned.csv": assigned,
    }
    return folder.write(
        page, _summary(study, seed), {name: table for name, table in tables.items() if table is not None}
    )


def findings(study: Populations) -> list[str]:
    limit = ", the most that it tries" if study.gap.k == len(study.gap.gap) else ""
    sentences = [
        sample.sentence(study.stars, study.hierarchy.abundances.labels),
        _which_hold(study),
        f"Groups, by falling {study.ordered_by}: {_listed(_sizes(study.groups))} stars. "
        f"The gap statistic suggests {study.gap.k}{limit}.",
    ]
    if study.ages:
        sentences.append(
            f"The most groups with distinct mean ages is {study.ages.k}, from {study.ages.n_stars:,} ages."
        )
    return sentences


def _which_hold(study: Populations) -> str:
    def holding(k: int) -> str:
        stable = study.stability[k].stable
        return (
            "all"
            if stable.all()
            else f"only group {', '.join(map(str, np.flatnonzero(stable) + 1))}"
            if stable.any()
            else "none"
        )

    any_cut = study.stability[study.k]
    how = "within their errors" if any_cut.method == "errors" else "by resampling, since the table gives no errors"
    cuts = "; ".join(
        f"of {k} groups, {holding(k)}" for k in sorted(study.stability, key=lambda k: k != study.k) if k > 1
    )
    return f"Which groups hold when the stars are redrawn {any_cut.redraws} times {how}: {cuts}."


def _stability_table(study: Populations) -> pd.DataFrame:
    return pd.concat({k: each.to_pandas() for k, each in study.stability.items()}, names=["k"]).reset_index("k")


def _sizes(groups: np.ndarray) -> list[int]:
    return np.bincount(groups)[1:].tolist()


def _listed(values: Any, form: str = ",") -> str:
    return "; ".join(format(value, form) for value in values)


def _summary(study: Populations, seed: int | None) -> dict[str, Any]:
    tree, ages = study.hierarchy.tree, study.ages
    return provenance(seed, tree.engine) | {
        "inputs": sample.summary(study.stars, study.hierarchy.abundances.labels),
        "stars": len(study.stars),
        "k": study.k,
        "group_sizes": _sizes(study.groups),
        "groups": study.stability[study.k].to_pandas().to_dict("records"),
        "stability_from": study.stability[study.k].method,
        "redraws": study.stability[study.k].redraws,
        "ordered_by": study.ordered_by,
        "two_groups": _sizes(study.cut(2)),
        "two_groups_embedded": {name: _sizes(groups) for name, groups in study.embedded_groups.items()},
        "high_alpha_by_eye": None if study.high_alpha is None else study.high_alpha.sum(),
        "cumulative_variance": study.components.explained.cumsum(),
        "top_heights": tree.height[::-1][:6],
        "within_sum_of_squares": tree.within_sum_of_squares(6),
        "ties": tree.ties,
        "gap_k": study.gap.k,
        "distinct_ages": ages and {"k": ages.k, "stars": ages.n_stars, "draws": ages.to_pandas().to_dict("records")},
        "skipped": study.skipped,
    }


def _beside_paper(study: Populations) -> pd.DataFrame:
    tree, ages = study.hierarchy.tree, study.ages
    draws = ages and ", ".join(f"{k}: {share:.0%}" for k, share in ages.to_pandas().itertuples(index=False))
    rows = [
        (
            "Variance in 2 and 3 components",
            _listed(study.components.explained.cumsum()[1:3], ".1%"),
            _listed(PAPER["explained"], ""),
        ),
        ("Two groups", _listed(_sizes(study.cut(2))), _listed(PAPER["two_groups"])),
        ("High-α by eye", study.high_alpha is not None and f"{study.high_alpha.sum():,}", f"{PAPER['high_alpha']:,}"),
        ("The highest merges", _listed(tree.height[::-1][:6], ".1f"), _listed(PAPER["heights"], ".1f")),
        (
            "Sum of squares within 1, 2, ... groups",
            _listed(tree.within_sum_of_squares(6), ",.0f"),
            "it gives the heights this name",
        ),
        ("Groups by the gap statistic", study.gap.k, PAPER["gap_k"]),
        ("Groups with distinct mean ages", ages and ages.k, PAPER["distinct_ages"]),
        ("The same, with ages redrawn", draws, PAPER["age_draws"]),
    ]
    return pd.DataFrame(
        [(name, ours or "skipped", theirs) for name, ours, theirs in rows],
        columns=["", "This sample", "The paper's red clump"],
    )


def _group_table(study: Populations) -> pd.DataFrame:
    stars, groups = study.stars, study.groups
    medians = {name: stars[name] for name in ("[Fe/H]", "[Mg/Fe]") if name in stars}
    medians |= {"Age (Gyr)": stars["age"]} if "age" in stars else {}
    medians |= {"R (kpc)": stars["R"], "|z| (kpc)": np.abs(stars["z"])} if "R" in stars else {}
    table = pd.DataFrame(medians, index=range(len(stars))).groupby(groups).median().round(2).astype(object).fillna("")
    table.insert(0, "Stars", [f"{size:,}" for size in _sizes(groups)])
    holds = study.stability[study.k]
    table.insert(1, "Stability", holds.jaccard.round(2))
    table.insert(
        2,
        "Holds",
        np.select([holds.stable, holds.jaccard < STABLE], ["yes", "no"], "no: may be a slice of one Gaussian"),
    )
    return table.rename_axis("Group").reset_index()


def _age_parts(study: Populations) -> list[Any]:
    if (pairs := study.age_pairs) is None or study.ages is None:
        return []
    shown = pairs.drop_duplicates("minus").round(3).drop(columns="p")
    for name in ("means_differ", "distributions_differ"):
        shown[name] = np.where(shown[name], "yes", "no")
    shown.columns = [
        "Group",
        "Minus group",
        "Mean log age (dex)",
        "±",
        "Means differ",
        "KS distance",
        "Distributions differ",
    ]
    text = (
        f"{study.ages.n_stars:,} of the clustered stars have an age of {YOUNGEST} Gyr or more. Of {len(pairs)} pairs "
        f"of groups, {pairs['means_differ'].sum()} differ in mean log age (Dunnett's procedure) and "
        f"{pairs['distributions_differ'].sum()} in their whole distributions (Kolmogorov-Smirnov), each at 95% "
        "confidence over all pairs. These are the neighbours in age:"
    )
    return [text, shown.astype(object).fillna("too few")]


def _sections(study: Populations, seed: int | None) -> list[Section]:
    def figure(draw: Callable[..., Any], caption: str, numbers: str, shown: Any = True) -> list[Figure]:
        return [Figure(draw.__name__, f"{caption} The paper's {numbers}.", partial(draw, study))] if shown else []

    tree, has_line = study.hierarchy.tree, study.high_alpha is not None
    ticks = " Ticks along the top mark stars that are high-α by eye but in the low-α group." * has_line
    ties = ["Some merges were tied, as is usual with rounded abundances, so other trees fit equally well."] * tree.ties
    sections = [
        Section(
            "The groups",
            [
                f"This analysis follows {SOURCE}: Ward's method on abundances scaled to unit standard deviation. "
                "A group's stability is its mean overlap (Jaccard index) with its counterpart in a redraw. It holds "
                f"from {STABLE}, unless the stars along a split above it are consistent with one Gaussian. The other "
                "figures are medians.",
                _group_table(study),
                *figure(plot.hierarchy, f"The top of the tree. Groups on grey do not hold.{ticks}", "figures 2 and 9"),
                *figure(plot.all_planes, "The groups in every abundance.", "figures 8 and 16"),
                *figure(
                    plot.gap_curve,
                    f"The gap statistic against {REFERENCES} uniform samples; the line marks its choice.",
                    "figure 10",
                ),
                *figure(plot.groups_by_k, "The tree cut at several depths.", "figure 11"),
            ],
        ),
        Section(
            "The first split",
            [
                *figure(
                    plot.by_eye, "Two groups, and the line of Weinberg et al. (2019).", "figures 1 and 8", has_line
                ),
                *figure(plot.two_groups, "Two groups, found again in two dimensions.", "figure 3"),
                *figure(
                    plot.projections,
                    "The two groups of all dimensions, projected.",
                    "figures 6 and 7",
                    study.embeddings,
                ),
            ],
        ),
        Section(
            "How the elements vary together",
            [
                *figure(plot.correlations, "Correlations, by nucleosynthetic family.", "figure 4"),
                *figure(plot.loadings, "Each abundance's part in the first principal components.", "figure 5"),
            ],
        ),
        Section("Beside the paper", [_beside_paper(study)]),
        sample.section(
            study.stars,
            study.hierarchy.abundances.labels,
            *ties,
            *(f"Skipped. {step}" for step in study.skipped),
            f"Seed: {'not recorded' if seed is None else seed}. Engine: {tree.engine}.",
        ),
    ]
    if study.ages:
        outlines = figure(plot.contours, "Lines around half of each group's stars.", "figures 12 to 15")
        sections.insert(1, Section("Ages", [*_age_parts(study), *outlines]))
    return sections
