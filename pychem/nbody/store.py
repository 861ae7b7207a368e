"""One replica of a run on disk: a finished HDF5 file, or a folder of the legs done so far.

HDF5 cannot be appended to safely, so every file is written whole under another name and then renamed.
The layout is in docs/nbody.md.
"""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from pychem.core.errors import InputError
from pychem.nbody import identity
from pychem.nbody.leapfrog import Leg, State
from pychem.nbody.particles import Particles
from pychem.nbody.runs import Run

FORMAT_VERSION = 2


class Stored:
    def __init__(self, folder: Path, run: Run, seed: int, replica: int) -> None:
        self.run, self.settings = run, identity.settings(run, seed, replica)
        self.path = folder / identity.file_name(run, self.settings)
        if not self.path.exists() and (earlier := identity.settings_in_format_1(run, seed, replica)):
            path = folder / identity.file_name(run, earlier)
            if path.exists() or (path.with_suffix(".legs") / "state.h5").exists():
                self.path = path
        self.legs = self.path.with_suffix(".legs")
        self.seed = np.random.SeedSequence([seed, replica, *run.name.encode()])

    def state(self) -> State | None:
        """Where an unfinished run got to."""
        if not (self.legs / "state.h5").exists():
            return None
        with opened(self.legs / "state.h5") as file:
            values = {name: file[name][()] for name in file}
            if file.attrs["version"] == 1:  # Its stars were equal within a cluster, and felt no outside force.
                masses = np.array([each.mass / each.n_stars for each in self.run.clusters])[self._progenitor]
                values.update(masses=masses, mean_velocity=np.zeros(3), supplied=0.0)
        return State(int(values.pop("step")), **values)

    def save(self, leg: Leg) -> None:
        self.legs.mkdir(exist_ok=True)
        if leg.state.step == self.run.snapshot_steps[-1]:
            return self._finish(leg)
        if len(leg.numbers):
            with self._created(self.legs / f"from-{leg.numbers[0]}.h5") as file:
                file.update(number=leg.numbers, position=leg.positions, velocity=leg.velocities)
        with self._created(self.legs / "state.h5") as file:
            file.update(leg.state._asdict())

    def energy_drift(self) -> float:
        with opened(self.path) as file:
            energy = file["energy"][()]
        # On an orbit, the energy at the start is mostly that of the bulk motion, which would hide any error.
        bulk = sum(each.mass for each in self.run.clusters) * float(np.square(self.run.velocity).sum()) / 2
        return float(np.abs((energy - energy[0]) / (energy[0] - bulk)).max())

    def particles(self, numbers: Iterable[int]) -> Iterator[Particles]:
        """The stars that remain in these snapshots of the finished run."""
        with opened(self.path) as file:
            masses, progenitor = file["mass"][()], self._progenitor
            positions, velocities = file["position"], file.get("velocity")
            for number in numbers:
                x = positions[number]
                v = np.full_like(x, np.nan) if velocities is None else velocities[number]
                kept = np.flatnonzero(~np.isnan(x[:, 0]))
                yield Particles(*(each.take(kept, axis=0) for each in (masses, x, v, progenitor)))

    @property
    def _progenitor(self) -> np.ndarray:
        counts = [each.n_stars for each in self.run.clusters]
        return np.arange(len(counts), dtype=np.uint8).repeat(counts)

    def _finish(self, last: Leg) -> None:
        run, state = self.run, last.state
        with self._created(self.path) as file:
            file.update(time=run.snapshot_steps * run.dt, energy=state.energies)
            file.update(mass=state.masses, progenitor=self._progenitor)
            file.update(final_position=state.positions, final_velocity=state.velocities)
            positions, velocities = (
                file.create_dataset(name, (run.n_snapshots, run.n_stars, 3), np.float32, fillvalue=np.nan)
                for name in ("position", "velocity")
            )
            missing = set(range(run.n_snapshots))
            for numbers, x, v in self._snapshots(last):
                rows = slice(numbers[0], numbers[-1] + 1)
                positions[rows], velocities[rows] = x, v
                missing.difference_update(numbers.tolist())
            if missing:
                raise InputError(f"Files are missing from {self.legs}. Delete that folder to start the run again.")
        shutil.rmtree(self.legs)

    def _snapshots(self, last: Leg) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        for path in self.legs.glob("from-*.h5"):
            with opened(path) as leg:
                if leg.attrs["version"] == 1:  # A dataset of positions for each snapshot, named by its number.
                    yield from ((np.array([int(name)]), x[()], np.full(x.shape, np.nan)) for name, x in leg.items())
                else:
                    yield leg["number"][()], leg["position"][()], leg["velocity"][()]
        yield last.numbers, last.positions, last.velocities

    @contextmanager
    def _created(self, path: Path) -> Iterator[Any]:
        unfinished = self.legs / "unfinished.tmp"
        with _hdf5(unfinished, "w") as file:
            file.attrs.update(format="pychem-nbody", version=FORMAT_VERSION, settings=self.settings)
            yield file
        unfinished.replace(path)


def _hdf5(path: Path, mode: str) -> Any:
    try:
        import h5py
    except ImportError:
        raise InputError("N-body runs are stored with h5py. Install it, or use Python 3.14 or earlier.") from None
    return h5py.File(path, mode, locking=False)


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    try:
        file = _hdf5(path, "r")
    except OSError as error:
        raise InputError(
            f"{path} cannot be opened: {error}. If it is damaged, delete it to simulate it again."
        ) from None
    with file:
        if file.attrs.get("format") != "pychem-nbody" or file.attrs.get("version") not in (1, FORMAT_VERSION):
            raise InputError(f"{path} is not a run in format 1 or {FORMAT_VERSION}. It may need a newer pychem.")
        yield file
