"""How many stars, which elements and what precision does a tree need to tell two histories apart?"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from pychem import gce, stats
from pychem.core import progress
from pychem.core.checks import Seed, number
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.core.settings import known_keys, read_toml
from pychem.gce.evolution import RunOptions, Settings
from pychem.gce.mock import Errors, Sampling
from pychem.gce.settings import RUN_KEYS, model_from, run_options
from pychem.studies.surveys import Design, Surveys

SIZES = (20, 50, 100, 200, 400)
ERRORS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3)
#: The chance of separation that a survey should be sure of.
GOAL = 0.8
MAX_STARS, MAX_TRIALS = 5000, 1_000_000
#: The default pair. They were fitted to one survey, so no zero point sets them apart.
HOST, DWARF = "high-alpha-disc", "gse"
#: A set of elements whose mean score is this near the best does as well.
AS_WELL = 0.005
#: About how long the report takes, in seconds.
OTHER_SECONDS = 1


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Tabular):
    """The result of `run`.

    Attributes
    ----------
    models : dict of str to gce.Model
        The two histories.
    sampling : str
        How their stars were drawn.
    threshold : float
        The score above which a tree separates them.
    trials : int
        The surveys simulated for each design.
    chances : pandas.DataFrame
        A row for each number of stars and error: the mean score, and the chance with its 95% interval.
    elements : pandas.DataFrame
        A row for each element, in the order in which each adds most to those before it. The figures come from other
        trials than those that chose the order.
    n_useful : int
        How many of those, from the first, did as well as any set in the trials that chose them.
    ranked_at : tuple
        The number of stars, and the errors in dex, at which the elements were ranked.
    engine : stats.Engine
        What built the trees.
    """

    models: dict[str, gce.Model]
    sampling: Sampling
    threshold: float
    trials: int
    chances: pd.DataFrame
    elements: pd.DataFrame
    n_useful: int
    ranked_at: tuple[int, np.ndarray]
    engine: stats.Engine

    @property
    def names(self) -> tuple[str, ...]:
        """The two histories' names."""
        return tuple(self.models)

    def fewest_stars(self) -> pd.Series:
        """By error: the fewest stars tried whose chance is surely GOAL or more; NaN if none is."""
        enough = self.chances[self.chances["low"] >= GOAL]
        return enough.groupby("error")["stars"].min().reindex(self.chances["error"].unique())

    def to_pandas(self) -> pd.DataFrame:
        """A copy of ``chances``."""
        return self.chances.copy()

    def __repr__(self) -> str:
        return f"Plan({' against '.join(self.names)}, {len(self.chances)} designs)"


