"""Rebuild the net yield tables from the published figures that the VICE 1.3.0 wheel holds.

    python -m benchmarks.trials.yield_tables PATH/site-packages/vice/yields

pychem/gce/yields/data/README.md gives the reasons for each step.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from pychem import gce
from pychem.gce.elements import ATOMIC_WEIGHT

DATA = Path(gce.__file__).with_name("yields") / "data"
IA_MODELS = "N1 N3 N5 N10 N20 N40 N100H N100 N100L N150 N200 N300C N1600 N1600C N100_Z0P5 N100_Z0P1 N100_Z0P01"
NOMOTO_Z = {"-inf": 0, "-1p15": 0.001, "-0p54": 0.004, "-0p24": 0.008, "0p15": 0.02, "0p55": 0.05}
#: Explosions make these as radioactive nuclei, which this copy of Limongi & Chieffi's tables leaves out.
UNDECAYED = ["Ti", "V", "Cr", "Mn", "Co"]
#: The first has the protons added in, and the second lacks the zirconium that decays to it.
UNUSABLE = {"karakas16": "P", "cristallo11": "Nb"}
#: Nomoto et al. (2013) at Z = 0.02, by mass: the remnant, and the hydrogen in the explosion's ejecta.
NOMOTO = pd.DataFrame(
    {
        "remnant": [1.6, 1.5, 1.58, 1.55, 1.804, 2.1, 2.21],
        "H": [6.1549, 6.7872, 7.5261, 7.9342, 5.3161, 8.75, 3.5514],
    },
    index=[13.0, 15, 18, 20, 25, 30, 40],
)


def files(folder):
    return {name: path for name in ATOMIC_WEIGHT if (path := folder / f"{name.lower()}.dat").exists()}


def gross(folder):
    """By mass and element, summed over the isotopes."""
    tables = {name: np.loadtxt(path, ndmin=2) for name, path in files(folder).items()}
    return pd.DataFrame({name: rows[:, 1:].sum(axis=1) for name, rows in tables.items()}, index=tables["O"][:, 0])


def birth(folder):
    table = pd.read_csv(folder / "birth_composition.dat", sep=r"\s+", header=None, index_col=0)[1]
    return table.rename(str.capitalize)


def finished(net, z, remnant):
    """Hydrogen is what the other elements were made from."""
    head = pd.DataFrame({"Z": z, "mass": net.index, "remnant": remnant, "H": -net.sum(axis=1)}, index=net.index)
    return pd.concat([head, net], axis=1)


def remnants(channel, z, masses):
    table = getattr(gce.Yields(), channel).to_pandas()
    nearest = table[table["Z"] == min(table["Z"], key=lambda each: abs(each - z))]
    return np.interp(masses, nearest["mass"], nearest["remnant"])


def limongi(root, speed):
    for folder in (root / "ccsne/LC18" / f"FeH{iron}" for iron in (-3, -2, -1, 0)):
        wind, blast = (gross(folder / f"v{speed}" / part).loc[13:] for part in ("wind", "explosive"))
        born, mass = birth(folder), wind.index.to_numpy()
        z = float(f"{born.drop('He').sum():.3g}")
        # Stars that collapse whole lose only their winds, whose iron is what they were born with.
        remnant = np.where(blast["O"] > 0, remnants("massive_stars", z, mass), mass - wind["Fe"] / born["Fe"])
        net = wind + blast - np.outer(mass - remnant, born[wind.columns])
        yield finished(net.drop(columns=UNDECAYED), z, remnant)


def nomoto(root):
    pattern = birth(root / "ccsne/CL04/FeH0p15").drop("He")  # The metals of Anders & Grevesse (1989).
    tables = {z: gross(root / f"ccsne/NKT13/FeH{name}/v0/explosive").loc[13:40] for name, z in NOMOTO_Z.items()}
    wind = NOMOTO.index - NOMOTO.sum(axis=1) - tables[0.02].sum(axis=1)
    for z, table in tables.items():
        born = pd.concat([pd.Series({"He": 0.247 + 1.5 * z}), z * pattern / pattern.sum()])
        exploded = np.maximum(table.index - NOMOTO["remnant"] - wind * np.sqrt(z / 0.02), table.sum(axis=1))
        net = table - np.outer(exploded, born[table.columns])
        net.loc[10.0] = 0
        yield finished(net.sort_index(), z, [1.15, *NOMOTO["remnant"]])


def agb(root, study):
    columns = {name: np.loadtxt(path) for name, path in files(root / "agb" / study).items()}
    mass, metals = columns["C"][:, :2].T
    table = pd.DataFrame({name: rows[:, 2] * mass for name, rows in columns.items()}, index=mass)
    table = table.drop(columns=UNUSABLE[study])
    for z in np.unique(metals):
        net = table[metals == z].sort_index()
        remnant = remnants("agb_stars", z, net.index)
        if study == "karakas16":
            ejected, inert = net.index - remnant, net.columns[list(net).index("O") :]
            net[inert] -= np.outer(ejected / ejected[0], net.loc[1.0, inert])
            older = gce.Yields().agb_stars.to_pandas()
            older = older[older["Z"] == min(older["Z"], key=lambda each: abs(each - z))]
            net["He"] = np.interp(net.index, older["mass"], older["He"] / older["mass"]) * net.index
        yield finished(net, z, remnant)


def seitenzahl(root):
    for model in IA_MODELS.split():
        found = files(root / "sneia/seitenzahl13" / model)
        rows = {name: [line.split() for line in path.read_text().splitlines()] for name, path in found.items()}
        masses = {name: sum(float(row[1]) for row in each if row and row[0] != "#") for name, each in rows.items()}
        yield pd.DataFrame([{"model": model.replace("0P", "0.")} | masses])


def main(root):
    tables = {f"massive_stars/limongi18-v{speed}": limongi(root, speed) for speed in (0, 150, 300)}
    tables |= {"massive_stars/nomoto13": nomoto(root), "type_ia/seitenzahl13": seitenzahl(root)}
    tables |= {"agb_stars/karakas16": agb(root, "karakas16"), "agb_stars/cristallo15": agb(root, "cristallo11")}
    for name, parts in tables.items():
        table = pd.concat(parts)
        table.loc[:, table.any()].to_csv(DATA / f"{name}.csv", index=False, float_format="%.5g")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
