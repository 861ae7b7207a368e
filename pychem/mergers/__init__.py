"""Telling merged star clusters from monolithic ones, by their proper motions and their shape on the sky."""

from pychem.mergers.features import deciles, ellipticity
from pychem.mergers.members import Members, read_members
from pychem.mergers.mocks import FEATURES, Mocks, observe
from pychem.mergers.pools import Library, library
from pychem.mergers.priors import library_runs
from pychem.mergers.validation import CLASSIFIERS, validate
from pychem.mergers.verdict import Verdict, classify

__all__ = [
    "CLASSIFIERS",
    "FEATURES",
    "Library",
    "Members",
    "Mocks",
    "Verdict",
    "classify",
    "deciles",
    "ellipticity",
    "library",
    "library_runs",
    "observe",
    "read_members",
    "validate",
]
