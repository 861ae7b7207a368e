"""The result folder of a survey plan."""

from functools import partial
from pathlib import Path

from pychem.report.folder import ResultFolder, provenance
from pychem.report.page import Figure, Page, Section
from pychem.report.phrases import listed, made_with
from pychem.report.planning import figures as plot
from pychem.studies.planning import GOAL, Plan

FITTED = (
    "A fitted model is held to real stars only in iron and the elements that have a factor on their yields, which "
    "includes the survey's zero point. The other elements rest on published yields, which can miss by 0.5 dex."
)
_HEADINGS = {
    "element": "Element added",
    "adds": "Gain in score",
    "score": "Mean score",
    "chance": "Chance",
    "low": "95% interval, from",
    "high": "To",
}


def write(plan: Plan, folder: ResultFolder, seed: int | None = None) -> Path:
    method = (
        f"Each design was simulated {plan.trials} times. A tree is cut in two, blind to the stars' origins, at a "
        "long edge that gives about the expected shares. Its score is the share of a history's stars on its own "
        f"side, averaged over the two, and it separates them if that exceeds {plan.threshold:g}. More stars cannot "
        f"help where the histories themselves overlap. The sampling is by {plan.sampling}. "
        f"{made_with(seed, plan.engine)}"
    )
    ranked = f"One set of trials chose the order, and the chances come from another. The dashed line is at {GOAL:.0%}."
    sections = [
        Section(
            "Stars and precision",
            [
                Figure(
                    "chances",
                    f"With all the elements. Under each chance, its 95% interval. A design surely gives {GOAL:.0%} if "
                    "that whole interval does.",
                    partial(plot.chance_map, plan),
                ),
                method,
            ],
        ),
        Section(
            "Elements",
            [
                Figure("elements", f"With {_ranked_at(plan)}. {ranked}", partial(plot.element_ranking, plan)),
                plan.elements.round(3).rename(columns=_HEADINGS),
            ],
        ),
    ]
    summary = provenance(seed, plan.engine) | {
        "inputs": {
            "models": plan.names,
            "parameters": {name: model.parameters() for name, model in plan.models.items()},
            "sampling": plan.sampling,
            "threshold": plan.threshold,
            "trials": plan.trials,
            "ranked_at": _ranked_at(plan),
        },
        "goal": GOAL,
        "fewest_stars": {f"{error:g}": int(stars) for error, stars in plan.fewest_stars().dropna().items()},
        "elements": plan.elements["element"].tolist(),
    }
    page = Page(f"What does it take to tell {' from '.join(plan.names)}?", findings(plan), sections)
    return folder.write(page, summary, {"chances.csv": plan.chances, "elements.csv": plan.elements})


def findings(plan: Plan) -> list[str]:
    enough, best = plan.fewest_stars().dropna(), plan.chances.loc[plan.chances["chance"].idxmax()]
    if len(enough):
        designs = "; ".join(f"{stars:.0f} at {listed(alike.index, 'g')} dex" for stars, alike in enough.groupby(enough))
        first = f"The fewest stars tried that surely give an {GOAL:.0%} chance of separation: {designs}."
    else:
        first = (
            f"No design tried surely gives an {GOAL:.0%} chance of separation. The best, {best['stars']:.0f} stars at "
            f"{best['error']:g} dex with all the elements, gives {best['chance']:.0%}."
        )
    table, count = plan.elements, plan.n_useful
    return [
        first,
        f"With {_ranked_at(plan)}, these elements do as well as any set tried: {', '.join(table['element'][:count])}. "
        f"In fresh trials they give a chance of {table['chance'][count - 1]:.0%}, and all {len(table)} give "
        f"{table['chance'].iloc[-1]:.0%}.",
        *[FITTED] * any(model.scales for model in plan.models.values()),
    ]


def _ranked_at(plan: Plan) -> str:
    stars, sigma = plan.ranked_at
    return f"{stars} stars at {' to '.join(f'{each:g}' for each in sorted({sigma.min(), sigma.max()}))} dex"
