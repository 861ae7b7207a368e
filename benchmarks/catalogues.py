"""Reading catalogues: a survey's large FITS table, text of three sizes, and the start-up of a small job."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from astropy.io import fits
from astropy.table import Table

from benchmarks.measure import command_row, compare
from pychem import catalog

ELEMENTS = "C CI N O NA MG AL SI P S K CA TI TIII V CR MN CO NI CU GE RB CE ND YB".split()  # noqa: SIM905


def survey(n, rng):
    """The columns of APOGEE's allStar that pychem uses. A tenth of the rows repeat a star."""
    columns = {"APOGEE_ID": np.char.add("2M", (np.arange(n) * 0.9).astype(int).astype("U16"))}
    columns |= {"RA": rng.uniform(0, 360, n), "DEC": rng.uniform(-90, 90, n), "GAIA_R_EST": rng.uniform(50, 9000, n)}
    columns |= {"SNR": rng.uniform(20, 300, n), "TEFF": rng.uniform(3500, 6000, n), "LOGG": rng.uniform(0, 5, n)}
    for name in ("FE_H", *(f"{each}_FE" for each in ELEMENTS)):
        columns[name] = np.where(rng.random(n) < 0.01, -9999.99, rng.normal(0, 0.2, n)).astype("f4")
        columns |= {f"{name}_ERR": rng.uniform(0.01, 0.1, n).astype("f4"), f"{name}_FLAG": np.zeros(n, "i4")}
    return columns


def write_all_star(path, n, rng):
    """230 columns and 4,000 bytes a row, written in blocks."""
    used = survey(n, rng)
    others = [(f"TEXT{k}", "S60") for k in range(15)] + [(f"ARRAY{k}", ">f4", 26) for k in range(22)]
    others += [(f"COLUMN{k}", ">f4") for k in range(230 - len(used) - len(others))]
    kinds = [(name, "S18" if each.dtype.kind == "U" else each.dtype.newbyteorder(">")) for name, each in used.items()]
    block = np.zeros(10_000, kinds + others)
    header = fits.BinTableHDU(block[:1].copy()).header
    header["NAXIS2"] = n
    with path.open("wb") as file:
        file.write((fits.PrimaryHDU().header.tostring() + header.tostring()).encode())
        for first in range(0, n, len(block)):
            for name, values in used.items():
                block[name] = values[first : first + len(block)]
            file.write(block.tobytes())
        file.write(bytes(-file.tell() % 2880))


def in_new_process(code):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", code], check=True)
    return time.perf_counter() - start


def rows():
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        write_all_star(path := Path(folder, "allStar.fits"), 300_000, rng)
        peer = {"astropy's `Table.read`": in_new_process(f"from astropy.table import Table; Table.read({str(path)!r})")}
        name = f"`pychem describe`, FITS of 300,000 stars and 230 columns ({path.stat().st_size / 1e9:.1f} GB)"
        yield command_row(name, "describe", path, peers=peer, target="4 s; 1 GB")
        for n in (200, 5000, 50_000):
            pd.DataFrame(survey(n, rng)).round(4).to_csv(text := Path(folder, f"{n}.csv"), index=False)
            peers = {"pandas' parsing alone": lambda text=text: pd.read_csv(text)}
            yield compare(
                f"`catalog.read`, CSV of {n:,} stars and 85 columns", lambda text=text: catalog.read(text), peers
            )
        small = pd.DataFrame(survey(200, rng)).drop(columns="GAIA_R_EST")
        small.to_csv(Path(folder, "small.csv"), index=False)
        Table.from_pandas(small).write(Path(folder, "small.fits"))
        for kind, imports in (("csv", "pandas"), ("fits", "pandas, astropy.io.fits")):
            peer = {f"`import {imports}` alone": min(in_new_process(f"import {imports}") for _ in range(3))}
            name = f"`pychem describe`, {kind.upper()} of 200 stars"
            yield command_row(name, "describe", Path(folder, f"small.{kind}"), runs=3, peers=peer)
