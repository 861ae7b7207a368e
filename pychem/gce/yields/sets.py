"""A table for each channel, and what they make together."""

import dataclasses
import functools
import os
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.gce.elements import ATOMIC_WEIGHT
from pychem.gce.yields import interpolation
from pychem.gce.yields.files import LAYOUTS, read_tables
from pychem.gce.yields.tables import CITATIONS, OWN, YieldTable, column

if TYPE_CHECKING:
    import pandas as pd

_MODERN = {"type_ia": "seitenzahl13", "solar": "asplund2009"}
_SETS: dict[str, dict[str, str]] = {
    "andrews17": {},
    "nomoto13": {"massive_stars": "nomoto13", "agb_stars": "karakas16"} | _MODERN,
    **{
        name: {"massive_stars": name, "agb_stars": "cristallo15"} | _MODERN
        for name in ("limongi18-v0", "limongi18-v150", "limongi18-v300")
    },
}
#: The named sets, each with its departures from the defaults of `Yields`.
YIELD_SETS = MappingProxyType({name: MappingProxyType(tables) for name, tables in _SETS.items()})

#: The channels that make most of the Sun's share of each element. Cosmic rays and the Big Bang make Li, Be and B.
_SYMBOLS = list(ATOMIC_WEIGHT)
MOSTLY_S = ("Sr", "Y", "Zr", "Nb", "Mo", "Sn", "Ba", "La", "Ce", "Pr", "Nd", "W", "Hg", "Tl", "Pb")
MAIN_SOURCES = (
    dict.fromkeys(_SYMBOLS[_SYMBOLS.index("As") :], ("r_process",))
    | dict.fromkeys(["He", *_SYMBOLS[_SYMBOLS.index("C") : _SYMBOLS.index("As")]], ("massive_stars",))
    | dict.fromkeys(MOSTLY_S, ("agb_stars", "s_process"))
)
Table: TypeAlias = "YieldTable | pd.DataFrame | str"


