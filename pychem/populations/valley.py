"""Whether the density of stars falls between two groups and rises again.

Three quarters of the stars choose a direction and three equal windows along it: peak, valley, peak. The other quarter
is counted in them, so that the search for a valley does not make one. Each quarter takes its turn.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

#: A valley counts from this p-value down.
LEVEL = 0.05
#: With fewer stars, a group can hardly reach that level even beside an empty valley.
FEWEST_STARS = 5
#: A valley must be below this share of the lower peak, or a large survey would find one in every ripple.
DEPTH = 0.9
FOLDS = 4
#: The stars are dealt into folds again, up to this often, while the outcome is in doubt.
MOST_DEALS = 32

# Positions are in units that put the two groups' medians at 0 and 1. The bins run from -1 to 2.
UNIT = 20
BINS = 3 * UNIT
WIDTHS = np.array([[3], [4], [5], [6], [8], [10], [12]])


class Valleys:
    """The test for any two sets of these points. The same two always get the same p-value."""

    def __init__(self, points: np.ndarray, generator: np.random.Generator) -> None:
        self.seed = int(generator.integers(2**63))
        self.points = _unrounded(points, generator)
        self.known: dict[tuple[int, ...], float] = {}

    def p_value(self, first: np.ndarray, second: np.ndarray) -> float:
        """Of a valley between the points in two masks."""
        if min(np.count_nonzero(first), np.count_nonzero(second)) < FEWEST_STARS:
            return 1.0
        first, second = sorted((first, second), key=lambda mask: int(mask.argmax()))
        key = tuple(hash(np.packbits(mask).tobytes()) for mask in (first, second))
        if key not in self.known:
            both = first | second
            self.known[key] = valley_p_value(self.points[both], second[both], np.random.default_rng(self.seed))
        return self.known[key]


def valley_p_value(points: np.ndarray, in_second: np.ndarray, generator: np.random.Generator) -> float:
    """The chance of so few stars between two groups, if the density there were that of the lower peak."""
    from scipy.special import betainc

    points = points - points.mean(axis=0)
    outcomes, fold = [], np.empty(len(points), np.int64)
    for deal in range(1, MOST_DEALS + 1):
        for side in (in_second, ~in_second):
            fold[side] = generator.permutation(np.count_nonzero(side)) % FOLDS
        outcomes += [_count(points, in_second, fold != each) for each in range(FOLDS)]
        left, valley, right = np.sum([counts for counts, _ in outcomes], axis=0) / deal
        peak, crowding = min(left, right), np.median([crowding for _, crowding in outcomes])
        # The binomial test, with half of the weight of the count itself, and for counts that are averages.
        p = float(betainc(peak + 0.5, valley + 0.5, crowding / (1 + crowding)))
        doubt = 10 ** max(2.5 / deal, deal**-0.5)  # The first few deals are far the noisiest.
        if not LEVEL / doubt < p < min(0.8, LEVEL * doubt):
            break
    return p if valley < DEPTH * peak / crowding else max(p, 0.5)


class _Windows(NamedTuple):
    """Along one direction, with a metric in which the scatter within the groups is round."""

    score: float
    whitening: np.ndarray
    #: Which stars lie in the peak, the valley and the other peak.
    inside: list[np.ndarray]


def _count(points: np.ndarray, in_second: np.ndarray, chooses: np.ndarray) -> tuple[list[int], float]:
    """The other stars in each of the windows that some stars choose, and how much curvature crowds the peaks."""
    found = [_windows(points, chooses, *each) for each in _directions(points[chooses], in_second[chooses])]
    best = max(found, key=lambda each: each.score)
    counts = [int(np.count_nonzero(each & ~chooses)) for each in best.inside]
    return counts, _crowding([points[each] for each in best.inside], best.whitening)


def _directions(points: np.ndarray, in_second: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Fisher's direction for the groups as given, and after three rounds of moving stars to their likelier side.

    Ward's boundary is ragged, which tilts the first. Yields the sides, the whitening and the whitened direction.
    """
    n, d = points.shape
    points = points - points.mean(axis=0)
    total = points.T @ points / n
    for refinement in range(4):
        share = in_second.mean()
        offset = in_second @ points / (n * share * (1 - share))
        within = total - share * (1 - share) * np.outer(offset, offset)
        # Shrunk toward its diagonal where there are few stars for each element.
        within += np.diag(np.diag(within) * d / n + 1e-9 * np.diag(total) + 1e-300)
        whitening = np.linalg.inv(np.linalg.cholesky(within)).T
        across = offset @ whitening
        if refinement in (0, 3):
            yield in_second, whitening, across / (np.linalg.norm(across) or 1)
        moved = points @ (whitening @ across) - (0.5 - share) * (across @ across) > np.log(1 / share - 1)
        if 3 <= np.count_nonzero(moved) <= n - 3:
            in_second = moved


