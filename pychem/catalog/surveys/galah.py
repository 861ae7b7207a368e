"""GALAH, from the survey's table schemas and its advice on flags."""

from dataclasses import replace

from pychem.catalog import cells
from pychem.catalog.surveys.survey import ANY_BIT, Rule, Survey, has_bits

_FLAGGED = Rule("being flagged as bad by the survey", "flag_sp", has_bits(ANY_BIT))
_APOGEE = r"aspcapflag|[a-z]{1,2}_fe_flag|[a-z]{1,2}_h_flags"


def _noisy(column: str) -> Rule:
    return Rule("a signal-to-noise ratio of 30 or less", column, lambda snr: cells.numbers(snr) <= 30)


DR3 = Survey(
    "galah3",
    "GALAH DR3",
    signs=(r"sobject_id|galah|flag_sp|snr_c3_iraf|flag_[a-z]{1,2}2?_fe",),
    unlike=_APOGEE,
    ids=("sobject_id",),
    star_ids=("star_id", "tmass_id"),
    columns={
        "age_bstep": "age:Gyr",
        "distance_bstep": "distance:kpc",
        "R_Rzphi": "R:kpc",
        "z_Rzphi": "z:kpc",
        "snr_c3_iraf": "snr",
    },
    second_best=(Rule("", "flag_repeat", has_bits(ANY_BIT)),),
    advised_against=(_FLAGGED, _noisy("snr_c3_iraf")),
    bad_bits=~1,
    limit_bits=1,
    gives_limits=True,
    solar="grevesse2007",
)

DR4 = replace(
    DR3,
    key="galah4",
    name="GALAH DR4",
    # DR3 writes Mg_fe, and DR4 mg_fe.
    signs=(*DR3.signs, r"snr_px_ccd\d|best_spec4star|(?-i:(flag_)?[a-z]{1,2}_fe)"),
    unlike=rf"{_APOGEE}|snr_c\d_iraf|star_id|\w+_(dr2|bstep)|flag_repeat|\w*(ti|sc|cr)2_fe",
    # The survey says that its flag on [Fe/H] is faulty.
    columns={"flag_fe_h": "ignore", "age": "age:Gyr", "r_med": "distance:pc", "snr_px_ccd3": "snr"},
    second_best=(Rule("", "best_spec4star", lambda best: cells.bits(best) == 0),),
    advised_against=(_FLAGGED, _noisy("snr_px_ccd3")),
)
