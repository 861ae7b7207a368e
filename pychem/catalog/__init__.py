"""Star tables as astronomers have them: reading, abundances and their errors, cuts and joins."""

from typing import TYPE_CHECKING

from pychem.core.lazy import lazy_exports

# Each is imported on first use: the models need only the solar scales, and N-body input only the formats.
_EXPORTS = {
    "abundances": ("Abundances",),
    "cuts": ("Cut",),
    "description": ("describe",),
    "formats": ("read_table",),
    "reading": ("read",),
    "selection": ("choose_elements", "select"),
    "solar": ("solar_scale",),
    "stacking": ("stack",),
    "stars": ("Catalog",),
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
    __getattr__, __dir__ = lazy_exports(__name__, _EXPORTS)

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
