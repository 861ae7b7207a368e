"""One short description for each survey. To add a survey, describe it and list it here."""

import re

from pychem.catalog.surveys import gaia, galah, jinabase, sdss
from pychem.catalog.surveys.survey import Rule, Survey
from pychem.core.errors import InputError

UNKNOWN = Survey("none", "")
#: The first that fits is taken, so those whose columns others borrow in cross-matches come last.
SURVEYS = (
    sdss.SDSS_V,
    sdss.ASTRONN,
    gaia.GAIA_ESO,
    jinabase.JINABASE,
    galah.DR4,
    galah.DR3,
    sdss.APOGEE,
    gaia.GSP_SPEC,
    UNKNOWN,
)


def identify(names: list[str], key: str | None = None) -> Survey:
    """The survey that a table with these columns comes from, unless ``key`` names it."""
    if key is None:
        return next(survey for survey in SURVEYS if survey.fits(names))
    for survey in SURVEYS:
        if survey.key == re.sub(r"[\W_]|dr", "", key.lower()):
            return survey
    raise InputError(f"There is no survey {key!r}. There are: {', '.join(sorted(each.key for each in SURVEYS))}.")


__all__ = ["SURVEYS", "UNKNOWN", "Rule", "Survey", "identify"]
