"""FITS tables. astropy reads the headers; the rows pass through in blocks, so that only the wanted columns are kept.

astropy's own columns would bring the whole file into memory, since each has a value on every page of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from astropy.io import fits

from pychem.catalog.formats.objects import as_column
from pychem.catalog.formats.packing import unpacked
from pychem.catalog.formats.sheet import Request, Sheet, Unread, choose_table, unique_names
from pychem.core.errors import InputError
from pychem.core.memory import require_memory

#: A table of fewer bytes is read whole.
LARGE = 50e6
#: Small enough to stay in the processor's cache while each column is picked from it.
_BLOCK = 1 << 21


class _Field(NamedTuple):
    dtype: np.dtype
    offset: int
    #: FITS's letter for the type.
    code: str
    null: int | str | None
    scale: float
    zero: float


@dataclass(frozen=True)
class _Layout:
    path: Path
    modified: int
    start: int
    n_rows: int
    width: int
    fields: dict[str, _Field]

    def load(self, names: Sequence[str]) -> pd.DataFrame:
        if not self.path.is_file() or self.path.stat().st_mtime_ns != self.modified:
            raise InputError(f"{self.path} has changed since it was read, so {names[0]} cannot be fetched from it.")
        fields = [self.fields[name] for name in names]
        size = 3 * self.n_rows * sum(max(8, each.dtype.itemsize) for each in fields)
        require_memory(size, f"Reading {self.path.name}", "Save a copy with only the rows you need.")
        columns = [np.empty(self.n_rows, each.dtype.newbyteorder("=")) for each in fields]
        step = max(1, _BLOCK // self.width)
        with unpacked(self.path) as file:
            file.seek(self.start)
            for first in range(0, self.n_rows, step):
                count = min(step, self.n_rows - first)
                if len(block := file.read(count * self.width)) < count * self.width:
                    raise InputError(f"it is cut short, after about {first:,} of its {self.n_rows:,} rows.")
                for column, each in zip(columns, fields, strict=True):
                    column[first : first + count] = np.ndarray(count, each.dtype, block, each.offset, (self.width,))
        return pd.DataFrame(dict(zip(names, map(_decode, columns, fields), strict=True)), copy=False)


def read_fits(path: Path, request: Request) -> Sheet:
    with fits.open(path) as parts:
        tables = {
            number: part.name
            for number, part in enumerate(parts)
            if isinstance(part, fits.BinTableHDU | fits.TableHDU) and part.header.get("NAXIS2")
        }
        number, notes = choose_table(tables, request.extension)
        part, fields, units, descriptions = parts[number], {}, {}, {}
        layout = part.columns.dtype
        for k, (name, column) in enumerate(zip(unique_names(part.columns.names), part.columns, strict=True)):
            dtype, offset = layout.fields[layout.names[k]][:2]
            if not dtype.shape and dtype.itemsize:
                scaling = (column.null, column.bscale or 1, column.bzero or 0)
                fields[name] = _Field(dtype.newbyteorder(">"), offset, column.format.format, *scaling)
                units[name] = column.unit or ""
                descriptions[name] = str(part.header.get(f"TCOMM{k + 1}") or part.header.comments[f"TTYPE{k + 1}"])
        n_rows, width = part.header["NAXIS2"], part.header["NAXIS1"]
        table = _Layout(path.resolve(), path.stat().st_mtime_ns, part.fileinfo()["datLoc"], n_rows, width, fields)
    now = request.needed(list(fields)) if request.needed and n_rows * width > LARGE else list(fields)
    now = now or list(fields)[:1]
    later = tuple(name for name in fields if name not in now)
    unread = Unread(later, table.load, np.arange(n_rows)) if later else None
    return Sheet(table.load(now), units, descriptions, notes, unread)


def _decode(stored: np.ndarray, field: _Field) -> Any:
    if field.code == "A":
        return as_column(stored)
    if field.code == "L":
        return stored == ord("T")
    missing = stored == field.null if isinstance(field.null, int) and stored.dtype.kind in "iu" else None
    if stored.dtype.kind == "S":  # The numbers of an ASCII table, as VizieR serves them. A blank is not zero.
        text = np.strings.replace(np.strings.strip(stored), b"D", b"E")
        missing = np.isin(text, [b"", str(field.null).strip().encode()])
        stored = np.where(missing, b"0", text).astype(np.int64 if field.code == "I" else float)
    if field.zero == 2**63:
        stored = stored.view(np.uint64) + np.uint64(2**63)
    elif (field.scale, field.zero) != (1, 0):
        stored = stored.astype(np.int64 if stored.dtype.kind in "iu" else float) * field.scale + field.zero
    return as_column(stored, missing)
