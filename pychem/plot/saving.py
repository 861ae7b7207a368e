"""A finished figure as the bytes of a file."""

import io

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator, FixedLocator

PRINT_DPI = 300
#: More points than this are drawn as pixels inside a vector figure, which would otherwise take minutes to open.
MOST_VECTOR_POINTS = 5000
# Journals refuse Type 3 fonts. With a fixed salt and no date, the same figure gives the same file.
_PRINT_SETTINGS = {"pdf.fonttype": 42, "svg.hashsalt": "pychem"}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


def for_screen(figure: Figure) -> bytes:
    _fix_ticks(figure)
    figure.savefig(file := io.BytesIO(), format="png", pil_kwargs={"compress_level": 3})
    return file.getvalue()


def for_print(figure: Figure, format: str) -> bytes:
    for ax in figure.axes:
        dots = [(line, len(line.get_xydata())) for line in ax.lines if line.get_linestyle() == "None"]  # type: ignore[arg-type]
        for artist, count in (*dots, *((each, len(each.get_offsets())) for each in ax.collections)):  # type: ignore[arg-type]
            artist.set_rasterized(artist.get_rasterized() or count > MOST_VECTOR_POINTS)
    with matplotlib.rc_context(_PRINT_SETTINGS):  # type: ignore[arg-type]
        figure.savefig(
            file := io.BytesIO(), format=format, dpi=PRINT_DPI, metadata=_UNDATED[format], bbox_inches="tight"
        )
    return file.getvalue()


def _fix_ticks(figure: Figure) -> None:
    """Ticks are half the time to draw, and matplotlib would also make one beyond each end of every axis."""
    for ax in figure.axes:
        if ax.get_aspect() != "auto" and ax.get_adjustable() == "datalim":
            continue  # Its limits are settled only as it is drawn.
        for axis in (ax.xaxis, ax.yaxis):
            if type(locator := axis.get_major_locator()) is AutoLocator:
                low, high = sorted(axis.get_view_interval())
                slack = 1e-10 * (high - low)
                axis.set_major_locator(FixedLocator([at for at in locator() if low - slack <= at <= high + slack]))
            if not axis.get_label_text():
                axis.set_label_coords(0, 0)  # Or every tick would be measured, to place an empty label.
