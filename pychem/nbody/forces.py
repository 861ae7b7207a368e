"""Softened gravity from a tree."""

import numpy as np
from numpy.typing import ArrayLike

from pychem.core import simd
from pychem.core.checks import finite_array, number
from pychem.core.errors import InputError
from pychem.core.tasks import chunks, in_threads
from pychem.nbody.kernels import octree

#: A node acts as one mass where its radius is under this share of its distance.
OPENING_ANGLE = 0.85


class Gravity:
    """The stars' own gravity, with the buffers for working it out step after step."""

    def __init__(self, masses: np.ndarray, softening: float, opening_angle: float = OPENING_ANGLE) -> None:
        self.total = masses.sum() or 1.0
        self.shares, self.softening, self.opening_angle = masses / self.total, softening, opening_angle
        self.tree, self.keys = octree.Octree.allocate(len(masses)), np.empty(len(masses), np.int64)

    def accelerations(self, positions: np.ndarray) -> np.ndarray:
        return self._field(positions, 3)

    def potentials(self, positions: np.ndarray) -> np.ndarray:
        return self._field(positions, 1)[:, 0]

    def energy(self, positions: np.ndarray, velocities: np.ndarray) -> float:
        each = (velocities**2).sum(axis=1) + self.potentials(positions)
        return float(self.total * (self.shares * each).sum() / 2)

    def _field(self, positions: np.ndarray, columns: int) -> np.ndarray:
        tree, side = self.tree, octree.morton_keys(positions, self.keys)
        order = self.keys.argsort()
        n_groups = octree.build(tree, positions, self.shares, self.keys, order, side, self.opening_angle)
        out = np.empty((len(order), columns))

        def pull(part: slice) -> None:
            sources = simd.aligned(4, simd.padded(len(order), 1024) + 5 * octree.WIDTH, dtype=np.float32)
            octree.pull(tree, tree.groups[part], order, self.softening / side, sources, np.empty(256, np.int64), out)

        in_threads(pull, chunks(n_groups, 400))
        out *= self.total / (side**2 if columns == 3 else side)
        return out


def accelerations(
    positions: ArrayLike, masses: ArrayLike, softening: float = 0.03, *, opening_angle: float = OPENING_ANGLE
) -> np.ndarray:
    """Work out each star's acceleration with a Barnes-Hut tree, in about N log N time.

    Parameters
    ----------
    positions : array_like
        A row of x, y, z for each star, in units with G = 1. They count to about 7 digits.
    masses : array_like
        One mass for all the stars, or one for each.
    softening : float
        The Plummer softening length.
    opening_angle : float
        A node acts as one mass where its radius is under this share of its distance. At the default, the
        median error is about 0.2%.

    Returns
    -------
    numpy.ndarray
        A row for each star.

    References
    ----------
    Barnes & Hut (1986), Nature 324, 446.

    Examples
    --------
    >>> accelerations([[0, 0, 0], [2, 0, 0]], [1, 8], softening=0)[:, 0].round(5)
    array([ 2.  , -0.25])
    """
    points, gravity = _checked(positions, masses, softening, opening_angle)
    return gravity.accelerations(points)


def energy(positions: ArrayLike, velocities: ArrayLike, masses: ArrayLike, softening: float = 0.03) -> float:
    """Work out the stars' kinetic plus potential energy, with the tree of `accelerations`.

    Parameters
    ----------
    positions, velocities : array_like
        A row of x, y, z for each star, in units with G = 1.
    masses : array_like
        One mass for all the stars, or one for each.
    softening : float
        The Plummer softening length.

    Returns
    -------
    float
        The total energy.

    Examples
    --------
    >>> round(energy([[0, 0, 0], [2, 0, 0]], [[0, 0, 0], [0, 1, 0]], 1, softening=0), 5) == 0
    True
    """
    points, gravity = _checked(positions, masses, softening, OPENING_ANGLE)
    speeds = finite_array("velocities", velocities, 2)
    if speeds.shape != points.shape:
        raise InputError(f"velocities must have the shape of positions, {points.shape}.")
    return gravity.energy(points, speeds)


def _checked(positions: ArrayLike, masses: ArrayLike, softening: float, angle: float) -> tuple[np.ndarray, Gravity]:
    points, weights = finite_array("positions", positions, 2), finite_array("masses", masses, 0, 1)
    if points.shape[1] != 3 or not len(points) or weights.shape not in ((), (len(points),)) or weights.min() < 0:
        raise InputError("positions must have a row of x, y, z for each star, and masses a value of zero or more.")
    if number("opening_angle", angle, positive=True) >= 1:
        raise InputError(f"opening_angle must be below 1, not {angle:g}.")
    return points, Gravity(np.broadcast_to(weights, len(points)), number("softening", softening), float(angle))
