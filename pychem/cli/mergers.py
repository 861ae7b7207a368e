import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from pychem.cli import options

if TYPE_CHECKING:
    from pychem.nbody import Simulation

app = Typer(help="Tell merged star clusters from monolithic ones.", no_args_is_help=True)


class Presets(StrEnum):
    short = "short"
    relaxed = "relaxed"
    literal = "literal"


class Features(StrEnum):
    ellipticity = "ellipticity"
    deciles = "deciles"


Preset = Annotated[Presets, Option(help="The paper's 13 runs: in minutes, relaxed with fewer stars, or in hours.")]
Plan = Annotated[Path | None, Option(metavar="TOML", help="Your own runs or snapshots, instead of a preset.")]
Runs = Annotated[
    Path | None, Option(metavar="DIR", help="Where simulations are kept. By default ~/.cache/pychem/runs.")
]


@app.command()
def study(
    output: options.Folder = Path("results/mergers"),
    preset: Preset = Presets.short,
    plan: Plan = None,
    runs: Runs = None,
    format: options.Format = None,
    tables: options.Tables = options.TableFormats.csv,
    seed: options.Seed = 0,
    backend: options.Backend = options.Engines.auto,
    scheduler: options.Scheduler = None,
) -> None:
    """Simulate clusters, and measure how well classifiers tell the two kinds apart."""
    from pychem.cli.console import working
    from pychem.report import mergers as report
    from pychem.report.folder import ResultFolder
    from pychem.studies import mergers

    folder = ResultFolder(output, "mergers study", report.FILES, inputs=[plan], format=format, tables=tables)
    with working():
        result = mergers.run(_simulations(preset, plan, runs, seed, scheduler), rng=seed, backend=backend.value)
        page = report.write(result, folder, seed, plan.name if plan else preset)
    print(*report.findings(result), f"Report: {page}", sep="\n")


@app.command()
def classify(
    file: options.File,
    output: Annotated[Path | None, Option("--output", "-o", metavar="DIR", help="Also write a report here.")] = None,
    membership: Annotated[
        str | None, Option(metavar="COLUMN", help="The membership probabilities, if not found.")
    ] = None,
    threshold: Annotated[float, Option(help="Keep the stars with a probability above this.")] = 0.9,
    features: Annotated[
        Features, Option(help="The paper's deciles do not hold on unseen runs.")
    ] = Features.ellipticity,
    preset: Preset = Presets.short,
    plan: Plan = None,
    runs: Runs = None,
    format: options.Format = None,
    tables: options.Tables = options.TableFormats.csv,
    seed: options.Seed = 0,
    backend: options.Backend = options.Engines.auto,
    scheduler: options.Scheduler = None,
) -> None:
    """Say whether a real cluster's shape is consistent with a merger remnant's."""
    from pychem import mergers
    from pychem.cli.console import working
    from pychem.mergers.verdict import too_little
    from pychem.report import mergers as report
    from pychem.report.folder import ResultFolder

    folder = (
        ResultFolder(
            output, "mergers classify", report.VERDICT_FILES, inputs=[file, plan], format=format, tables=tables
        )
        if output
        else None
    )
    members = mergers.read_members(file, membership=membership, threshold=threshold)
    refusal = too_little(members, features)
    with working():
        verdict = refusal or mergers.classify(
            members,
            _simulations(preset, plan, runs, seed, scheduler),
            features=features.value,
            rng=seed,
            backend=backend.value,
        )
        page = (
            [f"Report: {report.write_verdict(verdict, folder, seed, plan.name if plan else preset)}"] if folder else []
        )
    print(*report.verdict_findings(verdict), *page, sep="\n")
    if refusal:
        sys.exit(1)


def _simulations(
    preset: Presets, plan: Path | None, folder: Path | None, seed: int, scheduler: str | None
) -> list["Simulation"]:
    from pychem import nbody
    from pychem.mergers.validation import require_both_kinds

    wanted = nbody.read_plan(plan) if plan else nbody.PRESETS[preset]
    require_both_kinds([each.is_merger for each in wanted])
    runs, folder = [each for each in wanted if isinstance(each, nbody.Run)], folder or nbody.default_folder()
    if runs:
        print(f"Simulations are kept in {folder}. If this is stopped, the same command resumes.", file=sys.stderr)
    with options.executor_at(scheduler) as executor:
        simulated = nbody.simulate(runs, folder, rng=seed, executor=executor)
    return simulated + [each for each in wanted if isinstance(each, nbody.Simulation)]
