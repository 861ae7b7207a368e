"""A user's own set of simulations, from a TOML file. docs/nbody.md describes it."""

import dataclasses
import os
from pathlib import Path
from typing import Any

import numpy as np

from pychem.core.errors import InputError
from pychem.core.settings import built, known_keys, read_toml
from pychem.nbody.builders import Cloud, Cluster, Orbit
from pychem.nbody.galaxy import Halo, Tide
from pychem.nbody.runs import Run
from pychem.nbody.simulation import Simulation

_FORCES = {"tide": Tide, "halo": Halo}


def read_plan(path: str | os.PathLike[str]) -> list[Run | Simulation]:
    """Read your own set of simulations from a TOML file.

    Parameters
    ----------
    path : path
        A file of ``[[run]]`` tables, as docs/nbody.md describes.

    Returns
    -------
    list of Run and Simulation
        A `Run` for each table that lists clusters, and a `Simulation` for each that lists files.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "plan.toml")
    ...     _ = path.write_text('run = [{name = "a", clusters = [{virial_ratio = 0.2, n_stars = 900}]}]')
    ...     read_plan(path)[0].kind
    'collapse'
    """
    with read_toml(path) as plan:
        tables = known_keys(plan, "the file", "run", required=["run"])["run"]
        return [_from_files(table, Path(path).parent) if "files" in table else _to_simulate(table) for table in tables]


def _to_simulate(table: dict[str, Any]) -> Run:
    keys = [field.name for field in dataclasses.fields(Run) if field.name != "forces"]
    known_keys(table, "a run", *keys, *_FORCES, required=["name", "clusters"])
    clusters = [
        built(Cloud, each, "the cloud") if "virial_ratio" in each else built(Cluster, each, "the cluster")
        for each in table["clusters"]
    ]
    forces = [built(kind, table.pop(key), f"the {key}") for key, kind in _FORCES.items() if key in table]
    table.update(clusters=clusters, forces=forces)
    if "orbit" in table:
        table["orbit"] = built(Orbit, table["orbit"], "the orbit")
    return Run(**table)


def _from_files(table: dict[str, Any], folder: Path) -> Simulation:
    keys = "name", "merger", "files", "collapse", "relaxation_time"
    known_keys(table, "a run from files", *keys, required=keys[:2])
    if not isinstance(table["merger"], bool) or not isinstance(is_collapse := table.get("collapse", False), bool):
        raise InputError("merger and collapse must be true or false.")
    paths = []
    for pattern in np.atleast_1d(table["files"]).tolist():
        whole = (folder / pattern).absolute()
        if not (found := sorted(Path(whole.anchor).glob(str(whole.relative_to(whole.anchor))))):
            raise InputError(f"No file matches {pattern}.")
        paths += found
    return Simulation.from_files(
        str(table["name"]),
        table["merger"],
        paths,
        relaxation_time=table.get("relaxation_time"),
        is_collapse=is_collapse,
    )
