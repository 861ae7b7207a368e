"""Python that holds the GIL, such as matplotlib's, shared among forked copies of this process.

A copy has everything imported and computed so far, so it starts in milliseconds and is sent nothing.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from typing import Any, TypeVar

from pychem.core.tasks import on_one_thread, thread_count

Result = TypeVar("Result")

_allowed = False
_jobs: Sequence[Callable[[], Any]] = ()


def allow() -> None:
    """For a command, which owns its process. A library must not fork its caller's."""
    global _allowed
    _allowed = True


def results_of(jobs: Sequence[Callable[[], Result]]) -> Iterator[Result]:
    """Each job's result, in order. The results must pickle, and the jobs need not."""
    workers = min(thread_count(), len(jobs))
    done = 0
    # Forking is unsafe on macOS, and beside any thread that may hold a lock.
    if _allowed and workers > 1 and sys.platform == "linux" and threading.active_count() == 1:
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        # If copies are refused or killed for lack of memory, the rest is done here and no result is lost.
        with (
            suppress(OSError, BrokenExecutor),
            ProcessPoolExecutor(workers, get_context("fork"), _adopt, (jobs,)) as pool,
        ):
            for result in pool.map(_run, range(len(jobs))):
                done += 1
                yield result
    yield from (job() for job in jobs[done:])


def _adopt(jobs: Sequence[Callable[[], Any]]) -> None:
    global _jobs
    _jobs = jobs
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    parent_process().join()  # type: ignore[union-attr]
    os._exit(1)


def _run(index: int) -> Any:
    return on_one_thread(_jobs[index])
