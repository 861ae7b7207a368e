"""Compiled walks over stacks of trees, each tree given as its (parent, child) edges in preorder."""

from pychem.phylo.kernels.clades import clade_sizes, split_hashes, tips_below
from pychem.phylo.kernels.transfer import transfer_distances

__all__ = ["clade_sizes", "split_hashes", "tips_below", "transfer_distances"]
