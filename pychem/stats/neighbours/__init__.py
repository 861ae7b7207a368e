"""The exact nearest-neighbour search that Ward's method and Isomap share."""

from pychem.stats.neighbours.search import nearest_points

__all__ = ["nearest_points"]
