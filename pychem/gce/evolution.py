"""Evolving any number of models."""

import functools
import math
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, Unpack, overload

import numpy as np

from pychem.core.checks import Seed, number
from pychem.core.errors import InputError
from pychem.core.memory import require_memory
from pychem.core.tasks import chunks, results_of
from pychem.gce.grid import Grid
from pychem.gce.integrator.layout import LEDGER
from pychem.gce.model import Model
from pychem.gce.returns import Tables
from pychem.gce.rows import Rows
from pychem.gce.schedule import YEARS_PER_GYR
from pychem.gce.steps import SCHEMES
from pychem.gce.track import DEFAULT_END, SERIES, Track, Tracks
from pychem.gce.yields.choice import YieldSet, tracked_elements, yield_set

#: Time goes as the square of the steps; this many take a few seconds a model.
MAX_STEPS = 50_000
DEFAULT_DT = 0.03
Arrays = dict[str, np.ndarray]
#: Each model's row, name and self; and the arrays to fill, if they are in this process.
Task = tuple[list[tuple[int, Any, Model]], Arrays | None]
Scheme = Literal["converged", "flexce"]


class RunOptions(TypedDict, total=False):
    """The keywords of ``evolve`` that describe a run."""

    end_time: float | None
    dt: float
    elements: Iterable[str] | None
    yields: YieldSet | str | None
    scheme: Scheme


class _Options(RunOptions, total=False):
    rng: Seed
    executor: Executor | None


