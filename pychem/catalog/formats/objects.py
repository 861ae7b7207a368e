"""Tables that are already in memory."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pychem.catalog.formats.sheet import Sheet, unique_names
from pychem.core.errors import InputError

if TYPE_CHECKING:
    from astropy.table import Table


def from_object(source: Any) -> Sheet:
    if isinstance(source, pd.DataFrame):
        return from_frame(source)
    if isinstance(source, Mapping) and not any(hasattr(each, "unit") for each in source.values()):
        try:
            return from_frame(pd.DataFrame({name: _native(each) for name, each in source.items()}))
        except ValueError as error:
            raise InputError(f"These columns do not make a table: {error}.") from None
    is_structured = isinstance(source, np.ndarray) and source.dtype.names
    if hasattr(source, "colnames") or isinstance(source, Mapping) or is_structured:
        from astropy.table import Table

        return from_astropy(Table(source, copy=False))
    raise InputError(
        "A table is a path, a URL, a DataFrame, an astropy Table, a structured array or a dict of columns, "
        f"not a {type(source).__name__}."
    )


def from_frame(frame: pd.DataFrame) -> Sheet:
    # An index with a name, or of text, is a column.
    named = any(frame.index.names) or frame.index.dtype.kind not in "iu"
    columns = [frame.index.get_level_values(k).rename(name or "index") for k, name in enumerate(frame.index.names)]
    plain = frame.copy(deep=False)
    plain.attrs = {}
    columns = [each for each in columns if named and each.name not in frame] + [each for _, each in plain.items()]
    names = unique_names(each.name for each in columns)
    table = pd.DataFrame({name: as_column(each.values) for name, each in zip(names, columns, strict=True)})
    return Sheet(table, dict(frame.attrs.get("units", {})), dict(frame.attrs.get("descriptions", {})))


def from_astropy(table: "Table") -> Sheet:
    sheet, columns = Sheet(pd.DataFrame()), dict[str, Any]()
    for name, column in zip(unique_names(table.colnames), table.itercols(), strict=True):
        if hasattr(column, "icrs"):
            columns |= {"ra": column.icrs.ra.deg, "dec": column.icrs.dec.deg}
            sheet.units |= {"ra": "deg", "dec": "deg"}
        elif isinstance(column, np.ndarray) and column.ndim == 1:
            columns[name] = as_column(np.asarray(column), np.asarray(getattr(column, "mask", False)))
            sheet.units[name] = str(getattr(column, "unit", None) or "")
            sheet.descriptions[name] = column.info.description or ""  # type: ignore[attr-defined]
    sheet.table = pd.DataFrame(columns)
    return sheet


def as_column(values: Any, missing: np.ndarray | None = None) -> Any:
    """An array as pandas can use it: in this machine's byte order, with text for bytes, and with integers exact."""
    values = _native(values)
    if values.dtype.kind == "S":
        values = np.array([each.decode(errors="replace").strip() for each in values.tolist()], object)
    elif values.dtype == object and len(values) and isinstance(values[0], bytes):
        values = pd.Series(values).str.decode("utf-8", "replace").values
    if missing is None or not missing.any():
        return values
    if values.dtype.kind in "iub":
        return (pd.arrays.BooleanArray if values.dtype.kind == "b" else pd.arrays.IntegerArray)(values, missing)
    return pd.Series(values).mask(missing).values


def _native(values: Any) -> Any:
    is_foreign = isinstance(values, np.ndarray) and not values.dtype.isnative
    return values.astype(values.dtype.newbyteorder("=")) if is_foreign else values
