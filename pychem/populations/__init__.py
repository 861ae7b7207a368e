"""Groups of stars with like abundances: Ward's hierarchy, how many groups it holds, and their ages."""

from pychem.populations.ages import DistinctAges, compare_ages, distinct_ages
from pychem.populations.chemistry import FAMILIES, family, high_alpha
from pychem.populations.choice import find_groups
from pychem.populations.hierarchy import Hierarchy, ward
from pychem.populations.stability import Stability, stability

__all__ = [
    "FAMILIES",
    "DistinctAges",
    "Hierarchy",
    "Stability",
    "compare_ages",
    "distinct_ages",
    "family",
    "find_groups",
    "high_alpha",
    "stability",
    "ward",
]
