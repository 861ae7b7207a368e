"""The page, tables and figures of the groups in a sample of stars."""

from pychem.report.populations.page import findings, write

__all__ = ["FILES", "findings", "write"]

#: All that may be written, so that a folder holding such a name is refused before the work.
FILES = (
    "groups.csv",
    "stability.csv",
    "gap.csv",
    "ages.csv",
    "hierarchy.png",
    "all_planes.png",
    "gap_curve.png",
    "groups_by_k.png",
    "contours.png",
    "by_eye.png",
    "two_groups.png",
    "projections.png",
    "correlations.png",
    "loadings.png",
    "assigned.csv",
)