def _windows(
    points: np.ndarray, chooses: np.ndarray, in_second: np.ndarray, whitening: np.ndarray, across: np.ndarray
) -> _Windows:
    """The three equal windows with the most significant valley between the two groups' medians."""
    along = points @ (whitening @ across)
    low, high = np.median(along[chooses][~in_second]), np.median(along[chooses][in_second])
    bins = np.floor(((along - low) / ((high - low) or 1) + 1) * UNIT).clip(-1, BINS).astype(np.int64)
    counts = np.bincount(bins[chooses] + 1, minlength=BINS + 2)[1:-1]
    total = np.append(0, np.convolve(counts, [1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16], "same").cumsum())
    # By width and first bin. The square root of a count has the same noise whatever the count.
    held = np.sqrt(1 + total[np.minimum(np.arange(BINS) + WIDTHS, BINS)] - total[:BINS])
    rows, valley = np.arange(len(WIDTHS))[:, np.newaxis], UNIT + np.arange(1, UNIT) - WIDTHS // 2
    left = np.maximum.accumulate(held, axis=1)[rows, valley - WIDTHS]
    right = np.maximum.accumulate(held[:, ::-1], axis=1)[rows, BINS - 1 - valley - WIDTHS]
    score = np.minimum(left, right) - held[rows, valley]
    row, column = divmod(int(score.argmax()), UNIT - 1)
    start, width = valley[row, column], WIDTHS[row, 0]
    starts = held[row, : start - width + 1].argmax(), start, start + width + held[row, start + width :].argmax()
    return _Windows(score.max(), whitening, [(bins >= each) & (bins < each + width) for each in starts])


def _crowding(windows: list[np.ndarray], whitening: np.ndarray) -> float:
    """How much more of a curved sequence a peak's window holds than the valley's.

    An evenly filled arc crowds toward both ends of its chord, which would pass for two peaks. The whitening flattens a
    deep arc, so one that is thin as well is also measured as it was clustered.
    """
    if min(map(len, windows)) < 3:
        return 1.0
    crowding, thin = _arc([each @ whitening for each in windows])
    return max(crowding, _arc(windows)[0]) if thin else crowding


def _arc(windows: list[np.ndarray]) -> tuple[float, bool]:
    """The crowding on the circle through the windows' centres, counting only a bend that is beyond their noise.

    Also whether the valley's stars stand clear of the chord, by twice their scatter.
    """
    centres = np.array([each.mean(axis=0) for each in windows])
    chord = centres[2] - centres[0]
    legs = np.abs(np.diff(centres @ chord)) / np.linalg.norm(chord)
    weights = np.array([-legs[1], legs.sum(), -legs[0]]) / legs.sum()
    bend = weights @ centres
    noise = weights**2 @ [each.var(axis=0, ddof=1).sum() / len(each) for each in windows]
    squared = max(0, bend @ bend - 2 * noise)
    first, second = np.arctan2(np.sqrt(squared), legs)
    return np.cos(first - second) / max(np.cos(first + second), 0.2), squared > 2 * (windows[1] @ bend).std()


def _unrounded(points: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Each value spread over the step that it was rounded to, since the gaps between those steps are no valleys."""
    gaps = [np.diff(np.unique(column.round(6))) for column in points[:: 1 + len(points) // 5000].T]
    steps = [np.median(each) if len(each) > 2 else 0 for each in gaps]
    spread = generator.uniform(-0.5, 0.5, points.shape)
    spread *= steps
    spread += points
    return spread
