"""Tables as the bytes of files."""

import io
import re
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

TableFormat = Literal["csv", "fits", "ecsv"]

MANY_CELLS = 200_000
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+$)")


def table_bytes(table: "pd.DataFrame", format: TableFormat) -> bytes:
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


def csv_bytes(table: "pd.DataFrame") -> bytes:
    """CSV in which text that a spreadsheet would run as a formula has a leading apostrophe."""
    import pandas as pd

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


def numbers_csv(columns: Mapping[str, np.ndarray]) -> bytes:
    """The same for pychem's own columns of numbers, without the wait for pandas to load."""
    cells = (np.where(np.isnan(each), "", each.astype(str)).tolist() for each in columns.values())
    return "".join(",".join(row) + "\n" for row in [columns, *zip(*cells, strict=True)]).encode()


def _inert(cell: Any) -> Any:
    return "'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell
