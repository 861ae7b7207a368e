"""A fit in sentences, with whatever should make a reader doubt it first."""

import math

import numpy as np
import pandas as pd

from pychem.inference import Fit
from pychem.inference.estimates import AT_LOWER, AT_UPPER, REPEATS_PRIOR, SHARED
from pychem.inference.observations import AGE
from pychem.inference.sampling import CHAINS
from pychem.inference.stock import family, is_minor
from pychem.report import sample, verdict

UNITS = {"nu": " a year", "inflow_time": " Gyr", "end_time": " Gyr", "start_age": " Gyr", "end_age": " Gyr"}
#: Past these, the survey's parameters are hiding what the model cannot explain.
MANY_OUTLIERS, WIDE_SCATTER = 0.05, 0.15
MOST_NAMED = 4


def findings(fit: Fit) -> list[str]:
    table, labels = fit.parameters, fit.best.likelihood.labels
    shared = _of_interest(table[table["history"] == SHARED])
    results = [f"{_title(fit, name)}: {_values(_of_interest(table[table['history'] == name]))}." for name in fit.names]
    results += [f"Shared by all: {_values(shared)}."] if len(shared) else []
    simulated = [note for note in fit.stars.notes if note.startswith("These stars are simulated")]
    return [
        *verdict.findings(fit.histories)[:1],
        *simulated,
        *cautions(fit),
        *results,
        anchor(fit),
        *_assurances(fit),
        *filter(None, [approximation(fit)]),
        sample.sentence(fit.stars, tuple(label for label in labels if label.startswith("["))),
    ]


def cautions(fit: Fit) -> list[str]:
    table, said = fit.parameters, []
    if not fit.converged:
        said.append(
            f"The fit has NOT converged ({_diagnostics(fit)}), so its intervals cannot be trusted. Ask for "
            "more --samples, fix some parameters, or fit fewer histories."
        )
    if (found := fit.histories.count or 0) > len(fit.names):
        fitted = "one was" if len(fit.names) == 1 else f"{len(fit.names)} were"
        said.append(
            f"The stars have {found} histories and {fitted} fitted, so this is a blend. Fit them with -k {found}."
        )
    if failures := fit.check.failures:
        more = f", and in {len(failures) - MOST_NAMED} more tests" if len(failures) > MOST_NAMED else ""
        said.append(
            f"The model does not describe these stars: its replicas differ from them in "
            f"{'; '.join(failures[:MOST_NAMED])}{more}. The parameters are those of the nearest one-zone history, and "
            "their errors are too small."
        )
    # No scatter and no outliers are the best of news, although they lie on a bound, and few stars settle
    # every element's Type Ia yield.
    judged = table[~table["parameter"].map(family).isin(["scatter", "outliers", "scale_each_ia"])]
    if names := _named(fit, judged[judged["note"] == REPEATS_PRIOR]):
        said.append(f"The stars say next to nothing about {names}: the posterior only repeats the prior.")
    for note, side in ((AT_LOWER, "lower"), (AT_UPPER, "upper")):
        if names := _named(fit, judged[judged["note"] == note]):
            said.append(f"The posterior sits on the prior's {side} bound, and is only a limit, for {names}.")
    medians = table.set_index("parameter")["median"]
    if medians.get("outliers", 0) > MANY_OUTLIERS:
        said.append(f"The fit sets aside {medians['outliers']:.0%} of the stars as outliers.")
    if wide := [
        f"{name[8:]} ({value:.2f} dex)"
        for name, value in medians.items()
        if family(name) == "scatter" and value > WIDE_SCATTER
    ]:
        said.append(f"The stars scatter far beyond their errors and the track in {', '.join(wide)}.")
    return said


def anchor(fit: Fit) -> str:
    """Which yield sets the scale."""
    likelihood = fit.best.likelihood
    free = {name for _, name in likelihood.parameters.keys}
    if not free & {"scale_Fe", "scale_Fe_cc", "scale_cc", "Fe_cc"}:
        held = "Iron's yield from massive stars is held fixed, and sets the scale"
    else:
        others = [name for name in likelihood.curves.elements if name != "Fe" and "scale_cc" not in free]
        others = [name for name in others if not free & {f"scale_{name}", f"scale_{name}_cc", f"{name}_cc"}]
        held = (
            f"The yield of {others[0]} is held fixed, and sets the scale"
            if others
            else "No yield is held fixed, so only the priors set the scale"
        )
    clock = "" if AGE in likelihood.labels else " Without ages, all times rest on the assumed Type Ia delays."
    return f"{held}: yields twice as high would fit alike, with about twice 1 + eta and half of nu.{clock}"


