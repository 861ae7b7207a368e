"""One history or more: the verdict with which trees, groups and fits open. See docs/verdict.md."""

from pychem.inference.verdict.result import HistoryVerdict
from pychem.inference.verdict.rule import count_histories

__all__ = ["HistoryVerdict", "count_histories"]
