"""From the celestial sphere to a flat patch of sky about a cluster."""

import numpy as np


def flattened(degrees: np.ndarray, is_member: np.ndarray, motions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Degrees east and north of the middle of the members, and the proper motions along those same two axes.

    Plain ra and dec would look flattened off the equator. North turns from star to star too, so that the cluster's
    own motion would look like a spin; here it is the same for all, but for a term in the square of the field's size.
    """
    towards, east, north = _triads(*np.radians(degrees.T))
    x, y, z = np.median(towards[is_member], axis=0)
    axes = np.transpose(_triads(np.arctan2(y, x), np.arctan2(z, np.hypot(x, y)))[1:])
    return np.degrees(towards @ axes), (motions[:, [0]] * east + motions[:, [1]] * north) @ axes


def _triads(ra: np.ndarray, dec: np.ndarray) -> list[np.ndarray]:
    """The unit vectors towards each place, and to its east and its north."""
    towards = np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)
    east = -np.sin(ra), np.cos(ra), 0 * ra
    north = -np.sin(dec) * np.cos(ra), -np.sin(dec) * np.sin(ra), np.cos(dec)
    return [np.stack(each, axis=-1) for each in (towards, east, north)]


def outline(places: np.ndarray) -> np.ndarray:
    """The corners of the convex hull of these places, in order."""
    from scipy.spatial import ConvexHull

    return places[ConvexHull(places - places[0], qhull_options="QJ").vertices]


def room(corners: np.ndarray, centre: np.ndarray) -> float:
    """The radius of the largest circle about ``centre`` within this convex outline."""
    here, step = corners - centre, np.roll(corners, -1, axis=0) - corners
    length = np.hypot(*step.T)
    return float((np.abs(here[:, 0] * step[:, 1] - here[:, 1] * step[:, 0])[length > 0] / length[length > 0]).min())
