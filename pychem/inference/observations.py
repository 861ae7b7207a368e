"""The measurements that a history is held against."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pychem.catalog import Catalog
from pychem.core.checks import finite_array
from pychem.core.errors import InputError
from pychem.core.results import Tabular

IRON, AGE = "[Fe/H]", "log age"


def elements_of(label: str) -> tuple[str, str]:
    """The two elements of a ratio such as "[Ti II/Fe]". Magnesium stands for the alpha elements together."""
    top, bottom = (species.split()[0] for species in label[1:-1].split("/"))
    return "Mg" if top.lower() in ("alpha", "α") else top, bottom


def short_name(label: str) -> str:
    """What a label is called in the names of its parameters: its element, or "age"."""
    return "age" if label == AGE else elements_of(label)[0]


@dataclass(frozen=True, eq=False, repr=False)
class Observations(Tabular):
    """Abundances and ages with independent errors. Index it by rows to take some of the stars.

    Parameters
    ----------
    labels : tuple of str
        "[Fe/H]" first, then any other ratios, and last, if there are ages, "log age" (log10 of Gyr).
    values : numpy.ndarray
        By (star, label), in dex. NaN is a missing value.
    errors : numpy.ndarray
        Their standard deviations in dex. NaN is the label's median error, or zero if it has none.
    limits : numpy.ndarray, optional
        By (star, label): true where the value is an upper limit.

    Examples
    --------
    >>> Observations(("[Fe/H]", "[Mg/Fe]"), [[-1.2, 0.3], [-0.8, float("nan")]], 0.05)
    Observations(2 stars, [Fe/H], [Mg/Fe])
    """

    labels: tuple[str, ...]
    values: np.ndarray
    errors: np.ndarray
    limits: np.ndarray = field(default_factory=lambda: np.zeros((), bool))

    def __post_init__(self) -> None:
        labels, values = tuple(self.labels), finite_array("values", self.values, 2, gaps=True)
        ratios = labels[:-1] if labels[-1:] == (AGE,) else labels
        well_formed = all(str(each)[:1] + str(each)[-1:] == "[]" and each.count("/") == 1 for each in ratios)
        if not (ratios and well_formed and elements_of(labels[0]) == ("Fe", "H")):
            raise InputError(f'labels must be "{IRON}", then other ratios, then "{AGE}" if need be; not {labels}.')
        if len({*map(short_name, labels)}) < len(labels):
            raise InputError(f"Each element can be fitted once, and {', '.join(labels)} repeats one.")
        if values.shape[1] != len(labels):
            raise InputError(f"There are {len(labels)} labels, and values has {values.shape[1]} columns.")
        try:
            errors = np.broadcast_to(finite_array("errors", self.errors, 0, 1, 2, gaps=True), values.shape).copy()
            limits = np.broadcast_to(np.asarray(self.limits, bool), values.shape) & ~np.isnan(values)
        except ValueError as error:
            raise InputError(f"errors and limits must be numbers that match the values: {error}") from None
        if (errors < 0).any():
            raise InputError("errors cannot be negative.")
        for column, value in zip(errors.T, values.T, strict=True):
            if (lacking := np.isnan(column)).any():
                known = column[~lacking & ~np.isnan(value)]
                column[lacking] = np.median(known) if len(known) else 0
        vars(self).update(labels=labels, values=values, errors=errors, limits=limits)

    @staticmethod
    def of(stars: Catalog, elements: Iterable[str] | None = None, ages: bool = True) -> "Observations":
        """Take the measurements of a catalogue, a row for each of its stars.

        Each element is taken over iron or over hydrogen, whichever the table measured, so that no error holds that of
        [Fe/H]. The fit is then the same as with the full covariance.

        Parameters
        ----------
        stars : Catalog
            It must have [Fe/H].
        elements : iterable of str, optional
            Elements or ratios; all by default. Of several species of an element, the best measured is taken.
        ages : bool
            Whether to take ages, if the catalogue has any.

        Returns
        -------
        Observations
        """
        if stars.iron is None:
            raise InputError(f"A fit needs [Fe/H], and {stars.source} has only {', '.join(stars.measured) or 'none'}.")
        found = stars.abundances(elements)
        counts = (~np.isnan(found.values)).sum(axis=0)
        best = {short_name(found.labels[k]): k for k in np.argsort(-counts, kind="stable")[::-1]}
        labels = [stars.iron.label]
        for k in sorted(k for name, k in best.items() if name != "Fe"):
            species, over = found.labels[k][1:-1].split("/")
            if over in ("H", "Fe"):
                over = "H" if stars.abundances([f"[{species}/Fe]"]).iron_share[0] else "Fe"
            labels.append(f"[{species}/{over}]")
        found = stars.abundances(labels)
        limits = np.isnan(found.values) & ~np.isnan(found.upper_limits)
        parts = [np.where(limits, found.upper_limits, found.values), found.errors, limits]
        if ages and "log_age" in stars:
            labels.append(AGE)
            more = (stars["log_age"], stars["log_age_error"], np.zeros(len(stars), bool))
            parts = [np.column_stack(pair) for pair in zip(parts, more, strict=True)]
        return Observations(tuple(labels), *parts)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: np.ndarray | slice) -> "Observations":
        return replace(self, values=self.values[rows], errors=self.errors[rows], limits=self.limits[rows])

    def __repr__(self) -> str:
        return f"Observations({len(self):,} stars, {', '.join(self.labels)})"

    @property
    def measured(self) -> np.ndarray:
        """The values by (star, label), with NaN for limits too."""
        return np.where(self.limits, np.nan, self.values)

    def to_pandas(self) -> pd.DataFrame:
        """A row for each star, with each value and its error in dex."""
        columns: dict[str, np.ndarray] = {}
        for label, value, error, limit in zip(self.labels, self.values.T, self.errors.T, self.limits.T, strict=True):
            columns |= {label: value, f"e_{label}": np.where(np.isnan(value), np.nan, error)}
            columns |= {f"l_{label}": np.where(limit, "<", "")} if limit.any() else {}
        return pd.DataFrame(columns)


@dataclass(frozen=True, eq=False)
class Extent:
    """Where the stars lie, by label. It sets the nodes' spacing, the outliers' distribution and some priors."""

    low: np.ndarray
    centre: np.ndarray
    high: np.ndarray
    spread: np.ndarray
    error: np.ndarray
    measurements: int

    @staticmethod
    def of(data: Observations) -> "Extent":
        columns = []
        for label, value, error in zip(data.labels, data.values.T, data.errors.T, strict=True):
            if not (known := ~np.isnan(value)).any():
                raise InputError(f"No star has {label}.")
            low, below, centre, above, high = np.percentile(value[known], [0.5, 16, 50, 84, 99.5])
            columns.append([low, centre, high, (above - below) / 2, np.percentile(error[known], 20)])
        low, centre, high, spread, error = np.array(columns).T
        return Extent(low, centre, high, spread, error, int((~np.isnan(data.values)).sum()))
