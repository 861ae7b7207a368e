"""Several catalogues as one, with their species matched."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate

import numpy as np
import pandas as pd

from pychem.catalog import ratios
from pychem.catalog.cuts import Cut
from pychem.catalog.formats import unique_names
from pychem.catalog.formats.sheet import with_gaps
from pychem.catalog.identifiers import as_key
from pychem.catalog.measured import Measured, take
from pychem.catalog.species import element_of, forms_of
from pychem.catalog.stars import Catalog
from pychem.core.errors import InputError


def stack(catalogues: Iterable[Catalog]) -> Catalog:
    """Put the stars of several catalogues in one, where ``stars["source"]`` names the catalogue of each.

    A plain element is matched with its usual ion or molecule elsewhere: Mg with Mg I, and Ba with Ba II.
    No zero point is shifted, so differences between the sources' analyses remain.

    Parameters
    ----------
    catalogues : iterable of Catalog
        As `read` gives them.

    Returns
    -------
    Catalog
        All the stars in order, with NaN for what a source does not give.

    Examples
    --------
    >>> from pychem import catalog
    >>> first = catalog.read({"[Fe/H]": [-1.0], "[Mg/Fe]": [0.4]})
    >>> second = catalog.read({"[FeI/H]": [-2.0], "[MgI/Fe]": [0.3]})
    >>> catalog.stack([first, second])["[Mg/Fe]"]
    array([0.4, 0.3])
    """
    parts = list(catalogues)
    if not parts or not all(isinstance(each, Catalog) for each in parts):
        raise InputError("Stacking needs at least one catalogue, each as catalog.read gives it.")
    if len(parts) == 1:
        return parts[0]
    sources, sizes = unique_names(each.source for each in parts), [len(each) for each in parts]
    # For each part, the row in it of every stacked star, or -1.
    places = [
        np.r_[np.full(end - n, -1), np.arange(n), np.full(sum(sizes) - end, -1)]
        for n, end in zip(sizes, accumulate(sizes), strict=True)
    ]
    given, notes = _with_common_species(parts, sources)
    properties = {}
    for name, example in {name: values for each in parts for name, values in each.properties.items()}.items():
        properties[name] = np.concatenate(
            [each.properties.get(name, take(example, np.full(len(each), -1))) for each in parts]
        )
    properties["source"] = np.repeat(np.array(sources, object), sizes)
    flags, cuts = dict[str, np.ndarray](), Counter[str]()
    for each, rows in zip(parts, places, strict=True):
        flags |= {reason: flags.get(reason, False) | take(mask, rows) for reason, mask in each.flags.items()}
        for reason, removed in each.cuts:
            cuts[reason] += removed
    table = _table(parts, sources)
    keys = pd.DataFrame({"key": as_key(table["id"]).to_numpy(), "source": properties["source"]}).drop_duplicates()
    if len(shared := table["id"].iloc[keys.index[keys["key"].duplicated()]]):
        notes.append(f"{len(shared):,} names, such as {shared.iloc[0]}, are in several sources. Each row is kept.")
    counts = ", ".join(f"{size:,} from {source}" for size, source in zip(sizes, sources, strict=True))
    notes.insert(0, f"Stars were stacked: {counts}. No zero point was shifted between the sources.")
    return Catalog(
        " + ".join(sources),
        table,
        "id",
        _measured(given, sizes),
        properties,
        flags,
        (*notes, *(f"{source}: {note}" for source, each in zip(sources, parts, strict=True) for note in each.notes)),
        tuple(map(Cut, cuts, cuts.values())),
        survey=" + ".join(dict.fromkeys(filter(None, (each.survey for each in parts)))),
        unused={
            f"{name} in {source}": why
            for source, each in zip(sources, parts, strict=True)
            for name, why in each.unused.items()
        },
        unread=tuple(later.take(rows) for each, rows in zip(parts, places, strict=True) for later in each.unread),
        is_stack=True,
        is_id_given=all(each.is_id_given for each in parts),
    )


def _table(parts: list[Catalog], sources: list[str]) -> pd.DataFrame:
    tables, spelt, first_row = [], dict[str, str](), 0
    for each, source in zip(parts, sources, strict=True):
        lowered = Counter(name.lower() for name in each.table)
        # SNR in one table is snr in another.
        names = {name: spelt.setdefault(name.lower(), name) for name in each.table if lowered[name.lower()] == 1}
        ids = each.ids if each.id_column else f"{source} " + each.ids
        tables.append(with_gaps(each.table).rename(columns=names).assign(id=ids).set_axis(each.table.index + first_row))
        first_row = max(first_row, tables[-1].index.max() + 1) if len(each) else first_row
    return pd.concat(tables)


def _with_common_species(parts: list[Catalog], sources: list[str]) -> tuple[list[dict[str, Measured]], list[str]]:
    present = [{one.species for one in each.measured.values()} for each in parts]
    irons = {each.iron.species for each in parts if each.iron}
    given, notes = [], []
    for each, own, source in zip(parts, present, sources, strict=True):
        names = {each.iron.species: "Fe"} if each.iron and len(irons) > 1 else {}
        for element in sorted({element_of(species) for species in own} - own - {"Fe"}):
            # An ion that stands beside the plain element elsewhere has its own match there.
            beside = [others for others in present if element in others]
            forms = [form for form in forms_of(element) if form in own and not any(form in others for others in beside)]
            names |= {forms[0]: element} if beside and forms else {}
        renamed = [replace(one, species=names.get(one.species, one.species)) for one in each.measured.values()]
        given.append({one.label: one for one in renamed})
        if matched := [f"{old} as {new}" for old, new in names.items() if old != new]:
            notes.append(f"To match the other sources, {source} gives {', '.join(matched)}.")
    return given, notes


def _measured(given: list[dict[str, Measured]], sizes: list[int]) -> dict[str, Measured]:
    """Each ratio that any source gives, for the stars of all. It is converted where a source has it otherwise."""
    stacked = {}
    for label in dict.fromkeys(label for each in given for label in each):
        holders = [each[label] for each in given if label in each]
        pieces = []
        for each, size in zip(given, sizes, strict=True):
            found = ratios.compute(each, [label], size) if ratios.terms(each, label) else None
            pieces.append(
                np.hstack([found.values, found.errors, found.upper_limits]) if found else np.full((size, 3), np.nan)
            )
        value, error, limit = np.ascontiguousarray(np.vstack(pieces).T)
        stacked[label] = replace(
            holders[0],
            value=value,
            error=error,
            error_column=next(filter(None, (each.error_column for each in holders)), None),
            set_aside=dict(sum((Counter(each.set_aside) for each in holders), Counter())),
            upper_limit=None if np.isnan(limit).all() else limit,
            one_error=all(each.one_error for each in holders),
            converted=any(each.converted for each in holders),
        )
    return stacked
