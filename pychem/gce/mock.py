"""Mock surveys: stars drawn from the histories of one or more galaxies, and their measurement errors."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from pychem.core.checks import Seed, count, number
from pychem.core.errors import InputError
from pychem.core.memory import require_memory
from pychem.gce.track import Track

if TYPE_CHECKING:
    from pychem.catalog import Catalog

Sampling = Literal["time", "survivors", "sfr"]
#: Stars are drawn from this share of the way through the first step with metals, since supernovae must come first.
EARLIEST = 0.1


def mock_stars(
    tracks: Track | Mapping[Any, Track],
    n_stars: int,
    *,
    shares: Mapping[Any, float] | None = None,
    errors: float | Mapping[str, float] = 0.0,
    iron_error: float | None = None,
    age_error: float = 0.0,
    sampling: Sampling = "time",
    quench: float | Mapping[Any, float] | None = None,
    rng: Seed = None,
) -> "Catalog":
    """Draw a catalogue of stars, born at any time, from one or more histories.

    Parameters
    ----------
    tracks : Track, or a mapping of them such as Tracks
        The galaxies.
    n_stars : int
        The number of stars in all.
    shares : mapping, optional
        Each galaxy's weight, by name. They are equal by default.
    errors : float or mapping of str to float
        The Gaussian error of each [X/H] in dex, for all elements or by element; "default" covers those not named.
    iron_error : float, optional
        The error of [Fe/H] in dex. With it, ``errors`` are those of [X/Fe], and the catalogue holds [Fe/H] and
        [X/Fe] as most surveys do, so that all of a star's [X/H] share its iron error.
    age_error : float
        The error of log10 age, in dex.
    sampling : {"time", "survivors", "sfr"}
        Whether births are drawn evenly in time, as the stars alive today were born, or as the mass was formed.
    quench : float or mapping, optional
        The time in Gyr after which no stars are drawn, for all galaxies or by name.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    catalog.Catalog
        The abundances with their errors, the ages, and each star's ``origin``.

    Examples
    --------
    >>> from pychem import gce
    >>> stars = gce.mock_stars(gce.evolve(gce.DWARF_FID, elements=["Mg", "Fe"]), 50, errors=0.05, rng=1)
    >>> stars["[Mg/Fe]"].shape
    (50,)
    """
    import pandas as pd

    from pychem import catalog

    named = {"model": tracks} if isinstance(tracks, Track) else tracks
    if not isinstance(named, Mapping) or not named or not all(isinstance(each, Track) for each in named.values()):
        raise InputError("Mock stars are drawn from what gce.evolve returns: a track, or tracks by name.")
    generator, n_stars = np.random.default_rng(rng), count("n_stars", n_stars)
    ends = quench if isinstance(quench, Mapping) else dict.fromkeys(named, quench)
    for name in {*(shares or ()), *ends} - set(named):
        raise InputError(f"There is no galaxy {name!r}. There are: {', '.join(map(str, named))}.")
    weights = np.array([number("A share", shares.get(name, 0) if shares else 1) for name in named])
    if not weights.sum():
        raise InputError("A mock survey needs a galaxy with a share above zero.")
    elements = next(iter(named.values())).elements
    if any(track.elements != elements for track in named.values()):
        raise InputError("The galaxies must all track the same elements.")
    noise, age_error = Errors.of(errors, elements, iron_error), number("age_error", age_error)
    require_memory(60 * n_stars * (len(elements) + 4), f"Drawing {n_stars:,} stars", "Draw fewer.")

    counts, true, ages = apportion(n_stars, weights), [], []
    for (name, track), each in zip(named.items(), counts, strict=True):
        born, abundances = draw_births(track, (each,), sampling, ends.get(name), generator)
        true.append(abundances)
        ages.append(track.start_age - born)
    table: dict[str, Any] = {
        "id": [f"mock{row + 1}" for row in range(n_stars)],
        "origin": np.repeat(list(map(str, named)), counts),
    }
    table |= {"age": np.concatenate(ages)} | noise.columns(np.vstack(true) + noise.draw((n_stars,), generator))
    if age_error:
        table["age"] = table["age"] * 10 ** generator.normal(0, age_error, n_stars)
        table["e_age"] = table["age"] * age_error * np.log(10)
    stars = catalog.read(pd.DataFrame(table))
    return replace(stars, source="A simulated sample", notes=("These stars are simulated, not observed.",))


def draw_births(
    track: Track, shape: tuple[int, ...], sampling: Sampling, quench: float | None, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Times of birth in Gyr, and [X/H] then on a last axis. Steps before the gas has every element give no stars."""
    if sampling not in ("time", "survivors", "sfr"):
        raise InputError(f'sampling must be "time", "survivors" or "sfr", not {sampling!r}.')
    usable = np.isfinite(track.abundances).all(axis=1)
    start, step = np.append(0, track.time[:-1]), track.time[0]
    length = np.minimum(track.time, track.end_time) - start
    per_time = 1.0 if sampling == "time" else getattr(track, sampling) / length.clip(1e-12)
    start[usable.argmax()] += EARLIEST * step
    end = min(track.end_time, np.inf if quench is None else number("quench", quench, "Gyr"))
    length = (np.minimum(track.time, end) - start).clip(0)
    if not (weight := usable * per_time * length).any():
        raise InputError("No stars form while the gas has every element. Quench later, or track fewer elements.")
    row = rng.choice(len(weight), shape, p=weight / weight.sum())
    born = start[row] + length[row] * rng.random(shape)

    # [X/H] is close to linear in log time. Before the first row it keeps that row's pattern, and falls alike.
    known, values = np.log10(track.time[usable]), track.abundances[usable]
    rise = np.median(values[1] - values[0]) / (known[1] - known[0]) if len(known) > 1 else 0.0
    log_time = np.log10(born)
    between = np.stack([np.interp(log_time, known, column) for column in values.T], axis=-1)
    return born, between + max(rise, 0) * np.minimum(log_time - known[0], 0)[..., np.newaxis]


