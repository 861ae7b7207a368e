"""Any source of a table: a path, a URL or an object."""

import os
import re
import shutil
import tempfile
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pychem.catalog.formats.files import read_file
from pychem.catalog.formats.objects import from_object
from pychem.catalog.formats.sheet import Request, Sheet
from pychem.core.errors import InputError

if TYPE_CHECKING:
    from astropy.table import Table

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | Table | np.ndarray | Mapping[str, ArrayLike]"


def read_table(
    source: Source,
    *,
    text: str | None = None,
    unnamed: Mapping[int, str] | None = None,
    extension: int | str | None = None,
) -> pd.DataFrame:
    """Read any table as it stands, without working out what its columns mean.

    Parameters
    ----------
    source : path, URL, DataFrame, astropy Table, structured array or dict of columns
        A file's format is told from its content.
    text : str, optional
        A column to keep as text even if it looks numeric, as identifiers are.
    unnamed : dict of int to str, optional
        For a text file without a header: by its number of columns, their names, separated by blanks.
    extension : int or str, optional
        Which of several tables in the file, by number or name. By default, the first that has rows.

    Returns
    -------
    pandas.DataFrame
        The columns that hold one value a row. ``attrs["units"]`` has the units that the file states.

    Examples
    --------
    >>> from astropy.table import Table
    >>> read_table(Table({"dist": [1.5, 2.0]}, units={"dist": "kpc"})).attrs["units"]
    {'dist': 'kpc'}
    """
    sheet = read_sheet(source, Request(extension, frozenset([text.lower()] if text else []), unnamed or {}))
    stated = {"units": sheet.units, "descriptions": sheet.descriptions}
    sheet.table.attrs = {key: {name: each for name, each in stated[key].items() if each} for key in stated}
    sheet.table.attrs["source"] = source_name(source)
    return sheet.table


def source_name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return Path(source).name
    return getattr(source, "attrs", {}).get("source", "The table")


def read_sheet(source: Source, request: Request) -> Sheet:
    with warnings.catch_warnings():
        # astropy remarks at length on the units and keywords of published files.
        warnings.simplefilter("ignore")
        sheet = (
            _read_named(os.fspath(source), request) if isinstance(source, str | os.PathLike) else from_object(source)
        )
    if not len(sheet.table):
        raise InputError(f"{source_name(source)} has no rows.")
    return sheet


def _read_named(name: str, request: Request) -> Sheet:
    try:
        path, is_url = Path(name).expanduser(), re.match(r"(https?|ftps?|file)://", name)
        if not is_url and path.is_file():
            return read_file(path, request)
        from urllib.request import urlopen

        # A download or a pipe can be read only once, and the readers go back and forth.
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "table")
            with urlopen(name, timeout=60) if is_url else path.open("rb") as given, copy.open("wb") as kept:
                shutil.copyfileobj(given, kept)
            return read_file(copy, replace(request, needed=None))
    except MemoryError:
        raise
    except Exception as error:  # Each parser has its own ways to fail on a damaged file.
        cause = str(getattr(error, "strerror", None) or error)
        if not isinstance(error, InputError | OSError):
            cause = f"it is damaged, cut short or holds no table ({cause[:200]})."
    raise InputError(f"Cannot read {name}: {cause}")
