"""Set-ups: the model, which of its parameters are free, and how the stars were measured and chosen."""

import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from pychem import gce
from pychem.core.checks import count, number
from pychem.core.errors import InputError
from pychem.core.settings import known_keys, read_toml
from pychem.gce.settings import yields_from
from pychem.inference.observations import AGE, elements_of
from pychem.inference.priors import Prior, prior_from

FREE = "free"
ALPHA = ("Mg", "O", "Si", "Ca", "Ti", "S")
#: Setting one of a pair takes the other's place.
_EITHER = {"start_age": "end_age", "end_age": "start_age"}


@dataclass(frozen=True, eq=False, repr=False)
class Setup:
    """All that a fit assumes. Start from `Setup.named` and change it with `with_parameters` or `dataclasses.replace`.

    Parameters
    ----------
    name : str
        What the report calls it.
    model : gce.Model
        It gives every parameter that is not free.
    parameters : mapping
        By name: a `Prior`, "free" for the stock prior, or a number to fix it at. Beside the model's own, there are
        those of the survey, which docs/fitting.md lists. "scale", "scale_each_ia", "scatter" and "tilt" stand for every
        element's.
    degrees : int
        The degrees of freedom of the errors' Student-t distribution, 3 to 30, whose scale is the quoted error; or 0
        for Gaussian errors.
    weights : {"survivors", "sfr", "time"}
        Stars are found in proportion to those still alive, to the star formation rate, or evenly in time.
    selection : mapping
        By ratio or "age": the lowest and highest measured value, in dex or Gyr, that a star could have and be kept.
    error_floor : float
        Smaller errors are raised to this, in dex.
    most_elements : int, optional
        How many elements beside iron the set-up is meant for.

    Examples
    --------
    >>> Setup.named("default").with_parameters(eta=10, delays_minimum="free")
    Setup(default with changes)
    """

    name: str
    model: gce.Model
    parameters: Mapping[str, Prior | float | str]
    degrees: int = 8
    weights: Literal["survivors", "sfr", "time"] = "survivors"
    selection: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    error_floor: float = 0.01
    most_elements: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.model, gce.Model):
            raise InputError(f"A set-up's model must be a gce.Model, not {self.model!r}.")
        if self.weights not in ("survivors", "sfr", "time"):
            raise InputError(f'weights must be "survivors", "sfr" or "time", not {self.weights!r}.')
        vars(self).update(
            parameters={name: _choice(name, each) for name, each in self.parameters.items()},
            degrees=self.degrees and count("degrees", self.degrees, 3, 30),
            selection={name: _range(name, each) for name, each in self.selection.items()},
            error_floor=number("error_floor", self.error_floor, positive=True),
        )

    def __repr__(self) -> str:
        return f"Setup({self.name})"

    @staticmethod
    def named(name: "str | os.PathLike[str] | Setup") -> "Setup":
        """Look up a set-up, or read one.

        Parameters
        ----------
        name : str, path or Setup
            "default", "johnson2023", or a TOML file as docs/fitting.md describes it.

        Returns
        -------
        Setup
        """
        if isinstance(name, Setup):
            return name
        if str(name).lower() in _NAMED:
            return _NAMED[str(name).lower()]()
        if not Path(str(name)).is_file():
            raise InputError(f"The set-up must be {', '.join(_NAMED)} or a TOML file, and there is no file {name}.")
        return _read(Path(name))

    def with_parameters(self, **changes: Prior | float | str) -> "Setup":
        """Fix or free parameters.

        Parameters
        ----------
        **changes : Prior, float or "free"
            As in ``parameters``.

        Returns
        -------
        Setup
            A copy with those changes.
        """
        if _EITHER.keys() <= changes.keys():
            raise InputError("Give start_age or end_age, not both: they differ by end_time.")
        displaced = {_EITHER.get(name) for name in changes}
        kept = {name: each for name, each in self.parameters.items() if name not in displaced}
        return replace(self, name=_changed(self.name) if changes else self.name, parameters=kept | changes)

    def can_model(self, label: str) -> bool:
        """Say whether the yields make the elements of a ratio.

        Parameters
        ----------
        label : str
            Such as "[Ti II/Fe]".

        Returns
        -------
        bool
        """
        return label == AGE or set(elements_of(label)) <= {"H", *self.model.yields.makes}


