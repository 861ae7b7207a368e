"""Roughly how long the analysis of simulations takes, in seconds by the clock.

It is announced before the simulations exist, and so cannot be rehearsed. The costs are fits to runs on one processor.
"""

from collections.abc import Sequence
from time import perf_counter

from pychem.core.tasks import thread_count
from pychem.mergers.members import Members
from pychem.mergers.mocks import FEATURES, VIEWS
from pychem.mergers.pools import POOL
from pychem.mergers.sample import FEWEST_STARS
from pychem.nbody import Run, Simulation

#: Much of the work holds the interpreter's lock, so more threads than this gain little.
USEFUL_THREADS = 2
#: For the report.
OTHER_SECONDS = 2


def of_study(runs: Sequence[Run | Simulation], splits: int, engine: str) -> float:
    observing, n_mocks = 0.0, 0
    for run in runs:
        if isinstance(run, Run):
            snapshots, stars, reading = run.n_snapshots, run.n_stars * run.replicas, 6e-4 * run.replicas
        else:
            start = perf_counter()  # A user's files may be text, which is far slower to read than to observe.
            snapshots, stars = len(run.times), len(next(run.snapshots()))
            reading = perf_counter() - start
        views = snapshots * -(-VIEWS // snapshots)
        observing += snapshots * reading + views * (5e-4 + 1.5e-7 * stars)
        n_mocks += views
    trials = 2 * len(FEATURES) * (splits * _trial(n_mocks / 2) + len(runs) * _trial(n_mocks))
    return OTHER_SECONDS + observing / _threads() + (3.7 * trials if engine == "r" else trials / _threads())


def of_verdicts(clusters: Sequence[Members], n_runs: int, engine: str) -> float:
    sizes = [min(len(each.positions), POOL) for each in clusters if len(each.positions) >= FEWEST_STARS]
    imitating = sum(2.3 + 6e-5 * size for size in sizes) / _threads()
    learning = len(sizes) * (2.2 if engine == "r" else 1.2 / _threads())
    return OTHER_SECONDS + 6e-3 * n_runs + imitating + learning


def _trial(rows: float) -> float:
    """The three classifiers in Python, learning from so many mocks."""
    return 5e-3 + 1e-5 * rows + 1e-8 * rows**2


def _threads() -> int:
    return min(thread_count(), USEFUL_THREADS)
