"""The leapfrog's moves."""

import numpy as np

from pychem.core.jit import kernel


@kernel
def kick_and_drift(
    masses: np.ndarray,
    x: np.ndarray,
    v: np.ndarray,
    own: np.ndarray,
    outside: np.ndarray | None,
    kick: float,
    drift: float,
    ledger: np.ndarray,
) -> None:
    """Accelerate the stars for the time ``kick``, and then move them for the time ``drift``.

    What ``outside`` does to the mean velocity is added to ``ledger[:3]``, and its work to ``ledger[3]``.
    """
    if outside is not None:
        total = work = px = py = pz = 0.0
        for star in range(len(masses)):
            mass, power = masses[star], 0.0
            for axis in range(3):
                pull = outside[star, axis]
                power += pull * (v[star, axis] + kick / 2 * (own[star, axis] + pull))
                v[star, axis] += kick * pull
            total, work = total + mass, work + mass * power
            px, py, pz = px + mass * outside[star, 0], py + mass * outside[star, 1], pz + mass * outside[star, 2]
        ledger[0] += kick * px / total
        ledger[1] += kick * py / total
        ledger[2] += kick * pz / total
        ledger[3] += kick * work
    for star in range(len(masses)):
        for axis in range(3):
            v[star, axis] += kick * own[star, axis]
            x[star, axis] += drift * v[star, axis]
