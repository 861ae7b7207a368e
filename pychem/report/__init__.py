"""Result folders: tables, figures, ``summary.json`` and one self-contained ``report.html``."""

from pychem.report.writing import write

__all__ = ["write"]
