"""One call that writes any result."""

import importlib
import os
from pathlib import Path
from typing import NamedTuple

from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.report.folder import ResultFolder
from pychem.report.page import FigureFormat, Page, Section
from pychem.report.table_files import TableFormat

#: The page of a plain table shows this many rows. Its file has them all.
ROWS_SHOWN = 200


class _Writer(NamedTuple):
    package: str
    function: str
    command: str


# By the name of the result's class, so that writing one workflow's result imports no other workflow.
_WRITERS = {
    "Histories": _Writer("histories", "write", "histories"),
    "Plan": _Writer("planning", "write", "plan"),
    "Populations": _Writer("populations", "write", "cluster"),
    "StarTree": _Writer("trees", "write", "tree"),
    "Fit": _Writer("fit", "write", "fit"),
    "Mergers": _Writer("mergers", "write", "mergers study"),
    "Verdict": _Writer("mergers", "write_verdict", "mergers classify"),
}


def write(
    result: Tabular,
    folder: str | os.PathLike[str],
    *,
    format: FigureFormat | None = None,
    tables: TableFormat = "csv",
    **options: object,
) -> Path:
    """Write a result to a folder, as its command would.

    The result of a whole workflow gets that workflow's tables, figures, ``summary.json`` and ``report.html``. Any
    other result gets its table, and a tree its Newick file too.

    Parameters
    ----------
    result : Tabular
        Any result of pychem's.
    folder : str or path
        It is made if need be. Only files that an earlier result of the same kind left there are replaced.
    format : {"pdf", "svg", "png"}, optional
        The format of figures for print; PNG then has 300 dots an inch. By default they are PNG for the screen.
    tables : {"csv", "fits", "ecsv"}
        The format of the tables.
    **options
        Passed to the workflow's own writer, such as ``seed``, which is recorded, or a tree's ``color``.

    Returns
    -------
    pathlib.Path
        The path of ``report.html``.

    Examples
    --------
    >>> import tempfile
    >>> from pychem import gce, report
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     page = report.write(gce.evolve(gce.MW_FID), folder, tables="ecsv")
    ...     sorted(file.name for file in page.parent.iterdir())
    ['report.html', 'summary.json', 'table.ecsv']
    """
    kind = type(result).__name__
    if writer := _WRITERS.get(kind):
        function = getattr(importlib.import_module(f"pychem.report.{writer.package}"), writer.function)
        return function(result, ResultFolder(folder, writer.command, format=format, tables=tables), **options)
    if not hasattr(result, "to_pandas"):
        raise InputError(f"report.write needs one of pychem's results, and was given a {kind}.")
    if options:
        raise InputError(f"A {kind} is written without options, and was given {', '.join(options)}.")
    table = result.to_pandas()
    table = table.reset_index(drop=not any(table.index.names))
    shown = f"The first {ROWS_SHOWN} of {len(table):,} rows" if len(table) > ROWS_SHOWN else "The table"
    page = Page(kind, [repr(result)], [Section(shown, [table.head(ROWS_SHOWN).round(4)])])
    newick = {"tree.nwk": result.to_newick() + "\n"} if hasattr(result, "to_newick") else {}
    place = ResultFolder(folder, f"report.write({kind})", format=format, tables=tables)
    return place.write(page, {"rows": len(table)}, {"table.csv": table} | newick)
