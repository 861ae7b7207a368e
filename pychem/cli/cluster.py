from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pychem.cli import options
from pychem.cli.reading import Reading


def cluster(
    reading: Reading,
    files: Annotated[
        list[str] | None, Argument(metavar="FILE", help="A catalogue. Without one, a simulated disc.")
    ] = None,
    k: Annotated[int | None, Option("-k", help="How many groups. The gap statistic chooses by default.")] = None,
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
        int | None, Option(min=1, help="For stability. 200 by default, and fewer for large samples.")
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
    from pychem.report import populations as report
    from pychem.report.folder import ResultFolder
    from pychem.studies import populations as study

    folder = ResultFolder(
        output, "cluster", report.FILES, inputs=[*reading.inputs(files), assign], format=format, tables=tables
    )
    with working(), options.executor_at(scheduler) as executor:
        stars = reading.stars(files) if files else study.mock_disc(rng=seed)
        new = replace(reading, join=None, id=None, age=None).stars([assign]) if assign else None
        if require_age:
            stars = stars.where(stars["age"] >= 0, "having no age")
        result = study.run(
            stars,
            k=k,
            elements=elements,
            within=within or (None if keep_outliers else "auto"),
            weight_by_errors=weight_by_errors,
            redraws=redraws,
            rng=seed,
            backend=backend.value,
            executor=executor,
        )
        assigned = None if new is None else result.hierarchy.assign(new, result.groups)
        page = report.write(result, folder, seed, assigned)
    if assigned is not None:
        print(
            f"Assigned {(assigned['group'] > 0).sum():,} of {len(assigned):,} new stars; the others lack an abundance."
        )
    print(*report.findings(result), *result.stars.notes, f"Report: {page}", sep="\n")
