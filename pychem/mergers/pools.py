"""Simulations at one age, held in memory to be observed many times."""

import os
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from pychem import nbody
from pychem.core import progress
from pychem.core.checks import number
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.mergers import priors
from pychem.mergers.validation import require_both_kinds

#: Snapshots of a run are stacked until they hold this many stars.
POOL = 20_000


class Pool(NamedTuple):
    name: str
    kind: str
    #: In relaxation times, or NaN if that is not known.
    age: float
    #: Rows of x, y and z about each snapshot's centre, in half-number radii; and of the velocities, or NaN.
    positions: np.ndarray
    velocities: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Library(Tabular):
    """The runs that verdicts learn from, at one age. `library` makes one.

    Parameters
    ----------
    pools : tuple
        For each run: its name, kind and age, and its stars from the snapshots nearest to that age.

    Examples
    --------
    >>> import tempfile
    >>> from pychem import mergers
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     library(mergers.library_runs(8, n_stars=200), folder).to_pandas()["kind"].unique().tolist()
    ['merger', 'king', 'collapse']
    """

    pools: tuple[Pool, ...]

    @property
    def age(self) -> float | None:
        """The median age of the runs, in relaxation times, or None if none is known."""
        known = [each.age for each in self.pools if np.isfinite(each.age)]
        return round(float(np.median(known)), 2) if known else None

    @property
    def has_velocities(self) -> bool:
        """Whether every run has velocities. Those stored in format 1 have none."""
        return all(np.isfinite(each.velocities).all() for each in self.pools)

    def to_pandas(self) -> pd.DataFrame:
        """Make a table with a row for each run.

        Returns
        -------
        pandas.DataFrame
            The columns ``run``, ``kind``, ``age`` in relaxation times, and the number of stacked ``stars``.
        """
        rows = [(each.name, each.kind, each.age, each.positions.shape[1]) for each in self.pools]
        return pd.DataFrame(rows, columns=["run", "kind", "age", "stars"])

    def __repr__(self) -> str:
        return f"Library({len(self.pools)} runs, age={self.age})"


def library(
    runs: Sequence[nbody.Run | nbody.Simulation] | None = None,
    folder: str | os.PathLike[str] | None = None,
    *,
    age: float | None = None,
    executor: Executor | None = None,
) -> Library:
    """Load the runs that verdicts learn from, after simulating any that are not yet stored.

    Parameters
    ----------
    runs : sequence of pychem.nbody.Run or pychem.nbody.Simulation, optional
        The default is `library_runs`, which takes minutes the first time. To add runs of your own, pass
        ``[*library_runs(), *yours]``.
    folder : path, optional
        Where runs are kept. The default is `pychem.nbody.default_folder`.
    age : float, optional
        The time since the cluster formed or merged, in half-mass relaxation times: for the default runs, from
        0.5 to the default of 2. A run that does not reach this age is seen as near to it as it comes.
    executor : concurrent.futures.Executor, optional
        Where to simulate, such as a Dask client's ``get_executor()``.

    Returns
    -------
    Library
        The runs at that age, to pass to `classify`.

    Examples
    --------
    >>> import tempfile
    >>> from pychem import mergers
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     library(mergers.library_runs(4, n_stars=200), folder, age=1)
    Library(4 runs, age=1.0)
    """
    age = priors.OLDEST if age is None else number("age", age, positive=True)
    if runs is None:
        runs = priors.library_runs()
        priors.require_covered(age)
    require_both_kinds([each.is_merger for each in runs])
    simulations, pools = nbody.simulate(runs, folder, executor=executor), []
    with progress.step("Reading the simulations", len(simulations), "runs"):
        for simulation in simulations:
            pools.append(_pool(simulation, age))
            progress.advance("runs")
    kinds = [each.kind for each in pools]
    if 1 in (kinds.count("king"), kinds.count("collapse")):  # One run cannot be both learnt from and tested on.
        common = max("king", "collapse", key=kinds.count)
        pools = [each if each.kind == "merger" else each._replace(kind=common) for each in pools]
    return Library(tuple(pools))


def _pool(simulation: nbody.Simulation, age: float) -> Pool:
    if simulation.relaxation_time:
        ages = simulation.times / simulation.relaxation_time
        away = np.abs(ages - np.clip(age, ages.min(), ages.max()))
        numbers = away.argsort(kind="stable")[: max(1, (away <= priors.WINDOW).sum())]
    else:
        ages, numbers = np.full(len(simulation.times), np.nan), np.arange(len(simulation.times))[::-1]
    parts: list[np.ndarray] = []
    for stars in simulation.particles(numbers):
        if stars.n_stars < 10:
            raise InputError(f"{simulation.name} has a snapshot of under 10 stars.")
        both = np.empty((6, stars.n_stars), np.float32)
        both[:3], both[3:] = stars.positions.T, stars.velocities.T
        parts.append(both - np.sort(both)[:, stars.n_stars // 2, np.newaxis])  # Medians, since escapers drag a mean.
        if len(parts) * stars.n_stars >= POOL:
            break
    both, numbers = np.hstack(parts), numbers[: len(parts)]
    if both.shape[1] > 2 * POOL:
        both = both[:, np.linspace(0, both.shape[1] - 1, 2 * POOL).astype(int)]
    if not (half := np.median(np.linalg.norm(both[:3], axis=0))):
        raise InputError(f"{simulation.name} has most of its stars in one place.")
    return Pool(simulation.name, simulation.kind, float(ages[numbers].mean()), both[:3] / half, both[3:])
