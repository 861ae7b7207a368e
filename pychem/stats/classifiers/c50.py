"""Decision trees: R's ``C50::C5.0`` and its twin."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

import r_bridge
from pychem.core.checks import count
from pychem.core.errors import InputError
from pychem.stats.classifiers import c50_pruning
from pychem.stats.classifiers.base import Classifier
from pychem.stats.classifiers.c50_growth import Nursery
from pychem.stats.engine import Backend, choose_engine


class C50(Classifier):
    """The decision tree of R's ``C50::C5.0`` with its default settings, as a scikit-learn estimator.

    The columns must be continuous. Boosting and missing values need R.

    Parameters
    ----------
    trials : int
        The number of boosting iterations, from 1 (a single tree) to 100.
    backend : {"auto", "r", "python"}
        The engine. "auto" uses R if it is installed and the job is short.

    References
    ----------
    Quinlan (1993), C4.5: Programs for Machine Learning, Morgan Kaufmann.

    Examples
    --------
    >>> mg_fe = [[0.0], [0.02], [0.05], [0.3], [0.32], [0.35]]
    >>> C50(backend="python").fit(mg_fe, ["thin"] * 3 + ["thick"] * 3).predict([[0.28]]).tolist()
    ['thick']
    """

    def __init__(self, *, trials: int = 1, backend: Backend = "auto") -> None:
        self.trials, self.backend = trials, backend

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on labelled rows.

        Parameters
        ----------
        X : array_like, shape (rows, columns)
            Numbers, such as abundances in dex. NaN and masked values are missing, which only R can handle.
        y : array_like, shape (rows,)
            The class of each row. There must be at least two classes.

        Returns
        -------
        C50
            This classifier. ``classes_`` lists the classes, and ``engine_`` says which engine it uses.
        """
        rows, codes = self._training(X, y, gaps=True)
        trials, single = count("trials", self.trials, 1, 100), _as_single(rows)
        needs_r = trials > 1 or np.isnan(rows).any()
        self.engine_ = choose_engine(self.backend, "C50", r_seconds=0 if needs_r else 5e-6 * rows.size)
        if self.engine_.name == "r":
            self.model_ = r_bridge.call("c50_fit", rows, codes, trials)["model"]
        elif needs_r:
            raise InputError('Boosting and missing values (NaN) need backend="r"; `pychem doctor` says how to get R.')
        else:
            self.tree_ = c50_pruning.finished_tree(Nursery(single, codes, len(self.classes_)))
            self.prior_ = np.bincount(codes) / len(codes)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Classify new rows.

        Parameters
        ----------
        X : array_like, shape (rows, columns)
            The new rows, in the columns and units of the training rows.

        Returns
        -------
        numpy.ndarray, shape (rows,)
            The class of each row.
        """
        queries = self._queries(X, gaps=True)
        if self.engine_.name == "r":
            return self.classes_[r_bridge.call("c50_predict", self.model_, queries)["class"]]
        # A tied leaf goes to the commonest class overall if that is among the tied, and else to the first.
        return self.classes_[
            (self._counts(queries) + 0.5 * np.eye(len(self.prior_))[self.prior_.argmax()]).argmax(axis=1)
        ]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The probability of each class, from the training rows in the same leaf.

        Parameters
        ----------
        X : array_like, shape (rows, columns)
            The new rows, in the columns and units of the training rows.

        Returns
        -------
        numpy.ndarray, shape (rows, classes)
            In the order of ``classes_``.
        """
        queries = self._queries(X, gaps=True)
        if self.engine_.name == "r":
            return r_bridge.call("c50_probabilities", self.model_, queries)["p"]
        counts = self._counts(queries)
        return (counts + self.prior_) / (counts.sum(axis=1, keepdims=True) + 1)

    def _counts(self, queries: np.ndarray) -> np.ndarray:
        if np.isnan(queries).any():
            raise InputError('Missing values (NaN) need a tree fitted with backend="r".')
        return self.tree_.counts[self.tree_.leaves_of(_as_single(queries), np.arange(len(queries)), 0)]


def _as_single(rows: np.ndarray) -> np.ndarray:
    if (np.abs(rows) > 1e38).any():
        raise InputError("C5.0 works in single precision, which cannot hold values above 1e38.")
    return rows.astype(np.float32)
