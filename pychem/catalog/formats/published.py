"""The text formats of journals and archives."""

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from pychem.catalog.formats.delimited import read_delimited
from pychem.catalog.formats.latex import read_latex
from pychem.catalog.formats.objects import from_astropy
from pychem.catalog.formats.sheet import Request, Sheet, choose_table
from pychem.core.errors import InputError

_DESCRIBED = re.compile(r"^Byte-by-byte Description(?: of file:(.*))?", re.MULTILINE | re.IGNORECASE)
_NULLS = [(mark, "0") for mark in ("", "--", "---", "----", "-----", "...", "NaN", "nan", "*", "***")]


def read_text(content: str, path: Path, request: Request) -> Sheet:
    opening = content[:200_000]
    if opening.startswith("# %ECSV"):
        # astropy writes a star named #7 without quotes, and would read it as a comment.
        return _by_astropy(re.sub(r"\n(#\w[^ ,\n]*)", r'\n"\1"', content).split("\n"), "ecsv")
    if "byte-by-byte" in opening.lower() and _DESCRIBED.search(opening):
        if path.stem.lower() == "readme" or re.search(r"^\(End\) .*\s*\Z", content[-200:], re.MULTILINE):
            raise InputError("it is a CDS ReadMe. Give one of the tables that it describes, from the same folder.")
        return _by_astropy(_filled(content), "mrt", fill_values=_NULLS)
    if readme := _readme_of(path):
        return _by_astropy(_filled(content), "cds", path.name, fill_values=_NULLS, readme=readme)
    if re.search(r"\\begin\{(tabular|longtable|deluxetable|splitdeluxetable)|\\startdata", opening):
        return read_latex(content, request)
    if re.search(r"\n\|.*\| *\n\|[ -]*(char|double|int|long|real|float|[cdilrf])[ -]*\|", f"\n{opening}"):
        return _by_astropy(content.split("\n"), "ipac")
    if "#Table" in opening and len(parts := re.split(r"^#Table\b", content, flags=re.MULTILINE)) > 2:
        names = {k: part.split(maxsplit=1)[0].strip(":") for k, part in enumerate(parts) if k and _has_rows(part)}
        number, notes = choose_table(names, request.extension)
        sheet = read_delimited(f"#{parts[number]}", request)
        sheet.notes += notes
        return sheet
    return read_delimited(content, request)


def _filled(content: str) -> list[str]:
    return [line for line in content.split("\n") if line.strip()]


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
