"""What a model asks of each time step: its inflow, outflow and star formation."""

from typing import Any

import numpy as np

from pychem.core.errors import InputError
from pychem.gce.inflow import INFLOWS
from pychem.gce.integrator.layout import EFFICIENCY, ETA, GIVEN, INFLOW, LAST_INFLOW
from pychem.gce.model import Model
from pychem.gce.steps import GAUSS, Steps

YEARS_PER_GYR = 1e9


def schedule_of(model: Model, count: int, steps: Steps, n_steps: int, rows: np.ndarray) -> np.ndarray:
    """By (model, row, step), for the first ``n_steps``. Any of the model's numbers may be a column of ``count``.

    ``rows`` are the ends of the steps to which a list of values refers.
    """
    edges, widths = steps.edges[: n_steps + 1], steps.widths[:n_steps]
    schedule = np.empty((count, 5, n_steps))

    def mean(name: str, value: Any) -> Any:
        if isinstance(value, float | np.ndarray):
            return value
        if isinstance(value, tuple):
            return _checked(name, value, rows)[rows.searchsorted(edges[1:] - widths / 2).clip(max=len(rows) - 1)]
        if steps.stepwise:
            return _called(name, value, edges[1:])
        return sum(_called(name, value, edges[:-1] + place * widths) for place in GAUSS) / 2

    if type(model.inflow) in INFLOWS.values() and hasattr(model.inflow, "_in_steps") and not steps.stepwise:
        schedule[:, INFLOW], last = model.inflow._in_steps(edges)  # type: ignore[union-attr]
    else:
        inflow = getattr(model.inflow, "rate", model.inflow)
        last = mean("inflow", inflow)
        schedule[:, INFLOW] = last * widths
        last = _called("inflow", inflow, edges[1:]) if callable(inflow) and not steps.stepwise else last
    np.multiply(last, widths, out=schedule[:, LAST_INFLOW])
    schedule[:, ETA] = mean("eta", model.eta)

    years = widths * YEARS_PER_GYR
    if model.sfh is None:
        per_area = (np.pi * (1000 * model.radius) ** 2) ** (1 - model.schmidt_index)
        np.multiply(mean("nu", model.nu) * per_area, years, out=schedule[:, EFFICIENCY])
        schedule[:, GIVEN] = 0
    else:
        schedule[:, EFFICIENCY], schedule[:, GIVEN] = 0, mean("sfh", model.sfh) * years
    return schedule


def stop_stars(schedule: np.ndarray, steps: Steps, start: float, end: float) -> None:
    """No stars form between these times."""
    edges = steps.edges[: schedule.shape[2] + 1]
    if steps.stepwise:
        schedule[:, EFFICIENCY:] *= (edges[1:] <= start) | (edges[1:] >= end)
    else:
        schedule[:, EFFICIENCY:] *= 1 - np.diff(edges.clip(start, end)) / np.diff(edges)


def _called(name: str, function: Any, time: np.ndarray) -> np.ndarray:
    try:
        values = function(time)
    except (TypeError, ValueError):  # It was written for one time at a time.
        values = [function(each) for each in time.tolist()]
    return _checked(name, values, time)


def _checked(name: str, given: Any, time: np.ndarray) -> np.ndarray:
    """A list may start with a value for time zero, as flexCE's do."""
    values = np.asarray(given, dtype=float)
    if values.shape not in ((), time.shape, (len(time) + 1,)):
        raise InputError(f"{name} has {values.size:,} values, and the run has {len(time):,} steps.")
    if not 0 <= values.min() <= values.max() < np.inf:
        raise InputError(f"{name} must be finite and not negative at every step.")
    return values[-len(time) :] if values.ndim else values
