"""The result folder of the mergers study."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pychem.mergers.features import APERTURE
from pychem.mergers.mocks import COMPLETENESS
from pychem.report.folder import ResultFolder, provenance
from pychem.report.mergers import figures as plot
from pychem.report.page import Figure, Page, Section
from pychem.report.phrases import made_with
from pychem.studies.mergers import PAPER, Mergers

SOURCE = "Pasquato & Chung (2016), “Merged or monolithic?”"
#: The presets' runs keep their energy to better than this.
LARGE_DRIFT = 0.05


def write(study: Mergers, folder: ResultFolder, seed: int | None = None, suite: str = "given") -> Path:
    """Write the tables, the figures, the summary and the report. ``seed`` and ``suite`` are only recorded."""
    summary = provenance(seed, study.engine) | {
        "inputs": {"suite": suite, "runs": _runs(study).to_dict("records"), "mocks": len(study.mocks.run)},
        "errors": study.to_pandas().to_dict("records"),
        "error_of_guessing": study.guessing,
        "pc1_w0_spearman": study.pc1_follows_w0,
        "components_kept": study.components.x.shape[1],
        "largest_energy_drift": _largest_drift(study),
    }
    page = Page("Merged or monolithic?", findings(study), _sections(study, seed, suite))
    tables = {"errors.csv": study.to_pandas(), "trials.csv": study.trials, "mocks.csv": study.mocks.to_pandas()}
    return folder.write(page, summary, tables)


def findings(study: Mergers) -> list[str]:
    means = study.to_pandas().query("not drop_pc1").groupby(["features", "split"])["mean"]

    def three(features: str, split: str) -> str:
        return " / ".join(f"{value:.1%}" for value in means.get_group((features, split)))

    paper = " / ".join(f"{value:.0%}" for value in PAPER[False].values())
    found = [
        f"On a run that it has not seen, the paper's method is wrong {three('deciles', 'run')} of the time (C5.0 / "
        f"kNN / SVM). Always giving the commoner answer is wrong {study.guessing:.1%} of the time.",
        "On the paper's random halves, which put snapshots of one run on both sides, it is wrong "
        f"{three('deciles', 'snapshot')} of the time (paper: {paper}).",
        f"With ellipticity features instead, the errors on an unseen run are {three('ellipticity', 'run')}.",
    ]
    if (drift := _largest_drift(study)) > LARGE_DRIFT:
        found.append(
            f"The energy of a run drifted by {drift:.0%}, so these errors may reflect the integration and not the "
            "clusters. Give the runs a smaller dt or a larger softening."
        )
    return found


def _largest_drift(study: Mergers) -> float:
    return max(each.energy_drift or 0 for each in study.simulations)


def _runs(study: Mergers) -> pd.DataFrame:
    rows = [
        (each.name, each.is_merger, len(each.times), "" if each.energy_drift is None else f"{each.energy_drift:.2%}")
        for each in study.simulations
    ]
    return pd.DataFrame(rows, columns=["run", "merger", "snapshots", "energy_drift"])


def _error_table(study: Mergers) -> pd.DataFrame:
    rows: list[tuple[Any, ...]] = [
        (
            "The paper's result",
            "Random halves",
            "without" if drop else "with",
            *(f"{value:.2f}" for value in values.values()),
        )
        for drop, values in PAPER.items()
    ]
    for (features, split, drop), part in study.to_pandas().groupby(["features", "split", "drop_pc1"], sort=False):
        cells = (f"{mean:.3f} ± {sd:.3f}" for mean, sd in zip(part["mean"], part["sd"], strict=True))
        rows.append(
            (
                features.capitalize(),
                "An unseen run" if split == "run" else "Random halves",
                "without" if drop else "with",
                *cells,
            )
        )
    return pd.DataFrame(rows, columns=["Features", "Tested on", "PC1", *plot.NAMES.values()])


def _sections(study: Mergers, seed: int | None, suite: str) -> list[Section]:
    def figure(draw: Any, caption: str) -> Figure:
        return Figure(draw.__name__, caption, partial(draw, study))

    unseen = (
        study.trials.query("split == 'run' and not drop_pc1").groupby(["trial", "features"])["error"].mean().unstack()
    )
    runs = (
        _runs(study)
        .join(unseen.round(2), on="run")
        .assign(merger=lambda rows: rows["merger"].map({True: "merger", False: "monolithic"}))
    )
    runs.columns = [
        "Run",
        "Kind",
        "Snapshots",
        "Energy drift",
        "Error when unseen: deciles",
        "Error when unseen: ellipticity",
    ]
    follows = (
        ""
        if study.pc1_follows_w0 is None
        else f" PC1 follows W0 with a Spearman correlation of {study.pc1_follows_w0:.2f}."
    )
    return [
        Section(
            "How often the classifiers are wrong",
            [
                figure(plot.errors, "A real cluster is always a run that the classifier has not seen."),
                f"The method is that of {SOURCE} (its figure 1). Each snapshot is turned at random and projected, and "
                f"{COMPLETENESS:.0%} of the stars within a square four half-number radii wide are kept. Ellipticity is "
                f"measured within {APERTURE:g} half-number radii, with as many stars in every run. The features are "
                "reduced to principal components on the training mocks alone, and three classifiers learn from those. "
                "The table gives the mean error and its standard deviation over the trials.",
                _error_table(study),
            ],
        ),
        Section(
            "What the features see",
            [
                figure(plot.components, f"The deciles' first four components. The paper's figures 4 and 5.{follows}"),
                "Where each run forms its own clump along PC1, a classifier can score well on random halves by "
                "recognising the run, which tells it nothing about a new one.",
                figure(plot.ellipticities, "The ellipticity of each mock. Not in the paper."),
            ],
        ),
        Section(
            "The simulations",
            [
                figure(
                    plot.snapshots,
                    "The first and last snapshots of a run of each kind, at times in the run's own units. "
                    "The paper's figures 2 and 3.",
                ),
                runs,
                *(note for each in study.simulations for note in each.notes),
                "pychem's own runs use a softened tree code, not the paper's NBODY6, and have no stellar evolution. "
                f"The presets have no tides or rotation. Suite: {suite}. {made_with(seed, study.engine)}",
            ],
        ),
    ]
