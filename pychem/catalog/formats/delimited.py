"""Finding the table in a text file: its separator, its header and its rows. pandas parses the cells."""

import csv
import io
import re
from itertools import zip_longest

import pandas as pd

from pychem.catalog.cells import is_number
from pychem.catalog.formats.sheet import Request, Sheet, unique_names
from pychem.catalog.identifiers import SPECIES_COLUMN, id_rank
from pychem.core.errors import InputError

#: A line's number in the file, from 1, and its text.
Line = tuple[int, str]

#: A semicolon comes before a comma, which in such files is the decimal mark.
SEPARATORS = ("\t", ";", "|", ",", " ")
_OPENING = 200
_UNIT = re.compile(
    r"[\[(]?(|-+|dex|sun|[kmg]?(yrs?|pc)|parsec|deg|degrees?|rad|k|mag|mas|mas/yr|km ?/?s(\^?-1)?|c?m ?/?s\^?-?2|cgs"
    r'|msun|mjup|kg|au|length|j2000|"?[hd]:m:s"?|hh:mm:ss|dd:mm:ss)[\])]?|\(\d+\)',
    re.IGNORECASE,
)
_NULLS = ["", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "-nan", "null", "NULL", "None", "*", "--", "---", "..."]


def read_delimited(lines: list[str], request: Request, separator: str | None = None) -> Sheet:
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.strip(' \t;|,"')]
    rows, comments = _without_comments(numbered)
    if not rows:
        raise InputError("it is empty.")
    if not separator and (spans := _dashed_spans(numbered)):
        return read_delimited([_cut(line, spans) for line in lines], request, "\t")
    separator = separator or _separator([line for _, line in rows[:_OPENING]])
    opening = [_fields(line, separator) for _, line in rows[:_OPENING]]
    at = _header(opening, separator)
    above = [line.lstrip("# ") for number, line in comments if number < rows[0][0]]
    header, units = (opening[at], []) if at >= 0 else _commented_header(above, separator, len(opening[0]), request)
    if at >= 0 and rows[at][1][0] == '"' and {len(row) for row in opening[at + 1 :]} == {len(header) + 1}:
        header = ["", *header]  # R does not name the column of row names.
    first = at + 1
    if at >= 0 and first < len(opening) and _continues(header, opening, first):
        header, first = [" ".join(pair).strip() for pair in zip_longest(header, opening[first], fillvalue="")], at + 2
    names = unique_names(name or f"column{k}" for k, name in enumerate(header, 1))
    while first < len(opening) and (_is_rule(opening[first]) or _is_units(opening, first)):
        units = units if _is_rule(opening[first]) else opening[first]
        first += 1
    # Joined files repeat their header, and framed tables their rules.
    body = [row for row in rows[first:] if (at < 0 or row[1] != rows[at][1]) and row[1].strip("-=+|: \t")]
    notes = _drop_footnotes(body, separator, len(names))
    if separator == " " and body and any(len(row) > len(names) for row in opening[first:]):
        # The blanks in "< 0.3" and "0.3 ± 0.1" part no columns.
        glued = [(number, re.sub(r"(?<=[<>≤≥]) +| *(±|\+/-) *", r"\1", line)) for number, line in body]
        body = body if _misfit(glued, separator, len(names), ends_in_newline=True) else glued
    if problem := _misfit(body, separator, len(names), ends_in_newline=not lines[-1].strip()):
        aligned = separator == " " and at >= 0 and _aligned_spans([rows[at][1], *(line for _, line in body)])
        if not aligned:
            raise InputError(problem)
        return read_delimited([_cut(line, aligned) for line in ["", *lines[rows[at][0] - 1 :], ""]], request, "\t")
    if hidden := [row for row in comments if row[0] > rows[0][0] and _is_row(row[1], separator, len(names))]:
        notes.append(f"Rows that are commented out with #, the first on line {hidden[0][0]}: {len(hidden):,}.")

    table = _parse(body, separator, names, opening[first:], request)
    unnamed = [name for name, given in zip(names, header, strict=True) if not given]
    table = table.drop(columns=[name for name in unnamed if table[name].isna().all()])
    described = [line.split("\t") for line in above if line.startswith("Column\t")]
    # Only VizieR means a logarithm by square brackets around a unit.
    stated = {name: unit.strip("()" if described else "()[]") for name, unit in zip(names, units, strict=False)}
    return Sheet(table, stated, {each[1]: each[3] for each in described if len(each) > 3}, notes)


