"""Support-vector machines: R's ``e1071::svm`` and its twin."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

import r_bridge
from pychem.core.checks import number
from pychem.core.tasks import chunks
from pychem.stats.classifiers.base import Classifier
from pychem.stats.engine import Backend, choose_engine


class SVM(Classifier):
    """The support-vector classifier of R's ``e1071::svm``, as a scikit-learn estimator.

    It uses a radial kernel on standardised columns, and sets one class against one. As in R, one constant column
    turns scaling off for all of them, with a warning.

    Parameters
    ----------
    cost : float
        The penalty for a training row on the wrong side of the margin.
    gamma : float, optional
        The kernel is exp(-gamma x squared distance), in standardised units. The default is 1 / columns.
    backend : {"auto", "r", "python"}
        The engine. "auto" uses R if it is installed and the job is short.

    References
    ----------
    Cortes & Vapnik (1995), Machine Learning 20, 273.

    Examples
    --------
    >>> mg_fe = [[0.0], [0.02], [0.05], [0.3], [0.32], [0.35]]
    >>> SVM(backend="python").fit(mg_fe, ["thin"] * 3 + ["thick"] * 3).predict([[0.28]]).tolist()
    ['thick']
    """

    def __init__(self, *, cost: float = 1.0, gamma: float | None = None, backend: Backend = "auto") -> None:
        self.cost, self.gamma, self.backend = cost, gamma, backend

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on labelled rows.

        Parameters
        ----------
        X : array_like, shape (rows, columns)
            Numbers, such as abundances in dex. None may be missing or masked.
        y : array_like, shape (rows,)
            The class of each row. There must be at least two classes.

        Returns
        -------
        SVM
            This classifier. ``classes_`` lists the classes, and ``engine_`` says which engine it uses.
        """
        rows, codes = self._training(X, y)
        cost = number("cost", self.cost, positive=True)
        self.gamma_ = number("gamma", 1 / rows.shape[1] if self.gamma is None else self.gamma, positive=True)
        self.engine_ = choose_engine(self.backend, "e1071", r_seconds=2e-8 * len(rows) ** 2)
        # R's libsvm meets the classes in order of appearance, which decides tied votes and signs.
        self.seen_ = np.unique(codes, return_index=True)[1].argsort()
        if self.engine_.name == "r":
            self.model_: Any = r_bridge.call("svm_fit", rows, codes, cost, self.gamma_)["model"]
            return self
        self.center_, self.scale_ = rows.mean(axis=0), rows.std(axis=0, ddof=1)
        if not (np.ptp(rows, axis=0).all() and self.scale_.all()):
            warnings.warn("A column is constant, so no column is scaled.", UserWarning, stacklevel=2)
            self.center_[:], self.scale_[:] = 0.0, 1.0
        self.model_ = SVC(C=cost, gamma=self.gamma_).fit(
            (rows - self.center_) / self.scale_, self.seen_.argsort()[codes]
        )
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
        winners = self._decide(X)[0]
        return self.classes_[winners]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """How strongly each row is assigned.

        Parameters
        ----------
        X : array_like, shape (rows, columns)
            The new rows, in the columns and units of the training rows.

        Returns
        -------
        numpy.ndarray, shape (rows,) or (rows, classes)
            For two classes, the margin, which is positive for ``classes_[1]``. For more, the votes of each class,
            with half a vote added to the winner so that ties are broken as in R.
        """
        winners, margins = self._decide(X)
        if len(self.classes_) == 2:
            return margins[:, 0] if self.seen_[0] else -margins[:, 0]
        return _votes(margins, len(self.seen_))[:, self.seen_.argsort()] + 0.5 * np.eye(len(self.seen_))[winners]

    def _decide(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The winners, and for each pair of classes a margin that is positive for the one seen first."""
        queries = self._queries(X)
        if self.engine_.name == "r":
            found = r_bridge.call("svm_predict", self.model_, queries)
            return found["class"], found["decision"]
        # The kernel in blocks, several times faster than libsvm's row by row.
        model, n_classes = self.model_, len(self.seen_)
        owner = np.arange(n_classes).repeat(model.n_support_)
        pairs = zip(*np.triu_indices(n_classes, 1), strict=True)
        weights = np.array(
            [(owner == a) * model.dual_coef_[b - 1] + (owner == b) * model.dual_coef_[a] for a, b in pairs]
        )
        margins = np.empty((len(queries), len(weights)))
        for part in chunks(len(queries), 1 + 1_000_000 // len(owner)):
            squares = cdist((queries[part] - self.center_) / self.scale_, model.support_vectors_, "sqeuclidean")
            margins[part] = np.einsum("qs,ps->qp", np.exp(-self.gamma_ * squares), weights) + model.intercept_
        margins = -margins if n_classes == 2 else margins  # scikit-learn turns the sign for two classes.
        return self.seen_[_votes(margins, n_classes).argmax(axis=1)], margins


def _votes(margins: np.ndarray, n_classes: int) -> np.ndarray:
    winner = np.where(margins > 0, *np.triu_indices(n_classes, 1))
    return (winner[:, :, np.newaxis] == np.arange(n_classes)).sum(axis=1)
