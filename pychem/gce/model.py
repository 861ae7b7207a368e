"""The parameters of one galaxy."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pychem.core.checks import finite_array, number, set_numbers
from pychem.core.errors import InputError
from pychem.core.settings import built
from pychem.gce.elements import ATOMIC_WEIGHT, Factors
from pychem.gce.imf import IMFS, KROUPA, PowerLawIMF
from pychem.gce.inflow import INFLOWS, ExponentialInflow, Inflow
from pychem.gce.returns import CHANNELS
from pychem.gce.type_ia import DELAYS, Delays, ExponentialDelays
from pychem.gce.yields.choice import YieldSet, yield_set
from pychem.gce.yields.constant import ConstantYields

#: A number, a function of an array of times in Gyr, or a value for each step.
Varying = float | Callable[[np.ndarray], ArrayLike] | Sequence[float]

PATTERNS = ("primordial", "scaled_solar", "alpha_enhanced", "recycled")
#: A larger nu was meant per Gyr.
MOST_EFFICIENT = 1e-4
#: The parts that have parameters of their own.
LAWS = ("inflow", "imf", "delays")


@dataclass(frozen=True)
class Model:
    """A one-zone galaxy: a well-mixed reservoir of gas that forms stars. The defaults are ``MW_FID``.

    Astropy quantities are converted. A parameter that may *vary* is a number, a function of an array of times in Gyr,
    or a value for each step. `replace` also knows the parameters of the parts, such as ``inflow_time``.

    Parameters
    ----------
    gas_mass : float
        The primordial gas at the start, in solar masses.
    inflow : Inflow, str, mapping or varying
        The law of gas accretion: an object, its name (``exponential``, ``delayed``, ``double``, ``constant_gas``), or
        a mapping of its parameters with the name under ``law``. Or else the rate in solar masses per Gyr.
    eta : varying
        The mass-loading factor: the outflow rate over the star formation rate.
    nu : varying
        The star formation efficiency, per year. Stars form at ``nu A (gas / A)**schmidt_index`` solar masses a year,
        where A is the disc's area in square parsecs.
    schmidt_index : float
        The power of the Kennicutt-Schmidt law.
    radius : float
        The disc's radius in kpc. It matters only if ``schmidt_index`` is not 1.
    sfh : varying, optional
        A star formation rate in solar masses a year, in place of that law.
    pause : pair of float, optional
        The times in Gyr between which no stars form.
    imf : PowerLawIMF, str or mapping
        The initial mass function: ``kroupa``, ``salpeter``, ``bell``, or its slopes and breaks.
    delays : Delays, str or mapping
        The delay-time distribution of Type Ia supernovae: ``exponential``, ``power_law``, ``prompt_delayed`` or
        ``single_degenerate``, given as ``inflow`` is.
    ia_model : str, optional
        The Type Ia explosion model. By default that of the yields: W70 of Iwamoto et al. (1999), or N100 of
        Seitenzahl et al. (2013).
    inflow_pattern : {"primordial", "scaled_solar", "alpha_enhanced", "recycled"}
        The pattern of the inflow's metals. ``recycled`` copies that of the galaxy's own gas.
    inflow_metallicity : float
        The inflow's metallicity in units of the Sun's, unless it is primordial.
    ejecta_loss : float
        The share of the stars' ejecta that leaves the galaxy unmixed.
    warm_share : float
        The share of the ejecta that joins a warm reservoir, which forms no stars.
    warm_mass : float
        That reservoir's primordial gas at the start, in solar masses.
    cooling_time : float
        The e-folding time in which it cools into the gas, in Gyr.
    poisson : bool
        Whether to draw the numbers of stars and of Type Ia supernovae, instead of taking their means.
    yields : str, Yields, ConstantYields or mapping
        The yields: a name from ``gce.YIELD_SETS``, a folder of tables, or a set of your own.
    scales : mapping of str to float
        Factors on the net yields, by element (``Mg``), channel (``cc``, ``agb``, ``ia``) or both (``Fe_ia``).
        `replace` knows them as ``scale_Mg`` and so on. An element's factor leaves all other elements as they were.
    end_time : float, optional
        When star formation ends, in Gyr from the start. By default it goes on to the end of the run.
    start_age : float, optional
        How long ago the history began, in Gyr, which sets its stars' ages. By default it ends today.

    References
    ----------
    Andrews et al. (2017), ApJ 835, 224.

    Examples
    --------
    >>> from pychem import gce
    >>> dwarf = gce.Model(gas_mass=0, nu=1e-10, eta=10, end_time=5).replace(inflow_time=1, scale_Mg=1.5)
    >>> dwarf.value("inflow_time"), dwarf.scales
    (1.0, {'Mg': 1.5})
    """

    gas_mass: float = 2e10
    inflow: Inflow | Varying = ExponentialInflow(mass=3.5e11, time=6.0)  # noqa: RUF009
    eta: Varying = 2.5
    nu: Varying = 1.5e-9
    schmidt_index: float = 1.0
    radius: float = 10.0
    sfh: Varying | None = None
    pause: tuple[float, float] | None = None
    imf: PowerLawIMF = KROUPA
    delays: Delays = ExponentialDelays()  # noqa: RUF009
    ia_model: str | None = None
    inflow_pattern: str = "primordial"
    inflow_metallicity: float = 1.0
    ejecta_loss: float = 0.0
    warm_share: float = 0.0
    warm_mass: float = 0.0
    cooling_time: float = 1.2
    poisson: bool = False
    yields: YieldSet = "andrews17"  # type: ignore[assignment]
    scales: Mapping[str, float] = Factors({})
    end_time: float | None = None
    start_age: float | None = None

    def __post_init__(self) -> None:
        set_numbers(self, gas_mass="solMass", warm_mass="solMass", inflow_metallicity="", ejecta_loss="", warm_share="")
        set_numbers(self, positive=True, radius="kpc", cooling_time="Gyr", schmidt_index="")
        settled = {
            "imf": _imf(self.imf),
            "delays": _law("delays", self.delays, DELAYS),
            "inflow": _law("inflow", self.inflow, INFLOWS),
            "eta": _varying("eta", self.eta, ""),
            "nu": _varying("nu", self.nu, "1/yr", positive=True),
            "sfh": None if self.sfh is None else _varying("sfh", self.sfh, "solMass/yr", positive=True),
            "pause": None if self.pause is None else _varying("pause", self.pause, "Gyr"),
            "ia_model": None if self.ia_model is None else str(self.ia_model),
            "yields": yield_set(self.yields),
            "scales": _scales(self.scales),
            "end_time": None if self.end_time is None else number("end_time", self.end_time, "Gyr", positive=True),
            "start_age": None if self.start_age is None else number("start_age", self.start_age, "Gyr", positive=True),
        }
        if not hasattr(settled["inflow"], "rate"):
            settled["inflow"] = _varying("inflow", settled["inflow"], "solMass/Gyr")
        vars(self).update(settled)
        if not hasattr(self.delays, "exploded_by"):
            raise InputError(f"delays must be one of {', '.join(DELAYS)}, not {self.delays!r}.")
        if self.pause is not None and (np.shape(self.pause) != (2,) or self.pause[0] > self.pause[1]):
            raise InputError("pause must be two times, the start and the end.")
        if self.inflow_pattern not in PATTERNS:
            raise InputError(f"inflow_pattern must be one of {', '.join(PATTERNS)}, not {self.inflow_pattern!r}.")
        if not callable(nu := settled["nu"]) and max(nu if type(nu) is tuple else [nu], default=0) > MOST_EFFICIENT:
            raise InputError(f"nu is per year, and about 1e-9 in a disc. It cannot be more than {MOST_EFFICIENT:g}.")
        if self.inflow_metallicity > 10:
            raise InputError("inflow_metallicity is in units of the Sun's, and must be at most 10.")
        if self.ejecta_loss + self.warm_share > 1 + 1e-12:
            raise InputError("ejecta_loss and warm_share are shares of the ejecta, and cannot add up to more than 1.")
        if self.poisson not in (True, False):
            raise InputError(f"poisson must be true or false, not {self.poisson!r}.")
        if self.start_age and self.end_time and self.start_age < self.end_time:
            raise InputError(
                f"A history that began {self.start_age:g} Gyr ago (start_age) cannot last {self.end_time:g} Gyr "
                "(end_time)."
            )

    def replace(self, **changes: object) -> "Model":
        """A copy with other values.

        Parameters
        ----------
        **changes
            Any of `parameters`, such as ``eta``, ``inflow_mass`` or ``delays_minimum``; factors on the yields, such
            as ``scale_Fe_ia``; and constant yields, such as ``Fe_cc``.

        Returns
        -------
        Model
            The copy.

        Examples
        --------
        >>> Model().replace(eta=1, inflow_time=3).inflow
        ExponentialInflow(mass=350000000000.0, time=3.0)
        """
        own: dict[str, Any] = {name: value for name, value in changes.items() if name in vars(self)}
        if isinstance(own.get("inflow"), str):  # A new law keeps what it shares with the old one.
            wanted = getattr(INFLOWS.get(own["inflow"]), "__dataclass_fields__", ())
            known = self.parameters() | changes
            own["inflow"] = {"law": own["inflow"]} | {
                key: known[f"inflow_{key}"] for key in wanted if f"inflow_{key}" in known
            }
        base = Model(**vars(self) | own) if own.keys() & {*LAWS, "yields", "scales"} else self
        by_part: dict[str, dict[str, Any]] = {}
        for name in [name for name in changes if name not in own]:
            part, inner = locate(base, name)
            by_part.setdefault(part, {})[inner] = changes[name]
        parts = {part: dataclasses.replace(vars(base)[part], **by_part[part]) for part in LAWS if part in by_part}
        if "scales" in by_part:
            parts["scales"] = {**base.scales, **by_part["scales"]}
        if isinstance(old := base.yields, ConstantYields) and by_part.keys() & {"cc", "ia"}:
            cc, ia = ({**getattr(old, channel), **by_part.get(channel, {})} for channel in ("cc", "ia"))
            parts["yields"] = ConstantYields(cc, ia, old.solar)
        return Model(**vars(base) | (own if base is self else {}) | parts)

    def value(self, name: str) -> float:
        """The value of a parameter that is one number.

        Parameters
        ----------
        name : str
            Any name that `replace` takes.

        Returns
        -------
        float
            Its value. A factor on the yields that was not set is 1.
        """
        part, inner = locate(self, name)
        if part in ("scales", "cc", "ia"):
            return self.scales.get(inner, 1.0) if part == "scales" else getattr(self.yields, part).get(inner, 0.0)
        if not isinstance(value := getattr(vars(self)[part] if part else self, inner), float):
            raise InputError(f"{name} is not one number in this model, but {value!r}.")
        return value

    def parameters(self) -> dict[str, object]:
        """Every value, under the name that `replace` knows it by. A part's own entry is its name."""
        laws: dict[object, str] = {law: name for name, law in (*INFLOWS.items(), *DELAYS.items())}
        flat: dict[str, Any] = {}
        for name, value in vars(self).items():
            if name == "scales":
                flat |= {f"scale_{inner}": each for inner, each in value.items()}
            elif name == "yields":
                flat[name] = value.name
                for channel in ("cc", "ia") if isinstance(value, ConstantYields) else ():
                    flat |= {f"{element}_{channel}": each for element, each in getattr(value, channel).items()}
            elif dataclasses.is_dataclass(value):
                flat[name] = laws.get(type(value)) or next((key for key, imf in IMFS.items() if imf == value), "custom")
                flat |= {f"{name}_{inner}": each for inner, each in vars(value).items()}
            else:
                flat[name] = value
        return flat


