"""The page, tables and figures of a tree of stars."""

from pychem.report import verdict
from pychem.report.trees.page import write
from pychem.report.trees.sentences import findings

__all__ = ["FILES", "findings", "write"]

#: All that may be written, so that a folder holding such a name is refused before the work.
FILES = (
    "tree.nwk",
    "transfer.nwk",
    "consensus.nwk",
    "stars.csv",
    "branches.csv",
    "rectangular.png",
    "unrooted.png",
    "planes.png",
    "paths.png",
    "uncollapsed.png",
    *verdict.FILES,
)
