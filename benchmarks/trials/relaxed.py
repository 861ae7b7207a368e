"""The ellipticity row of the `relaxed` suite, from as many of its 16 replicas as you can afford.

python -m benchmarks.trials.relaxed [REPLICAS]

Each replica costs about three minutes. With fewer than 16, snapshots of different times are stacked to make up the
stars. That averages less over each replica's own shape, so it is a stand-in for the suite.
"""

import sys
from dataclasses import replace

import numpy as np

from pychem import mergers, nbody
from pychem.mergers import features


def stacked(simulation, times):
    snapshots = [x - np.median(x, axis=0) for x in simulation.snapshots()]
    apart = len(snapshots) // times
    stacks = [np.vstack(snapshots[first::apart][:times]) for first in range(apart)]
    return nbody.Simulation(simulation.name, simulation.is_merger, np.zeros(apart), stacks.__iter__)


def report(name, observed):
    trials = mergers.validate(observed, features=["ellipticity"], splits=0, rng=0, backend="python")
    print(name, trials.query("not drop_pc1").groupby("classifier")["error"].mean().round(3).to_dict())


if __name__ == "__main__":
    replicas = int(sys.argv[1]) if sys.argv[1:] else 2
    runs = [replace(run, replicas=replicas) for run in nbody.PRESETS["relaxed"]]
    simulations = [stacked(each, 16 // replicas) for each in nbody.simulate(runs)]
    report("Equal counts, within 4 half-number radii:", mergers.observe(simulations, rng=0))
    features.APERTURE = 2
    report("Equal counts, within 2:", mergers.observe(simulations, rng=0))
