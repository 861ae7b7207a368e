"""Users' values become plain floats and arrays here, or are refused by name."""

import math
import numbers
import reprlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pychem.core.errors import InputError

Seed = int | np.random.Generator | np.random.SeedSequence | None

SMALLEST, LARGEST = 1e-40, 1e40


def number(name: str, value: Any, unit: str = "", *, positive: bool = False) -> float:
    """A finite float that is not negative. An astropy quantity is converted to ``unit``."""
    try:
        result = float(value.to_value(unit) if hasattr(value, "to_value") else value)
    except OverflowError:
        raise InputError(f"{name} is beyond anything physical.") from None
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a number{unit and ' in ' + unit}, not {reprlib.repr(value)}.") from None
    if not math.isfinite(result) or result < 0 or (positive and result == 0):
        allowed = "above zero" if positive else "zero or more"
        raise InputError(f"{name} must be finite and {allowed}, not {result:g}.")
    if result and not SMALLEST <= result <= LARGEST:
        raise InputError(f"{name} is {result:g}, which is beyond anything physical.")
    return result


def count(name: str, value: Any, least: int = 1, most: int = 10**9) -> int:
    """A whole number from ``least`` to ``most``. numpy's integers, and floats such as 1e4, will do."""
    if isinstance(value, bool) or not issubclass(type(value), numbers.Real):
        raise InputError(f"{name} must be a whole number, not {reprlib.repr(value)}.")
    if value < least or value > most or value % 1 != 0:
        given = f", not {value}" if abs(value) < 1e20 else ""
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}{given}.")
    return int(value)


def set_numbers(frozen: Any, prefix: str = "", *, positive: bool = False, **units: str) -> None:
    """Pass these fields of a frozen dataclass through ``number``. Messages name them with the prefix."""
    values = vars(frozen)
    for name, unit in units.items():
        if not (type(values[name]) is float and SMALLEST <= values[name] <= LARGEST):
            values[name] = number(prefix + name, values[name], unit, positive=positive)


def finite_array(name: str, values: ArrayLike, *ndim: int, gaps: bool = False) -> np.ndarray:
    """A native, C-ordered float64 array with one of the given numbers of dimensions and, unless allowed, no NaN."""
    try:
        array = np.asarray(np.ma.filled(np.asanyarray(values, dtype=float), np.nan), order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None
    if array.ndim not in ndim:
        raise InputError(f"{name} must have {' or '.join(map(str, ndim))} dimensions, not {array.ndim}.")
    # The methods square and sum their input, which must not overflow. NaN fails the comparisons too.
    if array.size and not (array.min() > -1e100 and array.max() < 1e100):
        bad = np.abs(array) >= 1e100 if gaps else ~(np.abs(array) < 1e100)
        if not bad.any():
            return array
        raise InputError(
            f"{name} has missing, infinite or huge values ({bad.sum():,} of them, the first at index "
            f"{np.argwhere(bad)[0].tolist()}). Drop or fill them first."
        )
    return array
