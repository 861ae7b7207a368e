"""Columns such as "err", "N" or one of "<" marks, whose place in the table says what they describe."""

import re
from dataclasses import replace

import pandas as pd

from pychem.catalog import cells
from pychem.catalog.meaning.columns import Columns
from pychem.catalog.meaning.roles import readings
from pychem.catalog.meaning.spellings import BARE, EACH, Spelling

_ERROR = r"(e|s|sd|err|error|sig|sigma|std|rms|unc|uncertainty|σ|±|\+/-)"
#: The first is the most trusted. A part of the error is only listed.
_UNNAMED = [
    (role, re.compile(rf"(?:{form})(?:[#._]\d+)?", re.IGNORECASE))
    for role, form in (
        ("error", rf"{_ERROR}?[_ ]*\(?tot(al)?\)?|tot(al)?[_ ]?{_ERROR}"),
        ("error", _ERROR),
        ("other", rf"{_ERROR}?[_ ]*\(?(stat|rand|ran|sys|syst|obs|int|par)\)?|[-+]"),
        ("limit", r"ul|lim|limit|upper_?lim(it)?|uplim|is_?(ul|lim|limit)|(lim(it)?|ul)_?flag"),
        ("count", r"n|nl|n_?lines?|nlin"),
    )
]


def unnamed_role(name: str) -> tuple[str, int] | None:
    """The role, and its preference, of a column whose name does not say what it describes."""
    return next(((role, 20 + k) for k, (role, form) in enumerate(_UNNAMED) if form.fullmatch(name)), None)


def with_neighbours(columns: Columns, named: list[Spelling]) -> list[Spelling]:
    """These spellings, and those of the columns that stand beside them."""
    names, found = list(columns.table), {each.column: each for each in named}
    free = [*columns.undeclared, *columns.declared_as("limit", "detection")]
    roles = {name: own for name in free if (own := _role(columns, name, found.get(name)))}
    values = {name: each for name, each in found.items() if each.role == "value" and name not in roles}
    is_long = any(each.species == EACH for each in values.values())

    def before(k: int) -> Spelling | None:
        """The value that column k follows, beyond any of that value's other columns."""
        for name in reversed(names[:k]):
            if name in values or not (name in roles or name in found):
                return values.get(name)
        return None

    def after(k: int) -> Spelling | None:
        value = values.get(names[k + 1]) if names[k + 1 :] else None
        return value if value and (value.species == EACH or not is_long) else None

    places = {name: k for k, name in enumerate(names) if name in roles}
    marks = [k for name, k in places.items() if roles[name][0] == "limit"]
    # A table puts all its limit marks on the same side of their values, and CDS puts them first.
    lead = sum(bool(after(k)) - bool(before(k)) for k in marks)
    for name, k in places.items():
        role, preference = roles[name]
        value = (after(k) if role == "limit" and lead >= 0 else None) or before(k)
        if is_long and (value.species == EACH if value else role != "other"):
            found[name] = Spelling(name, EACH, BARE, role=role, preference=preference)
        elif value:
            found[name] = replace(value, column=name, role=role, preference=preference)
            if role == "limit" and lead <= 0:
                columns.notes.append(f"{name} was taken to mark limits in {value.column}; --column changes that.")
        elif role == "limit":
            columns.leave_out(name, "it stands beside no abundance; give it as in --column 'NAME=l_[Eu/Fe]'")
    return list(found.values())


def _role(columns: Columns, name: str, spelt: Spelling | None) -> tuple[str, int] | None:
    column, role = columns.column(name), unnamed_role(name)
    if spelt and (spelt.role != "value" or spelt.over != BARE) and not role:
        return None
    if cells.are_limit_marks(column):
        is_anothers = any(subject in columns.table for _, _, subject in readings(name))
        return None if is_anothers else ("limit", 20)
    if role and (role[0] == "count" or name == "S") and spelt:
        # N and S are elements too.
        is_count = cells.is_numeric(column) and not (pd.to_numeric(column, errors="coerce") % 1 > 0).any()
        return role if role[0] == "count" and is_count and cells.has_values(column) else None
    return role
