"""Ward clustering of standardised abundances."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pychem import catalog, stats
from pychem.core.checks import Seed, count
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.stats.gap import ReferenceSpace

#: A redraw clusters at most this many stars.
SUBSAMPLE = 10_000
#: The paper's own steps take all of a sample of about its size, so that their figures compare with its own.
WHOLE = 30_000
#: A subsample must be able to hold the most groups that can be asked for.
SMALLEST_SUBSAMPLE = 200
VOTERS = 5


@dataclass(frozen=True, eq=False, repr=False)
class Hierarchy(Tabular):
    """The Ward tree of a sample of stars, as ``ward`` returns it.

    Attributes
    ----------
    stars : Catalog
        The stars that were clustered.
    kept : numpy.ndarray of bool
        Which those are among the stars that ``ward`` was given.
    abundances : Abundances
        Their abundance ratios and errors, in dex.
    center, scale : numpy.ndarray
        What was subtracted from each ratio, and what it was then divided by, in dex.
    tree : HClust
        The tree of all the clustered stars.
    backend : {"auto", "r", "python"}
        The engine that ``ward`` was asked for, which the later steps use too.
    subsample : int
        How many stars each redraw clusters.

    Examples
    --------
    >>> from pychem import catalog, populations
    >>> hierarchy = populations.ward(catalog.read({"[Fe/H]": [-2.0, -1.9, -0.1, 0.0, 0.1]}))
    >>> hierarchy.cut(2).tolist()
    [2, 2, 1, 1, 1]
    """

    stars: catalog.Catalog
    kept: np.ndarray
    abundances: catalog.Abundances
    center: np.ndarray
    scale: np.ndarray
    tree: stats.HClust
    backend: stats.Backend
    subsample: int

    @cached_property
    def points(self) -> np.ndarray:
        """The abundances as they were clustered: centred and scaled."""
        return (self.abundances.values - self.center) / self.scale

    def cut(self, k: int, order_by: ArrayLike | None = None) -> np.ndarray:
        """Cut the tree into groups.

        Parameters
        ----------
        k : int
            The number of groups.
        order_by : array_like, optional
            A value, such as age, for each star that ``ward`` was given. Group 1 has the highest mean of it. By default
            group 1 has the most stars.

        Returns
        -------
        numpy.ndarray of int
            The group, from 1 to k, of each star that ``ward`` was given, and 0 for those that it left out.
        """
        result = np.zeros(len(self.kept), np.int64)
        result[self.kept] = self.numbered(self.tree.cutree(count("k", k, 1, len(self.stars))), order_by)
        return result

    def numbered(self, groups: np.ndarray, order_by: ArrayLike | None = None) -> np.ndarray:
        """Number any groups of the clustered stars as ``cut`` numbers its own.

        Parameters
        ----------
        groups : numpy.ndarray of int
            A label for each clustered star.
        order_by : array_like, optional
            As in ``cut``.

        Returns
        -------
        numpy.ndarray of int
            The group of each clustered star, from 1.
        """
        code = (np.bincount(groups) > 0).cumsum()[groups] - 1
        if order_by is None:
            rank = np.bincount(code).astype(float)
        elif (values := np.asarray(order_by)).shape == self.kept.shape and values.dtype.kind in "biuf":
            rank = pd.Series(values[self.kept], dtype=float).groupby(code).mean().to_numpy()
        else:
            raise InputError(f"order_by must have a number for each of the {len(self.kept):,} stars.")
        return np.argsort(-rank, kind="stable").argsort()[code] + 1

    def of_clustered(self, groups: ArrayLike) -> np.ndarray:
        """Check a set of groups, and drop the stars that ``ward`` left out.

        Parameters
        ----------
        groups : array_like of int
            A result of ``cut``, or the groups of the clustered stars alone.

        Returns
        -------
        numpy.ndarray of int
            The group of each clustered star.
        """
        labels = np.asarray(groups)
        labels = labels[self.kept] if labels.shape == self.kept.shape else labels
        numbered = labels.dtype.kind in "iu" and labels.shape == (len(self.stars),) and labels.min() == 1
        if not numbered or labels.max() != len(np.unique(labels)):
            raise InputError(
                f"Each of the {len(self.stars):,} clustered stars needs a group, numbered 1, 2, ..., as cut gives them."
            )
        return labels.astype(np.int64)

    def assign(self, new: catalog.Catalog, groups: ArrayLike) -> pd.DataFrame:
        """Assign more stars to groups, each by a vote of its five nearest clustered stars.

        Parameters
        ----------
        new : Catalog
            The stars to assign. Their table must have every ratio that was clustered.
        groups : array_like of int
            A result of ``cut``, or the groups of the clustered stars alone.

        Returns
        -------
        pandas.DataFrame
            A row for each new star, with its ``group`` and the winning ``vote_share``, its coordinates and its
            abundances. A star that lacks an abundance is in group 0.
        """
        values, groups = new.abundances(self.abundances.labels).values, self.of_clustered(groups)
        complete = np.isfinite(values).all(axis=1)
        group, share = complete * 1, np.where(complete, 1.0, np.nan)
        if complete.any() and groups.max() > 1:
            voters = stats.KNN(min(VOTERS, len(groups)), backend=self.backend).fit(self.points, groups)
            points = (values[complete] - self.center) / self.scale
            group[complete], share[complete] = voters.vote(points)
        return star_table(new, self.abundances.labels, {"group": group, "vote_share": share})

    def gap(
        self,
        k_max: int = 10,
        references: int = 10,
        *,
        space: ReferenceSpace = "pca",
        subsample: int | None = None,
        rng: Seed = None,
    ) -> stats.Gap:
        """Compute the gap statistic of the tree (Tibshirani, Walther & Hastie 2001).

        Parameters
        ----------
        k_max : int
            The most groups to try.
        references : int
            How many uniform samples to compare with.
        space : {"pca", "original"}
            Whether their box lies along the principal components or, as in Ratcliffe et al. (2020), the abundances.
        subsample : int, optional
            The number of points in a reference. By default they match a sample of up to 30,000 stars, and are 10,000
            for a larger one.
        rng : int or numpy.random.Generator, optional
            The seed.

        Returns
        -------
        Gap
            The curve, and its choice ``k``.
        """
        return stats.gap_statistic(
            self.points,
            k_max=k_max,
            references=references,
            space=space,
            reference_rows=subsample_size(subsample, len(self.stars), WHOLE),
            tree=self.tree,
            rng=rng,
            backend=self.backend,
        )

    def to_pandas(self) -> pd.DataFrame:
        """The centred and scaled abundances, with a row for each clustered star."""
        return pd.DataFrame(self.points, index=pd.Index(self.stars.ids, name="id"), columns=self.abundances.labels)

    def __repr__(self) -> str:
        return f"Hierarchy({len(self.stars):,} stars, engine={self.tree.engine.name!r})"


def ward(
    stars: catalog.Catalog,
    elements: Iterable[str] | str | None = None,
    *,
    over: str = "Fe",
    weight_by_errors: bool = False,
    subsample: int | None = None,
    backend: stats.Backend = "auto",
) -> Hierarchy:
    """Cluster stars by Ward's method, on abundances that are scaled to unit standard deviation.

    Stars that are flagged or lack one of the abundances are left out, and counted in the result's ``stars.cuts``.

    Parameters
    ----------
    stars : Catalog
        The stars.
    elements : list of str or str, optional
        Elements or any ratios, such as ``"Fe,Mg,[Y/Mg]"``. By default, those that most of the stars have.
    over : {"Fe", "H"}
        Whether a bare element means [X/Fe] or [X/H]. Iron is always [Fe/H].
    weight_by_errors : bool
        Scale each abundance by its median error instead, so that the precise ones count for more.
    subsample : int, optional
        The most stars that a later redraw clusters, by default 10,000. The tree itself always has every star.
    backend : {"auto", "r", "python"}
        R's ``hclust`` or its Python twin.

    Returns
    -------
    Hierarchy
        The tree, with the stars and the abundances behind it.

    References
    ----------
    Ratcliffe, Ness, Johnston & Sen (2020), arXiv:2002.07183.

    Examples
    --------
    >>> from pychem import populations
    >>> from pychem.studies.populations import mock_disc
    >>> populations.ward(mock_disc(100, rng=1), "Fe,Mg,[Si/Mg]").abundances.labels
    ('[Fe/H]', '[Mg/Fe]', '[Si/Mg]')
    """
    chosen, labels = sample(stars, elements, over)
    size = subsample_size(subsample, len(chosen))
    found = chosen.abundances(labels)
    center, scale = found.values.mean(axis=0), found.values.std(axis=0, ddof=1)
    if weight_by_errors:
        scale = np.median(found.with_typical_errors().errors, axis=0)
        if not found.has_errors or not scale.all():
            raise InputError(f"Weighting by errors needs errors above zero, and {stars.source} lacks those.")
    tree = stats.hclust((found.values - center) / scale, backend=backend)
    return Hierarchy(chosen, stars.table.index.isin(chosen.table.index), found, center, scale, tree, backend, size)


def subsample_size(asked: int | None, n_stars: int, whole: int = SUBSAMPLE) -> int:
    """As asked. By default, a sample of up to ``whole`` stars is taken whole."""
    if asked is None:
        return n_stars if n_stars <= whole else SUBSAMPLE
    return min(n_stars, count("The subsample", asked, min(n_stars, SMALLEST_SUBSAMPLE)))


def star_table(stars: catalog.Catalog, labels: Iterable[str], results: dict[str, np.ndarray]) -> pd.DataFrame:
    """Each star's id and row, these results, and then its coordinates and abundances."""
    table = stars.result_columns(labels)
    # Else a survey's single precision prints as 17 digits, which doubles a large file.
    table = table.round({name: 7 for name in table if name.endswith("]")})
    return pd.concat([table.iloc[:, :2], pd.DataFrame(results), table.iloc[:, 2:]], axis=1)


def sample(
    stars: catalog.Catalog, elements: Iterable[str] | str | None, over: str
) -> tuple[catalog.Catalog, list[str]]:
    """The stars and the ratios that can be clustered."""
    stars, labels = catalog.select(stars, elements, over=over)
    if len(complete := stars.complete(labels)) < len(stars):
        stars = complete
    if len(stars) < 3:
        raise InputError(
            f"Clustering needs at least 3 stars with all of {', '.join(labels)}, and {stars.source} has {len(stars)}."
        )
    varies = np.ptp(stars.abundances(labels).values, axis=0) > 1e-12
    if not varies.any():
        raise InputError(f"Every star in {stars.source} has the same abundances.")
    if not varies.all():
        stars = stars.noting(f"Left out for being the same in every star: {', '.join(np.array(labels)[~varies])}.")
    return stars, [label for label, keep in zip(labels, varies, strict=True) if keep]
