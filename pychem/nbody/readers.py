"""Snapshots from other codes: NBODY6's OUT3, NBODY6++'s conf.3, and tables such as AMUSE's text."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from pychem.catalog import cells, read_table
from pychem.core.errors import InputError
from pychem.core.results import Tabular

_TEXT_COLUMNS = {3: "x y z", 4: "m x y z", 6: "x y z vx vy vz", 7: "m x y z vx vy vz"}
_INSTEAD = "pychem reads NBODY6's OUT3, NBODY6++'s conf.3, and tables with the columns m x y z vx vy vz."
#: How the files of other codes begin, in either byte order.
_NOT_READ = {
    rb"(\x00\x01\0\0|\0\0\x01\x00).{256}\1|(\x08\0\0\0|\0\0\0\x08)HEAD": "a GADGET snapshot",
    rb"\x92[\x09\x0b]|[\x09\x0b]\x92": "a NEMO snapshot",
    rb"\s*\((Particle|P\n)": "a Starlab snapshot",
    rb".{12}(\x03\0\0\0|\0\0\0\x03)": "a Tipsy snapshot, or another binary dump",
    rb"\s*\d+ +\d+ +\S+ *\r?\n(\s*[-+\d.eE]+(?=\s)){15}": "a PeTar snapshot",
}


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot(Tabular):
    """The stars of an N-body run at one time, in the file's own units.

    Attributes
    ----------
    time : float
        NaN for a table, which has none.
    masses : numpy.ndarray
        By star. Equal, and summing to 1, where the file has none.
    positions, velocities : numpy.ndarray
        By (star, axis). The velocities are NaN where the file has none.
    notes : tuple of str
        The last whole snapshot of a run that was killed says so here.

    Examples
    --------
    >>> Snapshot(2.0, np.ones(5), np.zeros((5, 3)), np.zeros((5, 3)))
    Snapshot(5 stars at time 2)
    """

    time: float
    masses: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray
    notes: tuple[str, ...] = ()

    def to_pandas(self) -> pd.DataFrame:
        """A row for each star: m, x, y, z, vx, vy and vz."""
        values = np.column_stack([self.masses, self.positions, self.velocities])
        return pd.DataFrame(values, columns=_TEXT_COLUMNS[7].split())

    def __repr__(self) -> str:
        return " ".join([f"Snapshot({len(self.masses):,} stars at time {self.time:g})", *self.notes])


def read_snapshots(path: str | os.PathLike[str]) -> Iterator[Snapshot]:
    """Read the snapshots of another N-body code, one at a time.

    Parameters
    ----------
    path : str or path
        NBODY6's OUT3, NBODY6++'s conf.3, or any table that `pychem.catalog.read_table` reads, such as AMUSE's text.
        A table has the columns x, y and z, and perhaps m (or mass), vx, vy and vz; without a header, in the order
        m x y z vx vy vz.

    Yields
    ------
    Snapshot
        In the file's own units. Of a run that was killed while writing, the snapshots that are whole.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (path := pathlib.Path(folder, "stars.txt")).write_text("x y z\\n0 0 1\\n0 1 0\\n")
    ...     next(read_snapshots(path)).masses
    array([0.5, 0.5])
    """
    with Path(path).open("rb") as file:
        opening = file.read(1024)
        file.seek(0)
        # A Fortran record starts with its length, and NBODY6's first holds four integers.
        order = {b"\x10\0\0\0": "<", b"\0\0\0\x10": ">"}.get(opening[:4])
        for snapshot in _whole_snapshots(file, order) if order else [_table(path, opening)]:
            if not len(snapshot.masses) or not np.isfinite(snapshot.positions).all():
                raise InputError(f"{path} has a snapshot without stars, or with positions that are not numbers.")
            yield snapshot


def _whole_snapshots(file: BinaryIO, order: str) -> Iterator[Snapshot]:
    """Each is held back until the next is read, so that the last can say that the file stops short."""
    last = None
    while file.peek(1):  # type: ignore[attr-defined]
        try:
            following = _binary(file, order)
        except EOFError:
            if not last:
                raise InputError(f"{file.name} is cut short within its first snapshot.") from None
            note = f"{Path(file.name).name} is cut short after time {last.time:g}; its whole snapshots were read."
            last = replace(last, notes=(note,))
            break
        if last:
            yield last
        last = following
    if last:
        yield last


def _binary(file: BinaryIO, order: str) -> Snapshot:
    n, _, _, n_parameters = np.frombuffer(_record(file, order, [16]), f"{order}i4").tolist()
    # A mass, a position, a velocity and a name each; NBODY6++ adds two densities before and a potential after.
    layouts = {(n_parameters + (8 + extra) * n) * 4: extra for extra in (0, 3)}
    body = _record(file, order, list(layouts) if n > 0 and n_parameters > 1 else [])
    values = np.frombuffer(body, f"{order}f4")
    with np.errstate(invalid="ignore"):
        time, pairs = values[:2].tolist()
        masses = values[n_parameters:][:n].astype(float)
        first = n_parameters + (3 if layouts[len(body)] else 1) * n
        positions, velocities = values[first : first + 6 * n].reshape(2, n, 3).astype(float)
    # The last bodies are the centres of mass of regularised pairs, whose stars are listed already.
    stars = (masses > 0) & (np.arange(n) < n - pairs)
    return Snapshot(time, masses[stars], positions[stars], velocities[stars])


def _record(file: BinaryIO, order: str, sizes: list[int]) -> bytes:
    """A Fortran record of one of these sizes. EOFError if the file ends within it."""
    if len(marker := file.read(4)) < 4:
        raise EOFError
    if (size := int.from_bytes(marker, "little" if order == "<" else "big")) not in sizes:
        raise InputError(f"{file.name} is damaged near byte {file.tell():,}, or is another Fortran file. {_INSTEAD}")
    if file.tell() + size + 4 > os.fstat(file.fileno()).st_size:
        raise EOFError
    content = file.read(size)
    if file.read(4) != marker:
        raise InputError(f"{file.name} is damaged near byte {file.tell():,}.")
    return content


def _table(path: str | os.PathLike[str], opening: bytes) -> Snapshot:
    kind = next((name for mark, name in _NOT_READ.items() if re.match(mark, opening, re.DOTALL)), None)
    if opening.startswith(b"\x89HDF"):
        kind = "an HDF5 snapshot in a layout of its own, as from AMUSE, GADGET or NBODY6++"
    elif not kind and b"\0" in opening[:4] and not opening.startswith((b"\xff\xfe", b"\xfe\xff", b"\x1f\x8b")):
        kind = "a binary file of another code"
    try:
        table = read_table(path, unnamed=_TEXT_COLUMNS)
        # Names may carry a unit, as in "x [pc]" or "mass_msun".
        names = [re.sub(r"\s*[(\[].*|_(k?pc|msun|kms)$", "", name.lower()) for name in table]
        if not {"x", "y", "z"} <= set(names):
            raise InputError(f"{path} has no columns named x, y and z.")
    except InputError as error:
        raise InputError(
            f"{path} is {kind}, which is not read. {_INSTEAD}" if kind else f"{error} {_INSTEAD}"
        ) from None

    def column(*spellings: str, absent: float = np.nan) -> np.ndarray:
        found = next((names.index(name) for name in spellings if name in names), None)
        return np.full(len(table), absent) if found is None else cells.numbers(table.iloc[:, found])

    if np.isnan(masses := column("m", "mass", absent=1 / len(table))).any():
        raise InputError(f"{path} has stars without a mass, the first in row {np.isnan(masses).argmax() + 1}.")
    positions, velocities = (np.column_stack([column(prefix + axis) for axis in "xyz"]) for prefix in ("", "v"))
    return Snapshot(np.nan, masses, positions, velocities)
