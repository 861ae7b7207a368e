"""Neighbour-joining trees."""

from pychem.stats.neighbour_joining.trees import Distance, Phylo, all_comparable, nj, nj_engine, nj_of_points

__all__ = ["Distance", "Phylo", "all_comparable", "nj", "nj_engine", "nj_of_points"]
