"""The pages, tables and figures of the merger study and of a cluster's verdict."""

from pychem.report.mergers.page import findings, verdict_findings, write, write_verdict

__all__ = ["findings", "verdict_findings", "write", "write_verdict"]
