"""The stars that the study takes, or simulates."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from pychem import catalog
from pychem.core.checks import Seed
from pychem.core.errors import InputError
from pychem.populations.ages import FEWEST_AGES, log_ages
from pychem.populations.hierarchy import Hierarchy, sample
from pychem.studies import referee

Range = tuple[float, float] | Literal["auto"] | None

MAX_STARS = 1_000_000
#: The paper's cut to -1..1 is meant for a disc's outliers. A sample that would lose more than this is no such disc.
OUTLIER_SHARE = 0.03


def selected(
    given: catalog.Catalog, elements: Iterable[str] | str | None, within: Range, origin: str | None, require_age: bool
) -> tuple[catalog.Catalog, list[str]]:
    """The stars that pass every cut, and the ratios to cluster them on."""
    stars = given.where(given["age"] >= 0, "having no age") if require_age else given
    stars, labels = sample(referee.with_origins(stars, origin), elements, "Fe")
    stars = _without_outliers(stars, labels, within)
    if len(stars) > MAX_STARS:
        raise InputError(
            f"The study takes up to {MAX_STARS:,} stars, not {len(stars):,}. Cut the catalogue, such as with --where."
        )
    return sample(stars, labels, "Fe")


def has_ages(stars: catalog.Catalog) -> bool:
    return "age" in stars and np.isfinite(log_ages(stars)).sum() >= FEWEST_AGES


def ordering(hierarchy: Hierarchy) -> tuple[str, np.ndarray]:
    """The quantity that group 1 is to have the most of, and its values."""
    if has_ages(hierarchy.stars):
        return "age", log_ages(hierarchy.stars)
    name = "[Mg/Fe]" if "[Mg/Fe]" in hierarchy.stars else hierarchy.abundances.labels[0]
    return name, hierarchy.stars[name]


def mock_disc(n_stars: int = 5000, rng: Seed = None) -> catalog.Catalog:
    """An old, α-rich disc that formed fast, and three rings of a slow one with winds that grow outward."""
    from pychem import gce

    slow = gce.MW_FID.replace(gas_mass=5e9, inflow_time=10, nu=5e-10)
    models = {"thick": gce.MW_FID.replace(nu=1e-9, inflow_time=2)}
    models |= {name: slow.replace(eta=eta) for name, eta in (("inner", 1), ("solar", 2.2), ("outer", 4.5))}
    shares = {"thick": 0.2, "inner": 0.2, "solar": 0.35, "outer": 0.25}
    return gce.mock_stars(
        gce.evolve(models),
        n_stars,
        shares=shares,
        errors=0.03,
        age_error=0.08,
        sampling="survivors",
        quench={"thick": 1.5},
        rng=rng,
    )


def _without_outliers(stars: catalog.Catalog, labels: list[str], within: Range) -> catalog.Catalog:
    if within is None:
        return stars
    if not isinstance(within, str):
        if np.shape(within) != (2,) or not within[0] < within[1]:
            raise InputError(f"within must be a lower and a higher limit in dex, such as -1 and 1, not {within}.")
        return stars.within(within[0], within[1], labels)
    if within != "auto":
        raise InputError(f'within must be two limits in dex, "auto" or None, not {within!r}.')
    inside = stars.within(-1, 1, labels)
    lost = len(stars) - len(inside)
    if lost <= OUTLIER_SHARE * len(stars):
        return inside
    return stars.noting(
        f"The paper's cut to abundances from -1 to 1 was not made: it would remove {lost:,} of {len(stars):,} stars, "
        "so this is not a plain disc sample. --within -1 1 makes it."
    )
