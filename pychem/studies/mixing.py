"""Mock mergers of some models of a grid with each fiducial."""

import hashlib
import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pychem import gce, phylo, stats
from pychem.core.errors import InputError
from pychem.gce.evolution import Settings
from pychem.gce.mock import Errors

#: The elements that the figures show, if the yields make them: one for each way of making them.
SHOWN = ("N", "O", "Na", "Mn")
#: The figures' trees of every step take at most this many of each fiducial.
MOST_STEPS = 1000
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
        evolved = digest(grid.abundances)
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


def digest(abundances: np.ndarray, *settings: object) -> str:
    return hashlib.sha256(repr((abundances.shape, settings)).encode() + abundances.round(9).tobytes()).hexdigest()[:32]
