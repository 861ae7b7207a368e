"""The verdict on how many histories there are, as the reports of trees, groups and fits give it.

None stands for a run that made no test.
"""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pychem.inference import HistoryVerdict
from pychem.report.page import Figure, Section
from pychem.report.phrases import listed
from pychem.studies import referee

if TYPE_CHECKING:
    import matplotlib.figure

FILES = ("histories.png",)
#: A star with a higher probability than this counts as placed.
SURE = 0.9
MOST_PLANES, MOST_DRAWN = 3, 5000

_NUMBERS = {2: "Two", 3: "Three", 4: "Four"}
_METHOD = (
    "The best one-zone history is held against mixtures of histories that share their yields. Each element's yield, "
    "its slope with [Fe/H] and its scatter are free, and so is a smooth selection in time and in [Fe/H]. Histories "
    "count as separate only if their mixture is much likelier and stars are scarce between them. Where tracks "
    "converge, the shares and the probabilities rest on the model more than on the stars. Ages are not used."
)


def findings(found: HistoryVerdict | None, *, caution: bool = True) -> list[str]:
    """The first lines of a report: the answer, and then the evidence.

    Studies that review their histories themselves, and give their own warnings, need no ``caution``.
    """
    if found is None:
        return []
    if found.verdict == "untested":
        return [f"Histories: untested. {found.reason} No division of these stars should be read as separate origins."]
    answer = " ".join([f"Histories: {found.verdict}.", _answer(found), *(_cautions(found) if caution else ())])
    return [answer, f"{found.reason} {_basis(found)}"]


def section(found: HistoryVerdict | None) -> Section | None:
    if found is None:
        return None
    parts: list[str | pd.DataFrame | Figure] = [*findings(found, caution=False)]
    if found.verdict == "several":
        parts.append(_histories_table(found))
    if found.best:
        parts += [Figure("histories", _caption(found), partial(planes, found)), _METHOD, _fits_table(found)]
    return Section("One history or more?", parts)


def summary(found: HistoryVerdict | None) -> dict[str, Any] | None:
    """The entry ``histories`` of summary.json."""
    if found is None:
        return None
    valley = found.valley
    return {
        "verdict": found.verdict,
        "reason": found.reason,
        "count": found.count,
        "shares": found.shares.tolist() if found.count else None,
        "abundances": list(found.labels),
        "stars_fitted": found.n_fitted,
        "log_likelihood_gains": found.gains.tolist(),
        "valley": valley and {"peak": valley.peak, "between": valley.between, "significance": valley.significance},
    }


def planes(found: HistoryVerdict) -> "matplotlib.figure.Figure":
    """The stars and the fitted tracks in the first few planes of [X/Fe] and [Fe/H]."""
    from pychem.plot import planes, style

    assert found.best
    several, labels = found.verdict == "several", found.labels[1 : MOST_PLANES + 1]
    rows = _some_rows(found)
    stars, size = found.stars[rows], (5.0, 3.6) if len(labels) == 1 else (3.2, 3.0)
    figure, axes = style.panels(1, len(labels), size=size, top=0.2, gap=(0.95, 0))
    names = ["", *(f"History {k}" for k in range(1, len(found.shares) + 1))]
    iron = stars[found.labels[0]]
    for column, (ax, label) in enumerate(zip(axes[0], labels, strict=True), 1):
        ratio = label.replace("/H]", "/Fe]")
        if several:
            planes.by_group(ax, iron, stars[ratio], found.history[rows], names)
        else:
            planes.points(ax, iron, stars[ratio], None)
        fitted = found.best.likelihood.data.values
        fitted_ratio = fitted[:, column] - fitted[:, 0] * (ratio != label)
        ax.set(xlim=_limits(fitted[:, 0]), ylim=_limits(fitted_ratio), xlabel=found.labels[0], ylabel=ratio)
        for places, weights in found.best.curves:
            # A track runs on where it has next to no stars, and nothing holds it there.
            held = places[(weights.cumsum() > 0.005) & (weights[::-1].cumsum()[::-1] > 0.005)]
            ax.plot(held[:, 0], held[:, column] - held[:, 0] * (ratio != label), color=style.INK, zorder=3)
    if several:
        planes.legend(axes[0, 0], loc="lower left")
    return figure


def _limits(values: np.ndarray) -> tuple[float, float]:
    low, high = np.nanpercentile(values, [0.3, 99.7])
    margin = 0.1 * (high - low) + 0.02
    return low - margin, high + margin


def _answer(found: HistoryVerdict) -> str:
    if found.verdict == "one":
        return (
            "A single chemical history explains these stars, as far as their number and their errors can show. "
            "Branches and groups are its stages, and are no evidence of separate origins."
        )
    if found.verdict == "broadened":
        return (
            "One chemical history is not enough, but the stars do not part cleanly. A disc, overlapping systems or "
            "systematic errors would all do that, so branches and groups are no evidence of separate origins."
        )
    return (
        f"{_NUMBERS[len(found.shares)]} separate chemical histories hold {listed(found.shares, '.0%')} of the stars, "
        f"and {(found.probabilities.max(axis=1) > SURE).mean():.0%} of the stars belong to one of them with a "
        f"probability above {SURE}."
    )


def _cautions(found: HistoryVerdict) -> list[str]:
    """Dwarfs and giants, or two surveys, can be offset so cleanly that they pass for two histories."""
    if found.verdict != "several":
        return []
    rows = _some_rows(found)
    systematics = referee.review(found.history[rows], found.stars[rows], rng=0).systematics
    return [
        f"Caution: these histories follow {each.name}, and a systematic offset with {each.name} would look the same."
        for each in systematics
        if each.explains
    ]


def _some_rows(found: HistoryVerdict) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(len(found.stars))[:MOST_DRAWN])


def _basis(found: HistoryVerdict) -> str:
    total = len(found.stars)
    stars = f"all {total:,} stars" if found.n_fitted == total else f"{found.n_fitted:,} of the {total:,} stars"
    return f"The fits use {', '.join(found.labels)} of {stars}{', drawn at random' * found.is_subsample}."


def _caption(found: HistoryVerdict) -> str:
    tracks = len(found.best.curves) if found.best else 0
    caption = "The stars, and the best single history." if tracks == 1 else f"The stars, and the best {tracks} tracks."
    if tracks > len(found.shares):
        caption += " Tracks with no valley between them are not counted as separate histories."
    return caption + (f" {MOST_DRAWN:,} stars are drawn." if len(found.stars) > MOST_DRAWN else "")


def _histories_table(found: HistoryVerdict) -> pd.DataFrame:
    ratios = [found.labels[0], *(label.replace("/H]", "/Fe]") for label in found.labels[1 : MOST_PLANES + 1])]
    numbers = range(1, len(found.shares) + 1)
    medians = pd.DataFrame({f"Median {ratio}": found.stars[ratio] for ratio in ratios}).groupby(found.history).median()
    table = medians.reindex(numbers).map("{:.2f}".format).replace("nan", "")
    table.insert(0, "Share", [f"{share:.1%}" for share in found.shares])
    table.insert(1, "Stars likeliest in it", [f"{(found.history == k).sum():,}" for k in numbers])
    return table.rename_axis("History").reset_index()


def _fits_table(found: HistoryVerdict) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Tracks fitted": range(1, len(found.fits) + 1),
            "Gain in log likelihood": [f"{gain:.1f}" for gain in found.gains],
            "Median scatter beyond the errors (dex)": [f"{np.median(fit.scatter[1:]):.3f}" for fit in found.fits],
            "Outliers": [f"{fit.outlier.mean():.1%}" for fit in found.fits],
        }
    )
