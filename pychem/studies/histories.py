"""Which physics lets a neighbour-joining tree tell two chemical histories apart?

After "Disentangling chemical evolution histories with phylogenetic trees"; see docs/histories.md.
"""

import itertools
import math
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from pychem import gce, phylo, stats
from pychem.core import progress
from pychem.core.checks import Seed, count, number
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.core.settings import known_keys, read_toml
from pychem.gce.evolution import RunOptions, Settings
from pychem.gce.settings import RUN_KEYS, model_from, run_options, yields_from
from pychem.studies.importance import Importance, explain
from pychem.studies.mixing import FORESTS, Example, Mixing
from pychem.studies.scanning import scan

ERRORS = (0.0, 0.08, 0.15)
THRESHOLDS = (0.9, 0.8)
N_TIPS = 100
MAX_MODELS = 1_000_000
#: Exact Shapley values take 2 to the power of this many averages.
MAX_AXES = 12
#: The grid models that the paper looks at one by one, in its order.
EXAMPLES = ("ABACA", "CABDD", "AADDD", "ADCBD", "DBDAB")
FWHM_PER_SIGMA = math.sqrt(8 * math.log(2))

#: What the paper reports, at its largest error.
PAPER: dict[str, Any] = {
    "accuracy": {0.9: 0.90},
    "together": "one stray tip in 800",
    "separated": {("mw-fid", 0.8): 763, ("dwarf-fid", 0.8): 576},
    "ranking": {
        ("mw-fid", 0.9): "eta; then inflow_time and nu; the masses last",
        ("dwarf-fid", 0.9): "eta; then nu; inflow_time last",
        ("mw-fid", 0.8): "eta; then inflow_time",
        ("dwarf-fid", 0.8): "eta, by far",
    },
}


