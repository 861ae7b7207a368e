"""How long a job will take, from timing a small part of it on this computer as it is now."""

from collections.abc import Callable
from time import perf_counter

from pychem.core.tasks import in_threads, thread_count

#: A rehearsal grows until it is this share of the job, or takes this many seconds.
SHARE, ENOUGH = 0.005, 0.3


def seconds_for(count: float, work: Callable[[int], object], tasks: int) -> float:
    """The time by the clock for ``count`` items, of which ``work(n)`` does n. The job has ``tasks`` to run at once.

    The threads rehearse together, since they may not speed each other up as much as their number promises.
    """
    if not count:
        return 0.0
    work(1)  # The first call may compile, or start R.
    size, threads = 1, min(tasks, thread_count())
    while True:
        start = perf_counter()
        in_threads(work, [size] * threads)
        elapsed = perf_counter() - start
        if size * threads >= SHARE * count or elapsed > ENOUGH:
            return elapsed * count / (size * threads)
        size *= 2
