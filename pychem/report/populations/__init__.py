"""The page, tables and figures of the groups in a sample of stars."""

from pychem.report.populations.page import findings, write

__all__ = ["findings", "write"]
