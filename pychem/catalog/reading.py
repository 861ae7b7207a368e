"""From files to a catalogue."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pychem.catalog import cuts, surveys
from pychem.catalog.formats import Sheet, Source, read_sheet, source_name
from pychem.catalog.formats.sheet import Request
from pychem.catalog.identifiers import as_key, find_column, id_rank
from pychem.catalog.meaning import ages, long_tables, measurements, names, parameters, positions
from pychem.catalog.meaning.columns import Columns, fits
from pychem.catalog.meaning.declared import declare, matching, parse_meaning
from pychem.catalog.meaning.spellings import ABSOLUTE, parse_columns
from pychem.catalog.solar import scale_name
from pychem.catalog.stacking import stack
from pychem.catalog.stars import Catalog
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
    choices = _Choices(
        declared, _frame(relative_to), version, solar and scale_name(solar), survey, _sun(sun), keep_flagged, abundances
    )
    sources = list(source) if isinstance(source, list | tuple) else [source]
    request = Request(extension, texts, needed=choices.needed)
    sheets = [read_sheet(each, request) for each in sources]
    joined = [] if join is None else [read_sheet(join, replace(request, extension=None))]
    everywhere = [name for sheet in (*sheets, *joined) for name in _all_names(sheet)]
    for name in declared:
        if not matching(everywhere, name):
            find_column(everywhere, name)  # It says which there are.

    labels = [source_name(each) for each in sources]
    if len(set(labels)) < len(labels):
        labels = [
            os.fspath(each) if isinstance(each, str | os.PathLike) else label
            for each, label in zip(sources, labels, strict=True)
        ]
    stars = stack(_understand(sheet, label, choices) for sheet, label in zip(sheets, labels, strict=True))
    if join is None:
        return stars
    other = _understand(joined[0], source_name(join), replace(choices, survey=None))
    chosen = [
        name for name, text in declared.items() if parse_meaning(text)[:2] in (("age", "value"), ("log_age", "value"))
    ]
    if chosen and not matching(other.table, chosen[0]):
        other = replace(other, properties={name: each for name, each in other.properties.items() if "age" not in name})
    return stars.join(other)


@dataclass(frozen=True)
class _Choices:
    declared: Mapping[str, str]
    relative_to: str | None
    version: str | None
    solar: str | None
    survey: str | None
    sun: tuple[float, float]
    keep_flagged: bool
    abundances: bool

    def needed(self, all_names: list[str]) -> list[str]:
        """The columns whose names suggest that reading will look at them."""
        survey = surveys.identify(all_names, self.survey)
        meanings = declare(all_names, self.declared, survey.columns)
        patterns = [each for spellings in positions.SPELLINGS.values() for each in spellings]
        patterns += [
            *(each for spellings, *_ in parameters.NUMBERS.values() for each in spellings),
            *parameters.GROUPS.values(),
        ]
        has_id = any(matching(all_names, each) for each in survey.ids)
        spelt = {each.column for each in parse_columns(all_names)}
        if any(each.species == "X" and each.over for each in parse_columns(all_names)):
            return all_names  # A row for each species: the rows will be rearranged.
        return [
            name
            for name in all_names
            if name not in meanings or meanings[name].quantity != "ignore"
            if name in meanings or name in spelt or name.lower() in survey.needed or ages.AGE.search(name)
            or measurements.looks_like_abundance(name) or any(fits(each, name) for each in patterns)
            or (not has_id and (id_rank(name) is not None or name == all_names[0]))
            or any(matching([name], f"*{each}*") for each in self.declared)
        ]  # fmt: skip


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


def _all_names(sheet: Sheet) -> list[str]:
    return [*sheet.table, *(sheet.unread.names if sheet.unread else ())]


def _understand(sheet: Sheet, source: str, choices: _Choices) -> Catalog:
    survey = surveys.identify(_all_names(sheet), choices.survey)
    columns = Columns(sheet, survey, declare(_all_names(sheet), choices.declared, survey.columns), list(sheet.notes))
    spellings = measurements.spell(columns) if choices.abundances else []
    species = long_tables.find_species(columns, spellings) if spellings or choices.abundances else None
    id_column, made = names.choose_id(columns, species), []
    if id_column and (summary := names.are_summaries(columns.table[id_column])).any():
        columns.notes.append(f"Rows that are no stars were left out: {', '.join(columns.table[id_column][summary])}.")
        _keep(sheet, ~summary)
    if species is not None:
        spellings = long_tables.widen(columns, id_column, species.loc[columns.table.index], spellings)
    elif not choices.keep_flagged and any(
        (each.role == "value" and each.over in ("H", "Fe")) or survey.bare for each in spellings
    ):
        keep, made = cuts.stars_of_the_sample(columns)
        _keep(sheet, keep)

    measured = {}
    if choices.abundances:
        solar = choices.solar or survey.solar
        measured = measurements.read_abundances(
            columns, spellings, choices.relative_to, choices.version, choices.keep_flagged, solar
        )
    columns.used |= {id_column} if id_column else set()
    properties = (
        ages.read_ages(columns) | positions.read_positions(columns, choices.sun) | parameters.read_parameters(columns)
    )
    for name, meaning in columns.declared.items():
        if meaning.quantity == "ignore" and not meaning.by_user:
            columns.leave_out(name, "the survey does not recommend it")
        elif meaning.quantity in ("abundance", "flag"):
            columns.leave_out(name, "it describes no abundance that was used")
    unused = {name: reason for name, reason in columns.unused.items() if name not in columns.used}
    stars = Catalog(
        source,
        columns.table,
        id_column,
        measured,
        properties,
        {} if choices.keep_flagged else cuts.picked_by(columns.table, survey.advised_against),
        cuts=tuple(made),
        survey=survey.name,
        unused=unused,
        unread=(sheet.unread,) if sheet.unread else (),
    )
    taken_for = [f"The table was taken for {survey.name}, whose flags apply."] if survey.name and measured else []
    return stars.noting(*taken_for, *_repeats(stars), *columns.notes, *_account(unused))


def _keep(sheet: Sheet, keep: np.ndarray) -> None:
    if not keep.all():
        sheet.table, sheet.unread = sheet.table[keep], sheet.unread and sheet.unread.take(np.flatnonzero(keep))


def _repeats(stars: Catalog) -> list[str]:
    if not stars.id_column or not (repeated := as_key(stars.ids).duplicated().to_numpy()).any():
        return []
    return [
        f"{repeated.sum():,} rows repeat an earlier {stars.id_column}, such as {stars.ids[repeated][0]}. All are kept."
    ]


def _account(unused: Mapping[str, str]) -> list[str]:
    by_reason = defaultdict[str, dict[str, str]](dict)
    for name, reason in unused.items():
        # The columns of a table with a row for each species are named once, not for every species.
        by_reason[reason][name.rsplit(" of ", 1)[0]] = name
    notes = []
    for reason, found in by_reason.items():
        counts = Counter(name.rsplit(" of ", 1)[0] for name in unused if unused[name] == reason)
        listed = [short if counts[short] > 1 else name for short, name in found.items()]
        more = f" and {len(listed) - 6} more" if len(listed) > 7 else ""
        notes.append(f"Not used: {', '.join(listed[: 6 if more else 7])}{more} ({reason}).")
    return notes
