"""Opening a file that may be compressed, and refusing one that is too large."""

import bz2
import gzip
import io
import lzma
from pathlib import Path
from typing import IO

from pychem.core.errors import InputError
from pychem.core.memory import require_memory

#: The most that a file in any format but FITS may hold, unpacked, in bytes.
LARGEST = 2e9
SMALLER = "Save a copy with only the columns you need, or as FITS, of which only the needed columns are read."
_OPENERS = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


def unpacked(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        opening = file.read(6)
    opener = next((each for magic, each in _OPENERS.items() if opening.startswith(magic)), open)
    return opener(path, "rb")  # type: ignore[operator]


def whole(file: IO[bytes]) -> bytes:
    """All of a file. It is measured first, since a small one can unpack to any size."""
    size = file.seek(0, io.SEEK_END) if isinstance(file, io.BufferedReader) else 0
    while size <= LARGEST and (piece := file.read(1 << 20)):
        size += len(piece)
    check_size(size)
    file.seek(0)
    return file.read()


def check_size(size: int) -> None:
    if size > LARGEST:
        raise InputError(f"it holds more than {LARGEST / 1e9:g} GB, which is the limit. {SMALLER}")
    require_memory(5 * size, "unpacked, it", SMALLER)
