"""Any abundance ratio, as a sum of the ratios that the table gives."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from pychem.catalog.abundances import Abundances
from pychem.catalog.meaning.spellings import parse_ratio
from pychem.catalog.measured import Measured
from pychem.catalog.species import element_of, forms_of, species_of

Given = Mapping[str, Measured]


def iron_of(given: Given) -> Measured | None:
    return next((given[key] for key in ("[Fe/H]", "[Fe I/H]", "[Fe II/H]") if key in given), None)


def terms(given: Given, label: str) -> dict[str, int] | None:
    """The given ratios that add up to ``label``, with their signs, by the shortest way; None if there is no way."""
    start, end = label[1:-1].split("/")
    iron = iron_of(given)
    # Each ratio links two species. Plain Fe is whichever iron the table has.
    links = [(each.species, each.over, key) for key, each in given.items()]
    links += [(iron.species, "Fe", "")] if iron else []
    links.sort(key=lambda link: (link[2] != "", not iron or link[2] != iron.label, link[1] not in ("H", "Fe")))
    ways: dict[str, dict[str, int]] = {start: {}}
    queue = [start]
    for here in queue:
        for top, bottom, key in links:
            there, sign = (bottom, 1) if top == here else (top, -1)
            if here in (top, bottom) and there not in ways:
                ways[there] = ways[here] | ({key: sign} if key else {})
                queue.append(there)
    return ways.get(end) or None


def all_labels(given: Given, over: str) -> list[str]:
    """Every species once, over ``over`` where it can be converted. Iron and ``over`` itself stay over hydrogen."""
    elements = {element_of(each.species) for each in given.values()}
    # Mixtures of elements would count those elements twice.
    mixtures = {"M", "alpha"} if elements & {"O", "Mg", "Si", "Ca", "Ti"} else {"M"}
    over, labels = over if over in ("H", "Fe") else find_species(given, species_of(over) or over.upper()), []
    for each in (each for each in given.values() if each.species not in mixtures):
        stays = element_of(each.species) == "Fe" and over in ("H", "Fe")
        label = f"[{each.species}/{'H' if stays or each.species == over else over}]"
        labels.append(label if terms(given, label) else each.label)
    return list(dict.fromkeys(labels))


def find_species(given: Given, species: str) -> str:
    """Plain Mg finds Mg I too."""
    known = {each.species for each in given.values()} | {each.over for each in given.values()}
    forms = forms_of(species) if " " not in species else [species]
    return next((form for form in forms if form in known), "Fe" if species == "M" else species)


def find_label(given: Given, name: str, over: str) -> str | None:
    """The ratio that a user means by "Mg", "mg_h" or "[Y/Mg]"; None if the table cannot give it."""
    if not (parsed := parse_ratio(name)):
        return None
    top, bottom = parsed
    iron = iron_of(given)
    species = iron.species if top == "Fe" and iron else find_species(given, top)
    if not bottom:
        return next((each for each in (*all_labels(given, over), *given) if each.startswith(f"[{species}/")), None)
    label = f"[{species}/{bottom if bottom in ('H', 'Fe') else find_species(given, bottom)}]"
    return label if terms(given, label) else None


def values_of(given: Given, label: str, n_stars: int) -> np.ndarray:
    values = np.zeros(n_stars)
    for key, sign in (terms(given, label) or {}).items():
        (np.add if sign > 0 else np.subtract)(values, given[key].value, out=values)
    return values


def compute(given: Given, labels: Iterable[str], n_stars: int) -> Abundances:
    labels, iron = tuple(labels), iron_of(given)
    sums = [terms(given, label) or {} for label in labels]
    # Filled a ratio at a time, so stored a ratio at a time.
    values, own = np.zeros((2, len(labels), n_stars))
    share, limits = np.zeros(len(labels)), np.empty(0)
    for k, signs in enumerate(sums):
        values[k] = values_of(given, labels[k], n_stars)
        parts = [(given[key], sign) for key, sign in signs.items()]
        for each, sign in parts:
            if each is not iron:
                own[k] += each.error**2
            elif not any(other.one_error for other, _ in parts if other is not iron):
                share[k] = sign
        for each, sign in parts:
            if sign > 0 and each.upper_limit is not None:
                limits = limits if limits.size else np.full(values.shape, np.nan)
                bound = each.upper_limit + sum(s * other.value for other, s in parts if other is not each)
                limits[k] = np.fmin(limits[k], bound)
    uses = Counter(key for signs in sums for key in signs if given[key] is not iron)
    common = tuple(
        (given[key].error, np.array([signs.get(key, 0) for signs in sums], float)) for key in uses if uses[key] > 1
    )
    iron_error = iron.error if iron else np.zeros(n_stars)
    values, own, limits = (np.ascontiguousarray(each.T) for each in (values, np.sqrt(own), limits))
    return Abundances(labels, values, own, iron_error, share, limits, common)
