"""The choice between R and its Python twin."""

import functools
import importlib.metadata
import os
from dataclasses import dataclass
from typing import Literal

import numpy as np

import pychem
import r_bridge
from pychem.core.errors import InputError

Backend = Literal["auto", "r", "python"]

#: "auto" uses R for jobs that it would finish within this many seconds.
PATIENCE = 2.0


@dataclass(frozen=True, repr=False)
class Engine:
    """The engine that computed a result.

    Attributes
    ----------
    name : {"r", "python"}
        R itself, or its Python twin.
    versions : dict
        The version of each package that took part.

    Examples
    --------
    >>> from pychem import stats
    >>> stats.hclust([0, 1, 5], backend="python").engine.name
    'python'
    """

    name: Literal["r", "python"]
    versions: dict[str, str]

    def __repr__(self) -> str:
        return f"{self.name} ({', '.join(f'{part} {version}' for part, version in self.versions.items())})"


def choose_engine(backend: str | None, *packages: str, r_seconds: float) -> Engine:
    """The engine for a job that needs these R packages and would take R about ``r_seconds``."""
    choice = str(backend or "auto").lower()
    if choice == "auto":
        choice = os.environ.get("PYCHEM_BACKEND", "").lower() or "auto"
    if choice not in ("auto", "r", "python"):
        raise InputError(f"The backend (or PYCHEM_BACKEND) must be auto, r or python, not {choice!r}.")
    if choice == "r" or (choice == "auto" and r_seconds <= PATIENCE and r_bridge.available(*packages)):
        return Engine("r", r_bridge.versions(*packages))
    return Engine("python", {"pychem": pychem.__version__, "numba": _numba_version(), "numpy": np.__version__})


@functools.cache
def _numba_version() -> str:
    """Without importing it, for the methods that compile nothing."""
    return importlib.metadata.version("numba")
