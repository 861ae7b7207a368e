"""A cheap stand-in for the ellipticity row of the `relaxed` suite, at a twelfth of its cost.

python -m benchmarks.trials.relaxed

Each of the suite's runs becomes 12 replicas of 1,000 stars, seen at the same relaxation age. Three snapshots are
stacked, for about as many stars as the suite's smallest runs have.
`pychem mergers study --preset relaxed` is the real thing.
"""

from dataclasses import replace

import numpy as np

from pychem import mergers, nbody
from pychem.mergers import features

STARS, REPLICAS, STACKED = 1000, 12, 3


def smaller(run):
    shrink = STARS / run.n_stars
    clusters = [replace(each, n_stars=each.n_stars * shrink) for each in run.clusters]
    return replace(run, clusters=clusters, start=run.start * shrink, n_snapshots=36, replicas=REPLICAS)


def stacked(simulation):
    snapshots = list(simulation.snapshots())
    apart = len(snapshots) // STACKED
    stacks = [np.vstack(snapshots[first::apart]) for first in range(apart)]
    return nbody.Simulation(simulation.name, simulation.is_merger, np.zeros(apart), stacks.__iter__)


if __name__ == "__main__":
    simulations = [stacked(each) for each in nbody.simulate([smaller(run) for run in nbody.PRESETS["relaxed"]])]
    for aperture in (features.APERTURE, 2):
        features.APERTURE = aperture
        mocks = mergers.observe(simulations, rng=0)
        trials = mergers.validate(mocks, features=["ellipticity"], splits=0, rng=0, backend="python")
        errors = trials.query("not drop_pc1").groupby("classifier")["error"].mean()
        print(f"Within {aperture:g} half-number radii:", errors.round(3).to_dict())
