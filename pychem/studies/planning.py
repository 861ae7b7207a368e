"""How many stars, which elements and what precision does a tree need to tell two histories apart?"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pychem import gce, phylo, stats
from pychem.core import progress
from pychem.core.checks import Seed, number
from pychem.core.errors import InputError
from pychem.core.memory import require_memory
from pychem.core.settings import known_keys, read_toml
from pychem.core.tasks import in_threads
from pychem.gce.mock import Errors, Sampling, apportion, draw_births
from pychem.gce.settings import RUN_KEYS, model_from, run_options

SIZES = (20, 50, 100, 200, 400)
ERRORS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3)
#: The chance of separation that a survey should be sure of.
GOAL = 0.8
MAX_STARS = 5000


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    names: tuple[str, ...]
    threshold: float
    trials: int
    #: A row for each number of stars and error: the mean score, and the chance with its 95% interval.
    chances: pd.DataFrame
    #: A row for each element, in the order in which each adds most to those before it.
    elements: pd.DataFrame
    #: The number of stars and the errors at which the elements were ranked.
    ranked_at: tuple[int, np.ndarray]
    engine: stats.Engine

    def fewest_stars(self) -> pd.Series:
        """By error: the fewest stars tried whose chance is surely GOAL or more; NaN if none is."""
        enough = self.chances[self.chances["low"] >= GOAL]
        return enough.groupby("error")["stars"].min().reindex(self.chances["error"].unique())

    def to_pandas(self) -> pd.DataFrame:
        return self.chances.copy()

    def __repr__(self) -> str:
        return f"Plan({' against '.join(self.names)}, {len(self.chances)} designs)"


def run(
    models: Mapping[str, gce.Model] = gce.FIDUCIALS,
    *,
    stars: Sequence[int] = SIZES,
    errors: Sequence[float] = ERRORS,
    shares: Mapping[str, float] | None = None,
    quench: Mapping[str, float] | None = None,
    sampling: Sampling = "time",
    rank_stars: int = 100,
    rank_errors: float | Mapping[str, float] = 0.1,
    threshold: float = 0.9,
    trials: int = 200,
    rng: Seed = None,
    backend: stats.Backend = "auto",
    **evolution: Any,
) -> Plan:
    """Simulate ``trials`` surveys of each design. ``shares``, ``quench`` and ``sampling`` are as in ``gce.mock_stars``.

    A tree is cut, blind to origins, at a long edge that gives about the expected shares. Its score is the share of a
    history's stars on its own side, averaged over the two, and it separates them if that exceeds ``threshold``.
    """
    sizes = sorted({int(number("A number of stars", each)) for each in np.atleast_1d(stars).tolist()})
    errors = sorted({number("An error", each) for each in np.atleast_1d(errors).tolist()})
    trials, rank_stars = int(number("trials", trials)), int(number("rank_stars", rank_stars))
    if len(models) != 2 or {*(shares or ()), *(quench or ())} - set(models):
        raise InputError("A plan compares exactly two histories, and shares and quench must go by their names.")
    if not sizes or not errors or min(*sizes, rank_stars) < 6 or max(*sizes, rank_stars) > MAX_STARS:
        raise InputError(f"A plan needs an error, and numbers of stars from 6 to {MAX_STARS:,}.")
    if trials < 10 or not 0.5 < number("threshold", threshold) < 1:
        raise InputError("A plan needs at least 10 trials, and a threshold between 0.5 and 1.")
    generator = np.random.default_rng(rng)
    tracks = gce.evolve(models, rng=generator, **evolution)
    n_elements = len(tracks.elements)
    require_memory(80 * trials * max(*sizes, rank_stars) * (n_elements + 2), f"{trials:,} trials", "Use fewer.")
    sigma = Errors.of(rank_errors, tracks.elements).own
    weights = np.array(
        [number("A share", (shares or {}).get(name, 0 if shares else 1), positive=True) for name in models]
    )
    n_trees = trials * (len(sizes) * len(errors) + n_elements * (n_elements + 1) // 2)
    engine = stats.nj_engine(backend, max(sizes), n_trees)

    def survey(n: int) -> _Surveys:
        counts = apportion(n - 2, weights) + 1
        drawn = [
            draw_births(track, (trials, each), sampling, (quench or {}).get(str(name)), generator)[1]
            for (name, track), each in zip(tracks.items(), counts, strict=True)
        ]
        true, unit = np.hstack(drawn), Errors.of(1.0, tracks.elements)
        order = generator.permutation(n)  # So that no tie can be settled by origin.
        return _Surveys(true[:, order], unit.draw((trials, n), generator), (order < counts[0]), threshold, engine.name)

    with progress.step("Simulating surveys", n_trees, "trees"):
        rows = []
        for n, surveys in zip(sizes, map(survey, sizes), strict=True):
            rows += [
                {"stars": n, "error": error} | found
                for error, found in zip(errors, in_threads(surveys.judge, errors), strict=True)
            ]
        ranking = _rank(survey(rank_stars), sigma, tracks.elements)
    return Plan(tuple(models), threshold, trials, pd.DataFrame(rows), ranking, (rank_stars, sigma), engine)


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The arguments of ``run`` from a TOML file, which has them under the same names."""
    keys = ("stars", "errors", "shares", "quench", "sampling", "rank_stars", "rank_errors", "threshold", "trials")
    with read_toml(path) as table:
        known_keys(table, "the file", "models", *keys, *RUN_KEYS)
        settings = run_options(table, path) | {key: table[key] for key in keys if key in table}
        settings |= {key: dict(table[key].items()) for key in ("shares", "quench") if key in table}
        return settings | (
            {"models": {name: model_from(each, path) for name, each in table["models"].items()}}
            if "models" in table
            else {}
        )


@dataclass(frozen=True, eq=False)
class _Surveys:
    """The same stars and noise serve every design of one size, so that differences between designs are not luck."""

    true: np.ndarray
    noise: np.ndarray
    is_first: np.ndarray
    threshold: float
    engine: stats.Backend

    def judge(self, sigma: float | np.ndarray, columns: list[int] | slice = slice(None)) -> dict[str, float]:
        points = self.true[..., columns] + self.noise[..., columns] * sigma
        sides = phylo.nj_many(points, backend=self.engine).parted(int(self.is_first.sum()))
        apart = sides[:, self.is_first].mean(axis=1) - sides[:, ~self.is_first].mean(axis=1)
        score = (0.5 + np.abs(apart) / 2).round(12)
        chance, n, z = (score > self.threshold).mean(), len(score), 1.96
        # Wilson's interval.
        middle, half = chance + z**2 / (2 * n), z * np.sqrt(chance * (1 - chance) / n + z**2 / (4 * n**2))
        low, high = np.clip(np.array([middle - half, middle + half]) / (1 + z**2 / n), 0, 1)
        return {"score": score.mean(), "chance": chance, "low": min(low, chance), "high": max(high, chance)}


def _rank(surveys: _Surveys, sigma: np.ndarray, names: tuple[str, ...]) -> pd.DataFrame:
    chosen: list[int] = []
    rows = []
    while left := [k for k in range(len(names)) if k not in chosen]:
        tried = in_threads(lambda k: surveys.judge(sigma[[*chosen, k]], [*chosen, k]), left)
        best, found = max(zip(left, tried, strict=True), key=lambda each: each[1]["score"])
        chosen.append(best)
        rows.append({"element": names[best]} | found)
    table = pd.DataFrame(rows)
    table.insert(1, "adds", np.diff(table["score"], prepend=0.5))
    return table
