"""Each set of yields beside real stars, and the histories paper's ranking under each.

python -m benchmarks.trials.yields [stars] [ranking]
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.measure import shared
from pychem import catalog, gce
from pychem.studies import histories

#: A miss of more than this many dex at either metallicity makes an element untrustworthy without a free scale.
TRUSTED = 0.2
SAMPLES = {
    -0.1: [
        "abundances/DelgadoMena20172019.fits",
        "abundances/Bensby_et_al_2014_stellab.txt",
        "apogee/rc_dr14_27238.fits",
    ],
    -0.8: ["abundances/DelgadoMena20172019.fits", "abundances/Bensby_et_al_2014_stellab.txt"],
}
ELEMENTS = "C N O Na Mg Al Si S K Ca Ti V Cr Mn Co Ni Cu Zn Sr Y Zr Ba Ce Nd Eu"


def observed(iron):
    """The median [X/Fe] within 0.15 dex, from the first sample that has ten such stars."""
    medians = {}
    for name in SAMPLES[iron]:
        stars = catalog.read(shared("data") / name)
        near = stars[np.abs(stars["[Fe/H]"] - iron) < 0.15]
        for element in ELEMENTS.split():
            if (label := f"[{element}/Fe]") in near and np.isfinite(near[label]).sum() >= 10:
                medians.setdefault(element, np.nanmedian(near[label]))
    return pd.Series(medians).reindex(ELEMENTS.split())


def predicted(yields, iron):
    """When the fiducial Milky Way first reaches that [Fe/H], or else at its end."""
    track = gce.evolve(gce.MW_FID, yields=yields, elements="all")
    reached = np.maximum.accumulate(track.ratio("Fe"))
    return pd.Series({name: np.interp(iron, reached, track.ratio(name, "Fe")) for name in track.elements})


def stars():
    seen = {iron: observed(iron) for iron in SAMPLES}
    misses = {name: [(predicted(name, iron) - seen[iron]).round(2) + 0 for iron in seen] for name in gce.YIELD_SETS}
    print(f"| Element | Stars | {' | '.join(f'`{name}`' for name in misses)} |\n" + "|---" * (len(misses) + 2) + "|")
    for element in ELEMENTS.split():
        cells = []
        for pair in (seen.values(), *misses.values()):
            values = [each[element] for each in pair]
            text = ", ".join(f"{value:+.2f}" for value in values if np.isfinite(value))
            cells.append(f"**{text}**" if cells and text and np.nanmax(np.abs(values)) <= TRUSTED else text)
        print(f"| {element} | {' | '.join(cells)} |")


def ranking():
    cases = list(histories.PAPER["ranking"])
    print("| Yields | Elements | " + " | ".join(f"{name}, P > {threshold}" for name, threshold in cases) + " |")
    print("|---" * (len(cases) + 2) + "|")
    for yields in gce.YIELD_SETS:
        study = histories.run(errors=[0.15], yields=yields, rng=0)
        cells = []
        for case in cases:
            first = study.importance[case].ranking[:3]
            count = study.separated().loc[(case[0], 0.15), case[1]]
            cells.append(f"{count}: " + ", ".join(f"{name} {value:.2f}" for name, value in first.items()))
        print(f"| `{yields}` | {len(study.elements)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("stars", "ranking"):
        {"stars": stars, "ranking": ranking}[part]()
