"""Choosing a set of yields, and the elements that it tracks."""

import dataclasses
import os
from collections.abc import Iterable
from pathlib import Path

from pychem.core.errors import InputError
from pychem.core.settings import known_keys
from pychem.gce.elements import PAPER_ELEMENTS
from pychem.gce.yields.constant import ConstantYields, Recycling
from pychem.gce.yields.files import LAYOUTS
from pychem.gce.yields.sets import YIELD_SETS, Tabulated, Yields

YieldSet = Yields | ConstantYields
StellarYields = Tabulated | Recycling


def for_tracking(yields: YieldSet, elements: tuple[str, ...]) -> StellarYields:
    """What decides the integrator's tables. Constant yields are factors on those, so their values do not."""
    return Recycling(yields.solar) if isinstance(yields, ConstantYields) else Tabulated.for_tracking(yields, elements)


def yield_set(value: object) -> YieldSet:
    """From a set, its name, a folder of CSV files, or a mapping of the arguments of either class."""
    if isinstance(value, Yields | ConstantYields):
        return value
    if isinstance(value, dict):
        if value.keys() & {"cc", "ia"}:
            return ConstantYields(**{"cc": {}} | known_keys(value, "A table of constant yields", "cc", "ia", "solar"))
        tables = dict(known_keys(value, "A table of yields", "like", *LAYOUTS))
        return dataclasses.replace(Yields.published(tables.pop("like", "andrews17")), **tables)
    if isinstance(value, os.PathLike) or (isinstance(value, str) and value not in YIELD_SETS and Path(value).is_dir()):
        return Yields.read(value)
    return Yields.published(value)  # type: ignore[arg-type]


def tracked_elements(elements: Iterable[str] | None, sets: Iterable[YieldSet]) -> tuple[str, ...]:
    """The symbols, checked against every set. None is the paper's 17 as far as they go, and "all" is all they make."""
    sets = list(dict.fromkeys(sets))
    known = [name for name in sets[0].makes if all(name in each.makes for each in sets)]
    if elements is None:
        constant = any(isinstance(each, ConstantYields) for each in sets)
        elements = [name for name in PAPER_ELEMENTS if name in known and not constant] or "all"
    if isinstance(elements, str):
        elements = elements.replace(",", " ").split()
    given = elements if isinstance(elements, Iterable) else [elements]
    names = tuple(dict.fromkeys(str(name).strip().capitalize() for name in given))
    names = tuple(known) if names == ("All",) else names
    if not names:
        raise InputError("There are no elements to track.")
    if lacking := [name for name in names if name not in known]:
        short = next(each for each in sets if lacking[0] not in each.makes)
        able = [name for name in YIELD_SETS if set(lacking) <= set(Yields.published(name).makes)]
        cure = f"These sets can: {', '.join(able)}." if able else "No named set can."
        raise InputError(
            f"Cannot track {', '.join(lacking)} with the yields {short.name}, which lack the main source or a solar "
            f"value. {cure} With these yields you can track {', '.join(known)}."
        )
    return names
