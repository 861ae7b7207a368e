"""Undoing the shear that straightens a posterior's ridges."""

import numpy as np

from pychem.core.jit import kernel

#: No leader is taken to lie further out than this, so that a wild proposal stays finite.
FARTHEST = 1e3


@kernel
def unshear(centre: np.ndarray, basis: np.ndarray, shifts: np.ndarray, leaders: np.ndarray, points: np.ndarray) -> None:
    """Restore ``points`` in place, as a `Bend` describes. Each leader is settled by the pairs of those before it.

    ``leaders`` is scratch space, a value for each.
    """
    for point in points:
        for later in range(len(leaders)):
            leader = 0.0
            for k in range(len(point)):
                leader += (point[k] - centre[k]) * basis[k, later]
            leaders[later] = min(max(leader, -FARTHEST), FARTHEST)
            for earlier in range(later + 1):
                pair = earlier * len(leaders) - earlier * (earlier + 1) // 2 + later
                term, shift = leaders[earlier] * leaders[later], shifts[pair]
                for k in range(len(point)):
                    point[k] += term * shift[k]
