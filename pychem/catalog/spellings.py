"""What a column's name says: which species, over what, and whether it is a value, an error or a flag."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

_SYMBOLS = """
    Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr Nb Mo
    Tc Ru Rh Pd Ag Cd In Sn Sb Te Cs Ba La Ce Pr Nd Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Pb Bi Th U
"""
_SYMBOL = {symbol.lower(): symbol for symbol in _SYMBOLS.split()}
_STAGES = {"i": "I", "1": "I", "ii": "II", "2": "II"}
_MOLECULAR = {"cn": "C+N", "c+n": "C+N", "(c+n)": "C+N", "ch": "C (CH)", "nh": "N (NH)", "oh": "O (OH)"}

_SPECIES = r"(?P<species>[a-z(][a-z+() ]{0,7}?(?:[_ ]?(?:i{1,2}|[12]))?)"
_OVER = r"\s*(?P<over>h|fe)(?:\s?i{1,2})?\s*"
_VALUE_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"\[\s*{_SPECIES}\s*/{_OVER}\][_ ]?(?P<version>[\w ]*)",  # [Mg/Fe], [Fe/H]3L
        rf"__?{_SPECIES}_{_OVER}_(?P<version>\w*)",  # VizieR's FITS
        rf"x\.{_SPECIES}\.{_OVER}\.",  # R's make.names
        rf"{_SPECIES}[_/ .]{_OVER}(?:_(?P<version>(?:[13]d)?_?n?lte))?",  # MG_FE
        r"(?P<species>[a-z]{1,2}(?=fe)|[a-z]{2})(?P<over>h|fe)",  # feh, MgFe
        rf"(?P<bracket>\[){_SPECIES}\]",  # [MgI]
        _SPECIES,
    )
]
#: In order of preference. Where a table has both, ``e_`` is the lines' scatter and ``err`` the error.
_ROLES = [
    (role, re.compile(form, re.IGNORECASE))
    for role, form in (
        ("error", r"(?:err|error|unc)[_ ]?(.+)|(.+?)[_ ]?(?:err|error|unc|uncertainty)"),
        ("error", r"(?:e|sig|sigma|σ)[_ ](.+)|(.+?)[_ ](?:e|sig|sigma|std)|[eσd](\[.+|feh)"),
        ("error", r"u_(.+)"),
        ("flag", r"(?:flag|f)_(.+)|(.+?)_flag"),
        ("limit", r"(?:l|lim|limit|ul)_(.+)|(.+?)_(?:lim|limit|ul)"),
    )
]
_UNNAMED_ERROR = re.compile(r"(e|err|error|sig|sigma|unc|σ|±|\+/-)([#._]\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Spelling:
    column: str
    species: str
    #: "H" or "Fe"; "[]" for a differential abundance such as [MgI], and "" for a bare symbol.
    over: str
    version: str = ""
    role: str = "value"
    preference: int = 0


def species_of(token: str) -> str | None:
    """The standard name of a species, in any letter case.

    >>> [species_of(token) for token in ("MG", "CI", "TIII", "Ti2", "CN", "C (CH)", "M")]
    ['Mg', 'C I', 'Ti II', 'Ti II', 'C+N', 'C (CH)', None]
    """
    text = token.strip().lower()
    if text in _MOLECULAR:
        return _MOLECULAR[text]
    for size in (2, 1):
        symbol, rest = _SYMBOL.get(text[:size]), text[size:].strip("_ ")
        if symbol and not rest:
            return symbol
        if symbol and rest in _STAGES:
            return f"{symbol} {_STAGES[rest]}"
        if symbol and re.fullmatch(r"\([a-z]{2}\)", rest):
            return f"{symbol} {rest.upper()}"
    return None


def element_of(species: str) -> str:
    return species.split()[0]


def parse_columns(columns: Iterable[str]) -> list[Spelling]:
    found: list[Spelling] = []
    names = list(columns)
    lowered = {name.lower() for name in names}
    for position, name in enumerate(names):
        before = found[-1] if found and found[-1].column == names[position - 1] else None
        if before and before.role == "value" and _UNNAMED_ERROR.fullmatch(name):
            found.append(replace(before, column=name, role="error"))
        elif spelling := _parse(name, lowered):
            found.append(spelling)
    return _with_neutral_ions(found)


def parse_value(name: str) -> Spelling | None:
    for form in _VALUE_FORMS:
        if (match := form.fullmatch(name)) and (species := species_of(match["species"])):
            parts = match.groupdict()
            over = "[]" if parts.get("bracket") else (parts.get("over") or "").capitalize()
            return Spelling(name, species, over, (parts.get("version") or "").strip("_ "))
    return None


def parse_ratio(name: str) -> tuple[str, str] | None:
    """The two species of a ratio as a user types it. The second is "" for a species alone."""
    if (match := re.fullmatch(r"\[?([^/]+)/([^/\]]+)\]?", name.strip())) and (top := species_of(match[1])):
        bottom = "H" if match[2].strip().upper() == "H" else species_of(match[2])
        return (top, bottom) if bottom else None
    spelling = parse_value(name.strip())
    return spelling and (spelling.species, spelling.over if spelling.over in ("H", "Fe") else "")


def _parse(column: str, lowered: set[str]) -> Spelling | None:
    name = re.sub(r"#\d+$|\s*[(\[]dex[)\]]$", "", column, flags=re.IGNORECASE)
    as_value = parse_value(name)
    for preference, (role, form) in enumerate(_ROLES):
        match = form.fullmatch(name)
        subject = next(filter(None, match.groups())) if match else ""
        # u_Fe is uranium over iron unless there is a column Fe for it to describe.
        if (described := parse_value(subject)) and (not as_value or subject.lower() in lowered or as_value.version):
            return replace(described, column=column, role=role, preference=preference)
    return as_value and replace(as_value, column=column)


def _with_neutral_ions(found: list[Spelling]) -> list[Spelling]:
    """SI is silicon in APOGEE's capitals, but neutral sulphur beside SiI or Si; and likewise NI."""
    present = {each.species for each in found}
    by_stage = sum(" I" in species for species in present) > len(present) / 2

    def settle(each: Spelling) -> Spelling:
        if each.species not in ("Si", "Ni"):
            return each
        mixed_case = each.species.upper() in each.column and any(each.species in other.column for other in found)
        in_capitals = each.species.upper() in each.column and not each.column.isupper()
        if mixed_case or (by_stage and (in_capitals or f"{each.species} I" in present)):
            return replace(each, species=f"{each.species[0]} I")
        return each

    return list(map(settle, found))
