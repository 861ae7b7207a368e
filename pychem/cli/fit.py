from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pychem import InputError
from pychem.cli import options
from pychem.cli.reading import Reading


def fit(
    reading: Reading,
    files: Annotated[
        list[str] | None, Argument(metavar="FILE", help="Catalogues. Without one, a simulated dwarf galaxy.")
    ] = None,
    output: options.Folder = Path("results/fit"),
    setup: Annotated[
        str, Option(metavar="NAME|TOML", help="The model, priors and errors: default, johnson2023 or a file.")
    ] = "default",
    fix: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Hold a parameter, such as eta=10. It may be repeated.")
    ] = None,
    free: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Fit one more, such as delays_minimum or feh_min. It may be repeated."),
    ] = None,
    k: Annotated[int, Option("-k", help="How many histories to mix.")] = 1,
    by: Annotated[str | None, Option(metavar="COLUMN", help="Fit a history to each of these known groups.")] = None,
    elements: options.Elements = None,
    no_ages: Annotated[bool, Option("--no-ages", help="Leave the stars' ages out.")] = False,
    samples: Annotated[int, Option(help="The effective samples wanted of every parameter.")] = 1000,
    exact: Annotated[
        bool, Option("--exact", help="Sample with every star of a large survey, which is slower.")
    ] = False,
    format: options.Format = None,
    tables: options.Tables = options.TableFormats.csv,
    seed: options.Seed = 0,
) -> None:
    """Fit a galaxy's chemical evolution history to its stars, with errors."""
    from pychem import inference
    from pychem.cli.console import working
    from pychem.gce.settings import inputs_of
    from pychem.report import fit as report
    from pychem.report.folder import ResultFolder

    chosen = inference.Setup.named(setup).with_parameters(**_changes(fix or [], free or []))
    inputs: list[str | Path] = [*reading.inputs(files), *inputs_of(setup if Path(setup).is_file() else None)]
    folder = ResultFolder(output, "fit", report.FILES, inputs=inputs, format=format, tables=tables)
    with working():
        stars = reading.stars(files) if files else inference.mock_dwarf(rng=seed)
        result = inference.fit(
            stars, chosen, k=k, by=by, elements=elements, ages=not no_ages, samples=samples, exact=exact, rng=seed
        )
        page = report.write(result, folder, seed)
    print(*dict.fromkeys([*report.findings(result), *result.stars.notes]), f"Report: {page}", sep="\n")


def _changes(fixed: list[str], freed: list[str]) -> dict[str, str]:
    pairs = [each.partition("=")[::2] for option in fixed for each in option.split(",")]
    if malformed := [name for name, value in pairs if not value.strip()]:
        raise InputError(f"--fix takes NAME=VALUE, such as eta=10, not {malformed[0]!r}.")
    pairs += [(name, "free") for option in freed for name in option.split(",")]
    changes = {name.strip(): value for name, value in pairs}
    if len(changes) < len(pairs):
        raise InputError("A parameter is named twice in --fix and --free.")
    return changes
