"""From a table's columns to its abundances, each over hydrogen or iron wherever it can be."""

import re
from dataclasses import replace

import numpy as np

from pychem.catalog import cells
from pychem.catalog.meaning.choosing import choose_values
from pychem.catalog.meaning.cleaning import measure
from pychem.catalog.meaning.columns import Columns
from pychem.catalog.meaning.declared import MARKS
from pychem.catalog.meaning.impossible import without_impossible
from pychem.catalog.meaning.neighbours import unnamed_role, with_neighbours
from pychem.catalog.meaning.roles import readings
from pychem.catalog.meaning.spellings import ABSOLUTE, BARE, EACH, Spelling, parse_columns
from pychem.catalog.measured import Measured
from pychem.catalog.solar import CITATIONS, solar_scale
from pychem.catalog.species import element_of, species_of

_LOOKALIKE = re.compile(
    r"\[.+/.+\]|/(fe|h)\b|fe_?h|log.?eps|abund|metal|^__[a-z]+_[a-z]+_|^(iron|magnesium|carbon|oxygen|silicon|calcium)|"
    r"^met(\d|_|$)|alpha[_/]?[a-z]|(?<![a-z])(?P<top>[a-z]{1,2}i{0,2})[_/](?P<bottom>fe|h|[a-z]{2}|(?<=c/)[no])(?![a-z])",
    re.IGNORECASE,
)


def looks_like_abundance(name: str) -> bool:
    matches = _LOOKALIKE.finditer(name)
    return any(
        not m["top"] or (species_of(m["top"]) and (m["bottom"] in "hH" or species_of(m["bottom"]))) for m in matches
    )


def spell(columns: Columns) -> list[Spelling]:
    """What each column's name, or its declared meaning, says of abundances."""
    marks = columns.declared_as(*MARKS)
    names = [name for name in columns.table if name not in columns.declared or name in marks]
    parsed = with_neighbours(columns, parse_columns(names, digits_are_stages=bool(columns.survey.bare)))
    found = {each.column: each for each in parsed}
    for name in (name for name in marks if name in found):
        found[name] = replace(found[name], role=columns.declared[name].quantity, preference=-1)
    declared = {name: replace(each.spelling, column=name) for name, each in columns.declared.items() if each.spelling}
    values = {name.lower(): each for name, each in declared.items() if each.role == "value"}
    ratios = {(each.species, each.over) for each in values.values()}
    displaced = {
        name.lower() for name, each in found.items() if each.role == "value" and (each.species, each.over) in ratios
    }
    displaced |= {name.lower() for name in columns.declared if name not in marks} - values.keys()
    # A column's error follows it: e_X is for whatever X was declared to be, and goes where X is not used.
    for name in columns.undeclared if values or displaced else []:
        for role, preference, subject in readings(name):
            if subject.lower() in values:
                found[name] = replace(values[subject.lower()], column=name, role=role, preference=preference)
                break
            if subject.lower() in displaced:
                found.pop(name, None)
    found |= declared
    return [found[name] for name in columns.table if name in found]


def read_abundances(
    columns: Columns,
    spellings: list[Spelling],
    relative_to: str | None,
    version: str | None,
    keep_flagged: bool,
    solar: str,
) -> dict[str, Measured]:
    chosen = choose_values(columns, spellings, relative_to, version)
    # A ratio is on its authors' own solar scale, so it is preferred to the absolute abundance.
    ratios = [each for each, over in chosen if over in ("H", "Fe") and cells.has_values(columns.column(each.column))]
    declared = {each.species for each, _ in chosen if each.preference < 0}
    measured = []
    for each, over in chosen:
        repeats = each.preference >= 0 and any(other.species == each.species for other in ratios)
        if over == ABSOLUTE and (repeats or (each.species in declared and each.preference >= 0)):
            columns.leave_out(each.column, "the table also has it as a ratio")
        elif over not in ("H", "Fe", ABSOLUTE) and repeats and (over == "M" or _is_known(over, ratios)):
            columns.leave_out(each.column, "the ratio is worked out from those of its two elements")
        elif over == ABSOLUTE and element_of(each.species) not in solar_scale(solar):
            columns.leave_out(each.column, "the solar scale has no value for it")
        else:
            measured.append(measure(columns, each, over, spellings, keep_flagged))
    found = _with_iron(columns, _on_solar_scale(columns, without_impossible(columns, measured), solar))
    _list_the_rest(columns, spellings, found)
    return found


def _is_known(species: str, ratios: list[Spelling]) -> bool:
    return any(element_of(each.species) == element_of(species) for each in ratios)


def _on_solar_scale(columns: Columns, measured: list[Measured], solar: str) -> dict[str, Measured]:
    found = {}
    for each in measured:
        if each.over == ABSOLUTE:
            sun = solar_scale(solar)[element_of(each.species)]
            limit = None if each.upper_limit is None else each.upper_limit - sun
            each = replace(each, over="H", value=each.value - sun, upper_limit=limit, converted=True)
        if each.converted or each.label not in found:
            found[each.label] = each
    if any(each.converted for each in found.values()):
        columns.notes.append(
            f"Absolute abundances were converted on the solar scale of {CITATIONS[solar]}; --solar chooses another."
        )
    return found


def _with_iron(columns: Columns, found: dict[str, Measured]) -> dict[str, Measured]:
    """[Fe/M] and [M/H] give [Fe/H]. Without any iron, the overall metallicity stands for it."""
    if not (metals := found.get("[M/H]")):
        return found
    result: dict[str, Measured] = {}
    has_iron = any(element_of(each.species) == "Fe" and each.over in ("H", "M") for each in found.values())
    for each in found.values():
        if has_iron and element_of(each.species) == "Fe" and each.over == "M":
            limit = None if each.upper_limit is None else each.upper_limit + metals.value
            error = np.hypot(each.error, metals.error if metals.error_column else 0)
            each = replace(
                each, over="H", value=each.value + metals.value, error=error, upper_limit=limit, converted=True
            )
            columns.notes.append(f"{each.label} is the sum of {each.column} and {metals.column}.")
        elif not has_iron and each is metals:
            each = replace(each, species="Fe")
        elif not has_iron and each.over == "M":
            each = replace(each, over="Fe")
        result.setdefault(each.label, each)
    if not has_iron:
        columns.notes.append(f"The table has no iron, so the overall metallicity {metals.column} stands for [Fe/H].")
    return result


def _list_the_rest(columns: Columns, spellings: list[Spelling], found: dict[str, Measured]) -> None:
    elements = {element_of(each.species) for each in found.values()}
    unknown = "its name was not understood; --column gives its meaning"
    for each in spellings:
        is_relevant = each.over not in (BARE, ABSOLUTE) or unnamed_role(each.column.split(" of ")[0])
        if each.role == "count":
            columns.used.add(each.column)
        elif each.species == EACH and each.over:
            columns.leave_out(each.column, "no column names the species of each row; --column NAME=species does")
        elif each.role != "value" and (is_relevant or (each.species[1:] and element_of(each.species) in elements)):
            columns.leave_out(each.column, "it is not the error, limit or flag of a value that was used")
    # Such as delta_MgFe, or Eu_detected.
    stems = [re.escape(each.column) for each in found.values() if len(each.column) > 3]
    about = re.compile("|".join([*stems, *(f"^{each}_(?!mag)" for each in elements if each[1:]), "(?!)"]))
    for name in columns.undeclared:
        if looks_like_abundance(name) or about.search(name):
            columns.leave_out(name, unknown)
    spelt = {each.column for each in spellings}
    for name in (name for name in columns.undeclared if name not in spelt):
        explained = f"{columns.sheet.units.get(name, '')} {columns.sheet.descriptions.get(name, '')}"
        if re.search(r"\[\w+ ?I*/\w+\]|(?i:abundance)|(\[|log\(|dex\()Sun", explained) and cells.is_numeric(
            columns.column(name)
        ):
            columns.leave_out(name, unknown)
