"""How often a fit's 68% intervals hold the truth, on mocks drawn from the default prior.

The mocks come from `gce.evolve`, not from the likelihood's own replicas. "true" mocks have the
errors, scatter and outliers that the fit supposes. "false" mocks have another yield set, Gaussian errors twice as large
as stated, and 3% of stars thrown up to 1 dex aside in every ratio.

    python -m benchmarks.trials.calibration [true|false] [mocks]
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from pychem import catalog, gce, inference
from pychem.core.tasks import results_of
from pychem.gce.mock import draw_births
from pychem.inference.densities import outlier_scale
from pychem.inference.observations import Extent

N_STARS, LABELS = 100, ("[Fe/H]", "[Mg/Fe]", "log age")
HISTORY = ["nu", "eta", "inflow_time", "end_time"]
#: A fit needs about 400 to count as converged. The false mocks' bias shows with fewer.
SAMPLES = {"true": 400, "false": 100}


def mock(kind, rng):
    """Every star has [Fe/H], four in five have [Mg/Fe], and three in ten an age."""
    errors = rng.uniform(0.04, 0.1, (N_STARS, len(LABELS)))
    frame = inference.Likelihood(inference.Observations(LABELS, rng.random(errors.shape), errors))
    values = frame.prior_transform(rng.random(len(frame.names)))
    truth, (model,) = dict(zip(frame.names, values, strict=True)), frame.models(values)
    model = model.replace(yields="nomoto13") if kind == "false" else model
    # The default rows, 30 Myr apart, would misplace the stars of a short history by more than the fit's errors.
    track = gce.evolve(model, dt=model.end_time / 2000, elements=["Fe", "Mg"])
    born, true = draw_births(track, (N_STARS,), "survivors", None, rng)
    stars = np.column_stack([true[:, 0], true[:, 1:] - true[:, :1], np.log10((track.start_age - born).clip(0.01))])

    noise = rng.standard_normal(stars.shape)
    if kind == "true":
        scatter = [truth[f"scatter_{name}"] for name in ("Fe", "Mg", "age")]
        stars += noise * np.hypot(errors, scatter) * np.sqrt(8 / rng.chisquare(8, (N_STARS, 1)))
        extent, stray = (
            Extent.of(inference.Observations(LABELS, stars, errors)),
            rng.random(N_STARS) < truth["outliers"],
        )
        stars[stray] = rng.logistic(extent.centre, outlier_scale(extent), stars[stray].shape)
    else:
        stars += noise * errors
        stars[:3, :2] += rng.uniform(-1, 1, (3, 2))
        errors /= 2
    stars[rng.random(N_STARS) < 0.2, 1] = stars[rng.random(N_STARS) < 0.7, 2] = np.nan
    table = inference.Observations(LABELS, stars, errors).to_pandas()
    read, age = catalog.read(table.iloc[:, :-2], keep_flagged=True), 10 ** stars[:, 2]
    # The prior allows ages that the reader would take for a slip.
    return replace(read, properties={"age": age, "age_error": age * errors[:, 2] * np.log(10)}), truth


def trial(kind, seed):
    rng = np.random.default_rng([seed, kind == "true"])
    stars, truth = mock(kind, rng)
    fit = inference.fit(stars, samples=SAMPLES[kind], rng=rng)
    table = fit.parameters.assign(truth=fit.parameters["parameter"].map(truth)).dropna(subset="truth")
    return table.assign(mock=seed, passed=fit.check.passed, evaluations=fit.evaluations)


def summed_up(table):
    table = table.assign(
        held=table["truth"].between(table["low"], table["high"]),
        bias_dex=np.log10(table["median"] / table["truth"]),
        error_dex=np.log10(table["high"] / table["low"]) / 2,
    )
    return table.groupby("parameter", sort=False).agg({"held": "mean", "bias_dex": "median", "error_dex": "median"})


if __name__ == "__main__":
    for kind in sys.argv[1:2] or ("true", "false"):
        table = pd.concat(results_of(partial(trial, kind), range(int(sys.argv[2]) if sys.argv[2:] else 200)))
        fits, wanted = table.groupby("mock").first(), SAMPLES[kind]
        reached = (table.groupby("mock")["ess"].min() >= wanted).sum()
        print(f"{len(fits)} {kind} mocks: {reached} reach {wanted} samples, {(~fits['passed']).sum()} fail the check")
        print(summed_up(table if kind == "true" else table[table["parameter"].isin(HISTORY)]).round(3))
