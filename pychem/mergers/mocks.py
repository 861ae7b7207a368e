"""Simulations as a telescope would see them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from pychem.core import progress
from pychem.core.checks import Seed, count
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.core.tasks import in_threads
from pychem.mergers.features import deciles, ellipticity, fields_of_view
from pychem.nbody import Simulation

FEATURES = ("deciles", "ellipticity")
COMPLETENESS = 0.75
VIEWS = 100
FEWEST_STARS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Mocks(Tabular):
    """Mock observations of simulations. Every array has a row for each.

    Parameters
    ----------
    run : numpy.ndarray
        The name of its simulation.
    kind : numpy.ndarray
        That simulation's kind: "merger", "king" or "collapse".
    n_stars : numpy.ndarray
        The number of stars in view.
    profile : numpy.ndarray
        The radius that holds three quarters of the stars, over that which holds half.
    features : dict of str to numpy.ndarray
        Single features or sets of them, by name.

    Examples
    --------
    >>> from pychem import nbody
    >>> stars = nbody.King(5).sample(1000, rng=1)[0]
    >>> observe([nbody.Simulation("a", False, np.zeros(1), lambda: iter([stars]))], views=3).features["deciles"].shape
    (3, 16)
    """

    run: np.ndarray
    kind: np.ndarray
    n_stars: np.ndarray
    profile: np.ndarray
    features: dict[str, np.ndarray]

    @cached_property
    def is_merger(self) -> np.ndarray:
        """Which mocks are of mergers."""
        return self.kind == "merger"

    def to_pandas(self) -> pd.DataFrame:
        """Make a table with a row for each mock.

        Returns
        -------
        pandas.DataFrame
            The columns ``run``, ``merger``, ``stars`` and ``profile``, each feature, and ``kind``.
        """
        columns = {"run": self.run, "merger": self.is_merger, "stars": self.n_stars, "profile": self.profile}
        for name, values in self.features.items():
            columns |= {name: values} if values.ndim == 1 else {f"{name}_{k}": x for k, x in enumerate(values.T, 1)}
        return pd.DataFrame(columns | {"kind": self.kind})

    def __repr__(self) -> str:
        return f"Mocks({len(self.run):,} of {len(set(self.run))} runs)"


def observe(
    simulations: Sequence[Simulation], *, n_stars: int | None = None, views: int = VIEWS, rng: Seed = None
) -> Mocks:
    """Look at each snapshot from a random direction, and measure its `deciles` and its `ellipticity`.

    The deciles are the paper's: of 75% of the stars within a square of four half-number radii a side. The ellipticity
    is of a circle with a radius of four, and of as many stars in every run, so that its noise gives no run away.

    Parameters
    ----------
    simulations : sequence of pychem.nbody.Simulation
        What to observe.
    n_stars : int, optional
        See this many stars instead, or all that there are.
    views : int
        A simulation with fewer snapshots than this is looked at from several directions each time.
    rng : int, numpy.random.Generator or None
        The seed.

    Returns
    -------
    Mocks
        With the features "deciles" and "ellipticity".

    References
    ----------
    Pasquato & Chung (2016), arXiv:1602.00993.

    Examples
    --------
    >>> from pychem import nbody
    >>> stars = nbody.King(5).sample(1000, rng=1)[0]
    >>> observe([nbody.Simulation("a", False, np.zeros(1), lambda: iter([stars]))], views=3, rng=1)
    Mocks(3 of 1 runs)
    """
    views, n_stars = count("views", views, 1, 100_000), n_stars and count("n_stars", n_stars, FEWEST_STARS)
    if not simulations or len({each.name for each in simulations}) < len(simulations):
        raise InputError("There must be simulations to observe, each with a name of its own.")
    fewest = min(each.n_stars for simulation in simulations for each in simulation.particles([-1]))
    equal = n_stars or round(COMPLETENESS * fewest)

    def look(task: tuple[Simulation, np.random.Generator]) -> list[tuple]:
        simulation, generator = task
        rows = [
            (simulation.name, simulation.kind, len(square), profile, deciles(square), ellipticity(circle))
            for square, circle, profile in _views(simulation, n_stars, equal, views, generator)
        ]
        progress.advance("runs")
        return rows

    with progress.step("Observing", len(simulations), "runs"):
        parts = in_threads(look, zip(simulations, np.random.default_rng(rng).spawn(len(simulations)), strict=True))
    run, kind, seen, profile, *features = map(np.array, zip(*(row for part in parts for row in part), strict=True))
    return Mocks(run, kind, seen, profile, dict(zip(FEATURES, features, strict=True)))


def project(positions: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    axes = Rotation.from_quat(generator.normal(size=4)).as_matrix()[:2]
    return np.einsum("ka,as->ks", axes, np.ascontiguousarray(positions.T, dtype=float)).T


def _views(
    simulation: Simulation, n_stars: int | None, equal: int, views: int, generator: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    # The circle has its own stream, so that the paper's features do not depend on it.
    (second,) = generator.spawn(1)
    for positions in simulation.snapshots():
        if len(positions) < FEWEST_STARS or not np.ptp(positions[:1000], axis=0).all():
            raise InputError(f"{simulation.name} has a snapshot of under {FEWEST_STARS} stars, or one without extent.")
        for _ in range(-(-views // len(simulation.times))):
            # Thin first, so that the centre and the radius are as uncertain as a real sample's.
            stars = _some(positions, 2 * n_stars, generator) if n_stars else positions
            square, circle, profile = fields_of_view(project(stars, generator))
            seen = n_stars or round(COMPLETENESS * len(square))
            yield _some(square, seen, generator), _some(circle, equal, second), profile


def _some(stars: np.ndarray, most: int, generator: np.random.Generator) -> np.ndarray:
    return stars.take(generator.choice(len(stars), min(most, len(stars)), replace=False, shuffle=False), axis=0)
