"""The page, tables and figures of a fit."""

from pychem.inference.likelihood import MOST_HISTORIES
from pychem.report import verdict
from pychem.report.fit.page import write
from pychem.report.fit.wording import findings

__all__ = ["FILES", "findings", "write"]

#: All that may be written, so that a folder holding such a name is refused before the work.
FILES = (
    *("parameters.csv", "stars.csv", "samples.csv", "samples.npz", "checks.csv", "model.toml"),
    *(f"model_{history + 1}.toml" for history in range(MOST_HISTORIES)),
    *("tracks.png", "distributions.png", "residuals.png", "corner.png"),
    *verdict.FILES,
)
