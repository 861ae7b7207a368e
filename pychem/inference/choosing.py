"""Which stars and abundances a fit uses. Whatever is left out is counted or named."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pychem import catalog
from pychem.catalog.identifiers import as_text
from pychem.core.errors import InputError
from pychem.inference.densities import passing
from pychem.inference.likelihood import MOST_HISTORIES, cuts_of
from pychem.inference.observations import AGE, Observations, short_name
from pychem.inference.setups import ALPHA, Setup

FEWEST_STARS, MOST_STARS = 5, 300_000
#: A star's own evolution changes these at its surface.
NOT_NATAL = ("Li", "Be", "B", "C", "N")


def choose(
    stars: catalog.Catalog, setup: Setup, elements: Iterable[str] | str | None, ages: bool, by: str | None
) -> tuple[catalog.Catalog, Observations, np.ndarray | None, tuple[str, ...]]:
    """The stars, their measurements, and with ``by`` each star's group from 0 and the groups' names."""
    if not isinstance(stars, catalog.Catalog):
        raise InputError(f"A fit needs a Catalog, not a {type(stars).__name__}. catalog.read makes one.")
    stars, labels = catalog.select(stars, stars.labels() if elements is None else elements)
    if len(stars) > MOST_STARS:
        raise InputError(f"A fit takes at most {MOST_STARS:,} stars, and there are {len(stars):,}. Fit a random part.")
    if by is not None:
        stars = _in_groups(stars, by)
    if elements is None:
        stars, labels = _usable(stars, labels, setup)
    elif setup.most_elements is not None and len({*map(short_name, labels)} - {"Fe"}) > setup.most_elements:
        raise InputError(f"The set-up {setup.name} is for [Fe/H] and one alpha element, not {', '.join(labels)}.")

    data = Observations.of(stars, labels, ages)
    taken = {label.split("/")[0] for label in data.labels}
    if doubles := [label for label in labels if label.split("/")[0] not in taken]:
        stars = stars.noting(f"The fit takes one species of each element, and leaves out {', '.join(doubles)}.")
    if (inside := passing(data.measured, cuts_of(setup, data.labels))).sum() < len(stars):
        stars, data = stars.where(inside, "lying outside the stated selection"), data[inside]
    if (seen := ~np.isnan(data.values).all(axis=1)).sum() < len(stars):
        stars, data = stars.where(seen, "having none of the measurements"), data[seen]
    if (with_iron := (~np.isnan(data.measured[:, 0])).sum()) < FEWEST_STARS:
        raise InputError(f"A fit needs at least {FEWEST_STARS} stars with [Fe/H], and {stars.source} has {with_iron}.")
    if lacking := [label for label in data.labels if _lacks_errors(stars, label)]:
        stars = stars.noting(
            f"Some or all of {', '.join(lacking)} have no error. They were given that column's median error or, "
            "where it has none, the scatter alone."
        )
    if by is None:
        return stars, data, None, ()
    groups, names = pd.factorize(pd.Series(stars[by]), sort=True)
    return stars, data, groups, tuple(as_text(pd.Series(names)))


def _usable(stars: catalog.Catalog, labels: list[str], setup: Setup) -> tuple[catalog.Catalog, list[str]]:
    counts = dict(zip(labels, (~np.isnan(stars.abundances(labels).values)).sum(axis=0), strict=True))
    reasons = {
        f"fewer than {FEWEST_STARS} stars have": lambda label: counts[label] < FEWEST_STARS,
        "a star's own evolution changes": lambda label: short_name(label) in NOT_NATAL,
        "the set-up's yields cannot make": lambda label: not setup.can_model(label),
    }
    others = [label for label in labels if short_name(label) != "Fe"]
    for reason, applies in reasons.items():
        if left_out := [label for label in others if applies(label)]:
            stars = stars.noting(f"The fit leaves out {', '.join(left_out)}, which {reason}.")
            others = [label for label in others if label not in left_out]
    if setup.most_elements is not None and len(others) > setup.most_elements:
        others = sorted(others, key=lambda label: (*ALPHA, short_name(label)).index(short_name(label)))
        others = others[: setup.most_elements]
        stars = stars.noting(f"The set-up is for one alpha element, and takes {others[0]}. --elements chooses another.")
    return stars, [label for label in labels if short_name(label) == "Fe" or label in others]


def _in_groups(stars: catalog.Catalog, by: str) -> catalog.Catalog:
    names = pd.Series(as_text(pd.Series(stars[by])))
    sizes = names.map(names.value_counts()).to_numpy()
    named = (names != "").to_numpy()
    if (n_groups := names[named].nunique()) > 10 * MOST_HISTORIES or sizes[named].max(initial=0) < FEWEST_STARS:
        raise InputError(f"{by} has {n_groups:,} different values, and does not divide the stars into a few groups.")
    if not (kept := named & (sizes >= FEWEST_STARS)).all():
        stars = stars.where(kept, f"having no {by}, or one with fewer than {FEWEST_STARS} stars")
    if (n_groups := names[kept].nunique()) > MOST_HISTORIES:
        raise InputError(f"{by} gives {n_groups} groups, and a fit takes at most {MOST_HISTORIES}. Fit some at a time.")
    return stars


def _lacks_errors(stars: catalog.Catalog, label: str) -> bool:
    name = "log_age" if label == AGE else label
    return bool((np.isnan(stars.error(name)) & ~np.isnan(stars[name])).any())
