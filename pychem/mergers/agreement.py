"""Whether bright and faint stars tell the same story. Dust, crowding and a survey's pattern affect the faint most."""

from collections.abc import Callable

import numpy as np
from scipy.special import chdtrc

from pychem.mergers.motions import rings

#: They disagree below the first p-value. Once cut, they agree above the second, so that no cut just scrapes by.
DISAGREE, AGREE = 0.01, 0.1
#: The shares of the stars that a cut in magnitude may keep. With fewer, agreement would only show a lack of stars.
SHARES = np.arange(0.9, 0.2, -0.1)
#: How far the variance of the velocities may truly differ: faint stars are lighter, and so a little hotter.
EQUIPARTITION = 1.3


def limit(magnitudes: np.ndarray, p_value: Callable[[np.ndarray], float], fewest: int) -> float | None:
    """The faintest magnitude to which ``p_value(kept)`` finds agreement: infinite if all agree, None if none do."""
    known = np.isfinite(magnitudes)
    if known.sum() < fewest or p_value(known) > DISAGREE:
        return np.inf
    for faintest in np.quantile(magnitudes[known], SHARES):
        if (kept := magnitudes <= faintest).sum() >= fewest and p_value(kept) > AGREE:
            return float(faintest)
    return None


def same_shape(places: np.ndarray, magnitudes: np.ndarray) -> float:
    """The p-value for one m = 2 amplitude and angle in the brightest and the faintest third, within a radius of 2."""
    place = places[:, 0] + 1j * places[:, 1]
    near = (np.abs(place) < 2) & (place != 0)
    phase = (place[near] / np.abs(place[near])) ** 2
    bright, faint = _thirds(magnitudes[near], np.ones(len(phase)))
    if not bright.any() or not faint.any():
        return 1.0
    variance = (1 / bright.sum() + 1 / faint.sum()) / 2
    return float(chdtrc(2, abs(phase[bright].mean() - phase[faint].mean()) ** 2 / variance))


def same_dispersion(squares: np.ndarray, variances: np.ndarray, magnitudes: np.ndarray) -> float:
    """The p-value for one velocity dispersion in bright and faint stars, which understated errors would break.

    ``squares`` are the stars' squared motions and ``variances`` their squared errors, along one axis and in units of
    the squared dispersion. They are in order of radius.
    """
    weights = 1 / (1 + variances) ** 2
    gaps = []
    for ring in rings(len(squares)):
        groups = [ring[each] for each in _thirds(magnitudes[ring], np.sqrt(weights[ring]))]
        if min(map(len, groups)) >= 10:
            found = [np.average((squares - variances)[each], weights=weights[each]) for each in groups]
            local = max(np.average((squares - variances)[ring], weights=weights[ring]), 0.1)
            noise = sum(
                ((weights * (local + variances))[each] ** 2).sum() / weights[each].sum() ** 2 for each in groups
            )
            gaps.append(((found[1] - found[0]) / local, noise / local**2))
    if not gaps:
        return 1.0
    gap, noise = np.transpose(gaps)
    beyond = max(abs(np.average(gap, weights=1 / noise)) - (EQUIPARTITION - 1), 0)
    return float(chdtrc(1, beyond**2 * (1 / noise).sum()))


def _thirds(magnitudes: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The brightest and the faintest third by weight. Stars of one magnitude stay together."""
    if not len(magnitudes):
        return np.zeros(0, bool), np.zeros(0, bool)
    first, second = np.quantile(magnitudes, [1 / 3, 2 / 3], weights=weights, method="inverted_cdf")
    return magnitudes <= first, (magnitudes >= second) & (magnitudes > first)