@dataclass(frozen=True, repr=False, init=False)
class Yields(Tabular):
    """A set of yields: a table for each channel of enrichment, and the solar scale of [X/H].

    Each table is a study's name, a `YieldTable` or a DataFrame. The defaults are flexCE's, the set ``andrews17``.

    Parameters
    ----------
    massive_stars : str, YieldTable or pandas.DataFrame
        Net yields of stars above 8 solar masses: ``chieffi04``, ``nomoto13``, or ``limongi18-v0``, ``-v150`` or
        ``-v300`` for those speeds of rotation in km/s.
    agb_stars : str, YieldTable or pandas.DataFrame
        Net yields of lighter stars: ``karakas10``, ``karakas16`` or ``cristallo15``.
    type_ia : str, YieldTable or pandas.DataFrame
        Total yields of Type Ia supernovae: ``iwamoto99`` or ``seitenzahl13``.
    r_process : str, YieldTable or pandas.DataFrame
        Added to the massive stars' yields: ``cescutti06``.
    s_process : str, YieldTable or pandas.DataFrame
        Added to the AGB stars' yields: ``busso01``, which is left out if their own table has barium.
    solar : str, YieldTable or pandas.DataFrame
        The solar scale: ``lodders2003``, ``grevesse2007``, ``asplund2009`` or ``asplund2021``.

    References
    ----------
    Andrews et al. (2017), ApJ 835, 224. `to_pandas` cites each table.

    Examples
    --------
    >>> from pychem import gce
    >>> yields = gce.Yields(solar="asplund2009")
    >>> "Eu" in yields.makes, "Y" in yields.makes
    (True, False)
    """

    massive_stars: YieldTable
    agb_stars: YieldTable
    type_ia: YieldTable
    r_process: YieldTable
    s_process: YieldTable
    solar: YieldTable

    def __init__(
        self,
        massive_stars: Table = "chieffi04",
        agb_stars: Table = "karakas10",
        type_ia: Table = "iwamoto99",
        r_process: Table = "cescutti06",
        s_process: Table = "busso01",
        solar: Table = "lodders2003",
    ) -> None:
        given = (massive_stars, agb_stars, type_ia, r_process, s_process, solar)
        for channel, table in zip(LAYOUTS, given, strict=True):
            if isinstance(table, str):
                table = YieldTable.published(channel, table)
            elif not isinstance(table, YieldTable):
                import pandas as pd

                if isinstance(table, pd.DataFrame | dict):
                    table = YieldTable.from_pandas(channel, pd.DataFrame(table))
            if not isinstance(table, YieldTable) or table.channel != channel:
                raise InputError(f"{channel} must be a study's name or a table of that channel, not {table!r}.")
            vars(self)[channel] = table

    @staticmethod
    def published(name: str = "andrews17") -> "Yields":
        """A named set.

        Parameters
        ----------
        name : str
            One of ``gce.YIELD_SETS``.

        Returns
        -------
        Yields
            The set.
        """
        if (key := str(name).strip().lower()) not in YIELD_SETS:
            raise InputError(f"yields must be one of {', '.join(YIELD_SETS)} or a folder of tables, not {name!r}.")
        return _published(key)

    @staticmethod
    def read(folder: str | os.PathLike[str], rest: str = "andrews17") -> "Yields":
        """Your own tables, from CSV files named after their channels.

        Parameters
        ----------
        folder : str or path
            The folder that holds them.
        rest : str
            The named set whose tables stand in for any that the folder lacks.

        Returns
        -------
        Yields
            The set.
        """
        return dataclasses.replace(Yields.published(rest), **read_tables(Path(folder)))  # type: ignore[arg-type]

    @property
    def name(self) -> str:
        """The name of the set, or else those of its tables."""
        studies = {channel: table.name for channel, table in self._tables.items()}
        for name, changes in YIELD_SETS.items():
            if studies == {channel: table.name for channel, table in _published("andrews17")._tables.items()} | changes:
                return name
        return " + ".join(f"own {channel}" if study == OWN else study for channel, study in studies.items())

    @functools.cached_property
    def makes(self) -> tuple[str, ...]:
        """The elements that can be tracked: those whose main source is in the set, and any in your own tables."""
        own = {name for table in self._tables.values() if table.name == OWN for name in table.columns}
        return tuple(
            name
            for name in _SYMBOLS[1:]
            if name in self.solar.labels
            and (name in own or any(name in self._tables[channel].columns for channel in MAIN_SOURCES.get(name, ())))
        )

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each table in use, with its channel, study and citation."""
        import pandas as pd

        rows = [(channel, table.name, table.citation) for channel, table in self._tables.items()]
        unused = () if self._s_elements else ("s_process",)
        return pd.DataFrame([row for row in rows if row[0] not in unused], columns=["channel", "study", "citation"])

    def __repr__(self) -> str:
        return f"Yields({self.name})"

    @property
    def _tables(self) -> dict[str, YieldTable]:
        return {channel: vars(self)[channel] for channel in LAYOUTS}

    @functools.cached_property
    def _s_elements(self) -> frozenset[str]:
        elsewhere = () if self.s_process.name == OWN else self.agb_stars.columns
        return frozenset(self.s_process.columns) - {"Z", "mass", *elsewhere}


@functools.cache
def _published(name: str) -> Yields:
    return Yields(**YIELD_SETS[name])


@dataclass(frozen=True)
class Tabulated:
    """A set's yields for single stars. The s-process, whose many metallicities cost time, may be left out."""

    yields: Yields
    with_s_process: bool

    @classmethod
    def for_tracking(cls, yields: Yields, elements: tuple[str, ...]) -> "Tabulated":
        return cls(yields, not yields._s_elements.isdisjoint(elements))

    @functools.cached_property
    def elements(self) -> list[str]:
        """Hydrogen, helium and every metal that some table has."""
        tabulated = {"H", "He", *(name for table in self.yields._tables.values() for name in table.columns)}
        return [name for name in _SYMBOLS if name in tabulated]

    @functools.cached_property
    def metallicities(self) -> np.ndarray:
        """The nodes between which every yield is linear in the mass of metals over hydrogen's."""
        main = np.union1d(interpolation.nodes(self.yields.massive_stars), interpolation.nodes(self.yields.agb_stars))
        main = main if len(main) > 1 else np.array([0, 0.02])
        if not self.with_s_process:
            return main
        more = interpolation.nodes(self.yields.s_process)
        more = np.append(more, more.min() * (1 - 1e-9))  # The s-process starts with a step, which takes two nodes.
        return np.union1d(main, more[(more > main[0]) & (more < main[-1])])

    def per_star(self, mass: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By (metallicity node, mass): a star's mass less its remnant's, and what it makes of each of ``elements``."""
        yields = self.yields
        tables = [yields.massive_stars, yields.agb_stars, yields.r_process, *[yields.s_process] * self.with_s_process]
        values = np.sum([interpolation.per_star(table, self.elements, self.metallicities, mass) for table in tables], 0)
        return values[..., 0].clip(0), values[..., 1:]

    def explosion(self, model: str | None) -> np.ndarray:
        """What one Type Ia supernova ejects of each of ``elements``. A model of any published table will do."""
        own = self.yields.type_ia
        wanted = model or next((name for name in ("W70", "N100") if name in own.labels), own.labels[0])
        tables = [own, *(YieldTable.published("type_ia", study) for study in CITATIONS["type_ia"] if own.name != OWN)]
        rows = {name.lower(): (name, table) for table in tables[::-1] for name in table.labels}
        if wanted.lower() not in rows:
            names = dict.fromkeys(name for table in tables for name in table.labels)
            raise InputError(f"ia_model must be one of {', '.join(names)}, not {model!r}.")
        name, table = rows[wanted.lower()]
        ejected = np.array([column(table, each)[table.labels.index(name)] for each in self.elements])
        if not ejected.sum() > 0:
            raise InputError(f"The Type Ia model {name} ejects nothing.")
        return ejected

    @functools.cached_property
    def solar(self) -> dict[str, float]:
        """The Sun's mass of each element over that of hydrogen."""
        pairs = zip(self.yields.solar.labels, column(self.yields.solar, "log_eps").tolist(), strict=True)
        log_eps = {"H": 12.0, "He": 10.899} | {name: value for name, value in pairs if name in ATOMIC_WEIGHT}
        return {name: 10 ** (value - 12) * ATOMIC_WEIGHT[name] / ATOMIC_WEIGHT["H"] for name, value in log_eps.items()}

    @staticmethod
    def turn_off_mass(age: np.ndarray) -> np.ndarray:
        """The mass of the stars that die at this age in Gyr (Padovani & Matteucci 1993)."""
        age = np.clip(age, 0.003 + 1e-9, 100)  # No star dies sooner, and the fit turns round at greater ages.
        young = ((age - 0.003) / 1.2) ** (-1 / 1.85)
        old = 10 ** (7.764 - (1.790 - (0.3336 - 0.1116 * np.log10(age)) ** 2) / 0.2232)
        return np.where(age < 0.04, young, old)
