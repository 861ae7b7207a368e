"""Yields averaged over the IMF, the same at every metallicity, with VICE's conventions."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from pychem.core.checks import number
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.gce.elements import Factors
from pychem.gce.imf import AGB_LIMIT
from pychem.gce.integrator.layout import PRIMORDIAL_HYDROGEN

if TYPE_CHECKING:
    import pandas as pd

#: A constant Type Ia yield is what the supernovae have made by this age, in Gyr.
IA_HORIZON = 15.0

# The Sun's mass fractions (Asplund et al. 2009), as VICE 1.3.0 rounds them.
# fmt: off
_SOLAR = {
    "C": 0.00236, "N": 0.000691, "O": 0.00572, "F": 5.04e-07, "Ne": 0.00125, "Na": 2.92e-05, "Mg": 0.000706,
    "Al": 5.55e-05, "Si": 0.00068, "P": 5.81e-06, "S": 0.000309, "Cl": 8.18e-06, "Ar": 7.33e-05, "K": 3.06e-06,
    "Ca": 6.4e-05, "Sc": 4.64e-08, "Ti": 3.11e-06, "V": 3.17e-07, "Cr": 1.66e-05, "Mn": 1.08e-05, "Fe": 0.00129,
    "Co": 4.2e-06, "Ni": 7.11e-05, "Cu": 7.18e-07, "Zn": 1.73e-06, "Ga": 5.58e-08, "Ge": 2.37e-07, "As": 1.09e-08,
    "Se": 1.26e-07, "Br": 2.02e-08, "Kr": 1.1e-07, "Rb": 2.07e-08, "Sr": 4.74e-08, "Y": 1.05e-08, "Zr": 2.53e-08,
    "Nb": 1.96e-09, "Mo": 5.31e-09, "Ru": 4.15e-09, "Rh": 6.11e-10, "Pd": 2.89e-09, "Ag": 6.86e-10, "Cd": 4.21e-09,
    "In": 5.29e-10, "Sn": 9.5e-09, "Sb": 9.1e-10, "Te": 1.41e-08, "I": 3.29e-09, "Xe": 1.67e-08, "Cs": 1.17e-09,
    "Ba": 1.52e-08, "La": 1.28e-09, "Ce": 3.89e-09, "Pr": 5.4e-10, "Nd": 2.77e-09, "Sm": 1e-09, "Eu": 3.67e-10,
    "Gd": 1.35e-09, "Tb": 2.31e-10, "Dy": 1.49e-09, "Ho": 3.64e-10, "Er": 1.02e-09, "Tm": 1.55e-10, "Yb": 8.74e-10,
    "Lu": 1.61e-10, "Hf": 9.22e-10, "Ta": 1e-10, "W": 9.5e-10, "Re": 2.47e-10, "Os": 3.49e-09, "Ir": 3.37e-09,
    "Pt": 5.94e-09, "Au": 1.2e-09, "Hg": 2.17e-09, "Tl": 1.19e-09, "Pb": 8.51e-09, "Bi": 6.81e-10,
}
# fmt: on


@dataclass(frozen=True, repr=False, init=False)
class ConstantYields(Tabular):
    """Net yields per mass of stars formed, the same at every metallicity.

    As in VICE, core-collapse supernovae deliver theirs at once, and Type Ia supernovae theirs within 15 Gyr. Dying
    stars return gas of their birth composition, with the lifetimes of Larson (1974) and the remnants of Kalirai et al.
    (2008). [X/H] is the element's mass fraction in the gas over the Sun's. A model names these yields ``Fe_cc``,
    ``Fe_ia`` and so on.

    Parameters
    ----------
    cc : mapping of str to float
        The yield of each element from core-collapse supernovae.
    ia : mapping of str to float, optional
        The same from Type Ia supernovae.
    solar : mapping of str to float, optional
        The Sun's mass fractions, where they differ from ``ConstantYields.SOLAR`` (Asplund et al. 2009).

    References
    ----------
    Johnson & Weinberg (2020), MNRAS 498, 1364.

    Examples
    --------
    >>> from pychem import gce
    >>> yields = gce.ConstantYields(cc={"O": 0.015, "Fe": 0.0012}, ia={"Fe": 0.0017})
    >>> gce.evolve(gce.Model(yields=yields)).elements
    ('O', 'Fe')
    """

    SOLAR: ClassVar[Mapping[str, float]] = MappingProxyType(_SOLAR)
    cc: Factors
    ia: Factors
    solar: Factors

    def __init__(
        self, cc: Mapping[str, float], ia: Mapping[str, float] | None = None, solar: Mapping[str, float] | None = None
    ) -> None:
        for part, given in {"cc": cc, "ia": ia or {}, "solar": solar or {}}.items():
            if not isinstance(given, Mapping):
                raise InputError(f'{part} must give a number for each element, as in {{"Fe": 0.001}}, not {given!r}.')
            values = {}
            for key, value in given.items():
                if (name := str(key).capitalize()) not in _SOLAR:
                    raise InputError(f"Constant yields are for the metals from C to Bi, and {key!r} is not one.")
                values[name] = number(f"{name}_{part}", value, positive=part == "solar")
                if values[name] > 1:
                    raise InputError(f"{name}_{part} is a fraction of a mass, and must be at most 1.")
            vars(self)[part] = Factors(values)
        if not self.makes:
            raise InputError("Constant yields need at least one element.")

    @property
    def name(self) -> str:
        """How reports name these yields."""
        return "constant"

    @property
    def makes(self) -> tuple[str, ...]:
        """The elements that have a yield."""
        return tuple(name for name in _SOLAR if name in self.cc or name in self.ia)

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each element, with its two yields and the Sun's mass fraction."""
        import pandas as pd

        rows = [
            (name, self.cc.get(name, 0), self.ia.get(name, 0), (_SOLAR | dict(self.solar))[name]) for name in self.makes
        ]
        return pd.DataFrame(rows, columns=["element", "cc", "ia", "solar"])

    def __repr__(self) -> str:
        return f"ConstantYields(cc={self.cc}, ia={self.ia}{f', solar={self.solar}' if self.solar else ''})"