def _parse(
    body: list[Line], separator: str, names: list[str], opening: list[list[str]], request: Request
) -> pd.DataFrame:
    long = {name for row in opening for name, cell in zip(names, row, strict=False) if cell.isdigit() and cell[15:]}
    text = {
        name
        for name in names
        if id_rank(name) is not None or SPECIES_COLUMN.fullmatch(name) or name.lower() in request.text or name in long
    } - {"x", "X"}
    mark = _decimal_mark([cell for row in opening for name, cell in zip(names, row, strict=False) if name not in text])
    table = pd.read_csv(
        io.StringIO("\n".join(line for _, line in body)),
        sep=r"\s+" if separator == " " else separator,
        names=names,
        usecols=range(len(names)) if body else None,
        index_col=False,
        skipinitialspace=True,
        decimal="." if mark == separator else mark,
        dtype=dict.fromkeys(text, str),
        keep_default_na=False,
        na_values={name: [""] if name in text else _NULLS for name in names},
        float_precision="round_trip",
        low_memory=False,
    )
    # The other mark, or a space, sets off thousands: a temperature of 4,510 K is not 4.51.
    gap = "[. \u00a0\u202f]" if mark == "," else "[, \u00a0\u202f]"
    grouped = re.compile(rf"-?[1-9]\d{{0,2}}(?:{gap}\d{{3}})+(?:[{mark}]\d+)?")
    for k, name in enumerate(names):
        if name not in text and any(grouped.fullmatch(row[k]) for row in opening if row[k:]):
            cells = table[name].astype("string").str.strip()
            table[name] = cells.mask(
                cells.str.fullmatch(grouped.pattern).fillna(False), cells.str.replace(gap, "", regex=True)
            )
    return table


def _decimal_mark(cells: list[str]) -> str:
    """A comma only if some number cannot be read otherwise, or if none has a point."""
    commas = [cell for cell in cells if re.fullmatch(r"[-+−]?\d+,\d+", cell)]
    is_sure = any(not re.fullmatch(r"[-+−]?[1-9]\d{0,2},\d{3}", cell) for cell in commas)
    return "," if is_sure or (commas and not any(re.search(r"\d\.\d", cell) for cell in cells)) else "."


def _without_comments(numbered: list[Line]) -> tuple[list[Line], list[Line]]:
    marked = [row for row in numbered if row[1].lstrip().startswith(("#", "```", "sep=", "SEP=", '"#'))]
    numbers = {number for number, _ in marked}
    # "#7" is a star's name, unless the other stars are numbers too: then star 7 has been commented out.
    plain = [line for number, line in numbered[:_OPENING] if number not in numbers]
    if not any(re.match(r"\s*[-+]?[\d.]+[\s,;|]", line) for line in plain):
        numbers -= {number for number, line in marked if re.match(r'\s*"?#\d+[a-zA-Z]?"?(\s*[,;|\t]|\s+[-+\d])', line)}
    numbers -= {number for number, line in marked if re.match(r'"#[^"]*"[,;\t ]+[^,;\t ]', line)}
    return [row for row in numbered if row[0] not in numbers], [row for row in marked if row[0] in numbers]


