"""What a referee would ask of any division of stars, be it a tree's branches or a clustering's groups.

Does it recover known origins better than chance, and than [Fe/H] alone? Does it merely follow the stars' atmospheres or
their spectra? Does it survive the removal of such trends? See docs/referee.md.
"""

from pychem.studies.referee.detrending import Trends, detrend
from pychem.studies.referee.metallicity import Steps, metallicity_steps, over_iron
from pychem.studies.referee.origins import Recovery, noting_lost_origins, with_origins
from pychem.studies.referee.reviewing import Review, review
from pychem.studies.referee.systematics import Systematic

__all__ = [
    "Recovery",
    "Review",
    "Steps",
    "Systematic",
    "Trends",
    "detrend",
    "metallicity_steps",
    "noting_lost_origins",
    "over_iron",
    "review",
    "with_origins",
]
