"""Wall time of whole commands, each in a new process."""

import tempfile
from pathlib import Path

import r_bridge
from benchmarks.measure import row, run_command


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cache = {"NUMBA_CACHE_DIR": str(folder / "compiled")}

        def timed(name, *arguments, target="", runs=2):
            return row(name, *min(run_command(*arguments, **cache) for _ in range(runs)), target=target)

        histories = ("histories", "-o", folder / "histories")
        yield timed("`--help`", "--help", target="0.5 s")
        yield timed("`histories`, first run", *histories, runs=1, target="20 s more")
        yield timed("`histories`", *histories, target="15 s")
        if r_bridge.available("ape"):
            yield timed("`histories --backend r`", *histories, "--backend", "r", runs=1)
        yield timed("`plan`", "plan", "-o", folder / "plan", target="10 s")
        yield timed("`evolve`", "evolve", "-o", folder / "track.csv")