@dataclass(frozen=True, eq=False, repr=False)
class Histories(Tabular):
    """The result of `run`.

    Attributes
    ----------
    grid, fiducials
        The models.
    settings : gce.evolution.Settings
        The run's steps and scheme, and the changes that were made to every model.
    fiducial_tracks, example_tracks
        The fiducials' histories, and those of a few grid models by name.
    elements : tuple of str
        Those that the trees are built on.
    shown, reference
        The elements that the figures show, and the one that they show them over.
    errors : tuple of float
        The abundance errors in dex.
    sigma : float
        The standard deviation of the noise at the largest error, where the forests and examples are.
    n_tips : int
        The stars in each tree.
    purity : pandas.DataFrame
        A row for each tree: fiducial, model, error, purity, the grid's parameters and mixture_purity.
    importance : dict
        The forest's explanation, by (fiducial, threshold).
    examples : dict
        Mock mergers star by star, by (fiducial, model).
    tree_ages, fiducial_trees, joint_tree
        Trees of the steps without noise, of each fiducial alone and of all together, and those steps' ages in Gyr.
    on_paper_grid : bool
        Whether the run is comparable with the paper's.
    engine : stats.Engine
        What built the trees.
    """

    grid: gce.Grid
    fiducials: Mapping[str, gce.Model]
    settings: Settings
    fiducial_tracks: gce.Tracks
    example_tracks: dict[str, gce.Track]
    elements: tuple[str, ...]
    shown: tuple[str, ...]
    reference: str
    errors: tuple[float, ...]
    sigma: float
    n_tips: int
    purity: pd.DataFrame
    importance: dict[tuple[str, float], Importance]
    examples: dict[tuple[str, str], Example]
    tree_ages: np.ndarray
    fiducial_trees: dict[str, phylo.Tree]
    joint_tree: phylo.Tree
    on_paper_grid: bool
    engine: stats.Engine

    @property
    def yields(self) -> list[gce.Yields | gce.ConstantYields]:
        """Every set of yields that some model used."""
        models = [*self.fiducials.values(), *self.grid.representatives()]
        return list(dict.fromkeys(self.settings.changes.get("yields", model.yields) for model in models))

    @property
    def joint_origins(self) -> np.ndarray:
        """The fiducial that each tip of ``joint_tree`` comes from."""
        return np.repeat(list(self.fiducials), len(self.tree_ages))

    def separated(self, method: str = "purity") -> pd.DataFrame:
        """How many samples pass each threshold of ``purity`` or ``mixture_purity``, by (fiducial, error)."""
        passed = pd.DataFrame({threshold: self.purity[method] > threshold for threshold in THRESHOLDS})
        return passed.groupby([self.purity["fiducial"], self.purity["error"]], sort=False).sum()

    def importance_table(self) -> pd.DataFrame:
        """Each parameter's mean absolute Shapley value, by fiducial and threshold."""
        rows = [(*key, *item) for key, each in self.importance.items() for item in each.ranking.items()]
        return pd.DataFrame(rows, columns=["fiducial", "threshold", "parameter", "mean_abs_shap"])

    def to_pandas(self) -> pd.DataFrame:
        """A copy of ``purity``."""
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
    **evolution: Unpack[RunOptions],
) -> Histories:
    """Mix each model of a grid with each fiducial, draw stars from their steps, and build a tree of them.

    Parameters
    ----------
    grid : gce.Grid
        The models. It is done in chunks, so its size costs little memory.
    fiducials : mapping of str to gce.Model
        The galaxies that each is mixed with.
    errors : sequence of float
        The errors of each [X/H], in dex. There is a tree for each.
    errors_are_fwhm : bool
        Whether those are a Gaussian's full width at half maximum, as the paper prints, and not its sigma.
    n_tips : int
        The stars in each tree.
    rng : int or numpy.random.Generator, optional
        The seed.
    backend : {"auto", "python", "r"}
        The engine for the trees.
    executor : concurrent.futures.Executor, optional
        Where to run, such as a Dask cluster.
    checkpoint : str or path, optional
        A folder in which finished chunks are kept, so that a run that was stopped resumes.
    **evolution
        The ``elements``, ``end_time``, ``dt``, ``yields`` and ``scheme`` of `gce.evolve`. The scheme is flexCE's by
        default, as in the paper.

    Returns
    -------
    Histories
        Each tree's purity, and the parameters that decide it.

    Examples
    --------
    >>> from pychem import gce
    >>> from pychem.studies import histories
    >>> histories.run(grid=gce.Grid({"eta": [1, 2.5, 6]}), errors=[0.1], elements=["O", "Fe"], rng=1, backend="python")
    Histories(3 models, 6 trees, engine='python')
    """
    if unknown := evolution.keys() - set(RUN_KEYS):
        raise InputError(f"The study has no option {min(unknown)!r}.")
    n_tips = count("The number of stars", n_tips, 4)
    errors = tuple(sorted({number("An error", error) for error in np.atleast_1d(errors).tolist()}))
    if not 2 <= len(grid) <= MAX_MODELS or len(grid.axes) > MAX_AXES or not fiducials or not errors:
        raise InputError(
            f"The study needs a fiducial, an error, and a grid of 2 to {MAX_MODELS:,} models on up to {MAX_AXES} axes."
        )
    sigmas = tuple(error / FWHM_PER_SIGMA if errors_are_fwhm else error for error in errors)
    cases = list(itertools.product(fiducials, errors))
    engine = stats.nj_engine(backend, n_tips, len(grid) * len(cases))
    seed = int(np.random.default_rng(rng).integers(2**63))
    mixing = Mixing.prepare(grid, fiducials, sigmas, n_tips, seed, engine.name, {"scheme": "flexce", **evolution})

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
        fiducials=dict(fiducials),
        settings=mixing.run,
        shown=mixing.shown,
        reference=mixing.reference,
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
        return settings | {"errors": table.get("errors", ERRORS), "n_tips": table.get("stars", N_TIPS)}


def _is_paper_grid(grid: gce.Grid) -> bool:
    return list(grid.axes.items()) == list(gce.PAPER_GRID.axes.items()) and grid.base == gce.PAPER_GRID.base


def _example_models(grid: gce.Grid) -> dict[str, int]:
    """Names and rows of the paper's examples or, in another grid, of as many spread through it."""
    names = list(grid)
    if _is_paper_grid(grid):
        return {name: names.index(name) for name in EXAMPLES}
    return {names[row]: row for row in np.linspace(0, len(names) - 1, len(EXAMPLES), dtype=int).tolist()}
