"""Mixing a whole grid a chunk at a time, and resuming from the chunks that were saved."""

import os
import tempfile
import zipfile
from concurrent.futures import Executor
from pathlib import Path

import numpy as np

import pychem
from pychem import gce
from pychem.core import progress
from pychem.core.rehearsal import seconds_for
from pychem.core.tasks import chunks, results_of
from pychem.studies.mixing import Examples, Mixing, Saved, digest

CHUNK = 64
#: About how long the forests and the report take, in seconds: in any case, and for each model and fiducial.
OTHER_SECONDS, OTHER_SECONDS_A_PAIR = 4, 1e-4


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


def _fingerprint(mixing: Mixing) -> str:
    """Of all that the scores depend on, but for the grid's own tracks."""
    settings = (pychem.__version__, mixing.elements, mixing.sigmas, mixing.n_tips, mixing.seed, CHUNK)
    return digest(mixing.fiducials.abundances, *settings)
