"""Poisson draws of stars and supernovae, as corrections to the returns of their mean numbers."""

import numba
import numpy as np

from pychem.core.jit import helper
from pychem.core.simd import LANES, load, multiply_add, store
from pychem.gce.integrator.layout import N_IA, RETURNED, Bins, Past


@numba.njit(_nrt=True)  # numba's random numbers need the runtime that our other loops go without.
def poisson(generator: np.random.Generator, mean: float) -> float:
    return float(generator.poisson(mean))


@helper
def draw(generator: np.random.Generator, mean: float, normal: float) -> float:
    """For a large mean the normal limit is as good, and its deviates are far faster drawn beforehand."""
    return np.rint(mean + np.sqrt(mean) * normal) if mean > 1e3 else poisson(generator, mean)


@helper
def draw_stars(
    generator: np.random.Generator,
    normals: np.ndarray,
    bins: Bins,
    node: int,
    upper: float,
    formed: float,
    composition: np.ndarray,
    later: np.ndarray,
) -> float:
    """Add to ``later``, by lag, what the stars beyond the mean will return. Returns the mass really formed."""
    n_bins, width, total = len(bins.number), len(composition), 0.0
    for k in range(n_bins):
        number = draw(generator, formed * bins.number[k], normals[k])
        total += number * bins.mass[k]
        high = (number - formed * bins.number[k]) * upper
        low = number - formed * bins.number[k] - high
        recycled = low * bins.recycled[node, k] + high * bins.recycled[node + 1, k]
        for column in range(0, width, LANES):
            part = multiply_add(
                load(bins.made, (node * n_bins + k) * width + column), low, load(composition, column) * recycled
            )
            part = multiply_add(load(bins.made, ((node + 1) * n_bins + k) * width + column), high, part)
            for lag in range(bins.lags[k, 0], min(bins.lags[k, 1], len(later))):
                store(
                    later,
                    lag * width + column,
                    multiply_add(part, bins.dying[k, lag], load(later, lag * width + column)),
                )
    return total


@helper
def draw_explosions(generator: np.random.Generator, normal: float, bins: Bins, returned: np.ndarray) -> None:
    number = draw(generator, returned[N_IA], normal)
    more = number - returned[N_IA]
    for column in range(len(returned)):
        returned[column] += more * bins.explosion[column]
    returned[N_IA] = number


@helper
def draw_step(
    generator: np.random.Generator, normals: np.ndarray, bins: Bins, past: Past, step: int, formed: float
) -> float:
    """Draw one step's stars and supernovae about their means. Returns the mass really formed."""
    returned = past.state[RETURNED]
    if formed:
        upper = past.upper[step] / formed
        formed = draw_stars(
            generator, normals, bins, past.node[step], upper, formed, past.composition[step], past.drawn[step:]
        )
    for column in range(len(returned)):
        returned[column] += past.drawn[step, column]
    draw_explosions(generator, normals[-1], bins, returned)
    return formed
