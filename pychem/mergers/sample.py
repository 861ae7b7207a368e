"""The stars of a real cluster that a verdict can rest on, in the units that its mocks share."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pychem.mergers import agreement, sky
from pychem.mergers.members import Members
from pychem.mergers.motions import FEWEST_MOTIONS, OUTLIER, internal

FEWEST_STARS = 100
#: A field of under this many half-number radii is nearly uniform. An exactly uniform one has the root of 2.
SMALLEST_FIELD = 1.6
WIDEST_FIELD = 8.0


@dataclass(frozen=True, eq=False)
class Sample:
    #: Rows of x, y about the centre, in half-number radii and in order of radius.
    places: np.ndarray
    #: The radius of the circular field, in the same units.
    field: float = 0.0
    #: In units of the cluster's dispersion, and 0 for a star whose motion is not used.
    motions: np.ndarray | None = None
    #: The covariance of each star's errors, as xx, yy and xy.
    noise: np.ndarray | None = None
    #: 1 for a motion without errors, and 0 for one that is not used.
    weights: np.ndarray | None = None
    #: The faintest magnitudes kept for "shape" and for "motions", where a cut was needed.
    limits: tuple[tuple[str, float], ...] = ()
    notes: tuple[str, ...] = ()
    #: Why there can be no verdict, if there cannot.
    problem: str = ""

    @cached_property
    def radii(self) -> np.ndarray:
        return np.hypot(*self.places.T)

    @property
    def n_motions(self) -> int:
        return 0 if self.weights is None else int(np.count_nonzero(self.weights))

    def noting(self, note: str) -> "Sample":
        return replace(self, notes=(*self.notes, note))


def prepare(members: Members, use_motions: bool = True) -> Sample:
    everyone = np.arange(len(members.positions))
    if problem := _too_little(members.positions):
        return Sample(members.positions[:0], problem=problem)
    corners = sky.outline(members.positions if members.outline is None else members.outline)
    rows, sample = _in_field(members.positions, everyone, corners)
    if not sample.problem and members.magnitudes is not None:
        rows, sample = _agreeing_in_shape(members.positions, members.magnitudes, corners, rows, sample)
    elif not sample.problem:
        sample = sample.noting("Without magnitudes, bright stars could not be checked against faint ones.")
    if sample.problem or not use_motions or members.motions is None:
        return sample
    return _with_motions(members, rows, sample)


def _too_little(places: np.ndarray) -> str:
    if len(places) < FEWEST_STARS:
        return f"It has too few stars: {len(places)}, of the {FEWEST_STARS} needed."
    spreads = np.linalg.svd(places - places.mean(axis=0), compute_uv=False)
    if spreads[1] <= 1e-6 * spreads[0] or not np.subtract(*np.quantile(places, [0.75, 0.25], axis=0)).all():
        return "Most of its stars share one place or one line, as no cluster's do."
    return ""


def _in_field(positions: np.ndarray, rows: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, Sample]:
    """Those of the rows within the largest circle that was observed all round, up to the widest field."""
    places, inside = positions[rows], np.ones(len(rows), bool)
    for _ in range(20):  # The centre and the half-number radius are those of the stars within the circle.
        centre = np.median(places[inside], axis=0)
        radii = np.hypot(*(places - centre).T)
        half = np.median(radii[inside])
        edge = min(sky.room(corners, centre), WIDEST_FIELD * half)
        if (inside := radii <= edge).sum() < FEWEST_STARS / 2 or not edge:
            return rows[:0], Sample(places[:0], problem="It has too few stars within a circle about its centre.")
    order, half = radii.argsort(kind="stable")[: inside.sum()], np.median(radii[inside])
    sample = Sample((places[order] - centre) / half, edge / half)
    if sample.field < SMALLEST_FIELD:
        problem = (
            "It lies outside what the simulations cover: its stars hardly thin out towards the edge of the field. "
            "Field stars, a small field or a very incomplete centre can do that."
        )
        return rows[order], replace(sample, problem=problem)
    return rows[order], sample


def _agreeing_in_shape(
    positions: np.ndarray, magnitudes: np.ndarray, corners: np.ndarray, rows: np.ndarray, sample: Sample
) -> tuple[np.ndarray, Sample]:
    def p_value(kept: np.ndarray) -> float:
        found, part = _in_field(positions, np.flatnonzero(kept), corners)
        return agreement.same_shape(part.places, magnitudes[found])

    faintest, differ = agreement.limit(magnitudes, p_value, FEWEST_STARS), "Its bright and faint stars differ in shape"
    if faintest is None:
        return rows, replace(sample, problem=f"{differ} at every cut in magnitude, so its completeness is too patchy.")
    if faintest == np.inf:
        return rows, sample.noting("Its bright and faint stars agree in shape.")
    rows, sample = _in_field(positions, np.flatnonzero(magnitudes <= faintest), corners)
    note = f"{differ}, so {(~(magnitudes <= faintest)).sum():,} fainter than {faintest:.2f} were cut. The rest agree."
    return rows, replace(sample, limits=(("shape", faintest),)).noting(note)


def _with_motions(members: Members, rows: np.ndarray, sample: Sample) -> Sample:
    given = members.motions, members.errors, members.correlations
    motions, errors, correlations = (np.asarray(each)[rows] for each in given)
    noise, usable = np.column_stack([errors**2, correlations * errors.prod(axis=1)]), members.has_motion[rows]
    uncut = sample
    if members.magnitudes is not None:
        magnitudes = np.where(usable, members.magnitudes[rows], np.nan)

        def p_value(kept: np.ndarray) -> float:
            if not (part := internal(sample.places, motions, noise, kept)):
                return 1.0
            used = part.weights > 0
            squares, variances = (part.motions[used] ** 2).mean(axis=1), part.noise[used, :2].mean(axis=1)
            return agreement.same_dispersion(squares, variances, magnitudes[used])

        differ = "Its bright and faint stars differ in velocity dispersion, as they do when errors are misstated"
        if (faintest := agreement.limit(magnitudes, p_value, FEWEST_STARS)) is None:
            return replace(sample, problem=f"{differ}, and no cut in magnitude mends that.")
        if faintest < np.inf:
            usable, sample = magnitudes <= faintest, replace(sample, limits=(*sample.limits, ("motions", faintest)))
            sample = sample.noting(f"{differ}, so motions fainter than {faintest:.2f} were cut.")
    if not (found := internal(sample.places, motions, noise, usable)):
        return uncut.noting(
            f"The proper motions were not used: the sound ones are worth fewer than {FEWEST_MOTIONS} exact ones."
        )
    if abs(found.error_scale - 1) > 0.05:
        sample = sample.noting(f"The motions scatter by {found.error_scale:.2f} times their errors, which were scaled.")
    if outliers := int(usable.sum() - np.count_nonzero(found.weights)):
        sample = sample.noting(f"Motions over {OUTLIER:g} standard deviations out were not used: {outliers:,}.")
    return replace(sample, motions=found.motions, noise=found.noise, weights=found.weights)
