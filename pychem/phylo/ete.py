"""To and from ete3, node by node: its own Newick reader and writer alter awkward names."""

import math
import warnings
from typing import TYPE_CHECKING

import numpy as np

from pychem.phylo.nodes import Nodes

if TYPE_CHECKING:
    import ete3


def write(nodes: Nodes, support: np.ndarray | None) -> "ete3.Tree":
    with warnings.catch_warnings():
        # ete3 warns dozens of times about its own source when first imported.
        warnings.simplefilter("ignore")
        import ete3

    made = [ete3.Tree(name=nodes.names[0], dist=0.0)]
    for parent, length, name in zip(nodes.parents[1:], nodes.lengths[1:], nodes.names[1:], strict=True):
        made.append(made[parent].add_child(name=name, dist=None if math.isnan(length) else length))
    for node, share in zip(made[1:], () if support is None else support, strict=False):
        if not math.isnan(share):
            node.support = share
    return made[0]


def read(root: "ete3.Tree") -> tuple[Nodes, np.ndarray | None]:
    """The nodes, and each edge's support from 0 to 1 if the tree has any but ete3's default."""
    nodes, given = Nodes(), []
    pending = [(root, -1)]
    while pending:
        node, parent = pending.pop()
        position = nodes.add(parent, node.dist, str(node.name))
        given.append(node.support if node.children else 1.0)
        pending.extend((child, position) for child in reversed(node.children))
    support = np.array(given[1:])
    if (support == 1).all() or support.max() > 100:
        return nodes, None
    # Among percentages, a 1 is far likelier to be the default than a value.
    return nodes, np.where(support == 1, np.nan, support / 100) if support.max() > 1 else support
