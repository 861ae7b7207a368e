"""The binary formats other than FITS, each read by its library."""

import io
import zipfile
from typing import Any

import numpy as np
import pandas as pd

from pychem.catalog.formats.delimited import read_delimited
from pychem.catalog.formats.objects import from_astropy, from_frame, from_object
from pychem.catalog.formats.packing import check_size
from pychem.catalog.formats.sheet import Request, Sheet, choose_table
from pychem.core.errors import InputError


def read_parquet(content: bytes, request: Request) -> Sheet:
    read = pd.read_parquet if content.startswith(b"PAR1") else pd.read_feather
    # Nullable types keep long integers exact where some are missing.
    return from_frame(read(io.BytesIO(content), dtype_backend="numpy_nullable"))


def read_numpy(content: bytes, request: Request) -> Sheet:
    array = np.load(io.BytesIO(content), allow_pickle=False)
    if not array.dtype.names:
        raise InputError("its array has no column names. Save a structured array.")
    return from_object(array)


def read_votable(content: bytes, request: Request) -> Sheet:
    from astropy.io import votable

    tables = dict(enumerate(votable.parse(io.BytesIO(content)).iter_tables(), 1))
    number, notes = choose_table(
        {k: each.name or "" for k, each in tables.items() if len(each.array)}, request.extension
    )
    sheet = from_astropy(tables[number].to_table(use_names_over_ids=True))
    sheet.notes += notes
    return sheet


def read_hdf5(content: bytes, request: Request) -> Sheet:
    """A dataset with named fields, or a group whose datasets are the columns."""
    import h5py
    from astropy.table import Table

    def columns(group: Any) -> dict[str, Any]:
        found = {name: each for name, each in group.items() if getattr(each, "ndim", 0) == 1 and not each.dtype.names}
        return found if len(found) > 1 and len({len(each) for each in found.values()}) == 1 else {}

    with h5py.File(io.BytesIO(content)) as file:
        parts = [file]
        file.visititems(lambda name, part: parts.append(part))
        if any("pandas_type" in part.attrs for part in parts):
            raise InputError("it is in pandas' own HDF5 layout, which pychem does not read. Save it with to_parquet.")
        tables = [each for each in parts if (columns(each) if isinstance(each, h5py.Group) else _is_table(each))]
        number, notes = choose_table({k: each.name.strip("/") for k, each in enumerate(tables, 1)}, request.extension)
        if isinstance(part := tables[number - 1], h5py.Group):
            check_size(sum(each.nbytes for each in columns(part).values()))
            sheet = from_object(Table({name: each[:] for name, each in columns(part).items()}))
            sheet.units = {name: str(each.attrs.get("unit", "")) for name, each in columns(part).items()}
        else:
            check_size(part.nbytes)
            sheet = from_astropy(Table.read(file, path=part.name, format="hdf5"))
    sheet.notes += notes
    return sheet


def _is_table(dataset: Any) -> bool:
    return bool(dataset.dtype.names) and dataset.ndim == 1 and len(dataset) > 0


def read_zip(content: bytes, request: Request) -> Sheet:
    """An Excel workbook, or numpy's archive of columns."""
    members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    check_size(sum(each.file_size for each in members))
    if all(each.filename.endswith(".npy") for each in members):
        arrays = dict(np.load(io.BytesIO(content), allow_pickle=False))
        return from_object(next(iter(arrays.values())) if len(arrays) == 1 else arrays)
    if not any(each.filename.startswith("xl/") for each in members):
        if any(each.filename == "content.xml" for each in members):
            raise InputError("it is an OpenDocument file, which pychem does not read. Save it as .xlsx or CSV.")
        raise InputError("it is a zip archive. Unpack it, and give the table inside.")
    book = pd.read_excel(io.BytesIO(content), sheet_name=None, header=None, dtype=object, keep_default_na=False)
    names = {k: name for k, name in enumerate(book, 1) if len(book[name]) > 1 and book[name].shape[1] > 1}
    number, notes = choose_table(names, request.extension)
    # As text, a worksheet's title and unit rows are found as in any other table.
    cells = book[names[number]].replace(r"\s+", " ", regex=True)
    text = cells.to_csv(sep="\t", header=False, index=False, lineterminator="\n")
    sheet = read_delimited(text, request, "\t")
    sheet.notes += notes
    return sheet
