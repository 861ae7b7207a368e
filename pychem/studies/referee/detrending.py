"""Removing the abundances' trends with the stars' atmospheres, or the offsets between their sources."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pychem.catalog import Catalog
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.studies.referee.quantities import missing, quantity, tamed

#: A trend of [Fe/H] with a larger standard deviation, in dex, is real: a giant's Teff depends on its metallicity.
LARGEST_IRON_TREND = 0.1
#: A fit needs this many stars for each of its terms.
STARS_A_TERM = 5
#: Smaller samples are fitted with straight lines.
CURVED_FROM = 60


@dataclass(frozen=True, eq=False, repr=False)
class Trends(Tabular):
    """A catalogue before and after the removal of its abundances' trends.

    Attributes
    ----------
    stars : Catalog
        The stars with the trends removed. Every abundance keeps its mean and its errors.
    before : Catalog
        The same stars as they were given.
    by : tuple of str
        The quantities against which the trends were fitted.
    table : pandas.DataFrame
        By abundance, the standard deviation of the ``trend`` that was removed, and of the abundance ``before`` and
        ``after``, in dex.
    """

    stars: Catalog
    before: Catalog
    by: tuple[str, ...]
    table: pd.DataFrame

    def to_pandas(self) -> pd.DataFrame:
        """A row for each abundance: ``table``."""
        return self.table

    def __repr__(self) -> str:
        return f"Trends({len(self.stars):,} stars, by {', '.join(self.by)})"


def detrend(stars: Catalog, by: Iterable[str] | str, labels: Iterable[str] | None = None) -> Trends:
    """Remove each abundance's trend with quantities such as Teff and log g.

    Each [X/Fe] is fitted with a parabola in every quantity and in [Fe/H] at once, with outliers clipped, and only the
    quantities' terms are subtracted: chemical evolution stays. A column of labels gets an offset for each label.
    [Fe/H] loses its own trend only if that is significant and its standard deviation is under 0.1 dex.

    Parameters
    ----------
    stars : Catalog
        The stars. Those that lack one of the quantities are cut, and counted.
    by : str or iterable of str
        "Teff", "logg", "S/N", "source" or any column, as a list or separated by commas.
    labels : iterable of str, optional
        The abundances to list in the result's table. By default all are listed; all are detrended in any case.

    Returns
    -------
    Trends
        The stars before and after, and the size of each trend.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from pychem import catalog
    >>> teff = np.linspace(4500, 6000, 30)
    >>> table = pd.DataFrame({"teff": teff, "fe_h": np.cos(teff), "mg_fe": 1e-4 * (teff - 5000)})
    >>> float(detrend(catalog.read(table), "Teff").stars["[Mg/Fe]"].std().round(6))
    0.0
    """
    wanted = [name.strip() for name in (by.split(",") if isinstance(by, str) else by) if name.strip()]
    if not wanted:
        raise InputError("Name at least one quantity to detrend by, such as Teff,logg.")
    for spelling in wanted:
        name, values = quantity(stars, spelling)
        if (lacking := missing(values)).all():
            raise InputError(f"No star of {stars.source} has a value of {name} to detrend by.")
        if len(pd.unique(values[~lacking])) == 1:
            raise InputError(f"Every star of {stars.source} has the same {name}, so there is no trend to remove.")
        stars = stars.where(~lacking, f"having no {name} to detrend by") if lacking.any() else stars
    quantities = dict(quantity(stars, name) for name in wanted)
    degree = 2 if len(stars) >= CURVED_FROM else 1
    terms = np.hstack([_terms(values, degree, name) for name, values in quantities.items()])
    if len(stars) < (needed := STARS_A_TERM * (terms.shape[1] + 1)):
        raise InputError(f"Detrending by {', '.join(quantities)} takes {needed} stars, and there are {len(stars)}.")

    iron = stars.iron.value if stars.iron else np.zeros(len(stars))
    iron_trend, note = _iron_trend(iron, terms)
    evolution = np.vander(np.nan_to_num(iron - iron_trend - pd.Series(iron).median()), degree + 1)
    measured, too_sparse = {}, []
    for label, each in stars.measured.items():
        over_hydrogen = each.over == "H"
        trend = (
            np.zeros(len(stars)) if each is stars.iron else _trend(each.value - over_hydrogen * iron, terms, evolution)
        )
        if trend is None:
            too_sparse.append(label)
        shift = (0 if trend is None else trend) + over_hydrogen * iron_trend
        limit = None if each.upper_limit is None else each.upper_limit - shift
        measured[label] = replace(each, value=each.value - shift, upper_limit=limit)
    notes = [f"The abundances' trends with {' and '.join(quantities)} were removed.{note}"]
    notes += [f"Too few stars have {', '.join(too_sparse)} to fit a trend."] if too_sparse else []
    after = replace(stars, measured=measured).noting(*notes)
    return Trends(after, stars, tuple(quantities), _changes(stars, after, labels))


def _terms(values: np.ndarray, degree: int, name: str) -> np.ndarray:
    if values.dtype.kind != "f":
        if STARS_A_TERM * (count := len(pd.unique(values))) > len(values) or count > 200:
            raise InputError(f"The column {name} has {count:,} different labels, too many to fit an offset for each.")
        return pd.get_dummies(values, drop_first=True).to_numpy(float)
    values = tamed(values)
    return np.vander((values - values.mean()) / (values.std() or 1), degree + 1)[:, :-1]


def _trend(values: np.ndarray, terms: np.ndarray, kept: np.ndarray) -> np.ndarray | None:
    """The part that ``terms`` contribute to a fit of ``terms`` and ``kept``, with a mean of zero."""
    design, known = np.hstack([terms, kept]), np.isfinite(values)
    if known.sum() < STARS_A_TERM * (terms.shape[1] + 1):
        return None
    used = known
    for _ in range(2):
        rows = design[used]
        weights = np.linalg.lstsq(rows.T @ rows, rows.T @ values[used], rcond=1e-12)[0]
        miss = np.abs(values - design @ weights)
        used = miss <= 6 * np.median(miss[known])  # Four standard deviations, for Gaussian scatter.
    trend = terms @ weights[: terms.shape[1]]
    return trend - trend[known].mean()


def _iron_trend(iron: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, str]:
    """The trend to take from [Fe/H], and a sentence on it where there is none."""
    trend, known = _trend(iron, terms, np.ones((len(iron), 1))), np.isfinite(iron)
    none, count = np.zeros(len(iron)), terms.shape[1]
    # Chi squared three standard deviations above its mean. A chance trend would add more noise than it removes.
    if trend is None or (trend[known] ** 2).sum() <= (count + 3 * np.sqrt(2 * count)) * np.nanvar(iron - trend):
        return none, " [Fe/H] has no significant trend, and is unchanged." * bool(iron.any())
    if (size := trend[known].std()) > LARGEST_IRON_TREND:
        return none, (
            f" [Fe/H] is unchanged: its trend, with a standard deviation of {size:.2f} dex, is too large for an error "
            "of the analysis, and is taken to be real."
        )
    return trend, ""


def _changes(before: Catalog, after: Catalog, labels: Iterable[str] | None) -> pd.DataFrame:
    labels = None if labels is None else list(labels)
    old, new = (stars.abundances(labels).to_pandas() for stars in (before, after))
    return pd.DataFrame({"trend": (old - new).std(), "before": old.std(), "after": new.std()})
