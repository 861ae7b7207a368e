"""Each star's error distribution, summed over the nodes of a track.

The lanes run over nodes, in float32. Terms are taken relative to the star's nearest node, so none overflows and the
largest never underflows. Nothing depends on the other models or stars of a call.
"""

from typing import Any

import numpy as np

from pychem.core.jit import helper, kernel, unsigned
from pychem.core.simd import PANEL, least, like, load_panel, maximum, minimum, multiply_add, sqrt, store, total


@helper
def sixteenth_power(value: Any) -> Any:
    value = value * value
    value = value * value
    value = value * value
    return value * value


@helper
def bell(squares: Any) -> Any:
    """exp(-squares / 2), to about 1e-6 of its peak."""
    x = minimum(squares * (1 / 32), 3.0)
    series = multiply_add(multiply_add(multiply_add(x, 1 / 120, 1 / 24), x, 1 / 6), x, 1 / 2)
    return 1.0 / sixteenth_power(multiply_add(multiply_add(series, x, 1.0), x, 1.0))


@helper
def tail(z: Any) -> Any:
    """The normal distribution's mass above z, or above zero if z is negative (Abramowitz & Stegun, 26.2.19)."""
    z = minimum(maximum(z, 0.0), 7.0)
    series = multiply_add(multiply_add(multiply_add(z, 5.383e-6, 4.88906e-5), z, 3.80036e-5), z, 3.2776263e-3)
    series = multiply_add(multiply_add(multiply_add(series, z, 2.11410061e-2), z, 4.9867347e-2), z, 1.0)
    return 0.5 / sixteenth_power(series)


@helper
def half_power(base: Any, twice: int) -> Any:
    """base ** (twice / 2)."""
    result = sqrt(base) if twice & 1 else like(base, 1.0)
    twice >>= 1
    while twice:
        if twice & 1:
            result = result * base
        base, twice = base * base, twice >> 1
    return result


@kernel
def log_densities(
    nodes: np.ndarray,
    weights: np.ndarray,
    scatter: np.ndarray,
    values: np.ndarray,
    variance: np.ndarray,
    measured: np.ndarray,
    sides: np.ndarray,
    counts: np.ndarray,
    degrees: int,
    precision: np.ndarray,
    own: np.ndarray,
    terms: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill ``out`` (model, star), but for the constant that depends on a star's number of measurements.

    ``nodes`` is by (model, label, node), with a multiple of PANEL nodes. ``values``, ``variance``, ``measured`` (1 or
    0) and ``sides`` (1 for an upper limit, -1 for a lower) are by (label, star), padded to such a multiple too.
    ``counts`` holds each star's numbers of measurements and of limits. ``degrees`` is 0 for Gaussian errors.
    ``precision`` (label, PANEL) and ``own`` (two a label) are scratch space.
    If ``terms`` has a row a star, it is left with the last model's terms of each sum.
    """
    n_labels, n_nodes, n_stars, width = nodes.shape[1], nodes.shape[2], out.shape[1], values.shape[1]
    stride = n_nodes if len(terms) == n_stars else 0
    for model in range(len(nodes)):
        for first in range(0, n_stars, PANEL):
            for label in range(n_labels):
                spread = load_panel(variance, label * width + first) + scatter[model, label] ** 2
                store(precision, label * PANEL, 1.0 / sqrt(spread))
            for star in range(first, min(first + PANEL, n_stars)):
                lane, row, peak = star - first, star * stride, 1.0
                for label in range(n_labels):
                    own[2 * label] = values[label, star]
                    own[2 * label + 1] = precision[label, lane] * measured[label, star]
                    peak *= own[2 * label + 1] + (1 - measured[label, star])

                nearest = like(load_panel(weights, 0), np.inf)
                for node in range(0, n_nodes, PANEL):
                    squares, start = like(nearest, 0.0), model * n_labels * n_nodes + node
                    for label in range(n_labels):
                        gap = load_panel(nodes, start + label * n_nodes) - own[unsigned(2 * label)]
                        gap = gap * own[unsigned(2 * label + 1)]
                        squares = multiply_add(gap, gap, squares)
                    store(terms, row + node, squares)
                    nearest = minimum(nearest, squares)
                best = least(nearest)

                summed, offset = like(nearest, 0.0), np.float32(degrees)
                for node in range(0, n_nodes, PANEL):
                    squares, term = load_panel(terms, row + node), load_panel(weights, model * n_nodes + node)
                    if degrees:
                        term = term * half_power((best + offset) / (squares + offset), degrees + counts[star, 0])
                    else:
                        term = term * bell(squares - best)
                    for label in range(n_labels if counts[star, 1] else 0):
                        if sides[label, star]:
                            gap = load_panel(nodes, (model * n_labels + label) * n_nodes + node) - values[label, star]
                            gap = gap * (precision[label, lane] * sides[label, star])
                            term = term * (tail(gap) + (0.5 - tail(0.0 - gap)))
                    store(terms, row + node, term)
                    summed = summed + term
                fall = (degrees + counts[star, 0]) * np.log(1 + best / offset) if degrees else best
                out[model, star] = np.log((total(summed) + 1e-45) * peak) - 0.5 * fall


@kernel
def mix(parts: np.ndarray, shares: np.ndarray, as_outlier: np.ndarray, outliers: np.ndarray, out: np.ndarray) -> None:
    """Add up log densities by (vector, history, star), and the outliers' by star, in these shares."""
    for vector in range(len(parts)):
        for star in range(parts.shape[2]):
            largest, summed = parts[vector, 0, star], shares[vector, 0]
            for history in range(1, parts.shape[1] + (outliers[vector] > 0)):
                if history < parts.shape[1]:
                    part, share = parts[vector, history, star], shares[vector, history]
                else:
                    part, share = as_outlier[star], outliers[vector]
                if part > largest:
                    largest, summed = part, summed * np.exp(largest - part) + share
                else:
                    summed += share * np.exp(part - largest)
            out[vector, star] = largest + np.log(summed)
