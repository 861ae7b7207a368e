"""The 13 runs of "Merged or monolithic?", at three costs. docs/mergers.md says how each differs from NBODY6."""

from collections.abc import Callable
from typing import Any

from pychem.nbody.builders import Cluster
from pychem.nbody.runs import Run

_MERGERS = ((2, 2), (4, 4), (7, 7), (5, 2), (8, 4))
_MONOLITHIC = ((64, 2), (64, 4), (64, 6), (32, 6.5), (64, 7), (32, 7.5), (32, 7.7), (64, 8))


def _suite(start: Callable[[bool, bool], float], replicas: int = 1, **settings: Any) -> tuple[Run, ...]:
    """``start`` takes whether a run is a merger, and whether it is one of those with half the stars."""
    settings["replicas"] = replicas
    runs = []
    for pair in _MERGERS:
        clusters = tuple(Cluster(w0, 32_000 // replicas, mass=0.5) for w0 in pair)
        runs.append(Run("32kmerge{}+{}".format(*pair), clusters, start(True, False), **settings))
    for thousands, w0 in _MONOLITHIC:
        cluster = Cluster(w0, 1000 * thousands // replicas)
        runs.append(Run(f"{thousands}kW0{w0}", (cluster,), start(False, thousands == 32), **settings))
    return tuple(runs)


PRESETS = {
    "short": _suite(lambda merger, half: 50 if merger else 10),
    "relaxed": _suite(lambda merger, half: 155 if half else 310, replicas=16, dt=1 / 32),
    "literal": _suite(lambda merger, half: 600 if half else 1100, dt=1 / 32, interval=1),
}
