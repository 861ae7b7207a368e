"""Star tables as astronomers have them: reading, abundances and their errors, cuts and joins."""

import importlib
from typing import TYPE_CHECKING

# Each is imported on first use: the models need only the solar scales, and N-body input only the formats.
_MODULES = {
    "Abundances": "abundances",
    "Catalog": "stars",
    "Cut": "cuts",
    "choose_elements": "selection",
    "describe": "description",
    "read": "reading",
    "read_table": "formats",
    "select": "selection",
    "solar_scale": "solar",
    "stack": "stacking",
}

if TYPE_CHECKING:
    from pychem.catalog.abundances import Abundances
    from pychem.catalog.cuts import Cut
    from pychem.catalog.description import describe
    from pychem.catalog.formats import read_table
    from pychem.catalog.reading import read
    from pychem.catalog.selection import choose_elements, select
    from pychem.catalog.solar import solar_scale
    from pychem.catalog.stacking import stack
    from pychem.catalog.stars import Catalog
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Abundances",
    "Catalog",
    "Cut",
    "choose_elements",
    "describe",
    "read",
    "read_table",
    "select",
    "solar_scale",
    "stack",
]
