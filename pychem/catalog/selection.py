"""The cuts that an analysis makes by default, each counted."""

from collections.abc import Iterable

import numpy as np

from pychem.catalog.identifiers import is_sun
from pychem.catalog.stars import Catalog
from pychem.core.errors import InputError


def choose_elements(stars: Catalog, over: str = "Fe") -> list[str]:
    """The ratios to analyse when none are named: as many as can be had without losing too many stars.

    Three quarters of a small sample must have them all. A large one can spare more, down to 500 stars or a third,
    whichever is more. In a stack this holds for each source. If not all the ratios meet it, the commonest are taken,
    as many as keep the most values. To have three ratios, a small sample may give up half of its stars.

    Parameters
    ----------
    stars : Catalog
        The sample.
    over : str
        The denominator of the ratios.

    Returns
    -------
    list of str
        The ratios, in the table's order.

    Examples
    --------
    >>> from pychem import catalog
    >>> choose_elements(catalog.read({"fe_h": [-1.0, -0.5, 0.0], "mg_fe": 0.2, "eu_fe": [0.5, None, None]}))
    ['[Fe/H]', '[Mg/Fe]']
    """
    labels = stars.labels(over)
    known = np.array([~np.isnan(stars[label]) for label in labels], bool).reshape(len(labels), len(stars))
    parts = [known[:, stars["source"] == name] for name in set(stars["source"])] if stars.is_stack else [known]
    if not (groups := [part for part in parts if part.any()]):
        return []
    counts = np.array([group.sum(axis=1) for group in groups])
    most = counts.max(axis=1, keepdims=True)
    order = np.argsort(-(counts / most).min(axis=0), kind="stable")
    order = order[known.any(axis=1)[order]]
    # By source and number of ratios taken: the stars that have them all.
    complete = np.array([np.logical_and.accumulate(group[order]).sum(axis=1) for group in groups])
    for share in (3 / 4, 1 / 2):
        allowed = max(1, (complete >= np.maximum(most / 3, np.minimum(share * most, 500))).all(axis=0).sum())
        values = complete.sum(axis=0)[:allowed] * np.arange(1, allowed + 1)
        size = allowed if allowed == len(order) else max(values.argmax() + 1, min(allowed, 3))
        size = size if share > 1 / 2 else min(allowed, 3)
        if size >= min(3, len(order)):
            break
    return [labels[k] for k in sorted(order[:size])]


def select(
    stars: Catalog, elements: Iterable[str] | str | None = None, *, over: str = "Fe", keep_sun: bool = False
) -> tuple[Catalog, list[str]]:
    """The stars to analyse and the ratios to use, before any cut for missing values.

    This cuts the stars that the survey advises against, and the Sun where a table has it as a row.

    Parameters
    ----------
    stars : Catalog
        The sample.
    elements : iterable of str, or str with commas, optional
        Elements or ratios, such as "Fe,Mg,[Y/Mg]". By default, those of `choose_elements`.
    over : str
        The denominator for the elements that are named alone.
    keep_sun : bool
        Keep a row named Sun.

    Returns
    -------
    stars : Catalog
        With each cut counted in ``cuts``.
    labels : list of str
        The ratios' standard names.

    Examples
    --------
    >>> from pychem import catalog
    >>> select(catalog.read({"star": ["Sun", "HD 1"], "fe_h": [0.0, -0.3], "mg_fe": [0.0, 0.1]}))
    (Catalog(1 stars, 2 abundances), ['[Fe/H]', '[Mg/Fe]'])
    """
    if not stars.measured:
        raise InputError(
            f"No abundances were found in {stars.source}. Its columns are: {', '.join(stars.columns[:12])}. "
            "Name them like [Mg/Fe], MG_FE or A(Mg), or give their meaning as in --column 'NAME=[Mg/Fe]'."
            + "".join(f" {note}" for note in stars.notes if note.startswith("Not used"))
        )
    for reason in stars.flags:
        stars = stars.where(~stars.flags[reason], reason) if stars.flags[reason].any() else stars
    if not keep_sun and stars.id_column and (sun := is_sun(stars.table[stars.id_column])).any():
        stars = stars.where(~sun, "being the Sun, which is the reference")
    if not len(stars):
        cuts = "; ".join(f"{removed:,} for {reason}" for reason, removed in stars.cuts if removed)
        raise InputError(f"No star of {stars.source} is left (cut: {cuts}).")
    if elements is not None:
        return stars, list(stars.abundances(elements, over).labels)
    labels = choose_elements(stars, over)
    if not labels:
        raise InputError(f"No star in {stars.source} has a usable abundance: all are missing, limits or flagged.")
    if left_out := [label for label in stars.labels(over) if label not in labels]:
        stars = stars.noting(
            f"Too few stars have {', '.join(left_out)}, so these were left out; --elements overrides that."
        )
    return stars, labels
