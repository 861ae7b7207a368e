"""What a column's name says: which species, over what, and whether it is a value, an error or a flag."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from pychem.catalog.meaning.roles import readings
from pychem.catalog.species import element_of, species_of

#: In place of a denominator: log epsilon; a differential abundance such as [MgI]; and a bare symbol.
ABSOLUTE, DIFFERENTIAL, BARE = "absolute", "[]", ""
#: The species of a column such as [X/Fe], in a table that has a row for each species.
EACH = "X"

_SPECIES = r"(?P<species>[a-zα(][a-z2+()\- ]{0,7}?(?:[_ ]?(?:i{1,2}|[12]))?)"
_VERSION = r"(?:[_ \-(](?P<version>.+))?"
_EPSILON = (
    r"(?:log[_ \-]?\(?(?:epsilon|eps|ε|ϵ|e\b|e(?=_)|(?-i:[eN](?=[A-Z][a-z])|e(?=[A-Z])))\)?"
    r"|epsilon|eps|log ?n(?=[(_])|a(?=[(_]))"
)
_FORMS = [
    (over, re.compile(form, re.IGNORECASE))
    for over, form in (
        (None, rf"<?\[\s*{_SPECIES}[_ ]?(?P<line>\d{{3,4}})?\s*/\s*(?P<over>[^\]/]+?)\s*\]>?(?P<version>.*)"),
        (None, rf"__?{_SPECIES}_(?P<over>h|m|[a-z]{{2}}i{{0,2}})_(?P<version>\w*)"),  # VizieR's FITS
        (None, rf"x?\.{_SPECIES}\.(?P<over>h|m|fe)\.(?P<version>\w*)"),  # R's make.names
        (None, rf"{_SPECIES}(?:[_/ .]|_over_|_on_)(?P<over>h|m|me|fe(?:i{{1,2}})?|(?<=_)mg){_VERSION}"),  # MG_FE
        (None, rf"(?P<species>[a-zα]{{1,2}}(?:i{{0,2}}|[12])|alpha)(?P<over>fe)(?P<line>n?lte|50)?{_VERSION}"),  # MgFe
        (None, rf"(?P<species>[a-z]{{2}}(?:i{{0,2}}|[12])|m|x)(?P<over>h)(?P<line>n?lte|50)?{_VERSION}"),  # feh
        (None, rf"(?P<species>fe|feii|alpha)(?P<over>m){_VERSION}"),
        (ABSOLUTE, rf"{_EPSILON}[_ ]*\(\s*{_SPECIES}\s*\)(?P<version>[^()]*|\s*\(\w+\))"),  # A(Li)
        (ABSOLUTE, rf"(?:{_EPSILON}[_ ]*|(?-i:A(?=[A-Z][a-z]))){_SPECIES}_?{_VERSION}"),  # logepsMg
        (ABSOLUTE, rf"(?:12 ?\+ ?log ?\(?|log ?\(?(?=.*\+ ?12$)){_SPECIES}/h\)?(?: ?\+ ?12)?"),  # 12+log(O/H)
        (ABSOLUTE, rf"{_SPECIES}_(?:abs|logeps){_VERSION}"),
        (ABSOLUTE, rf"(?P<species>){_EPSILON}_?(?P<version>[_ \-]?(?:[13]d)?_?n?lte)?"),  # log(e)
        (DIFFERENTIAL, rf"\[{_SPECIES}\]"),
        (BARE, rf"(?:abund(?:ance)?_)?{_SPECIES}(?:_abund(?:ance)?)?(?P<version>[_ \-](?:[13]d)?_?n?lte)?"),
        (BARE, r"(?P<species>)(?:ab|abun|abund|abundance|value|mean|ratio)(?P<version>[_ \-]?n?lte)?"),
    )
]
#: Words that make a column something about an abundance, and not another estimate of it.
_NO_VERSION = re.compile(
    r"(.*[\W_])?(e|err\w*|sig\w*|unc|std\w*|flags?|r?chi\w*|snr|cov\w*|corr(el\w*|ection)|grad\w*|diff|delta|offset|"
    r"i?var|scatter|mad|disp|rms|ew|dn?lte|n?lte.?corr|sun|sol(ar)?|odot|[⊙☉]|det(ect\w*)?|"
    r"source|src|prov\w*|method|weight|prior|init\w*|mask|n|nl|nlines?|ref|lower|upper|lim\w*|ul)([\W_].*)?",
    re.IGNORECASE,
)
#: Cool stars show no ions of these, so O1 and O2 are two lines.
_NEVER_IONS = {"Li", "C", "N", "O", "Na", "Al", "P", "S", "K"}


@dataclass(frozen=True)
class Spelling:
    column: str
    species: str
    #: "H", "Fe", "M" or another species; or ABSOLUTE, DIFFERENTIAL or BARE.
    over: str
    version: str = ""
    role: str = "value"
    #: Lower is more trusted, and what the user declared is below zero.
    preference: int = 0


@lru_cache(4096)
def parse_value(name: str) -> Spelling | None:
    for kind, form in _FORMS:
        if not (match := form.fullmatch(name)):
            continue
        parts = match.groupdict()
        over = _denominator(parts["over"]) if kind is None else kind
        version = " ".join(filter(None, [parts.get("line"), parts.get("version")])).strip("_ -()")
        if over is not None and (species := _numerator(parts["species"], over)) and species != over:
            if version in ("I", "II") and (ion := species_of(f"{species} {version}")):
                species, version = ion, ""  # [Ti/Fe]II
            return None if _NO_VERSION.fullmatch(version) else Spelling(name, species, over, version)
    return None


def _denominator(token: str) -> str | None:
    species = {"h": "H", "m": "M", "me": "M"}.get(token.lower()) or species_of(token)
    return "Fe" if species and element_of(species) == "Fe" else species


def _numerator(token: str, over: str) -> str | None:
    word = token.lower()
    if not word or (word in ("x", "el", "elem") and over not in (BARE, DIFFERENTIAL)):
        return EACH
    if word in ("m", "me", "met", "z") and over == "H":
        return "M"
    species = "alpha" if word == "a" else species_of(token)
    # K_M is 2MASS's magnitude, and a bare alpha is a right ascension.
    return None if (species, over) == ("K", "M") or (species == "alpha" and over not in ("H", "Fe", "M")) else species


def parse_ratio(name: str) -> tuple[str, str] | None:
    """The two species of a ratio as a user types it. The second is "" for a species alone."""
    if match := re.fullmatch(r"\[?([^/]+)/([^/\]]+)\]?", name.strip()):
        bottom = {"h": "H", "m": "M"}.get(match[2].strip().lower()) or species_of(match[2])
        top = bottom and _numerator(match[1].strip(), bottom)
        return (top, bottom) if top and bottom else None
    if species := species_of(name):
        return species, ""
    spelling = parse_value(name.strip())
    if not spelling or spelling.over == ABSOLUTE or spelling.version:
        return None
    return spelling.species, "" if spelling.over == DIFFERENTIAL else spelling.over


def parse_columns(columns: Iterable[str], *, digits_are_stages: bool = False) -> list[Spelling]:
    plain = {name: re.sub(r"#\d+$|\s*[(\[]dex[)\]]|[${}\\]", "", name, flags=re.IGNORECASE) for name in columns}
    # CH is a molecule, but [C/H] beside MgH and CaH.
    if any(re.fullmatch("(?!fe)[a-z]{2}h", name, re.IGNORECASE) and parse_value(name) for name in plain.values()):
        compact = re.compile("(?<![a-z[(])([cnopskvy])(h)(?![a-z])", re.IGNORECASE)
        plain = {column: compact.sub(r"\1_\2", name) for column, name in plain.items()}
    values = {name: each for name in plain.values() if (each := parse_value(name))}
    elements = {element_of(each.species) for each in values.values()}
    # As in Mg_Fe. Without such names, s_Fe is CDS's scatter of iron, and not sulphur over iron.
    has_ratios = any(re.fullmatch("[a-z]{2}_fe", name, re.IGNORECASE) for name in values)
    has_iron = any(name.lower() == "fe" for name in values)
    found = []
    for column, name in plain.items():
        is_prefixed = re.fullmatch("[a-z]_[A-Z][a-z]I*", name) or (has_iron and re.fullmatch("(?i)[a-z]_fe", name))
        value = values.get(name)
        if not value or value.version or (is_prefixed and not has_ratios):
            value = _companion(name, elements) or value
        found += [replace(value, column=column)] if value else []
    found = with_neutral_ions(found)
    return found if digits_are_stages else _with_numbered_lines(found)


def _companion(name: str, elements: set[str]) -> Spelling | None:
    """ulo could be uranium's lower bound, but is oxygen's upper limit in a table that has oxygen."""
    possible = [
        replace(described, role=role, preference=preference)
        for role, preference, subject in readings(name)
        if (described := parse_value(subject) or parse_value(f"{subject}]"))
    ]
    return min(possible, key=lambda each: element_of(each.species) not in elements, default=None)


def with_neutral_ions(found: list[Spelling]) -> list[Spelling]:
    """SI is silicon in APOGEE's capitals, but neutral sulphur beside SiI, Si or MgI; and likewise NI."""
    others = {each.species for each in found} - {"Si", "Ni"}
    by_stage = sum(" I" in species for species in others) >= max(1, len(others) / 2)
    has_small_letters = any(re.search("[A-Z][a-z] ?I", each.column) for each in found)

    def settle(each: Spelling) -> Spelling:
        if each.species not in ("Si", "Ni"):
            return each
        in_capitals = each.species.upper() in each.column
        mixed_case = in_capitals and any(each.species in other.column for other in found)
        if mixed_case or (by_stage and ((in_capitals and has_small_letters) or f"{each.species} I" in others)):
            return replace(each, species=f"{each.species[0]} I")
        return each

    return list(map(settle, found))


def _with_numbered_lines(found: list[Spelling]) -> list[Spelling]:
    def digit(each: Spelling) -> str:
        match = re.search(rf"{element_of(each.species)}[_ ]?([12])", each.column, re.IGNORECASE)
        return match[1] if match and element_of(each.species) in _NEVER_IONS else ""

    numbered = {element_of(each.species) for each in found if digit(each) == "2"}
    return [
        replace(each, species=element_of(each.species), version=f"{digit(each)} {each.version}".strip())
        if digit(each) and element_of(each.species) in numbered
        else each
        for each in found
    ]
