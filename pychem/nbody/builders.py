"""Initial conditions: King models, collapsing clouds, and the orbit on which two of them meet."""

from dataclasses import dataclass

import numpy as np

from pychem.core.checks import Seed, number, set_numbers
from pychem.core.errors import InputError
from pychem.nbody.forces import Gravity
from pychem.nbody.king import MAX_STARS, King
from pychem.nbody.particles import Particles, axes_about, direction


@dataclass(frozen=True)
class Cluster:
    """A King model, which may rotate and have a mass spectrum. Units are those with G = 1.

    Parameters
    ----------
    w0 : float
        The central potential in units of the squared velocity dispersion, up to 16.
    n_stars : int
        The number of stars.
    mass : float
        The total mass.
    radius : float
        The virial radius. By default it equals the mass.
    rotation : float
        The share of the retrograde stars whose motion about the axis is reversed, from 0 to 1. This leaves
        the model spherical and in equilibrium.
    axis : tuple of float
        The direction of the spin.
    mass_range : float
        The heaviest possible star over the lightest. With 1, the stars are equal. They start unsegregated.
    mass_slope : float
        The slope a of the mass function, dN/dm ~ m^-a.

    References
    ----------
    King (1966), AJ 71, 64. Lynden-Bell (1960), MNRAS 120, 204, for the rotation.

    Examples
    --------
    >>> masses = Cluster(6, 1000, rotation=0.5, mass_range=8).sample(rng=1).masses
    >>> round(masses.max() / masses.min())
    8
    """

    w0: float
    n_stars: int
    mass: float = 1.0
    radius: float = 0.0
    rotation: float = 0.0
    axis: tuple[float, float, float] = (0.0, 0.0, 1.0)
    mass_range: float = 1.0
    mass_slope: float = 2.35

    def __post_init__(self) -> None:
        set_numbers(self, positive=True, w0="")
        if self.w0 > 16:
            raise InputError(f"w0 must be at most 16, not {self.w0:g}.")
        _check_shared(self)

    def sample(self, rng: Seed = None) -> Particles:
        """Draw the stars.

        Parameters
        ----------
        rng : int, numpy.random.Generator or None
            The seed.

        Returns
        -------
        Particles
            The stars, at rest about their centre of mass.

        Examples
        --------
        >>> Cluster(5, 200, mass=2).sample(rng=1)
        Particles(200 stars of total mass 2)
        """
        generator = np.random.default_rng(rng)
        x, v = King(self.w0).sample(self.n_stars, generator)
        if self.rotation:
            forward = np.cross(self.axis, x)
            along = (v * forward).sum(axis=1) / (forward**2).sum(axis=1)
            reversed_ = (along < 0) & (generator.random(self.n_stars) < self.rotation)
            v -= 2 * (along * reversed_)[:, np.newaxis] * forward
        masses = _masses(self, generator)
        if self.rotation or self.mass_range > 1:
            x, v = _centred(masses, x), _centred(masses, v)
        return Particles(masses, x * self.radius, v * np.sqrt(self.mass / self.radius), np.zeros(len(x), np.uint8))