@dataclass(frozen=True)
class Recycling:
    """The single stars that go with constant yields, which make nothing themselves."""

    own_solar: Factors
    elements: ClassVar[list[str]] = ["H"]
    metallicities: ClassVar[np.ndarray] = np.array([0.0, 1.0])

    def per_star(self, mass: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By (metallicity node, mass): a star's mass less its remnant's (Kalirai et al. 2008), and no net yield."""
        ejected = mass - np.where(mass < AGB_LIMIT, 0.394 + 0.109 * mass, 1.44)
        return np.tile(ejected.clip(0), (2, 1)), np.zeros((2, len(mass), 1))

    @property
    def solar(self) -> dict[str, float]:
        """The Sun's mass of each element over that of hydrogen, of which these stars destroy none."""
        fractions = _SOLAR | dict(self.own_solar)
        fractions |= {"H": PRIMORDIAL_HYDROGEN, "He": 1 - PRIMORDIAL_HYDROGEN - sum(fractions.values())}
        return {name: value / PRIMORDIAL_HYDROGEN for name, value in fractions.items()}

    @staticmethod
    def turn_off_mass(age: np.ndarray) -> np.ndarray:
        """Larson's (1974) main-sequence lifetimes, log t = 1 - 3.42 log m + 0.88 (log m)^2, and a tenth more."""
        discriminant = 3.42**2 - 4 * 0.88 * (1 - np.log10(np.maximum(age, 1e-9) / 1.1))
        return np.where(discriminant > 0, 10 ** ((3.42 - np.sqrt(discriminant.clip(0))) / (2 * 0.88)), np.inf)
