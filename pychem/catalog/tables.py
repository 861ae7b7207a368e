"""Any kind of table as a DataFrame, with its columns' units in ``attrs["units"]``."""

import io
import os
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pychem.catalog.delimited import read_delimited, unique_names
from pychem.core.errors import InputError
from pychem.core.memory import require_memory


def read_table(source: Any, *, text: str | None = None, unnamed: Mapping[int, str] | None = None) -> pd.DataFrame:
    """From a path, a URL, a DataFrame or an astropy Table. A file's kind is told from its content.

    ``text`` names a column to keep as text even if it looks numeric, as identifiers are. ``unnamed`` gives
    the names, separated by blanks, for a text file without a header, by its number of columns.
    """
    with warnings.catch_warnings():
        # astropy remarks at length on the units and keywords of published files.
        warnings.simplefilter("ignore")
        if isinstance(source, pd.DataFrame):
            table = source.reset_index(drop=source.index.name is None and source.index.dtype.kind in "iu")
            table.columns = unique_names(table.columns)
        elif isinstance(source, Mapping):
            table = pd.DataFrame(source)
        elif isinstance(source, str | os.PathLike):
            table = _read_file(os.fspath(source), text, unnamed or {})
        elif hasattr(source, "colnames"):
            table = _from_astropy(source)
        else:
            raise InputError(
                f"A table is a path, a URL, a DataFrame or an astropy Table, not a {type(source).__name__}."
            )
    if not len(table):
        raise InputError(f"{source_name(source)} has no rows.")
    return table


def source_name(source: Any) -> str:
    return Path(source).name if isinstance(source, str | os.PathLike) else "The table"


def _read_file(name: str, text: str | None, unnamed: Mapping[int, str]) -> pd.DataFrame:
    from astropy.utils.data import get_readable_fileobj

    if Path(name).is_file():
        require_memory(3 * Path(name).stat().st_size, f"Reading {name}", "Save a copy with only the columns you need.")
    try:
        with get_readable_fileobj(name, encoding="binary", cache=False, show_progress=False) as file:
            opening = file.read(4096)
            file.seek(0)
            if opening.startswith(b"SIMPLE  ="):
                return _by_astropy(file, "fits", unit_parse_strict="silent", character_as_bytes=False)
            if opening.startswith(b"PAR1"):
                return read_table(pd.read_parquet(io.BytesIO(file.read())))
            if b"<VOTABLE" in opening:
                return _by_astropy(io.BytesIO(file.read()), "votable", use_names_over_ids=True)
            content = file.read().decode("utf-8-sig")
        lines = re.split(r"\r\n|\n|\r", content) if "\r" in content else content.split("\n")
        if content.startswith("# %ECSV"):
            return _by_astropy(lines, "ascii.ecsv")
        if re.search("^Byte-by-byte Description", content[:100_000], re.MULTILINE | re.IGNORECASE):
            return _by_astropy([line for line in lines if line.strip()], "ascii.mrt")
        return read_delimited(lines, text, unnamed)
    except UnicodeDecodeError:
        cause = 'it is not FITS, Parquet or UTF-8 text. From a spreadsheet, save it as "CSV UTF-8".'
    except MemoryError:
        raise
    except Exception as error:  # Each parser has its own ways to fail on a damaged file.
        cause = str(getattr(error, "strerror", None) or error)
        if not isinstance(error, InputError | OSError):
            cause = f"it is damaged, cut short or holds no table ({cause})."
    raise InputError(f"Cannot read {name}: {cause}")


def _by_astropy(source: Any, kind: str, **options: Any) -> pd.DataFrame:
    from astropy.table import Table

    return _from_astropy(Table.read(source, format=kind, **options))


def _from_astropy(table: Any) -> pd.DataFrame:
    from astropy.table import Table

    plain = Table(table, copy=False)
    flat = [name for name in plain.colnames if getattr(plain[name], "ndim", 0) == 1]
    frame = plain[flat].to_pandas()
    for name in flat:
        if getattr(plain[name], "dtype", np.dtype(float)).kind == "S":
            frame[name] = frame[name].str.decode("utf-8")
    frame.attrs["units"] = {name: str(plain[name].unit) for name in flat if getattr(plain[name], "unit", None)}
    return frame
