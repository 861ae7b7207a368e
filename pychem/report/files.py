"""Tables as files, and writing files so that a failure leaves the earlier ones whole."""

import io
import os
import re
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from pychem.core.errors import InputError

FigureFormat = Literal["pdf", "svg", "png"]
TableFormat = Literal["csv", "fits", "ecsv"]
Paths = Iterable[str | os.PathLike[str] | None]

MANY_CELLS = 200_000
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+$)")


def table_bytes(table: pd.DataFrame, format: TableFormat) -> bytes:
    if format == "csv":
        return csv_bytes(table)
    from astropy.io.fits.verify import VerifyWarning
    from astropy.table import Table

    plain = table.rename(columns=str).infer_objects()
    texts = plain.select_dtypes(exclude=["number", "bool"]).columns
    converted = Table.from_pandas(plain.assign(**dict.fromkeys(texts, 0)))
    for name in texts:
        cells = plain[name].astype("string").fillna("").to_numpy(str)
        converted[name] = np.char.encode(cells, "utf-8") if format == "fits" else cells
    if format == "ecsv":
        if plain.iloc[:, 0].astype(str).str.lstrip().str.startswith("#").any():
            # astropy would take the row of a star named #7 for a comment, so a column of numbers leads.
            converted = converted[sorted(converted.colnames, key=texts.__contains__)]
        converted.write(text := io.StringIO(), format="ascii.ecsv")
        return text.getvalue().encode()
    # A FITS header holds only ASCII.
    converted.rename_columns(converted.colnames, [name.encode("ascii", "backslashreplace").decode() for name in plain])
    with warnings.catch_warnings(action="ignore", category=VerifyWarning):  # It advises against names like [Fe/H].
        converted.write(binary := io.BytesIO(), format="fits")
    return binary.getvalue()


def csv_bytes(table: pd.DataFrame) -> bytes:
    """CSV in which text that a spreadsheet would run as a formula has a leading apostrophe."""
    safe = table.rename(columns=_inert)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = pd.Series(map(_inert, safe[name].tolist()), safe.index, object)
    if safe.size < MANY_CELLS:
        return safe.to_csv(index=False, lineterminator="\n").encode()
    import pyarrow.csv

    # Arrow is ten times faster. It quotes all text and writes 1.0 as 1, which suits programs better than people.
    texts = dict.fromkeys(safe.select_dtypes(exclude="number"), "string")
    columns = pyarrow.Table.from_pandas(safe.astype(texts), preserve_index=False)
    rows = io.BytesIO()
    rows.write(csv_bytes(table.head(0)))
    pyarrow.csv.write_csv(columns, rows, pyarrow.csv.WriteOptions(include_header=False))
    return rows.getvalue()


def _inert(cell: Any) -> Any:
    return "'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell


def spare_inputs(inputs: Paths, outputs: Paths) -> None:
    """Refuse to write over a file that is being read, under whatever name or link. A folder stands for its files."""
    sources = [Path(each) for each in inputs if each and os.path.exists(each)]  # noqa: PTH110 (a URL is no error)
    sources += [file for folder in sources if folder.is_dir() for file in folder.iterdir() if file.is_file()]
    for output in map(Path, filter(None, outputs)):
        if output.is_file() and any(output.samefile(source) for source in sources):
            raise InputError(
                f"{output} is an input, and the results would overwrite it. Nothing was changed; write them elsewhere."
            )


def replace_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Write them all aside first, then move each into place, in order."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".pychem-", dir=folder) as aside:
        for name, data in contents.items():
            Path(aside, name).write_bytes(data)
        for name in contents:
            Path(aside, name).replace(folder / name)


def replace_file(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():  # A pipe or a device, such as /dev/stdout, must stay one.
        path.write_bytes(data)
    else:
        path = path.resolve()
        replace_files(path.parent, {path.name: data})
