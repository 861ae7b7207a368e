"""The abundances and the stars that a verdict rests on."""

from collections.abc import Iterable

import numpy as np

from pychem.catalog import Catalog
from pychem.inference.observations import Observations, short_name

#: The elements whose yields follow real stars well enough, the most telling first. Giants alter their own carbon and
#: nitrogen, and the neutron-capture elements vary from star to star within one galaxy.
ELEMENTS = ("Mg", "O", "Si", "Ca", "Mn", "Al", "Na", "Ti", "Ni", "S", "Co", "Cr", "K", "V")
MOST_ELEMENTS = 7
FEWEST_STARS = 20
#: Valleys are counted among more stars than are fitted, which costs little.
MOST_COUNTED = 10_000
#: No star lies further than this from the Sun in any ratio, in dex. Beyond it are dummy values and other units.
FURTHEST = 8.0
#: A smaller standard deviation of [Fe/H], in dex, is that of a star cluster.
LEAST_SPREAD = 0.04


class Untestable(Exception):
    """Its message is the reason, as a sentence."""


def observations(stars: Catalog, elements: Iterable[str] | str | None) -> Observations:
    """A row for each star, with the most telling elements. Upper limits and impossible values count as missing."""
    names = elements.split(",") if isinstance(elements, str) else elements
    given = stars.labels() if names is None else [stars.label(name) for name in names]
    if stars.iron is None:
        raise Untestable("The test needs [Fe/H], which these stars lack.")
    species = dict.fromkeys(each for label in given for each in label[1:-1].split("/") if each != "H")
    ratios = (f"[{each}/Fe]" for each in species)
    if len(stars) < FEWEST_STARS:
        raise Untestable(f"The test needs at least {FEWEST_STARS} stars, and there are {len(stars)}.")
    if not (known := [label for label in ratios if short_name(label) in ELEMENTS and label in stars]):
        raise Untestable(f"Beside iron, the test needs one of {', '.join(ELEMENTS)}, whose yields it can rely on.")

    has_iron = np.abs(stars.iron.value) < FURTHEST
    counts = {label: np.count_nonzero(has_iron & (np.abs(stars[label]) < FURTHEST)) for label in known}
    if (most := max(counts.values())) < FEWEST_STARS:
        raise Untestable(
            f"The test needs {FEWEST_STARS} stars with [Fe/H] and one other element, and {most} have that."
        )
    common = [label for label in known if counts[label] >= max(FEWEST_STARS, most / 2)]
    kept = sorted({*map(short_name, common)}, key=ELEMENTS.index)[:MOST_ELEMENTS]
    chosen = sorted((label for label in common if short_name(label) in kept), key=lambda x: kept.index(short_name(x)))
    data = Observations.of(stars, chosen, ages=False)
    values = data.measured
    return Observations(data.labels, np.where(np.abs(values) < FURTHEST, values, np.nan), data.errors.clip(0, FURTHEST))


def most_fitted(n_labels: int) -> int:
    """As many stars as take a few seconds: 1,200 with two abundances, and 600 with eight."""
    return 7200 // (n_labels + 4)


def chosen_rows(data: Observations, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The stars to fit, and those among which to look for valleys. Each has [Fe/H] and another abundance."""
    known = ~np.isnan(data.values)
    counted = rng.permutation(np.flatnonzero(known[:, 0] & known[:, 1:].any(axis=1)))[:MOST_COUNTED]
    fitted = counted[: most_fitted(len(data.labels))]
    spread, error = data.values[fitted, 0].std(), np.median(data.errors[fitted, 0])
    if spread < max(LEAST_SPREAD, error):
        raise Untestable(
            f"Their [Fe/H] has a standard deviation of {spread:.2f} dex, with errors of {error:.2f}: as in a star "
            "cluster, that is too little to trace a history."
        )
    return fitted, counted
