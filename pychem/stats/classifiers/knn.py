"""Nearest-neighbour classification: R's ``class::knn`` and its twin."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

import r_bridge
from pychem.core.checks import Seed, count
from pychem.core.errors import InputError
from pychem.stats.classifiers.base import Classifier
from pychem.stats.classifiers.knn_votes import count_votes, winners
from pychem.stats.engine import Backend, choose_engine

#: R has room for this many neighbours, tied ones included, and starts with 2k - 1.
R_PLACES = 998


class KNN(Classifier):
    """The k-nearest-neighbour classifier of R's ``class::knn``, as a scikit-learn estimator.

    The k nearest training rows vote, and so do any that are tied with the last. Columns are not scaled.

    Parameters
    ----------
    k : int
        The number of neighbours.
    rng : int, numpy.random.Generator or None
        Tied votes are drawn as R draws them after ``set.seed(rng)``, so the engines agree on those too.
    backend : {"auto", "r", "python"}
        The engine. R cannot hold 1,000 tied neighbours, so "auto" gives it only training sets smaller than that.

    References
    ----------
    Venables & Ripley (2002), Modern Applied Statistics with S, 4th edition, Springer.

    Examples
    --------
    >>> model = KNN(k=3, backend="python").fit([[0.0], [0.05], [0.3], [0.35]], ["thin", "thin", "thick", "thick"])
    >>> model.predict([[0.28]]).tolist()
    ['thick']
    """

    def __init__(self, k: int = 5, *, rng: Seed = 0, backend: Backend = "auto") -> None:
        self.k, self.rng, self.backend = k, rng, backend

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
        KNN
            This classifier. ``classes_`` lists the classes, and ``engine_`` says which engine it uses.
        """
        self.rows_, self.codes_ = self._training(X, y)
        self.k_ = count("k", self.k)
        if self.k_ > len(self.rows_):
            raise InputError(f"k is {self.k_:,}, and there are only {len(self.rows_):,} training samples.")
        is_r_seed = isinstance(self.rng, int | np.integer) and count("rng", self.rng, 0, 2**128) < 2**31
        self.seed_ = int(self.rng if is_r_seed else np.random.default_rng(self.rng).integers(2**31))  # type: ignore[arg-type]
        fits_r = max(len(self.rows_), 2 * self.k_) <= R_PLACES
        self.engine_ = choose_engine(self.backend, "class", r_seconds=1e-6 * self.rows_.size if fits_r else np.inf)
        if self.engine_.name == "r" and 2 * self.k_ > R_PLACES:  # Well past this, R would end the process.
            raise InputError(f'R takes at most {R_PLACES // 2} neighbours, not {self.k_:,}. Use backend="python".')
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
        return self.vote(X)[0]

    def winning_share(self, X: ArrayLike) -> np.ndarray:
        """The winning class's share of the votes, which R calls ``prob``.

        Parameters
        ----------
        X : array_like, shape (rows, columns)
            The new rows, in the columns and units of the training rows.

        Returns
        -------
        numpy.ndarray, shape (rows,)
            A fraction for each row.
        """
        return self.vote(X)[1]

    def vote(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Both `predict` and `winning_share`, for the time of one.

        Parameters
        ----------
        X : array_like, shape (rows, columns)
            The new rows, in the columns and units of the training rows.

        Returns
        -------
        classes, shares : numpy.ndarray, shape (rows,)
            The class of each row, and that class's share of its votes.
        """
        queries = self._queries(X)
        if self.engine_.name == "python":
            votes = count_votes(self.rows_, self.codes_, queries, self.k_)
            return self.classes_[winners(votes, self.seed_)], votes.max(axis=1) / votes.sum(axis=1)
        try:
            found = r_bridge.call("knn", self.rows_, self.codes_, queries, self.k_, self.seed_)
        except r_bridge.RError as error:
            raise InputError(f'{error}. R cannot hold 1,000 equally near rows; use backend="python".') from None
        return self.classes_[found["class"]], found["share"]
