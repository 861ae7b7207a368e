"""The result folder of the chemical-histories study."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pychem import gce
from pychem.report.folder import ResultFolder, provenance
from pychem.report.histories import figures as plot
from pychem.report.page import Figure, Page, Section
from pychem.report.phrases import made_with
from pychem.studies.histories import ERRORS, PAPER, THRESHOLDS, Histories
from pychem.studies.importance import TEST_SHARE

TITLE = "Which physics lets a tree tell two chemical histories apart?"
SOURCE = "“Disentangling chemical evolution histories with phylogenetic trees”"


def write(study: Histories, folder: ResultFolder, seed: int | None = None) -> Path:
    """Write the tables, the figures, the summary and the report. ``seed`` is only recorded."""
    tables = {
        "purity.csv": study.purity.drop(columns="mixture_purity"),
        "importance.csv": study.importance_table(),
        "mixtures.csv": study.purity[["fiducial", "model", "error", "purity", "mixture_purity"]],
    }
    return folder.write(Page(TITLE, findings(study), _sections(study, seed)), _summary(study, seed), tables)


def findings(study: Histories) -> list[str]:
    error, threshold = study.errors[-1], THRESHOLDS[-1]
    trees, mixtures = study.separated(), study.separated("mixture_purity")
    sentences = []
    for name in study.fiducials:
        ranking, paper = study.importance[name, THRESHOLDS[0]].ranking, _paper_count(study, name, error, threshold)
        cause = (
            f"the parameters that matter most are {', then '.join(ranking.index[:2])}"
            if ranking.iloc[0]
            else "no parameter matters"
        )
        sentences.append(
            f"{name}: at {error:g} dex, {trees.loc[(name, error), threshold]:,} of {len(study.grid):,} trees have "
            f"purity above {threshold}{f' (paper: {paper})' if paper else ''}, against "
            f"{mixtures.loc[(name, error), threshold]:,} Gaussian mixtures. For purity above {THRESHOLDS[0]}, "
            f"{cause}."
        )
    return sentences


def _paper_count(study: Histories, fiducial: str, error: float, threshold: float) -> int | None:
    return PAPER["separated"].get((fiducial, threshold)) if error == ERRORS[-1] and study.on_paper_grid else None


def _as_run(study: Histories, model: gce.Model) -> dict[str, object]:
    return model.replace(**study.settings.changes).parameters()


def _summary(study: Histories, seed: int | None) -> dict[str, Any]:
    trees, mixtures = study.separated(), study.separated("mixture_purity")
    return provenance(seed, study.engine) | {
        "inputs": {
            "grid": study.grid.labels,
            "base": _as_run(study, study.grid.base),
            "fiducials": {name: _as_run(study, model) for name, model in study.fiducials.items()},
            "yields": {each.name: each.to_pandas().to_dict("records") for each in study.yields},
            "scheme": study.settings.scheme,
            "dt": study.settings.dt,
            "end_time": float(study.settings.time[-1]),
            "elements": study.elements,
            "errors": study.errors,
            "largest_sigma": study.sigma,
            "tips": study.n_tips,
        },
        "models": len(study.grid),
        "trees": len(study.purity),
        "fiducials_together_purity": study.joint_tree.purity(study.joint_origins),
        "separated": [
            {
                "fiducial": name,
                "error": error,
                "threshold": threshold,
                "trees": count,
                "mixtures": mixtures.loc[(name, error), threshold],
                "paper": _paper_count(study, name, error, threshold),
            }
            for (name, error, threshold), count in trees.stack().items()
        ],
        "forests": [
            {
                "fiducial": name,
                "threshold": threshold,
                "accuracy": each.accuracy,
                "ranking": list(each.ranking.index),
            }
            for (name, threshold), each in study.importance.items()
        ],
    }


def _beside_paper(study: Histories) -> pd.DataFrame:
    error, trees, rows = study.errors[-1], study.separated(), []
    for (name, threshold), importance in study.importance.items():
        case, known = f"{name}, P > {threshold}", study.on_paper_grid and error == ERRORS[-1]
        accuracy = known and threshold in PAPER["accuracy"] and f"{PAPER['accuracy'][threshold]:.2f}"
        paper_count = _paper_count(study, name, error, threshold)
        paper_ranking = known and PAPER["ranking"].get((name, threshold))
        rows += [
            (case, "Trees that separate", trees.loc[(name, error), threshold], paper_count),
            ("", "Parameters, most important first", ", ".join(importance.ranking.index), paper_ranking),
            ("", "The forest's test accuracy", f"{importance.accuracy:.2f}", accuracy),
        ]
    joint = f"{study.joint_tree.purity(study.joint_origins):.3f}"
    rows.append(
        (
            "The fiducials together",
            "Purity without noise",
            joint,
            study.on_paper_grid and PAPER["together"],
        )
    )
    table = [(*row[:3], row[3] or "not in its text") for row in rows]
    return pd.DataFrame(table, columns=["Case", f"Result at {error:g} dex", "This run", "Paper"])


def _methods_compared(study: Histories) -> pd.DataFrame:
    trees, mixtures = study.separated(), study.separated("mixture_purity")
    means = study.purity.groupby(["fiducial", "error"], sort=False)[["purity", "mixture_purity"]].mean()
    columns = {
        f"{method}, P > {threshold}": counts[threshold]
        for threshold in THRESHOLDS
        for method, counts in (("Trees", trees), ("Mixtures", mixtures))
    }
    columns |= {
        "Trees, mean P": means["purity"].round(3),
        "Mixtures, mean P": means["mixture_purity"].round(3),
    }
    return pd.DataFrame(columns).rename_axis(["Fiducial", "Error (dex)"]).reset_index()


def _parameters(study: Histories) -> pd.DataFrame:
    def text(value: Any) -> str:
        return f"{value:g}" if isinstance(value, float) else str(value)

    rows = [
        {"Parameter": axis, "Grid values A, B, ...": ", ".join(map(text, values))}
        | {name: text(_as_run(study, model).get(axis, "")) for name, model in study.fiducials.items()}
        for axis, values in study.grid.labels.items()
    ]
    return pd.DataFrame(rows)


def _sections(study: Histories, seed: int | None) -> list[Section]:
    def figure(number: int, draw: Callable[..., Any], caption: str, **options: Any) -> Figure:
        name = f"figure_{number:02}_{draw.__name__}"
        source = f"The paper's figure {number}." if number <= 13 else "Not in the paper."
        return Figure(name, f"{caption} {source}", partial(draw, study, **options))

    error, (strict, loose) = f"{study.errors[-1]:g} dex", THRESHOLDS
    shapley = "A point for each grid model; beside each parameter, its mean absolute Shapley value."
    return [
        Section(
            "Beside the paper",
            [
                f"This run follows {SOURCE}. Each of {len(study.grid):,} one-zone galaxies is mixed with a fiducial "
                f"one, {study.n_tips} of their time steps are drawn as stars, and a neighbour-joining tree is built "
                f"on {len(study.elements)} abundances [X/H]. The tree is cut at its most even edge. Its "
                "purity P is the commoner galaxy's share of a side, averaged over the two: 1 is a clean split, and "
                "0.5 none.",
                _beside_paper(study),
                figure(5, plot.purities, "Purity of the trees at each abundance error."),
            ],
        ),
        Section(
            "What decides whether a tree separates",
            [
                "eta is the mass-loading factor of the outflow, nu the star formation efficiency, gas_mass the gas at "
                "the start, and inflow_mass and inflow_time the total and the e-folding time of the inflow. A random "
                f"forest learns from {1 - TEST_SHARE:.0%} of the models which trees separate at {error}.",
                figure(6, plot.shapley_values, f"What lifts a tree above P = {strict}. {shapley}", threshold=strict),
                figure(12, plot.shapley_values, f"The same above P = {loose}.", threshold=loose),
            ],
        ),
        Section(
            "The fiducial galaxies",
            [
                figure(1, plot.star_formation, "Star formation histories."),
                figure(2, plot.enrichment, "Abundances in the gas over time."),
                figure(11, plot.fiducial_planes, f"The same elements over {study.reference}."),
                figure(
                    3,
                    plot.fiducial_trees,
                    "Each model's tree of all its steps, without noise. The ring is on the most even edge.",
                ),
                figure(4, plot.joint_tree, "One tree of all the fiducials' steps."),
            ],
        ),
        Section(
            "Grid models, one by one",
            [
                figure(7, plot.example_trees, f"Trees at {error}, hung from their bifurcations."),
                figure(
                    8,
                    plot.example_planes,
                    f"Their models' steps. The lines enclose 68% of the stars at {error}.",
                ),
                figure(9, plot.example_budgets, "Their star formation, and the mass that it has locked up."),
                figure(10, plot.example_paths, "The path from each tip to the bifurcation, by the tip's branch."),
            ],
        ),
        Section(
            "Trees against Gaussian mixtures",
            [
                "A mixture of two Gaussians is fitted to the very stars of each tree, and its two groups are scored "
                "as the tree's two sides are. The paper does this for ten samples, and finds that mixtures part "
                "metal-poor from metal-rich stars, whatever their origin, when the tracks are long. Here it is done "
                "for the whole grid. A mixture that only sets a few stars apart still scores about 0.75, so "
                "compare the counts above the thresholds, not the means.",
                _methods_compared(study),
                figure(
                    14,
                    plot.trees_against_mixtures,
                    "A point for each sample. Above the line, the tree does better.",
                ),
                figure(
                    13,
                    plot.example_mixtures,
                    f"The example stars at {error}, with the mixture's smaller group ringed.",
                ),
            ],
        ),
        Section(
            "Inputs",
            [
                _parameters(study),
                "Masses are in solar masses, times in Gyr and nu per year. A model's name has a letter for each "
                f"parameter, in this order. The largest noise has a standard deviation of {study.sigma:.3g} dex.",
                "By default pychem departs from the paper's text in three places, each inferred from reproducing its "
                "results. The fiducials' initial gas masses are those of its Table 1, a tenth of those in its text. "
                "The dwarf's nu is 1e-10, not 1e-9. Errors are a Gaussian's sigma, not its full width at half maximum.",
                f"{made_with(seed, study.engine)} The model follows "
                f"Andrews et al. (2017), with the {study.settings.scheme} scheme and steps of "
                f"{study.settings.dt:g} Gyr to {study.settings.time[-1]:g} Gyr. Its yields are these.",
                *(each.to_pandas().rename(columns=str.title) for each in study.yields),
            ],
        ),
    ]
