"""The ``pychem`` command. Each subcommand imports its work only when run, so that ``--help`` is instant."""

import atexit
import gc
import os
import sys

import typer

import pychem
import r_bridge
from pychem.cli import mergers
from pychem.cli.cluster import cluster
from pychem.cli.crosscheck import crosscheck
from pychem.cli.describe import describe
from pychem.cli.doctor import doctor
from pychem.cli.evolve import evolve
from pychem.cli.fit import fit
from pychem.cli.histories import histories
from pychem.cli.options import with_groups
from pychem.cli.plan import plan
from pychem.cli.tree import tree
from pychem.core import forks

app = typer.Typer(
    help="Statistics for Galactic archaeology, with R's answers and without the wait.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (describe, fit, cluster, tree, evolve, plan, histories, crosscheck, doctor):
    app.command()(with_groups(command))
app.add_typer(mergers.app, name="mergers")


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        # Importing makes millions of objects and no garbage: searching them is a fifth of a small job's time.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        # OpenBLAS's idle threads would spin for a tenth of a second after each call, on cores that others need.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
        forks.allow()
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(arguments, prog_name="pychem")
    except (pychem.InputError, r_bridge.RError, OSError, MemoryError) as error:
        print(f"Error: {str(error) or 'out of memory.'}", file=sys.stderr)
        sys.exit(1)
