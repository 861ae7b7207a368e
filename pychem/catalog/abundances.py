"""Abundances as a matrix, with what it takes to redraw them within their errors."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Abundances:
    """Abundance ratios and their errors, in dex, as `Catalog.abundances` gives them.

    A ratio that was converted through iron carries the error of [Fe/H], and so is correlated with [Fe/H] and with
    every other such ratio. A star's covariance is ``diag(own_error**2) + iron_error**2 * outer(iron_share,
    iron_share)``, apart from ratios such as [Y/Mg] and [Ba/Mg] that have another element in common.

    Parameters
    ----------
    labels : tuple of str
        The ratios, such as "[Mg/Fe]".
    values : numpy.ndarray
        By (star, label). NaN where there is no measurement, or only a limit.
    own_error : numpy.ndarray
        By (star, label): the part of each error that does not come from [Fe/H]. NaN where the table gives none.
    iron_error : numpy.ndarray
        By star: the error of [Fe/H].
    iron_share : numpy.ndarray
        By label: how many times the error of [Fe/H] enters, which is -1, 0 or 1.
    upper_limits : numpy.ndarray, optional
        By (star, label): the upper limit of a star that has only that, and NaN elsewhere.
    common : tuple, optional
        For each other measurement that enters several ratios, its error by star and its share by label. These errors
        are part of ``own_error``; `redraw` draws each once.

    Examples
    --------
    >>> from pychem import catalog
    >>> found = catalog.read({"fe_h": [-1.0], "e_fe_h": 0.04, "mg_fe": 0.3, "e_mg_fe": 0.03}).abundances(over="H")
    >>> found
    Abundances(1 stars, [Fe/H], [Mg/H])
    >>> found.errors
    array([[0.04, 0.05]])
    """

    labels: tuple[str, ...]
    values: np.ndarray
    own_error: np.ndarray
    iron_error: np.ndarray
    iron_share: np.ndarray
    upper_limits: np.ndarray = field(default_factory=lambda: np.empty(0))
    common: tuple[tuple[np.ndarray, np.ndarray], ...] = ()

    def __post_init__(self) -> None:
        if not self.upper_limits.size:
            vars(self)["upper_limits"] = np.broadcast_to(np.nan, self.values.shape)

    @property
    def errors(self) -> np.ndarray:
        """By (star, label): the whole error of each ratio, in dex."""
        shared = np.where(self.iron_share != 0, self.iron_error[:, np.newaxis], 0)
        return np.hypot(self.own_error, shared)

    @property
    def has_errors(self) -> bool:
        """Whether most of the ratios have an error above zero for some star."""
        return bool((self.errors > 0).any(axis=0).mean() > 0.5)

    def __getitem__(self, rows: np.ndarray | slice) -> "Abundances":
        arrays = {name: vars(self)[name][rows] for name in ("values", "own_error", "iron_error", "upper_limits")}
        return replace(self, **arrays, common=tuple((error[rows], share) for error, share in self.common))

    def with_typical_errors(self) -> "Abundances":
        """Fill in missing errors: with the ratio's median or, where a ratio has none, the median of all.

        Returns
        -------
        Abundances
            The same values, with an error for each.

        Examples
        --------
        >>> from pychem import catalog
        >>> found = catalog.read({"fe_h": [-1.0, -0.5], "e_fe_h": [0.04, None]}).abundances()
        >>> found.with_typical_errors().errors.ravel()
        array([0.04, 0.04])
        """
        errors = pd.DataFrame(np.column_stack([self.own_error, self.iron_error]))
        filled = errors.fillna(errors.median()).fillna(errors.where(errors > 0).median().median()).fillna(0).to_numpy()
        return replace(self, own_error=filled[:, :-1], iron_error=filled[:, -1])

    def redraw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Add Gaussian noise of the errors. An element that enters several ratios is drawn once for each star.

        Parameters
        ----------
        count : int
            How many copies of the sample to draw.
        rng : numpy.random.Generator
            The source of the noise.

        Returns
        -------
        numpy.ndarray
            By (copy, star, label), in dex.

        Examples
        --------
        >>> import numpy as np
        >>> from pychem import catalog
        >>> found = catalog.read({"fe_h": [-1.0, -0.5], "e_fe_h": 0.04}).abundances()
        >>> found.redraw(3, np.random.default_rng(0)).shape
        (3, 2, 1)
        """
        n_stars, n_labels = self.values.shape
        noise = rng.standard_normal((count, n_stars, n_labels + 1))
        common = [np.outer(np.nan_to_num(error), share) for error, share in self.common]
        own = np.sqrt(np.maximum(self.own_error**2 - sum(each**2 for each in common), 0)) if common else self.own_error
        drawn = noise[..., :-1] * own
        drawn += self.values
        if self.iron_share.any():
            drawn += noise[..., -1:] * (self.iron_error[:, np.newaxis] * self.iron_share)
        for each in common:
            drawn += rng.standard_normal((count, n_stars, 1)) * each
        return drawn

    def to_pandas(self) -> pd.DataFrame:
        """The values as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each star and a column for each ratio, in dex.

        Examples
        --------
        >>> from pychem import catalog
        >>> catalog.read({"fe_h": [-1.0], "mg_fe": [0.3]}).abundances().to_pandas()
           [Fe/H]  [Mg/Fe]
        0    -1.0      0.3
        """
        return pd.DataFrame(self.values, columns=self.labels)

    def __repr__(self) -> str:
        return f"Abundances({len(self.values):,} stars, {', '.join(self.labels)})"
