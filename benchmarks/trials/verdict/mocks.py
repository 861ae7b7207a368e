"""Mock samples of one history, of a continuum of histories, and of two or three."""

import numpy as np

from pychem import catalog, gce

ELEMENT_SETS = (
    ("Fe", "Mg"),
    ("Fe", "Mg", "Si", "Ca", "Ti"),
    ("Fe", "O", "Na", "Mg", "Al", "Si", "Ca", "Cr", "Mn", "Ni"),
    gce.PAPER_ELEMENTS,
)
SIZES = (30, 100, 100, 300, 300, 1000, 5000)
FLAWS = ("other yields", "heavy tails", "errors understated by half", "a trend with Teff", "cuts in [Fe/H]")


def pick(options, rng):
    return options[rng.integers(len(options))]


def log_uniform(low, high, rng):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def random_model(rng):
    """From a slow dwarf with a strong wind to a disc, with or without gas at the start."""
    return gce.MW_FID.replace(
        nu=log_uniform(5e-11, 3e-9, rng),
        eta=log_uniform(0.5, 30, rng),
        inflow_time=log_uniform(0.7, 10, rng),
        gas_mass=log_uniform(1e8, 1e11, rng),
    )


def other_yields(model, rng):
    """Another published set, and any of three laws of Type Ia delays."""
    yields = pick([name for name in gce.YIELD_SETS if name != "andrews17"], rng)
    return model.replace(yields=yields, delays=pick(("power_law", "exponential", "single_degenerate"), rng))


def true_abundances(model, elements, count, rng, end_time=12.0, sampling="survivors"):
    track = gce.evolve(model, elements=elements, end_time=end_time)
    stars = gce.mock_stars({"mock": track}, count, sampling=sampling, rng=rng)
    return np.column_stack([stars[f"[{element}/H]"] for element in elements])


def observed(true, elements, error, rng, flaws=(), over="H", **columns):
    """The catalogue that a survey with these flaws would publish, with independent errors in its ratios."""
    count, iron = len(true), elements.index("Fe")
    labels = [f"[{element}/{'H' if element == 'Fe' else over}]" for element in elements]
    values = true - (over == "Fe") * np.outer(true[:, iron], np.arange(len(elements)) != iron)
    errors = error * np.ones(true.shape)
    if over == "Fe":  # As in a real table, some stars and some elements are measured better than others.
        errors *= rng.lognormal(0, 0.3, (count, 1)) * rng.lognormal(0, 0.3, len(elements))
    noise = rng.standard_t(3, true.shape) if "heavy tails" in flaws else rng.standard_normal(true.shape)
    values = values + errors * noise
    if "a trend with Teff" in flaws:
        columns["Teff"] = rng.uniform(4500, 6500, count)
        values += np.outer((columns["Teff"] - 5500) / 1000, rng.normal(0, 0.08, len(elements)))
    if "errors understated by half" in flaws:
        errors /= 2
    table = dict(zip(labels, values.T, strict=True)) | {f"e_{a}": b for a, b in zip(labels, errors.T, strict=True)}
    stars = catalog.read(table | columns)
    if "cuts in [Fe/H]" in flaws:
        low, high = np.quantile(values[:, iron], pick(((0.3, 1), (0, 0.7), (0.15, 0.85)), rng))
        stars = stars[(values[:, iron] >= low) & (values[:, iron] <= high)]
    return stars


def one_history(rng, flaws=()):
    elements, count, model = pick(ELEMENT_SETS, rng), pick(SIZES, rng), random_model(rng)
    model = other_yields(model, rng) if "other yields" in flaws else model
    elements = tuple(element for element in elements if element in model.yields.makes)
    count = round(count / 0.7) if "cuts in [Fe/H]" in flaws else count
    true = true_abundances(model, elements, count, rng, rng.uniform(4, 12), pick(("survivors", "time"), rng))
    return observed(true, elements, log_uniform(0.02, 0.15, rng), rng, flaws, pick(("H", "Fe"), rng))


def disc(rng):
    """Rings whose outflow rises and whose efficiency falls outward, with stars from a bell curve of radii."""
    elements, count, model = pick(ELEMENT_SETS, rng), pick(SIZES[3:], rng), random_model(rng)
    radii, spread = np.linspace(-2.5, 2.5, 21), rng.uniform(0.2, 0.6, 2)
    weights = np.exp(-(radii**2) / 2)
    rings = [
        true_abundances(
            model.replace(eta=model.eta * np.exp(spread[0] * radius), nu=model.nu * np.exp(-spread[1] * radius)),
            elements,
            stars,
            rng,
        )
        for radius, stars in zip(radii, rng.multinomial(count, weights / weights.sum()), strict=True)
        if stars
    ]
    return observed(np.vstack(rings), elements, log_uniform(0.02, 0.06, rng), rng, over=pick(("H", "Fe"), rng))


def mixture(models, counts, error, rng, elements=gce.PAPER_ELEMENTS, sampling="time"):
    """By default as the histories paper draws them: evenly in time, with one error on each of its 17 [X/H]."""
    true = [
        true_abundances(model, elements, count, rng, sampling=sampling)
        for model, count in zip(models, counts, strict=True)
    ]
    return observed(np.vstack(true), elements, error, rng, origin=np.repeat(np.arange(len(counts)), counts))


def random_mixture(count, rng):
    """Several random histories, each with a tenth of the stars or more."""
    shares = 0.1 + (1 - 0.1 * count) * rng.dirichlet(np.ones(count))
    models, counts = [random_model(rng) for _ in shares], (pick(SIZES[3:6], rng) * shares).round().astype(int)
    return mixture(models, counts, log_uniform(0.02, 0.1, rng), rng, pick(ELEMENT_SETS, rng), "survivors")
