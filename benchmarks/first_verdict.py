"""Wall time, memory and disk of the first merger verdict, which simulates the library in about five minutes."""

import tempfile
from pathlib import Path

from benchmarks.measure import row, run_command, shared


def rows():
    with tempfile.TemporaryDirectory() as folder:
        spent = run_command("mergers", "classify", shared("data/clusters/NGC_288.txt"), "--runs", folder)
        disk = sum(path.stat().st_size for path in Path(folder).iterdir())
    yield row(f"`mergers classify` from nothing ({disk / 1e6:,.0f} MB on disk)", *spent, target="360 s; 2 GB")
