"""Real samples. docs/verdict.md credits them."""

import numpy as np
import pandas as pd

from benchmarks.measure import shared
from pychem import catalog, populations


def read(name, **options):
    return catalog.select(catalog.read(shared("data") / name, **options))[0]


def together(**samples):
    """One catalogue, with each star's sample as its origin."""
    tables = [stars.to_pandas().drop(columns="id").assign(origin=name) for name, stars in samples.items()]
    return catalog.read(pd.concat(tables, join="inner", ignore_index=True))


def dwarfs(*names):
    stars = read("abundances/kirby11.txt").complete(["Fe", "Mg", "Si", "Ca"])
    return together(**{name: stars[stars["dSph"] == name] for name in names})


def consulted():
    """The samples whose answers were known, and were looked at, while the rule was chosen."""
    gse, high_alpha = read("abundances/h3_gse.dat"), read("abundances/h3_high_alpha.dat")
    harps, clump = read("abundances/DelgadoMena20172019.fits"), read("apogee/rc_dr14_27238.fits")
    return {
        "GSE": gse,
        "Sculptor": dwarfs("Scl"),
        "Leo I": dwarfs("LeoI"),
        "HARPS thin disc": harps[harps["pop"] == "thin"],
        "High-alpha disc": high_alpha,
        "GSE and a tenth of the high-alpha disc": together(gse=gse, disc=high_alpha[::10]),
        "GSE and the high-alpha disc": together(gse=gse, disc=high_alpha),
        "Red clump": clump,
        "Sculptor and Fornax": dwarfs("Scl", "For"),
        "HARPS, all": harps,
    }


def held_back():
    """Samples that had no part in choosing the rule."""
    clump, hill = read("apogee/rc_dr14_27238.fits"), read("abundances/hill19_sculptor.fits")
    names = {"For": "Fornax", "LeoII": "Leo II", "Dra": "Draco", "UMi": "Ursa Minor", "Sex": "Sextans", "CVnI": "CVn I"}
    return {name: dwarfs(code) for code, name in names.items()} | {
        "Sculptor (Hill)": hill,
        "Fornax (Letarte)": read("abundances/letarte10_fornax.fits"),
        "Solar twins": read("abundances/final_abundances_w_ncapture.csv"),
        "Red clump, low-alpha": clump[~np.asarray(populations.high_alpha(clump))],
        "Sculptor and Leo I": dwarfs("Scl", "LeoI"),
        "Fornax and Ursa Minor": dwarfs("For", "UMi"),
        "Eight dwarfs": dwarfs("Scl", "LeoI", *names),
        "Bensby's disc stars": read("abundances/Bensby_et_al_2014_stellab.txt"),
        "CoRoGEE": read("apogee/corot_apogee_anders2017.fit"),
        "APOGEE DR17 giants": read("apogee/giants_dr17_ages.csv.gz"),
        "GALAH halo": read("abundances/galah_dr3_halo.fits.gz"),
        "Roederer's halo stars": read("abundances/roederer14.tsv"),
    }
