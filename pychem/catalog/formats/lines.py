"""The lines of a text table, one at a time: their fields, and whether they are comments."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from pychem.catalog.cells import NUMBER

#: How many rows are looked at to find a table's layout.
OPENING = 200
#: How a comment may begin.
COMMENT = r'[ \t]*(?:#|```|sep=|SEP=|"#)'
NULLS = ["", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "-nan", "null", "NULL", "None", "*", "--", "---", "..."]
_VALUE = re.compile(rf"['<> ]*{NUMBER}(?:\s*(?:±|\+/-|\().*)?")


class Line(NamedTuple):
    #: In the file, from 1.
    number: int
    #: Where it starts in the text.
    start: int
    text: str


def filled_lines(text: str) -> Iterator[Line]:
    lines = enumerate(re.finditer("(?m)^.*", text), 1)
    return (Line(number, line.start(), line[0]) for number, line in lines if not is_blank(line[0]))


def is_blank(line: str) -> bool:
    return not line.strip(' \t;|,"')


def comment_test(text: str) -> Callable[[str], bool]:
    """#7 is a star's name, unless the other stars are numbers too: then star 7 has been commented out."""
    is_marked = re.compile(COMMENT).match
    plain = islice((line.text for line in filled_lines(text) if not is_marked(line.text)), OPENING)
    is_numbered = any(map(re.compile(r"\s*[-+]?[\d.]+[\s,;|]").match, plain))
    star = r'"#[^"]*"[,;\t ]+[^,;\t ]' + ("" if is_numbered else r'|\s*"?#\d+[a-zA-Z]?"?(\s*[,;|\t]|\s+[-+\d])')
    return lambda line: bool(is_marked(line)) and not re.match(star, line)


def fields(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = " ".join(line.split())
    return list(map(str.strip, next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])))


def count_numbers(row: list[str]) -> int:
    """Limits, and values with their errors, count too."""
    return len(list(filter(_VALUE.fullmatch, row)))
