"""The rows that a survey says are no stars of its sample, or advises against."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from pychem.catalog.identifiers import NO_ID, as_text
from pychem.catalog.meaning.columns import Columns
from pychem.catalog.meaning.declared import matching
from pychem.catalog.meaning.parameters import NUMBERS
from pychem.catalog.surveys import Rule


class Cut(NamedTuple):
    """One step in the account of a sample.

    Parameters
    ----------
    reason : str
        Why the stars went, worded to follow "cut for".
    removed : int
        How many went.

    Examples
    --------
    >>> from pychem import catalog
    >>> catalog.read({"fe_h": [-1.0, None]}).complete().cuts
    (Cut(reason='a missing abundance', removed=1),)
    """

    reason: str
    removed: int


def picked_by(table: pd.DataFrame, rules: Iterable[Rule]) -> dict[str, np.ndarray]:
    """By reason, the rows that these rules pick out."""
    found: dict[str, np.ndarray] = {}
    for rule in rules:
        for name in matching(table, rule.column):
            found[rule.reason] = found.get(rule.reason, False) | rule.test(table[name])
    return {reason: rows for reason, rows in found.items() if rows.any()}


def stars_of_the_sample(columns: Columns) -> tuple[np.ndarray, list[Cut]]:
    """Which rows to keep: no calibration star, and of each star's spectra only the best that the table has."""
    table, survey = columns.table, columns.survey
    keep, cuts = np.ones(len(table), bool), []
    for reason, rows in picked_by(table, survey.not_stars).items():
        cuts.append(Cut(reason, int((keep & rows).sum())))
        keep &= ~rows
    names = [name for each in survey.star_ids for name in matching(table, each)]
    if not names or table[names[0]].is_unique:
        return keep, cuts
    snr = columns.find("snr", *NUMBERS["snr"][0])
    worse = [*picked_by(table, survey.advised_against).values()], [*picked_by(table, survey.second_best).values()]
    # The last key counts most: the survey's own choice, then its flags, then the signal-to-noise ratio.
    order = np.lexsort([-columns.numbers(snr) if snr else keep, *worse[0], *worse[1], ~keep])
    stars = pd.Series(as_text(table[names[0]])[order], dtype=object)
    repeats = np.zeros(len(table), bool)
    repeats[order] = stars.duplicated() & ~stars.isin(NO_ID)
    if (repeats := repeats & keep).any():
        cuts.append(Cut("being a repeated spectrum of a star", int(repeats.sum())))
    return keep & ~repeats, cuts