def _changed(name: str) -> str:
    return f"{name} with changes" if name in _NAMED else name


def _choice(name: str, given: object) -> Prior | float | str:
    if isinstance(given, Prior):
        return given
    if isinstance(given, Mapping):
        return prior_from(name, given)
    if isinstance(given, str) and given.strip().lower() == FREE:
        return FREE
    if hasattr(given, "to_value"):
        return number(name, given, {"nu": "1/yr"}.get(name, "solMass" if name.endswith("mass") else "Gyr"))
    try:
        if np.isfinite(value := float(given)) and not isinstance(given, bool):  # type: ignore[arg-type]
            return value
    except (TypeError, ValueError):
        pass
    raise InputError(f'{name} must be a number, a prior or "free", not {given!r}.')


def _range(name: str, given: object) -> tuple[float, float]:
    try:
        low, high = map(float, given)  # type: ignore[call-overload]
    except (TypeError, ValueError):
        low = high = np.nan
    if not low < high:
        raise InputError(f"The selection in {name} must be two numbers, the lower first, not {given!r}.")
    return low, high


def _read(path: Path) -> Setup:
    with read_toml(path) as table:
        options = dict(
            known_keys(
                table, "a set-up", "like", "model", "parameters", "selection", "degrees", "weights", "error_floor"
            )
        )
        if (like := options.pop("like", "default")) not in _NAMED:
            raise InputError(f"like must be {' or '.join(_NAMED)}, not {like!r}.")
        setup, changes = _NAMED[like](), options.pop("model", {})
        if "yields" in changes:
            changes["yields"] = yields_from(changes["yields"], path)
        model = setup.model.replace(**changes)
        # A value under [model] is meant, and must not be lost to a parameter that the set-up frees.
        displaced = {*changes, *map(_EITHER.get, changes)}
        kept = {name: each for name, each in setup.parameters.items() if name not in displaced}
        kept = {
            name: each for name, each in kept.items() if not name.startswith("inflow_") or name in model.parameters()
        }
        kept |= {name: each for name, each in changes.items() if name.startswith("scale_")}
        setup = replace(setup, model=model, parameters=kept).with_parameters(**options.pop("parameters", {}))
        return replace(setup, name=path.name, **options)


@functools.cache
def _default() -> Setup:
    model = gce.Model(
        gas_mass=0,
        inflow=gce.ExponentialInflow(1e10, 2.0),
        delays=gce.PowerLawDelays(0.15, -1.1),
        end_time=6,
        start_age=13.5,
    )
    free: tuple[str, ...] = ("nu", "eta", "inflow_time", "end_time", "end_age", "scale_ia")
    free += ("scale", "scale_each_ia", "scatter", "outliers")
    return Setup("default", model, dict.fromkeys(free, FREE))


@functools.cache
def _johnson2023() -> Setup:
    """Johnson et al. (2023, MNRAS 526, 5084). Its flat priors without an upper bound get one beyond any galaxy."""
    alpha = {name: 1.75 * gce.ConstantYields.SOLAR[name] for name in ALPHA}
    model = gce.Model(
        gas_mass=0,
        inflow=gce.ExponentialInflow(1e10, 1.0),
        end_time=5.4,
        start_age=13.2,
        imf=gce.PowerLawIMF((1.3, 2.3), (0.5,), lightest=0.08),
        delays=gce.PowerLawDelays(0.15, -1.1),
        yields=gce.ConstantYields(cc=alpha | {"Fe": 8e-4}, ia={"Fe": 1.1e-3}),
    )
    priors = {
        "inflow_time": Prior("uniform", 0, 50),
        "eta": Prior("uniform", 0, 1000),
        "nu": Prior("inverse_uniform", 1e-12, 1e-6),
        "end_time": Prior("uniform", 0, 13.2),
        "Fe_cc": Prior("uniform", 0, 0.05),
        "Fe_ia": Prior("uniform", 0, 0.05),
    }
    return Setup("johnson2023", model, priors, degrees=0, weights="sfr", error_floor=1e-3, most_elements=1)


_NAMED = {"default": _default, "johnson2023": _johnson2023}