@dataclass(frozen=True, eq=False)
class Errors:
    """Gaussian errors of [X/H] in dex: each element's own, and iron's, which all share if they were measured over it.

    That is the description in ``catalog.Abundances``, which the likelihood uses.
    """

    elements: tuple[str, ...]
    own: np.ndarray
    iron: float | None = None

    @classmethod
    def of(cls, errors: float | Mapping[str, float], elements: tuple[str, ...], iron: float | None = None) -> "Errors":
        given = errors if isinstance(errors, Mapping) else {"default": errors}
        named = {str(name).capitalize(): each for name, each in given.items()}
        if iron is not None:
            if "Fe" not in elements or "Fe" in named:
                raise InputError("With iron_error, Fe must be tracked, and errors must not name it.")
            named["Fe"], iron = 0, number("iron_error", iron)
        if unknown := named.keys() - {"Default", *elements}:
            raise InputError(f"There is an error for {', '.join(sorted(unknown))}, which is not tracked.")
        if "Default" not in named and (missing := [element for element in elements if element not in named]):
            raise InputError(f'There is no error for {", ".join(missing)}. Give one, or a "default".')
        own = [number("An error", named.get(element, named.get("Default"))) for element in elements]
        return cls(elements, np.array(own), iron)

    def draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
        """What to add to the true [X/H], which has this shape and then an axis of elements."""
        noise = self.own * rng.standard_normal((*shape, len(self.own)))
        return noise + self.iron * rng.standard_normal((*shape, 1)) if self.iron else noise

    def columns(self, observed: np.ndarray) -> dict[str, np.ndarray]:
        """A survey's columns, from [X/H] by (star, element)."""
        values, errors = {}, {}
        for k, element in enumerate(self.elements):
            over_iron = self.iron is not None and element != "Fe"
            label = f"[{element}/{'Fe' if over_iron else 'H'}]"
            values[label] = observed[:, k] - (observed[:, self.elements.index("Fe")] if over_iron else 0)
            errors[f"e_{label}"] = np.full(len(observed), self.own[k] if over_iron or not self.iron else self.iron)
        return values | errors if self.own.any() or self.iron else values


def apportion(total: int, weights: np.ndarray) -> np.ndarray:
    """Whole numbers in these proportions that add up to ``total``."""
    return np.diff(np.round(total * np.cumsum(weights) / np.sum(weights)), prepend=0).astype(int)
