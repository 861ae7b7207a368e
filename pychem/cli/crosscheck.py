import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import r_bridge
from pychem.cli import options
from pychem.cli.reading import Reading


def crosscheck(
    reading: Reading,
    files: Annotated[
        list[str] | None, Argument(metavar="FILE", help="A catalogue. Without one, built-in cases.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", dir_okay=False, help="Also write the table as CSV.")
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Run every method in R and in Python, and show the differences."""
    from pychem.cli.console import working
    from pychem.report.files import replace_file, spare_inputs
    from pychem.report.table_files import csv_bytes
    from pychem.stats.engine import choose_engine
    from pychem.studies import crosscheck as study

    spare_inputs(reading.inputs(files), [output])
    stars = reading.stars(files) if files else None
    with working():
        table = study.run(stars, rng=seed)
    if output:
        replace_file(output, csv_bytes(table))
    formats = dict.fromkeys(["largest_difference", "tolerance"], "{:.0e}".format) | dict.fromkeys(
        ["r_seconds", "python_seconds"], "{:.4f}".format
    )
    print(table.to_string(index=False, formatters=formats))
    print("\n'differing' counts merges, edges and predictions that are not identical. Engines:")
    print(*(choose_engine(name, *r_bridge.PACKAGES, r_seconds=0) for name in ("r", "python")), sep="\n")
    if not table["agree"].all():
        sys.exit("The engines disagree. Use --backend r for the methods concerned.")
    print("The engines agree.")
