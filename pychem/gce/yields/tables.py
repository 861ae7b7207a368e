"""One channel's yields from one study."""

import csv
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pychem.catalog import solar
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.gce.yields.files import LAYOUTS, TEXT, checked

if TYPE_CHECKING:
    import pandas as pd

_LC18 = "Limongi & Chieffi (2018), ApJS 237, 13, rotating at {} km/s"
#: The published tables, by channel and study. data/README.md says how each was made.
CITATIONS = {
    "massive_stars": {
        "chieffi04": "Chieffi & Limongi (2004), ApJ 608, 405; Limongi & Chieffi (2006), ApJ 647, 483",
        "nomoto13": "Nomoto, Kobayashi & Tominaga (2013), ARA&A 51, 457",
        **{f"limongi18-v{speed}": _LC18.format(speed) for speed in (0, 150, 300)},
    },
    "agb_stars": {
        "karakas10": "Karakas (2010), MNRAS 403, 1413",
        "karakas16": "Karakas & Lugaro (2016), ApJ 825, 26; Karakas et al. (2018), MNRAS 477, 421",
        "cristallo15": "Cristallo et al. (2011), ApJS 197, 17; Cristallo et al. (2015), ApJS 219, 40",
    },
    "type_ia": {
        "iwamoto99": "Iwamoto et al. (1999), ApJS 125, 439",
        "seitenzahl13": "Seitenzahl et al. (2013), MNRAS 429, 1156",
    },
    "r_process": {"cescutti06": "Cescutti et al. (2006), A&A 448, 557"},
    "s_process": {"busso01": "Busso et al. (2001), ApJ 557, 802"},
}
OWN = "your own table"


@dataclass(frozen=True, repr=False)
class YieldTable(Tabular):
    """One channel's yields, in solar masses per star or explosion. A table cannot be changed.

    Make one with `YieldTable.published` or `YieldTable.from_pandas`.

    Attributes
    ----------
    channel : str
        ``massive_stars``, ``agb_stars``, ``type_ia``, ``r_process``, ``s_process`` or ``solar``.
    name : str
        The study, such as ``karakas16``.
    citation : str
        What to cite for it.
    columns : tuple of str
        The names of the columns of numbers.
    labels : tuple of str
        The rows' names, where they have any: Type Ia models, or the elements of a solar scale.
    data : bytes
        The numbers, which `to_pandas` shows.

    Examples
    --------
    >>> from pychem import gce
    >>> gce.YieldTable.published("agb_stars", "karakas10").citation
    'Karakas (2010), MNRAS 403, 1413'
    """

    channel: str
    name: str
    citation: str = field(compare=False)
    columns: tuple[str, ...]
    labels: tuple[str, ...]
    data: bytes

    @staticmethod
    def published(channel: str, study: str) -> "YieldTable":
        """A table that ships with pychem.

        Parameters
        ----------
        channel : str
            The channel.
        study : str
            The study's name. A wrong one is refused with the list of those there are.

        Returns
        -------
        YieldTable
            The table.
        """
        if channel == "solar":
            return _solar(solar.scale_name(study))
        if channel not in CITATIONS:
            raise InputError(f"The channel must be one of {', '.join(LAYOUTS)}, not {channel!r}.")
        if (name := str(study).strip().lower()) not in CITATIONS[channel]:
            raise InputError(f"{channel} must be one of {', '.join(CITATIONS[channel])}, not {study!r}.")
        return _published(channel, name)

    @staticmethod
    def from_pandas(channel: str, table: "pd.DataFrame") -> "YieldTable":
        """A checked copy of your own table.

        Parameters
        ----------
        channel : str
            The channel.
        table : pandas.DataFrame
            The columns that `to_pandas` gives for that channel, with any elements.

        Returns
        -------
        YieldTable
            The table.
        """
        return _frozen(channel, OWN, OWN, checked(channel, table, f"The table of {channel}").to_dict("list"))

    def to_pandas(self) -> "pd.DataFrame":
        """A copy of the table, laid out as its CSV file is."""
        import pandas as pd

        table = pd.DataFrame(np.frombuffer(self.data).reshape(-1, len(self.columns)).copy(), columns=self.columns)
        if self.labels:
            table.insert(0, LAYOUTS[self.channel][0], self.labels)
        return table

    def __repr__(self) -> str:
        return f"YieldTable({self.channel}, {self.name})"


def column(table: YieldTable, name: str) -> np.ndarray:
    """Zeros if the table has none of that name."""
    values = np.frombuffer(table.data).reshape(-1, len(table.columns))
    return values[:, table.columns.index(name)] if name in table.columns else np.zeros(len(values))


def _frozen(channel: str, name: str, citation: str, columns: Mapping[Any, Sequence[Any]]) -> YieldTable:
    labels = tuple(columns[key]) if (key := LAYOUTS[channel][0]) in TEXT else ()
    numbers = {title: cells for title, cells in columns.items() if title not in (*TEXT, "source")}
    return YieldTable(channel, name, citation, tuple(numbers), labels, np.array([*numbers.values()], float).T.tobytes())


@functools.cache
def _published(channel: str, name: str) -> YieldTable:
    """Read without pandas, whose import takes longer than all else that `pychem evolve` does."""
    header, *rows = csv.reader((Path(__file__).with_name("data") / channel / f"{name}.csv").read_text().splitlines())
    return _frozen(channel, name, CITATIONS[channel][name], dict(zip(header, zip(*rows, strict=True), strict=True)))


@functools.cache
def _solar(name: str) -> YieldTable:
    scale = solar.solar_scale(name)
    return _frozen("solar", name, solar.CITATIONS[name], {"element": list(scale), "log_eps": list(scale.values())})