@dataclass(frozen=True)
class Cloud:
    """A uniform spheroid of stars that is too cold to hold itself up, and so collapses. Units have G = 1.

    Parameters
    ----------
    virial_ratio : float
        The kinetic energy over the size of the potential energy, below 1. Equilibrium is 0.5.
    n_stars : int
        The number of stars.
    mass : float
        The total mass.
    radius : float
        The virial radius that it settles to, which is -mass^2 / (4 energy). By default it equals the mass.
    rotation : float
        The share of the kinetic energy that is in solid-body rotation, from 0 to 1. The rest is random.
    axis : tuple of float
        The direction of the spin and of the short axis.
    axis_ratio : float
        The short axis over the long ones, up to 1.
    mass_range : float
        The heaviest possible star over the lightest. With 1, the stars are equal.
    mass_slope : float
        The slope a of the mass function, dN/dm ~ m^-a.

    References
    ----------
    van Albada (1982), MNRAS 201, 939.

    Examples
    --------
    >>> from pychem import nbody
    >>> stars = Cloud(0.2, 500, rotation=0.3).sample(rng=1)
    >>> round(nbody.energy(stars.positions, stars.velocities, stars.masses, softening=0), 2)
    -0.25
    """

    virial_ratio: float
    n_stars: int
    mass: float = 1.0
    radius: float = 0.0
    rotation: float = 0.0
    axis: tuple[float, float, float] = (0.0, 0.0, 1.0)
    axis_ratio: float = 1.0
    mass_range: float = 1.0
    mass_slope: float = 2.35

    def __post_init__(self) -> None:
        set_numbers(self, virial_ratio="")
        set_numbers(self, positive=True, axis_ratio="")
        if self.virial_ratio >= 1 or self.axis_ratio > 1:
            raise InputError("A cloud needs a virial_ratio below 1, to be bound, and an axis_ratio of at most 1.")
        _check_shared(self)

    def sample(self, rng: Seed = None) -> Particles:
        """Draw the stars.

        Parameters
        ----------
        rng : int, numpy.random.Generator or None
            The seed.

        Returns
        -------
        Particles
            The stars, at rest about their centre of mass.

        Examples
        --------
        >>> Cloud(0.25, 200).sample(rng=1)
        Particles(200 stars of total mass 1)
        """
        generator = np.random.default_rng(rng)
        x, random = generator.normal(size=(2, self.n_stars, 3))
        x *= (np.cbrt(generator.random(self.n_stars)) / np.linalg.norm(x, axis=1))[:, np.newaxis]
        masses = _masses(self, generator)
        x = _centred(masses, (x * [1, 1, self.axis_ratio]) @ axes_about(self.axis))
        binding = self.mass**2 / (4 * self.radius * (1 - self.virial_ratio))
        x *= -Gravity(masses, 0).energy(x, 0 * x) / binding

        def with_energy(v: np.ndarray, share: float) -> np.ndarray:
            return v * np.sqrt(2 * share * self.virial_ratio * binding / (masses @ (v**2).sum(axis=1)))

        spin = with_energy(np.cross(self.axis, x), self.rotation)
        v = spin + with_energy(_centred(masses, random), 1 - self.rotation)
        return Particles(masses, x, with_energy(v, 1) if v.any() else v, np.zeros(len(x), np.uint8))


@dataclass(frozen=True)
class Orbit:
    """The Kepler orbit of two clusters about each other, in the x-y plane.

    They start on their way in, four times their summed radii apart, or as near to that as the orbit comes.

    Parameters
    ----------
    pericentre : float
        The closest approach of two point masses on this orbit, in the run's unit of length.
    eccentricity : float
        0 for a circle, 1 for a parabola, and more for a hyperbola.

    Examples
    --------
    >>> Orbit(pericentre=2, eccentricity=0)
    Orbit(pericentre=2.0, eccentricity=0.0)
    """

    pericentre: float
    eccentricity: float

    def __post_init__(self) -> None:
        set_numbers(self, positive=True, pericentre="")
        set_numbers(self, eccentricity="")


def approach(orbit: Orbit, mass: float, distance: float) -> tuple[np.ndarray, np.ndarray]:
    """The relative position and velocity on the way in, as near to ``distance`` as the orbit comes."""
    e, semilatus = orbit.eccentricity, orbit.pericentre * (1 + orbit.eccentricity)
    cosine = np.clip((semilatus / distance - 1) / e, -1, 1) if e else 1.0
    inward, forward = e * np.sqrt(1 - cosine**2), 1 + e * cosine
    return np.array([semilatus / forward, 0, 0]), np.sqrt(mass / semilatus) * np.array([-inward, forward, 0])


def _check_shared(model: Cluster | Cloud) -> None:
    set_numbers(model, positive=True, mass="", mass_range="")
    set_numbers(model, rotation="", mass_slope="")
    vars(model).update(
        radius=number("radius", model.radius) or model.mass,
        n_stars=int(number("n_stars", model.n_stars)),
        axis=direction("axis", model.axis),
    )
    if not 10 <= model.n_stars <= MAX_STARS:
        raise InputError(f"A cluster has from 10 to {MAX_STARS:,} stars, not {model.n_stars:,}.")
    if model.rotation > 1:
        raise InputError(f"rotation is a share, from 0 to 1, not {model.rotation:g}.")
    if not 1 <= model.mass_range <= 1e4 or model.mass_slope > 10:
        raise InputError("mass_range must be from 1 to 10,000, and mass_slope from 0 to 10.")


def _masses(model: Cluster | Cloud, generator: np.random.Generator) -> np.ndarray:
    if model.mass_range == 1:
        return np.full(model.n_stars, model.mass / model.n_stars)
    from scipy.special import boxcox, inv_boxcox

    # The Box-Cox transform is the integral of a power law from 1, logarithmic case included.
    power = 1 - model.mass_slope
    masses = inv_boxcox(generator.random(model.n_stars) * boxcox(model.mass_range, power), power)
    return masses * (model.mass / masses.sum())


def _centred(masses: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return vectors - np.average(vectors, axis=0, weights=masses)
