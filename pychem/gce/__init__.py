"""One-zone galactic chemical evolution. Times are in Gyr, masses in solar masses and abundances in dex."""

from pychem.gce.batch import Batch, Births
from pychem.gce.elements import PAPER_ELEMENTS
from pychem.gce.evolution import evolve
from pychem.gce.flexce import ab0_table
from pychem.gce.grid import Grid
from pychem.gce.imf import BELL, KROUPA, SALPETER, PowerLawIMF
from pychem.gce.inflow import ConstantGas, DelayedInflow, DoubleInflow, ExponentialInflow, Inflow
from pychem.gce.mock import mock_stars
from pychem.gce.model import Model
from pychem.gce.presets import DWARF_AS_PRINTED, DWARF_FID, FIDUCIALS, MODELS, MW_FID, PAPER_GRID
from pychem.gce.settings import model_toml, read_model
from pychem.gce.track import Track, Tracks
from pychem.gce.type_ia import Delays, ExponentialDelays, PowerLawDelays, PromptDelays, SingleDegenerateDelays
from pychem.gce.yields.constant import ConstantYields
from pychem.gce.yields.sets import YIELD_SETS, Yields
from pychem.gce.yields.tables import YieldTable

__all__ = [
    "BELL",
    "DWARF_AS_PRINTED",
    "DWARF_FID",
    "FIDUCIALS",
    "KROUPA",
    "MODELS",
    "MW_FID",
    "PAPER_ELEMENTS",
    "PAPER_GRID",
    "SALPETER",
    "YIELD_SETS",
    "Batch",
    "Births",
    "ConstantGas",
    "ConstantYields",
    "DelayedInflow",
    "Delays",
    "DoubleInflow",
    "ExponentialDelays",
    "ExponentialInflow",
    "Grid",
    "Inflow",
    "Model",
    "PowerLawDelays",
    "PowerLawIMF",
    "PromptDelays",
    "SingleDegenerateDelays",
    "Track",
    "Tracks",
    "YieldTable",
    "Yields",
    "ab0_table",
    "evolve",
    "mock_stars",
    "model_toml",
    "read_model",
]
