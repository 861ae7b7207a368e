"""How far each scheme is from the converged track. python -m benchmarks.trials.convergence"""

import itertools

import numpy as np

from pychem import InputError, gce
from pychem.gce.schedule import schedule_of
from pychem.gce.steps import Steps
from pychem.gce.zone import Zone, tables_of

ELEMENTS = (*gce.PAPER_ELEMENTS, "Ba", "Eu")
TIME = 0.03 * np.arange(1, 401)
EFFICIENCIES = [(1e-10, 5), (1.5e-9, 2.5), (2.4e-9, 5), (2e-8, 0), (1e-9, 100), (2e-8, 100)]


def converged(model, splits=5):
    """Steps of 0.94 Myr, and down to 15 kyr at first."""
    steps = Steps(0.03 / 2**splits, 400 << splits, 6, 32 << splits)
    tables = tables_of(model, ELEMENTS, steps)
    run = Zone(tables).run(model, np.inf, schedule_of(model, 1, steps, len(steps.widths), TIME), np.zeros(1, np.int64))
    with np.errstate(divide="ignore"):
        return np.log10(run.ratios[0, steps.edges.searchsorted(TIME - 1e-9) - 1])


def errors(model, truth, scheme, n_elements=None):
    """The worst from 0.3 and from 1 Gyr on, but for elements that the stars destroy altogether."""
    try:
        found = gce.evolve(model, elements=ELEMENTS[:n_elements], scheme=scheme).abundances
    except InputError:
        return np.nan, np.nan
    truth = truth[:, :n_elements]
    kept = np.isfinite(truth).all(axis=0)
    error = np.abs(found[:, kept] - truth[:, kept])
    return error[TIME > 0.29].max(), error[TIME > 0.99].max()


def schemes():
    print(
        "| `nu` | `eta` | Converged, from 0.3 Gyr | From 1 Gyr | flexCE's, from 0.3 Gyr | From 1 Gyr |\n"
        + "|---" * 6
        + "|"
    )
    gone = set()
    for nu, eta in EFFICIENCIES:
        found = []
        for gas_mass, inflow_time in itertools.product((0, 2e10), (0.05, 0.3, 6)):
            model = gce.MW_FID.replace(nu=nu, eta=eta, gas_mass=gas_mass, inflow_time=inflow_time)
            truth = converged(model, 5 if nu * (1 + eta) > 1.5e-8 else 3)
            for k in np.flatnonzero(np.isinf(truth).any(axis=0)):
                gone.add(f"{ELEMENTS[k]} (nu {nu:g}, eta {eta:g}, inflow_time {inflow_time:g})")
            found.append([*errors(model, truth, "converged"), *errors(model, truth, "flexce")])
        cells = ("refused" if np.isnan(worst) else f"{worst:.4f}" for worst in np.max(found, axis=0))
        print(f"| {nu:g} | {eta:g} | {' | '.join(cells)} |", flush=True)
    print("\nLeft out, since the gas loses all of it:", ", ".join(sorted(gone)))


def random_models(count=150):
    """Each with and without the neutron-capture elements, which change how the steps are chosen."""
    rng, found = np.random.default_rng(12), []
    for _ in range(count):
        nu, eta, inflow_time = np.exp(rng.uniform(*np.log([(2e-10, 0.3, 0.05), (2e-8, 100, 6)])))
        model = gce.MW_FID.replace(nu=nu, eta=eta, inflow_time=inflow_time, gas_mass=rng.choice([0, 2e10, 2e11]))
        truth = converged(model, 5 if nu * (1 + eta) > 6e-8 else 3)
        found.append(np.max([errors(model, truth, "converged", each) for each in (17, 19)], axis=0))
        if (found[-1] > [0.02, 0.005]).any():
            with np.errstate(invalid="ignore"):
                error = np.abs(gce.evolve(model, elements=ELEMENTS).abundances - truth)[TIME > 0.99]
            worst = {
                ELEMENTS[k]: f"{error[:, k].max():.4f} at {TIME[33 + error[:, k].argmax()]:.1f} Gyr"
                for k in np.flatnonzero(np.isfinite(truth).all(axis=0) & (error.max(axis=0) > 0.005))
            }
            print(f"nu {nu:.2g}, eta {eta:.3g}, inflow_time {inflow_time:.2g}, gas {model.gas_mass:g}:", worst)
    missed = (np.array(found) > [0.02, 0.005]).any(axis=1).sum()
    print(f"\n{count} random models: worst {np.max(found, axis=0).round(4)}; {missed} miss 0.02 or 0.005 dex.")


def batches():
    ranges = {"nu": (2e-11, 5e-9), "eta": (0.3, 50), "inflow_time": (0.2, 20), "end_time": (1, 13.2)}
    values = np.exp(np.random.default_rng(0).uniform(*np.log(list(ranges.values())).T, (300, len(ranges))))
    model, elements = gce.Model(gas_mass=0), ("O", "Mg", "Fe")
    truth = gce.Batch(model, ranges, elements, resolution=256)(values)
    print("\n| `resolution` | Over a model's stars: median | Worst | At any time from 0.3 Gyr: median | Worst |")
    print("|---" * 5 + "|")
    for resolution in (8, 16, 32):
        error = np.abs(gce.Batch(model, ranges, elements, resolution=resolution)(values).abundances - truth.abundances)
        error = error.max(axis=2) * (truth.time > 0.03)
        mean, worst = (error * truth.weights).sum(axis=1), (error * (truth.time > 0.3)).max(axis=1)
        print(
            f"| {resolution} | {np.median(mean):.4f} | {mean.max():.4f} | {np.median(worst):.4f} | {worst.max():.4f} |"
        )


if __name__ == "__main__":
    schemes()
    random_models()
    batches()
