"""Every method on both engines, on the same numbers."""

import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

import r_bridge
from pychem import catalog, gce, stats
from pychem.core import progress
from pychem.core.checks import Seed
from pychem.populations.hierarchy import sample

#: R's ape takes 2 s for 1,400 tips and grows as their cube; its gap statistic clusters 11 times.
MOST_ROWS = 1400

Outcome = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class _Check:
    name: str
    tolerance: float
    #: Gives what must be identical, and what must agree within the tolerance.
    run: Callable[[stats.Backend], Outcome]


def run(stars: catalog.Catalog | None = None, *, rng: Seed = None) -> pd.DataFrame:
    """Run every method in R and in Python on the same numbers, and compare the answers.

    Parameters
    ----------
    stars : Catalog, optional
        The stars to try, of which at most 1,400 are drawn at random. The default is simulated stars: as they are,
        rounded, and with duplicates.
    rng : int, numpy.random.Generator or None
        The seed of the random draws.

    Returns
    -------
    pandas.DataFrame
        A row for each data set and method, with how many merges, edges or predictions differ, the largest difference
        in the other figures, whether the engines agree, and their times in seconds.

    Raises
    ------
    r_bridge.RUnavailableError
        If R or one of its packages is missing.

    Examples
    --------
    >>> import r_bridge
    >>> stars = gce.mock_stars(gce.evolve(gce.FIDUCIALS), 40, errors=0.05, rng=0)
    >>> if r_bridge.available(*r_bridge.PACKAGES):
    ...     assert run(stars, rng=0)["agree"].all()
    """
    r_bridge.versions(*r_bridge.PACKAGES)
    generator = np.random.default_rng(rng)
    if stars is None:
        x = gce.mock_stars(gce.evolve(gce.FIDUCIALS), 600, errors=0.05, rng=generator).abundances().values
        data = {"simulated": x, "rounded to 0.1": x.round(1), "duplicated": x[generator.integers(200, size=600) * 3]}
    else:
        stars, labels = sample(stars, None, "Fe")
        data = {stars.source: stars.abundances(labels).values}
    data = {name: x[np.sort(generator.permutation(len(x))[:MOST_ROWS])] for name, x in data.items()}
    checks = [(name, len(x), check) for name, x in data.items() for check in _checks(x, generator)]
    table = []
    with progress.step("Comparing the engines", len(checks), "checks"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*constant")
        for name, n_rows, check in checks:
            table.append({"data": name, "rows": n_rows, "method": check.name} | _compared(check))
            progress.advance("checks")
    return pd.DataFrame(table)


def _compared(check: _Check) -> dict[str, object]:
    (same, close), r_seconds = _timed(check, "r")
    (twin_same, twin_close), python_seconds = _timed(check, "python")
    differing = int((same != twin_same).sum())
    comparable = np.array_equal(np.isnan(close), np.isnan(twin_close))
    largest = float(np.nanmax(np.abs(close - twin_close), initial=0)) if comparable else np.inf
    return {
        "differing": differing,
        "largest_difference": largest,
        "tolerance": check.tolerance,
        "agree": not differing and largest <= check.tolerance,
        "r_seconds": r_seconds,
        "python_seconds": python_seconds,
    }


def _timed(check: _Check, backend: stats.Backend) -> tuple[Outcome, float]:
    if backend == "python":
        check.run(backend)  # Loading the compiled code is not the method's time.
    start = time.perf_counter()
    return check.run(backend), time.perf_counter() - start


def _checks(x: np.ndarray, generator: np.random.Generator) -> Iterator[_Check]:
    x = x[:, np.ptp(x, axis=0) > 0]
    seed = int(generator.integers(2**31))
    # The classifiers learn, from half of the stars, which third of the first column each lies in.
    order = (x[:, 0] + generator.normal(0, x[:, 0].std() / 3, len(x))).argsort()
    classes = order.argsort() * 3 // len(x)

    def ward(backend: stats.Backend) -> Outcome:
        tree = stats.hclust(x, backend=backend)
        return np.append(tree.merge, tree.order), tree.height

    def components(backend: stats.Backend) -> Outcome:
        found = stats.prcomp(x, scale=True, tol=0.05, backend=backend)
        return np.array([found.x.shape[1]]), np.append(found.sdev, found.x)

    def joining(backend: stats.Backend) -> Outcome:
        tree = stats.nj_of_points(x, backend=backend)
        return tree.edge, tree.edge_length

    def gap(backend: stats.Backend) -> Outcome:
        found = stats.gap_statistic(x, rng=seed, backend=backend)
        return np.array([found.k]), np.append(found.gap, found.error)

    def dunnett(backend: stats.Backend) -> Outcome:
        found = stats.dunnett(x[:, -1] / x[:, -1].std(), classes, backend=backend)
        return found.distinct, found.half_width

    def classifier(kind: type, detail: str) -> Callable[[stats.Backend], Outcome]:
        def predict(backend: stats.Backend) -> Outcome:
            model = kind(backend=backend).fit(x[order[::2]], classes[order[::2]])
            return model.predict(x[order[1::2]]), getattr(model, detail)(x[order[1::2]])

        return predict

    yield from (_Check("hclust", 1e-9, ward), _Check("prcomp", 1e-9, components), _Check("ape::nj", 1e-9, joining))
    yield _Check("gap statistic", 1e-9, gap)
    if len(x) >= 12:
        yield _Check("Dunnett, qtukey", 1e-4, dunnett)  # R's qtukey is documented to four digits.
        yield _Check("C50::C5.0", 1e-7, classifier(stats.C50, "predict_proba"))  # It works in single precision.
        yield _Check("class::knn", 1e-9, classifier(stats.KNN, "winning_share"))
        yield _Check("e1071::svm", 1e-9, classifier(stats.SVM, "decision_function"))
