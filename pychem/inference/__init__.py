"""Fitting chemical evolution histories to stars. Times are in Gyr and abundances in dex."""

from pychem.inference.fitting import Fit, fit, fit_each
from pychem.inference.likelihood import Likelihood
from pychem.inference.mock import mock_dwarf
from pychem.inference.observations import Observations
from pychem.inference.predictive import Check, check
from pychem.inference.priors import Prior
from pychem.inference.search import BestFit, best_fit
from pychem.inference.setups import Setup
from pychem.inference.verdict import HistoryVerdict, count_histories

__all__ = [
    "BestFit",
    "Check",
    "Fit",
    "HistoryVerdict",
    "Likelihood",
    "Observations",
    "Prior",
    "Setup",
    "best_fit",
    "check",
    "count_histories",
    "fit",
    "fit_each",
    "mock_dwarf",
]
