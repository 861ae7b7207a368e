"""Gaia's own spectra and the Gaia-ESO survey, from their archives' data models."""

import numpy as np
import pandas as pd

from pychem.catalog.surveys.survey import Rule, Survey


def _poor_parameters(flags: pd.Series) -> np.ndarray:
    """The first 13 of the 41 digits concern the stellar parameters, and are all zero in the best sample."""
    if flags.dtype.kind in "iuf":
        return (flags.astype(float) >= 1e28).to_numpy(bool)
    return flags.astype("string").str.strip().str.zfill(41).str[:13].ne("0" * 13).to_numpy(bool, na_value=False)


GSP_SPEC = Survey(
    "gspspec",
    "Gaia DR3 GSP-Spec",
    signs=("(mh|fem|[a-z]+fe)_gspspec",),
    ids=("source_id",),
    columns={"teff_gspspec": "Teff", "logg_gspspec": "logg", "age_flame": "age:Gyr", "distance_gspphot": "distance:pc"},
    advised_against=(Rule("being outside the survey's best sample", "flags_gspspec", _poor_parameters),),
    version="gspspec",
    solar="grevesse2007",
)

GAIA_ESO = Survey(
    "gaiaeso",
    "Gaia-ESO",
    signs=(r"cname|ges_(fld|type)|upper_(combined_)?[a-z]{1,2}\d", r"(li|o|na|mg|al|si|ca|ti|fe|ni|y|ba|eu)[12]"),
    ids=("CNAME",),
    star_ids=("CNAME",),
    columns={
        "DECLINATION": "dec:deg",
        "C_C2": "A(C (C2))",
        "E_C_C2": "e_A(C (C2))",
        "N_CN": "A(N (CN))",
        "E_N_CN": "e_A(N (CN))",
    },
    bare="absolute",
    solar="grevesse2007",
)
