"""How long the study will take."""

from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from pychem import catalog, stats
from pychem.core.memory import free_memory
from pychem.core.tasks import on_one_thread, thread_count
from pychem.populations.choice import Method
from pychem.populations.hierarchy import WHOLE, subsample_size
from pychem.populations.mixture import STARTING_STARS, refined_groups
from pychem.populations.redraws import MIXTURE_REDRAWS, THREADED_MIXTURE, number_of_redraws
from pychem.studies import duration
from pychem.studies.duration import evenly, shared
from pychem.studies.populations.paper import REFERENCES
from pychem.studies.populations.sample import has_ages


class Job(NamedTuple):
    """What `run` was asked for."""

    stars: catalog.Catalog
    labels: list[str]
    k: int | None
    method: Method
    redraws: int | None
    subsample: int | None
    detrended: bool
    verdict: bool
    assigned: int
    engine: stats.Backend

    def announce(self, executor: Executor | None) -> None:
        found, slowness = self.stars.abundances(self.labels), duration.slowness()
        n, d = found.values.shape
        size, paper_size = subsample_size(self.subsample, n), subsample_size(self.subsample, n, WHOLE)
        # R does one thing at a time.
        ward, threads = _Ward(found.values, self.engine), 1 if self.engine == "r" else None

        # With trends removed, the groups are also found without that; for a given k, with no redraws.
        runs, searches = 1 + self.detrended, 1 + (self.detrended and not self.k)
        whole = runs * (ward.on_all_threads(n) + slowness * 1e-6 * n * d) + slowness * 1e-6 * n * d
        whole += slowness * (3e-5 * n * has_ages(self.stars) + self.verdict * duration.verdict_seconds(n))

        redraws = searches * number_of_redraws(self.redraws, n)
        redraw = ward.on_one_thread(size) + slowness * 3e-8 * n * d
        repeats = shared(redraw, redraws, threads) + slowness * redraws * (6e-4 + 1.5e-7 * n)
        if self.method == "mixture" and self.k != 1:
            mixture = self._mixture(found.values)
            # On small arrays, threads mostly wait for Python's lock.
            useful = threads or min(thread_count(), 1 + min(n, STARTING_STARS) // THREADED_MIXTURE)
            repeats += runs * mixture + shared(mixture, number_of_redraws(self.redraws, n, MIXTURE_REDRAWS), useful)

        paper = sum(shared(ward.on_one_thread(rows), REFERENCES, threads) for rows in (size, paper_size))
        # Isomap finds its paths many times over if it cannot store them.
        is_stored = paper_size <= WHOLE or 2 * paper_size**2 < free_memory()
        paper += slowness * paper_size**2 * (4e-9 if is_stored else 9e-8 / thread_count())

        votes = slowness * shared(4000 * (2e-5 + 5e-9 * n * (d > 6)), -(-self.assigned // 4000))
        by_advice = {
            f"Most of that is the work on all {n:,} stars. {duration.FEWER_STARS}": whole,
            "Fewer --redraws shorten it.": repeats,
            "A smaller --subsample shortens it.": paper,
            "Fewer stars in --assign shorten it.": votes,
        }
        duration.announce(by_advice, 3 * slowness, self.engine, executor)

    def _mixture(self, values: np.ndarray) -> float:
        rows, trial = min(len(values), STARTING_STARS), values[evenly(min(len(values), 700), len(values))]
        request = trial, self.labels, self.k or 2, np.random.default_rng(0), self.engine
        seconds = duration.timed(lambda: on_one_thread(refined_groups, *request), 2)
        return seconds * (rows / len(trial)) ** (2 if self.engine == "r" else 1.1)


class _Ward:
    """The seconds for a tree of any number of rows, from a trial on a tenth of them, or on a small sample."""

    def __init__(self, values: np.ndarray, engine: stats.Backend) -> None:
        self.values, self.engine = values, engine
        self.small = min(len(values), 700 if engine == "r" else 2000)
        # Python's search for neighbours prunes less in more dimensions.
        self.power = 2.2 if engine == "r" else float(np.interp(values.shape[1], [5, 19], [1.25, 1.55]))
        self.small_seconds = on_one_thread(self._trial, evenly(self.small, len(values)), 3)

    def on_all_threads(self, rows: int) -> float:
        if self.engine == "r" or rows < 20 * self.small:
            return self.small_seconds * (rows / self.small) ** self.power
        return self._trial(evenly(rows // 10, len(self.values)), 1) * 10**self.power

    def on_one_thread(self, rows: int) -> float:
        return on_one_thread(self.on_all_threads, rows)

    def _trial(self, rows: np.ndarray, repeats: int) -> float:
        points = self.values[rows]
        points /= points.std(axis=0).clip(1e-12)
        return duration.timed(lambda: stats.hclust(points, backend=self.engine, ties_as_r=False), repeats)
