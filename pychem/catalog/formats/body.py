"""The rows under a text table's header. Only the unusual ones are looked at singly, and pandas parses the cells."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pandas as pd

from pychem.catalog.formats.lines import COMMENT, NULLS, count_numbers, fields, is_blank
from pychem.catalog.formats.packing import SMALLER
from pychem.catalog.identifiers import SPECIES_COLUMN, id_rank
from pychem.core.memory import require_memory

BLANKS_HINT = "Names with blanks need quotes, and missing values a mark such as nan."
_UNUSUAL = re.compile(rf'\n(?=[-=+|: \t;,"#`sS])({COMMENT}.*|[-=+|: \t;,"]+$)'.encode(), re.MULTILINE)


@dataclass(eq=False)
class Body:
    #: UTF-8, with a newline before each line. A dropped line is left empty, so the others keep their numbers.
    content: bytes
    first_line: int
    separator: str
    names: list[str]

    def drop_other_lines(self, is_comment: Callable[[str], bool], header: str | None) -> list[str]:
        """Drop comments, and the rules and headers that framed and joined tables repeat. Gives the notes."""
        hidden = []

        def kept(match: re.Match[bytes]) -> bytes:
            if is_comment(line := match[1].decode()):
                row = fields(line.lstrip("# "), self.separator)
                hidden.extend([match.end()] if len(row) == len(self.names) and count_numbers(row) else [])
            elif not is_blank(line) and line.strip("-=+|: \t"):
                return match[0]
            return b"\n"

        content = _UNUSUAL.sub(kept, self.content)
        first = hidden and self._number(hidden[0])
        self.content = re.sub(rb"(?m)\n%b$" % re.escape(header.encode()), b"\n", content) if header else content
        notes = [f"Rows that are commented out with #, the first on line {first}: {len(hidden):,}."] if hidden else []
        return self._drop_footnotes() + notes

    def _drop_footnotes(self) -> list[str]:
        kept = end = len(self.content)
        top = first.end() if (first := re.search(rb"\S", self.content)) else end
        while len(self.names) > 1 and (start := self.content.rfind(b"\n", top, end)) > 0:
            if line := self.content[start + 1 : end].decode():
                is_prose = len(re.findall(r"[^\W\d]{2,}", line)) > 2 and not any(fields(line, self.separator)[1:])
                if not (is_prose or re.match(r'"?(Notes?|References?|Source)[.:]', line)):
                    break
                kept = start + 1
            end = start
        if kept == len(self.content):
            return []
        self.content = self.content[:kept]
        return [f"The text under the table, from line {self._number(kept)}, was left out."]

    def _number(self, position: int) -> int:
        return self.first_line - 1 + self.content.count(b"\n", 0, position)

    def misfit(self) -> str | None:
        """What is wrong with the first row that has too many fields or too few, if any has."""
        width, by_blanks = len(self.names), self.separator == " "
        for start, end in self._doubtful_lines():
            row = fields(self.content[start:end].decode(), self.separator)
            # Between separators a short row only lacks its last cells, unless the file itself stops there.
            if any(row[width:]) or (len(row) < width and (by_blanks or end == len(self.content))):
                problem = f"line {self._number(start)} has {len(row)} fields, and the header has {width}."
                return f"{problem} {BLANKS_HINT}" if by_blanks else problem
        return None

    def _doubtful_lines(self) -> Iterator[tuple[int, int]]:
        """The bounds of the lines that have another number of separators than the header, or may have it by quotes."""
        codes = np.frombuffer(self.content, np.uint8)
        breaks = np.flatnonzero(codes == ord("\n"))
        require_memory(16 * len(breaks) * len(self.names), "it", SMALLER)
        if self.separator == " ":
            opens_field = codes > ord(" ")
            opens_field[1:] &= codes[:-1] <= ord(" ")
        else:
            opens_field = codes == ord(self.separator)
            opens_field[breaks] = True
        doubtful = _count_from(opens_field, breaks) != len(self.names)
        if self.separator == " " and b'"' in self.content:
            doubtful |= np.logical_or.reduceat(codes == ord('"'), breaks)
        starts, ends = breaks + 1, np.append(breaks[1:], len(codes))
        doubtful &= ends > starts
        return zip(starts[doubtful].tolist(), ends[doubtful].tolist(), strict=True)

    def parse(self, opening: list[list[str]], as_text: frozenset[str]) -> pd.DataFrame:
        """``opening`` has the first rows' fields, which show how the numbers are written."""
        samples = dict(zip(self.names, map("\n".join, zip_longest(*opening, fillvalue="")), strict=False))
        text = {
            name
            for name in self.names
            if id_rank(name) is not None or SPECIES_COLUMN.fullmatch(name) or name.lower() in as_text
            or re.search(r"\n\d{16,}(?!.)", "\n" + samples.get(name, ""))
        } - {"x", "X"}  # fmt: skip
        samples = {name: f"\n{sample}\n" for name, sample in samples.items() if name not in text}
        mark = _decimal_mark("".join(samples.values()))

        def read(in_blocks: bool) -> pd.DataFrame:
            return pd.read_csv(
                io.BytesIO(self.content),
                sep=r"\s+" if self.separator == " " else self.separator,
                names=self.names,
                usecols=range(len(self.names)) if re.search(rb"\S", self.content) else None,
                index_col=False,
                skipinitialspace=True,
                decimal="." if mark == self.separator else mark,
                dtype=dict.fromkeys(text, str),
                keep_default_na=False,
                na_values={name: [""] if name in text else NULLS for name in self.names},
                float_precision="round_trip",
                low_memory=in_blocks,
            )

        table = read(in_blocks=True)
        # Each block's types are inferred alone, so a column with text far down has lost how its numbers were written.
        objects = table.columns[table.dtypes == "object"]
        if any(pd.api.types.infer_dtype(table[name]).startswith("mixed") for name in objects):
            del table
            table = read(in_blocks=False)
        # The other mark, or a space, sets off thousands: a temperature of 4,510 K is not 4.51.
        gap = "[. \u00a0\u202f]" if mark == "," else "[, \u00a0\u202f]"
        grouped = rf"-?[1-9]\d{{0,2}}(?:{gap}\d{{3}})+(?:[{mark}]\d+)?"
        for name in (name for name, sample in samples.items() if re.search(f"\n{grouped}\n", sample)):
            cells = table[name].astype("string").str.strip()
            table[name] = cells.mask(cells.str.fullmatch(grouped).fillna(False), cells.str.replace(gap, "", regex=True))
        return table


def _count_from(marks: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """How many marks there are from each start to the next. Packed, they are summed eight at a time."""
    packed = np.packbits(marks, bitorder="little")
    running = np.bitwise_count(packed).cumsum(dtype=np.int64)
    before = running[starts // 8] - np.bitwise_count(packed[starts // 8] >> starts % 8)
    return np.diff(before, append=running[-1])


def _decimal_mark(cells: str) -> str:
    """A comma only if some number, of these on a line each, cannot be read otherwise, or if none has a point."""
    commas = re.findall(r"\n([-+−]?\d+,\d+)(?=\n)", cells) if "," in cells else []
    is_sure = any(not re.fullmatch(r"[-+−]?[1-9]\d{0,2},\d{3}", cell) for cell in commas)
    return "," if is_sure or (commas and not re.search(r"\d\.\d", cells)) else "."
