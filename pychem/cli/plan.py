from pathlib import Path
from typing import Annotated

from typer import Argument

from pychem.cli import options


def plan(
    settings: Annotated[Path | None, Argument(metavar="[TOML]", help="Your two histories and designs.")] = None,
    output: options.Folder = Path("results/plan"),
    format: options.Format = None,
    tables: options.Tables = options.TableFormats.csv,
    seed: options.Seed = 0,
    backend: options.Backend = options.Engines.auto,
) -> None:
    """Find the stars, elements and precision that tell two histories apart.

    Without a file, they are the models fitted to the high-alpha disc and to Gaia-Sausage-Enceladus.
    A file of one model, as pychem fit writes, is compared with that disc.
    """
    from pychem.cli.console import working
    from pychem.gce.settings import inputs_of
    from pychem.report import planning as report
    from pychem.report.folder import ResultFolder
    from pychem.studies import planning

    folder = ResultFolder(output, "plan", report.FILES, inputs=inputs_of(settings), format=format, tables=tables)
    with working():
        result = planning.run(**planning.read_settings(settings) if settings else {}, rng=seed, backend=backend.value)
        page = report.write(result, folder, seed)
    print(*report.findings(result), f"Report: {page}", sep="\n")
