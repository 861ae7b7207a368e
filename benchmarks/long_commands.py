"""Wall time of the commands that take minutes."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measure import row, run_command

AXES = {
    "gas_mass": (5e9, 5e10),
    "inflow_mass": (9e10, 9e11),
    "inflow_time": (1, 10),
    "eta": (0.5, 5),
    "nu": (6e-10, 2.4e-9),
}
SCAN = "[grid]\n" + "".join(f"{name} = {np.linspace(*ends, 10).tolist()}\n" for name, ends in AXES.items())


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        spent = run_command("mergers", "study", "--runs", folder / "runs", "-o", folder / "mergers")
        yield row("`mergers study`, from nothing", *spent, target="240 s; 2 GB")
        (folder / "scan.toml").write_text(SCAN)
        spent = run_command("histories", folder / "scan.toml", "-o", folder / "scan")
        yield row("`histories`, 100,000 models", *spent, target="1 GB")
