"""From files to a catalogue."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pychem.catalog.formats import Source, read_sheet, source_name
from pychem.catalog.formats.sheet import Request
from pychem.catalog.identifiers import find_column
from pychem.catalog.meaning import positions
from pychem.catalog.meaning.declared import matching, parse_meaning
from pychem.catalog.meaning.spellings import ABSOLUTE
from pychem.catalog.solar import scale_name
from pychem.catalog.stacking import stack
from pychem.catalog.stars import Catalog
from pychem.catalog.understanding import Choices, understand
from pychem.core.errors import InputError


def read(
    source: "Source | Sequence[Source]",
    *,
    join: "Source | None" = None,
    columns: Mapping[str, str] | None = None,
    id: str | None = None,
    age: str | None = None,
    relative_to: str | None = None,
    version: str | None = None,
    solar: str | None = None,
    survey: str | None = None,
    extension: int | str | None = None,
    sun: tuple[float, float] = positions.SUN,
    keep_flagged: bool = False,
    abundances: bool = True,
) -> Catalog:
    """Read a table of stars, and work out what its columns mean.

    Sentinels, limits and values that the survey flags become NaN. A survey's repeated spectra and calibration stars
    are cut and counted; no other star is dropped. Whatever was assumed is in the catalogue's ``notes``.

    Parameters
    ----------
    source : path, URL, DataFrame, astropy Table, structured array or dict of columns
        A file's format is told from its content. A list of several is stacked, as by `stack`.
    join : path, URL or table, optional
        A second table, such as ages, to join by identifier.
    columns : dict of str to str, optional
        The meaning of any column, with its unit after a colon: ``{"dist": "distance:kpc", "mg": "[Mg/Fe]",
        "dmg": "e_[Mg/Fe]", "FEH": "ignore"}``. A ``*`` in a name stands for anything.
    id, age : str, optional
        The columns of identifiers and of ages, where they are not found or there are several.
    relative_to : {"H", "Fe", "absolute"}, optional
        What the columns named by a bare symbol, such as Mg, hold.
    version : str, optional
        Where an abundance comes in several versions, the suffixes to take, the best first, such as "3N,3L".
    solar : str, optional
        The scale on which absolute abundances become ratios: see `solar_scale`. By default it is the survey's own,
        or else "asplund2009".
    survey : str, optional
        Whose flags and cuts apply, if the columns do not show it: "apogee", "astronn", "sdss5", "galah3", "galah4",
        "gspspec", "gaiaeso", "jinabase" or "none".
    extension : int or str, optional
        Which of several tables in the file, by number or name. By default, the first that has rows.
    sun : tuple of float
        The Sun's Galactocentric radius and height in kpc, for working out R and z.
    keep_flagged : bool
        Keep the rows and the values that would be set aside for flags, repeats or pile-ups.
    abundances : bool
        False skips the abundances, for a table that is read for its positions.

    Returns
    -------
    Catalog
        Abundances in dex, ages in Gyr, angles in degrees and lengths in kpc.

    Examples
    --------
    >>> stars = read({"star": ["a", "b"], "FE_H": [-0.4, 0.1], "x": [7.45, 7.8]}, columns={"x": "A(Mg)"})
    >>> stars["[Mg/Fe]"].round(2)
    array([0.25, 0.1 ])
    """
    declared = {**{name: meaning for name, meaning in ((id, "id"), (age, "age")) if name}, **(columns or {})}
    texts = frozenset(
        name.lower() for name, text in declared.items() if parse_meaning(text).quantity in ("id", "species")
    )
    choices = Choices(
        declared, _frame(relative_to), version, solar and scale_name(solar), survey, _sun(sun), keep_flagged, abundances
    )
    sources = list(source) if isinstance(source, list | tuple) else [source]
    request = Request(extension, texts, needed=choices.needed)
    sheets = [read_sheet(each, request) for each in sources]
    joined = [] if join is None else [read_sheet(join, replace(request, extension=None))]
    everywhere = [name for sheet in (*sheets, *joined) for name in sheet.names]
    for name in declared:
        if not matching(everywhere, name):
            find_column(everywhere, name)  # It says which there are.

    labels = [source_name(each) for each in sources]
    if len(set(labels)) < len(labels):
        labels = [
            os.fspath(each) if isinstance(each, str | os.PathLike) else label
            for each, label in zip(sources, labels, strict=True)
        ]
    stars = stack(understand(sheet, label, choices) for sheet, label in zip(sheets, labels, strict=True))
    if join is None:
        return stars
    other = understand(joined[0], source_name(join), replace(choices, survey=None))
    chosen = [
        name for name, text in declared.items() if parse_meaning(text)[:2] in (("age", "value"), ("log_age", "value"))
    ]
    if chosen and not matching(other.table, chosen[0]):
        other = replace(other, properties={name: each for name, each in other.properties.items() if "age" not in name})
    return stars.join(other)


def _frame(relative_to: str | None) -> str | None:
    frames = {"h": "H", "fe": "Fe", ABSOLUTE: ABSOLUTE}
    if relative_to and relative_to.lower() not in frames:
        raise InputError(f"Abundances can be relative to H or Fe, or absolute, not {relative_to}.")
    return frames.get((relative_to or "").lower())


def _sun(place: tuple[float, float]) -> tuple[float, float]:
    try:
        radius, height = (float(each.to_value("kpc") if hasattr(each, "unit") else each) for each in place)  # type: ignore[attr-defined]
    except (TypeError, ValueError):
        radius = height = math.nan
    if not (5 < radius < 12 and abs(height) < 0.2):
        raise InputError(
            f"The Sun's place is its Galactocentric radius and height in kpc, such as 8.2,0.02, not {place}."
        )
    return radius, height
