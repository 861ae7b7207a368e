"""What results are checked against: temperature, gravity, signal-to-noise ratio, and where each star came from."""

import re

import numpy as np

from pychem.catalog.identifiers import as_text
from pychem.catalog.meaning.columns import Columns

_METHOD = "_?(gspspec|spec|sp|n?lte|adopted|phot)"
#: Spellings, the best first, and the range outside which a value is a sentinel.
NUMBERS = {
    "Teff": ((r"t[_ ]*\(?eff\)?", rf"f_teff|t_?eff{_METHOD}", "temperature"), 1000, 99_000),
    "logg": ((r"log[_ ]?\(?g[)_]?", rf"f_logg|log_?g{_METHOD}"), -2, 8.9),
    "snr": ((r"snr|s[/_.]?n|s/nr", r"snrev|snr_?(med|median|avg|mean|[gv])"), 0, 99_000),
}
GROUPS = {
    "source": r"source|ref|refs|reference|bibcode|paper|study|survey_name",
    "origin": r"origin|(galaxy|cluster)([_ ]?name)?|gal|dsph|dwarf|system|cl|gc|ngc|stream",
}


def read_parameters(columns: Columns) -> dict[str, np.ndarray]:
    found = {}
    for quantity, (spellings, low, high) in NUMBERS.items():
        name = columns.find(quantity, *spellings)
        if name and name not in columns.used and (values := columns.numbers_or_nothing(name)) is not None:
            found[quantity] = np.where((values >= low) & (values <= high), values, np.nan)
            if np.isnan(found[quantity]).all() and not np.isnan(values).all():
                columns.leave_out(name, f"its values are not those of {quantity}")
            else:
                columns.used.add(name)
    for quantity in GROUPS:
        names = [name for name in grouping_columns(columns, quantity) if name not in columns.used]
        few = (
            name
            for name in names
            if name in columns.declared or columns.column(name).nunique() <= len(columns.table) / 2
        )
        if name := next(few, None):
            found[quantity] = as_text(columns.column(name))
    return found


def grouping_columns(columns: Columns, quantity: str) -> list[str]:
    named = [name for name in columns.undeclared if re.fullmatch(GROUPS[quantity], name, re.IGNORECASE)]
    return [*columns.declared_as(quantity), *(name for name in named if columns.column(name).dtype.kind != "f")]
