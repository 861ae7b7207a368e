"""Tables with a row for each star and species, turned to a row for each star."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pychem.catalog import cells
from pychem.catalog.formats.sheet import with_gaps
from pychem.catalog.identifiers import SPECIES_COLUMN, as_text
from pychem.catalog.meaning.columns import Columns
from pychem.catalog.meaning.spellings import (
    ABSOLUTE,
    BARE,
    DIFFERENTIAL,
    EACH,
    Spelling,
    parse_value,
    with_neutral_ions,
)
from pychem.catalog.solar import solar_scale
from pychem.catalog.species import element_of, species_of, species_of_code
from pychem.core.errors import InputError

_STAGES = {"I": "I", "1": "I", "II": "II", "2": "II"}


def find_species(columns: Columns, spellings: list[Spelling]) -> pd.Series | None:
    """The species of each row, as written; None if the table already has a row for each star."""
    table, has_values = columns.table, any(each.species == EACH and each.role == "value" for each in spellings)
    named = [*columns.declared_as("species"), *filter(SPECIES_COLUMN.fullmatch, columns.undeclared)]
    if has_values:  # The column is then known by its content, whatever it is called.
        named += [name for name in columns.undeclared if name not in named and not cells.is_numeric(table[name])]
    written = {
        name: pd.Series(as_text(table[name]), table.index) for name in named if name.lower() != "x" or has_values
    }
    known = {name: np.mean([bool(_parse(each)) for each in written[name].unique()[:200]]) for name in written}
    name = next((name for name in known if known[name] > 0.5 or name in columns.declared), None)
    if name and not has_values and written[name].str.match("Fe|Mg|Ca|Na|Ti|Ba", case=False).any():
        raise InputError(
            f"The table has a row for each species, in {name}, but no column such as [X/Fe] or logeps. If one column "
            "holds the abundances, say so as in --column 'NAME=[X/Fe]'. If each star is a column, transpose the table."
        )
    if not name or not has_values:
        return None
    columns.used.add(name)
    for other, stage in written.items():  # The ionisation stage may have a column of its own.
        given = set(stage.str.upper()) - {""}
        stages = {"0": "I", "1": "II"} if "0" in given else _STAGES
        if other != name and SPECIES_COLUMN.fullmatch(other) and given and given <= stages.keys():
            columns.used.add(other)
            return (written[name] + " " + stage.str.upper().map(stages).fillna("")).str.strip()
    return written[name]


def _parse(token: str) -> Spelling | None:
    if species := species_of_code(token) or species_of(token):
        # Among single species, CN is the molecule that gives nitrogen, not the sum of two elements.
        return Spelling(token, "N (CN)" if token.upper() == "CN" else species, BARE)
    found = parse_value(token)
    return found if found and found.species != EACH else None


def widen(columns: Columns, id_column: str | None, written: pd.Series, spellings: list[Spelling]) -> list[Spelling]:
    """Replace the table by one with a column for each species and kind of value, and give all its spellings."""
    table = columns.table
    if not id_column:
        raise InputError("The table has a row for each species, but no column of star names. Name it with --id.")
    star = pd.Series(as_text(table[id_column]), table.index).replace("", None).ffill()
    kinds = {kind.column: kind for kind in with_neutral_ions(list(filter(None, map(_parse, written.unique()))))}
    if (unknown := ~written.isin(kinds) | star.isna()).any():
        examples = ", ".join(map(repr, written[unknown].unique()[:5]))
        columns.notes.append(f"{unknown.sum():,} rows without a star or a known species were left out: {examples}.")
    table, star = with_gaps(table[~unknown]), star[~unknown]
    species = written[~unknown].map({token: f"{kind.species}/{kind.over}" for token, kind in kinds.items()})
    if (repeated := pd.concat([star, species], axis=1).duplicated()).any():
        row = repeated.idxmax()
        raise InputError(
            f"{star[row]} has several rows for {written[row]}. If they are its lines, average them first. "
            "If they are different stars, name the column that tells them apart with --id."
        )

    generic = [each for each in spellings if each.species == EACH and each.column not in columns.used]
    stars = pd.Index(star.unique())
    wide, found = {id_column: stars.to_numpy()}, []
    for _, rows in table[list(dict.fromkeys(each.column for each in generic))].groupby(species, sort=False):
        kind, spread = kinds[written[rows.index[0]]], rows.set_axis(star[rows.index]).reindex(stars)
        # A row called [Y/Mg] or A(Li) holds that, even under the heading [X/Fe].
        overrules = kind.over not in (BARE, DIFFERENTIAL, *(each.over for each in generic))
        for each in (each for each in generic if cells.has_values(rows[each.column])):
            over = kind.over if not each.over or (overrules and each.over != ABSOLUTE) else each.over
            wide[name := f"{each.column} of {kind.column if kind.over else kind.species}"] = spread[each.column].values
            found.append(replace(each, column=name, species=kind.species, over=over))
    dropped = {id_column, *columns.used, *(each.column for each in generic)}
    columns.used |= {each.column for each in generic}
    per_star = table.drop(columns=list(dropped)).replace("", None).groupby(star, sort=False)
    constant = per_star.first().loc[:, per_star.nunique().max() <= 1].reset_index(drop=True)
    found += [each for each in spellings if each.column in constant]
    for name in (name for name in table if name not in dropped and name not in constant):
        columns.leave_out(name, "it differs between the rows of one star")
    columns.table = pd.concat([pd.DataFrame(wide), constant], axis=1)
    columns.notes.append(
        f"{len(table):,} rows, one for each star and species, were gathered into {len(stars):,} stars."
    )
    return _with_iron_settled(columns, found, set(wide))


def _with_iron_settled(columns: Columns, spellings: list[Spelling], gathered: set[str]) -> list[Spelling]:
    """In a column [X/Fe], iron's own rows hold [Fe/H], or [Fe II/Fe I], or zero. The values tell which."""

    def values(each: Spelling) -> np.ndarray:
        return cells.numbers(columns.column(each.column))

    irons = [each for each in spellings if element_of(each.species) == "Fe" and each.role == "value"]
    irons = sorted((each for each in irons if cells.is_numeric(columns.column(each.column))), key=lambda e: e.species)
    known = [values(each) for each in irons if each.over == "H"]
    known += [values(each) - solar_scale()["Fe"] for each in irons if each.over == ABSOLUTE]
    over: dict[tuple[str, str], str | None] = {}
    for each in (each for each in irons if each.over in ("Fe", BARE) and each.column in gathered):
        own, key = values(each), (each.species, each.over)
        if each.over == BARE and (not known or cells.typical(own) > 2.5):
            known += [own] if cells.typical(own) < 2.5 else []
        elif not np.nan_to_num(own).any() or any(e.species == each.species and e.over == "H" for e in irons):
            over[key] = None
        elif not known:
            over[key] = "H"
            known.append(own)
        else:
            as_metallicity, as_difference = cells.typical(np.abs(own - known[0])), cells.typical(np.abs(own))
            over[key] = "H" if as_metallicity < as_difference else None if each.species == "Fe" else "Fe"
            if abs(as_metallicity - as_difference) < 0.1 and each.species == "Fe II":
                over[key] = None
                columns.leave_out(each.column, "it may be over hydrogen or over neutral iron")
    settled = []
    for each in spellings:
        new = over.get((each.species, each.over), each.over) if each.column in gathered else each.over
        if new is None:
            columns.used |= {each.column} - columns.unused.keys()
        else:
            settled.append(replace(each, over=new))
    return settled
