"""APOGEE and its successors, from the pipelines' own definitions of their flags."""

from pychem.catalog.surveys.survey import Rule, Survey, has_bits

BAD_STAR = "being flagged as bad by the survey"

APOGEE = Survey(
    "apogee",
    "APOGEE (DR14 to DR17)",
    signs=("apogee(_id)?|aspcapflags?|extratarg|apstar_id|tiii_fe",),
    ids=("APOGEE_ID", "APOGEE"),
    star_ids=("APOGEE_ID", "APOGEE"),
    columns={"RC_DIST": "distance:kpc", "RC_GALR": "R:kpc", "RC_GALZ": "z:kpc"},
    not_stars=(Rule("being a telluric standard", "EXTRATARG", has_bits(1 << 2)),),
    second_best=(Rule("", "EXTRATARG", has_bits(1 << 4)),),
    advised_against=(
        Rule(BAD_STAR, "ASPCAPFLAG", has_bits(1 << 23)),
        Rule(BAD_STAR, "ASPCAPFLAGS", lambda flags: flags.astype(str).str.contains("STAR_BAD").to_numpy(bool)),
    ),
    # The pipeline's "bad" level. The other bits are warnings, or say which error was quoted.
    bad_bits=0b0100_1101,
    one_error=True,
    solar="grevesse2007",
)

ASTRONN = Survey(
    "astronn",
    "APOGEE astroNN",
    signs=("age_(lowess|linear)_correct|age_(total|model)_error|astronn_.*|weighted_dist",),
    ids=APOGEE.ids,
    star_ids=APOGEE.star_ids,
    columns={
        "age_lowess_correct": "age:Gyr",
        "age_total_error": "e_age",
        "galr": "R:kpc",
        "galz": "z:kpc",
        "weighted_dist": "distance:pc",
        "dist": "distance:pc",
        "ra_apogee": "ra:deg",
        "dec_apogee": "dec:deg",
    },
    not_stars=APOGEE.not_stars,
    second_best=APOGEE.second_best,
    advised_against=APOGEE.advised_against,
    solar=APOGEE.solar,
)

SDSS_V = Survey(
    "sdss5",
    "SDSS-V DR19 (ASPCAP)",
    signs=(r"sdss_id|sdss4_apogee_id|[a-z]{1,2}_h_flags", "(?!fe_)[a-z]{1,2}_h|fe_h_flags|flag_bad"),
    ids=("sdss_id",),
    star_ids=("sdss_id",),
    columns={"raw_*": "ignore", "initial_*": "ignore", "coarse_*": "ignore"},
    advised_against=(Rule(BAD_STAR, "flag_bad", has_bits(1)),),
    # Censored (5 to 7), at the grid's edge (8), or unreliable at this temperature or metallicity (10 and 11).
    bad_bits=0b1101_1110_0000,
    limit_bits=0b1_1111,
    solar=APOGEE.solar,
)
