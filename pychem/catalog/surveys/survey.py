"""What has to be known about a survey to read its tables."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from pychem.catalog import cells
from pychem.catalog.solar import DEFAULT_SCALE


class Rule(NamedTuple):
    """Picks out rows by one column. A table without that column has no such rows."""

    reason: str
    column: str
    test: Callable[[pd.Series], np.ndarray]


def has_bits(mask: int) -> Callable[[pd.Series], np.ndarray]:
    return lambda column: cells.bits(column) & mask != 0


ANY_BIT = -1


@dataclass(frozen=True)
class Survey:
    """Names are matched in any letter case, and patterns against whole names."""

    #: What ``survey=`` takes, and the name in full.
    key: str
    name: str
    #: Each of these patterns fits some column of the survey's tables, and ``unlike`` fits none.
    signs: tuple[str, ...] = ()
    unlike: str = ""
    #: The columns that name a row, and those that name a star that may have several rows; the best first.
    ids: tuple[str, ...] = ()
    star_ids: tuple[str, ...] = ()
    #: Meanings, as a user would give them, of columns whose names do not tell them; the best first.
    columns: Mapping[str, str] = field(default_factory=dict)
    #: Rows that are no stars of the sample; rows that give way to another of the same star; stars advised against.
    not_stars: tuple[Rule, ...] = ()
    second_best: tuple[Rule, ...] = ()
    advised_against: tuple[Rule, ...] = ()
    #: The bits of an abundance's flag that mark it as bad. None where the flags' meaning is not known.
    bad_bits: int | None = None
    #: The bits that mark it as not detected, and whether the value is then the upper limit.
    limit_bits: int = 0
    gives_limits: bool = False
    #: Whether the error quoted for [X/Fe] is also that of [X/H].
    one_error: bool = False
    #: What columns named by a bare symbol hold, and which version of an abundance is the survey's own.
    bare: str | None = None
    version: str | None = None
    solar: str = DEFAULT_SCALE

    def fits(self, names: Iterable[str]) -> bool:
        def found(pattern: str) -> bool:
            return any(map(re.compile(pattern, re.IGNORECASE).fullmatch, names))

        return all(map(found, self.signs)) and not (self.unlike and found(self.unlike))

    @property
    def needed(self) -> set[str]:
        rules = (*self.not_stars, *self.second_best, *self.advised_against)
        return {name.lower() for name in (*self.ids, *self.star_ids, *self.columns, *(each.column for each in rules))}
