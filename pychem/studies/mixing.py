"""Mock mergers of each model of a grid with each fiducial, a chunk of the grid at a time."""

import hashlib
import itertools
import os
import tempfile
import zipfile
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import pychem
from pychem import gce, phylo, stats
from pychem.core import progress
from pychem.core.errors import InputError
from pychem.core.rehearsal import seconds_for
from pychem.core.tasks import chunks, results_of
from pychem.gce.evolution import Settings
from pychem.gce.mock import Errors

#: The elements that the figures show, if the yields make them: one for each way of making them.
SHOWN = ("N", "O", "Na", "Mn")
#: The figures' trees of every step take at most this many of each fiducial.
MOST_STEPS = 1000
CHUNK = 64
#: About how long the forests and the report take, in seconds: in any case, and for each model and fiducial.
OTHER_SECONDS, OTHER_SECONDS_A_PAIR = 4, 1e-4
# Each purpose has its own streams under one seed.
FIDUCIALS, CHUNKS, FORESTS = range(3)


@dataclass(frozen=True, eq=False, repr=False)
class Example:
    """One mock merger, tip by tip."""

    abundances: np.ndarray
    age: np.ndarray
    from_fiducial: np.ndarray
    mixture_group: np.ndarray
    tree: phylo.Tree
    purity: float
    mixture_purity: float


#: By the grid's row: the model's track, and its merger with each fiducial at the largest error.
Examples = dict[int, tuple[gce.Track, dict[Any, Example]]]
#: A chunk's purities from an earlier run, and the digest of its tracks.
Saved = tuple[np.ndarray, str]


