"""Users' tables of distances: a symmetric matrix, or its lower triangle column by column (condensed)."""

import math

import numpy as np

from pychem.core.checks import finite_array
from pychem.core.errors import InputError
from pychem.core.tasks import chunks
from pychem.stats.neighbour_joining import filling
from pychem.stats.neighbour_joining.joins import Work


def count_tips(table: np.ndarray) -> int:
    if table.ndim == 1:
        n = (1 + math.isqrt(1 + 8 * len(table))) // 2
        if n * (n - 1) // 2 != len(table):
            raise InputError(f"A condensed vector has n (n - 1) / 2 distances, and {len(table)} is no such number.")
        return n
    if len(table) != table.shape[1]:
        raise InputError(f"distances must be square, not {len(table)} by {table.shape[1]}. For points, use phylo.nj.")
    return len(table)


def condensed(table: np.ndarray) -> np.ndarray:
    """A matrix must be finite, and symmetric but for rounding. As in R, its lower triangle counts."""
    if table.ndim == 1:
        return table
    square = finite_array("distances", table, 2)
    tolerance = 1e-6 * np.abs(square[:1]).max(initial=0)
    tiles = chunks(len(square), 256)
    for k, rows in enumerate(tiles):
        if any(np.abs(square[rows, cols] - square[cols, rows].T).max() > tolerance for cols in tiles[: k + 1]):
            raise InputError("distances is not symmetric. If it holds one triangle only, pass d + d.T.")
    return square.T[~np.tri(len(square), dtype=bool)]


def fill(work: Work, table: np.ndarray, n: int) -> float:
    """Copy the table to the triangle, with the tips that lie farthest from a sample of the others last.

    Returns ``largest`` for `joins.build`.
    """
    sample = np.arange(0, n, 1 + n // 64)[: n // 16]
    if table.ndim == 2:
        square = np.ascontiguousarray(table.T if table.flags.f_contiguous else table)
        with np.errstate(all="ignore"):  # Bad values are refused below.
            order = square[sample].sum(axis=0).argsort()
        keys = (np.sin(np.arange(1, n + 1)).view(np.uint64) >> 8 | 1).astype(np.uint32)  # Their low bits are noise.
        largest: float = filling.from_square(work, square, order, keys, np.zeros(n, np.uint64))
        if not np.isnan(largest):
            return largest
    vector, tips = condensed(table), np.arange(n)
    low, high = np.minimum.outer(sample, tips), np.maximum.outer(sample, tips)
    order = vector[low * (2 * n - low - 3) // 2 + high - 1].sum(axis=0, where=low < high).argsort()
    filling.from_condensed(work, vector, order)
    return np.nan
