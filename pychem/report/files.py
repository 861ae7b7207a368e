"""Writing files so that a failure leaves the earlier ones whole."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from pychem.core.errors import InputError

Paths = Iterable[str | os.PathLike[str] | None]


def spare_inputs(inputs: Paths, outputs: Paths) -> None:
    """Refuse to write over a file that is being read, under whatever name or link. A folder stands for its files."""
    sources = [Path(each) for each in inputs if each and os.path.exists(each)]  # noqa: PTH110 (a URL is no error)
    sources += [file for folder in sources if folder.is_dir() for file in folder.iterdir() if file.is_file()]
    for output in map(Path, filter(None, outputs)):
        if output.is_file() and any(output.samefile(source) for source in sources):
            raise InputError(
                f"{output} is an input, and the results would overwrite it. Nothing was changed; write them elsewhere."
            )


def replace_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Write them all aside first, then move each into place, in order."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".pychem-", dir=folder) as aside:
        for name, data in contents.items():
            Path(aside, name).write_bytes(data)
        for name in contents:
            Path(aside, name).replace(folder / name)


def replace_file(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():  # A pipe or a device, such as /dev/stdout, must stay one.
        path.write_bytes(data)
    else:
        path = path.resolve()
        replace_files(path.parent, {path.name: data})
