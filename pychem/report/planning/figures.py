"""The figures of a survey plan."""

from matplotlib.figure import Figure

from pychem.plot import style
from pychem.studies.planning import GOAL, Plan


def chance_map(plan: Plan) -> Figure:
    table = plan.chances.set_index(["error", "stars"])
    chance = table["chance"].unstack()
    figure, ((ax,),) = style.panels(
        size=(1.2 * chance.shape[1] + 1.5, 0.55 * chance.shape[0] + 0.5), top=0.2, right=0.7
    )
    shades = ax.imshow(chance, cmap="cividis", vmin=0, vmax=1, aspect="auto", origin="lower")
    figure.colorbar(shades, ax=ax, label="Chance of separation", pad=0.02, format="{x:.0%}")
    for (error, stars), row in table.iterrows():
        place = chance.columns.get_loc(stars), chance.index.get_loc(error)
        text = f"{row['chance']:.0%}\n{100 * row['low']:.0f} to {100 * row['high']:.0f}"
        ax.text(
            place[0],
            place[1],
            text,
            ha="center",
            va="center",
            fontsize=9,
            color="black" if row["chance"] > 0.5 else "white",
        )
    ax.set_xticks(range(chance.shape[1]), chance.columns)
    ax.set_yticks(range(chance.shape[0]), chance.index)
    ax.set(xlabel="Stars", ylabel="Error in each [X/H] (dex)")
    return figure


def element_ranking(plan: Plan) -> Figure:
    table = plan.elements
    figure, ((upper,), (lower,)) = style.panels(2, 1, size=(8.5, 2), left=1, top=0.2, gap=(0, 0.15), sharex=True)
    labels = [table["element"][0], *("+" + table["element"][1:])]
    reach = [table["chance"] - table["low"], table["high"] - table["chance"]]
    upper.errorbar(labels, table["chance"], reach, marker="o", color=style.BLUE, capsize=3)
    upper.axhline(GOAL, color=style.INK, linestyle="--", linewidth=1)
    upper.set(ylabel="Chance of separation", ylim=(-0.03, 1.03))
    upper.yaxis.set_major_formatter("{x:.0%}")
    lower.plot(labels, table["score"], marker="o", color=style.VERMILION)
    lower.set(xlabel="Elements, each added to those before it", ylabel="Mean score")
    return figure
