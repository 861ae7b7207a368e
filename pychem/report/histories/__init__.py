"""The page, tables and figures of a study of chemical histories."""

from pychem.report.histories.page import findings, write

__all__ = ["findings", "write"]
