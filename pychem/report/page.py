"""The report as one HTML file, figures included."""

import base64
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

import pychem
from pychem.report.files import FigureFormat

if TYPE_CHECKING:
    import matplotlib.figure

PRINT_DPI = 300
#: More points than this are drawn as pixels inside a vector figure, which would otherwise take minutes to open.
MOST_VECTOR_POINTS = 5000
# Journals refuse Type 3 fonts. With a fixed salt and no date, the same figure gives the same file.
_PRINT_SETTINGS = {"pdf.fonttype": 42, "svg.hashsalt": "pychem"}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


@dataclass(frozen=True)
class Figure:
    #: Its file's name, without the ending.
    name: str
    caption: str
    draw: Callable[[], "matplotlib.figure.Figure"]

    def render(self, format: FigureFormat | None = None) -> tuple[bytes, bytes]:
        """The PNG for the page, and the figure's own file: for print in ``format``, and otherwise that PNG."""
        import matplotlib

        figure, screen, printed = self.draw(), io.BytesIO(), io.BytesIO()
        figure.savefig(screen, format="png", pil_kwargs={"compress_level": 3})
        if not format:
            return screen.getvalue(), screen.getvalue()
        for ax in figure.axes:
            dots = [(line, len(line.get_xydata())) for line in ax.lines if line.get_linestyle() == "None"]  # type: ignore[arg-type]
            for artist, count in (*dots, *((each, len(each.get_offsets())) for each in ax.collections)):  # type: ignore[arg-type]
                artist.set_rasterized(artist.get_rasterized() or count > MOST_VECTOR_POINTS)
        with matplotlib.rc_context(_PRINT_SETTINGS):  # type: ignore[arg-type]
            figure.savefig(printed, format=format, dpi=PRINT_DPI, metadata=_UNDATED[format], bbox_inches="tight")
        return screen.getvalue(), printed.getvalue()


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
        templates.tests["figure"] = lambda part: isinstance(part, Figure)
        return templates.get_template("page.html").render(page=self, pngs=pngs, version=pychem.__version__)
