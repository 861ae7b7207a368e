"""From a history's parameters to weighted nodes in the space of the measurements."""

import math
from typing import NamedTuple

import numpy as np

from pychem import gce
from pychem.core.simd import PANEL, padded
from pychem.inference.kernels.nodes import displace, place_nodes
from pychem.inference.observations import AGE, Extent, elements_of, short_name
from pychem.inference.parameters import Parameters, of_model
from pychem.inference.setups import Setup
from pychem.inference.stock import OF_SURVEY, family

#: The birth times at which a model is read, and the integrator's resolution, for a sample of modest size.
POINTS, RESOLUTION = 64, 8
MOST_NODES = 256
#: Gyr. Younger stars get this age, which keeps its logarithm finite.
YOUNGEST = 0.01


class Nodes(NamedTuple):
    #: By (model, label, node), in float32.
    places: np.ndarray
    #: By (model, node). They add up to 1.
    weights: np.ndarray
    #: Whether each model could be run.
    valid: np.ndarray


def distinct(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that differ, and each row's place among them. Finite differences repeat most of their work."""
    seen: dict[bytes, int] = {}
    places = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in table], int)
    rows = np.empty((len(seen), table.shape[1]))
    rows[places] = table
    return rows, places


class Curves:
    """Call it with rows of ``Parameters.columns``."""

    def __init__(
        self, parameters: Parameters, labels: tuple[str, ...], extent: Extent, setup: Setup, nodes: int | None
    ) -> None:
        self.model, self.has_ages, self.extent = parameters.model, AGE in labels, extent
        ratios = [elements_of(label) for label in labels if label != AGE]
        self.elements = tuple(dict.fromkeys(name for pair in ratios for name in pair if name != "H"))
        #: By (element, label): what turns [X/H] into the labels.
        self.mixing = np.zeros((len(self.elements), len(labels)))
        for column, (top, bottom) in enumerate(ratios):
            self.mixing[:, column] = [(name == top) - (name == bottom) for name in self.elements]

        # With primordial inflow an element's yield only shifts its abundance, and needs no new model.
        primordial = self.model.inflow_pattern == "primordial"
        columns = parameters.columns
        shifts = [name for name in columns if primordial and family(name) == "scale" and name[6:] in self.elements[1:]]
        self.varying = [name for name in columns if of_model(name) and name not in shifts]
        self.inputs = [*self.varying, *(name for name in columns if name in OF_SURVEY and name != "outliers")]
        self.at = {name: index for index, name in enumerate(columns)}
        self._inputs, self._shifts = (np.array([self.at[x] for x in each], int) for each in (self.inputs, shifts))
        self._shifted = self.mixing[[self.elements.index(name[6:]) for name in shifts]]
        self._unshifted = np.array([self.model.value(name) for name in shifts])
        self._tilts, self._scatters = self._by_label("tilt", labels), self._by_label("scatter", labels)
        self._selections = {
            prefix: label
            for prefix, label in (("feh", 0), ("age", len(labels) - 1))
            if any(name.startswith(f"{prefix}_") for name in columns)
        }
        names = [*self.varying, *["start_age"] * ("end_age" in columns)]
        # Steps leave a ripple of about 1e-4 a measurement in the log likelihood, which a large sample would add up.
        finer = int(np.clip(np.sqrt(extent.measurements / 4000), 1, 8))
        self.batch = gce.Batch(
            self.model, names, self.elements, POINTS * finer, setup.weights, resolution=RESOLUTION * min(finer, 4)
        )

        self.precision = 1 / np.hypot(extent.error, 0.02 if self._scatters.size else 0.005)
        # Nodes about an error apart add up to a smooth curve. Student's sharper peak needs them closer.
        lengths = (extent.high - extent.low) * self.precision * (1.3 if setup.degrees else 1)
        along = [label == AGE or label.endswith("/H]") for label in labels]
        self.n_nodes = padded(nodes or int(np.clip(np.linalg.norm(lengths[along]), 1, MOST_NODES)), PANEL)

    def __call__(self, rows: np.ndarray, with_age: bool = False) -> Nodes:
        """``with_age`` adds the model's age in Gyr as a last label."""
        inputs, which = distinct(rows[:, self._inputs])
        tracks, weights, valid = self._nodes(inputs, with_age)
        places = np.empty((len(rows), *tracks.shape[1:]), np.float32)
        shifts, tilts = np.zeros((2, *places.shape[:2]))
        shifts[:, : len(self.precision)] = np.log10(rows[:, self._shifts] / self._unshifted) @ self._shifted
        tilts[:, self._tilts[0]] = rows[:, self._tilts[1]]
        displace(tracks, which, shifts, tilts, self.extent.low[0], self.extent.centre[0], places)
        return Nodes(places, weights[which], valid[which])

    def scatter(self, rows: np.ndarray) -> np.ndarray:
        """By (row, label), in dex."""
        table = np.zeros((len(rows), len(self.precision)))
        table[:, self._scatters[0]] = rows[:, self._scatters[1]]
        return table

    def outliers(self, rows: np.ndarray) -> np.ndarray:
        return rows[:, self.at["outliers"]] if "outliers" in self.at else np.zeros(len(rows))

    def model_of(self, row: np.ndarray) -> gce.Model:
        values = {name: float(row[index]) for name, index in self.at.items() if of_model(name)}
        if "end_age" in self.at:
            values["start_age"] = values.get("end_time", self.model.value("end_time")) + float(row[self.at["end_age"]])
        return self.model.replace(**values)

    def _by_label(self, kind: str, labels: tuple[str, ...]) -> np.ndarray:
        """In two rows: the labels that have such a parameter, and its column."""
        found = [
            (k, self.at[name]) for k, each in enumerate(labels) if (name := f"{kind}_{short_name(each)}") in self.at
        ]
        return np.array(found, int).reshape(-1, 2).T

    def _nodes(self, inputs: np.ndarray, with_age: bool) -> Nodes:
        given = dict(zip(self.inputs, inputs.T[..., np.newaxis], strict=True))
        values = inputs[:, : len(self.varying)]
        if "end_age" in given:
            values = np.hstack([values, given.get("end_time", self.model.end_time) + given["end_age"]])
        tracks = self.batch(values)
        valid, mass = tracks.status == 0, tracks.weights
        if "sfr_power" in given or "time_slope" in given:
            span, end = np.diff(tracks.edges[valid]), tracks.edges[valid, -1:]
            rate = mass[valid] / span
            power, slope = (
                given[name][valid] if name in given else OF_SURVEY[name] for name in ("sfr_power", "time_slope")
            )
            mass = np.zeros_like(mass)
            mass[valid] = (
                span
                * (rate / rate.max(axis=1, keepdims=True) + 1e-12) ** power
                * 10 ** (slope * tracks.time[valid] / end)
            )

        n_labels, points = len(self.precision), mass.shape[1]
        line = np.zeros((len(inputs), points + 2, n_labels + with_age))
        line[:, 1:-1, :n_labels] = tracks.abundances @ self.mixing
        line[:, 0] = 2 * line[:, 1] - line[:, 2]
        line[:, -1] = 1.5 * line[:, -2] - 0.5 * line[:, -3]
        if self.has_ages or with_age:
            time = np.hstack([tracks.edges[:, :1], tracks.time, tracks.edges[:, -1:]])
            age = np.fmax(tracks.age[:, :1] + tracks.time[:, :1] - time, YOUNGEST)
            if with_age:
                line[..., -1] = age
            if self.has_ages:
                line[..., n_labels - 1] = np.log10(age)
        between = np.zeros((len(inputs), points + 1))
        between[:, 1:] = mass
        between[:, :-1] += mass
        line[~valid], between[~valid] = 0, 1

        places = np.empty((len(inputs), line.shape[2], self.n_nodes), np.float32)
        weights = np.empty((len(inputs), self.n_nodes), np.float32)
        precision = np.append(self.precision, 0) if with_age else self.precision
        lowest = self.extent.low[0] - 0.5
        place_nodes(line, between, precision, lowest, np.empty(points + 1 + line.shape[2]), places, weights)
        for prefix, label in self._selections.items():
            weights *= _selected(given, prefix, places[:, label], self.extent.centre[label])
            weights /= weights.sum(axis=1, keepdims=True)
        return Nodes(places, weights, valid)


def _selected(given: dict[str, np.ndarray], prefix: str, place: np.ndarray, centre: float) -> np.ndarray:
    """The chance, up to a factor, that a star of this [Fe/H] or log age enters the sample."""
    names = (f"{prefix}_{part}" for part in ("min", "max", "edge", "slope"))
    low, high, edge, slope = (np.float32(given.get(name, OF_SURVEY[name])) for name in names)
    if prefix == "age":
        low, high = np.log10(low), np.log10(high)
    below, above = (1 + np.exp(np.minimum(beyond / edge, 30)) for beyond in (low - place, place - high))
    return np.exp((math.log(10) * slope * (place - float(centre))).clip(-15, 15)) / (below * above) + 1e-9
