"""Result folders: tables, figures, ``summary.json`` and one self-contained ``report.html``."""

from typing import TYPE_CHECKING

from pychem.core.lazy import lazy_exports

if TYPE_CHECKING:
    from pychem.report.writing import write
else:
    __getattr__, __dir__ = lazy_exports(__name__, {"writing": ("write",)})

__all__ = ["write"]
