"""The fewest tips that must change sides to turn a split into one of another tree's.

Take a clade A of the reference tree and a clade B of the other. They differ by |A| + s tips, where s is the sum over
B's tips of -1 for a tip in A and +1 for one outside; A and the complement of B differ by n - |A| - s. So A needs only
the least and the greatest s over the other tree, and s adds up from children to parents.

With the tips numbered in the reference's preorder, A is a range, and a tip's sign is two comparisons. One walk up the
other tree carries the sums of a block of clades side by side, which the compiler turns into vector instructions. The
walk holds one row of sums for each level, so its memory stays in the cache.
"""

import numpy as np

from pychem.core.jit import kernel

BLOCK = 512


def transfer_distances(edge: np.ndarray, position: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    """By (tree, clade): the distance to the tree's nearest split.

    A clade is the tips whose ``position`` is from ``first`` to before ``end``.
    """
    n, size = len(position), (end - first).astype(np.int32)
    least, greatest = np.zeros((2, len(edge), len(size)), np.int32)
    sums, level = np.zeros((edge.shape[1] + 1, min(BLOCK, len(size))), np.int32), np.zeros(edge.shape[1] + 1, np.int64)
    ranges = (np.ascontiguousarray(each, np.int32) for each in (edge, position, first, end))
    _extreme_sums(*ranges, level, sums, least, greatest)
    # Any one tip of the smaller side is a split of every tree.
    return np.minimum(np.minimum(size + least, n - size - greatest), np.minimum(size, n - size) - 1)


@kernel
def _extreme_sums(
    edge: np.ndarray,
    position: np.ndarray,
    first: np.ndarray,
    end: np.ndarray,
    level: np.ndarray,
    sums: np.ndarray,
    least: np.ndarray,
    greatest: np.ndarray,
) -> None:
    for tree in range(len(edge)):
        for row in range(edge.shape[1]):
            level[edge[tree, row, 1]] = level[edge[tree, row, 0]] + 1
        for start in range(0, len(first), BLOCK):
            block = slice(start, start + BLOCK)
            begins, ends, low, high = first[block], end[block], least[tree, block], greatest[tree, block]
            for row in range(edge.shape[1] - 1, -1, -1):
                child = edge[tree, row, 1]
                own, parents = sums[level[child]], sums[level[child] - 1]
                if child < len(position):
                    place = position[child]
                    for k in range(len(begins)):
                        parents[k] += 1 - 2 * ((begins[k] <= place) & (place < ends[k]))
                else:
                    for k in range(len(begins)):
                        low[k], high[k] = min(low[k], own[k]), max(high[k], own[k])
                    for k in range(len(begins)):
                        parents[k] += own[k]
                        own[k] = 0
