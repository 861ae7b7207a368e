"""The prior that a parameter gets when it is simply set free, and the parameters that describe the survey."""

import re

from pychem import gce
from pychem.inference.observations import Extent
from pychem.inference.priors import Prior

#: The parameters that are not the model's, with the value at which each has no effect.
OF_SURVEY = {
    "end_age": 0.0,
    "outliers": 0.0,
    "sfr_power": 1.0,
    "time_slope": 0.0,
    "feh_min": -30.0,
    "feh_max": 30.0,
    "feh_edge": 0.05,
    "feh_slope": 0.0,
    "age_min": 1e-9,
    "age_max": 1e9,
    "age_edge": 0.05,
    "age_slope": 0.0,
}

_STOCK = {
    "nu": Prior("log_normal", 1e-12, 2e-8, centre=3e-10, width=0.8),
    "eta": Prior("log_normal", 0, 500, centre=5, width=0.8),
    "inflow_time": Prior("log_normal", 0.05, 50, centre=2, width=0.6),
    "end_time": Prior("uniform", 0.2, 13.5),
    "start_age": Prior("uniform", 0.2, 20),
    "end_age": Prior("uniform", 0, 13.5),
    "scale_ia": Prior("log_normal", centre=1, width=0.3),
    "scale": Prior("log_normal", centre=1, width=0.4),
    "scale_each_ia": Prior("log_normal", centre=1, width=0.4),
    "scatter": Prior("normal", 0, centre=0, width=0.1),
    "tilt": Prior("normal", centre=0, width=0.15),
    "outliers": Prior("log_normal", 0, 0.2, centre=0.01, width=0.6),
    "sfr_power": Prior("normal", -0.5, 2, centre=0.8, width=0.6),
    "time_slope": Prior("normal", centre=0, width=1),
    "feh_slope": Prior("normal", centre=0, width=0.5),
    "age_slope": Prior("normal", centre=0, width=1),
    "feh_edge": Prior("log_normal", 0.01, 1, centre=0.07, width=0.4),
    "age_edge": Prior("log_normal", 0.01, 1, centre=0.07, width=0.4),
}


def family(name: str) -> str:
    """That of scale_Mg is "scale", and likewise for "scale_each_ia", "scatter" and "tilt". Any other is its own."""
    if re.fullmatch(r"scale_[A-Z][a-z]?_ia", name):
        return "scale_each_ia"
    found = re.fullmatch(r"(scale|tilt|scatter)_[A-Z][a-z]?|(scatter)_age", name)
    return found[1] or found[2] if found else name


def is_minor(name: str) -> bool:
    """Whether a parameter concerns only one element, or the outliers, and so says nothing of the history."""
    return family(name) in ("scale", "scale_each_ia", "scatter", "tilt", "outliers")


def stock_prior(name: str, model: gce.Model, extent: Extent) -> Prior | None:
    """None for a parameter whose value in the model gives no hint of its scale."""
    if family(name) in _STOCK:
        return _STOCK[family(name)]
    if name in ("feh_min", "feh_max"):  # At first the edges lie just outside the stars, where they cut nothing.
        return Prior("normal", centre=extent.low[0] - 0.2 if name == "feh_min" else extent.high[0] + 0.1, width=0.6)
    if name in ("age_min", "age_max"):
        return Prior("log_normal", centre=10 ** (extent.low if name == "age_min" else extent.high)[-1], width=0.3)
    if name == "gas_mass" and "inflow_mass" in model.parameters():
        return Prior("log_normal", centre=0.03 * model.value("inflow_mass"), width=1)
    value = model.value(name)
    if value <= 0:
        return Prior("normal", centre=value, width=-0.3 * value) if value else None
    return Prior("log_normal", centre=value, width=0.3)
