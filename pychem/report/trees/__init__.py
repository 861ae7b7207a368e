"""The page, tables and figures of a tree of stars."""

from pychem.report.trees.page import findings, write

__all__ = ["findings", "write"]
