"""Ward's minimum-variance clustering."""

from pychem.stats.ward.clustering import HClust, hclust, hclust_engine

__all__ = ["HClust", "hclust", "hclust_engine"]
