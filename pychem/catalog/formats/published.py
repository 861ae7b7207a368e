"""The text formats of journals and archives."""

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from pychem.catalog.formats.delimited import read_delimited
from pychem.catalog.formats.objects import from_astropy
from pychem.catalog.formats.sheet import Request, Sheet, choose_table
from pychem.core.errors import InputError

_DESCRIBED = re.compile(r"^Byte-by-byte Description(?: of file:(.*))?", re.MULTILINE | re.IGNORECASE)
_NULLS = [(mark, "0") for mark in ("", "--", "---", "----", "-----", "...", "NaN", "nan", "*", "***")]
#: LaTeX's markup, and the plain text for it, in the order of replacement.
_MARKUP = (
    (r"(?<!\\)%.*", ""),
    (r"\\(tablenotemark|tablefootmark|footnote|label|phantom|[cv]line|[hv]space\*?|rule)(\[.*?\])?(\{[^{}]*\})+", ""),
    (r"\\noalign\{(?:[^{}]|\{[^{}]*\})*\}|\\cmidrule(\(\w*\))?\{.*?\}|\\(cutinhead|sidehead)\{.*\}", ""),
    (r"\\ion\{(\w+)\}\{(\w+)\}", r"\1 \2"),
    (r"\^\{?\+([\d.]+)\}?_\{?-([\d.]+)\}?|_\{?-([\d.]+)\}?\^\{?\+([\d.]+)\}?", lambda match: _mean_error(match)),
    (r"(?<=\d)\$*\^\{?(\\rm *)?[a-z*,]+\}?", ""),
    (r"\\pm", "±"),
    (r"--(?=[$ ]*\d)", "-"),
    (r"\\(leq?|lesssim|la|textless)\b", "<"),
    (r"\\(geq?|gtrsim|ga|textgreater)\b", ">"),
    (r"\\(var)?epsilon", "eps"),
    (r"\\(alpha|sigma|log)", r"\1"),
    (r"\\multicolumn\{(\d{1,2})\}\{[^{}]*\}\{((?:[^{}]|\{[^{}]*\})*)\}", lambda match: _spanned(match)),
    (r"\\\\(\[\s*[-\d.]+\s*[a-z]{2}\])?|\\tabularnewline|\\startdata", "\0"),
    (r"\\[a-zA-Z]+\*?|(?<!\\)[${}]|\\!", ""),
    (r"\\[,; ]|~|\s", " "),
    (r"(?<!\\)&", "\t"),
    (r"\\(.)", r"\1"),
)


def read_text(content: str, path: Path, request: Request) -> Sheet:
    lines = re.split(r"\r\n|\n|\r", content) if "\r" in content else content.split("\n")
    opening = content[:200_000]
    if opening.startswith("# %ECSV"):
        # astropy writes a star named #7 without quotes, and would read it as a comment.
        return _by_astropy([re.sub(r"^(#\w[^ ,]*)", r'"\1"', line) for line in lines], "ecsv")
    if _DESCRIBED.search(opening):
        if path.stem.lower() == "readme" or re.search(r"^\(End\) .*\s*\Z", content[-200:], re.MULTILINE):
            raise InputError("it is a CDS ReadMe. Give one of the tables that it describes, from the same folder.")
        return _by_astropy([line for line in lines if line.strip()], "mrt", fill_values=_NULLS)
    if readme := _readme_of(path):
        return _by_astropy(
            [line for line in lines if line.strip()], "cds", path.name, fill_values=_NULLS, readme=readme
        )
    if re.search(r"\\begin\{(tabular|longtable|deluxetable|splitdeluxetable)|\\startdata", opening):
        return _read_latex(content, request)
    if re.search(r"^\|.*\| *\r?\n\|[ -]*(char|double|int|long|real|float|[cdilrf])[ -]*\|", opening, re.MULTILINE):
        return _by_astropy(lines, "ipac")
    if "#Table" in opening and len(parts := re.split(r"^#Table\b", content, flags=re.MULTILINE)) > 2:
        names = {k: part.split(maxsplit=1)[0].strip(":") for k, part in enumerate(parts) if k and _has_rows(part)}
        number, notes = choose_table(names, request.extension)
        sheet = read_delimited(f"#{parts[number]}".splitlines(), request)
        sheet.notes += notes
        return sheet
    return read_delimited(lines, request)


def _has_rows(part: str) -> bool:
    return sum(bool(line.strip()) and line[0] != "#" for line in part.splitlines()[1:]) > 3


def _by_astropy(lines: list[str], kind: str, table_name: str | None = None, **options: Any) -> Sheet:
    from astropy.io import ascii

    if not table_name:
        return from_astropy(ascii.read(lines, format=kind, guess=False, **options))
    # The ReadMe describes several tables, and lines do not tell which one they are.
    reader = ascii.get_reader(reader_cls=ascii.Cds, **options)
    reader.data.table_name = table_name
    return from_astropy(reader.read(lines))


def _readme_of(path: Path) -> list[str] | None:
    """The lines of a CDS ReadMe beside the file, if it describes the file."""
    for readme in (path.with_name(name) for name in ("ReadMe", "ReadMe.txt", "README", "readme")):
        text = readme.read_text(errors="replace") if readme.is_file() else ""
        patterns = re.split(r"[,\s]+", " ".join(_DESCRIBED.findall(text)))
        if any(fnmatch(path.name.removesuffix(".gz"), pattern) for pattern in patterns):
            return text.splitlines()
    return None


def _read_latex(content: str, request: Request) -> Sheet:
    """astropy's readers need each row, and the whole header, on one line and free of markup, which few papers have."""
    content = re.sub(_MARKUP[0][0], "", content)
    braces = r"\{(?:[^{}]|\{[^{}]*\})*\}"
    tabular = rf"\\begin\{{(?:tabular[x*]?|longtable)\}}(?:\[\w\])?(?:{braces})+(.*?)\\end\{{(?:tabular|longtable)"
    tables = re.findall(r"\\tablehead(.*?)\\enddata", content, re.DOTALL) or re.findall(tabular, content, re.DOTALL)
    number, notes = choose_table(dict.fromkeys(range(1, len(tables) + 1), ""), request.extension)
    text = re.sub(rf"\\(?:table)?caption{braces}", "", tables[number - 1])
    for markup, plain in _MARKUP[1:]:
        text = re.sub(markup, plain, text)  # type: ignore[call-overload]
    # A row with one cell filled is a heading within the table.
    rows = [row for row in text.split("\0") if sum(bool(cell.strip()) for cell in row.split("\t")) > 1 or "(" in row]
    sheet = read_delimited([*("\t".join(map(str.strip, row.split("\t"))) for row in rows), ""], request, "\t")
    sheet.notes += notes
    return sheet


def _mean_error(match: re.Match[str]) -> str:
    return f"±{sum(float(each) for each in match.groups() if each) / 2:g}"


def _spanned(match: re.Match[str]) -> str:
    return match[2] + "&" * (int(match[1]) - 1)