def locate(model: Model, name: str) -> tuple[str, str]:
    """Where a parameter is held, and its name there: in the model itself (""), a law, "scales", "cc" or "ia"."""
    part, _, inner = str(name).partition("_")
    if name in vars(model):
        return "", name
    if part == "scale":
        return "scales", _scale_name(inner)
    if inner in ("cc", "ia") and part.capitalize() in ATOMIC_WEIGHT:
        if not isinstance(model.yields, ConstantYields):
            raise InputError(f"{name} is a constant yield, and this model's come from tables. Use scale_{name}.")
        return inner, part.capitalize()
    if part not in LAWS or inner not in getattr(vars(model)[part], "__dataclass_fields__", ()):
        raise InputError(
            f"This model has no parameter {name!r}. It has {', '.join(model.parameters())}, and factors on the yields "
            "such as scale_Mg and scale_Fe_ia."
        )
    return part, inner


def _scale_name(name: str) -> str:
    element, joint, channel = str(name).lower().partition("_")
    if not joint and element in CHANNELS:
        return element
    if element == "h" or element.capitalize() not in ATOMIC_WEIGHT or (joint and channel not in CHANNELS):
        raise InputError(
            f"A factor on the yields is for an element, a channel ({', '.join(CHANNELS)}) or both, as in scale_Mg, "
            f"scale_ia and scale_Fe_ia. {name!r} is none of these."
        )
    return element.capitalize() + joint + channel


