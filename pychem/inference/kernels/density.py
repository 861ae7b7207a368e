"""Each star's error distribution, summed over the nodes of a track.

The lanes run over nodes, in float32. Terms are taken relative to the star's nearest node, so none overflows and the
largest never underflows. Nothing depends on the other models or stars of a call.
"""

from typing import Any, NamedTuple

import numpy as np

from pychem.core.jit import helper, kernel, unsigned
from pychem.core.simd import (
    PANEL,
    as_double,
    least,
    like,
    load_panel,
    maximum,
    minimum,
    multiply_add,
    sqrt,
    store,
    total,
)

#: What is kept of a star's label: its value, and the inverse of its error if it is a measurement, or if it is a limit.
VALUE, PRECISION, LIMIT = range(3)
#: Adding and removing this rounds far smaller chances to zero, since products of tiny numbers are slow.
NEGLIGIBLE = 1e-10


class Stars(NamedTuple):
    #: These four are by (label, star), padded to a multiple of PANEL stars. The last two hold 1 or 0.
    values: np.ndarray
    variance: np.ndarray
    measured: np.ndarray
    limits: np.ndarray
    #: Each star's numbers of measurements and of upper limits.
    counts: np.ndarray
    #: Of Student's t, or 0 for Gaussian errors.
    degrees: int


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


@helper
def _take_panel(stars: Stars, first: int, scatter: np.ndarray, own: np.ndarray) -> Any:
    """Fill ``own`` (label, 3, PANEL) for the stars from ``first``, and give the product of each one's precisions."""
    product = as_double(like(load_panel(own, 0), 1.0))
    for label in range(len(own)):
        at = label * stars.values.shape[1] + first
        precision = 1.0 / sqrt(load_panel(stars.variance, at) + scatter[label] ** 2)
        known = load_panel(stars.measured, at)
        store(own, (3 * label + VALUE) * PANEL, load_panel(stars.values, at))
        store(own, (3 * label + PRECISION) * PANEL, precision * known)
        store(own, (3 * label + LIMIT) * PANEL, precision * load_panel(stars.limits, at))
        product = product * as_double(multiply_add(precision, known, 1.0 - known))
    return product


@helper
def _gap(track: np.ndarray, node: int, own: np.ndarray, label: int, kind: int, lane: int) -> Any:
    """How many errors a panel of nodes lies above a star's value."""
    return (load_panel(track, label * track.shape[1] + node) - own[label, VALUE, lane]) * own[label, kind, lane]


@helper
def _above(z: Any) -> Any:
    """The normal distribution's mass above z."""
    return tail(z) + (0.5 - tail(0.0 - z))


@helper
def _sum_along(
    track: np.ndarray, weights: np.ndarray, stars: Stars, star: int, own: np.ndarray, terms: np.ndarray
) -> tuple[float, float]:
    """Fill ``terms`` (2, node) with a star's squared distances and the terms of its sum. Give the least and the sum."""
    n_labels, n_nodes, lane = track.shape[0], track.shape[1], unsigned(star) % unsigned(PANEL)
    nearest = like(load_panel(weights, 0), np.inf)
    for node in range(0, n_nodes, PANEL):
        squares = like(nearest, 0.0)
        for label in range(n_labels):
            gap = _gap(track, node, own, label, PRECISION, lane)
            squares = multiply_add(gap, gap, squares)
        store(terms, node, squares)
        nearest = minimum(nearest, squares)

    best, summed, offset = least(nearest), like(nearest, 0.0), np.float32(stars.degrees)
    twice, has_limits = stars.degrees + stars.counts[unsigned(star), 0], stars.counts[unsigned(star), 1] > 0
    for node in range(0, n_nodes, PANEL):
        squares, term = load_panel(terms, node), load_panel(weights, node)
        if stars.degrees:
            term = term * half_power((best + offset) / (squares + offset), twice)
        else:
            term = term * bell(squares - best)
        for label in range(n_labels if has_limits else 0):
            if own[label, LIMIT, lane]:
                term = term * _above(_gap(track, node, own, label, LIMIT, lane))
        store(terms, n_nodes + node, term)
        summed = summed + term
    return best, total(summed) + 1e-45


@kernel
def log_densities(
    tracks: np.ndarray,
    weights: np.ndarray,
    scatter: np.ndarray,
    stars: Stars,
    own: np.ndarray,
    terms: np.ndarray,
    sums: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill ``out`` (model, star), but for the constant that depends on a star's number of measurements.

    ``tracks`` is by (model, label, node), with a multiple of PANEL nodes. ``own``, ``terms`` and ``sums`` (2, PANEL, in
    float64) are scratch space.
    """
    n_stars, degrees = out.shape[1], stars.degrees
    for model in range(len(tracks)):
        for first in range(0, n_stars, PANEL):
            store(sums, 0, _take_panel(stars, first, scatter[model], own))
            lanes = min(PANEL, n_stars - first)
            for lane in range(lanes):
                sums[1, lane], summed = _sum_along(tracks[model], weights[model], stars, first + lane, own, terms)
                sums[0, lane] *= summed
            for lane in range(lanes):  # In a loop of their own, the logarithms need not wait for the sums.
                fall = best = np.float32(sums[1, lane])
                if degrees:
                    fall = (degrees + stars.counts[first + lane, 0]) * np.log(
                        np.float32(1) + best / np.float32(degrees)
                    )
                out[model, first + lane] = np.log(sums[0, lane]) - 0.5 * fall


@kernel
def slopes(
    track: np.ndarray,
    weights: np.ndarray,
    scatter: np.ndarray,
    stars: Stars,
    chosen: np.ndarray,
    own: np.ndarray,
    terms: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill a row of ``out`` for each of the ``chosen`` stars with the derivatives of its log density under one model.

    They are by each node's log weight, which is the chance that the star was born there. If the rows have room, those
    by each of the ``track`` (label, node) follow, and then those by each label's variance.
    """
    (n_labels, n_nodes), offset, taken = track.shape, np.float32(stars.degrees), -1
    for index, star in enumerate(chosen):
        row, lane = out[index], star % PANEL
        if taken != star - lane:
            taken = star - lane
            _take_panel(stars, taken, scatter, own)
        inverse = min(1 / _sum_along(track, weights, stars, star, own, terms)[1], 1e38)
        for node in range(0, n_nodes, PANEL):
            chance = load_panel(terms, n_nodes + node) * inverse
            chance = (chance + NEGLIGIBLE) - NEGLIGIBLE
            store(row, node, chance)
            if stars.degrees:  # A distant node pulls less than a Gaussian's would.
                chance = chance * (offset + stars.counts[star, 0]) / (load_panel(terms, node) + offset)
            store(terms, node, chance)
        for label in range(n_labels if len(row) > n_nodes else 0):
            kind = LIMIT if own[label, LIMIT, lane] else PRECISION
            precision, strain = own[label, kind, lane], like(load_panel(weights, 0), 0.0)
            for node in range(0, n_nodes, PANEL):
                gap = _gap(track, node, own, label, kind, lane)
                if kind == LIMIT:
                    pull = load_panel(row, node) * bell(gap * gap) / (_above(gap) * np.sqrt(2 * np.pi))
                else:
                    pull = load_panel(terms, node) * gap
                store(row, (label + 1) * n_nodes + node, pull * -precision)
                strain = multiply_add(pull, gap, strain)
            row[(n_labels + 1) * n_nodes + label] = 0.5 * precision**2 * (total(strain) - (kind == PRECISION))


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
