"""Foretelling a study's wall time, to within a factor of two.

A study times its heavy steps on a few of its stars, and scales them up. That takes in the engine, the number of
abundances and the computer. Its other steps have typical times, which are scaled by the computer's `slowness`.
"""

import timeit
from collections.abc import Callable, Mapping
from concurrent.futures import Executor

import numpy as np

from pychem.core import progress
from pychem.core.tasks import thread_count

#: The typical times are those of a computer that takes this many seconds for the loop in `slowness`.
LOOP_SECONDS = 1.3e-3
FEWER_STARS = "Choosing fewer stars with --where shortens it."


def timed(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of some runs' seconds, since the first may load or compile code."""
    return min(timeit.repeat(work, number=1, repeat=repeats))


def slowness() -> float:
    return timed(lambda: sum(k * k for k in range(30_000))) / LOOP_SECONDS


def evenly(count: int, total: int) -> np.ndarray:
    """So many rows from all through a table, which may be sorted."""
    return np.arange(count) * total // count


def shared(seconds_each: float, tasks: int, threads: int | None = None) -> float:
    """The wall time of equal tasks. Threads share memory, and often cores, so each further one gains less."""
    threads = min(threads or thread_count(), max(tasks, 1))
    return seconds_each * -(-tasks // threads) * threads**0.15


def verdict_seconds(n_stars: int) -> float:
    """Typical of two histories."""
    return 1 + shared(0.5, 8) + 2e-6 * n_stars


def announce(by_advice: Mapping[str, float], other_seconds: float, engine: str, executor: Executor | None) -> None:
    """Say the total if it is long, with the advice that bears on most of it."""
    advice = "--backend python shortens it." if engine == "r" else max(by_advice, key=by_advice.__getitem__)
    if executor:
        advice += " That is for this computer alone: other workers may be quicker with the redraws."
    progress.expect(sum(by_advice.values()) + other_seconds, advice)