def _scales(scales: Any) -> Factors:
    if isinstance(scales, Factors) and not scales:
        return scales
    if not isinstance(scales, Mapping):
        raise InputError(f'scales must give factors by name, as in {{"Mg": 1.5}}, not {scales!r}.')
    return Factors({_scale_name(name): number(f"scale_{name}", value) for name, value in scales.items()})


def _varying(name: str, value: Any, unit: str, positive: bool = False) -> Any:
    if callable(value):
        return value
    if isinstance(value, float | int) or not np.ndim(value):
        return number(name, value, unit, positive=positive)
    return tuple(finite_array(name, value.to_value(unit) if hasattr(value, "to_value") else value, 1).tolist())


def _law(part: str, value: Any, laws: Mapping[str, Any]) -> Any:
    if not isinstance(value, str | dict):
        return value
    settings = {"law": value} if isinstance(value, str) else dict(value)
    if (name := settings.pop("law", None)) not in laws:
        raise InputError(f"The law of {part} must be one of {', '.join(laws)}, not {name!r}.")
    return built(laws[name], settings, f"The {name} {part}")


def _imf(value: Any) -> PowerLawIMF:
    if isinstance(value, dict):
        return built(PowerLawIMF, value, "An IMF")  # type: ignore[no-any-return]
    if not isinstance(imf := IMFS.get(value.lower()) if isinstance(value, str) else value, PowerLawIMF):
        raise InputError(f"imf must be one of {', '.join(IMFS)}, or slopes and breaks, not {value!r}.")
    return imf
