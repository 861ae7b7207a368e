from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from pychem.cli import options
from pychem.cli.reading import Reading


class Over(StrEnum):
    H = "H"
    Fe = "Fe"


class Distances(StrEnum):
    euclidean = "euclidean"
    manhattan = "manhattan"
    weighted = "weighted"


class Roots(StrEnum):
    midpoint = "midpoint"
    age = "age"


class Supports(StrEnum):
    exact = "exact"
    transfer = "transfer"


def tree(
    reading: Reading,
    files: options.Files,
    output: options.Folder = Path("results/tree"),
    elements: options.Elements = None,
    over: Annotated[Over, Option(case_sensitive=False, help="Build on [X/H], or on [X/Fe] and [Fe/H].")] = Over.H,
    distance: Annotated[
        Distances, Option(help="weighted counts each difference in units of its error.")
    ] = Distances.euclidean,
    redraws: Annotated[
        int | None, Option(help="How many trees the support comes from: 1,000, or fewer for over 3,000 stars.")
    ] = None,
    root: Annotated[Roots, Option(help="Where to root the tree.")] = Roots.midpoint,
    outgroup: Annotated[
        list[str] | None, Option(metavar="STAR", help="Root beside this star. May be repeated.")
    ] = None,
    k: Annotated[int | None, Option("-k", help="How many branches to cut the tree into.")] = None,
    origin: Annotated[
        str | None, Option(metavar="COLUMN", help="Known origins, to score the branches against.")
    ] = None,
    detrend: Annotated[
        str | None, Option(metavar="LIST", help="First remove the abundances' trends with these, such as Teff,logg.")
    ] = None,
    color: Annotated[str | None, Option(metavar="COLUMN", help="A column or ratio to colour the stars by.")] = None,
    collapse: Annotated[float, Option(min=0, max=1, help="Figures collapse branches with less support.")] = 0.5,
    support: Annotated[
        Supports | None, Option(help="The support in the figures. By default, transfer for over 130 stars.")
    ] = None,
    verdict: Annotated[bool, Option(help="Test whether the stars come from one history or several.")] = True,
    format: options.Format = None,
    tables: options.Tables = options.TableFormats.csv,
    seed: options.Seed = 0,
    backend: options.Backend = options.Engines.auto,
    scheduler: options.Scheduler = None,
) -> None:
    """Build a tree of stars: whether they hold several histories, how well each branch repeats, and what it follows."""
    from pychem.cli.console import working
    from pychem.report import trees as report
    from pychem.report.folder import ResultFolder
    from pychem.studies import referee, trees

    folder = ResultFolder(output, "tree", report.FILES, inputs=reading.inputs(files), format=format, tables=tables)
    stars = reading.stars(files)
    if origin and reading.where:
        stars = referee.noting_lost_origins(replace(reading, where=None).stars(files), stars, origin)
    if color:
        stars[color]  # A column that is not there is refused now, not after the redraws.
    with working(), options.executor_at(scheduler) as executor:
        result = trees.run(
            stars,
            elements=elements,
            over=over.value,
            distance=distance.value,
            redraws=redraws,
            root=root.value,
            outgroup=outgroup,
            k=k,
            origin=origin,
            detrend=detrend,
            verdict=verdict,
            rng=seed,
            backend=backend.value,
            executor=executor,
        )
        page = report.write(
            result, folder, seed, color=color, below=collapse, support=support.value if support else None
        )
    print(*dict.fromkeys([*report.findings(result), *result.stars.notes]), f"Report: {page}", sep="\n")
