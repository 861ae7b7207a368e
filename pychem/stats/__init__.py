"""Statistical methods on plain arrays. Those from R have one signature and two engines."""

from typing import TYPE_CHECKING

from pychem.core.lazy import lazy_exports

# Each method is imported on first use: numba takes longer to load than a small job to run, and scikit-learn a second.
_EXPORTS = {
    "classifiers": ["C50", "KNN", "SVM"],
    "comparisons": ["Comparisons", "dunnett"],
    "components": ["PrComp", "prcomp"],
    "engine": ["Backend", "Engine"],
    "gap": ["Gap", "gap_statistic"],
    "manifold": ["isomap"],
    "mixture": ["mixture_groups"],
    "neighbour_joining": ["Distance", "Phylo", "nj", "nj_engine", "nj_of_points"],
    "shapley": ["grid_shapley"],
    "ward": ["HClust", "hclust", "hclust_engine"],
}

if TYPE_CHECKING:
    from pychem.stats.classifiers import C50, KNN, SVM
    from pychem.stats.comparisons import Comparisons, dunnett
    from pychem.stats.components import PrComp, prcomp
    from pychem.stats.engine import Backend, Engine
    from pychem.stats.gap import Gap, gap_statistic
    from pychem.stats.manifold import isomap
    from pychem.stats.mixture import mixture_groups
    from pychem.stats.neighbour_joining import Distance, Phylo, nj, nj_engine, nj_of_points
    from pychem.stats.shapley import grid_shapley
    from pychem.stats.ward import HClust, hclust, hclust_engine
else:
    __getattr__, __dir__ = lazy_exports(__name__, _EXPORTS)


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
