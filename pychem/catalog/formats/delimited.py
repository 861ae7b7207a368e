"""A table in plain text, whatever parts its columns and whatever stands around it."""

import re
from dataclasses import replace

from pychem.catalog.formats import blanks
from pychem.catalog.formats.body import Body
from pychem.catalog.formats.header import find_header, find_separator, title_length
from pychem.catalog.formats.lines import OPENING, Line, comment_test, filled_lines
from pychem.catalog.formats.sheet import Request, Sheet, unique_names
from pychem.core.errors import InputError


def read_delimited(text: str, request: Request, separator: str | None = None) -> Sheet:
    is_comment, rows, comments = comment_test(text), list[Line](), list[Line]()
    for line in filled_lines(text):
        (comments if is_comment(line.text) else rows).append(line)
        if len(rows) == OPENING:
            break
    if not rows:
        raise InputError("it is empty.")
    if not separator and (spans := blanks.dashed_spans(sorted(rows + comments), text)):
        return read_delimited(blanks.with_tabs(text, spans), request, "\t")
    separator = separator or find_separator([line.text for line in rows])
    rows = rows[title_length(rows, comments, separator) :]
    above = [line.text.lstrip("# ") for line in comments if line.number < rows[0].number]
    header = find_header(rows, above, separator, request.unnamed)
    names = unique_names(name or f"column{k}" for k, name in enumerate(header.names, 1))

    heading = rows[: len(rows) - len(header.rows)]
    body = _body(text, heading, rows[0], separator, names)
    notes = body.drop_other_lines(is_comment, header.line and header.line.text)
    if separator == " " and any(len(row) > len(names) for row in header.rows):
        # The blanks in "< 0.3" and "0.3 ± 0.1" part no columns.
        content = re.sub(r"(?<=[<>≤≥]) +| *(±|\+/-) *", r"\1", body.content.decode())
        body = body if (glued := replace(body, content=content.encode())).misfit() else glued
    if not (problem := body.misfit()):
        table = body.parse(header.rows, request.text)
        problem = blanks.split_name(body, table) if separator == " " else None
    if problem:
        own = [line.text for line in heading if header.line and line.number >= header.line.number]
        if not (separator == " " and own and (tabbed := blanks.aligned(own, body))):
            raise InputError(problem)
        sheet = read_delimited(tabbed, request, "\t")
        return replace(sheet, notes=notes + sheet.notes)

    unnamed = [name for name, given in zip(names, header.names, strict=True) if not given]
    if empty := [name for name in unnamed if table[name].isna().all()]:
        table = table.drop(columns=empty)
    described = [line.split("\t") for line in above if line.startswith("Column\t")]
    # Only VizieR means a logarithm by square brackets around a unit.
    stated = {name: unit.strip("()" if described else "()[]") for name, unit in zip(names, header.units, strict=False)}
    return Sheet(table, stated, {each[1]: each[3] for each in described if len(each) > 3}, notes)


def _body(text: str, heading: list[Line], first: Line, separator: str, names: list[str]) -> Body:
    """It starts right under the heading, so that a first row that is commented out is counted too."""
    if not heading:
        return Body(b"\n" + text[first.start :].encode(), first.number, separator, names)
    last = heading[-1]
    return Body(text[last.start + len(last.text) :].encode() or b"\n", last.number + 1, separator, names)
