"""The sentences, tables and summary of a referee's checks, which the reports of trees and of groups share."""

from typing import Any, Literal

import pandas as pd

from pychem.report.page import Section
from pychem.report.phrases import listed
from pychem.studies.referee import Recovery, Review, Systematic
from pychem.studies.referee.origins import PURITY, RAND
from pychem.studies.referee.systematics import FOLLOWS

Noun = Literal["group", "branch", "history"]
PLURAL = {"group": "groups", "branch": "branches", "history": "histories"}
#: An adjusted Rand index below this, or a lead smaller than this, is of no use even where it is significant.
NEGLIGIBLE = 0.05


def warnings(review: Review, noun: Noun) -> list[str]:
    """What a reader must know before the result: these belong in a report's first lines."""
    sentences = list(review.lost_origins)
    removed = review.trends.by if review.trends else ()
    for each in review.systematics:
        if not each.explains:
            continue
        if each.name in removed:
            advice = "That is so even with its trends removed."
        elif each.name == "source":
            advice = "Offsets between sources would do that. --detrend source removes them, and real differences too."
        else:
            advice = f"A systematic error would do that; --detrend {_option(each.name)} removes such trends."
        sentences.append(f"Caution: {_hold(each, noun)}. {advice}")
    return sentences


def findings(review: Review, noun: Noun) -> list[str]:
    """The checks that give no cause for a warning, what detrending changed, and the scores against known origins."""
    sentences = [
        f"The {PLURAL[noun]} differ in {each.name} ({each.variance:.0%} of its variance lies between them), but mostly "
        f"because {each.name} goes with [Fe/H] in this sample. That is natural among giants; in stars of one "
        "metallicity it would be a systematic error."
        for each in review.systematics
        if each.follows and not each.explains
    ]
    if clear := [each for each in review.systematics if not each.follows]:
        sentences.append(
            f"The {PLURAL[noun]} are not explained by {listed([each.name for each in clear], joint='or')}: the share "
            f"of the variance that lies between them is {listed([each.variance for each in clear], '.0%')}."
        )
    if review.trends:
        sentences.append(_what_changed(review, noun))
    return sentences + (_against_origins(review.recovery, noun) if review.recovery else [])


def sections(review: Review, noun: Noun) -> list[Section]:
    """The tables behind ``warnings`` and ``findings``."""
    made = [Section("Against known origins", _origin_parts(review.recovery, noun))] if review.recovery else []
    made.append(Section("Against Teff, log g, S/N and source", _systematic_parts(review, noun)))
    if review.trends:
        table = review.trends.table.round(3).set_axis(["Trend removed", "Scatter before", "Scatter after"], axis=1)
        parts = [_what_changed(review, noun), "The table gives standard deviations, in dex."]
        made.append(Section("What detrending changed", [*parts, table.rename_axis("Abundance").reset_index()]))
    return made


def summary(review: Review) -> dict[str, Any]:
    """The entries ``origins``, ``systematics`` and ``detrending`` of a summary."""
    origins = detrending = None
    if review.recovery:
        scores = {name.lower().replace(" ", "_"): score for name, score in review.recovery.scores.items()}
        origins = {name: score.value for name, score in scores.items()} | {
            field: {name: getattr(score, field) for name, score in scores.items()}
            for field in ("chance", "chance_95", "iron_alone")
        }
    if review.trends:
        detrending = {
            "by": review.trends.by,
            "trend_removed": review.trends.table["trend"].dropna().to_dict(),
            "adjusted_rand_index_with_before": review.agreement_with_before,
            "before": review.before and summary(review.before),
        }
    systematics = {
        each.name: {
            "variance_between": each.variance,
            "explains": each.explains,
            "explained": each.explained,
        }
        for each in review.systematics
    }
    return {"origins": origins, "systematics": systematics, "detrending": detrending}


def _against_origins(recovery: Recovery, noun: Noun) -> list[str]:
    if not recovery.scores:
        return [f"Every star left has the same {recovery.column}, so the {PLURAL[noun]} cannot be scored against it."]
    rand = recovery.scores[RAND]
    if rand.value <= max(rand.chance_95, NEGLIGIBLE):
        verdict = f"do not recover {recovery.column}: they are at or near the level of chance"
    elif rand.iron_alone is None:
        verdict = f"recover {recovery.column} better than chance"
    elif rand.value < rand.iron_alone + NEGLIGIBLE:
        verdict = f"recover {recovery.column} better than chance, but not clearly better than [Fe/H] alone"
    else:
        verdict = f"recover {recovery.column} better than chance, and better than [Fe/H] alone"
    scores = "; ".join(
        f"{name} {score.value:z.2f} (by chance {score.chance:z.2f}"
        + (")" if score.iron_alone is None else f", from [Fe/H] alone {score.iron_alone:z.2f})")
        for name, score in recovery.scores.items()
    )
    return [f"The {PLURAL[noun]} {verdict}. Scores: {scores}."]


