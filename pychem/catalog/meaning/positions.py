"""Sky positions in degrees, and Galactocentric radius and height in kpc."""

import re

import numpy as np
import pandas as pd

from pychem.catalog import cells
from pychem.catalog.meaning.columns import Columns
from pychem.catalog.meaning.declared import UNITS

#: The Sun's radius and height in kpc, as in Ratcliffe et al. (2020).
SUN = (8.0, 0.025)

_EPOCH = r"([_ ]?\(?(j?2000(\.0)?|icrs|deg|e?dr\d|hms|dms|gaia)\)?)?"
_GALACTOCENTRIC = "(rc_)?gal[_ ]?{0}|{0}[_ ]?(g|gc|gal|rzphi|cyl)"
#: Bailer-Jones et al.'s distances, which are in parsecs wherever they are copied to.
_BAILER_JONES = r"(gaia\w*_)?r_?(est|med|med_geo|med_photogeo|geo|pgeo)(_e?dr\d)?"
SPELLINGS = {
    "ra": (rf"(f_|_)?ra{_EPOCH}|right[_ ]?ascension",),
    "dec": (rf"(f_|_)?de(c|cl|clination)?{_EPOCH}",),
    "glon": ("_?glon|gal_?l", "(?-i:l)"),
    "glat": ("_?glat|gal_?b", "(?-i:b)"),
    "R": (_GALACTOCENTRIC.format("r"), "r"),
    "z": (_GALACTOCENTRIC.format("z"), "z"),
    "distance": (r"(f_|rc_?|weighted_)?dist(ance|m|_bstep|50|_?sun)?|d_?(sun|hel|helio)|d(?=.*pc)", _BAILER_JONES),
    "sexagesimal": ("ra[hms]|de[-_dms]|de-sign",),
}


def read_positions(columns: Columns, sun: tuple[float, float]) -> dict[str, np.ndarray]:
    found, sky = _sky(columns)
    if given := _as_given(columns):
        return found | given
    name = columns.find("distance", *SPELLINGS["distance"])
    if not found or not name or not (length := _kpc(columns, name, "distance")):
        return found
    import astropy.units as u
    from astropy.coordinates import Galactocentric, SkyCoord

    centre = Galactocentric(galcen_distance=np.hypot(*sun) * u.kpc, z_sun=sun[1] * u.kpc)
    place = SkyCoord(found["ra"] * u.deg, found["dec"] * u.deg, length[0] * u.kpc).transform_to(centre)
    columns.notes.append(
        f"R and z were worked out from {sky} and {name} (read as {length[1]}), "
        f"with the Sun at R = {sun[0]:g} and z = {sun[1]:g} kpc."
    )
    return found | {"R": np.hypot(place.x, place.y).to_value("kpc"), "z": place.z.to_value("kpc")}


def _sky(columns: Columns) -> tuple[dict[str, np.ndarray], str]:
    """Right ascension and declination, and the columns that they came from."""
    pairs = sorted((("ra", "dec"), ("glon", "glat")), key=lambda pair: not columns.declared_as(*pair))
    for pair in pairs:
        names = [columns.find(each, *SPELLINGS[each]) for each in pair]
        names = [
            name or columns.find(each, *SPELLINGS[each], numeric=False) for name, each in zip(names, pair, strict=True)
        ]
        if names[0] and names[1] and (angles := _degrees(columns, names[0], names[1], pair[0] == "ra")):
            source = ", ".join(map(str, names))
        elif pair[0] == "ra" and (angles := _from_parts(columns)):
            source = "RAh, DEd"
        else:
            continue
        longitude, latitude = np.where(np.abs(angles[1]) <= 90, angles, np.nan)
        if pair[0] == "glon":
            from astropy.coordinates import SkyCoord

            turned = SkyCoord(longitude, latitude, unit="deg", frame="galactic").icrs
            longitude, latitude = turned.ra.deg, turned.dec.deg
        return {"ra": longitude, "dec": latitude}, source
    return {}, ""


def _degrees(columns: Columns, first: str, second: str, equatorial: bool) -> list[np.ndarray] | None:
    angles = []
    for name in (first, second):
        unit, text = columns.unit(name, "ra"), cells.filled(columns.column(name).head(100))
        if text.str.match(r"[-+−]?\d+\s*[:_ hd°]\s*\d").any():
            hours = equatorial and name == first and not (unit == "deg" and columns.declared.get(name))
            angles.append(_sexagesimal(columns.column(name)) * (15 if hours else 1))
        elif (re.match("mag|km|sol", columns.sheet.units.get(name, "")) and name not in columns.declared) or (
            values := columns.numbers_or_nothing(name)
        ) is None:
            return None
        else:
            angles.append(values * UNITS["ra"][unit or "deg"])
    unstated = not columns.unit(first, "ra") and not columns.unit(second, "ra")
    longitude, latitude = (each[~np.isnan(each)] for each in angles)
    if unstated and len(longitude):
        if longitude.max() < 6.284 and np.ptp(longitude) > 3 and (abs(latitude) < 1.571).all():
            columns.leave_out(first, f"it may be in radians or degrees; give the unit as in --column {first}=ra:rad")
            return None
        if equatorial and columns.column(first).dtype.kind == "f" and longitude.max() < 24 and np.ptp(longitude) > 12:
            columns.leave_out(first, f"it may be in hours or degrees; give the unit as in --column {first}=ra:h")
            return None
    return angles


