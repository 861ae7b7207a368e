import sys
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from pychem.cli import options, reading
from pychem.core.errors import InputError

if TYPE_CHECKING:
    from pychem.nbody import Run, Simulation

app = Typer(help="Tell merged star clusters from monolithic ones.", no_args_is_help=True)


class Presets(StrEnum):
    short = "short"
    relaxed = "relaxed"
    literal = "literal"


class Features(StrEnum):
    motions = "motions"
    ellipticity = "ellipticity"


_IN_PYTHON = "--backend python is faster."
_FEWER = "Fewer files shorten it; they can be shared among computers."
_SMALLER_PLAN = "A --plan with fewer runs, stars or snapshots shortens it."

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
    from pychem.mergers import duration
    from pychem.report import mergers as report
    from pychem.report.folder import ResultFolder
    from pychem.studies import mergers

    folder = ResultFolder(output, "mergers study", report.FILES, inputs=[plan], format=format, tables=tables)
    wanted = _suite(preset, plan)
    engine = _engine(wanted, backend)
    advice = _SMALLER_PLAN if plan or preset == Presets.short else "--preset short is quicker."
    with working():
        analysis = duration.of_study(wanted, mergers.SPLITS, engine), _IN_PYTHON if engine == "r" else advice
        simulations = _simulated(wanted, runs, seed, scheduler, analysis, advice)
        result = mergers.run(simulations, rng=seed, backend=backend.value)
        page = report.write(result, folder, seed, plan.name if plan else preset)
    print(*report.findings(result), f"Report: {page}", sep="\n")


@app.command()
def classify(
    files: Annotated[list[str], Argument(metavar="FILE", help="A table of stars for each cluster: a path or a URL.")],
    output: Annotated[Path | None, Option("--output", "-o", metavar="DIR", help="Also write a report here.")] = None,
    membership: Annotated[
        str | None, Option(metavar="COLUMN", help="The membership probabilities, if not found.")
    ] = None,
    threshold: Annotated[float, Option(help="Keep the stars with a probability above this.")] = 0.9,
    magnitude: Annotated[str | None, Option(metavar="COLUMN", help="The magnitudes, if not found.")] = None,
    where: reading.Where = None,
    columns: reading.Columns = None,
    extension: reading.Extension = None,
    age: Annotated[
        float | None,
        Option(min=0.01, help="In half-mass relaxation times, from 0.5 to the default of 2, which is old."),
    ] = None,
    features: Annotated[Features, Option(help="With ellipticity, proper motions are ignored.")] = Features.motions,
    library_size: Annotated[
        int | None, Option(min=8, metavar="RUNS", help="Learn from this many of the library's runs, not 400.")
    ] = None,
    add: Annotated[Path | None, Option(metavar="TOML", help="Add your own runs or snapshots to the library.")] = None,
    preset: Annotated[Presets | None, Option(help="Learn from the paper's 13 runs instead of the library.")] = None,
    plan: Annotated[Path | None, Option(metavar="TOML", help="Learn from your own runs or snapshots alone.")] = None,
    runs: Runs = None,
    format: options.Format = None,
    tables: options.Tables = options.TableFormats.csv,
    seed: options.Seed = 0,
    backend: options.Backend = options.Engines.auto,
    scheduler: options.Scheduler = None,
) -> None:
    """Give the probability that each real cluster is a merger remnant, from its proper motions and its shape."""
    from pychem import mergers, nbody
    from pychem.cli.console import working
    from pychem.mergers import duration, priors
    from pychem.mergers.sample import prepare
    from pychem.report import mergers as report
    from pychem.report.folder import ResultFolder

    if library_size and (plan or preset):
        raise InputError("--plan and --preset take the place of the library, so leave out --library-size.")
    folder = output and ResultFolder(
        output, "mergers classify", report.VERDICT_FILES, inputs=[*files, plan, add], format=format, tables=tables
    )
    read = partial(mergers.read_members, membership=membership, threshold=threshold, magnitude=magnitude)
    clusters = [read(each, where=where, columns=reading.meanings(columns), extension=extension) for each in files]
    if plan or preset:
        wanted, suite, runs_seed = _suite(preset or Presets.short, plan), plan.name if plan else str(preset), seed
    else:
        priors.require_covered(priors.OLDEST if age is None else age)
        wanted, suite, runs_seed = [*mergers.library_runs(library_size or priors.SIZE)], "library", 0
    if add:
        wanted, suite = [*wanted, *nbody.read_plan(add)], f"{suite} and {add.name}"
    with working():
        library = None
        if any(not prepare(each, features == "motions").problem for each in clusters):
            engine = _engine(wanted, backend)
            analysis = duration.of_verdicts(clusters, len(wanted), engine), _IN_PYTHON if engine == "r" else _FEWER
            advice = _SMALLER_PLAN if plan or preset else "A smaller --library-size shortens it."
            library = mergers.library(_simulated(wanted, runs, runs_seed, scheduler, analysis, advice), age=age)
        verdicts = [
            mergers.classify(each, library, features=features.value, rng=seed, backend=backend.value)
            for each in clusters
        ]
        if len(verdicts) == 1:
            lines = report.verdict_findings(verdicts[0])
            page = folder and report.write_verdict(verdicts[0], folder, seed, suite)
        else:
            lines = [
                report.overview(verdicts).to_string(index=False),
                *(str(each) for each in verdicts if each.withheld),
            ]
            page = folder and report.write_verdicts(verdicts, folder, seed, suite)
    print(*lines, *[f"Report: {page}"] * bool(page), sep="\n")
    if not any(len(each.stars) for each in verdicts):
        sys.exit(1)


def _suite(preset: Presets, plan: Path | None) -> list["Run | Simulation"]:
    from pychem import nbody

    return nbody.read_plan(plan) if plan else [*nbody.PRESETS[preset]]


def _engine(wanted: list["Run | Simulation"], backend: options.Engines) -> str:
    """Runs of one kind, or R asked for and missing, are refused here, before the long work."""
    from pychem.mergers.validation import require_both_kinds, validation_engine

    require_both_kinds([each.is_merger for each in wanted])
    return validation_engine(backend.value, n_fits=1000).name


def _simulated(
    wanted: list["Run | Simulation"],
    folder: Path | None,
    seed: int,
    scheduler: str | None,
    analysis: tuple[float, str],
    advice: str,
) -> list["Simulation"]:
    """First say how long the whole command will take. ``analysis`` is the seconds that follow, and their advice."""
    from pychem import nbody
    from pychem.core import progress
    from pychem.nbody.suite import seconds_to_simulate

    folder = folder or nbody.default_folder()
    if any(isinstance(each, nbody.Run) for each in wanted):
        print(f"Simulations are kept in {folder}. If this is stopped, the same command resumes.", file=sys.stderr)
    for note in (note for each in wanted if isinstance(each, nbody.Simulation) for note in each.notes):
        print(note, file=sys.stderr)
    with options.executor_at(scheduler) as executor:
        if (seconds := seconds_to_simulate(wanted, folder, seed)) < analysis[0]:
            advice = analysis[1]
        elif executor:
            advice = "That is on this computer alone; the scheduler's workers shorten it."
        else:
            advice = f"Most of that is simulating, which is done once and which --scheduler can share out. {advice}"
        progress.expect(seconds + analysis[0], advice)
        return nbody.simulate(wanted, folder, rng=seed, executor=executor)
