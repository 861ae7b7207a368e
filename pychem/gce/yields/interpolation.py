"""Yields between the masses and metallicities of a table."""

import numpy as np

from pychem.gce.imf import AGB_LIMIT
from pychem.gce.yields.tables import OWN, YieldTable, column

#: The masses of the stars that the s-process table describes.
S_PROCESS = (1.0, 3.0)
#: Stars this light are taken to make nothing. They outlive the universe.
BARREN = 0.8


def follows_flexce(table: YieldTable) -> bool:
    """flexCE reads a table's Z as metals over hydrogen, and extrapolates. That stays so for its tables, and users'."""
    return table.name in (OWN, "chieffi04", "karakas10", "cescutti06", "busso01")


def nodes(table: YieldTable) -> np.ndarray:
    """Each row's mass of metals over that of hydrogen."""
    z = column(table, "Z")
    return z if follows_flexce(table) else z / (0.75 - 2.5 * z)  # Helium rises 1.5 times as fast as the metals.


def per_star(table: YieldTable, elements: list[str], metallicities: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """By (metallicity, mass): the mass that a star ejects, then its net yield of each element."""
    z, masses = nodes(table), column(table, "mass")
    ejected = masses - column(table, "remnant") if "remnant" in table.columns else 0 * masses
    net = np.column_stack([column(table, name) for name in elements])
    by_metallicity = []
    for node in (known_z := np.unique(z)):
        rows = np.flatnonzero(z == node)[masses[z == node].argsort()]
        known = masses[rows]
        extrapolated = follows_flexce(table) and table.channel != "massive_stars"
        made = _linear(mass if extrapolated else mass.clip(known[0], known[-1]), known, net[rows])
        if not follows_flexce(table):  # Below the table, yields fade to none at the channel's lightest star.
            lightest = AGB_LIMIT if table.channel == "massive_stars" else BARREN
            made *= np.interp(mass, [lightest, known[0]], [0, 1])[:, np.newaxis]
        by_metallicity.append(np.hstack([_linear(mass, known, ejected[rows, np.newaxis]), made]))
    held = metallicities if follows_flexce(table) else metallicities.clip(known_z[0], known_z[-1])
    values = _linear(held, known_z, np.array(by_metallicity))

    if table.channel == "r_process":
        return values * ((masses.min() <= mass) & (mass <= masses.max()))[:, np.newaxis]
    if table.channel == "s_process":
        made = np.outer(metallicities >= known_z[0], (S_PROCESS[0] <= mass) & (mass <= S_PROCESS[1]))
        return values.clip(0) * made[..., np.newaxis]
    return values * ((mass < AGB_LIMIT) == (table.channel == "agb_stars"))[:, np.newaxis]


def _linear(x: np.ndarray, known: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Interpolate along the first axis, extrapolating past the ends."""
    if len(known) == 1:
        return values.repeat(len(x), axis=0)
    below = np.clip(np.searchsorted(known, x) - 1, 0, len(known) - 2)
    share = ((x - known[below]) / np.diff(known)[below]).reshape(-1, *[1] * (values.ndim - 1))
    return values[below] * (1 - share) + values[below + 1] * share
