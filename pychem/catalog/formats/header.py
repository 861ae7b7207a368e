"""Finding a text table's separator, names and units in its opening rows."""

import re
from collections.abc import Mapping
from itertools import zip_longest
from typing import NamedTuple

from pychem.catalog.cells import is_number
from pychem.catalog.formats.lines import NULLS, Line, count_numbers, fields
from pychem.core.errors import InputError

#: A semicolon comes before a comma, which in such files is the decimal mark.
SEPARATORS = ("\t", ";", "|", ",", " ")
_UNIT = re.compile(
    r"[\[(]?(|-+|dex|sun|[kmg]?(yrs?|pc)|parsec|deg|degrees?|rad|k|mag|mas|mas/yr|km ?/?s(\^?-1)?|c?m ?/?s\^?-?2|cgs"
    r'|msun|mjup|kg|au|length|j2000|"?[hd]:m:s"?|hh:mm:ss|dd:mm:ss)[\])]?|\(\d+\)',
    re.IGNORECASE,
)


class Header(NamedTuple):
    #: As written, so some may be empty or repeated.
    names: list[str]
    units: list[str]
    #: None if the names are in a comment, or nowhere.
    line: Line | None
    #: The fields of the opening rows that are under the header.
    rows: list[list[str]]


def find_separator(lines: list[str]) -> str:
    if all(is_number(field) for field in lines[-1].split()) and re.search(r"\d +[-+\d]", lines[-1]):
        return " "  # Numbers between blanks, whatever tabs or decimal commas they have.
    for separator in SEPARATORS:
        if sum(separator in line and len(fields(line, separator)) > 1 for line in lines) > len(lines) / 2:
            return separator
    return " "


def find_header(lines: list[Line], comments: list[str], separator: str, unnamed: Mapping[int, str]) -> Header:
    rows = [fields(line.text, separator) for line in lines]
    at = _row_of_names(rows, separator)
    names, units = (rows[at], []) if at >= 0 else _commented(comments, separator, len(rows[0]), unnamed)
    if at >= 0 and lines[at].text[0] == '"' and {len(row) for row in rows[at + 1 :]} == {len(names) + 1}:
        names = ["", *names]  # R does not name the column of row names.
    first = at + 1
    if at >= 0 and first < len(rows) and _continues(names, rows, first):
        names, first = [" ".join(pair).strip() for pair in zip_longest(names, rows[first], fillvalue="")], at + 2
    while first < len(rows) and (_is_rule(rows[first]) or _is_units(rows, first)):
        units = units if _is_rule(rows[first]) else rows[first]
        first += 1
    return Header(names, units, lines[at] if at >= 0 else None, rows[first:])


def title_length(lines: list[Line], comments: list[Line], separator: str) -> int:
    """How many lines are only a title, above a comment that names more of the columns than any of them does."""
    for comment in comments:
        title = [fields(line.text, separator) for line in lines if line.number < comment.number]
        if len(title) == len(lines) or any(count_numbers(row) > len(list(filter(None, row))) / 2 for row in title):
            break
        names, under = fields(comment.text.lstrip("# "), separator), fields(lines[len(title)].text, separator)
        fits = len(names) == len(under) and count_numbers(under) and not count_numbers(names)
        if title and fits and all(len(row) > len(names) or _score(row) < _score(names) for row in title):
            return len(title)
    return 0


def _score(names: list[str]) -> int:
    return len({name for name in names if not _UNIT.fullmatch(name)}) - count_numbers(names)


def _row_of_names(rows: list[list[str]], separator: str) -> int:
    """Of the rows above the first that is rich in numbers, the one with the most names; -1 if none."""
    numbers = list(map(count_numbers, rows))
    typical = max(1, sorted(numbers)[len(numbers) * 3 // 4])
    first_data = next((k for k, count in enumerate(numbers) if count > typical / 2), len(rows))
    width = len(rows[min(first_data, len(rows) - 1)])
    fitting = [k for k in range(first_data) if separator != " " or len(rows[k]) == width]
    # A first star with few measurements has numbers too, and is no header.
    return max(fitting or range(first_data), key=lambda k: (not numbers[k], _score(rows[k]), -k), default=-1)


def _commented(
    comments: list[str], separator: str, width: int, unnamed: Mapping[int, str]
) -> tuple[list[str], list[str]]:
    """The names and the units, from the comments above the first row."""
    fitting = [row for line in comments if len(row := fields(line, separator)) == width and not count_numbers(row)]
    if not fitting:
        if width not in unnamed:
            raise InputError(
                "it has no header that names its columns. A CDS table needs its ReadMe in the same folder."
            )
        return unnamed[width].split(), []
    at = max(range(len(fitting)), key=lambda k: (_score(fitting[k]) > width / 2, k))
    return fitting[at], next((row for row in fitting[at + 1 :] if not _is_rule(row)), [])


def _is_rule(row: list[str]) -> bool:
    return any("---" in field or "===" in field for field in row) and not "".join(row).strip("-=+:")


def _is_units(rows: list[list[str]], at: int) -> bool:
    above_rule = at + 1 < len(rows) and _is_rule(rows[at + 1]) and not any(map(is_number, rows[at]))
    bracketed = all(not field or field[0] + field[-1] in ("()", "[]") for field in rows[at])
    return (
        above_rule
        or (bracketed and not re.search(r"\(\d*\.\d", "".join(rows[at])))
        or all(map(_UNIT.fullmatch, rows[at]))
    )


def _continues(names: list[str], rows: list[list[str]], at: int) -> bool:
    """Whether this is a header's second row, as in NLTE under [Mg/Fe]."""
    row = rows[at]
    has_words = any(cell not in NULLS and re.search("[A-Za-z]", cell) for cell in row)
    is_beneath = len(row) <= len(names) and bool(names[0]) and not row[0]
    return is_beneath and has_words and not count_numbers(row) and not _is_units(rows, at)
