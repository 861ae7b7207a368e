"""Isomap."""

from pychem.stats.manifold.embedding import isomap

__all__ = ["isomap"]
