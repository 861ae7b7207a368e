"""Trees of stars: building them, judging their branches, and exchanging them."""

from pychem.phylo.bipartition import Bipartition, purity
from pychem.phylo.building import Trees, nj, nj_many
from pychem.phylo.support import Supported, supported_nj
from pychem.phylo.transfer import transfer_support
from pychem.phylo.tree import Tree

__all__ = ["Bipartition", "Supported", "Tree", "Trees", "nj", "nj_many", "purity", "supported_nj", "transfer_support"]
