"""Softened N-body runs of star clusters, alone or in a galaxy, with G = 1."""

from pychem.nbody.builders import Cloud, Cluster, Orbit
from pychem.nbody.forces import accelerations, energy
from pychem.nbody.galaxy import Force, Halo, Tide
from pychem.nbody.king import King
from pychem.nbody.particles import Particles
from pychem.nbody.plans import read_plan
from pychem.nbody.presets import PRESETS
from pychem.nbody.readers import Snapshot, read_snapshots
from pychem.nbody.runs import Run
from pychem.nbody.simulation import Simulation
from pychem.nbody.suite import default_folder, simulate

__all__ = [
    "PRESETS",
    "Cloud",
    "Cluster",
    "Force",
    "Halo",
    "King",
    "Orbit",
    "Particles",
    "Run",
    "Simulation",
    "Snapshot",
    "Tide",
    "accelerations",
    "default_folder",
    "energy",
    "read_plan",
    "read_snapshots",
    "simulate",
]
