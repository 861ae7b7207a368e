"""Which physics lets a neighbour-joining tree tell two chemical histories apart?

After "Disentangling chemical evolution histories with phylogenetic trees"; see docs/histories.md.
"""

import itertools
import math
import operator
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pychem import gce, phylo, stats
from pychem.core import progress
from pychem.core.checks import Seed, number
from pychem.core.errors import InputError
from pychem.core.settings import known_keys, read_toml
from pychem.gce.settings import RUN_KEYS, model_from, run_options, yields_from
from pychem.studies.importance import Importance, explain
from pychem.studies.mixing import FORESTS, Example, Mixing, scan

ERRORS = (0.0, 0.08, 0.15)
THRESHOLDS = (0.9, 0.8)
N_TIPS = 100
MAX_MODELS = 1_000_000
#: Exact Shapley values take 2 to the power of this many averages.
MAX_AXES = 12
#: The grid models that the paper looks at one by one, in its order.
EXAMPLES = ("ABACA", "CABDD", "AADDD", "ADCBD", "DBDAB")
FWHM_PER_SIGMA = math.sqrt(8 * math.log(2))

#: What the paper reports at 0.15 dex.
PAPER: dict[str, Any] = {
    "accuracy": 0.90,
    "separated": {("mw-fid", 0.8): 763, ("dwarf-fid", 0.8): 576},
    "ranking": {
        ("mw-fid", 0.9): "eta; then inflow_time and nu; the masses last",
        ("dwarf-fid", 0.9): "eta; then nu; inflow_time last",
        ("mw-fid", 0.8): "eta; then inflow_time",
        ("dwarf-fid", 0.8): "eta, by far",
    },
}


@dataclass(frozen=True, eq=False, repr=False)
class Histories:
    grid: gce.Grid
    fiducials: Mapping[str, gce.Model]
    fiducial_tracks: gce.Tracks
    example_tracks: dict[str, gce.Track]
    #: Those that the trees are built on.
    elements: tuple[str, ...]
    errors: tuple[float, ...]
    #: The standard deviation of the noise at the largest error, where the forests and examples are.
    sigma: float
    n_tips: int
    #: A row a tree: fiducial, model, error, purity, the grid's parameters and mixture_purity.
    purity: pd.DataFrame
    #: By (fiducial, threshold).
    importance: dict[tuple[str, float], Importance]
    #: By (fiducial, model).
    examples: dict[tuple[str, str], Example]
    #: Trees of the steps without noise, each fiducial alone and all of them together, and those steps' ages.
    tree_ages: np.ndarray
    fiducial_trees: dict[str, phylo.Tree]
    joint_tree: phylo.Tree
    on_paper_grid: bool
    engine: stats.Engine

    @property
    def joint_origins(self) -> np.ndarray:
        return np.repeat(list(self.fiducials), len(self.tree_ages))

    def separated(self, method: str = "purity") -> pd.DataFrame:
        """How many samples pass each threshold of ``purity`` or ``mixture_purity``, by (fiducial, error)."""
        passed = pd.DataFrame({threshold: self.purity[method] > threshold for threshold in THRESHOLDS})
        return passed.groupby([self.purity["fiducial"], self.purity["error"]], sort=False).sum()

    def importance_table(self) -> pd.DataFrame:
        rows = [(*key, *item) for key, each in self.importance.items() for item in each.ranking.items()]
        return pd.DataFrame(rows, columns=["fiducial", "threshold", "parameter", "mean_abs_shap"])

    def to_pandas(self) -> pd.DataFrame:
        return self.purity.copy()

    def __repr__(self) -> str:
        return f"Histories({len(self.grid)} models, {len(self.purity)} trees, engine={self.engine.name!r})"


