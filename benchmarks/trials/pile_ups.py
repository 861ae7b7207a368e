"""How often a placeholder is seen where there is none, and found where there is one."""

import itertools

import numpy as np

from pychem.catalog.meaning.pile_ups import pile_ups

SHAPES = {
    "Gaussian": lambda rng, n: rng.normal(size=n),
    "heavy tails": lambda rng, n: rng.standard_t(2, n),
    "two sequences": lambda rng, n: rng.normal(size=n) + 5 * (rng.random(n) < 0.2),
    "a rare enhanced class": lambda rng, n: rng.normal(size=n) + rng.normal(12, 3, n) * (rng.random(n) < 0.05),
}


def columns(rng, decimals, repeats=5):
    sizes, spreads = (30, 100, 300, 1000, 10_000), (0.02, 0.05, 0.15, 0.4)
    for draw, n, spread, _ in itertools.product(SHAPES.values(), sizes, spreads, range(repeats)):
        values = (rng.choice([0, 0.1, 0.3]) + spread * draw(rng, n)).clip(-8.9, 8.9)
        # A compilation has some stars to one decimal and the others to two.
        digits = rng.choice([1, 2], n, p=[0.3, 0.7]) if decimals == "1 or 2" else np.full(n, decimals)
        yield np.round(values * 10.0**digits)[np.abs(values) < 8.9] / 10.0 ** digits[np.abs(values) < 8.9]


def main():
    rng = np.random.default_rng(0)
    print("| Decimals | Columns | False alarms | 3.00 found | 0.00 found |\n|---|---|---|---|---|")
    for decimals in (1, "1 or 2", 2, 6):
        clean = list(columns(rng, decimals))
        alarms = sum(bool(pile_ups(each)) for each in clean)
        # The placeholder stands for a fifth of the stars.
        found = [
            np.mean([mark in pile_ups(np.r_[each, [mark] * (len(each) // 4)]) for each in clean]) for mark in (3, 0)
        ]
        print(f"| {decimals} | {len(clean)} | {alarms} | {found[0]:.0%} | {found[1]:.0%} |")


if __name__ == "__main__":
    main()
