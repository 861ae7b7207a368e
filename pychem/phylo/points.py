"""What users give as the tips of a tree: a catalogue, its abundances, a table or an array."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from pychem import catalog
from pychem.catalog import Abundances, Catalog
from pychem.catalog.formats import unique_names
from pychem.core.checks import finite_array
from pychem.core.errors import InputError
from pychem.stats.neighbour_joining import all_comparable

Points = Catalog | Abundances | ArrayLike

#: Errors are published to about this, so one printed as zero is taken as this for weighting.
SMALLEST_ERROR = 1e-3


def tip_names(points: Points, names: Iterable[object] | None) -> list[str] | None:
    """The names given, else a catalogue's identifiers or a table's index, made distinct."""
    if names is None:
        names = points.ids if isinstance(points, Catalog) else getattr(points, "index", None)
    if names is None or callable(names):
        return None
    text = list(map(str, names))
    return text if len(set(text)) == len(text) else unique_names(text)


def abundances_of(points: Points, errors: ArrayLike | None) -> Abundances:
    """With an error for every value, or none at all. A catalogue gives its usual elements, over hydrogen."""
    if isinstance(points, Catalog):
        points = points.abundances(catalog.choose_elements(points, "H"), "H")
    if not isinstance(points, Abundances):
        return _with_errors(finite_array("points", points, 2, gaps=True), errors)
    if not points.labels or not all_comparable(~np.isnan(points.values)):
        raise InputError(
            "Some pairs of stars have no abundance in common, and so no distance. Cut them first, for instance with "
            "stars.complete(), or let studies.trees.run do it."
        )
    return points.with_typical_errors() if errors is None else _with_errors(points.values, errors)


def check_weights(found: Abundances, distance: str) -> None:
    if distance == "weighted" and not found.has_errors:
        raise InputError("The weighted distance needs errors, and these abundances have none.")


def is_distance_matrix(values: np.ndarray) -> bool:
    """Whether it is square, with zeros on its diagonal and nothing negative."""
    if values.ndim != 2 or values.shape[0] != values.shape[1] or not values.size:
        return False
    rounding = 1e-6 * np.fmax.reduce(values, axis=None)
    return bool(rounding > 0 and not (values < -rounding).any() and not (values.diagonal() > rounding).any())


def _with_errors(values: np.ndarray, errors: ArrayLike | None) -> Abundances:
    sigma = finite_array("errors", 0 if errors is None else errors, 0, 1, 2, gaps=True)
    if sigma.shape not in ((), values.shape[1:], values.shape) or (sigma < 0).any():
        raise InputError("errors must be zero or more: one for all, one for each column, or one for each value.")
    n, p = values.shape
    found = Abundances(tuple(map(str, range(p))), values, np.broadcast_to(sigma, (n, p)), np.zeros(n), np.zeros(p))
    return found.with_typical_errors()
