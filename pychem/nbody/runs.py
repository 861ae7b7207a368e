"""What to simulate."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pychem.core.checks import Seed, count, set_numbers
from pychem.core.errors import InputError
from pychem.nbody.builders import Cloud, Cluster, Orbit, approach
from pychem.nbody.forces import Gravity
from pychem.nbody.galaxy import Force
from pychem.nbody.particles import Particles, triple

Kind = Literal["merger", "king", "collapse"]

#: The half-mass radius of a King model over its virial radius, to 5% for W0 from 3 to 7.
HALF_MASS_RADIUS = 0.8
#: The largest impact parameter that adds to relaxation, in half-mass radii. See benchmarks/trials/relaxation.py.
WIDEST_ENCOUNTER = 0.4
MAX_SNAPSHOTS, MAX_REPLICAS, MAX_STEPS = 1_000_000, 10_000, 1e9


@dataclass(frozen=True)
class Run:
    """One cluster alone, or two that merge, with the forces on them and the times to keep. Units have G = 1.

    Parameters
    ----------
    name : str
        The run's name, which also seeds its stars.
    clusters : sequence of Cluster, Cloud or Particles
        One or two.
    start : float
        The time of the first snapshot.
    interval : float
        The time between snapshots.
    n_snapshots : int
        The number of snapshots. The run ends with the last.
    dt : float
        The leapfrog's step.
    softening : float
        The Plummer softening length.
    separation : float
        Two clusters fall from rest at this distance. The fall is worked out analytically until they are four
        times their summed virial radii apart, which is time 0.
    impact : float
        How far they are then set aside from the line of their motion.
    replicas : int
        This many copies, each with its own stars, are stacked into one simulation.
    orbit : Orbit, optional
        Any Kepler orbit for two clusters, in place of ``separation`` and ``impact``.
    forces : sequence of Force
        Forces besides the stars' own gravity, such as a `Tide` or a `Halo`.
    position, velocity : tuple of float
        Those of the centre of mass at time 0. They are added to those of your own `Particles`.
    escape_radius : float, optional
        Stars this far from the median position are removed.

    Examples
    --------
    >>> from pychem.nbody import Tide
    >>> pair = [Cluster(5, 750, mass=0.75, rotation=0.5), Cluster(4, 250, mass=0.25)]
    >>> run = Run("in a tide", pair, orbit=Orbit(0.5, 0.8), forces=[Tide(10)], escape_radius=20)
    >>> run.kind, run.n_stars
    ('merger', 1000)
    """

    name: str
    clusters: Sequence[Cluster | Cloud | Particles]
    start: float = 50.0
    interval: float = 0.5
    n_snapshots: int = 100
    dt: float = 1 / 16
    softening: float = 0.03
    separation: float = 15.0
    impact: float = 0.0
    replicas: int = 1
    orbit: Orbit | None = None
    forces: Sequence[Force] = ()
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    velocity: tuple[float, float, float] = (0.0, 0.0, 0.0)
    escape_radius: float | None = None

    def __post_init__(self) -> None:
        fields = vars(self)
        for name in ("clusters", "forces"):
            fields[name] = (fields[name],) if dataclasses.is_dataclass(fields[name]) else tuple(fields[name])
        set_numbers(self, start="", impact="")
        set_numbers(self, positive=True, interval="", dt="", softening="", separation="")
        for name, most in {"n_snapshots": MAX_SNAPSHOTS, "replicas": MAX_REPLICAS}.items():
            fields[name] = count(name, fields[name], 1, most)
        fields["name"] = str(self.name)
        fields.update(position=triple("position", self.position), velocity=triple("velocity", self.velocity))
        if self.escape_radius is not None:
            set_numbers(self, positive=True, escape_radius="")
        if problem := self._problem():
            raise InputError(f"Run {self.name} {problem}.")

    def _problem(self) -> str:
        if len(self.clusters) not in (1, 2):
            return "must have one cluster or two"
        if not all(isinstance(each, Cluster | Cloud | Particles) for each in self.clusters):
            return "takes a Cluster, a Cloud or Particles for each of its clusters"
        if not all(np.isfinite(each.velocities).all() for each in self.clusters if isinstance(each, Particles)):
            return "starts from stars without velocities"
        if not all(isinstance(each, Force) and dataclasses.is_dataclass(each) for each in self.forces):
            return "takes as forces only dataclasses that inherit from Force, such as a Tide"
        if self.interval < self.dt:
            return "has an interval between snapshots that is shorter than its step, dt"
        if (self.start + self.interval * self.n_snapshots) / self.dt > MAX_STEPS:
            return f"would take more than {MAX_STEPS:,.0f} steps"
        if self.orbit and (not isinstance(self.orbit, Orbit) or not self.is_merger or self.impact):
            return "has an orbit, which must be an Orbit of two clusters, and leaves no place for impact"
        if self.is_merger and self.impact >= (distance := min(self.separation, self._reach)):
            return f"starts its clusters {distance:g} apart, so impact must be less"
        return ""

    @property
    def is_merger(self) -> bool:
        """Whether the run has two clusters."""
        return len(self.clusters) == 2

    @property
    def kind(self) -> Kind:
        """One of "merger", "collapse" for a lone `Cloud`, and "king" for any other lone cluster."""
        return "merger" if self.is_merger else "collapse" if isinstance(self.clusters[0], Cloud) else "king"

    @property
    def n_stars(self) -> int:
        """The number of stars in one replica."""
        return sum(each.n_stars for each in self.clusters)

    @property
    def snapshot_steps(self) -> np.ndarray:
        """The step at which each snapshot is taken."""
        return np.floor((self.start + self.interval * np.arange(self.n_snapshots)) / self.dt + 0.5).astype(int)

    @property
    def relaxation_time(self) -> float:
        """Spitzer's half-mass relaxation time at the start, with a Coulomb logarithm that allows for softening.

        For a merger it is that of a remnant with the summed mass and binding energy of the clusters.
        """
        mass = sum(each.mass for each in self.clusters)
        radius = HALF_MASS_RADIUS * mass**2 / sum(each.mass**2 / _virial_radius(each) for each in self.clusters)
        squared = (WIDEST_ENCOUNTER * radius / self.softening) ** 2
        softened = (math.log1p(squared) - squared / (1 + squared)) / 2
        logarithm = min(softened, math.log(1 + 0.11 * self.n_stars))
        return 0.138 * self.n_stars * math.sqrt(radius**3 / mass) / logarithm

    @property
    def _reach(self) -> float:
        return 4 * sum(map(_virial_radius, self.clusters))

    def initial_conditions(self, rng: Seed = None) -> Particles:
        """Draw the stars, and put each cluster on its way.

        Parameters
        ----------
        rng : int, numpy.random.Generator or None
            The seed.

        Returns
        -------
        Particles
            The stars at time 0.

        Examples
        --------
        >>> Run("pair", [Cluster(5, 100, 0.5)] * 2).initial_conditions(rng=1)
        Particles(200 stars of total mass 1)
        """
        generator, total = np.random.default_rng(rng), sum(each.mass for each in self.clusters)
        apart = closing = np.zeros(3)
        if self.orbit:
            apart, closing = approach(self.orbit, total, self._reach)
        elif self.is_merger:
            distance = min(self.separation, self._reach)
            apart = np.array([np.sqrt(distance**2 - self.impact**2), self.impact, 0])
            closing = np.array([-np.sqrt(2 * total * (1 / distance - 1 / self.separation)), 0, 0])
        parts = []
        for index, cluster in enumerate(self.clusters):
            stars = cluster if isinstance(cluster, Particles) else cluster.sample(generator)
            share = (-1) ** index * (1 - cluster.mass / total)
            x, v = stars.positions + share * apart + self.position, stars.velocities + share * closing + self.velocity
            parts.append((stars.masses, x, v, np.full(len(x), index, np.uint8)))
        return Particles(*map(np.concatenate, zip(*parts, strict=True)))


def _virial_radius(cluster: Cluster | Cloud | Particles) -> float:
    if not isinstance(cluster, Particles):
        return cluster.radius
    x = np.asarray(cluster.positions, float)
    return -(cluster.mass**2) / (2 * Gravity(cluster.masses, 0).energy(x, 0 * x))