@overload
def evolve(models: Model, **options: Unpack[_Options]) -> Track: ...
@overload
def evolve(models: Mapping[Any, Model] | Iterable[Model], **options: Unpack[_Options]) -> Tracks: ...
def evolve(  # type: ignore[misc]
    models: Model | Mapping[str, Model] | Iterable[Model],
    *,
    end_time: float | None = None,
    dt: float = DEFAULT_DT,
    elements: Iterable[str] | None = None,
    yields: YieldSet | str | None = None,
    scheme: Scheme = "converged",
    rng: Seed = None,
    executor: Executor | None = None,
) -> Track | Tracks:
    """Evolve one model, or many in parallel.

    Parameters
    ----------
    models : Model, or a list, mapping or Grid of them
        The galaxies.
    end_time : float, optional
        The length of the run in Gyr, in place of the models' own. By default the run lasts until the last model
        ends, or for 12 Gyr. It takes as many whole steps as fit.
    dt : float
        The time between rows of the track, in Gyr. The converged scheme takes shorter steps where it needs them.
    elements : sequence of str or "all", optional
        The elements to track. By default 17 from C to Ni, or those that have constant yields.
    yields : str, Yields or ConstantYields, optional
        Yields in place of the models' own.
    scheme : {"converged", "flexce"}
        How a step is taken. ``flexce`` reproduces that code, numerical error included.
    rng : int or numpy.random.Generator, optional
        The seed for models that have ``poisson``.
    executor : concurrent.futures.Executor, optional
        Where to run, such as a Dask cluster. By default this computer's threads.

    Returns
    -------
    Track or Tracks
        A history for each model. An element that the gas does not hold has [X/H] of minus infinity.

    See Also
    --------
    Batch : The same integrator, for millions of variants of one model.

    Examples
    --------
    >>> from pychem import gce
    >>> track = gce.evolve(gce.Model(eta=1), elements=["O", "Fe"])
    >>> track.abundances.shape
    (400, 2)
    """
    if single := isinstance(models, Model):
        models = [models]
    named: Mapping[Any, Model] = models if isinstance(models, Mapping) else dict(enumerate(models))  # type: ignore[arg-type]
    run = Settings.of(named, end_time, dt, elements, yields, scheme)
    size = 8 * len(named) * len(run.time) * (len(run.elements) + len(SERIES))
    require_memory(size, f"Evolving {len(named):,} models", "Evolve them in parts, as `pychem histories` does.")
    arrays, names = _allocate(run, len(named)), tuple(named)
    parts = chunks(len(named), 1 + 10_000_000 // len(run.time) ** 2)
    work = functools.partial(_evolve_part, run, int(np.random.default_rng(rng).integers(2**63)), len(named) > 1)

    def task(part: slice) -> Task:
        # Threads fill their rows in place. Another process must send its own back.
        in_place = None if executor else {name: values[part] for name, values in arrays.items()}
        return [(row, names[row], named[names[row]]) for row in range(part.start, part.stop)], in_place

    for part, filled in zip(parts, results_of(work, map(task, parts), executor), strict=True):
        for name in filled if executor else ():
            arrays[name][part] = filled[name]
    tracks = Tracks(run.elements, run.time, **arrays, names=names)
    return tracks[0] if single else tracks


@dataclass(frozen=True, eq=False)
class Settings:
    """The checked options of a run. ``changes`` are made to every model."""

    time: np.ndarray
    dt: float
    elements: tuple[str, ...]
    scheme: Scheme
    changes: dict[str, Any]

    @classmethod
    def of(
        cls,
        models: Mapping[Any, Model],
        end_time: float | None = None,
        dt: float = DEFAULT_DT,
        elements: Iterable[str] | None = None,
        yields: YieldSet | str | None = None,
        scheme: Scheme = "converged",
    ) -> "Settings":
        if scheme not in SCHEMES:
            raise InputError(f"scheme must be {' or '.join(SCHEMES)}, not {scheme!r}.")
        kinds = models.representatives() if isinstance(models, Grid) else list(models.values())
        if not kinds or not all(isinstance(each, Model) for each in kinds):
            raise InputError("Give a gce.Model, or a list, mapping or Grid of them.")
        changes: dict[str, Any] = {} if yields is None else {"yields": yield_set(yields)}
        if end_time is not None:
            changes["end_time"] = number("end_time", end_time, "Gyr", positive=True)
        end = changes.get("end_time") or max(each.end_time or DEFAULT_END for each in kinds)
        tracked = tracked_elements(elements, [changes.get("yields", each.yields) for each in kinds])
        dt = number("dt", dt, "Gyr", positive=True)
        return cls(_step_ends(end, dt), dt, tracked, scheme, changes)


def _allocate(run: Settings, count: int) -> Arrays:
    series = dict(zip(SERIES, np.empty((len(SERIES), count, len(run.time))), strict=True))
    times = {"end_time": np.empty(count), "start_age": np.empty(count)}
    return {"abundances": np.empty((count, len(run.time), len(run.elements)))} | series | times


def _evolve_part(run: Settings, seed: int, by_name: bool, task: Task) -> Arrays:
    models, arrays = task[0], task[1] or _allocate(run, len(task[0]))
    rows, ratios = Rows(run.time, run.dt, run.elements, run.scheme == "flexce"), arrays["abundances"]
    ledger = np.empty((len(models), len(LEDGER), len(run.time)))
    for k, (row, name, model) in enumerate(models):
        generator = np.random.default_rng([seed, row]) if model.poisson else None
        try:
            model = model.replace(**run.changes) if run.changes else model
            tables = rows.fill(model, generator, ledger[k], ratios[k])
        except InputError as error:
            raise InputError(f"Model {name}: {error}" if by_name else str(error)) from None
        end = min(model.end_time or np.inf, float(run.time[-1]))
        arrays["end_time"][k], arrays["start_age"][k] = end, model.start_age or end
        arrays["survivors"][k] = _alive(tables, model.start_age or end, run.dt, len(run.time))

    with np.errstate(divide="ignore"):
        np.log(ratios, out=ratios)
    ratios *= 1 / math.log(10)
    gas_mass, warm_mass, formed, accreted, expelled, died, remnants, n_ia = ledger.swapaxes(0, 1)
    arrays["survivors"] *= formed
    now = {"gas_mass": gas_mass, "warm_mass": warm_mass, "n_ia": n_ia, "sfr": formed / (run.dt * YEARS_PER_GYR)}
    for key, values in now.items():
        arrays[key][:] = values
    totals = {"stellar": formed - died, "remnant": remnants, "accreted": accreted, "expelled": expelled}
    for key, values in totals.items():
        values.cumsum(axis=1, out=arrays[f"{key}_mass"])
    return arrays


@functools.lru_cache(maxsize=32)
def _alive(tables: Tables, start_age: float, dt: float, count: int) -> np.ndarray:
    """How many stars of each solar mass formed in each row are alive today."""
    born = dt * (np.arange(count) + (0 if tables.steps.stepwise else 0.5))
    return tables.stars.alive_at(start_age - born[::-1])[::-1]


def _step_ends(end_time: float, dt: float) -> np.ndarray:
    steps = end_time / dt + 1e-9
    if steps < 1:
        raise InputError(f"end_time ({end_time:g} Gyr) is shorter than one step (dt = {dt:g} Gyr).")
    if steps >= MAX_STEPS + 1 or dt < 1e-5 or end_time > 1000:
        raise InputError(
            f"end_time and dt are in Gyr. The limits are 1,000 Gyr, steps of 1e-5 and {MAX_STEPS:,} of them, "
            f"and this run has {steps:,.0f} steps of {dt:g}."
        )
    return np.round(dt * np.arange(1, int(steps) + 1), 12)
