import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from pychem import InputError
from pychem.cli import options


class Schemes(StrEnum):
    converged = "converged"
    flexce = "flexce"


def evolve(
    file: Annotated[
        Path | None,
        Argument(metavar="[MODEL]", help="A model in TOML, a flexCE configuration, or a name such as dwarf-fid."),
    ] = None,
    gas_mass: Annotated[float | None, Option(help="Gas at the start, in solar masses.")] = None,
    inflow_mass: Annotated[
        float | None, Option(help="The inflow integrated to infinite time, in solar masses.")
    ] = None,
    inflow_time: Annotated[float | None, Option(help="The inflow's e-folding time, in Gyr.")] = None,
    eta: Annotated[float | None, Option(help="The mass-loading factor: outflow rate over star formation rate.")] = None,
    nu: Annotated[float | None, Option(help="The star formation efficiency, per year.")] = None,
    end_time: Annotated[
        float | None, Option(help="The length of the run in Gyr: by default the model's, or 12.")
    ] = None,
    dt: Annotated[float | None, Option(help="The time between rows, in Gyr; 0.03 by default.")] = None,
    elements: Annotated[str | None, Option(help="Such as O,Mg,Fe, or all. The default is 17 from C to Ni.")] = None,
    yields: Annotated[
        str | None,
        Option(
            metavar="NAME|DIR",
            help="andrews17 (the default), nomoto13, limongi18-v0, -v150 or -v300, or a folder of your own tables.",
        ),
    ] = None,
    scheme: Annotated[
        Schemes | None, Option(help="How a step is taken: by default converged, or flexce for flexCE's files.")
    ] = None,
    poisson: Annotated[bool, Option("--poisson", help="Draw the numbers of stars and supernovae.")] = False,
    seed: options.Seed = 0,
    ab0: Annotated[Path | None, Option(dir_okay=False, help="Also write flexCE's ab0.txt table here.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", dir_okay=False, help="The CSV file; else standard output.")
    ] = None,
) -> None:
    """Evolve one galaxy, and write a row for each step.

    Options override the model. Without one, those left out are the fiducial Milky Way's:
    --gas-mass 2e10 --inflow-mass 3.5e11 --inflow-time 6 --eta 2.5 --nu 1.5e-9
    """
    from pychem import gce
    from pychem.cli.console import working
    from pychem.gce.presets import named_model
    from pychem.gce.settings import inputs_of, yield_folder, yields_from
    from pychem.gce.track import columns_of
    from pychem.report.files import replace_file, spare_inputs
    from pychem.report.table_files import numbers_csv

    is_name = file is None or not (file.exists() or file.suffix or file.parent != Path())
    model, settings = (named_model(str(file or "mw-fid")), {}) if is_name or not file else gce.read_model(file)
    inputs = [*inputs_of(None if is_name else file), yield_folder(yields)]
    spare_inputs(inputs, [ab0, output])
    for path in filter(None, (ab0, output)):
        if path.suffix.lower() == ".csv" and any(each and path.resolve().parent == each.resolve() for each in inputs):
            raise InputError(f"{path} would be taken for a table of yields next time. Write it in another folder.")
    if ab0 and output and ab0.resolve() == output.resolve():
        raise InputError("--ab0 and --output must be different files.")
    changes = _given(gas_mass=gas_mass, inflow_mass=inflow_mass, inflow_time=inflow_time, eta=eta, nu=nu)
    model = model.replace(**changes, **_given(poisson=poisson or None))
    chosen = _given(end_time=end_time, dt=dt, elements=elements, scheme=scheme and scheme.value)
    chosen = {**settings, **chosen, **_given(yields=None if yields is None else yields_from(yields))}
    with working():
        track = gce.evolve(model, rng=seed, **chosen)
    table = numbers_csv(columns_of(track))
    if ab0:
        replace_file(ab0, gce.ab0_table(track).encode())
    if output:
        replace_file(output, table)
        print(f"Wrote {len(track.time):,} steps, to {track.time[-1]:g} Gyr, in {output}", file=sys.stderr)
    elif not ab0:
        sys.stdout.write(table.decode())


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
