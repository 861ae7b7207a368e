from typing import Any

import numpy as np

from pychem.catalog import cells, long_tables, recognition
from pychem.catalog.ages import read_ages
from pychem.catalog.identifiers import as_key, as_text, find_column, id_columns
from pychem.catalog.parameters import read_parameters
from pychem.catalog.positions import DEC, RA, find_numeric, read_positions
from pychem.catalog.stars import Catalog
from pychem.catalog.tables import read_table, source_name
from pychem.core.errors import InputError

SUMMARY_ROWS = ("total", "sum", "mean", "average", "median")


def read(
    source: Any,
    *,
    id: str | None = None,
    age: str | None = None,
    relative_to: str | None = None,
    version: str | None = None,
    keep_flagged: bool = False,
    abundances: bool = True,
) -> Catalog:
    """Read a path, a URL, a DataFrame or an astropy Table, and work out what its columns mean.

    No star is dropped. Sentinels, limits and values that the survey flags as bad become NaN, the last
    unless ``keep_flagged``. ``id`` and ``age`` name those columns where they are not found or there are
    several. ``relative_to`` is "H" or "Fe", for columns named by a bare symbol. ``version`` lists, best
    first, the suffixes to take where an abundance comes in several, such as "3N,3L".
    """
    relative_to = relative_to and relative_to.capitalize()
    if relative_to not in (None, "H", "Fe"):
        raise InputError(f"Abundances can be relative to H or Fe, not {relative_to}.")
    table, notes = read_table(source, text=id), []
    id_column = find_column(table, id) if id else next(iter(id_columns(table)), None)
    if id_column and (summary := as_key(as_text(table[id_column])).isin(SUMMARY_ROWS).to_numpy(bool)).any():
        notes.append(f"Rows that are no stars were left out: {', '.join(table[id_column][summary])}.")
        table = table[~summary]
    if (wide := long_tables.widen(table, id_column)) is not None:
        notes.append(f"{len(table):,} rows, one for each star and species, were gathered into {len(wide):,} stars.")
        table = wide
    measured, abundance_notes = (
        recognition.recognise(table, relative_to, version, keep_flagged) if abundances else ([], [])
    )
    (ages, age_notes), (positions, position_notes) = read_ages(table, age), read_positions(table)
    sky = {name: find_numeric(table, pattern) for name, pattern in (("ra", RA), ("dec", DEC))}
    if all(sky.values()):
        positions |= {name: cells.numbers(table[column]) for name, column in sky.items()}
    flagged = np.zeros(len(table), bool) if keep_flagged else recognition.bad_stars(table)
    by_label = {each.label: each for each in measured}
    stars = Catalog(source_name(source), table, id_column, by_label, ages | positions | read_parameters(table), flagged)
    if id_column and (repeated := as_key(stars.ids).duplicated().to_numpy()).any():
        notes.append(
            f"{repeated.sum():,} rows repeat an earlier {id_column}, such as {stars.ids[repeated][0]}. All are kept."
        )
    return stars.noting(*notes, *abundance_notes, *age_notes, *position_notes)
