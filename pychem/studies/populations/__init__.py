"""Which groups do a catalogue's abundances hold?

After Ratcliffe, Ness, Johnston & Sen (2020), "Tracing the assembly of the Milky Way's disk through abundance
clustering"; see docs/populations.md.
"""

from pychem.studies.populations.paper import PAPER
from pychem.studies.populations.sample import mock_disc
from pychem.studies.populations.study import Populations, run

__all__ = ["PAPER", "Populations", "mock_disc", "run"]
