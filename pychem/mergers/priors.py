"""The runs of the library, drawn from the priors that docs/mergers.md states."""

import numpy as np

from pychem.core.checks import count
from pychem.core.errors import InputError
from pychem.nbody import Cloud, Cluster, Run, Tide

SIZE, STARS = 400, 1000
#: The ages that the library covers, and how far from an age its snapshots are stacked, in relaxation times.
YOUNGEST, OLDEST, WINDOW = 0.5, 2.0, 0.2
SNAPSHOTS = 96
SOFTENING = 0.05
#: The tide grows over this time, within which most pairs have merged.
RAMP = 30.0

_KINDS = "merger", "king", "merger", "collapse"
W0 = 3, 7
JACOBI_RADIUS = 4, 20
MASS_RATIO = 0.25, 1
IMPACT = 0, 2
VIRIAL_RATIO = 0.15, 0.4
CLOUD_ROTATION = 0, 0.6
AXIS_RATIO = 0.7, 1


def library_runs(size: int = SIZE, n_stars: int = STARS) -> list[Run]:
    """List the runs of the library: half are mergers, a quarter King models and a quarter collapses.

    Their parameters are random, but the same on every call. A smaller library is the start of a larger one.

    Parameters
    ----------
    size : int
        The number of runs.
    n_stars : int
        The number of stars in each.

    Returns
    -------
    list of pychem.nbody.Run
        Runs of unit mass and virial radius, each in a tide, to pass to `pychem.nbody.simulate`.

    Examples
    --------
    >>> [run.kind for run in library_runs(4)]
    ['merger', 'king', 'merger', 'collapse']
    """
    size, n_stars = count("The library's size", size, 1, 10_000), count("n_stars", n_stars, 200, 100_000)
    relaxation = Run("", [Cluster(5, n_stars)], softening=SOFTENING).relaxation_time
    return [_draw(index, n_stars, relaxation) for index in range(size)]


def require_covered(age: float) -> None:
    if not YOUNGEST <= age <= OLDEST:
        raise InputError(f"The library covers ages from {YOUNGEST:g} to {OLDEST:g} relaxation times, not {age:g}.")


def _draw(index: int, n_stars: int, relaxation: float) -> Run:
    # Unlike a Generator's methods, a bit generator's own stream is the same in every version of numpy.
    shares = iter(np.random.PCG64(index).random_raw(16) / 2.0**64)

    def between(low: float, high: float) -> float:
        return round(float(low + (high - low) * next(shares)), 3)

    def anywhere() -> tuple[float, float, float]:
        z, angle = between(-1, 1), between(0, 2 * np.pi)
        x, y = (round(float(np.sqrt(1 - z**2) * along(angle)), 3) for along in (np.cos, np.sin))
        return x, y, z

    def king(stars: int, radius: float) -> Cluster:
        return Cluster(between(*W0), stars, stars / n_stars, round(radius, 3), between(0, 1), anywhere())

    jacobi_radius = round(float(np.exp(between(*np.log(JACOBI_RADIUS)))), 2)
    tide, kind, impact = Tide(jacobi_radius, pole=anywhere(), ramp=RAMP), _KINDS[index % len(_KINDS)], 0.0
    clusters: list[Cluster | Cloud]
    if kind == "merger":
        larger = round(n_stars / (1 + between(*MASS_RATIO)))
        counts, impact = (larger, n_stars - larger), between(*IMPACT)
        # Equal surface densities, at the size that gives the pair the binding energy of the lone clusters.
        scale = sum((each / n_stars) ** 1.5 for each in counts)
        clusters = [king(each, scale * (each / n_stars) ** 0.5) for each in counts]
    elif kind == "king":
        clusters = [king(n_stars, 1)]
    else:
        spin, shape = between(*CLOUD_ROTATION), between(*AXIS_RATIO)
        clusters = [Cloud(between(*VIRIAL_RATIO), n_stars, rotation=spin, axis_ratio=shape)]
    first, last = (YOUNGEST - WINDOW) * relaxation, (OLDEST + WINDOW) * relaxation
    return Run(
        f"library {index:03} {kind}",
        clusters,
        start=round(first, 1),
        interval=round((last - first) / (SNAPSHOTS - 1), 2),
        n_snapshots=SNAPSHOTS,
        softening=SOFTENING,
        impact=impact,
        forces=[tide],
        escape_radius=max(2 * jacobi_radius, 12),
    )
