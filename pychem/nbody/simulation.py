"""A finished simulation, pychem's or your own."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from pychem.core.checks import number
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.nbody.particles import Particles
from pychem.nbody.readers import read_snapshots
from pychem.nbody.runs import Kind, Run
from pychem.nbody.store import Stored


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Tabular):
    """The snapshots of one run. They stay on disk, and are read one at a time.

    Parameters
    ----------
    name : str
        The run's name.
    is_merger : bool
        Whether two clusters merged in it.
    times : numpy.ndarray
        The time of each snapshot, in the run's units.
    snapshots : callable
        Gives the positions of the stars at each of the times.
    w0 : tuple of float
        The central potential of each King model at the start, where known.
    energy_drift : float, optional
        The largest relative error of the energy in any replica, after allowing for outside forces and escapers.
    read : callable, optional
        Gives the `Particles` of the snapshots with the given numbers.
    relaxation_time : float, optional
        The half-mass relaxation time at the start, in the run's units.
    is_collapse : bool
        Whether it began as one collapsing cloud.
    notes : tuple of str
        What was noticed in reading its files, such as that one was cut short.

    Examples
    --------
    >>> stars = np.random.default_rng(1).normal(size=(500, 3))
    >>> Simulation("a ball", False, np.zeros(1), lambda: iter([stars]))
    Simulation('a ball', 1 snapshots)
    """

    name: str
    is_merger: bool
    times: np.ndarray
    snapshots: Callable[[], Iterator[np.ndarray]]
    w0: tuple[float, ...] = ()
    energy_drift: float | None = None
    read: Callable[[Sequence[int]], Iterator[Particles]] | None = None
    relaxation_time: float | None = None
    is_collapse: bool = False
    notes: tuple[str, ...] = ()

    @classmethod
    def from_files(
        cls,
        name: str,
        is_merger: bool,
        paths: Iterable[str | os.PathLike[str]],
        *,
        relaxation_time: float | None = None,
        is_collapse: bool = False,
    ) -> "Simulation":
        """Make a simulation of your own snapshots.

        Parameters
        ----------
        name : str
            Its name.
        is_merger : bool
            Whether two clusters merged in it.
        paths : iterable of path
            Any files that `read_snapshots` reads.
        relaxation_time : float, optional
            The half-mass relaxation time at the start, in the files' unit of time. With it, a verdict uses only
            the snapshots near the age that it is asked for; without it, all of them.
        is_collapse : bool
            Whether it began as one collapsing cloud.

        Returns
        -------
        Simulation
            The snapshots, in the order of the files.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     np.savetxt(path := pathlib.Path(folder, "stars.txt"), np.eye(3))
        ...     Simulation.from_files("mine", False, [path])
        Simulation('mine', 1 snapshots)
        """
        paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        found = [(path, k, each.time, each.notes) for path in paths for k, each in enumerate(read_snapshots(path))]
        times, notes = np.array([time for _, _, time, _ in found]), tuple(note for *_, some in found for note in some)
        if not len(times):
            raise InputError(f"Simulation {name} has no files.")
        if relaxation_time is not None:
            relaxation_time = number("relaxation_time", relaxation_time, positive=True)
            if np.isnan(times).any():
                raise InputError(f"Simulation {name} has text files, which give no times, so omit relaxation_time.")
        read = partial(_from_files, [(path, k) for path, k, _, _ in found])
        snapshots = partial(_positions, read, len(times))
        return cls(name, is_merger, times, snapshots, (), None, read, relaxation_time, is_collapse, notes)

    @property
    def kind(self) -> Kind:
        """One of "merger", "collapse", and "king" for a cluster that began in equilibrium."""
        return "merger" if self.is_merger else "collapse" if self.is_collapse else "king"

    def particles(self, numbers: Iterable[int] | None = None) -> Iterator[Particles]:
        """Read the stars' masses, positions, velocities and progenitors.

        Parameters
        ----------
        numbers : iterable of int, optional
            Which snapshots to read, as indices into ``times``. The default is all.

        Returns
        -------
        iterator of Particles
            The stars that remain in each. Velocities that were not stored are NaN.

        Examples
        --------
        >>> stars = np.random.default_rng(1).normal(size=(500, 3))
        >>> next(Simulation("a ball", False, np.zeros(1), lambda: iter([stars])).particles([-1]))
        Particles(500 stars of total mass 1)
        """
        every = np.arange(len(self.times))
        try:
            chosen = (every if numbers is None else every[list(numbers)]).tolist()
        except IndexError:
            raise InputError(f"{self.name} has snapshots numbered from 0 to {len(every) - 1}.") from None
        return self.read(chosen) if self.read else _picked(lambda: map(_without_velocities, self.snapshots()), chosen)

    def to_pandas(self) -> pd.DataFrame:
        """Make a table of the cluster's size over time.

        Returns
        -------
        pandas.DataFrame
            For each snapshot: ``time``, the number of ``stars``, and their ``half_number_radius``.

        Examples
        --------
        >>> stars = np.random.default_rng(1).normal(size=(500, 3))
        >>> list(Simulation("a ball", False, np.zeros(1), lambda: iter([stars])).to_pandas())
        ['time', 'stars', 'half_number_radius']
        """
        rows = [(len(x), np.median(np.linalg.norm(x - np.median(x, axis=0), axis=1))) for x in self.snapshots()]
        stars, radius = zip(*rows, strict=True)
        return pd.DataFrame({"time": self.times, "stars": stars, "half_number_radius": radius})

    def __repr__(self) -> str:
        return f"Simulation({self.name!r}, {len(self.times)} snapshots)"


def load(run: Run, replicas: list[Stored]) -> Simulation:
    read = partial(_stacked, replicas)
    return Simulation(
        run.name,
        run.is_merger,
        run.snapshot_steps * run.dt,
        partial(_positions, read, run.n_snapshots),
        tuple(cluster.w0 for cluster in run.clusters if hasattr(cluster, "w0")),
        max(each.energy_drift() for each in replicas),
        read,
        run.relaxation_time,
        run.kind == "collapse",
    )


def _positions(read: Callable[[Sequence[int]], Iterator[Particles]], count: int) -> Iterator[np.ndarray]:
    return (each.positions for each in read(range(count)))


def _from_files(places: list[tuple[str | os.PathLike[str], int]], numbers: Sequence[int]) -> Iterator[Particles]:
    """``places`` has each snapshot's file, and its number there. No other file is opened."""
    for path, wanted in itertools.groupby((places[each] for each in numbers), key=lambda place: place[0]):
        yield from _picked(partial(_from_file, path), [k for _, k in wanted])


