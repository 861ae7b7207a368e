"""The pages, tables and figures of the merger study and of a cluster's verdict."""

from pychem.report.mergers.page import findings, write
from pychem.report.mergers.verdict_page import overview, verdict_findings, write_verdict, write_verdicts

__all__ = [
    "FILES",
    "VERDICT_FILES",
    "findings",
    "overview",
    "verdict_findings",
    "write",
    "write_verdict",
    "write_verdicts",
]

#: All that may be written, so that a folder holding such a name is refused before the work.
FILES = ("errors.csv", "trials.csv", "mocks.csv", "errors.png", "components.png", "ellipticities.png", "snapshots.png")
VERDICT_FILES = ("verdicts.csv", "mocks.csv", "cluster.png", "features.png", "calibration.png")
