"""A command's result folder. Its ``summary.json`` lists the files there that are pychem's to replace."""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

import pandas as pd

import pychem
from pychem.core import forks, progress
from pychem.core.errors import InputError
from pychem.report.files import Paths, replace_files, spare_inputs
from pychem.report.page import FigureFormat, Page
from pychem.report.table_files import TableFormat, table_bytes

if TYPE_CHECKING:
    from pychem.stats import Engine

SUMMARY, REPORT = "summary.json", "report.html"


class ResultFolder:
    """Make one before the work starts: it refuses at once a place that cannot take the results.

    ``files`` names all that the command may write, with tables as ``.csv`` and figures as ``.png``, whatever
    ``tables`` and ``format`` make of them. ``inputs`` are the files that it reads.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        command: str,
        files: Iterable[str] = (),
        *,
        inputs: Paths = (),
        format: str | None = None,
        tables: str = "csv",
    ) -> None:
        if format not in (None, *get_args(FigureFormat)):
            raise InputError(f"Figures are written as pdf, svg or png, not {format!r}.")
        if tables not in get_args(TableFormat):
            raise InputError(f"Tables are written as csv, fits or ecsv, not {tables!r}.")
        self.path, self.command, self.inputs = Path(path), command, tuple(inputs)
        self.format, self.tables = cast(FigureFormat | None, format), cast(TableFormat, tables)
        #: For a long run's partial results. It goes when the result is written.
        self.unfinished = self.path / ".pychem-unfinished"
        nearest = next(each for each in (self.path, *self.path.absolute().parents) if each.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, and the results need a folder.")
        if not os.access(nearest, os.W_OK):
            raise InputError(f"{nearest} is not writable. Choose another folder.")
        self._refuse_others([SUMMARY, REPORT, *map(self._named, files)])

    def write(self, page: Page, summary: Mapping[str, Any], files: Mapping[str, pd.DataFrame | str | bytes]) -> Path:
        """Write the report, its figures, the summary and these tables and texts. Returns the report's path."""
        items = {self._named(name): item for name, item in files.items()}
        figures = {self._named(f"{figure.name}.png"): figure for figure in page.figures}
        names = [*items, *figures, REPORT]
        self._refuse_others([SUMMARY, *names])
        contents = {name: self._bytes(item) for name, item in items.items()}
        on_page = {}
        with progress.step("Drawing figures", len(figures), "figures"):
            rendered = forks.results_of([partial(figure.render, self.format) for figure in figures.values()])
            for (name, figure), images in zip(figures.items(), rendered, strict=True):
                on_page[figure.name], contents[name] = images
                progress.advance("figures")
        contents[REPORT] = page.html(on_page).encode()

        outdated = self._own() - {SUMMARY, *names}
        record = {"pychem": pychem.__version__, "command": self.command, **summary, "files": names}
        text = json.dumps(record, indent=2, ensure_ascii=False, allow_nan=False, default=_plain)
        # The summary goes first, so that every file in place is always listed.
        replace_files(self.path, {SUMMARY: (text + "\n").encode()} | contents)
        for file in self.path.iterdir():
            if file.name in outdated:
                file.unlink()
        shutil.rmtree(self.unfinished, ignore_errors=True)
        return self.path / REPORT

    def _named(self, name: str) -> str:
        stem, _, ending = name.rpartition(".")
        return f"{stem}.{ {'csv': self.tables, 'png': self.format or 'png'}.get(ending, ending) }"

    def _bytes(self, item: pd.DataFrame | str | bytes) -> bytes:
        if isinstance(item, pd.DataFrame):
            return table_bytes(item, self.tables)
        return item.encode() if isinstance(item, str) else item

    def _own(self) -> set[str]:
        try:
            record = json.loads((self.path / SUMMARY).read_bytes())
            return {SUMMARY, *record["files"]} if record["pychem"] and record["command"] == self.command else set()
        except (OSError, ValueError, KeyError, TypeError):
            return set()

    def _refuse_others(self, names: Iterable[str]) -> None:
        own = self._own()
        spare_inputs(self.inputs, (self.path / name for name in {*names, *own}))
        if others := [name for name in set(names) - own if os.path.lexists(self.path / name)]:
            raise InputError(
                f"{self.path} holds {', '.join(sorted(others))}, which `pychem {self.command}` did not write. "
                "Nothing was changed; choose another folder."
            )


def provenance(seed: int | None, engine: "Engine | None") -> dict[str, Any]:
    """What every summary starts with."""
    return {"seed": seed, "engine": engine and engine.name, "versions": engine.versions if engine else {}}


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