def run(
    *,
    grid: gce.Grid = gce.PAPER_GRID,
    fiducials: Mapping[str, gce.Model] = gce.FIDUCIALS,
    errors: Sequence[float] = ERRORS,
    errors_are_fwhm: bool = False,
    n_tips: int = N_TIPS,
    rng: Seed = None,
    backend: stats.Backend = "auto",
    executor: Executor | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    **evolution: Any,
) -> Histories:
    """Mix each grid model with each fiducial, draw ``n_tips`` steps with each error, and build a tree.

    ``errors`` are in dex. They are a Gaussian's sigma, unless ``errors_are_fwhm``, as the paper prints.
    ``evolution`` takes ``gce.evolve``'s elements, end_time, dt and yields. The grid is done in chunks, so its
    size costs little memory; with a ``checkpoint`` folder, a run that was stopped resumes from those done.
    """
    errors = tuple(sorted({number("An error", error) for error in np.atleast_1d(errors).tolist()}))
    if not 2 <= len(grid) <= MAX_MODELS or len(grid.axes) > MAX_AXES or not fiducials or not errors:
        raise InputError(
            f"The study needs a fiducial, an error, and a grid of 2 to {MAX_MODELS:,} models on up to {MAX_AXES} axes."
        )
    sigmas = tuple(error / FWHM_PER_SIGMA if errors_are_fwhm else error for error in errors)
    cases = list(itertools.product(fiducials, errors))
    engine = stats.nj_engine(backend, n_tips, len(grid) * len(cases))
    seed = int(np.random.default_rng(rng).integers(2**63))
    mixing = Mixing.prepare(grid, fiducials, sigmas, n_tips, seed, engine.name, {"scheme": "flexce"} | evolution)

    shown = _example_models(grid)
    scores, samples = scan(grid, mixing, list(shown.values()), executor, checkpoint)
    parameters, tables = grid.to_pandas(), []
    for (fiducial, error), (purity, mixture) in zip(cases, scores, strict=True):
        table = pd.DataFrame({"fiducial": fiducial, "model": parameters.index, "error": error, "purity": purity})
        tables.append(table.join(parameters, on="model").assign(mixture_purity=mixture))

    importance = {}
    with progress.step("Growing forests", len(fiducials) * len(THRESHOLDS), "forests"):
        for index, (fiducial, threshold) in enumerate(itertools.product(fiducials, THRESHOLDS)):
            outcome = scores[cases.index((fiducial, errors[-1])), 0] > threshold
            importance[fiducial, threshold] = explain(grid, outcome, np.random.default_rng([seed, FORESTS, index]))
            progress.advance("forests")

    steps = mixing.fiducials.abundances[:, mixing.drawn_steps, : len(mixing.elements)]
    return Histories(
        grid=grid,
        fiducials=fiducials,
        fiducial_tracks=mixing.fiducials,
        example_tracks={name: samples[row][0] for name, row in shown.items()},
        elements=mixing.elements,
        errors=errors,
        sigma=sigmas[-1],
        n_tips=n_tips,
        purity=pd.concat(tables, ignore_index=True),
        importance=importance,
        examples={(fiducial, name): samples[row][1][fiducial] for fiducial in fiducials for name, row in shown.items()},
        tree_ages=np.atleast_2d(mixing.fiducials.age)[0, mixing.drawn_steps],
        fiducial_trees={name: phylo.nj(each, backend=engine.name) for name, each in zip(fiducials, steps, strict=True)},
        joint_tree=phylo.nj(np.vstack(list(steps)), backend=engine.name),
        on_paper_grid=_is_paper_grid(grid) and n_tips == N_TIPS and not evolution,
        engine=engine,
    )


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The arguments of ``run`` from a TOML file. What it leaves out is as in the paper."""
    with read_toml(path) as table:
        known_keys(table, "the file", "grid", "base", "fiducials", "errors", "stars", *RUN_KEYS)
        settings = run_options(table, path)
        if "grid" in table or "base" in table:
            axes = dict(table.get("grid", gce.PAPER_GRID.axes).items())
            if isinstance(axes.get("yields"), list):
                axes["yields"] = [yields_from(each, path) for each in axes["yields"]]
            settings["grid"] = gce.Grid(axes, model_from(table.get("base", {}), path))
            settings["grid"].representatives()
        if "fiducials" in table:
            settings["fiducials"] = {name: model_from(each, path) for name, each in table["fiducials"].items()}
        return settings | {"errors": table.get("errors", ERRORS), "n_tips": operator.index(table.get("stars", N_TIPS))}


def _is_paper_grid(grid: gce.Grid) -> bool:
    return list(grid.axes.items()) == list(gce.PAPER_GRID.axes.items()) and grid.base == gce.PAPER_GRID.base


def _example_models(grid: gce.Grid) -> dict[str, int]:
    """Names and rows of the paper's examples or, in another grid, of as many spread through it."""
    names = list(grid)
    if _is_paper_grid(grid):
        return {name: names.index(name) for name in EXAMPLES}
    return {names[row]: row for row in np.linspace(0, len(names) - 1, len(EXAMPLES), dtype=int).tolist()}
