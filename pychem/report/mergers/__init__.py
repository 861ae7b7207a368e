"""The pages, tables and figures of the merger study and of a cluster's verdict."""

from pychem.report.mergers.page import findings, verdict_findings, write, write_verdict

__all__ = ["FILES", "VERDICT_FILES", "findings", "verdict_findings", "write", "write_verdict"]

#: All that may be written, so that a folder holding such a name is refused before the work.
FILES = ("errors.csv", "trials.csv", "mocks.csv", "errors.png", "components.png", "ellipticities.png", "snapshots.png")
VERDICT_FILES = ("cluster.png",)
