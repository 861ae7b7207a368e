"""The figures of the populations study. Each takes the study and returns a matplotlib figure."""

from pychem.report.populations.figures.groups import all_planes, contours, gap_curve, groups_by_k, hierarchy
from pychem.report.populations.figures.structure import by_eye, correlations, loadings, projections, two_groups

__all__ = [
    "all_planes",
    "by_eye",
    "contours",
    "correlations",
    "gap_curve",
    "groups_by_k",
    "hierarchy",
    "loadings",
    "projections",
    "two_groups",
]
