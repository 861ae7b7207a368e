"""The quantities that can imprint themselves on measured abundances. Measurements are floats; all else is a label."""

import re

import numpy as np
import pandas as pd

from pychem.catalog import Catalog

#: By the name that reports use, the catalogue's.
SUSPECTS = {"Teff": "Teff", "log g": "logg", "S/N": "snr", "source": "source"}


def suspects(stars: Catalog) -> dict[str, np.ndarray]:
    """Those of Teff, log g, S/N and source that the table has."""
    return dict(quantity(stars, column) for column in SUSPECTS.values() if column in stars)


def quantity(stars: Catalog, name: str) -> tuple[str, np.ndarray]:
    """The proper name and the values of a suspect, however it is spelled, or of any other column."""
    name = next((proper for proper, column in SUSPECTS.items() if _key(name) in (_key(proper), _key(column))), name)
    values = stars[SUSPECTS.get(name, name)]
    return name, values.astype(float) if values.dtype.kind in "iu" else values


def missing(values: np.ndarray) -> np.ndarray:
    return ~np.isfinite(values) if values.dtype.kind == "f" else pd.isna(values) | (values == "")


def tamed(values: np.ndarray) -> np.ndarray:
    """Held within three interquartile ranges of the quartiles, so that one wild value cannot decide a fit."""
    low, high = np.quantile(values, [0.25, 0.75])
    return values.clip(low - 3 * (high - low), high + 3 * (high - low)) if high > low else values


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
