"""Many variants of one model in a single call, for samplers and searches."""

import contextlib
import math
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from pychem.core.checks import LARGEST, SMALLEST, count, number
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.gce.integrator import births
from pychem.gce.integrator.layout import BAD_VALUE
from pychem.gce.model import MOST_EFFICIENT, Model, locate
from pychem.gce.schedule import schedule_of
from pychem.gce.steps import Steps
from pychem.gce.track import DEFAULT_END
from pychem.gce.yields.choice import tracked_elements
from pychem.gce.zone import Zone, tables_of

if TYPE_CHECKING:
    import pandas as pd

#: The meaning of each value of ``Births.status``.
STATUS = ("fine", "a value is out of range", "the gas runs out", "the masses overflow", "no stars form")
#: The longest history, unless the model's own is longer, in Gyr.
LONGEST = 16.0
#: Models at a time, so that their steps stay in cache.
CHUNK = 128
_ROOT_AGES = np.linspace(0, 6, 1025)


@dataclass(frozen=True, eq=False, repr=False)
class Births(Tabular):
    """The stars of several models, in bins of birth time. A `Batch` returns this.

    Attributes
    ----------
    elements : tuple of str
        The elements tracked.
    edges : numpy.ndarray
        By (model, bin + 1): the bins' edges in Gyr, from zero to each model's end time.
    start_age : numpy.ndarray
        By model: how long ago its history began, in Gyr.
    abundances : numpy.ndarray
        By (model, bin, element): [X/H] in the middle of the bin. It is -30 where there is none of the element.
    weights : numpy.ndarray
        By (model, bin): the share of the stars that a survey sees. Rows sum to 1, or to 0 if the model failed.
    status : numpy.ndarray
        By model: 0 if it is fine, 1 if a value is out of range, 2 if the gas runs out under a given ``sfh``, 3 if
        the masses overflow, and 4 if no stars form.

    Examples
    --------
    >>> from pychem import gce
    >>> gce.Batch(gce.MW_FID, ["eta"], ["Fe"])([[1], [-1]]).status
    array([0, 1])
    """

    elements: tuple[str, ...]
    edges: np.ndarray
    start_age: np.ndarray
    abundances: np.ndarray
    weights: np.ndarray
    status: np.ndarray

    @property
    def time(self) -> np.ndarray:
        """By (model, bin): the middle of the bin, in Gyr from the start."""
        return (self.edges[:, 1:] + self.edges[:, :-1]) / 2

    @property
    def age(self) -> np.ndarray:
        """By (model, bin): the age today of stars born then, in Gyr."""
        return self.start_age[:, np.newaxis] - self.time

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each model and bin."""
        import pandas as pd

        model = np.arange(len(self.status)).repeat(self.weights.shape[1])
        columns = {"model": model, "status": np.take(STATUS, self.status)[model], "time_gyr": self.time.ravel()}
        ratios = {f"[{name}/H]": self.abundances[..., k].ravel() for k, name in enumerate(self.elements)}
        return pd.DataFrame(columns | {"age": self.age.ravel(), "weight": self.weights.ravel()} | ratios)

    def __repr__(self) -> str:
        return f"Births({len(self.status)} models, {self.weights.shape[1]} bins, {len(self.elements)} elements)"


class Batch:
    """A model as a function of some of its parameters, for evolving millions of variants.

    Call it with an array by (variant, name) to get `Births`. Values that no model could take give a status, not an
    exception. The call releases the GIL, any thread may make it, and the object can be pickled.

    Parameters
    ----------
    model : Model
        The values of all other parameters. Without an ``end_time`` it runs for 12 Gyr.
    names : sequence of str
        The parameters that vary: any numbers that `Model.replace` takes. Those of the IMF need new tables, which
        take milliseconds for each variant. All others cost little or nothing.
    elements : sequence of str, optional
        The elements to track, as in `evolve`.
    points : int
        The number of bins of birth time. It does not affect the integration.
    weights : {"survivors", "sfr", "time"}
        Whether a bin counts by its stars that are alive today, by the mass formed, or by its length.
    spacing : float
        The bins' edges are ``end_time (k / points)**spacing``, so that above 1 they are denser at first.
    resolution : int
        The time steps in each doubling of the time, a multiple of 8. docs/evolution.md gives the errors.

    Examples
    --------
    >>> from pychem import gce
    >>> batch = gce.Batch(gce.DWARF_FID, ["eta", "end_time", "scale_Fe_ia"], ["Mg", "Fe"])
    >>> stars = batch([[6, 12, 1], [20, 4, 0.8]])
    >>> stars.abundances.shape, stars.weights.sum(axis=1).round(9)
    ((2, 64, 2), array([1., 1.]))
    """

    def __init__(
        self,
        model: Model,
        names: Iterable[str],
        elements: Iterable[str] | None = None,
        points: int = 64,
        weights: Literal["survivors", "sfr", "time"] = "survivors",
        spacing: float = 2.0,
        resolution: int = 8,
    ) -> None:
        self.model, self.names = model, (names,) if isinstance(names, str) else tuple(names)
        self.elements, self.weights = tracked_elements(elements, [model.yields]), weights
        self._places = [locate(model, name) for name in self.names]
        if weights not in ("survivors", "sfr", "time"):
            raise InputError(f'weights must be "survivors", "sfr" or "time", not {weights!r}.')
        if len(set(self._places)) < len(self.names):
            raise InputError("A parameter is named twice.")
        if model.poisson or any(isinstance(getattr(model, name), tuple) for name in ("inflow", "eta", "nu", "sfh")):
            raise InputError("A batch takes no Poisson draws and no lists of values by step. Use gce.evolve.")
        if count("resolution", resolution, 8, 1024) % 8:
            raise InputError(f"resolution must be a multiple of 8, not {resolution}.")
        self._fractions = np.linspace(0, 1, count("points", points, 1, 100_000) + 1)
        self._fractions **= number("spacing", spacing, positive=True)
        self._longest = max(LONGEST, min(model.end_time or 0, 1000))
        self._steps = Steps(4 / resolution, math.ceil(self._longest * resolution / 4), 6, 2 * int(resolution))
        self._least, self._most = np.array([self._range(name) for name in self.names]).reshape(-1, 2).T
        self._scratch = threading.local()
        self._zone(model)

    def __call__(self, values: ArrayLike) -> Births:
        """Evolve a variant for each row of ``values``."""
        try:
            table = np.array(values, dtype=float, ndmin=2)
        except (TypeError, ValueError):
            raise InputError("The values must be an array of numbers, by (variant, name).") from None
        if table.ndim != 2 or table.shape[1] != len(self.names):
            raise InputError(f"Each row must hold {len(self.names)} values: {', '.join(self.names)}.")
        n, points = len(table), len(self._fractions) - 1
        status = np.where(((table >= self._least) & (table <= self._most)).all(axis=1), 0, BAD_VALUE)
        table[status > 0] = 1  # Something harmless for the schedule. The integrator passes these over.
        relative, weights, times = np.empty((n, points, len(self.elements))), np.empty((n, points)), np.empty((2, n, 1))
        size = 1 if any(part == "imf" for part, _ in self._places) else CHUNK
        with np.errstate(all="ignore"):
            for start in range(0, n, size):
                rows = slice(start, start + size)
                self._evolve(table[rows], status[rows], times[:, rows], relative[rows], weights[rows])
        np.log(relative, out=relative)
        relative *= 1 / math.log(10)
        return Births(self.elements, times[0] * self._fractions, times[1, :, 0], relative, weights, status)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_scratch": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _scratch=threading.local())

    def __repr__(self) -> str:
        return f"Batch({', '.join(self.elements)} as a function of {', '.join(self.names)})"

    def _evolve(
        self, table: np.ndarray, status: np.ndarray, times: np.ndarray, relative: np.ndarray, weights: np.ndarray
    ) -> None:
        model = self._with_columns(table, status)
        times[0] = DEFAULT_END if model.end_time is None else model.end_time
        times[1] = times[0] if model.start_age is None else model.start_age
        status[times[1, :, 0] < times[0, :, 0]] = BAD_VALUE
        (zone, alive), steps = self._zone(model), self._steps
        n_steps = int(steps.edges.searchsorted(times[0].max()))
        run = zone.run(model, times[0], schedule_of(model, len(table), steps, n_steps, steps.edges), status)
        births.bin_births(
            steps.edges, run.rules, run.ledger, run.ratios, self._fractions, times[1].ravel(),
            alive, _ROOT_AGES[1], self.weights == "time", status, relative, weights,
        )  # fmt: skip

    def _with_columns(self, table: np.ndarray, status: np.ndarray) -> Model:
        """The model with a column in place of each number that varies, unchecked."""
        model = _changed(self.model)
        for (part, name), column in zip(self._places, table.T[:, :, np.newaxis], strict=True):
            if not part:
                vars(model)[name] = column
            elif part == "scales":
                vars(model)[part] = {**model.scales, name: column}
            elif part in ("cc", "ia"):
                vars(model)["yields"] = _changed(model.yields, **{part: {**vars(model.yields)[part], name: column}})
            elif part != "imf":
                vars(model)[part] = _changed(vars(model)[part], **{name: column})
        if imf := {name: value for name, value in zip(self.names, table[0], strict=True) if name.startswith("imf_")}:
            try:
                vars(model)["imf"] = self.model.replace(**imf).imf
            except InputError:
                status[:] = BAD_VALUE
        return model

    def _zone(self, model: Model) -> tuple[Zone, np.ndarray]:
        """This thread's scratch space, and the weight of a solar mass of stars by age."""
        if getattr(self._scratch, "imf", None) is not model.imf:
            zone = Zone(tables_of(model, self.elements, self._steps))
            alive = zone.tables.stars.alive_at(_ROOT_AGES**2) if self.weights == "survivors" else 1 + 0 * _ROOT_AGES
            self._scratch.imf, self._scratch.zone = model.imf, (zone, alive)
        return self._scratch.zone  # type: ignore[no-any-return]

    def _range(self, name: str) -> tuple[float, float]:
        """The least and the greatest value of a parameter, found by asking the model's own checks."""
        if name in ("end_time", "start_age"):
            return SMALLEST, self._longest if name == "end_time" else LARGEST
        allowed = [self.model.value(name)] if name != "sfh" else [1.0]
        for value in (-10, 0, SMALLEST, MOST_EFFICIENT, 1, 10, 1000, LARGEST):
            with contextlib.suppress(InputError):
                self.model.replace(**{name: value})
                allowed.append(value)
        if name.startswith("imf_") or name in ("delays_minimum", "delays_within"):  # These bound each other.
            return min(*allowed, SMALLEST), 1000
        return min(allowed), 1 if name in ("ejecta_loss", "warm_share") else max(allowed)


def _changed(frozen: Any, **values: Any) -> Any:
    copy = object.__new__(type(frozen))
    vars(copy).update(vars(frozen), **values)
    return copy
