"""How often the classifiers are wrong."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
import sklearn
from threadpoolctl import threadpool_limits

from pychem import stats
from pychem.core import progress
from pychem.core.checks import Seed, count
from pychem.core.errors import InputError
from pychem.core.tasks import in_threads
from pychem.mergers.mocks import FEATURES, Mocks
from pychem.stats.engine import choose_engine

CLASSIFIERS = ("c50", "knn", "svm")
PCA_TOLERANCE = 0.05


def validation_engine(backend: stats.Backend, n_fits: int) -> stats.Engine:
    return choose_engine(backend, "C50", "class", "e1071", r_seconds=0.07 * n_fits)


def predict(
    train: np.ndarray,
    is_merger: np.ndarray,
    test: np.ndarray,
    *,
    drop_pc1: bool = False,
    seed: int = 0,
    backend: stats.Backend,
) -> np.ndarray:
    """By (classifier, test row): the paper's method, with the components fitted to the training rows alone."""
    components = stats.prcomp(train, scale=True, tol=PCA_TOLERANCE, backend=backend)
    known, unknown = components.x[:, int(drop_pc1) :], components.transform(test)[:, int(drop_pc1) :]
    if not known.shape[1] or len(set(is_merger)) < 2:  # Nothing to learn from: guess the commoner kind.
        return np.full((len(CLASSIFIERS), len(test)), is_merger.mean() > 0.5)
    models = stats.C50(backend=backend), stats.KNN(k=5, rng=seed, backend=backend), stats.SVM(backend=backend)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        return np.array([model.fit(known, is_merger).predict(unknown) for model in models])


def require_both_kinds(is_merger: Sequence[bool]) -> None:
    if not 2 <= sum(is_merger) <= len(is_merger) - 2:
        raise InputError("Leaving a run out needs at least two mergers and two monolithic runs.")


def held_out_runs(mocks: Mocks) -> dict[str, np.ndarray]:
    """For each run, which mocks are its."""
    require_both_kinds(list(dict(zip(mocks.run, mocks.is_merger, strict=True)).values()))
    return {run: mocks.run == run for run in dict.fromkeys(mocks.run.tolist())}


def validate(
    mocks: Mocks,
    *,
    features: Sequence[str] = FEATURES,
    splits: int = 100,
    rng: Seed = None,
    backend: stats.Backend = "auto",
) -> pd.DataFrame:
    """Measure how often each classifier is wrong, on the paper's random halves and on runs that it has not seen.

    Parameters
    ----------
    mocks : Mocks
        As `observe` gives them, of at least two mergers and two monolithic runs.
    features : sequence of str
        Which sets of features to try.
    splits : int
        The number of random halves.
    rng : int, numpy.random.Generator or None
        The seed.
    backend : {"auto", "r", "python"}
        The engine of the classifiers.

    Returns
    -------
    pandas.DataFrame
        A row for each trial and classifier, with its ``error``, with and without the first principal component.
        ``split`` is "snapshot" for the random halves, which put snapshots of one run on both sides, and "run"
        for leaving out the run that ``trial`` names.

    References
    ----------
    Pasquato & Chung (2016), arXiv:1602.00993.

    Examples
    --------
    >>> from pychem import mergers, nbody
    >>> stars = [nbody.King(5).sample(500, rng=k)[0] * [1, 1, 1 if k < 2 else 0.5] for k in range(4)]
    >>> runs = [nbody.Simulation(str(k), k >= 2, np.zeros(1), [stars[k]].__iter__) for k in range(4)]
    >>> list(validate(mergers.observe(runs, views=10, rng=1), splits=2, rng=1, backend="python"))
    ['features', 'classifier', 'split', 'drop_pc1', 'trial', 'error']
    """
    features, splits = [features] if isinstance(features, str) else features, count("splits", splits, 0, 100_000)
    if unknown := [name for name in features if np.ndim(mocks.features.get(name, 0)) != 2]:
        raise InputError(f"The mocks have no set of features named {unknown[0]!r}.")
    generator = np.random.default_rng(rng)
    tests = {("snapshot", str(k + 1)): generator.permutation(len(mocks.run)) % 2 == 0 for k in range(splits)}
    tests |= {("run", run): own for run, own in held_out_runs(mocks).items()}
    seeds = dict(zip(tests, generator.integers(2**31, size=len(tests)).tolist(), strict=True))
    trials = list(itertools.product(features, (False, True), tests))
    engine = validation_engine(backend, len(trials)).name

    def attempt(trial: tuple[str, bool, tuple[str, str]]) -> list[tuple]:
        name, drop_pc1, key = trial
        x, test = mocks.features[name], tests[key]
        answers = predict(x[~test], mocks.is_merger[~test], x[test], drop_pc1=drop_pc1, seed=seeds[key], backend=engine)
        progress.advance("trials")
        wrong = (answers != mocks.is_merger[test]).mean(axis=1)
        return [
            (name, classifier, key[0], drop_pc1, key[1], share)
            for classifier, share in zip(CLASSIFIERS, wrong, strict=True)
        ]

    with progress.step("Validating", len(trials), "trials"), threadpool_limits(1, "blas"):
        rows = itertools.chain.from_iterable(in_threads(attempt, trials))
    return pd.DataFrame(rows, columns=["features", "classifier", "split", "drop_pc1", "trial", "error"])
