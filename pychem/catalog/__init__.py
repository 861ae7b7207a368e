"""Star tables as astronomers have them: reading, abundances and their errors, cuts and joins."""

from pychem.catalog.abundances import Abundances
from pychem.catalog.cuts import Cut
from pychem.catalog.description import describe
from pychem.catalog.formats import read_table
from pychem.catalog.reading import read
from pychem.catalog.selection import choose_elements, select
from pychem.catalog.solar import solar_scale
from pychem.catalog.stacking import stack
from pychem.catalog.stars import Catalog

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
