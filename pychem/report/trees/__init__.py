"""The page, tables and figures of a tree of stars."""

from pychem.report.trees.page import findings, write

__all__ = ["FILES", "findings", "write"]

#: All that may be written, so that a folder holding such a name is refused before the work.
FILES = (
    "tree.nwk",
    "consensus.nwk",
    "stars.csv",
    "branches.csv",
    "rectangular.png",
    "unrooted.png",
    "paths.png",
    "uncollapsed.png",
)
