"""The shape of the abundances, and the first split."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from pychem import populations
from pychem.plot import planes, style
from pychem.populations.chemistry import alpha_boundary
from pychem.studies.populations import Populations


def main_plane(study: Populations, ax: Axes, groups: np.ndarray, names: list[str] | None = None) -> None:
    """[Mg/Fe] against [Fe/H] or, without them, the first and last of the ratios used; for the stars shown."""
    labels = study.hierarchy.abundances.labels
    x, y = ("[Fe/H]", "[Mg/Fe]") if study.paper.high_alpha is not None else (labels[0], labels[-1])
    planes.by_group(ax, study.stars[x][study.paper.shown], study.stars[y][study.paper.shown], groups, names)
    ax.set(xlabel=planes.axis_label(x), ylabel=planes.axis_label(y))
    ax.locator_params(nbins=5)


def by_eye(study: Populations) -> Figure:
    figure, ((ax,),) = style.panels(size=(7, 4), top=0.2)
    main_plane(study, ax, *_with_disputed(study))
    iron = np.sort([np.nanmin(study.stars["[Fe/H]"]), 0, np.nanmax(study.stars["[Fe/H]"])])
    ax.plot(iron, alpha_boundary(iron), color=style.INK, label="By eye", scalex=False, scaley=False)
    planes.legend(ax, loc="upper right")
    return figure


def two_groups(study: Populations) -> Figure:
    cases = {f"All {len(study.hierarchy.abundances.labels)} dimensions": study.paper.cuts[2].groups[study.paper.shown]}
    cases |= {f"{name} in 2-D": groups for name, groups in study.paper.embedded_groups.items()}
    figure, (axes,) = style.panels(1, len(cases), size=(3.4, 3), gap=(0.15, 0), sharex=True, sharey=True)
    for ax, (name, groups) in zip(axes, cases.items(), strict=True):
        main_plane(study, ax, groups)
        style.title(ax, f"{name}: {(groups == 1).sum():,} and {(groups == 2).sum():,}")
        ax.label_outer()
    planes.legend(axes[0], loc="upper right")
    return figure


def projections(study: Populations) -> Figure:
    scores = study.paper.components.x[study.paper.shown]
    views = [("PC1", "PC2", scores[:, [0, 1]]), ("PC1", "PC3", scores[:, [0, 2]])]
    if "Isomap" in study.paper.embeddings:
        views.append(("Isomap 1", "Isomap 2", study.paper.embeddings["Isomap"]))
    figure, (axes,) = style.panels(1, len(views), size=(3, 3), top=0.5)
    for ax, (x, y, points) in zip(axes, views, strict=True):
        planes.by_group(ax, points[:, 0], points[:, 1], *_with_disputed(study))
        ax.set(xlabel=x, ylabel=y)
    planes.legend(figure, *axes[0].get_legend_handles_labels(), loc="upper center", ncols=3, frameon=False)
    return figure


def correlations(study: Populations) -> Figure:
    order, labels, colours = _by_family(study)
    side = max(4, 0.26 * len(order))
    figure, ((ax,),) = style.panels(size=(side + 0.5, side), left=1.2, right=0.8, top=0.6, bottom=1.1)
    matrix = np.atleast_2d(np.corrcoef(study.hierarchy.points[:, order].T))
    figure.colorbar(
        ax.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1), ax=ax, label="Correlation", fraction=0.045, pad=0.03
    )
    ax.set_xticks(range(len(order)), labels, rotation=90)
    ax.set_yticks(range(len(order)), labels)
    for tick, colour in zip([*ax.get_xticklabels(), *ax.get_yticklabels()], colours * 2, strict=True):
        tick.set_color(colour)
    for edge in np.flatnonzero(np.array(colours[1:]) != np.array(colours[:-1])) + 0.5:
        ax.axhline(edge, color=style.INK, linewidth=0.8)
        ax.axvline(edge, color=style.INK, linewidth=0.8)
    _family_legend(figure, colours)
    return figure


def loadings(study: Populations) -> Figure:
    order, labels, colours = _by_family(study)
    rotation = study.paper.components.rotation[order, :3]
    figure, axes = style.panels(
        rotation.shape[1], 1, size=(8.5, 1.4), top=0.5, bottom=1.1, gap=(0, 0.1), sharex=True, sharey=True
    )
    for index, ax in enumerate(axes.flat):
        ax.bar(labels, rotation[:, index], color=colours)
        ax.axhline(0, color=style.INK, linewidth=0.6)
        ax.set(ylabel=f"PC{index + 1} ({study.paper.components.explained[index]:.0%})")
    axes[-1, 0].tick_params(axis="x", rotation=90)
    _family_legend(figure, colours)
    return figure


def _with_disputed(study: Populations) -> tuple[np.ndarray, list[str]]:
    groups, disputed = study.paper.cuts[2].groups, study.paper.disputed
    names = ["", "Group 1 of 2", "Group 2 of 2", "High-α by eye, but in the low-α group"]
    return (groups if disputed is None else np.where(disputed, 3, groups))[study.paper.shown], names


def _by_family(study: Populations) -> tuple[list[int], list[str], list[str]]:
    labels = study.hierarchy.abundances.labels
    families = [list(populations.FAMILIES).index(populations.family(label)) for label in labels]
    order = sorted(range(len(labels)), key=families.__getitem__)
    return order, [labels[k] for k in order], [style.colour(families[k]) for k in order]


def _family_legend(figure: Figure, colours: list[str]) -> None:
    handles = [
        Patch(color=style.colour(k), label=name)
        for k, name in enumerate(populations.FAMILIES)
        if style.colour(k) in colours
    ]
    figure.legend(handles=handles, loc="upper center", ncols=len(handles), frameon=False, fontsize=9, columnspacing=1)
