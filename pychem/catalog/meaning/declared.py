"""A column's meaning as a user or a survey's description gives it: "[Mg/Fe]", "e_age:Myr", "distance:kpc"."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from pychem.catalog.meaning.spellings import BARE, Spelling, parse_value
from pychem.core.errors import InputError

_AGES = {"yr": 1e-9, "kyr": 1e-6, "Myr": 1e-3, "Gyr": 1.0}
_LENGTHS = {"pc": 1e-3, "kpc": 1.0, "Mpc": 1e3, "ly": 3.066014e-4}
_ANGLES = {"deg": 1.0, "rad": 57.29577951308232, "hourangle": 15.0}
#: Columns that mark some of an abundance's values, and whose names say which abundance.
MARKS = ("flag", "limit", "detection")
#: For each quantity, its units in terms of Gyr, kpc or degrees.
UNITS: Mapping[str, Mapping[str, float]] = {
    **dict.fromkeys(("age", "log_age"), _AGES),
    **dict.fromkeys(("distance", "R", "z"), _LENGTHS),
    **dict.fromkeys(("ra", "dec", "glon", "glat"), _ANGLES),
    **{name: {} for name in ("Teff", "logg", "snr", "id", "species", "source", "origin", "ignore", *MARKS)},
}
_SYNONYMS = {
    "h": "hourangle", "hour": "hourangle", "degree": "deg", "radian": "rad", "parsec": "pc", "year": "yr", "a": "yr",
    "lyr": "ly", "ma": "myr", "ga": "gyr",
}  # fmt: skip
_ROLES = {"e": "error", "E": "plus", "b": "low", "B": "high", "l": "limit", "d": "detection", "f": "flag"}


class Meaning(NamedTuple):
    #: A key of UNITS, or "abundance".
    quantity: str
    role: str = "value"
    unit: str | None = None
    spelling: Spelling | None = None
    by_user: bool = True


def unit_of(quantity: str, text: str) -> str | None:
    """The standard name of a unit, if it is one of that quantity's."""
    word = text.strip().lower()
    word = word if word in _SYNONYMS else word.removesuffix("s")
    return next((unit for unit in UNITS[quantity] if unit.lower() == _SYNONYMS.get(word, word)), None)


def parse_meaning(text: str) -> Meaning:
    what, _, unit = (part.strip() for part in str(text).partition(":"))
    what = re.sub(r"^(\w+)_error$", r"e_\1", what)
    role, what = (_ROLES[what[0]], what[2:]) if re.match("[eEbBldf]_.", what) else ("value", what)
    quantity = next((each for each in UNITS if each.lower() == what.lower()), None)
    if quantity and (role == "value" or quantity in ("age", "log_age")):
        if unit and not unit_of(quantity, unit):
            raise InputError(
                f"The unit of {quantity} cannot be {unit!r}. It takes {', '.join(UNITS[quantity]) or 'none'}."
            )
        return Meaning(quantity, role, unit_of(quantity, unit))
    if (spelling := parse_value(what)) and spelling.over != BARE and unit.lower() in ("", "dex"):
        return Meaning("abundance", role, spelling=replace(spelling, role=role, version="", preference=-1))
    raise InputError(
        f"{text!r} is no meaning for a column. Give a ratio such as [Mg/Fe], an absolute abundance such as A(Mg), or "
        f"one of {', '.join(UNITS)}. Put e_ before it for an error, and a unit after a colon, as in distance:kpc."
    )


def matching(names: Iterable[str], pattern: str) -> list[str]:
    """The column of this name, in any letter case; or all that fit it, where * stands for anything."""
    if pattern in (names := list(names)):
        return [pattern]
    if "*" not in pattern:
        return [name for name in names if name.lower() == pattern.strip().lower()]
    form = re.compile(".*".join(map(re.escape, pattern.strip().split("*", 4))), re.IGNORECASE)
    return list(filter(form.fullmatch, names))


def declare(names: list[str], by_user: Mapping[str, str], by_survey: Mapping[str, str]) -> dict[str, Meaning]:
    """The meanings of the columns that have been given one. The user's come first."""
    meanings: dict[str, Meaning] = {}
    for given in (by_user, by_survey):
        for pattern, text in given.items():
            for name in matching(names, pattern):
                meanings.setdefault(name, parse_meaning(text)._replace(by_user=given is by_user))
    return meanings