def _from_file(path: str | os.PathLike[str]) -> Iterator[Particles]:
    for each in read_snapshots(path):
        yield Particles(each.masses, each.positions, each.velocities, np.zeros(len(each.masses), np.uint8))


def _without_velocities(x: np.ndarray) -> Particles:
    return Particles(np.ones(len(x)) / len(x), x, np.full(x.shape, np.nan), np.zeros(len(x), np.uint8))


def _picked(every: Callable[[], Iterator[Particles]], numbers: Sequence[int]) -> Iterator[Particles]:
    """From snapshots that can only be read in order. Going back starts again from the first."""
    stream, passed = every(), 0
    for wanted in numbers:
        if wanted < passed:
            stream, passed = every(), 0
        yield next(itertools.islice(stream, wanted - passed, None))
        passed = wanted + 1


def _stacked(replicas: list[Stored], numbers: Sequence[int]) -> Iterator[Particles]:
    for parts in zip(*(each.particles(numbers) for each in replicas), strict=True):
        if len(parts) == 1:
            yield parts[0]
            continue
        # Replicas wander apart. Medians, since escapers drag a mean.
        columns = [
            (
                each.masses / len(parts),
                each.positions - np.median(each.positions, axis=0),
                each.velocities,
                each.progenitor,
            )
            for each in parts
        ]
        yield Particles(*map(np.concatenate, zip(*columns, strict=True)))
