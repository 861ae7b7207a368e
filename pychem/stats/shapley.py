"""Exact Shapley values of a function that is known on a whole grid."""

import itertools
import math

import numpy as np
from numpy.typing import ArrayLike

from pychem.core.checks import finite_array
from pychem.core.errors import InputError


def grid_shapley(values: ArrayLike) -> np.ndarray:
    """The Shapley value of each parameter at each point of a full grid.

    A parameter that is left out is averaged over its levels. On a full grid the parameters are
    independent, so this equals interventional SHAP with the grid as background, with no sampling.

    Parameters
    ----------
    values : array_like
        The function on the grid, with an axis for each parameter (at most 16).

    Returns
    -------
    numpy.ndarray
        The shape of ``values`` with a last axis of parameters, along which it sums to the value minus the grid's mean.

    References
    ----------
    Lundberg & Lee (2017), Advances in Neural Information Processing Systems 30.

    Examples
    --------
    >>> grid_shapley([[0, 1], [10, 11]])[1, 0]
    array([ 5. , -0.5])
    """
    grid = finite_array("values", values, *range(65))
    if not grid.size or not 1 <= grid.ndim <= 16:
        raise InputError(f"values must be a grid of 1 to 16 parameters, not an array of shape {grid.shape}.")
    axes = range(grid.ndim)
    known = {
        frozenset(kept): grid.mean(axis=tuple(set(axes) - set(kept)), keepdims=True)
        for size in range(grid.ndim + 1)
        for kept in itertools.combinations(axes, size)
    }
    result = np.zeros((*grid.shape, grid.ndim))
    for kept, without in known.items():
        for axis in set(axes) - kept:
            result[..., axis] += (known[kept | {axis}] - without) / (grid.ndim * math.comb(grid.ndim - 1, len(kept)))
    return result
