"""A real cluster's stars, on a flat patch of sky."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pychem import catalog
from pychem.catalog import Catalog, Cut, cells
from pychem.core.checks import finite_array
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.mergers import sky

if TYPE_CHECKING:
    from pychem.catalog.formats import Source

_MEMBERSHIP = (
    r"mem(b|ber|bership)?_?(p|prob|probability)?|p(rob)?_?mem(b|ber|bership)?|prob|proba|probability",
    r"\w+_mem(b|ber|bership)?_?prob(ability)?",
)
_MOTIONS = r"(pm|mu)_?(ra|alpha)(_?cos_?dec?|\*|_star)?", r"(pm|mu)_?(dec?|delta)"
_FLAT_MOTIONS = r"(v|pm|mu)_?x", r"(v|pm|mu)_?y"
_ERROR = r"(e|err|error|u|sig|sigma)_?(?:{0})|(?:{0})_?(e|err|error|unc|sig|sigma)"
_CORRELATION = r"pmra_?pmdec?_?corr?|pm_?corr?"
_MAGNITUDE = r"phot_g_mean_mag|g_?mag|g", r"(v|r|i)_?mag|mag|magnitude|m?_?f\d{3}w(_mag)?"
#: What tables write for a missing value: 9.99, 99, 99.9, 999 and the like.
_NINES = [float("9" * whole + "." + "9" * part) for whole in range(1, 6) for part in range(4)]
#: Gaia's astrometry is sound below this RUWE, and from this qflag of Vasiliev & Baumgardt (2021).
WORST_RUWE, LEAST_QFLAG = 1.4, 2


@dataclass(frozen=True, eq=False, repr=False)
class Members(Tabular):
    """The member stars of one cluster, as `read_members` gives them or as you make them.

    Parameters
    ----------
    source : str
        The cluster's name.
    positions : numpy.ndarray
        A row of x, y for each star, in any one unit.
    cuts : tuple of Cut
        How many rows of the table were left out, and why.
    notes : tuple of str
        How the table was understood.
    motions : numpy.ndarray, optional
        A row of proper motions along x and y, in any one unit. NaN for a star without a sound one.
    errors : numpy.ndarray or float
        Their standard errors: one for all, one for each star, or a row of two for each.
    correlations : numpy.ndarray or float
        The correlation between each star's two errors.
    magnitudes : numpy.ndarray, optional
        With these, bright stars are checked against faint ones.
    outline : numpy.ndarray, optional
        Points that span the observed field, in the unit of ``positions``. The default is the members themselves.

    Examples
    --------
    >>> from pychem import nbody
    >>> x, v = nbody.King(5).sample(2000, rng=1)
    >>> Members("A King model", x[:, :2], motions=v[:, :2])
    Members(2,000 stars, 2,000 with proper motions)
    """

    source: str
    positions: np.ndarray
    cuts: tuple[Cut, ...] = ()
    notes: tuple[str, ...] = ()
    motions: np.ndarray | None = None
    errors: np.ndarray | float = 0.0
    correlations: np.ndarray | float = 0.0
    magnitudes: np.ndarray | None = None
    outline: np.ndarray | None = None

    def __post_init__(self) -> None:
        fields = vars(self)
        fields["positions"] = finite_array("positions", self.positions, 2)
        n = len(self.positions)
        if self.positions.shape != (n, 2):
            raise InputError(f"positions must have two columns, x and y, not {self.positions.shape[1]}.")
        if np.shape(self.errors) == (n,):
            fields["errors"] = np.column_stack([self.errors, self.errors])
        for name, shape in {"motions": (n, 2), "errors": (n, 2), "correlations": (n,), "magnitudes": (n,)}.items():
            if fields[name] is not None:
                values = finite_array(name, fields[name], 0, 1, 2, gaps=True)
                if values.shape != shape and (values.ndim or name in ("motions", "magnitudes")):
                    raise InputError(f"For {n:,} stars, {name} must have the shape {shape}, not {values.shape}.")
                fields[name] = np.broadcast_to(values, shape)

    @property
    def has_motion(self) -> np.ndarray:
        """Which stars have a proper motion, with errors that make sense."""
        if self.motions is None:
            return np.zeros(len(self.positions), bool)
        return (np.isfinite(self.motions) & (self.errors >= 0)).all(axis=1) & (np.abs(self.correlations) < 1)

    def to_pandas(self) -> pd.DataFrame:
        """Make a table with a row for each member.

        Returns
        -------
        pandas.DataFrame
            The columns x and y and, where there are any, pm_x, pm_y, their errors and mag.
        """
        table = pd.DataFrame(self.positions, columns=["x", "y"])
        if self.motions is not None:
            table[["pm_x", "pm_y", "e_pm_x", "e_pm_y"]] = np.column_stack([self.motions, self.errors])
            table["pm_corr"] = self.correlations
        return table if self.magnitudes is None else table.assign(mag=self.magnitudes)

    def __repr__(self) -> str:
        moving = "" if self.motions is None else f", {self.has_motion.sum():,} with proper motions"
        return f"Members({len(self.positions):,} stars{moving})"


def read_members(
    source: "Source | Catalog",
    *,
    membership: str | None = None,
    threshold: float = 0.9,
    where: str | None = None,
    magnitude: str | None = None,
    columns: Mapping[str, str] | None = None,
    extension: int | str | None = None,
) -> Members:
    """Read a cluster's members: their positions and, where the table has them, proper motions and magnitudes.

    Parameters
    ----------
    source : path, URL, pandas.DataFrame, astropy.table.Table or Catalog
        A table with ra and dec, or else x and y. docs/mergers.md lists the names of the other columns.
    membership : str, optional
        The column of membership probabilities or percentages, if it is not found by its name.
    threshold : float
        Members have a probability above this, from 0 to 1.
    where : str, optional
        A condition that the members must meet, such as ``"g_mag < 19"``.
    magnitude : str, optional
        The column of magnitudes, if it is not found by its name.
    columns : mapping of str to str, optional
        What columns hold, as for `pychem.catalog.read`, such as ``{"RA_rad": "ra:rad"}``.
    extension : int or str, optional
        Which table of a file that has several.

    Returns
    -------
    Members
        From ra and dec, the positions are degrees east and north of the cluster's middle.

    Examples
    --------
    >>> read_members(pd.DataFrame({"ra": [10.0, 10.1, 10.2], "dec": [5.0, 5.2, 5.1], "Pmem": [0.95, 0.99, 0.2]}))
    Members(2 stars)
    """
    if not 0 <= threshold < 1:
        raise InputError(f"The membership threshold must be from 0 to below 1, not {threshold:g}.")
    stars = source if isinstance(source, Catalog) else _read(source, columns, extension)
    on_sky = "ra" in stars.properties
    if not on_sky and not all(flat := [_find(stars, name) for name in "xy"]):
        has = ", ".join(stars.columns[:12])
        raise InputError(f"{stars.source} needs columns ra and dec in degrees, or x and y. It has: {has}.")
    axes = ["ra", "dec"] if on_sky else flat
    notes = [f"Positions come from {axes[0]} and {axes[1]}."]
    places = _columns(stars, axes)
    stars = stars.where((np.abs(places) <= [1e99, 90 if on_sky else 1e99]).all(axis=1), "having no position")
    stars = stars.query(where) if where else stars
    cuts, member = list(stars.cuts), np.ones(len(stars), bool)
    if column := membership or _find(stars, *_MEMBERSHIP):
        chance = _probabilities(_columns(stars, [column])[:, 0])
        member, unknown = chance > threshold, int(np.isnan(chance).sum())
        cuts += [Cut(f"{column} that is no probability", unknown)] * (unknown > 0)
        cuts.append(Cut(f"{column} not above {threshold:.0%}", int((~member).sum()) - unknown))
    else:
        notes.append("No column of membership was found, so every star counts as a member; --membership names one.")

    measured = _motions(stars, on_sky, member, notes)
    places = _columns(stars, axes)
    if on_sky and member.any():
        places, motions = sky.flattened(places, member, measured.get("motions", places))
        measured |= {"motions": motions} if measured else {}
    if column := magnitude or _find(stars, *_MAGNITUDE):
        values = _columns(stars, [column])[:, 0]
        measured["magnitudes"] = np.where(np.abs(values) < 50, values, np.nan)
        notes.append(f"Magnitudes come from {column}.")
    measured = {name: values[member] for name, values in measured.items()}
    return Members(stars.source, places[member], tuple(cuts), tuple(notes), outline=places, **measured)


def _read(source: "Source", columns: Mapping[str, str] | None, extension: int | str | None) -> Catalog:
    table = catalog.read_table(source, unnamed={2: "x y"}, extension=extension)
    stars = catalog.read(table, columns=columns, abundances=False)
    return replace(stars, source=Path(source).name) if isinstance(source, str | os.PathLike) else stars


def _find(stars: Catalog, *patterns: str) -> str | None:
    """The numeric column that fits the earliest pattern, whatever its letter case, blanks and unit."""
    names = {re.sub(r"[_ ]*([(\[].*)?$", "", name).replace(" ", "_"): name for name in reversed(stars.columns)}
    fitting = (name for each in patterns for bare, name in names.items() if re.fullmatch(each, bare, re.IGNORECASE))
    return next((name for name in fitting if stars[name].dtype.kind in "iufb"), None)


def _columns(stars: Catalog, names: Sequence[str | None]) -> np.ndarray:
    return np.column_stack([cells.numbers(pd.Series(stars[str(name)], name=name)) for name in names])


def _probabilities(values: np.ndarray) -> np.ndarray:
    """From 0 to 1, or NaN. A column is in percent if it has more real values above 1 than likely members below."""
    above = values[values > 1.001]
    in_percent = len(above) and (~np.isin(above.round(3), _NINES)).sum() >= ((values > 0.5) & (values <= 1.001)).sum()
    chance = values / 100 if in_percent else values
    return np.where((chance >= 0) & (chance <= 1.001), chance, np.nan)


def _motions(stars: Catalog, on_sky: bool, member: np.ndarray, notes: list[str]) -> dict[str, np.ndarray]:
    """The proper motions, their errors and their correlations, if there are any. It adds to ``notes``."""
    for patterns in [_MOTIONS] if on_sky else [_FLAT_MOTIONS, _MOTIONS]:
        if all(names := [_find(stars, each) for each in patterns]):
            break
    else:
        return {}
    motions, errors = _columns(stars, names), [_find(stars, _ERROR.format(each)) for each in patterns]
    if not all(errors) and patterns is _MOTIONS:
        notes.append(f"{names[0]} and {names[1]} were not used, as no errors such as {names[0]}_error were found.")
        return {}
    found = {"motions": motions, "errors": _columns(stars, errors) if all(errors) else np.zeros_like(motions)}
    said = f"with the errors {errors[0]} and {errors[1]}" if all(errors) else "which are taken to be exact"
    said += " (x is taken to point east, and y north)" * (patterns is _MOTIONS and not on_sky)
    notes.append(f"Proper motions come from {names[0]} and {names[1]}, {said}.")
    if column := _find(stars, _CORRELATION):
        found["correlations"] = np.nan_to_num(_columns(stars, [column])[:, 0])
    for name, is_unsound in {"ruwe": lambda x: x >= WORST_RUWE, "qflag": lambda x: x < LEAST_QFLAG}.items():
        if (column := _find(stars, name)) and (unsound := is_unsound(stars[column])).any():
            motions[unsound] = np.nan
            notes.append(f"{(unsound & member).sum():,} members count by position alone, for their {column}.")
    return found
