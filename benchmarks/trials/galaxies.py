"""Real galaxies, fitted with two seeds. It prints the tables of docs/fitting.md.

python -m benchmarks.trials.galaxies [NAME ...]
"""

import sys

from benchmarks.measure import shared
from pychem import catalog, inference
from pychem.report.fit.wording import interval

SHOWN = ["nu", "eta", "inflow_time", "end_time", "scale_ia", "scatter_Fe"]


def read(name):
    return catalog.read(shared(f"data/abundances/{name}"))


def gse():
    """As Johnson et al. (2023) cut it."""
    stars = read("h3_gse.dat")
    return stars.where(~(stars["log_age"] < 0.8), "being too young")


SAMPLES = {
    "Sculptor": lambda: read("kirby11.txt").query("dSph == 'Scl'"),
    "Sculptor, Hill": lambda: read("hill19_sculptor.fits"),
    "Fornax": lambda: read("kirby11.txt").query("dSph == 'For'"),
    "Fornax, Letarte": lambda: read("letarte10_fornax.fits"),
    "GSE": gse,
    "High-alpha disc": lambda: read("h3_high_alpha.dat"),
}


def line(name, first, second):
    """The last figure is the most that the seeds' medians differ, in any parameter, as a share of its error."""
    one, two = (fit.parameters.set_index("parameter") for fit in (first, second))
    cells = [interval(*one.loc[each, ["median", "low", "high"]]) for each in SHOWN]
    apart = (2 * (one["median"] - two["median"]).abs() / (one["high"] - one["low"])).max()
    notes = [*(f"{key} {note}" for key, note in one["note"][SHOWN[:4]].items() if note), *first.check.failures]
    notes += ["not converged"] * (not (first.converged and second.converged))
    return f"| {name} | {len(first.stars):,} | {' | '.join(cells)} | {'; '.join(notes)} | {apart:.2f} |"


if __name__ == "__main__":
    for name in sys.argv[1:] or SAMPLES:
        print(line(name, *(inference.fit(SAMPLES[name](), rng=seed) for seed in (1, 2))), flush=True)