def _what_changed(review: Review, noun: Noun) -> str:
    assert review.trends
    removed = review.trends.table["trend"].fillna(0)
    text = (
        f"Trends with {listed(review.trends.by)} were removed; the largest, in {removed.idxmax()}, had a "
        f"standard deviation of {removed.max():.3f} dex."
    )
    if not review.before:
        return text
    was = {each.name: each.variance for each in review.before.systematics}
    changes = [
        f" The share of the variance of {each.name} between them went from {was[each.name]:.0%} to {each.variance:.0%}."
        for each in review.systematics
        if each.name in was and each.name in review.trends.by
    ]
    counts = [len(set(each.groups.tolist())) for each in (review.before, review)]
    number = f" Their number went from {counts[0]} to {counts[1]}." * (counts[0] != counts[1])
    return (
        f"{text} The {PLURAL[noun]} agree with those found before with an adjusted Rand index of "
        f"{review.agreement_with_before:z.2f}, where 1 is no change.{number}{''.join(changes)}"
    )


def _origin_parts(recovery: Recovery, noun: Noun) -> list[str | pd.DataFrame]:
    commonest = recovery.counts[recovery.counts.sum().nlargest(20).index]
    counts = commonest.rename_axis(index=noun.title(), columns=None).reset_index(allow_duplicates=True)
    if not recovery.scores:
        return [*_against_origins(recovery, noun), counts]
    rows = [
        (name[0].upper() + name[1:], *("" if each is None else f"{each:z.2f}" for each in score))
        for name, score in recovery.scores.items()
    ]
    return [
        f"The {PLURAL[noun]} were found without regard to {recovery.column}. The {RAND} is 1 for a match, and 0 "
        f"by chance. The {PURITY} is the commonest origin's share of a {noun}, averaged over the {PLURAL[noun]}; it is "
        "high by chance where one origin dominates. Chance levels come from shuffling the origins among the stars. "
        "[Fe/H] alone is the same number of ranges of [Fe/H], chosen by k-means.",
        pd.DataFrame(rows, columns=["Score", "Found", "By chance", "By chance, 95th percentile", "[Fe/H] alone"]),
        counts,
    ]


def _systematic_parts(review: Review, noun: Noun) -> list[str | pd.DataFrame]:
    if not review.systematics:
        single = len(set(review.groups.tolist())) == 1
        why = f"there is only one {noun}" if single else "the table has none of them, or they do not vary"
        return [f"Nothing was checked, because {why}."]
    rows = [
        (
            each.name,
            f"{each.stars:,}",
            f"{each.variance:.0%}",
            f"{each.membership.max():.0%} ({noun} {each.membership.idxmax()})" if len(each.membership) else "",
            "all" if each.explains_all else ", ".join(map(str, each.explained)) or "none",
        )
        for each in review.systematics
    ]
    between, explained = f"Its variance between {PLURAL[noun]}", f"{PLURAL[noun].title()} explained"
    return [
        f"A quantity explains the {PLURAL[noun]} if {FOLLOWS:.0%} or more of its variance lies between them, and one "
        f"{noun} if it predicts as much of the variance of membership. The share must be beyond chance, and must not "
        "come from [Fe/H] alone. Real populations can differ in these quantities too, for instance through distance.",
        pd.DataFrame(rows, columns=["Quantity", "Stars", between, "Membership predicted, at most", explained]),
    ]


def _hold(systematic: Systematic, noun: Noun) -> str:
    name, numbers = systematic.name, list(systematic.explained)
    if systematic.explains_all:
        return f"the {PLURAL[noun]} follow {name}, with {systematic.variance:.0%} of its variance between them"
    named = f"{noun if len(numbers) == 1 else PLURAL[noun]} {listed(numbers)}"
    shares = listed(systematic.membership.loc[numbers], ".0%")
    return f"{name} alone predicts {shares} of the membership of {named}"


def _option(name: str) -> str:
    return name.replace(" ", "")
