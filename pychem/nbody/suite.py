"""Running many simulations, or finding them done."""

import os
import shutil
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from filelock import AcquireReturnProxy, FileLock, Timeout

from pychem.core import progress
from pychem.core.checks import Seed, count
from pychem.core.errors import InputError
from pychem.core.memory import require_memory
from pychem.core.rehearsal import seconds_for
from pychem.core.tasks import on_one_thread, thread_count
from pychem.nbody import leapfrog
from pychem.nbody.runs import Run
from pychem.nbody.simulation import Simulation, load
from pychem.nbody.store import Stored


def default_folder() -> Path:
    """Find where runs are kept unless another folder is given.

    Returns
    -------
    pathlib.Path
        ``PYCHEM_RUNS`` if it is set, and otherwise ``pychem/runs`` in the user's cache folder.

    Examples
    --------
    >>> default_folder().name != ""
    True
    """
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("PYCHEM_RUNS") or cache / "pychem" / "runs")


def simulate(
    runs: Run | Sequence[Run | Simulation],
    folder: str | os.PathLike[str] | None = None,
    *,
    rng: Seed = 0,
    executor: Executor | None = None,
) -> list[Simulation]:
    """Simulate the runs that a folder lacks, and resume those that it has in part.

    The result is the same however often the work is interrupted, and on any executor.

    Parameters
    ----------
    runs : Run or sequence of Run
        What to simulate. A `Simulation` among them, as `read_plan` may give, is passed through.
    folder : path, optional
        Where runs are kept. The default is `default_folder`.
    rng : int, numpy.random.Generator or None
        The seed, which is part of what identifies a stored run. One integer is drawn from anything else.
    executor : concurrent.futures.Executor, optional
        Where to do the work, such as a Dask client's ``get_executor()``. The default is this computer's threads.

    Returns
    -------
    list of Simulation
        One for each run, in order.

    Examples
    --------
    >>> import tempfile
    >>> from pychem.nbody import Cluster
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     simulate(Run("alone", [Cluster(5, 200)], start=1, n_snapshots=3), folder)
    [Simulation('alone', 3 snapshots)]
    """
    folder, runs = Path(folder or default_folder()), [runs] if isinstance(runs, Run) else list(runs)
    stores = _stores(runs, folder, rng)
    with _unfinished(stores, folder) as left, ExitStack() as stack:
        if left:
            at_once = len(left) if executor else thread_count()
            _complete(left, executor or stack.enter_context(ThreadPoolExecutor(at_once)), at_once)
    return [load(run, stores[run.name]) if isinstance(run, Run) else run for run in runs]


def seconds_to_simulate(runs: Sequence[Run | Simulation], folder: Path, seed: int) -> float:
    """About how long `simulate` would take on this computer, from a few steps of one run of each size."""
    with _unfinished(_stores(runs, folder, seed), folder) as left:
        by_size: dict[int, list[Stored]] = {}
        for stored in left:
            by_size.setdefault(stored.run.n_stars.bit_length(), []).append(stored)
        seconds = 0.0
        for alike in by_size.values():
            run, work = alike[0].run, sum(left[each] for each in alike)
            steps = partial(leapfrog.rehearse, run, leapfrog.initial_state(run, alike[0].seed))
            seconds += seconds_for(work / run.n_stars, steps, len(left))
        return seconds


def _stores(runs: Sequence[Run | Simulation], folder: Path, rng: Seed) -> dict[str, list[Stored]]:
    """Each run's replicas, by its name."""
    if not all(isinstance(each, Run | Simulation) for each in runs):
        raise InputError("simulate takes runs. Make one of a cluster with nbody.Run(name, [cluster]).")
    if len({run.name for run in runs}) < len(runs):
        raise InputError("Each run needs a name of its own.")
    is_given = isinstance(rng, int | float | np.number)
    seed = count("rng", rng, 0, 2**128) if is_given else int(np.random.default_rng(rng).integers(2**32))
    return {
        run.name: [Stored(folder, run, seed, replica) for replica in range(run.replicas)]
        for run in runs
        if isinstance(run, Run)
    }


@contextmanager
def _unfinished(stores: dict[str, list[Stored]], folder: Path) -> Iterator[dict[Stored, int]]:
    """The star-steps that are left of each unfinished replica. While there are any, the folder is locked."""
    missing = [each for replicas in stores.values() for each in replicas if not each.path.exists()]
    if not missing:
        yield {}
        return
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder):
        missing = [each for each in missing if not each.path.exists()]
        _check_room(missing, folder)
        yield {each: _work_left(each.run, state.step if (state := each.state()) else 0) for each in missing}


def _work_left(run: Run, step: int) -> int:
    return run.n_stars * (int(run.snapshot_steps[-1]) - step)


def _locked(folder: Path) -> AcquireReturnProxy:
    """A second process waits here, and then finds the work done."""
    lock = FileLock(folder / ".lock")
    try:
        return lock.acquire(timeout=0)
    except Timeout:
        with progress.step(f"Waiting for another process that is simulating in {folder}", 1, "process"):
            return lock.acquire()


def _check_room(unfinished: list[Stored], folder: Path) -> None:
    sizes = [24 * each.run.n_stars * (each.run.n_snapshots + 3) for each in unfinished]
    if (size := sum(sizes) + max(sizes, default=0)) > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f"The runs need {size / 1e9:.1f} GB, and {folder} has {free / 1e9:.1f} GB free. Choose another with --runs."
        )
    largest = max((each.run.n_stars for each in unfinished), default=0)
    require_memory(500 * largest * thread_count(), f"Simulating {largest:,} stars", "Use fewer.")


def _complete(left: dict[Stored, int], executor: Executor, at_once: int) -> None:
    waiting = deque(sorted(left, key=left.__getitem__, reverse=True))
    running: dict[Future, Stored] = {}
    # With fewer runs than cores, each run's forces take the spare ones.
    advance = leapfrog.advance if len(left) < at_once else partial(on_one_thread, leapfrog.advance)
    # Ctrl-C reaches only the main thread, and would be lost there if it fell in one of h5py's finalisers.
    with progress.step("Simulating", sum(left.values()), "star-steps"), ThreadPoolExecutor(1) as disk:
        try:
            while waiting or running:
                while waiting and len(running) < at_once:
                    stored = waiting.popleft()
                    start = disk.submit(stored.state).result() or stored.seed
                    running[executor.submit(advance, stored.run, start)] = stored
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    stored, leg = running.pop(future), future.result()
                    disk.submit(stored.save, leg).result()
                    progress.advance("star-steps", left[stored] - _work_left(stored.run, leg.state.step))
                    left[stored] = _work_left(stored.run, leg.state.step)
                    if left[stored]:
                        running[executor.submit(advance, stored.run, leg.state)] = stored
        finally:
            for future in running:
                future.cancel()
