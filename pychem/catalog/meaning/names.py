"""Choosing the column that tells the stars apart."""

import re
from functools import cache

import numpy as np
import pandas as pd

from pychem.catalog import cells
from pychem.catalog.identifiers import as_text, id_columns, id_rank, lost_digits
from pychem.catalog.meaning.columns import Columns
from pychem.catalog.meaning.declared import matching
from pychem.catalog.meaning.parameters import grouping_columns
from pychem.core.errors import InputError

_SUMMARY = re.compile(
    r"total|sum|(weighted[ _]?)?(mean|average)|median|min(imum)?|max(imum)?|"
    r"std?\.?[ _]?dev\.?|std|σ|rms|scatter|dispersion",
    re.IGNORECASE,
)
_ERROR_ROW = re.compile(r"σ|±|\+/-|sig|sigma|err|errors?|std|rms|e_\[x/\w+\]", re.IGNORECASE)


def choose_id(columns: Columns, species: pd.Series | None) -> str | None:
    """Where a table has a row for each star and species, the names need only be distinct within a species."""
    table = columns.table

    @cache
    def distinct(*names: str) -> int:
        if species is None and len(names) == 1:
            return table[names[0]].nunique()
        keys = table[list(names)].ffill().assign(_species=species) if species is not None else table[list(names)]
        return len(keys.dropna().drop_duplicates())

    by_survey = [name for each in columns.survey.ids for name in matching(columns.undeclared, each)]
    if given := [*columns.declared_as("id"), *(name for name in by_survey if table[name].notna().any())]:
        return given[0]
    counts = {name: count for name in _candidates(columns) if (count := distinct(name))}
    # A column called "star" names stars even if each has many rows; one called "object" may name their galaxy.
    counts |= {name: len(table) for name in counts if re.fullmatch(r"star[_ ]?(id|name)?", name, re.IGNORECASE)}
    ranks = {name: 9 if (rank := id_rank(name)) is None else rank for name in counts}
    best = min(counts, key=lambda name: (counts[name] <= len(table) / 2, ranks[name], -counts[name]), default=None)
    if best and distinct(best) < table[best].count():
        # Stars are often numbered afresh in each cluster.
        groups = [*grouping_columns(columns, "origin"), *(name for name in counts if counts[name] < 0.8 * len(table))]
        groups += grouping_columns(columns, "source") if species is not None else []
        for group in groups:
            enough = distinct(best) + 1 if group in grouping_columns(columns, "origin") else table[best].count()
            if group != best and distinct(group, best) >= enough:
                return _combined(columns, group, best, fill=species is not None)
    return best


def _candidates(columns: Columns) -> list[str]:
    table, found = columns.table, []
    for name in id_columns(columns.undeclared):
        if lost_digits(table[name]):
            columns.leave_out(name, "its long numbers were rounded, and no longer name the stars")
        elif name.lower() != "source" or table[name].nunique() > table[name].count() / 2:
            found.append(name)
    # A first column of text names the stars, whatever it is called.
    first = table.columns[0]
    if (
        first in columns.undeclared
        and id_rank(first) is None
        and first not in columns.used
        and not cells.is_numeric(table[first])
    ):
        is_angle = table[first].astype("string").str.fullmatch(r"[-+\d:. ]+").any()
        found += [first] if table[first].nunique() > len(table) / 2 and not is_angle else []
    return found


def _combined(columns: Columns, group: str, name: str, fill: bool) -> str:
    parts = columns.table[[group, name]].ffill() if fill else columns.table
    own = pd.Series(as_text(parts[name]), parts.index)
    both = (as_text(parts[group]) + " " + own).str.strip()
    # Where only a few names clash, the others stay as their authors wrote them.
    clashes = both.groupby(own).transform("nunique") > 1
    both = both if clashes.mean() > 0.05 else both.where(clashes, own)
    columns.table = columns.table.assign(**{f"{group} and {name}": both})
    return f"{group} and {name}"


def refuse_interleaved_errors(columns: Columns) -> None:
    """Papers often print a star's errors, and its numbers of lines, in rows under its values."""
    for name in (name for name in columns.undeclared[:4] if columns.column(name).dtype.kind not in "iufb"):
        words = [str(each).strip() for each in columns.column(name).head(300).tolist()]
        if 0.15 < len(list(filter(_ERROR_ROW.fullmatch, words))) / len(words) < 0.6:
            raise InputError(
                f"Column {name} shows that some rows hold errors, not stars. Give the errors columns of their own, or "
                f"keep only the values, as in --column '{name}=ignore' --where \"{name} == '{words[0]}'\"."
            )


def are_summaries(ids: pd.Series) -> np.ndarray:
    """Rows such as "Mean", under the stars."""
    found = np.zeros(len(ids), bool)
    found[-50:] = [bool(_SUMMARY.fullmatch(str(each).strip())) for each in ids.iloc[-50:].tolist()]
    return found
