"""Options that the commands share."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pychem import InputError

if TYPE_CHECKING:
    from concurrent.futures import Executor


class Engines(StrEnum):
    auto = "auto"
    r = "r"
    python = "python"


class FigureFormats(StrEnum):
    pdf = "pdf"
    svg = "svg"
    png = "png"


class TableFormats(StrEnum):
    csv = "csv"
    fits = "fits"
    ecsv = "ecsv"


Format = Annotated[
    FigureFormats | None,
    typer.Option(case_sensitive=False, help="Write the figures for print. By default they are PNG for the screen."),
]
Tables = Annotated[TableFormats, typer.Option(case_sensitive=False, help="The format of the result tables.")]
Folder = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the results.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same results.")]
Backend = Annotated[
    Engines,
    typer.Option(
        case_sensitive=False,
        help="R or its Python twin; the answers are the same. auto gives R only short jobs.",
    ),
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]


@contextmanager
def executor_at(address: str | None) -> Iterator["Executor | None"]:
    if not address:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. In the checkout, run: pip install '.[dask]'") from None
    with Client(address, timeout=10, set_as_default=False) as client:
        yield client.get_executor(pure=False)


Files = Annotated[list[str], typer.Argument(metavar="FILE", help="Catalogues, as paths or URLs. Several are stacked.")]
Elements = Annotated[
    str | None, typer.Option(metavar="LIST", help='The elements or ratios to use, such as "Fe,Mg,Ti II,[Y/Mg]".')
]


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Offer each field of a command's dataclass parameters as an option, so that commands can share them."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in parameters.items() if is_dataclass(each.annotation)
    }
    offered = [each for name, each in parameters.items() if name not in groups]
    offered += [each for group in groups.values() for each in inspect.signature(group).parameters.values()]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        built = {
            name: group(**{each.name: given.pop(each.name) for each in fields(group)}) for name, group in groups.items()
        }
        command(**given, **built)

    run.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in offered])  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in offered}
    return run
