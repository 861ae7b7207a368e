"""The page, tables and figures of the groups in a sample of stars."""

from pychem.report import verdict
from pychem.report.populations.findings import findings
from pychem.report.populations.page import write

__all__ = ["FILES", "findings", "write"]

_TABLES = ("groups", "stability", "gap", "ages", "assigned", "paper_gap", "paper_ages")
_FIGURES = (
    *("hierarchy", "all_planes", "gap_curve", "paper_hierarchy", "paper_planes", "groups_by_k", "contours"),
    *("by_eye", "two_groups", "projections", "correlations", "loadings"),
)
#: All that may be written, so that a folder holding such a name is refused before the work.
FILES = (*(f"{name}.csv" for name in _TABLES), *(f"{name}.png" for name in _FIGURES), *verdict.FILES)