@dataclass(frozen=True, eq=False, repr=False)
class Mixing:
    """What every chunk needs."""

    fiducials: gce.Tracks
    run: Settings
    #: The elements that the figures show, and the one that they show them over.
    shown: tuple[str, ...]
    reference: str
    sigmas: tuple[float, ...]
    n_tips: int
    seed: int
    engine: stats.Backend
    evolution: dict[str, Any]

    @classmethod
    def prepare(
        cls,
        grid: gce.Grid,
        fiducials: Mapping[str, gce.Model],
        sigmas: tuple[float, ...],
        n_tips: int,
        seed: int,
        engine: stats.Backend,
        evolution: dict[str, Any],
    ) -> "Mixing":
        models = dict(enumerate([*fiducials.values(), *grid.representatives()]))
        run = Settings.of(models, **evolution)
        elements, made = run.elements, Settings.of(models, elements="all", yields=evolution.get("yields")).elements
        reference = "Fe" if "Fe" in made else elements[0]
        others = [name for name in dict.fromkeys((*SHOWN, *elements)) if name in made and name != reference]
        shown = tuple(others[: len(SHOWN)] or [reference])
        evolution = evolution | {"elements": (*elements, *shown, reference)}
        if len({model.end_time or 0 for model in models.values()}) > 1 and not evolution.get("end_time"):
            raise InputError("The study draws steps from equally long histories. Give one end_time for all the models.")
        tracks = gce.evolve(fiducials, rng=np.random.default_rng([seed, FIDUCIALS]), **evolution)
        return cls(tracks, run, shown, reference, sigmas, n_tips, seed, engine, evolution)

    @property
    def elements(self) -> tuple[str, ...]:
        """Those of the trees. They come first among those tracked."""
        return self.run.elements

    def usable(self, tracks: gce.Tracks) -> np.ndarray:
        """By (model, step): whether the gas has every element yet."""
        usable = np.isfinite(tracks.abundances[..., : len(self.elements)]).all(axis=2)
        if not usable.any(axis=1).all():
            name = tracks.names[usable.any(axis=1).argmin()]
            raise InputError(
                f"Model {name} never holds all of {', '.join(self.elements)}. Leave out what it does not make."
            )
        return usable

    @property
    def drawn_steps(self) -> np.ndarray:
        steps = np.flatnonzero(self.usable(self.fiducials).all(axis=0))
        return steps[:: 1 + (len(steps) - 1) // MOST_STEPS]

    def mix(self, task: tuple[int, dict[str, gce.Model], list[int], Saved | None]) -> tuple[np.ndarray, Examples, str]:
        """The purities by (case, tree or mixture, model), the examples asked for, and a digest of the tracks.

        A parameter may be a function, whose name says nothing of its result. So saved purities are trusted only if the
        models, which are cheap beside their trees, evolve to the same tracks again.
        """
        first, models, shown, saved = task
        rng = np.random.default_rng([self.seed, CHUNKS, first])
        grid = gce.evolve(models, rng=rng, **self.evolution)
        evolved = _digest(grid.abundances)
        if saved and saved[1] == evolved and not shown:
            return saved[0], {}, evolved
        return *self._score(grid, first, shown, rng), evolved

    def _score(
        self, grid: gce.Tracks, first: int, shown: list[int], rng: np.random.Generator
    ) -> tuple[np.ndarray, Examples]:
        n_models, n_steps = grid.sfr.shape
        scores, examples = [], {row: (grid[grid.names[row - first]], dict[Any, Example]()) for row in shown}
        for (index, (name, fiducial)), sigma in itertools.product(enumerate(self.fiducials.items()), self.sigmas):
            pool = np.hstack([self.usable(self.fiducials)[[index] * n_models], self.usable(grid)])
            if not 4 <= self.n_tips <= pool.sum(axis=1).min():
                raise InputError(
                    f"A tree takes from 4 stars to the {pool.sum(axis=1).min():,} steps of two models, not "
                    f"{self.n_tips}."
                )
            drawn = np.array([rng.choice(np.flatnonzero(steps), self.n_tips, replace=False) for steps in pool])
            from_fiducial, step = drawn < n_steps, drawn % n_steps
            abundances = grid.abundances[np.arange(n_models)[:, np.newaxis], step]
            abundances[from_fiducial] = fiducial.abundances[step[from_fiducial]]
            abundances += Errors.of(sigma, grid.elements).draw(drawn.shape, rng)
            points = abundances[..., : len(self.elements)]
            trees, groups = phylo.nj_many(points, backend=self.engine), stats.mixture_groups(points, 2, rng=rng)
            scores.append((trees.purity(from_fiducial), phylo.purity(groups, from_fiducial)))
            for row, (_, by_fiducial) in examples.items():  # The largest error comes last, and stays.
                k = row - first
                by_tip = (
                    abundances[k],
                    np.where(from_fiducial[k], fiducial.age[step[k]], grid[grid.names[k]].age[step[k]]),
                    from_fiducial[k],
                    groups[k],
                )
                by_fiducial[name] = Example(*by_tip, trees[k], scores[-1][0][k], scores[-1][1][k])
        return np.array(scores), examples


def scan(
    grid: gce.Grid,
    mixing: Mixing,
    shown: list[int],
    executor: Executor | None,
    checkpoint: str | os.PathLike[str] | None,
) -> tuple[np.ndarray, Examples]:
    """``Mixing.mix`` over the whole grid. Each chunk's scores are saved in ``checkpoint`` as they come."""
    names, examples = list(grid), Examples()
    scores = np.empty((len(mixing.fiducials) * len(mixing.sigmas), 2, len(grid)))
    folder = Path(checkpoint, _fingerprint(mixing)) if checkpoint else None
    parts = chunks(len(grid), CHUNK)
    tasks = (
        (
            part.start,
            {name: grid[name] for name in names[part]},
            [row for row in shown if part.start <= row < part.stop],
            _saved(folder, part.start) if folder else None,
        )
        for part in parts
    )
    if progress.is_shown():
        _announce(grid, mixing, folder, executor)
    with progress.step("Evolving galaxies and building their trees", len(grid), "galaxies"):
        done = results_of(mixing.mix, tasks, executor)
        for part, (scores[..., part], found, evolved) in zip(parts, done, strict=True):
            examples |= found
            if folder:
                _save(folder, part.start, scores[..., part], evolved)
            progress.advance("galaxies", part.stop - part.start)
    return scores, examples


def _announce(grid: gce.Grid, mixing: Mixing, folder: Path | None, executor: Executor | None) -> None:
    names, rng = list(grid), np.random.default_rng(0)
    n_saved = min(CHUNK * len(list(folder.glob("*.npz"))), len(grid)) if folder else 0
    tasks = 1 if mixing.engine == "r" else -(-len(grid) // CHUNK)

    def some(count: int) -> dict[str, gce.Model]:
        return {names[row]: grid[names[row]] for row in rng.choice(len(names), count, replace=False)}

    seconds = seconds_for(len(grid) - n_saved, lambda n: mixing.mix((0, some(n), [], None)), tasks)
    seconds += seconds_for(n_saved, lambda n: gce.evolve(some(n), rng=0, **mixing.evolution), tasks)
    if executor:
        advice = "That is on this computer alone; the scheduler's workers shorten it."
    elif mixing.engine == "r":
        advice = "--backend python is faster."
    else:
        advice = "A smaller `grid` or fewer `errors` in the settings file shorten it, as does --scheduler."
    progress.expect(seconds + OTHER_SECONDS + OTHER_SECONDS_A_PAIR * len(grid) * len(mixing.fiducials), advice)


def _saved(folder: Path, first: int) -> Saved | None:
    """A chunk that is missing or damaged is done again."""
    try:
        with np.load(folder / f"{first}.npz") as file:
            return file["scores"], str(file["evolved"])
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
        return None


def _save(folder: Path, first: int, scores: np.ndarray, evolved: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=folder, suffix=".part", delete=False) as file:
        np.savez(file, scores=scores, evolved=evolved)
    Path(file.name).replace(folder / f"{first}.npz")


def _digest(abundances: np.ndarray, *settings: object) -> str:
    return hashlib.sha256(repr((abundances.shape, settings)).encode() + abundances.round(9).tobytes()).hexdigest()[:32]


def _fingerprint(mixing: Mixing) -> str:
    """Of all that the scores depend on, but for the grid's own tracks."""
    settings = (pychem.__version__, mixing.elements, mixing.sigmas, mixing.n_tips, mixing.seed, CHUNK)
    return _digest(mixing.fiducials.abundances, *settings)
