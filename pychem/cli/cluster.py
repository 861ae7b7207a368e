from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pychem.cli import options
from pychem.cli.reading import Reading


class Methods(StrEnum):
    ward = "ward"
    mixture = "mixture"


def cluster(
    reading: Reading,
    files: Annotated[
        list[str] | None, Argument(metavar="FILE", help="A catalogue. Without one, a simulated disc.")
    ] = None,
    k: Annotated[
        int | None,
        Option("-k", help="How many groups. By default, the finest that repeat and are separated by valleys."),
    ] = None,
    method: Annotated[
        Methods, Option(case_sensitive=False, help="mixture refines Ward's groups with a Student-t mixture.")
    ] = Methods.ward,
    output: options.Folder = Path("results/cluster"),
    elements: options.Elements = None,
    within: Annotated[
        tuple[float, float] | None,
        Option(
            metavar="LOW HIGH", help="Keep stars with every ratio in this range. For a disc sample, -1 1 by default."
        ),
    ] = None,
    keep_outliers: Annotated[bool, Option("--keep-outliers", help="Make no such cut.")] = False,
    require_age: Annotated[bool, Option("--require-age", help="Cluster only the stars that have an age.")] = False,
    weight_by_errors: Annotated[
        bool, Option("--weight-by-errors", help="Scale each element by its error, not its spread.")
    ] = False,
    redraws: Annotated[
        int | None, Option(help="How often to redraw the stars. 200 by default, and fewer for large samples.")
    ] = None,
    subsample: Annotated[
        int | None,
        Option(help="Stars in each redraw, reference and figure of a large sample. The tree has them all."),
    ] = None,
    origin: Annotated[str | None, Option(metavar="COLUMN", help="Known origins, to score the groups against.")] = None,
    detrend: Annotated[
        str | None, Option(metavar="LIST", help="First remove the abundances' trends with these, such as Teff,logg.")
    ] = None,
    assign: Annotated[str | None, Option(metavar="FILE", help="More stars, to assign to the groups found.")] = None,
    format: options.Format = None,
    tables: options.Tables = options.TableFormats.csv,
    seed: options.Seed = 0,
    backend: options.Backend = options.Engines.auto,
    scheduler: options.Scheduler = None,
) -> None:
    """Find groups of stars with like abundances, by Ward's method."""
    from pychem.cli.console import working
    from pychem.populations.redraws import number_of_redraws
    from pychem.report import populations as report
    from pychem.report.folder import ResultFolder
    from pychem.studies import populations as study

    folder = ResultFolder(
        output, "cluster", report.FILES, inputs=[*reading.inputs(files), assign], format=format, tables=tables
    )
    number_of_redraws(redraws, 1)  # Refused before a large file is read.
    with working(), options.executor_at(scheduler) as executor:
        result = study.run(
            reading.stars(files) if files else study.mock_disc(rng=seed),
            k=k,
            method=method.value,
            elements=elements,
            within=within or (None if keep_outliers else "auto"),
            require_age=require_age,
            weight_by_errors=weight_by_errors,
            origin=origin,
            detrend=detrend,
            assign=replace(reading, join=None, id=None, age=None).stars([assign]) if assign else None,
            redraws=redraws,
            subsample=subsample,
            rng=seed,
            backend=backend.value,
            executor=executor,
        )
        page = report.write(result, folder, seed)
    print(*dict.fromkeys([*report.findings(result), *result.stars.notes]), f"Report: {page}", sep="\n")
