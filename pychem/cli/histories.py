from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pychem import InputError
from pychem.cli import options


class Misprint(StrEnum):
    gas_mass = "gas-mass"
    dwarf_nu = "dwarf-nu"
    fwhm = "fwhm"


def histories(
    settings: Annotated[
        Path | None, Argument(metavar="[TOML]", help="Your own grid, fiducials, elements and errors.")
    ] = None,
    output: options.Folder = Path("results/histories"),
    format: options.Format = None,
    tables: options.Tables = options.TableFormats.csv,
    seed: options.Seed = 0,
    backend: options.Backend = options.Engines.auto,
    scheduler: options.Scheduler = None,
    as_printed: Annotated[
        list[Misprint] | None,
        Option(help="Follow the paper's text where pychem departs from it. May be given several times."),
    ] = None,
) -> None:
    """Find which physics lets a tree tell two chemical histories apart.

    Evolves 1,024 one-zone galaxies, builds 6,144 trees, and writes tables, figures and report.html.
    If it is stopped, the same command resumes.
    """
    from pychem import gce
    from pychem.cli.console import working
    from pychem.gce.settings import inputs_of
    from pychem.report import histories as report
    from pychem.report.folder import ResultFolder
    from pychem.studies import histories as study

    folder = ResultFolder(output, "histories", report.FILES, inputs=inputs_of(settings), format=format, tables=tables)
    chosen = study.read_settings(settings) if settings else {}
    if "fiducials" in chosen and set(as_printed or ()) - {Misprint.fwhm}:
        raise InputError("--as-printed changes the paper's fiducial models, and the file gives its own.")
    printed, fiducials = as_printed or [], chosen.pop("fiducials", dict(gce.FIDUCIALS))
    if Misprint.dwarf_nu in printed:
        fiducials["dwarf-fid"] = gce.DWARF_AS_PRINTED
    if Misprint.gas_mass in printed:
        fiducials = {name: model.replace(gas_mass=10 * model.gas_mass) for name, model in fiducials.items()}
    with working(), options.executor_at(scheduler) as executor:
        result = study.run(
            fiducials=fiducials,
            errors_are_fwhm=Misprint.fwhm in printed,
            rng=seed,
            backend=backend.value,
            executor=executor,
            checkpoint=folder.unfinished,
            **chosen,
        )
        page = report.write(result, folder, seed)
    print(*report.findings(result), f"Engine: {result.engine}", f"Report: {page}", sep="\n")