def run(
    models: Mapping[str, gce.Model] | None = None,
    *,
    stars: Sequence[int] = SIZES,
    errors: Sequence[float] = ERRORS,
    shares: Mapping[str, float] | None = None,
    quench: Mapping[str, float] | None = None,
    sampling: Sampling | None = None,
    rank_stars: int = 100,
    rank_errors: float | Mapping[str, float] = 0.1,
    threshold: float = 0.9,
    trials: int = 200,
    rng: Seed = None,
    backend: stats.Backend = "auto",
    **evolution: Unpack[RunOptions],
) -> Plan:
    """Simulate surveys of two histories, and find how often a tree of their stars tells them apart.

    A tree is cut, blind to origins, at a long edge that gives about the expected shares. Its score is the share of a
    history's stars on its own side, averaged over the two.

    Parameters
    ----------
    models : mapping of str to gce.Model, optional
        The two histories. By default the fitted ``high-alpha-disc`` and ``gse``, unless ``shares`` or ``quench`` name
        the fiducials.
    stars : sequence of int
        The sizes of sample to try.
    errors : sequence of float
        The errors of each [X/H] to try, in dex.
    shares, quench : mapping of str to float, optional
        Each history's weight in the sample, and the time in Gyr after which none of its stars are drawn.
    sampling : {"time", "survivors", "sfr"}, optional
        As in `gce.mock_stars`. By default "survivors" if both histories have a ``start_age``, as fitted ones do, and
        otherwise "time".
    rank_stars : int
        The size of sample at which the elements are ranked.
    rank_errors : float or mapping of str to float
        The errors in dex at which they are ranked, for all elements or by element.
    threshold : float
        The score above which a tree separates the histories.
    trials : int
        The surveys to simulate for each design.
    rng : int or numpy.random.Generator, optional
        The seed.
    backend : {"auto", "python", "r"}
        The engine for the trees.
    **evolution
        The ``elements``, ``end_time``, ``dt``, ``yields`` and ``scheme`` of `gce.evolve`.

    Returns
    -------
    Plan
        The chance of separation for each design, and the elements in order of use.

    Examples
    --------
    >>> from pychem import gce
    >>> from pychem.studies import planning
    >>> planning.run(gce.FIDUCIALS, stars=[30], errors=[0.02, 0.2], elements=["O", "Fe"], trials=20, rng=1)
    Plan(mw-fid against dwarf-fid, 2 designs)
    """
    if unknown := evolution.keys() - set(RUN_KEYS):
        raise InputError(f"A plan has no option {min(unknown)!r}.")
    if models is None:
        named = {*(shares or ()), *(quench or ())}
        models = gce.FIDUCIALS if named & set(gce.FIDUCIALS) else {name: gce.MODELS[name] for name in (HOST, DWARF)}
    sizes = sorted({int(number("A number of stars", each)) for each in np.atleast_1d(stars).tolist()})
    errors = sorted({number("An error", each) for each in np.atleast_1d(errors).tolist()})
    trials, rank_stars = int(number("trials", trials)), int(number("rank_stars", rank_stars))
    if len(models) != 2 or {*(shares or ()), *(quench or ())} - set(models):
        raise InputError("A plan compares exactly two histories, and shares and quench must go by their names.")
    if not sizes or not errors or min(*sizes, rank_stars) < 6 or max(*sizes, rank_stars) > MAX_STARS:
        raise InputError(f"A plan needs an error, and numbers of stars from 6 to {MAX_STARS:,}.")
    if not 10 <= trials <= MAX_TRIALS or not 0.5 < number("threshold", threshold) < 1:
        raise InputError(f"A plan needs from 10 to {MAX_TRIALS:,} trials, and a threshold between 0.5 and 1.")
    generator = np.random.default_rng(rng)
    tracks = gce.evolve(models, rng=generator, **evolution)
    drawing: Sampling = sampling or ("survivors" if all(model.start_age for model in models.values()) else "time")
    n_elements = len(tracks.elements)
    sigma = Errors.of(rank_errors, tracks.elements).own
    weights = np.array(
        [number("A share", (shares or {}).get(name, 0 if shares else 1), positive=True) for name in models]
    )
    n_trees = trials * (len(sizes) * len(errors) + n_elements * (n_elements + 3) // 2)
    engine = stats.nj_engine(backend, max(sizes), n_trees)

    surveys = Surveys(tracks, weights, drawing, quench or {}, trials, engine.name)
    by_error: list[Design] = [(error, slice(None)) for error in errors]
    if progress.is_shown():
        _announce(surveys, sizes, by_error, rank_stars, sigma)

    with progress.step("Simulating surveys", n_trees, "trees"):
        rows = [
            {"stars": n, "error": error} | _summary(scores, threshold)
            for n in sizes
            for error, scores in zip(errors, surveys.scores(n, by_error, generator), strict=True)
        ]
        order, n_useful = _rank(surveys, rank_stars, sigma, generator)
        # The best of many tries owes part of its score to luck, which new surveys do not repeat.
        afresh = surveys.scores(
            rank_stars, [(sigma[order[:n]], order[:n]) for n in range(1, n_elements + 1)], generator
        )
    ranking = pd.DataFrame([_summary(scores, threshold) for scores in afresh])
    ranking.insert(0, "element", [tracks.elements[k] for k in order])
    ranking.insert(1, "adds", np.diff(ranking["score"], prepend=0.5))
    changes = Settings.of(models, **evolution).changes
    as_run, chances = {name: model.replace(**changes) for name, model in models.items()}, pd.DataFrame(rows)
    return Plan(as_run, drawing, threshold, trials, chances, ranking, n_useful, (rank_stars, sigma), engine)


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The arguments of ``run`` from a TOML file, which has them under the same names.

    A file of one model, such as a fit writes, is compared with the disc.
    """
    keys = ("stars", "errors", "shares", "quench", "sampling", "rank_stars", "rank_errors", "threshold", "trials")
    with read_toml(path) as table:
        known_keys(table, "the file", "model", "models", *keys, *RUN_KEYS)
        if "model" in table:
            if "models" in table:
                raise InputError("give either one [model], which is compared with the disc, or two [models.NAME].")
            own = table.pop("model") | {key: table.pop(key) for key in ("yields", "end_time") if key in table}
            table["models"] = {HOST: {"like": HOST}, Path(path).stem if Path(path).stem != HOST else "model": own}
        settings = run_options(table, path) | {key: table[key] for key in keys if key in table}
        settings |= {key: dict(table[key].items()) for key in ("shares", "quench") if key in table}
        return settings | (
            {"models": {name: model_from(each, path) for name, each in table["models"].items()}}
            if "models" in table
            else {}
        )


def _announce(surveys: Surveys, sizes: list[int], by_error: list[Design], rank_stars: int, sigma: np.ndarray) -> None:
    n = len(sigma)
    typical = slice(1 + n // 3)  # Most of the sets that the ranking tries are small.
    designs = sum(surveys.seconds(size, by_error[len(by_error) // 2], len(by_error), len(by_error)) for size in sizes)
    ranking = surveys.seconds(rank_stars, (sigma[typical], typical), n * (n + 3) // 2, n)
    larger = "stars" if designs > ranking else "elements"
    advice = f"Fewer `trials` or `{larger}` in a settings file shorten it."
    progress.expect(
        OTHER_SECONDS + designs + ranking, "--backend python is far faster." if surveys.engine == "r" else advice
    )


def _summary(scores: np.ndarray, threshold: float) -> dict[str, float]:
    chance = float((scores > threshold).mean())
    low, high = wilson_interval(chance, len(scores))
    return {"score": scores.mean(), "chance": chance, "low": low, "high": high}


def wilson_interval(chance: float, trials: int) -> tuple[float, float]:
    """The 95% interval of a binomial chance (Wilson 1927)."""
    weight = 1.959964**2 / trials
    middle, half = chance + weight / 2, np.sqrt(weight * chance * (1 - chance) + weight**2 / 4)
    low, high = np.round(np.array([middle - half, middle + half]) / (1 + weight), 12) + 0
    return float(low), float(high)


def _rank(surveys: Surveys, n_stars: int, sigma: np.ndarray, rng: np.random.Generator) -> tuple[list[int], int]:
    """The elements in the order in which each adds most, and how many of them do as well as any number."""
    chosen: list[int] = []
    scores, start = [], rng.bit_generator.state
    while left := [k for k in range(len(sigma)) if k not in chosen]:
        rng.bit_generator.state = start  # Every round sees the same stars, without holding them.
        tried = surveys.scores(n_stars, [(sigma[[*chosen, k]], [*chosen, k]) for k in left], rng).mean(axis=1)
        chosen.append(left[tried.argmax()])
        scores.append(tried.max())
    return chosen, int(np.argmax(np.array(scores) >= max(scores) - AS_WELL)) + 1
