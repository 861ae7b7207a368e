"""Tables parted by blanks, where a blank may also be within a name, or stand for a missing value."""

import io
import re
from itertools import pairwise

import pandas as pd

from pychem.catalog.cells import is_number
from pychem.catalog.formats.body import BLANKS_HINT, Body
from pychem.catalog.formats.lines import Line
from pychem.catalog.identifiers import SPECIES_COLUMN, id_rank

#: Catalogues, whose name is only the first half of a star's.
_CATALOGUE = r"HDE?|HIP|HR|SAO|TYC|KIC|TIC|EPIC|GJ|GL|LHS|LP|LTT|CS|BS|HE|2MASS|SDSS|(?:BD|CP?D)(?:[-+]\d+)?"
#: The second half: a whole number that is no sentinel, or a position as in 22892-052.
_DESIGNATION = r"(?!(?:0|99+)$)J?\d[-+\d]*[A-Za-z]?"
#: Or a constellation, as in alf Boo and 18 Sco.
_CONSTELLATION = r"(?!Nan|Inf)[A-Z][a-z][a-zA]|[CLU]M[ai]|CVn|CrB"
#: An abundance, and not its number of lines.
_RATIO = r"(?i)\[.+/.+\].*|[a-z]{1,2}[_/]?(?:fe|h)(?<!^nfe)(?<!^n_fe)(?<!^rah)"


def dashed_spans(opening: list[Line], text: str) -> list[tuple[int, int | None]]:
    """The columns of a table whose header is underlined with dashes, one run for each."""
    for above, line in pairwise(opening):
        if re.fullmatch(r"#? *[-=]+( +[-=]+)+ *", line.text):
            starts = [run.start() for run in re.finditer(r"[-=]+", line.text)][1:]
            rows = [row for row in text[above.start :].split("\n") if row[:1] != "#" and row.strip("-= ")]
            if all(not row[start - 1 : start].strip() for row in rows for start in starts):
                return list(zip([0, *starts], [*starts, None], strict=True))
    return []


def with_tabs(text: str, spans: list[tuple[int, int | None]]) -> str:
    """Line for line, so that messages can still give their numbers."""
    return "\n".join("\t".join(line[start:end].strip() for start, end in spans) for line in text.split("\n"))


def aligned(header: list[str], body: Body) -> str | None:
    """The table with tabs between its columns, if every value stands under one name."""
    text = "\n".join(line for line in header if line.strip("-=+|: ")) + body.content.decode()
    # Without any padding, values stand under names only by chance.
    if "\t" in text or "  " not in text:
        return None
    cells = pd.read_fwf(io.StringIO(text), infer_nrows=len(text), header=None, dtype=str, na_filter=False)
    is_aligned = cells.shape[1] > 1 and cells.iloc[0].tolist() == header[0].split()
    return cells.to_csv(sep="\t", header=False, index=False, lineterminator="\n") if is_aligned else None


def split_name(body: Body, table: pd.DataFrame) -> str | None:
    """A row with both a blank in its name and a missing value has as many fields as it should, in the wrong columns."""
    for k, (name, following) in enumerate(pairwise(body.names)):
        is_id = id_rank(name) is not None
        is_name = (is_id or (k == 0 and not SPECIES_COLUMN.fullmatch(name))) and pd.api.types.infer_dtype(
            table[name]
        ) == "string"
        if not is_name or id_rank(following) is not None or SPECIES_COLUMN.fullmatch(following):
            continue
        has_halves = table[name].str.fullmatch(r"\D+|2MASS|\w+D[-+]\d+").any() or table[following].dtype.kind == "O"
        if has_halves and (found := _halves(body, k, is_id)):
            return (
                f'line {found[0]} seems to have a star named "{found[1]}" and a missing value, which would shift its '
                f"columns. {BLANKS_HINT} If the row is right as it is, put its name in quotes."
            )
    return None


def _halves(body: Body, k: int, is_id: bool) -> tuple[int, str] | None:
    """The first line whose fields k and k + 1 seem to be one name, and that name."""
    lines = enumerate(body.content.decode().split("\n"), body.first_line - 1)
    rows = {number: line.split()[k : k + 2] for number, line in lines if line and '"' not in line}
    whole = {number: (word, cell) for number, (word, cell) in rows.items() if re.fullmatch(_DESIGNATION, cell)}
    # Vega is a whole name, so after any word but a catalogue's it takes another sign that the number is out of place.
    among_decimals = sum("." in cell for _, cell in rows.values()) > len(rows) / 2
    tell_stars_apart = len(set(whole.values())) > max(0.9 * len(rows), 2 * len({word for word, _ in whole.values()}))
    is_ratio = re.fullmatch(_RATIO, body.names[k + 1])
    is_misplaced = is_ratio or (is_id and (among_decimals or tell_stars_apart))
    for number, (word, cell) in whole.items():
        # In a column that may not be of stars, He 4 and Cs 133 are isotopes.
        is_catalogue = re.fullmatch(_CATALOGUE, word.upper() if is_id else word)
        if is_catalogue or (is_misplaced and word.isalpha() and word.lower() != "sun"):
            return number, f"{word} {cell}"
    if is_ratio or sum(is_number(cell) for _, cell in rows.values()) >= len(rows) / 2:
        return next(((n, " ".join(row)) for n, row in rows.items() if re.fullmatch(_CONSTELLATION, row[1])), None)
    return None
