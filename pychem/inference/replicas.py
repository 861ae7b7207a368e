"""Stars drawn as the likelihood supposes that the real ones were."""

import numpy as np

from pychem.inference.curves import Nodes
from pychem.inference.densities import Cuts, outlier_scale, passing
from pychem.inference.observations import Extent

#: A star that fails the cuts is drawn again at most this often.
MOST_TRIES = 500


def draw_stars(
    nodes: Nodes,
    track: np.ndarray,
    widths: np.ndarray,
    strays: np.ndarray,
    extent: Extent,
    degrees: int,
    cuts: Cuts,
    rng: np.random.Generator,
) -> np.ndarray:
    """By (star, label), each from its ``track`` of ``nodes`` or, if it is one of the ``strays``, as an outlier.

    ``widths`` are the standard deviations, with NaN for the values that a star lacks.
    """
    n_nodes = nodes.weights.shape[1]
    ladder = (nodes.weights / nodes.weights.sum(axis=1, keepdims=True, dtype=float)).cumsum()
    drawn, left = np.empty(widths.shape), np.arange(len(widths))
    for _ in range(MOST_TRIES):
        node = (np.searchsorted(ladder, track[left] + rng.random(len(left))) - track[left] * n_nodes).clip(
            0, n_nodes - 1
        )
        noise = rng.standard_normal((len(left), widths.shape[1])) * widths[left]
        if degrees:
            noise *= np.sqrt(degrees / rng.chisquare(degrees, (len(left), 1)))
        drawn[left] = nodes.places[track[left], :, node] + noise
        broad = left[strays[left]]
        drawn[broad] = rng.logistic(extent.centre, outlier_scale(extent), widths[broad].shape) + 0 * widths[broad]
        if not len(left := left[~passing(drawn[left], cuts)]):
            break
    return drawn
