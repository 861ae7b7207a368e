"""How much softening slows relaxation: the time for the heavy stars of a King model to sink, against the formula.

python -m benchmarks.trials.relaxation
"""

import tempfile

import numpy as np

from pychem import nbody

SEEDS = 24
#: In relaxation times.
DURATION = 0.2


def sinking(softening, dt, folder):
    """The energy per unit mass that the heavier stars lose in DURATION, as its mean and standard error."""
    cluster = nbody.Cluster(5, 1000, mass_range=6, mass_slope=2)
    relaxation = nbody.Run("", [cluster], softening=softening).relaxation_time
    settings = {"start": 0, "interval": DURATION * relaxation, "n_snapshots": 2, "softening": softening, "dt": dt}
    lost = []
    for simulation in nbody.simulate([nbody.Run(str(k), [cluster], **settings) for k in range(SEEDS)], folder):
        energies = []
        for stars in simulation.particles():
            apart = np.linalg.norm(stars.positions - stars.positions[:, np.newaxis], axis=2) + np.diag([np.inf] * 1000)
            energies.append((stars.velocities**2).sum(axis=1) / 2 - (stars.masses / np.hypot(apart, softening)).sum(1))
        lost.append(-np.polyfit(stars.masses / stars.masses.mean(), energies[1] - energies[0], 1)[0])
    return relaxation, np.mean(lost), np.std(lost, ddof=1) / np.sqrt(SEEDS)


if __name__ == "__main__":
    print("If the formula holds, the loss is the same at every softening.")
    for softening, dt in [(0.003, 1 / 512), (0.03, 1 / 32), (0.05, 1 / 16)]:
        with tempfile.TemporaryDirectory() as folder:
            print(
                "softening {}: relaxation time {:.0f}, loss {:.4f} +- {:.4f}".format(
                    softening, *sinking(softening, dt, folder)
                )
            )
