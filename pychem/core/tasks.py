"""Handing work to this computer's threads, or to any ``concurrent.futures.Executor``.

Unlike OpenMP's, plain threads never spin and survive a fork. A task that is handed out starts none of its own.
"""

import itertools
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

from pychem.core.machine import cpu_quota

Task = TypeVar("Task")
Result = TypeVar("Result")

#: Tasks out at once on an executor, whose size is unknown. It bounds the results that wait in memory.
IN_FLIGHT = 256

_this_thread = threading.local()


def thread_count() -> int:
    """Every core that this process may use, within its CPU quota, unless ``NUMBA_NUM_THREADS`` says otherwise."""
    if getattr(_this_thread, "is_worker", False):
        return 1
    import numba

    quota = math.inf if "NUMBA_NUM_THREADS" in os.environ else cpu_quota()
    return math.ceil(min(numba.config.NUMBA_NUM_THREADS, quota))


def on_one_thread(work: Callable[..., Result], *arguments: Any) -> Result:
    _this_thread.is_worker = True
    try:
        return work(*arguments)
    finally:
        _this_thread.is_worker = False


def results_of(
    work: Callable[[Task], Result], tasks: Iterable[Task], executor: Executor | None = None
) -> Iterator[Result]:
    """``work`` on each task, in order and as they come. For another process, both must pickle."""
    waiting = iter(tasks)
    opening = list(itertools.islice(waiting, 2))
    waiting = itertools.chain(opening, waiting)
    if not executor and (len(opening) < 2 or thread_count() == 1):
        yield from map(work, waiting)
        return
    out: deque[Future[Result]] = deque()
    with ExitStack() as stack:
        pool = executor or stack.enter_context(ThreadPoolExecutor(thread_count()))
        ahead = IN_FLIGHT if executor else 4 * thread_count()
        try:
            while True:
                out.extend(
                    pool.submit(on_one_thread, work, task) for task in itertools.islice(waiting, ahead - len(out))
                )
                if not out:
                    return
                yield out.popleft().result()
        finally:
            for future in out:
                future.cancel()


def in_threads(work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    return list(results_of(work, tasks))


def chunks(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
