"""The answer of the populations study, in a few sentences."""

import numpy as np

from pychem.populations import Stability
from pychem.report import referee, sample, verdict
from pychem.report.phrases import listed
from pychem.studies.populations import Populations

#: Below this many stars, valleys are often missed.
FEW_STARS = 200


def findings(study: Populations) -> list[str]:
    """The first lines of the report, which the command prints too."""
    sentences = [
        *verdict.findings(study.histories, caution=False),
        *(referee.warnings(study.histories_review, "history") if study.histories_review else ()),
        *referee.warnings(study.review, "group"),
        sample.sentence(study.stars, study.hierarchy.abundances.labels),
        _one_group(study) if study.k == 1 else _several_groups(study),
        *referee.findings(study.review, "group"),
        paper_choice(study),
    ]
    if (pairs := study.age_pairs) is not None:
        sentences.append(_ages(pairs["means_differ"].to_numpy()))
    if study.assigned is not None:
        placed, offered = (study.assigned["group"] > 0).sum(), len(study.assigned)
        others = "; the others lack an abundance" * bool(placed < offered)
        sentences.append(f"Assigned {placed:,} of {offered:,} new stars{others}.")
    if study.hierarchy.subsample < len(study.stars):
        steps, caveat = "The redraws and the references on principal components", ""
        if len(study.paper.shown) < len(study.stars):
            steps = "The redraws, the gap statistic's references, the two-dimensional views and the scatter plots"
            caveat = " Where its curve is flat, the paper's gap statistic can choose another number than on every star."
        size = study.hierarchy.subsample
        sentences.append(f"The tree and the valleys use every star. {steps} use random subsamples of {size:,}.{caveat}")
    return list(dict.fromkeys(sentences))


def paper_choice(study: Populations) -> str:
    gap = study.paper.gap
    limit = ", the most that it tries" * (gap.k == len(gap.gap))
    text = f"The paper's gap statistic would choose {gap.k} group{'s' * (gap.k > 1)}{limit}"
    if gap.k == 1:
        return f"{text}."
    text += f", of which {_which(study.paper.found.stable, 'holds', 'hold')}."
    review = study.paper_review
    if review and (names := [each.name for each in review.systematics if each.explains]):
        text += f" Those groups follow {listed(names)}."
    return f"{text} That statistic also finds groups in a single population."


def sizes(found: Stability) -> list[int]:
    return np.bincount(found.groups)[1:].tolist()


def _one_group(study: Populations) -> str:
    if study.k_given:
        return "The stars were kept as one group, as asked."
    two = study.paper.cuts[2]
    caveats = " With so few stars, only a wide valley can be detected." * (len(study.stars) < FEW_STARS)
    if two.separated.all():
        caveats += " So there is a valley, but Ward's boundary in it moves; -k 2 --method mixture may fix it in place."
    if study.histories and study.histories.verdict == "several":
        caveats += (
            " The test of histories compares stars at the same [Fe/H], and can part what this test cannot; the table of"
            " groups gives each star's history."
        )
    return (
        f"The stars form one group: no division both repeats when {_redrawn(two)} and follows a valley in density. "
        f"Ward's split in two has a stability of {two.jaccard.min():.2f}, and p = {_p(two)} for a valley.{caveats}"
    )


def _several_groups(study: Populations) -> str:
    found = study.found
    refined = ", refined by a mixture" * (study.method == "mixture")
    opening = f"As asked, the stars were cut into {study.k}" if study.k_given else f"The stars form {study.k}"
    text = f"{opening} groups{refined}: {listed(sizes(found), ',')} stars, by falling {study.ordered_by}. "
    if found.stable.all():
        text += f"Each repeats when {_redrawn(found)}, and is separated by a valley in density (p = {_p(found)})."
    else:
        text += (
            f"When {_redrawn(found)}, {_which(found.repeats, 'repeats', 'repeat')}; "
            f"{_which(found.separated, 'is', 'are')} separated by a valley in density."
        )
    return text + " No finer groups pass both tests." * (not study.k_given)


def _redrawn(found: Stability) -> str:
    if found.method == "errors":
        return f"the stars are redrawn within their errors ({found.redraws:,} times)"
    return f"the stars are resampled ({found.redraws:,} times, since the table gives no errors)"


def _p(found: Stability) -> str:
    return f"{found.valley_p.max():.2g}" if found.valley_p.max() > 1e-10 else "1e-10 or less"


def _which(passed: np.ndarray, singular: str, plural: str) -> str:
    if passed.all():
        return f"all {plural}"
    if not passed.any():
        return f"none {singular}"
    numbers = listed(np.flatnonzero(passed) + 1)
    return f"only group {numbers} {singular}" if passed.sum() == 1 else f"only groups {numbers} {plural}"


def _ages(differ: np.ndarray) -> str:
    if len(differ) == 1:
        return f"The two groups {'differ' if differ[0] else 'do not differ significantly'} in mean age."
    return f"Of {len(differ)} pairs of groups, {differ.sum()} differ in mean age."
