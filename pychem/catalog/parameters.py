"""What results are checked against: temperature, gravity, signal-to-noise ratio, and where each star came from."""

import re

import numpy as np
import pandas as pd

from pychem.catalog import cells
from pychem.catalog.identifiers import as_text

#: Spellings, the best first, and the range outside which a value is a sentinel.
_NUMBERS = {
    "Teff": ((r"t_?eff", r"(f_)?t_?eff(_gspspec|_?spec|_?phot)?", "temperature"), 1000, 99_000),
    "logg": ((r"log[_ ]?\(?g\)?", r"(f_)?log_?g(_gspspec|_?spec|_?phot)?"), -2, 8.9),
    "snr": ((r"snr|s[/_.]?n", r"snr_c3_iraf|snr_px_ccd3", r"snrev|snr_?(med|median|avg|mean|[gv])"), 0, 99_000),
}
_GROUPS = {
    "source": r"source|ref|refs|reference|bibcode|paper|study|survey_name|r_\[fe/h\]",
    "origin": r"origin|galaxy|gal|dsph|dwarf|system|cluster|stream",
}


def read_parameters(table: pd.DataFrame) -> dict[str, np.ndarray]:
    found = {}
    for quantity, (spellings, low, high) in _NUMBERS.items():
        fitting = (name for each in spellings for name in table if re.fullmatch(each, name, re.IGNORECASE))
        if name := next((name for name in fitting if cells.is_numeric(table[name])), None):
            values = cells.numbers(table[name])
            found[quantity] = np.where((values >= low) & (values <= high), values, np.nan)
    for quantity, spelling in _GROUPS.items():
        for name in table:
            if re.fullmatch(spelling, name, re.IGNORECASE) and table[name].nunique() <= len(table) / 2:
                found.setdefault(quantity, as_text(table[name]))
    return found
