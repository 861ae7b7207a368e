"""The figures of the chemical-histories study. Each takes the study and returns a matplotlib figure."""

from pychem.report.histories.figures.examples import (
    example_budgets,
    example_mixtures,
    example_paths,
    example_planes,
    example_trees,
)
from pychem.report.histories.figures.fiducials import (
    enrichment,
    fiducial_planes,
    fiducial_trees,
    joint_tree,
    star_formation,
)
from pychem.report.histories.figures.grid import purities, shapley_values, trees_against_mixtures

__all__ = [
    "enrichment",
    "example_budgets",
    "example_mixtures",
    "example_paths",
    "example_planes",
    "example_trees",
    "fiducial_planes",
    "fiducial_trees",
    "joint_tree",
    "purities",
    "shapley_values",
    "star_formation",
    "trees_against_mixtures",
]