def _sexagesimal(column: pd.Series) -> np.ndarray:
    parts = column.astype("string").str.extract(r"^\s*([-+−]?)\s*(\d+)[^\d.]+(\d+\.?\d*)(?:[^\d.]+(\d+\.?\d*))?\D*$")
    whole, minutes, seconds = (cells.numbers(parts[k]) for k in (1, 2, 3))
    return np.where(parts[0].isin(["-", "−"]), -1, 1) * (whole + minutes / 60 + np.nan_to_num(seconds) / 3600)


def _from_parts(columns: Columns) -> list[np.ndarray] | None:
    """CDS gives hours, minutes, seconds and the sign a column each."""
    names = [columns.find("", each) for each in ("rah", "ram", "ras", "ded", "dem", "des")]
    if not all(names):
        return None
    hours, degrees = np.reshape([columns.numbers(str(name)) for name in names], (2, 3, -1))
    sign = columns.find("", "de[-_]|de-sign", numeric=False)
    south = (_is_minus(columns.column(sign)) if sign else False) | np.signbit(degrees[0])
    weights = np.array([1, 1 / 60, 1 / 3600])
    return [15 * weights @ hours, np.where(south, -1, 1) * (weights @ np.abs(degrees))]


def _is_minus(column: pd.Series) -> np.ndarray:
    return column.astype("string").str.strip().isin(["-", "−"]).to_numpy(bool)


def _as_given(columns: Columns) -> dict[str, np.ndarray]:
    radius, height = (columns.find(each, *SPELLINGS[each]) for each in "Rz")
    if not radius or not height or (z := columns.numbers_or_nothing(height)) is None:
        return {}
    if columns.declared_as("distance") and columns.declared[columns.declared_as("distance")[0]].by_user:
        return {}
    # Plain R and z may be magnitudes, a stellar radius or a metallicity.
    unsure = [name for name in (radius, height) if len(name) == 1 and name not in columns.declared]
    is_height = ((z < 0).any() and (z > 0).any()) or (height == "z" and cells.typical(np.abs(z)) < 5)
    if any(not columns.unit(name, "R") for name in unsure) and not is_height:
        if radius not in unsure:
            columns.leave_out(height, f"it may be no height above the plane; --column {height}=z:kpc takes it")
        return {}
    if any(columns.has_foreign_unit(name, "R") for name in (radius, height)) or not (
        length := _kpc(columns, radius, "R")
    ):
        return {}
    r, unit = length
    if radius in unsure and not columns.unit(radius, "R") and not 4 < cells.typical(r) < 30:
        return {}
    z_unit = columns.unit(height, "z") or ("pc" if cells.typical(np.abs(z)) > 100 else unit)
    z = z * UNITS["z"][z_unit]
    columns.notes.append(
        f"R and z come from {radius} and {height}, read as {' and '.join(dict.fromkeys([unit, z_unit]))}."
    )
    return {"R": r, "z": np.where(np.isnan(r), np.nan, z)}


def _kpc(columns: Columns, name: str, quantity: str) -> tuple[np.ndarray, str] | None:
    if (value := columns.numbers_or_nothing(name)) is None:
        return None
    value[(value <= 0) | np.isin(value, (9999, 9999.99, 99999))] = np.nan
    unit = columns.unit(name, quantity) or ("pc" if re.fullmatch(_BAILER_JONES, name, re.IGNORECASE) else None)
    if not unit and not columns.has_foreign_unit(name, quantity) and len(known := value[~np.isnan(value)]):
        # No star lies within 1.3 pc of the Sun, few within 100 pc of the centre, and none has abundances at 1.5 Mpc.
        not_pc = (known < 1.3).mean() > 0.01 if quantity == "distance" else np.median(known) < 100
        not_kpc = len(np.unique(known[known > 1500])) > min(4, len(known) / 100)
        unit = None if not_pc == not_kpc else "kpc" if not_pc else "pc"
    if not unit:
        option = f"--column {name}={quantity}:kpc"
        columns.leave_out(name, f"its unit is not stated, so there is no R or z; give it as in {option}")
        return None
    return value * UNITS[quantity][unit], unit
