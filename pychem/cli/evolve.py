import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from pychem import InputError
from pychem.cli import options


def evolve(
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="A flexCE configuration, or a model in TOML.")] = None,
    gas_mass: Annotated[float | None, Option(help="Gas at the start, in solar masses.")] = None,
    inflow_mass: Annotated[float | None, Option(help="The inflow's total, in solar masses.")] = None,
    inflow_time: Annotated[float | None, Option(help="The inflow's e-folding time, in Gyr.")] = None,
    eta: Annotated[float | None, Option(help="Gas blown out per mass turned into stars.")] = None,
    nu: Annotated[float | None, Option(help="The share of the gas that forms stars each year.")] = None,
    end_time: Annotated[float | None, Option(help="In Gyr; 12 by default.")] = None,
    dt: Annotated[float | None, Option(help="The step, in Gyr; 0.03 by default.")] = None,
    elements: Annotated[str | None, Option(help="Such as O,Mg,Fe, or all. The default is 17 from C to Ni.")] = None,
    yields: Annotated[Path | None, Option(metavar="DIR", help="A folder of your own yield tables.")] = None,
    poisson: Annotated[bool, Option("--poisson", help="Draw the numbers of stars and supernovae.")] = False,
    seed: options.Seed = 0,
    ab0: Annotated[Path | None, Option(dir_okay=False, help="Also write flexCE's ab0.txt table here.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", dir_okay=False, help="The CSV file; else standard output.")
    ] = None,
) -> None:
    """Evolve one galaxy, and write a row for each step.

    Options override the file. Without one, those left out are the fiducial Milky Way's:
    --gas-mass 2e10 --inflow-mass 3.5e11 --inflow-time 6 --eta 2.5 --nu 1.5e-9
    """
    from pychem import gce
    from pychem.cli.console import working
    from pychem.report.files import csv_bytes, replace_file, spare_inputs

    spare_inputs([file, yields], [ab0, output])
    model, settings = gce.read_model(file) if file else (gce.MW_FID, {})
    model = model.replace(
        **_given(
            gas_mass=gas_mass, inflow_mass=inflow_mass, inflow_time=inflow_time, eta=eta, nu=nu, poisson=poisson or None
        )
    )
    settings |= _given(end_time=end_time, dt=dt, elements=elements, yields=yields and gce.Yields.read(yields))
    paths = [path.resolve() for path in (file, ab0, output) if path]
    if len(set(paths)) < len(paths):
        raise InputError("The input and each output must be different files.")
    with working():
        track = gce.evolve(model, rng=seed, **settings)
    table = csv_bytes(track.to_pandas())
    if ab0:
        replace_file(ab0, gce.ab0_table(track).encode())
    if output:
        replace_file(output, table)
        print(f"Wrote {len(track.time):,} steps, to {track.time[-1]:g} Gyr, in {output}", file=sys.stderr)
    elif not ab0:
        sys.stdout.write(table.decode())


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
