"""Statistical methods on plain arrays. Those from R have one signature and two engines."""

from typing import TYPE_CHECKING, Any

from pychem.stats.comparisons import Comparisons, dunnett
from pychem.stats.components import PrComp, prcomp
from pychem.stats.engine import Backend, Engine
from pychem.stats.gap import Gap, gap_statistic
from pychem.stats.manifold import isomap
from pychem.stats.mixture import mixture_groups
from pychem.stats.neighbour_joining import Distance, Phylo, nj, nj_engine, nj_of_points
from pychem.stats.shapley import grid_shapley
from pychem.stats.ward import HClust, hclust, hclust_engine

if TYPE_CHECKING:
    from pychem.stats.classifiers import C50, KNN, SVM

__all__ = [
    "C50",
    "KNN",
    "SVM",
    "Backend",
    "Comparisons",
    "Distance",
    "Engine",
    "Gap",
    "HClust",
    "Phylo",
    "PrComp",
    "dunnett",
    "gap_statistic",
    "grid_shapley",
    "hclust",
    "hclust_engine",
    "isomap",
    "mixture_groups",
    "nj",
    "nj_engine",
    "nj_of_points",
    "prcomp",
]


def __getattr__(name: str) -> Any:
    # The classifiers import scikit-learn, which would add a second to every start.
    if name in ("C50", "KNN", "SVM"):
        from pychem.stats import classifiers

        return getattr(classifiers, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