def _fields(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = " ".join(line.split())
    return [field.strip() for field in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _separator(lines: list[str]) -> str:
    if all(is_number(field) for field in lines[-1].split()) and re.search(r"\d +[-+\d]", lines[-1]):
        return " "  # Numbers between blanks, whatever tabs or decimal commas they have.
    for separator in SEPARATORS:
        if sum(len(_fields(line, separator)) > 1 for line in lines) > len(lines) / 2:
            return separator
    return " "


def _count_numbers(row: list[str]) -> int:
    return sum(is_number(re.split(r"\s*(?:±|\+/-|\()", cell.lstrip("'<> "))[0]) for cell in row)


def _score(names: list[str]) -> int:
    return len({name for name in names if not _UNIT.fullmatch(name)}) - _count_numbers(names)


def _header(opening: list[list[str]], separator: str) -> int:
    """Of the rows above the first that is rich in numbers, the one with the most names; -1 if none."""
    numbers = list(map(_count_numbers, opening))
    typical = max(1, sorted(numbers)[len(numbers) * 3 // 4])
    first_data = next((k for k, count in enumerate(numbers) if count > typical / 2), len(opening))
    width = len(opening[min(first_data, len(opening) - 1)])
    fitting = [k for k in range(first_data) if separator != " " or len(opening[k]) == width]
    # A first star with few measurements has numbers too, and is no header.
    return max(fitting or range(first_data), key=lambda k: (not numbers[k], _score(opening[k]), -k), default=-1)


def _commented_header(comments: list[str], separator: str, width: int, request: Request) -> tuple[list[str], list[str]]:
    """The names and the units, from the comments above the first row."""
    fitting = [row for line in comments if len(row := _fields(line, separator)) == width and not _count_numbers(row)]
    if not fitting:
        if width not in request.unnamed:
            raise InputError(
                "it has no header that names its columns. A CDS table needs its ReadMe in the same folder."
            )
        return request.unnamed[width].split(), []
    at = max(range(len(fitting)), key=lambda k: (_score(fitting[k]) > width / 2, k))
    return fitting[at], next((row for row in fitting[at + 1 :] if not _is_rule(row)), [])


def _is_rule(row: list[str]) -> bool:
    return any("---" in field or "===" in field for field in row) and not "".join(row).strip("-=+:")


def _is_units(opening: list[list[str]], at: int) -> bool:
    above_rule = at + 1 < len(opening) and _is_rule(opening[at + 1]) and not any(map(is_number, opening[at]))
    bracketed = all(not field or field[0] + field[-1] in ("()", "[]") for field in opening[at])
    return (
        above_rule
        or (bracketed and not re.search(r"\(\d*\.\d", "".join(opening[at])))
        or all(map(_UNIT.fullmatch, opening[at]))
    )


def _continues(header: list[str], opening: list[list[str]], at: int) -> bool:
    """Whether this is a header's second row, as in NLTE under [Mg/Fe]."""
    row = opening[at]
    has_words = any(cell not in _NULLS and re.search("[A-Za-z]", cell) for cell in row)
    is_beneath = len(row) <= len(header) and bool(header[0]) and not row[0]
    return is_beneath and has_words and not _count_numbers(row) and not _is_units(opening, at)


def _is_row(comment: str, separator: str, width: int) -> bool:
    fields = _fields(comment.lstrip("# "), separator)
    return len(fields) == width and _count_numbers(fields) > 0


def _drop_footnotes(body: list[Line], separator: str, width: int) -> list[str]:
    """Take the sentences under the table off ``body``."""
    dropped = []
    while width > 1 and len(body) > 1:
        fields = _fields(body[-1][1], separator)
        is_prose = len(re.findall(r"[^\W\d]{2,}", body[-1][1])) > 2 and not any(fields[1:])
        if not (is_prose or re.match(r'"?(Notes?|References?|Source)[.:]', body[-1][1])):
            break
        dropped.append(body.pop()[0])
    return [f"The text under the table, from line {dropped[-1]}, was left out."] if dropped else []


def _misfit(body: list[Line], separator: str, width: int, ends_in_newline: bool) -> str | None:
    hint = " Names with blanks need quotes, and missing values a mark such as nan." * (separator == " ")
    for number, line in body:
        if (len(line.split()) if separator == " " else line.count(separator) + 1) == width and '"' not in line:
            continue
        fields = _fields(line, separator)
        # Between separators a short row only lacks its last cells, unless the file itself stops there.
        may_be_short = separator != " " and (ends_in_newline or number != body[-1][0])
        if any(fields[width:]) or (len(fields) < width and not may_be_short):
            return f"line {number} has {len(fields)} fields, and the header has {width}." + hint
    return None


def _dashed_spans(numbered: list[Line]) -> list[tuple[int, int]]:
    """The columns of a table whose header is underlined with dashes, one run for each."""
    for at, (_, line) in enumerate(numbered[:_OPENING]):
        if at and re.fullmatch(r"#? *[-=]+( +[-=]+)+ *", line):
            starts = [run.start() for run in re.finditer(r"[-=]+", line)][1:]
            rows = [row for _, row in numbered[at - 1 :] if row[0] != "#" and row.strip("-= ")]
            if all(not row[start - 1 : start].strip() for row in rows for start in starts):
                return list(zip([0, *starts], [*starts, 10**9], strict=True))
    return []


def _aligned_spans(lines: list[str]) -> list[tuple[int, int]]:
    """The columns of a table with blanks for missing values, if every value stands under one name."""
    used = "".join("x" if "".join(each).strip() else " " for each in zip(*_padded(lines), strict=True))
    runs = [run.span() for run in re.finditer("x+", used)]
    counts = [len(lines[0][start:end].split()) for start, end in runs]
    return runs if set(counts) == {1} and len(runs) > 1 and not any("\t" in line for line in lines) else []


def _padded(lines: list[str]) -> list[str]:
    width = max(map(len, lines))
    return [line.ljust(width) for line in lines]


def _cut(line: str, spans: list[tuple[int, int]]) -> str:
    return "\t".join(line[start:end].strip() for start, end in spans)
