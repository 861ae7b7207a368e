"""What was recognised in a catalogue, as plain data."""

from typing import Any

import numpy as np

from pychem.catalog.selection import choose_elements
from pychem.catalog.stars import Catalog


def describe(stars: Catalog) -> dict[str, Any]:
    """What was recognised in a catalogue, as ``pychem describe --json`` prints it.

    Parameters
    ----------
    stars : Catalog
        As `read` gives it.

    Returns
    -------
    dict
        The source, survey and cuts; the count, mean, median and range of each abundance as given ("abundances") and
        as analysed ("ratios"), in dex, and of the ages, positions and stellar parameters; the default elements; the
        unused columns with the reasons; and the notes.

    Examples
    --------
    >>> from pychem import catalog
    >>> describe(catalog.read({"fe_h": [-1.0, 0.0, -9999.99]}))["abundances"]["[Fe/H]"]["mean"]
    -0.5
    """
    labels = choose_elements(stars)
    return {
        "source": stars.source,
        "survey": stars.survey or None,
        "stars": len(stars),
        "cuts": [cut._asdict() for cut in stars.cuts],
        "id_column": stars.id_column,
        "abundances": {
            label: _spread(each.value)
            | {"median_error": _spread(each.error)["median"], "column": each.column, "error_column": each.error_column}
            | dict(each.set_aside)
            for label, each in stars.measured.items()
        },
        "ratios": {label: _spread(stars[label]) for label in stars.labels()},
        **{name: _spread(values) for name, values in stars.properties.items() if values.dtype != object},
        "flagged_stars": int(stars.flagged.sum()),
        "flags": {reason: int(mask.sum()) for reason, mask in stars.flags.items()},
        "default_elements": labels,
        "complete": int(np.all([~np.isnan(stars[label]) for label in labels], axis=0).sum()) if labels else 0,
        "unused": dict(stars.unused),
        "notes": list(stars.notes),
    }


def _spread(values: np.ndarray) -> dict[str, Any]:
    known = values[~np.isnan(values)]
    measures = {"mean": np.mean, "median": np.median, "min": np.min, "max": np.max}
    return {"count": len(known)} | {name: float(of(known)) if len(known) else None for name, of in measures.items()}  # type: ignore[operator]
