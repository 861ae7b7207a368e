"""King (1966) models."""

import numpy as np

from pychem.core.checks import Seed, count, number
from pychem.core.errors import InputError

MAX_STARS = 10_000_000


class King:
    """A King model at unit mass and unit virial radius, so that with G = 1 its energy is -1/4.

    Parameters
    ----------
    w0 : float
        The central potential in units of the squared velocity dispersion, up to 16.

    References
    ----------
    King (1966), AJ 71, 64.

    Examples
    --------
    >>> round(King(5).concentration, 2)
    1.03
    """

    def __init__(self, w0: float) -> None:
        from scipy.integrate import solve_ivp
        from scipy.special import gammainc

        if number("w0", w0, positive=True) > 16:
            raise InputError(f"w0 must be at most 16, not {w0:g}.")

        def density(w: float) -> float:
            return np.exp(w - w0) * gammainc(2.5, max(w, 0)) / gammainc(2.5, w0)

        # In King radii and units of the dispersion: the potential, the mass and the binding energy within r.
        def slopes(r: float, state: np.ndarray) -> list[float]:
            w, mass, _ = state
            return [-mass / r**2, 9 * density(w) * r**2, 9 * density(w) * r * mass]

        def edge(r: float, state: np.ndarray) -> float:
            return state[0]

        edge.terminal = True  # type: ignore[attr-defined]
        solution = solve_ivp(slopes, (1e-6, 1e6), [w0, 3e-18, 0], events=edge, rtol=1e-9, atol=1e-14, dense_output=True)
        radius = np.geomspace(1e-6, solution.t[-1], 4000)
        self._potential, mass, binding = solution.sol(radius)
        virial_radius = mass[-1] ** 2 / (2 * binding[-1])
        #: log10 of the tidal radius over the King radius.
        self.concentration = float(np.log10(radius[-1]))
        self._radius, self._mass = radius / virial_radius, mass / mass[-1]
        self._dispersion = np.sqrt(virial_radius / mass[-1])

    def sample(self, n: int, rng: Seed = None) -> tuple[np.ndarray, np.ndarray]:
        """Draw equal stars.

        Parameters
        ----------
        n : int
            The number of stars.
        rng : int, numpy.random.Generator or None
            The seed.

        Returns
        -------
        positions, velocities : numpy.ndarray
            A row of x, y, z for each star, about the centre of mass.

        Examples
        --------
        >>> King(5).sample(100, rng=1)[0].shape
        (100, 3)
        """
        n, generator = count("n", n, 1, MAX_STARS), np.random.default_rng(rng)
        radius = np.interp(generator.random(n), self._mass, self._radius)
        w = np.interp(radius, self._radius, self._potential).clip(1e-12)
        # By rejection, as a share q of the escape speed. The density q^2 (e^(w (1 - q^2)) - 1) is under this ceiling.
        ceiling = np.expm1(w) * np.minimum(0.25, 1 / (np.e * w) / -np.expm1(-w))
        share, waiting = np.empty(n), np.arange(n)
        while len(waiting):
            share[waiting], height = generator.random((2, len(waiting)))
            q = share[waiting]
            waiting = waiting[height * ceiling[waiting] > q**2 * np.expm1(w[waiting] * (1 - q**2))]
        directions = generator.normal(size=(2, n, 3))
        directions /= np.linalg.norm(directions, axis=2, keepdims=True)
        vectors = directions * np.array([radius, share * np.sqrt(2 * w) * self._dispersion])[..., np.newaxis]
        positions, velocities = vectors - vectors.mean(axis=1, keepdims=True)
        return positions, velocities
