"""The accuracy and the calibration of the merger verdict, with the whole library.

python -m benchmarks.trials.mergers [errors] [kings] [segregated] [clusters]

It takes a few minutes once the library is stored. `errors` also redraws docs/merger_reliability.png.
"""

import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

from benchmarks.measure import shared
from pychem import mergers, nbody
from pychem.mergers import imitation, probability
from pychem.mergers.evidence import Gauge
from pychem.mergers.sample import prepare
from pychem.mergers.verdict import LIKELY, UNLIKELY
from pychem.report.mergers import verdict_figures

CLUSTERS = "NGC_5904_M_5.txt.gz", "NGC_7089_M_2.txt", "NGC_6715_M_54.txt", "NGC_288.txt"
FAULTS = {
    "none": {},
    "10% flat": {"flat": 0.1},
    "10% flat, fastest spin": {"flat": 0.1, "fastest": True},
    "20% patchy": {"patchy": 0.2},
    "errors 1.3 times the stated": {"understated": 1.3},
    "5% field stars": {"field": 0.05},
}
library = cache(lambda age: mergers.library(age=age))


def king(w0, n, rng, flat=0.0, patchy=0.0, understated=1.0, field=0.0, fastest=False):
    """A King model that rotates by any amount about any axis, with errors of half its dispersion."""
    rotation = 1 if fastest else rng.random()
    stars = nbody.Cluster(w0, 3 * n if patchy else n, rotation=rotation, axis=rng.normal(size=3)).sample(rng)
    x, v, error = stars.positions[:, :2] * [1, 1 - flat], stars.velocities[:, :2], stars.velocities.std() / 2
    half = np.median(np.hypot(*x.T))
    if patchy:
        noise = gaussian_filter(rng.normal(size=(128, 128)), 4, mode="wrap")
        chance = (1 + patchy * noise / noise.std()).clip(1e-9)[tuple(np.floor(8 * x.T / half).astype(int) % 128)]
        kept = rng.choice(len(x), n, replace=False, p=chance / chance.sum())
        x, v = x[kept], v[kept]
    others = int(field * n)
    x[:others], v[:others] = rng.uniform(-5 * half, 5 * half, (others, 2)), rng.normal(0, 10 * error, (others, 2))
    return mergers.Members("King", x, motions=v + rng.normal(0, understated * error, (n, 2)), errors=error)


def shares(chances):
    return f"{np.mean(chances > LIKELY):.0%} / {np.mean(chances > 0.5):.0%}"


def errors():
    """On unseen runs, observed as a King model of 5,000 stars is."""
    for age, features in [(2, "motions"), (1, "motions"), (0.5, "motions"), (2, "ellipticity"), (0.5, "ellipticity")]:
        verdict = mergers.classify(king(5, 5000, np.random.default_rng(0)), library(age), features=features, rng=0)
        chances, mocks = verdict.mock_probabilities, verdict.mocks
        decided, weights = (chances > LIKELY) | (chances < UNLIKELY), 1 + mocks.is_merger
        wrong = weights @ (decided & ((chances > 0.5) != mocks.is_merger)) / max(weights @ decided, 1)
        print(
            f"age {age}, {features}, field {verdict.sample.field:.1f}:",
            *(f"{name} {rate:.3f}," for name, rate in verdict.error_rates.items()),
            f"decided {np.average(decided, weights=weights):.2f}, of which wrong {wrong:.3f}",
        )
        if (age, features) == (2, "motions"):
            verdict_figures.calibration(replace(verdict, probability=None)).savefig(
                Path(__file__).parents[2] / "docs/merger_reliability.png"
            )
            by_tide(mocks)


def by_tide(mocks):
    radius = {run.name: run.forces[0].jacobi_radius for run in mergers.library_runs()}
    radii, x = np.array([radius[run] for run in mocks.run]), np.zeros((1, len(mocks.features)))
    odds = probability.learn(mocks, x, "python").unseen["king"]
    for low, high in [(4, 6), (6, 20)]:
        within = (radii >= low) & (radii <= high)
        missed, false = np.mean(odds[within & mocks.is_merger] <= 0), np.mean(odds[within & (mocks.kind == "king")] > 0)
        print(
            f"  Jacobi radius {low} to {high}: {missed:.3f} of mergers missed, {false:.3f} of King models taken for one"
        )


def kings(repeats=40):
    """False mergers among King models that the library has not made. One training serves each row's models."""
    print("The share with a probability above 0.8 / above 0.5, for:", *FAULTS, sep=" | ")
    for w0, n in [(3, 5000), (5, 5000), (9, 5000), (5, 15_000)]:
        rng = np.random.default_rng([w0, n])
        models = [king(w0, n, rng, **fault) for fault in FAULTS.values() for _ in range(repeats)]
        for use_motions in (True, False):
            samples = [prepare(each, use_motions) for each in models]
            measured = np.array([Gauge(each).features(each.places, each.motions) for each in samples])
            odds = probability.learn(imitation.imitate(samples[0], library(2), rng), measured, "python")
            chances = probability.combined(odds.queries).reshape(len(FAULTS), repeats)
            print(
                f"W0 {w0}, {n:,} stars, {'motions' if use_motions else 'positions'}", *map(shares, chances), sep=" | "
            )


def segregated(count=24):
    """New runs with a mass spectrum, which the library lacks, seen by their heavier half."""
    runs = [
        replace(run, name=f"{run.name} with masses", clusters=[replace(each, mass_range=8) for each in run.clusters])
        for run in mergers.library_runs(400 + 2 * count)[400:]
    ]

    def heavier(simulation):
        def read(numbers):
            for stars in simulation.particles(numbers):
                kept = stars.masses > np.median(stars.masses)
                yield nbody.Particles(*(each[kept] for each in vars(stars).values()))

        return replace(simulation, read=read)

    rng = np.random.default_rng(0)
    sample = prepare(king(5, 5000, rng))
    new = imitation.imitate(sample, mergers.library([heavier(each) for each in nbody.simulate(runs)]), rng)
    odds = probability.learn(
        imitation.imitate(sample, library(2), rng), np.column_stack([*new.features.values()]), "python"
    )
    for kind in ("merger", "king", "collapse"):
        print(f"With a mass spectrum, {kind}: {shares(probability.combined(odds.queries)[new.kind == kind])}")


def clusters(seeds=5):
    for name in CLUSTERS:
        members = mergers.read_members(shared("data/clusters") / name)
        verdicts = [mergers.classify(members, library(2), rng=seed) for seed in range(seeds)]
        print(verdicts[0], *verdicts[0].sample.notes, verdicts[0].to_pandas().iloc[0].dropna().to_dict(), sep="\n  ")
        print("  By seed:", *(f"{each.probability:.2f}" for each in verdicts if not each.withheld))
    # Probabilities near a half move most, and flat King models span those.
    rng = np.random.default_rng(0)
    samples = [prepare(king(5, 5000, rng, flat=0.1)) for _ in range(100)]
    measured = np.array([Gauge(each).features(each.places, each.motions) for each in samples])
    found = [
        probability.combined(probability.learn(mocks, measured, "python").queries)
        for mocks in (imitation.imitate(samples[0], library(2), np.random.default_rng(seed)) for seed in range(seeds))
    ]
    print("Range over the seeds for 100 flat King models, median and largest:", np.quantile(np.ptp(found, 0), [0.5, 1]))


if __name__ == "__main__":
    for trial in (errors, kings, segregated, clusters):
        if trial.__name__ in sys.argv or len(sys.argv) == 1:
            trial()
