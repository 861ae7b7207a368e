"""Priors, each a flat or a normal distribution of a parameter, of its logarithm or of its inverse."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from pychem.core.errors import InputError
from pychem.core.settings import known_keys

#: The keys of each kind, before the bounds.
KINDS = {
    "uniform": (),
    "log_uniform": (),
    "inverse_uniform": (),
    "normal": ("centre", "width"),
    "log_normal": ("centre", "width"),
}
#: Standard normal deviates beyond this have quantiles that round to 0 or 1.
FARTHEST = 7.5


@dataclass(frozen=True)
class Prior:
    """What is believed of a parameter before the stars are seen.

    Parameters
    ----------
    kind : str
        "uniform", "log_uniform", "inverse_uniform" (flat in one over the parameter), "normal" or "log_normal".
    low, high : float
        Bounds, in the parameter's units. The flat kinds need both.
    centre : float
        The mean of a normal prior or the median of a log-normal one, before the bounds cut it.
    width : float
        Its standard deviation: in the parameter's units for "normal", and in dex for "log_normal".

    Examples
    --------
    >>> print(Prior("log_normal", centre=5, width=0.5, high=100))
    log-normal, 5 within 0.5 dex, at most 100
    """

    kind: str
    low: float = -math.inf
    high: float = math.inf
    centre: float = math.nan
    width: float = math.nan

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"A prior must be one of {', '.join(KINDS)}, not {self.kind!r}.")
        for name in ("low", "high", "centre", "width"):
            try:
                vars(self)[name] = float(getattr(self, name))
            except (TypeError, ValueError):
                raise InputError(f"A prior's {name} must be a number, not {getattr(self, name)!r}.") from None
        if self.kind == "log_normal":
            vars(self)["low"] = max(self.low, 0.0)
        if not self.low < self.high:
            raise InputError(f"A prior's low ({self.low:g}) must be below its high ({self.high:g}).")
        needed = (self.centre, self.width) if KINDS[self.kind] else (self.low, self.high)
        if not all(map(math.isfinite, needed)):
            raise InputError(f"A {self.kind} prior needs {'centre and width' if KINDS[self.kind] else 'low and high'}.")
        if self.width <= 0 or ("_" in self.kind and needed[0] <= 0):
            name = "width" if self.width <= 0 else "centre" if KINDS[self.kind] else "low"
            raise InputError(f"The {name} of a {self.kind} prior must be above zero.")
        if not Priors([self]).mass[0] > 1e-6:
            raise InputError(f"The bounds leave next to nothing of the prior: {self}.")

    def __str__(self) -> str:
        if not KINDS[self.kind]:
            flat = {"uniform": "flat", "log_uniform": "flat in the logarithm", "inverse_uniform": "flat in the inverse"}
            return f"{flat[self.kind]}, {self.low:g} to {self.high:g}"
        logarithmic = self.kind == "log_normal"
        text = f"{self.kind.replace('_', '-')}, {self.centre:g} within {self.width:g}{' dex' * logarithmic}"
        has_low = self.low > (0 if logarithmic else -math.inf)
        return text + f", at least {self.low:g}" * has_low + f", at most {self.high:g}" * (self.high < math.inf)


def prior_from(name: str, table: Mapping[str, object]) -> Prior:
    """From a TOML table such as ``{prior = "uniform", low = 1, high = 3}``."""
    keys = KINDS.get(str(table.get("prior")), ("centre", "width"))
    given = dict(known_keys(table, f"The prior of {name}", "prior", "low", "high", *keys, required=["prior"]))
    try:
        return Prior(given.pop("prior"), **given)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


class Priors:
    """Independent priors as one map from standard normal deviates, along the last axis, to values."""

    def __init__(self, priors: Sequence[Prior]) -> None:
        self.logarithmic = np.array([each.kind.startswith("log") for each in priors], bool)
        self.inverse = np.array([each.kind.startswith("inverse") for each in priors], bool)
        self.normal = np.array([each.kind.endswith("normal") for each in priors], bool)
        self.low, self.high, centre, width = (
            np.array([getattr(each, name) for each in priors]) for name in ("low", "high", "centre", "width")
        )
        low, high = self._straightened(self.low), self._straightened(self.high)
        self.origin = np.where(self.normal, self._straightened(centre), low)
        self.unit = np.where(self.normal, width, high - low)
        #: The quantiles that the bounds leave.
        self.start = np.where(self.normal, ndtr((low - self.origin) / self.unit), 0)
        self.mass = np.where(self.normal, ndtr((high - self.origin) / self.unit), 1) - self.start

    def _straightened(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(self.logarithmic, np.log10(values), np.where(self.inverse, 1 / values, values))

    def values(self, deviates: np.ndarray) -> np.ndarray:
        quantile = self.start + self.mass * ndtr(np.clip(deviates, -FARTHEST, FARTHEST))
        values = self.origin + self.unit * np.where(self.normal, ndtri(quantile.clip(1e-300, 1 - 1e-16)), quantile)
        np.power(10.0, values, out=values, where=self.logarithmic)
        np.reciprocal(values, out=values, where=self.inverse)
        return values.clip(self.low, self.high)

    def deviates(self, values: np.ndarray) -> np.ndarray:
        """Values beyond a bound are taken to lie on it."""
        scaled = (self._straightened(np.clip(values, self.low, self.high)) - self.origin) / self.unit
        quantile = (np.where(self.normal, ndtr(scaled), scaled) - self.start) / self.mass
        return ndtri(quantile.clip(0, 1)).clip(-FARTHEST, FARTHEST)

    def log_density(self, values: np.ndarray) -> np.ndarray:
        scaled = (self._straightened(values) - self.origin) / self.unit
        with np.errstate(divide="ignore", invalid="ignore"):
            stretch = np.where(self.logarithmic, values * np.log(10), np.where(self.inverse, values**2, 1))
            each = -np.log(np.abs(stretch * self.unit) * self.mass) - self.normal * (scaled**2 + np.log(2 * np.pi)) / 2
        return np.where((self.low <= values) & (values <= self.high) & np.isfinite(each), each, -np.inf).sum(axis=-1)
