"""The result folder of a fit."""

import io
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from pychem import gce
from pychem.inference import Fit
from pychem.inference.predictive import DEX, GAP, LEVEL, REPLICAS
from pychem.report import sample, verdict
from pychem.report.fit import corner, figures, wording
from pychem.report.folder import ResultFolder, provenance
from pychem.report.page import Figure, Page, Section


def write(fit: Fit, folder: ResultFolder, seed: int | None = None) -> Path:
    likelihood = fit.best.likelihood
    ratios = tuple(label for label in likelihood.labels if label.startswith("["))
    sections = [*filter(None, [verdict.section(fit.histories)]), *_sections(fit), sample.section(fit.stars, ratios)]
    summary = {
        **provenance(seed, None),
        "histories": verdict.summary(fit.histories),
        **sample.summary(fit.stars, ratios),
        "stars": len(fit.stars),
        "setup": likelihood.setup.name,
        "fixed": likelihood.parameters.fixed,
        "names": fit.names,
        "converged": fit.converged,
        "effective_samples": fit.parameters["ess"].min(),
        "r_hat": fit.parameters["r_hat"].max(),
        "evaluations": fit.evaluations,
        "approximation": wording.approximation(fit),
        "log_likelihood": fit.best.log_likelihood,
        "predictive_check": {"passed": fit.check.passed, "failures": fit.check.failures},
        "cautions": wording.cautions(fit),
        "scale": wording.anchor(fit),
        "parameters": fit.parameters.to_dict("records"),
    }
    return folder.write(Page("A fitted history", wording.findings(fit), sections), summary, _files(fit, ratios))


def _files(fit: Fit, ratios: tuple[str, ...]) -> dict[str, pd.DataFrame | str | bytes]:
    chain, draw = np.indices(fit.draws.shape[:2]).reshape(2, -1)
    arrays = io.BytesIO()
    np.savez(arrays, **fit.chains)  # type: ignore[arg-type]
    elements = fit.best.likelihood.curves.elements
    return {
        "parameters.csv": fit.parameters,
        "stars.csv": pd.concat([fit.stars.result_columns(ratios), fit.by_star], axis=1),
        "samples.csv": pd.concat(
            [pd.DataFrame({"chain": chain, "draw": draw}), fit.samples.astype(np.float32)], axis=1
        ),
        "samples.npz": arrays.getvalue(),
        "checks.csv": fit.check.table,
    } | {
        f"model_{number}.toml" if len(fit.names) > 1 else "model.toml": gce.model_toml(model, elements)
        for number, model in enumerate(fit.models.values(), 1)
    }


def _sections(fit: Fit) -> list[Section]:
    table, tests = fit.parameters, fit.check.table
    shown = pd.DataFrame(
        {
            "History": table["history"],
            "Parameter": table["parameter"],
            "Median (68% interval)": [wording.interval(*row) for row in table[["median", "low", "high"]].to_numpy()],
            "Effective samples": table["ess"].astype(int),
            "R-hat": table["r_hat"].round(3),
            "Prior": table["prior"],
            "Note": table["note"],
        }
    )
    replicas = figures.replicas_of(fit)
    planes = [
        Figure(
            "tracks",
            "The best track, with paler ones drawn from the posterior, from where the first 0.1% of its stars have "
            "formed. Crosses are likely outliers, triangles are upper limits, and the bars show the median errors.",
            partial(figures.tracks, fit),
        )
    ] * (len(fit.best.likelihood.labels) > 1)
    residuals = [
        Figure(
            "residuals",
            "Each measurement less the star's mean place on the best track. Points with bars are medians in equal "
            "parts of the sample, with their errors.",
            partial(figures.residuals, fit),
        )
    ] * len(planes)
    distributions = Figure(
        "distributions",
        "The stars, and the median and 90% range of replicas drawn from the posterior with the same errors.",
        partial(figures.distributions, fit, replicas),
    )
    check = (
        f"The stars are compared with {REPLICAS} replicas. A test fails if p is at most {LEVEL:g}, allowing for the "
        f"number of tests, and the discrepancy is over {GAP:.0%} of the stars or {DEX:g} dex."
    )
    units = (
        "nu is the star formation efficiency, per year, and eta the mass-loading factor. Times and ages are in Gyr, "
        "scatters in dex, and each scale is a factor on a yield."
    )
    posterior = Figure("corner", "The posterior. Contours hold 68% and 95% of it.", partial(corner.corner, fit))
    return [
        Section("The model and the stars", [*planes, distributions]),
        Section("Parameters", [shown, units, posterior, wording.method(fit)]),
        Section("Does the model describe the stars?", [check, tests.round(3), *residuals]),
    ]
