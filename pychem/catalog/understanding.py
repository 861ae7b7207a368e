"""From one table to a catalogue, step by step."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from pychem.catalog import cuts, surveys
from pychem.catalog.formats import Sheet
from pychem.catalog.identifiers import as_key, id_rank
from pychem.catalog.meaning import ages, long_tables, measurements, names, parameters, positions
from pychem.catalog.meaning.columns import Columns, fits
from pychem.catalog.meaning.declared import MARKS, declare, matching
from pychem.catalog.meaning.neighbours import unnamed_role
from pychem.catalog.meaning.spellings import EACH, parse_columns
from pychem.catalog.stars import Catalog


@dataclass(frozen=True)
class Choices:
    """The options of ``read`` that concern meaning, checked."""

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
        spelt = {each.column: each for each in parse_columns(all_names)}
        if any(each.species == EACH and each.role == "value" for each in spelt.values()):
            return all_names  # A row for each species: the rows will be rearranged.
        return [
            name
            for name in all_names
            if name not in meanings or meanings[name].quantity != "ignore"
            if name in meanings or name in spelt or name.lower() in survey.needed or ages.AGE.search(name)
            or measurements.looks_like_abundance(name) or unnamed_role(name)
            or any(fits(each, name) for each in patterns)
            or (not has_id and (id_rank(name) is not None or name == all_names[0]))
            or any(matching([name], f"*{each}*") for each in self.declared)
        ]  # fmt: skip


def understand(sheet: Sheet, source: str, choices: Choices) -> Catalog:
    survey = surveys.identify(sheet.names, choices.survey)
    columns = Columns(sheet, survey, declare(sheet.names, choices.declared, survey.columns), list(sheet.notes))
    spellings = measurements.spell(columns) if choices.abundances else []
    if spellings:
        names.refuse_interleaved_errors(columns)
    species = long_tables.find_species(columns, spellings) if choices.abundances else None
    id_column, made = names.choose_id(columns, species), list[cuts.Cut]()
    if id_column and (summary := names.are_summaries(columns.column(id_column))).any():
        columns.notes.append(f"Rows that are no stars were left out: {', '.join(columns.column(id_column)[summary])}.")
        _keep(columns, ~summary)
    if species is not None:
        if not id_column and species.is_unique:  # The table of one star, which the file is named after.
            columns.table = columns.table.assign(**{(id_column := "id"): PurePath(source).stem})
        spellings = long_tables.widen(columns, id_column, species.loc[columns.table.index], spellings)
    elif not choices.keep_flagged and any(
        (each.role == "value" and each.over in ("H", "Fe")) or survey.bare for each in spellings
    ):
        keep, made = cuts.stars_of_the_sample(columns)
        _keep(columns, keep)

    columns.id, measured = id_column, {}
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
        elif meaning.quantity in ("abundance", *MARKS):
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
        is_id_given=any(columns.declared[name].by_user for name in columns.declared_as("id")),
    )
    taken_for = [f"The table was taken for {survey.name}, whose flags apply."] if survey.name and measured else []
    advice = [rule.column for rule in survey.advised_against]
    if taken_for and advice and not any(matching(stars.table, name) for name in advice):
        taken_for.append(f"It has no column {advice[0]}, so the stars that the survey advises against are not known.")
    if id_column and (nameless := stars.table[id_column].isna().sum()):
        columns.notes.append(f"Rows without a {id_column}, which are named by their row number: {nameless:,}.")
    return stars.noting(*taken_for, *_repeats(stars), *columns.notes, *_account(unused))


def _keep(columns: Columns, keep: np.ndarray) -> None:
    if not keep.all():
        columns.table = columns.table[keep]
        columns.sheet.unread = columns.sheet.unread and columns.sheet.unread.take(np.flatnonzero(keep))


def _repeats(stars: Catalog) -> list[str]:
    if not stars.id_column or stars.table[stars.id_column].is_unique:
        return []
    if not (repeated := as_key(ids := stars.ids).duplicated().to_numpy()).any():
        return []
    example = ids[repeated][0]
    return [f"Rows that repeat an earlier {stars.id_column}, such as {example}: {repeated.sum():,}. All are kept."]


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
