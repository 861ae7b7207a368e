"""The result folder of a verdict on one real cluster, or on several."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pychem import mergers
from pychem.mergers.verdict import LIKELY, UNLIKELY
from pychem.report.folder import ResultFolder, provenance
from pychem.report.mergers import verdict_figures as plot
from pychem.report.page import Figure, Page, Section
from pychem.report.phrases import made_with

MEANING = {
    "motions": (
        "Merger-like means radial orbits with little spin. That is the mark of violent relaxation, which a merger is "
        "one way to get; a slowly rotating collapse is another. Relaxation and strong tides erase the mark, so its "
        "absence does not rule out a merger long ago."
    ),
    "ellipticity": (
        "This rests on shape alone, which says little about an old cluster: remnants grow round, and rotation, tides "
        "and patchy completeness flatten the others. Proper motions would show violent relaxation with little spin, "
        "which a merger is one way to get."
    ),
}
PRIORS = "The probability starts from even odds, and holds for the simulations' priors."


def verdict_findings(verdict: mergers.Verdict) -> list[str]:
    sentences, rates = [str(verdict)], verdict.error_rates
    if rates:
        rivals = [kind for kind in plot.KINDS if f"against_{kind}" in rates]
        names = {"king": "King models", "collapse": "collapses"}
        age = "" if verdict.age is None else f" at {verdict.age:.2g} relaxation time{'s' * (verdict.age != 1)}"
        if verdict.against:
            each = " and ".join(f"{verdict.against[kind]:.2f} against {names[kind]} alone" for kind in rivals)
            sentences.append(f"{PRIORS} It is {each}.")
        each = " and ".join(f"{rates[f'against_{kind}']:.0%} against {names[kind]}" for kind in rivals)
        sentences.append(
            f"On unseen runs{age}, observed as this cluster was, the balanced error is {rates['all']:.0%} in all; "
            f"taking one rival at a time, it is {each}."
        )
        if verdict.outside:
            sentences.append(
                f"It lies beyond every mock in: {'; '.join(map(plot.LABELS.__getitem__, verdict.outside))}."
            )
        sentences += [] if verdict.withheld else [MEANING[verdict.features]]
    cuts = "".join(f"; {removed:,} cut for {reason}" for reason, removed in verdict.members.cuts if removed)
    counts = f"Members: {len(verdict.members.positions):,}{cuts}."
    if rates:
        counts += (
            f" Of those, {len(verdict.stars):,} within {verdict.sample.field:.1f} half-number radii were used, "
            f"{verdict.sample.n_motions:,} of them with proper motions."
        )
    return [*sentences, *verdict.sample.notes, counts, *verdict.members.notes]


def verdict_table(verdicts: Sequence[mergers.Verdict]) -> pd.DataFrame:
    return pd.concat([each.to_pandas() for each in verdicts], ignore_index=True)


def overview(verdicts: Sequence[mergers.Verdict]) -> pd.DataFrame:
    """The columns that fit on a screen."""
    table = verdict_table(verdicts)[["cluster", "verdict", "probability", "error", "stars_used", "motions_used"]]
    return table.assign(**{name: table[name].map("{:.2f}".format).replace("nan", "") for name in table.columns[2:4]})


def write_verdict(
    verdict: mergers.Verdict, folder: ResultFolder, seed: int | None = None, suite: str = "given"
) -> Path:
    """Write the tables, the figures, the summary and the report. ``seed`` and ``suite`` are only recorded."""
    tables = {"verdicts.csv": verdict.to_pandas()}
    if verdict.mocks:
        tables["mocks.csv"] = verdict.mocks.to_pandas().assign(probability=verdict.mock_probabilities)
    page = Page(
        f"{verdict.members.source}: a merger remnant?", verdict_findings(verdict), _evidence(verdict, seed, suite)
    )
    return folder.write(page, provenance(seed, verdict.engine) | _summary(verdict, suite), tables)


def write_verdicts(
    verdicts: Sequence[mergers.Verdict], folder: ResultFolder, seed: int | None = None, suite: str = "given"
) -> Path:
    """Write one table for several clusters, and a report with what was found for each."""
    answers = pd.Series([each.answer for each in verdicts]).value_counts()
    findings = [
        f"Of {len(verdicts):,} clusters: {', '.join(f'{n:,} {answer}' for answer, n in answers.items())}.",
        PRIORS,
        MEANING["motions"],
    ]
    sections = [Section(each.members.source, verdict_findings(each)) for each in verdicts]
    page = Page("Merger remnants?", findings, [Section("The verdicts", [overview(verdicts)]), *sections])
    engine = next((each.engine for each in verdicts if each.engine), None)
    summary = provenance(seed, engine) | {"clusters": [_summary(each, suite) for each in verdicts]}
    return folder.write(page, summary, {"verdicts.csv": verdict_table(verdicts)})


def _summary(verdict: mergers.Verdict, suite: str) -> dict[str, Any]:
    members = verdict.members
    return {
        "inputs": {
            "source": members.source,
            "suite": suite,
            "runs": len(set(verdict.mocks.run)) if verdict.mocks else 0,
            "age": verdict.age,
            "features": verdict.features,
            "cuts": [cut._asdict() for cut in members.cuts],
        },
        "members": len(members.positions),
        "stars_used": len(verdict.stars),
        "motions_used": verdict.sample.n_motions,
        "magnitude_limits": dict(verdict.sample.limits),
        "verdict": str(verdict),
        "answer": verdict.answer,
        "merger_like": verdict.merger_like,
        "probability": verdict.probability,
        "probability_against": verdict.against,
        "votes": verdict.votes,
        "error_rates": verdict.error_rates,
        "measured": verdict.measured,
        "outside": verdict.outside,
        "notes": [*verdict.sample.notes, *members.notes],
    }


def _evidence(verdict: mergers.Verdict, seed: int | None, suite: str) -> list[Section]:
    if not (mocks := verdict.mocks):
        return []

    def figure(draw: Any, caption: str) -> Figure:
        return Figure(draw.__name__, caption, partial(draw, verdict))

    kinds = {name: mocks.kind == kind for kind, name in plot.KINDS.items() if kind in mocks.kind}
    rows = [
        {"Feature": plot.LABELS[name], "This cluster": f"{verdict.measured[name]:.3f}"}
        | {kind: "{:.3f} to {:.3f}".format(*np.quantile(values[own], [0.05, 0.95])) for kind, own in kinds.items()}
        for name, values in mocks.features.items()
    ]
    chances = np.asarray(verdict.mock_probabilities)
    answers = {"Merger-like": chances > LIKELY, "Not merger-like": chances < UNLIKELY}
    answers["Undecided"] = (chances >= UNLIKELY) & (chances <= LIKELY)
    outcomes = [
        {"Mocks of": kind} | {answer: f"{given[own].mean():.0%}" for answer, given in answers.items()}
        for kind, own in kinds.items()
    ]
    method = (
        f"{len(mocks.run):,} mocks were made of the {len(set(mocks.run))} runs of the suite “{suite}”, with this "
        "cluster's star count, field, crowding and errors, and with patchy completeness. Annuli are numbered outwards. "
        "Radial anisotropy is the difference of the mean squared radial and tangential motions over their sum. "
        f"The table gives the range of 90% of the mocks. {made_with(seed, verdict.engine)}"
    )
    return [
        Section(
            "The evidence",
            [
                figure(plot.cluster, "The members that were used, and the cluster among its mocks."),
                figure(plot.features, "The cluster among its mocks, in each feature."),
                method,
                pd.DataFrame(rows),
            ],
        ),
        Section(
            "How far the probability can be trusted",
            [
                figure(plot.calibration, "What the mocks were given when their run was unseen. Grey is undecided."),
                pd.DataFrame(outcomes),
            ],
        ),
    ]
