"""Galactocentric radius and height in kpc: as given, or from sky position and distance."""

import re

import pandas as pd

from pychem.catalog import cells

#: The Sun of "Tracing the assembly of the Milky Way's disk through abundance clustering", in kpc.
SUN_R, SUN_Z = 8.0, 0.025

_UNIT = r"([_ ]?[(\[]?(k?pc|deg)[)\]]?)?"
_GALACTOCENTRIC = "(rc_)?gal[_ ]?{0}|{0}[_ ]?(g|gc|gal|rzphi)"
RA, DEC = r"(f_|_)?ra(_?j2000|_icrs|deg)?", r"(f_|_)?dec?l?(_?j2000|_icrs|deg)?"
_DISTANCE = r"(f_|rc_?|weighted_)?dist(ance|m|_bstep|50)?|(gaia\w*_)?r_(est|med|med_geo|med_photogeo)|d_?k?pc"


def find_numeric(table: pd.DataFrame, pattern: str) -> str | None:
    """Of the numeric columns whose names fit, the fullest."""
    fitting = [name for name in table if re.fullmatch(f"(?:{pattern}){_UNIT}", name, re.IGNORECASE)]
    return max(
        (name for name in fitting if cells.is_numeric(table[name])), key=lambda name: table[name].count(), default=None
    )
