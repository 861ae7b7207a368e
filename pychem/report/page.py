"""The report as one HTML file, figures included."""

import base64
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

import pychem

if TYPE_CHECKING:
    import matplotlib.figure

FigureFormat = Literal["pdf", "svg", "png"]


@dataclass(frozen=True)
class Figure:
    #: Its file's name, without the ending.
    name: str
    caption: str
    draw: Callable[[], "matplotlib.figure.Figure"]

    def render(self, format: FigureFormat | None = None) -> tuple[bytes, bytes]:
        """The PNG for the page, and the figure's own file: for print in ``format``, and otherwise that PNG."""
        from pychem.plot import saving

        screen = saving.for_screen(figure := self.draw())
        return screen, saving.for_print(figure, format) if format else screen


@dataclass(frozen=True)
class Section:
    title: str
    #: Paragraphs, tables and figures, in order. All text is plain, and is escaped.
    parts: Sequence[str | pd.DataFrame | Figure]


@dataclass(frozen=True)
class Page:
    title: str
    #: The answer, in a few sentences. Commands print these too.
    findings: Sequence[str]
    sections: Sequence[Section]

    @property
    def figures(self) -> list[Figure]:
        return [part for section in self.sections for part in section.parts if isinstance(part, Figure)]

    def html(self, pngs: Mapping[str, bytes]) -> str:
        """``pngs`` holds each figure's image, by its name."""
        import jinja2

        templates = jinja2.Environment(loader=jinja2.PackageLoader("pychem.report", ""), autoescape=True)
        templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
        templates.filters["rows"] = _rows
        templates.tests["figure"] = lambda part: isinstance(part, Figure)
        return templates.get_template("page.html").render(page=self, pngs=pngs, version=pychem.__version__)


def _rows(table: pd.DataFrame) -> Iterator[tuple[str, ...]]:
    return zip(*(_cells(column) for _, column in table.items()), strict=True)


def _cells(column: pd.Series) -> list[str]:
    """Rounded numbers keep their trailing zeros, so that they line up. Missing values are blank."""
    form = ""
    if column.dtype.kind == "f":
        values = column.dropna().to_numpy()
        form = next((f"z.{places}f" for places in range(5) if np.array_equal(values, values.round(places))), "")
    return ["" if missing else format(cell, form) for cell, missing in zip(column, column.isna(), strict=True)]
