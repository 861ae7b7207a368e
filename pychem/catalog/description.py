"""What was recognised in a catalogue, as plain data."""

from typing import Any

import numpy as np

from pychem.catalog.selection import choose_elements
from pychem.catalog.stars import Catalog


def describe(stars: Catalog) -> dict[str, Any]:
    labels = choose_elements(stars)
    return {
        "source": stars.source,
        "stars": len(stars),
        "id_column": stars.id_column,
        "abundances": {
            label: _spread(each.value)
            | {"median_error": _spread(each.error)["median"], "column": each.column, "error_column": each.error_column}
            | each.set_aside
            for label, each in stars.measured.items()
        },
        **{name: _spread(values) for name, values in stars.properties.items() if values.dtype != object},
        "flagged_stars": int(stars.flagged.sum()),
        "default_elements": labels,
        "complete": len(stars.complete(labels)) if labels else 0,
        "notes": list(stars.notes),
    }


def _spread(values: np.ndarray) -> dict[str, Any]:
    known = values[~np.isnan(values)]
    measures = {"mean": np.mean, "median": np.median, "min": np.min, "max": np.max}
    return {"count": len(known)} | {name: float(of(known)) if len(known) else None for name, of in measures.items()}  # type: ignore[operator]
