"""The tips below each edge: counted, listed or hashed."""

import numpy as np

from pychem.core.jit import kernel


def clade_sizes(edge: np.ndarray, n_tips: int) -> np.ndarray:
    """By (tree, edge): how many tips lie below."""
    sizes = np.zeros((len(edge), edge.shape[1] + 1), np.int64)
    sizes[:, :n_tips] = 1
    _add_up(np.ascontiguousarray(edge), sizes)
    return np.take_along_axis(sizes, edge[..., 1], axis=1)


def tips_below(edge: np.ndarray, rows: np.ndarray, n_tips: int) -> np.ndarray:
    """By (tree, tip): whether it lies below that tree's edge in ``rows``."""
    below = np.zeros((len(edge), edge.shape[1] + 1), bool)
    _pass_down(np.ascontiguousarray(edge), rows, below)
    return below[:, :n_tips]


def split_hashes(edge: np.ndarray, n_tips: int) -> np.ndarray:
    """Each tip has 63 random bits, and a split the exclusive or of one side's. A clash is vanishingly unlikely."""
    keys, hashes = np.random.default_rng(0).integers(2**63, size=edge.shape[1] + 1), np.empty(edge.shape[:2], np.int64)
    keys[n_tips:] = 0
    _hash_edges(edge, keys, keys.copy(), hashes)
    return np.minimum(hashes, hashes ^ np.bitwise_xor.reduce(keys))


@kernel
def _add_up(edge: np.ndarray, sizes: np.ndarray) -> None:
    for tree in range(len(edge)):
        for row in range(edge.shape[1] - 1, -1, -1):
            sizes[tree, edge[tree, row, 0]] += sizes[tree, edge[tree, row, 1]]


@kernel
def _pass_down(edge: np.ndarray, rows: np.ndarray, below: np.ndarray) -> None:
    for tree in range(len(edge)):
        for row in range(rows[tree], edge.shape[1]):
            below[tree, edge[tree, row, 1]] = row == rows[tree] or below[tree, edge[tree, row, 0]]


@kernel
def _hash_edges(edge: np.ndarray, keys: np.ndarray, below: np.ndarray, hashes: np.ndarray) -> None:
    for tree in range(len(edge)):
        for node in range(len(keys)):
            below[node] = keys[node]
        for row in range(edge.shape[1] - 1, -1, -1):
            hashes[tree, row] = below[edge[tree, row, 1]]
            below[edge[tree, row, 0]] ^= hashes[tree, row]
