"""The Sun's composition on each named scale."""

import csv
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType

from pychem.core.errors import InputError

DEFAULT_SCALE = "asplund2009"
CITATIONS: Mapping[str, str] = MappingProxyType(
    {
        "asplund2009": "Asplund et al. (2009)",
        "asplund2021": "Asplund et al. (2021)",
        "grevesse2007": "Grevesse et al. (2007)",
        "lodders2003": "Lodders (2003)",
    }
)


def scale_name(name: str) -> str:
    """The standard spelling, so that "Asplund 2009" is asplund2009."""
    if (key := re.sub(r"[\W_]|et al", "", str(name).lower())) not in CITATIONS:
        raise InputError(f"There is no solar scale {name!r}. There are: {', '.join(CITATIONS)}.")
    return key


@cache
def solar_scale(name: str = DEFAULT_SCALE) -> Mapping[str, float]:
    """The Sun's absolute abundance of each element, from hydrogen to uranium.

    The first three scales are photospheric, with the meteoritic value for an element not measured there. Lodders'
    recommended values draw on both, so her lithium is the meteoritic one.

    Parameters
    ----------
    name : str
        "asplund2009", "asplund2021", "grevesse2007" or "lodders2003".

    Returns
    -------
    mapping of str to float
        log epsilon by chemical symbol: log10 of the number of atoms for every 1e12 of hydrogen.

    References
    ----------
    Asplund, Grevesse, Sauval & Scott (2009), ARA&A 47, 481. Asplund, Amarsi & Grevesse (2021), A&A 653, A141.
    Grevesse, Asplund & Sauval (2007), Space Sci. Rev. 130, 105. Lodders (2003), ApJ 591, 1220.

    Examples
    --------
    >>> solar_scale("asplund2009")["Fe"]
    7.5
    """
    column = scale_name(name)
    rows = csv.DictReader(Path(__file__).with_name("solar.csv").read_text().splitlines())
    return MappingProxyType({row["element"]: float(row[column]) for row in rows})
