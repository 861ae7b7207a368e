"""The page, tables and figures of a survey plan."""

from pychem.report.planning.page import findings, write

__all__ = ["FILES", "findings", "write"]

#: All that may be written, so that a folder holding such a name is refused before the work.
FILES = ("chances.csv", "elements.csv", "chances.png", "elements.png")
