"""Placing nodes along a track, closest where it moves fastest and where it holds most stars."""

import numpy as np

from pychem.core.jit import kernel
from pychem.core.simd import PANEL, load_panel, maximum, store

#: The share of the nodes that follows the stars. The rest follows the track's length.
BY_WEIGHT = 0.3


@kernel
def place_nodes(
    line: np.ndarray,
    mass: np.ndarray,
    precision: np.ndarray,
    lowest: float,
    length: np.ndarray,
    nodes: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Cut each ``line`` (model, vertex, label) into pieces, and give their centroids and weights.

    ``mass`` is by (model, segment), ``nodes`` by (model, label, node). Length is counted in typical errors, whose
    inverses are ``precision``, and only where the first label is above ``lowest``. Each model's total mass and first
    moments are conserved.
    """
    n_segments, n_labels, n_nodes = mass.shape[1], line.shape[2], nodes.shape[2]
    for model in range(len(line)):
        whole, all_mass = 1e-300, 1e-300
        for k in range(n_segments):
            squares = 0.0
            for label in range(n_labels):
                squares += ((line[model, k + 1, label] - line[model, k, label]) * precision[label]) ** 2
            start, end = line[model, k, 0], line[model, k + 1, 0]
            seen = min(max((max(start, end) - lowest) / (abs(end - start) + 1e-9), 0.0), 1.0)
            length[k] = np.sqrt(squares) * seen
            whole += length[k]
            all_mass += mass[model, k]
        per_length, per_mass = n_nodes * (1 - BY_WEIGHT) / whole, n_nodes * BY_WEIGHT / all_mass
        sums = length[n_segments:]
        sums[:] = 0
        node, held, reached = 0, 0.0, 0.0
        for k in range(n_segments):
            span, done = length[k] * per_length + mass[model, k] * per_mass + 1e-12, 0.0
            while True:
                full = node < n_nodes - 1 and reached + span > node + 1
                until = (node + 1 - reached) / span if full else 1.0
                piece, middle = (mass[model, k] / all_mass + 1e-20) * (until - done) + 1e-40, (until + done) / 2
                held += piece
                for label in range(n_labels):
                    sums[label] += piece * (line[model, k, label] * (1 - middle) + line[model, k + 1, label] * middle)
                if not full:
                    break
                for label in range(n_labels):
                    nodes[model, label, node], sums[label] = sums[label] / held, 0
                weights[model, node], held, done = held, 0.0, until
                node += 1
            reached += span
        for rest in range(node, n_nodes):  # Only the last, unless the track has no length.
            for label in range(n_labels):
                nodes[model, label, rest] = sums[label] / held
            weights[model, rest] = held / (n_nodes - node)


@kernel
def displace(
    nodes: np.ndarray,
    which: np.ndarray,
    shifts: np.ndarray,
    tilts: np.ndarray,
    lowest: float,
    centre: float,
    out: np.ndarray,
) -> None:
    """Fill each row of ``out`` with the ``nodes`` of ``which`` model, moved by ``shifts`` and ``tilts`` (row, label).

    A tilt is a slope with the first label, about its ``centre``, which ends at ``lowest``.
    """
    low, middle = np.float32(lowest), np.float32(centre)
    for row in range(len(out)):
        track = nodes[which[row]]
        for label in range(out.shape[1]):
            shift, tilt = np.float32(shifts[row, label]), np.float32(tilts[row, label])
            for node in range(0, out.shape[2], PANEL):
                iron = maximum(load_panel(track, node), low) - middle
                moved = load_panel(track, label * out.shape[2] + node) + shift + iron * tilt
                store(out[row, label], node, moved)
