"""Telling a file's format from its content."""

import re
import unicodedata
from pathlib import Path

import numpy as np

from pychem.catalog.formats import binary
from pychem.catalog.formats.packing import SMALLER, unpacked, whole
from pychem.catalog.formats.published import read_text
from pychem.catalog.formats.sheet import Request, Sheet
from pychem.core.errors import InputError
from pychem.core.memory import require_memory

_READERS = {
    rb"PAR1|ARROW1": binary.read_parquet,
    rb"\x93NUMPY": binary.read_numpy,
    rb"\x89HDF": binary.read_hdf5,
    rb"PK\x03\x04": binary.read_zip,
    rb"(?s).*<VOTABLE": binary.read_votable,
}
_NOT_READ = {
    rb"\xd0\xcf\x11\xe0": "an old Excel workbook (.xls)",
    rb"%PDF": "a PDF document",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"RD[XA][23]\n|X\n\0\0\0": "an R data file",
    rb"SR\0[\x04\x06]": "an IDL save file",
    rb"MATLAB": "a MATLAB file",
    rb"SQLite format": "an SQLite database",
    rb"#ASDF": "an ASDF file",
    rb"(?s).{257}ustar": "a tar archive",
    rb"\x1f\x9d|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed by another program than gzip, bzip2 or xz",
    rb"(?i)\s*<(!doctype html|html|table)": "a web page",
    rb'\s*(\[\s*)?\{\s*"': "JSON",
    rb"(?s)(?!\xff\xfe|\xfe\xff).*\0": "binary, of an unknown kind, or text with NUL bytes",
}


def read_file(path: Path, request: Request) -> Sheet:
    with unpacked(path) as file:
        opening = file.read(4096)
        file.seek(0)
        if opening.startswith(b"SIMPLE  ="):
            from pychem.catalog.formats.fits import read_fits  # It imports astropy, which text does not need.

            return read_fits(path, request)
        for mark, reader in _READERS.items():
            if re.match(mark, opening):
                return reader(whole(file), request)
        for mark, kind in _NOT_READ.items():
            if re.match(mark, opening):
                raise InputError(f"it is {kind}, which pychem does not read. Save it as FITS, or as CSV in UTF-8.")
        text = _decoded(whole(file))
    return read_text(text, path, request)


def _decoded(content: bytes) -> str:
    import charset_normalizer

    n_lines = int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
    require_memory(5 * len(content) + 200 * n_lines, "it", SMALLER)
    # The first of these encodings that fits. Tables are not prose, so the library is told not to judge their look.
    found = charset_normalizer.from_bytes(content, 1, 1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if found is None:
        raise InputError('it is not text in UTF-8, UTF-16 or Windows-1252. From a spreadsheet, save it as "CSV UTF-8".')
    # macOS may store an accent apart from its letter, and the name would not equal the one typed.
    text = unicodedata.normalize("NFC", str(found))
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
