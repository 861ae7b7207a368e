"""The account of which stars an analysis used."""

from typing import Any

import pandas as pd

from pychem.catalog import Catalog
from pychem.report.page import Section


def section(stars: Catalog, labels: tuple[str, ...], *more: str) -> Section:
    left = n_given(stars)
    rows: list[tuple[str, str, str]] = [(f"In {stars.source}", "", f"{left:,}")]
    for reason, removed in stars.cuts:
        left -= removed
        rows.append((f"Cut for {reason}", f"{removed:,}", f"{left:,}"))
    table = pd.DataFrame(rows, columns=["Stars", "Removed", "Left"])
    return Section("The sample", [table, f"Abundances used: {', '.join(labels)}.", *stars.notes, *more])


def sentence(stars: Catalog, labels: tuple[str, ...]) -> str:
    cuts = "; ".join(f"{removed:,} for {reason}" for reason, removed in stars.cuts if removed)
    return f"{stars.source}: {len(stars):,} of {n_given(stars):,} stars, on {len(labels)} abundances" + (
        f" (cut: {cuts})." if cuts else "."
    )


def summary(stars: Catalog, labels: tuple[str, ...]) -> dict[str, Any]:
    return {
        "source": stars.source,
        "survey": stars.survey or None,
        "stars_read": n_given(stars),
        "abundances": labels,
        "cuts": [cut._asdict() for cut in stars.cuts],
        "unused_columns": dict(stars.unused),
        "notes": stars.notes,
    }


def n_given(stars: Catalog) -> int:
    return len(stars) + sum(cut.removed for cut in stars.cuts)