def approximation(fit: Fit) -> str | None:
    if not fit.approximation:
        return None
    return (
        "Sampling used a coreset: {:,} stars, weighted to match the likelihood of all. Over the posterior their log "
        "likelihoods differ by {:.2f} (standard deviation). --exact uses every star."
    ).format(*fit.approximation)


def interval(median: float, low: float, high: float) -> str:
    """With the digits that the errors warrant, such as "1.01 (0.89 to 1.15)"."""
    if 0 < 10 * low < high:  # One number of decimals cannot suit both ends.
        return "{} ({} to {})".format(*(_two_figures(each, 1e-4 <= median < 1e4) for each in (median, low, high)))
    power = math.floor(math.log10(abs(median))) if 0 < abs(median) < 1e-3 or abs(median) >= 1e4 else 0
    places = min(max(1 - math.floor(math.log10(max((high - low) / 2 / 10**power, 1e-6))), 0), 6)
    middle, lower, upper = (
        f"{each / 10**power:.{places}f}{f'e{power}' if power else ''}" for each in (median, low, high)
    )
    return f"{middle} ({lower} to {upper})"


def method(fit: Fit) -> str:
    likelihood = fit.best.likelihood
    setup, fixed = likelihood.setup, likelihood.parameters.fixed
    errors = f"follow Student's t with {setup.degrees} degrees of freedom" if setup.degrees else "are Gaussian"
    weights = {"survivors": "its surviving stars", "sfr": "its star formation rate", "time": "time alone"}
    cuts = ", ".join(f"{name} from {low:g} to {high:g}" for name, (low, high) in setup.selection.items())
    return (
        f"The set-up is {setup.name}. A star's likelihood is its error distribution summed over "
        f"{likelihood.curves.n_nodes} points of the track, weighted by {weights[setup.weights]} (Johnson et al. 2023). "
        f"The errors {errors}. "
        + (f"The stated selection is {cuts}. " if cuts else "No cut on the measured values is allowed for. ")
        + (f"Fixed: {', '.join(f'{name} = {value:g}' for name, value in fixed.items())}. " if fixed else "")
        + f"emcee ran {CHAINS} chains, for {fit.evaluations:,} evaluations of the likelihood."
    )


def _two_figures(value: float, plain: bool) -> str:
    digits, power = f"{value:.1e}".split("e")
    return f"{float(f'{value:.1e}'):.{max(1 - int(power), 0)}f}" if plain else f"{digits}e{int(power)}"


def _assurances(fit: Fit) -> list[str]:
    said = [f"The fit has converged ({_diagnostics(fit)})."] if fit.converged else []
    if not len(fit.check.table):
        return [*said, "There are too few stars for a posterior predictive check."]
    return said + ["The model passes the posterior predictive check."] * fit.check.passed


def _diagnostics(fit: Fit) -> str:
    fewest, worst = fit.parameters["ess"].min(), fit.parameters["r_hat"].max()
    return f"at least {fewest:,.0f} effective samples, R-hat at most {worst:.3f}"


def _of_interest(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[np.array([not is_minor(name) and name != "end_age" for name in rows["parameter"]], bool)]


def _title(fit: Fit, name: str) -> str:
    if len(fit.names) == 1:
        return "Medians, with 68% intervals"
    return f"History {name}" if fit.best.likelihood.groups is None else f"Group {name}"


def _values(rows: pd.DataFrame) -> str:
    table = rows[["parameter", "median", "low", "high"]].to_numpy()
    return ", ".join(f"{name} = {interval(*numbers)}{UNITS.get(name, '')}" for name, *numbers in table) or "all fixed"


def _named(fit: Fit, rows: pd.DataFrame) -> str:
    return ", ".join(
        name if len(fit.names) == 1 or history == SHARED else f"{name} ({_title(fit, history)})"
        for history, name in rows[["history", "parameter"]].to_numpy()
    )
