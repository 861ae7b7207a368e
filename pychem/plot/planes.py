"""Stars as points."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import is_color_like
from numpy.typing import ArrayLike

from pychem.catalog import Catalog
from pychem.core.errors import InputError
from pychem.plot import style

if TYPE_CHECKING:
    from pychem.gce import Track, Tracks

MOST_LEVELS = 12
AXIS_LABELS = {
    "age": "Age (Gyr)",
    "R": "R (kpc)",
    "z": "z (kpc)",
    "Teff": r"$T_\mathrm{eff}$ (K)",
    "logg": "log $g$",
    "snr": "S/N",
}
# Users may give a marker's looks as they would to matplotlib's `plot`.
_SCATTER_NAMES = {"mec": "edgecolors", "markeredgecolor": "edgecolors", "lw": "linewidths", "linewidth": "linewidths"}


class HasTracks(Protocol):
    """A result, such as a fit, that holds model tracks."""

    @property
    def tracks(self) -> "Tracks": ...


def plane(
    stars: Catalog,
    x: str,
    y: str,
    color: str | ArrayLike | None = None,
    *,
    errors: bool = False,
    tracks: "Track | Tracks | HasTracks | None" = None,
    label: str = "",
    ax: Axes | None = None,
    **look: object,
) -> Axes:
    """Draw stars in the plane of two abundance ratios or columns.

    Parameters
    ----------
    stars : Catalog
        The stars.
    x, y : str
        Any ratio such as ``"[Mg/Fe]"`` (dex), ``"age"`` (Gyr), or the name of a column.
    color : str or array_like, optional
        A ratio or column, a value for each star, or one of matplotlib's colours. Real numbers get a colour bar, and
        names or a few integers a legend.
    errors : bool
        Whether to draw each star's 1σ error bars, on the axes that have errors.
    tracks : Track, Tracks or Fit, optional
        Models to draw over the stars. Each axis must then be a ratio or ``"age"``.
    label : str
        The title of the colour bar or legend. For stars of one colour, their entry in a legend.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.
    **look
        Keywords of matplotlib's ``scatter``, such as ``s``, ``alpha``, ``marker``, ``cmap`` and ``vmin``.

    Returns
    -------
    matplotlib.axes.Axes
        The axes; ``.figure.savefig(path)`` saves them.

    Examples
    --------
    >>> from pychem import gce, plot
    >>> tracks = gce.evolve(gce.FIDUCIALS)
    >>> stars = gce.mock_stars(tracks, 100, errors=0.03, rng=1)
    >>> plot.plane(stars, "[Fe/H]", "[Mg/Fe]", color="origin", errors=True, tracks=tracks, alpha=0.7).get_ylabel()
    '[Mg/Fe]'
    """
    if not isinstance(stars, Catalog):
        raise InputError(
            f"plot.plane needs a Catalog, not a {type(stars).__name__}. catalog.read makes one of a table."
        )
    across, up = stars[x], stars[y]
    look = {_SCATTER_NAMES.get(name, name): value for name, value in look.items()}
    if size := look.pop("markersize", look.pop("ms", None)):
        look["s"] = np.square(np.asarray(size))
    values: Any = look.pop("c", color)
    if isinstance(values, str | tuple) and is_color_like(values) and not (isinstance(values, str) and values in stars):
        values, look = None, {"color": values} | look
    elif isinstance(values, str):
        values, label = stars[values], label or values
    if values is not None and np.shape(values) != (len(stars),):
        raise InputError(f"color needs a column's name, or one value for each of the {len(stars):,} stars.")
    ax = ax or style.panels(size=(6, 4.2), top=0.2, right=0.8)[1][0, 0]
    if errors:
        _error_bars(ax, stars, x, y)
    try:
        points(ax, across, up, values, label, "upper right", **look)
    except AttributeError as error:
        raise InputError(f"plot.plane takes the keywords of matplotlib's scatter: {error}.") from None
    if tracks is not None:
        _draw_tracks(ax, getattr(tracks, "tracks", tracks), x, y)
    ax.set(xlabel=axis_label(x), ylabel=axis_label(y))
    return ax


def axis_label(name: str) -> str:
    return AXIS_LABELS.get(name) or style.literal(name)


def _error_bars(ax: Axes, stars: Catalog, x: str, y: str) -> None:
    def error_of(name: str) -> np.ndarray:
        try:
            return stars.error(name)
        except InputError:
            return np.full(len(stars), np.nan)

    centres, sizes = np.column_stack([stars[x], stars[y]]), np.column_stack([error_of(x), error_of(y)])
    if not (sizes > 0).any():
        raise InputError(f"{stars.source} gives no errors for {x} or {y}, so there are no error bars to draw.")
    for axis, direction in enumerate(np.eye(2)):
        arms = sizes[:, [axis]] * direction
        style.lines(ax, np.stack([centres - arms, centres + arms], axis=1), color="#BBBBBB", linewidth=0.5)


def _draw_tracks(ax: Axes, tracks: Any, x: str, y: str) -> None:
    # Tracks start at vanishing metallicity, far from any star, and must not stretch the axes.
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    named = tracks if isinstance(tracks, Mapping) else {"Model": tracks}
    for index, (name, track) in enumerate(named.items()):
        dashes = style.DASHES[index % len(style.DASHES)]
        ax.plot(
            _along(track, x), _along(track, y), color=style.INK, linestyle=dashes, label=style.literal(name), zorder=3
        )
    if 1 < len(named) <= len(style.DASHES):
        legend(ax, loc="upper right", title=(old := ax.get_legend()) and old.get_title().get_text())


def _along(track: "Track", name: str) -> np.ndarray:
    if name == "age":
        return track.age
    elements = [species.split()[0] for species in name.strip("[]").split("/") if species.strip()]
    if len(elements) != 2 or not set(elements) <= {"H", *track.elements}:
        raise InputError(f"The models do not give {name}. They give age, and ratios of {', '.join(track.elements)}.")
    return track.ratio(*elements)


def points(
    ax: Any,
    x: np.ndarray,
    y: np.ndarray,
    color: ArrayLike | None,
    /,
    label: str = "",
    loc: str = "upper right",
    **look: Any,
) -> None:
    dots = _dots(len(x), look)
    if color is None:
        ax.scatter(x, y, **(dots | {"color": style.BLUE, "label": style.literal(label), "zorder": 2} | look))
        return
    values = np.asarray(color)
    if values.dtype.kind == "f" or (values.dtype.kind in "iu" and len(np.unique(values)) > MOST_LEVELS):
        shades = ax.scatter(x, y, c=values, **(dots | {"cmap": style.SCALE, "plotnonfinite": True} | look))
        shades.set_cmap(shades.get_cmap().with_extremes(bad="#CCCCCC"))
        ax.figure.colorbar(shades, ax=ax, label=axis_label(label), fraction=0.04, pad=0.02)
        return
    common = pd.Series(values).value_counts().index[:MOST_LEVELS]
    levels = sorted(common) if values.dtype.kind in "iu" else [each for each in pd.unique(values) if each in common]
    codes = pd.Index(levels).get_indexer(values)
    by_group(ax, x, y, codes + 1, ["other", *(str(level) or "none" for level in levels)], **look)
    legend(ax, title=style.literal(label), loc=loc)


def by_group(
    ax: Any,
    x: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    names: list[str] | None = None,
    shrink: float = 1,
    **look: Any,
) -> None:
    """Groups from 1, each in its colour, and 0 in grey. The largest go first, so that they hide no other."""
    sizes = np.bincount(groups)
    for group in np.flatnonzero(sizes).tolist():
        members = groups == group
        own = {
            "marker": style.marker(group - 1),
            "color": style.colour(group - 1) if group else "#BBBBBB",
            "zorder": 2 - sizes[group] / len(x),
            "label": style.literal(names[group] if names else f"Group {group}"),
        }
        if look:
            given = {
                name: np.asarray(each)[members] if np.shape(each) == x.shape else each for name, each in look.items()
            }
            ax.scatter(x[members], y[members], **(_dots(len(x), look) | own | given))
        else:  # Several times faster than scatter, which counts in a figure of many panels.
            ax.plot(x[members], y[members], linestyle="", ms=dot_size(len(x)) * shrink, markeredgewidth=0, **own)


def legend(holder: Any, *arguments: Any, **options: Any) -> None:
    for handle in holder.legend(*arguments, fontsize=9, **options).legend_handles:
        if isinstance(handle, PathCollection):
            handle.set_sizes([36])
        elif hasattr(handle, "set_markersize"):
            handle.set_markersize(6)


def _dots(count: int, look: Mapping[str, Any]) -> dict[str, Any]:
    # A marker that the user chooses may be all outline, as a cross is.
    outlined = look.keys() & {"marker", "edgecolor", "edgecolors"}
    return {"s": dot_size(count) ** 2, "linewidths": 0.6 if outlined else 0}


def dot_size(count: int) -> float:
    return float(np.clip(18 / max(count, 1) ** 0.25, 1.2, 5.5))
