"""The page, tables and figures of a survey plan."""

from pychem.report.planning.page import findings, write

__all__ = ["findings", "write"]
