"""A simple stellar population: one solar mass of stars born together, and when they die."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pychem.gce.imf import PowerLawIMF
from pychem.gce.yields.choice import StellarYields


@dataclass(frozen=True, eq=False)
class Population:
    """Stars in mass bins."""

    imf: PowerLawIMF
    #: The mass of the stars that die at each age in Gyr.
    turn_off_mass: Callable[[np.ndarray], np.ndarray]
    #: By bin: the mean mass and the number of stars.
    mass: np.ndarray
    count: np.ndarray
    #: By (metallicity node, bin): the mass that each star leaves behind.
    remnant: np.ndarray
    #: By (metallicity node, bin, element of the yields): what each star makes.
    net: np.ndarray

    @staticmethod
    @functools.lru_cache(maxsize=64)
    def born(imf: PowerLawIMF, yields: StellarYields) -> "Population":
        count = np.diff(imf.number_below(imf.bin_edges))
        mass = np.diff(imf.mass_below(imf.bin_edges)) / count
        ejected, net = yields.per_star(mass)
        return Population(imf, yields.turn_off_mass, mass, count, mass - ejected, net)

    def living_mass(self, age: np.ndarray) -> np.ndarray:
        """The share of the mass formed that is in stars still alive at these rising ages in Gyr."""
        # Fits for the turn-off mass overlap slightly where they meet.
        return self.imf.mass_below(np.minimum.accumulate(self.turn_off_mass(age)))

    def dead_by(self, age: np.ndarray) -> np.ndarray:
        """By (rising age in Gyr, bin): the number of stars that have died."""
        edges = self.imf.mass_below(self.imf.bin_edges)
        return (edges[1:] - np.clip(self.living_mass(age)[:, np.newaxis], edges[:-1], edges[1:])) / self.mass

    def alive_at(self, age: np.ndarray) -> np.ndarray:
        """The number of stars alive at these rising ages in Gyr."""
        edges = self.imf.bin_edges
        return np.interp(self.living_mass(age), self.imf.mass_below(edges), self.imf.number_below(edges))
