"""What a solar mass of new stars gives back, tabulated once for all the models that share it."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pychem.core import simd
from pychem.gce.imf import AGB_LIMIT, PowerLawIMF
from pychem.gce.integrator.layout import (
    AGB,
    CORE_COLLAPSE,
    DIED,
    FIRST_TRACKED,
    HYDROGEN,
    METALS,
    N_IA,
    PRIMORDIAL_HYDROGEN,
    TOTAL,
    TYPE_IA,
    Bins,
    Returns,
)
from pychem.gce.population import Population
from pychem.gce.steps import Steps
from pychem.gce.type_ia import Delays
from pychem.gce.yields.choice import StellarYields
from pychem.gce.yields.constant import Recycling

#: The channels as they are spelled in a parameter such as ``scale_Fe_ia``.
CHANNELS = {"cc": CORE_COLLAPSE, "agb": AGB, "ia": TYPE_IA}
#: The mass of a white dwarf that explodes, where no table of Type Ia yields gives it.
CHANDRASEKHAR_MASS = 1.4


def to_columns(elements: tuple[str, ...], names: list[str], masses: np.ndarray) -> np.ndarray:
    """From masses of the ``names``, on the last axis, to the integrator's columns for tracking ``elements``."""
    columns = np.zeros((*masses.shape[:-1], simd.padded(FIRST_TRACKED + len(elements))))
    columns[..., TOTAL] = masses.sum(axis=-1)
    columns[..., METALS] = masses[..., [name not in ("H", "He") for name in names]].sum(axis=-1)
    for column, name in [(HYDROGEN, "H"), *enumerate(elements, FIRST_TRACKED)]:
        if name in names:
            columns[..., column] = masses[..., names.index(name)]
    return columns


@dataclass(frozen=True, eq=False)
class Tables:
    """The returns of one IMF and set of yields. Neither the Type Ia delays nor the yields' scales are in them."""

    steps: Steps
    elements: tuple[str, ...]
    yields: StellarYields
    stars: Population
    #: By (lag, bin), and by (metallicity node, bin, column).
    deaths: np.ndarray
    per_star: np.ndarray
    returns: Returns

    def explosions(self, delays: Delays) -> np.ndarray:
        """By (model, lag): Type Ia supernovae per solar mass formed, but for the factor ``returns.pool``."""
        if self.steps.stepwise:
            return np.atleast_2d(delays.stepwise(self.stars, *self.steps.lags[0]))
        return np.atleast_2d(self.steps.by_lag(lambda age: delays.exploded_by(age, self.stars)))

    def scales(self, factors: Mapping[str, float | np.ndarray]) -> np.ndarray:
        """By (model, channel, column), from factors named as ``Fe``, ``ia`` or ``Fe_ia``: numbers, or columns."""
        count = max([1, *(len(value) for value in factors.values() if isinstance(value, np.ndarray))])
        scales = np.ones((count, len(CHANNELS), len(self.returns.explosion)))
        for name, value in factors.items():
            element, _, channel = name.partition("_")
            if name in CHANNELS:
                scales[:, CHANNELS[name], METALS:] *= value
            elif element in self.elements:
                channels = slice(CHANNELS[channel], CHANNELS[channel] + 1) if channel else slice(None)
                scales[:, channels, FIRST_TRACKED + self.elements.index(element)] *= value
        return scales

    def bins(self, scales: np.ndarray) -> Bins:
        """The tables for drawing single stars, given one model's ``scales``."""
        stars, (dying, first, last) = self.stars, self._dying
        made = self.per_star * scales[np.where(stars.mass < AGB_LIMIT, AGB, CORE_COLLAPSE)]
        recycled, explosion = np.ascontiguousarray(stars.mass - stars.remnant), self.returns.explosion * scales[TYPE_IA]
        return Bins(stars.count, stars.mass, made, recycled, dying, np.column_stack([first, last]), explosion)

    @functools.cached_property
    def _dying(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        dying = np.ascontiguousarray((self.deaths / self.stars.count).T)
        last = np.where(dying.any(axis=1), len(self.deaths) - (dying[:, ::-1] > 0).argmax(axis=1), 0)
        return dying, (dying > 0).argmax(axis=1), last


@functools.lru_cache(maxsize=32)
def tabulate(
    yields: StellarYields,
    imf: PowerLawIMF,
    ia_model: str | None,
    from_pool: bool,
    elements: tuple[str, ...],
    steps: Steps,
) -> Tables:
    """With ``from_pool``, the number of Type Ia supernovae follows the mass of white dwarfs."""
    stars = Population.born(imf, yields)
    deaths = steps.deaths(stars.dead_by)
    per_star = to_columns(elements, yields.elements, stars.net)
    per_star[..., DIED] = stars.mass
    made = np.zeros((2, len(per_star), len(deaths), per_star.shape[2]))
    for k in np.flatnonzero(deaths.any(axis=0)):  # A bin dies over few lags, which a matrix product would not know.
        dying = np.flatnonzero(deaths[:, k])
        made[AGB if stars.mass[k] < AGB_LIMIT else CORE_COLLAPSE][:, dying] += (
            deaths[dying, k, np.newaxis] * per_star[:, np.newaxis, k]
        )

    if isinstance(yields, Recycling):  # Unit yields, which each model's own multiply.
        explosion, mass_each = np.zeros(per_star.shape[2]), CHANDRASEKHAR_MASS
        made[CORE_COLLAPSE][:, steps.stages[:, 2], FIRST_TRACKED:] = explosion[FIRST_TRACKED:] = 1
    else:
        explosion = to_columns(elements, yields.elements, yields.explosion(ia_model))
        mass_each = explosion[TOTAL]
    explosion[N_IA] = 1
    white_dwarfs = (stars.remnant * stars.count * ((stars.mass > 3.2) & (stars.mass < AGB_LIMIT))).sum(axis=1)
    pool = white_dwarfs / mass_each if from_pool else np.ones(len(per_star))

    grouped = np.moveaxis(made.reshape(*made.shape[:3], -1, simd.LANES), 3, 1)
    in_groups = simd.aligned(*grouped.shape)
    in_groups[...] = grouped
    recycled = np.einsum("nb,lb->nl", stars.mass - stars.remnant, deaths, order="C")
    primordial = to_columns(elements, ["H", "He"], np.array([PRIMORDIAL_HYDROGEN, 1 - PRIMORDIAL_HYDROGEN]))
    solar = yields.solar
    per_solar = 1 / np.array([solar[name] for name in elements])
    returns = Returns(yields.metallicities.copy(), in_groups, recycled, explosion, pool, primordial, per_solar)
    return Tables(steps, elements, yields, stars, deaths, per_star, returns)
