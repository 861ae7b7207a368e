"""LaTeX and AASTeX tables. astropy's readers leave the markup in the cells, and need each row on one line."""

import re

from pychem.catalog.formats.delimited import read_delimited
from pychem.catalog.formats.sheet import Request, Sheet, choose_table


def _mean_error(match: re.Match[str]) -> str:
    return f"±{sum(float(each) for each in match.groups() if each) / 2:g}"


def _spanned(match: re.Match[str]) -> str:
    return match[2] + "&" * (int(match[1]) - 1)


#: LaTeX's markup, and the plain text for it, in the order of replacement.
_MARKUP = (
    (r"(?<!\\)%.*", ""),
    (r"\\(tablenotemark|tablefootmark|footnote|label|phantom|[cv]line|[hv]space\*?|rule)(\[.*?\])?(\{[^{}]*\})+", ""),
    (r"\\noalign\{(?:[^{}]|\{[^{}]*\})*\}|\\cmidrule(\(\w*\))?\{.*?\}|\\(cutinhead|sidehead)\{.*\}", ""),
    (r"\\ion\{(\w+)\}\{(\w+)\}", r"\1 \2"),
    (r"\^\{?\+([\d.]+)\}?_\{?-([\d.]+)\}?|_\{?-([\d.]+)\}?\^\{?\+([\d.]+)\}?", _mean_error),
    (r"(?<=\d)\$*\^\{?(\\rm *)?[a-z*,]+\}?", ""),
    (r"\\pm", "±"),
    (r"--(?=[$ ]*\d)", "-"),
    (r"\\(leq?|lesssim|la|textless)\b", "<"),
    (r"\\(geq?|gtrsim|ga|textgreater)\b", ">"),
    (r"\\(var)?epsilon", "eps"),
    (r"\\(alpha|sigma|log)", r"\1"),
    (r"\\multicolumn\{(\d{1,2})\}\{[^{}]*\}\{((?:[^{}]|\{[^{}]*\})*)\}", _spanned),
    (r"\\\\(\[\s*[-\d.]+\s*[a-z]{2}\])?|\\tabularnewline|\\startdata", "\0"),
    (r"\\[a-zA-Z]+\*?|(?<!\\)[${}]|\\!", ""),
    (r"\\[,; ]|~|\s", " "),
    (r"(?<!\\)&", "\t"),
    (r"\\(.)", r"\1"),
)


def read_latex(content: str, request: Request) -> Sheet:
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
    sheet = read_delimited("".join("\t".join(map(str.strip, row.split("\t"))) + "\n" for row in rows), request, "\t")
    sheet.notes += notes
    return sheet
