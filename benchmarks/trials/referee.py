"""How often the check against Teff speaks, by `python -m benchmarks.trials.referee`: the table of docs/referee.md."""

import numpy as np
import pandas as pd

from pychem import catalog, stats
from pychem.studies import referee

ELEMENTS = ("mg", "si", "ca", "ti", "mn", "ni")
#: By name: the keywords of ``mock``.
CASES = {
    "One population; Teff is unrelated": {},
    "Two populations; Teff is unrelated": {"alpha": 0.25},
    "Two populations, 0.5 σ apart in Teff": {"alpha": 0.25, "apart": 0.5},
    "Two populations, 1 σ apart in Teff": {"alpha": 0.25, "apart": 1},
    "One population of giants, whose Teff follows [Fe/H]": {"giants": 1.5},
    "One population with a false trend of 0.05 dex a σ of Teff": {"trend": 0.05},
    "Two populations with a false trend of 0.15 dex a σ of Teff": {"alpha": 0.15, "trend": 0.15},
}


def mock(n, rng, *, alpha=0.0, apart=0.0, trend=0.0, giants=0.0):
    """Half of the stars have ``alpha`` dex more α, and are ``apart`` σ hotter. The scatter is 0.04 dex."""
    second, iron = np.arange(n) % 2, rng.normal(size=n)
    teff = rng.normal(size=n) + apart * second - giants * iron
    ratios = rng.normal(0, 0.04, (n, 6)) + np.outer(second, [alpha] * 4 + [0] * 2) - 0.05 * iron[:, None]
    ratios += trend * np.outer(teff, [1, -1, 1, -1, 1, -1])
    table = pd.DataFrame(ratios, columns=[f"{each}_fe" for each in ELEMENTS])
    others = {"logg": rng.normal(2.5, 0.3, n), "snr": rng.lognormal(5, 0.5, n), "origin": second}
    return catalog.read(table.assign(fe_h=0.2 * iron - 0.3, teff=4800 + 150 * teff, **others))


def ward(stars, k):
    values = stars.abundances().values
    return stats.hclust(values / values.std(axis=0), backend="python").cutree(k)


def warns(stars, groups, rng):
    return any(each.explains for each in referee.review(groups, stars, rng=rng).systematics)


def main():
    rng, sizes = np.random.default_rng(0), (30, 100, 1000)
    print("| Mock | " + " | ".join(f"{n:,} stars" for n in sizes) + " |\n" + "|---" * 4 + "|")
    for name, keywords in CASES.items():
        cells = []
        for n in sizes:
            mocks = [mock(n, rng, **keywords) for _ in range(100 if n < 1000 else 50)]
            rates = [np.mean([warns(each, ward(each, k), rng) for each in mocks]) for k in (2, 6)]
            cells.append(" and ".join(f"{rate:.0%}" for rate in rates))
        print(f"| {name} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
