"""The checks that every classifier makes of its input."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pychem.core.checks import finite_array
from pychem.core.errors import InputError


class Classifier(ClassifierMixin, BaseEstimator):
    """Labels become codes in the order of ``classes_``, which is also the order of R's factor levels."""

    def _training(self, X: ArrayLike, y: ArrayLike, gaps: bool = False) -> tuple[np.ndarray, np.ndarray]:
        if any(kind.name == "category" for kind in getattr(X, "dtypes", ())):
            raise InputError(
                "Categorical columns are not supported. Encode them as numbers, if their order means something."
            )
        if np.ma.is_masked(y):
            raise InputError("y has masked labels. Drop those rows first.")
        try:
            rows, labels = validate_data(self, _unmasked(X), y, **_checks(gaps))
            check_classification_targets(labels)
        except ValueError as error:
            raise InputError(str(error)) from None
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("A classifier needs at least two classes, and y has one class.")
        return finite_array("X", rows, 2, gaps=gaps), codes

    def _queries(self, X: ArrayLike, gaps: bool = False) -> np.ndarray:
        check_is_fitted(self)
        try:
            rows = validate_data(self, _unmasked(X), reset=False, **_checks(gaps))
        except ValueError as error:
            raise InputError(str(error)) from None
        return finite_array("X", rows, 2, gaps=gaps)


def _unmasked(X: ArrayLike) -> ArrayLike:
    """A masked value is a missing one; scikit-learn would use whatever lies under the mask."""
    return np.ma.filled(np.ma.asarray(X, dtype=float), np.nan) if np.ma.is_masked(X) else X


def _checks(gaps: bool) -> dict[str, Any]:
    return {"dtype": np.float64, "order": "C", "ensure_all_finite": "allow-nan" if gaps else True}
