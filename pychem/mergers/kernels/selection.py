"""Choosing a mock's stars, and measuring their motions."""

import numpy as np

from pychem.core.jit import kernel


@kernel
def add_up_chances(
    places: np.ndarray, order: np.ndarray, crowded: float, patches: np.ndarray, scale: float, totals: np.ndarray
) -> None:
    """The running total, over the stars in ``order``, of the chance of being catalogued.

    Half the stars are lost at the radius ``crowded``. ``patches`` is a square map of the completeness about the
    centre, with ``scale`` cells to the unit of length, and must cover all these stars.
    """
    total, middle = 0.0, len(patches) / 2
    for rank in range(len(order)):
        x, y = places[0, order[rank]], places[1, order[rank]]
        cubed = (x * x + y * y) * np.sqrt(x * x + y * y) + 1e-30
        total += cubed / (cubed + crowded**3) * patches[int(middle + scale * x), int(middle + scale * y)]
        totals[rank] = total


@kernel
def pick(
    places: np.ndarray,
    motions: np.ndarray,
    order: np.ndarray,
    totals: np.ndarray,
    offset: float,
    weights: np.ndarray,
    seen: np.ndarray,
) -> float:
    """Fill ``seen`` with the places and motions of stars at equal steps of ``totals``, and so in order of radius.

    Returns their mean squared motion along one axis, with the squares of ``weights``.
    """
    n, rank, squares, weight = len(weights), 0, 0.0, 1e-200
    for star in range(n):
        while rank < len(totals) - 1 and totals[rank] < (star + offset) * (totals[-1] / n):
            rank += 1
        for axis in range(2):
            seen[0, star, axis], seen[1, star, axis] = places[axis, order[rank]], motions[axis, order[rank]]
        squares += weights[star] ** 2 * (seen[1, star, 0] ** 2 + seen[1, star, 1] ** 2)
        weight += weights[star] ** 2
    return squares / weight / 2


@kernel
def measure(motions: np.ndarray, factor: float, roots: np.ndarray, normals: np.ndarray) -> None:
    """Scale the motions, and add errors whose covariances' Cholesky factors are ``roots``: xx, yx, yy."""
    for star in range(len(motions)):
        first, second = normals[star, 0], normals[star, 1]
        motions[star, 0] = factor * motions[star, 0] + roots[star, 0] * first
        motions[star, 1] = factor * motions[star, 1] + roots[star, 1] * first + roots[star, 2] * second
