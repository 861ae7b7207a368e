"""How much of this computer a job may use. Containers and batch systems set limits through Linux's control groups."""

import functools
import math
from collections.abc import Iterator
from pathlib import Path

MEMBERSHIP, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def memory_limit() -> float:
    """The bytes allowed to this process's control group; infinite without a limit."""
    files = (folder / name for folder in _folders("memory") for name in ("memory.max", "memory.limit_in_bytes"))
    return min((limit for file in files for limit in _numbers(file)), default=math.inf)


@functools.cache
def cpu_quota() -> float:
    """The cores' worth of time allowed to this process's control group; infinite without a quota."""
    pairs = (
        _numbers(folder / "cpu.max") or _numbers(folder / "cpu.cfs_quota_us") + _numbers(folder / "cpu.cfs_period_us")
        for folder in _folders("cpu")
    )
    return min((pair[0] / pair[1] for pair in pairs if len(pair) == 2), default=math.inf)


def _folders(controller: str) -> Iterator[Path]:
    """This process's group and those above it, any of which may hold the limit."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controllers, path = line.split(":", 2)
        # Version 2 has one tree, and names no controller. Version 1 has a tree for each.
        if not controllers or controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            yield from (GROUPS / controllers / each for each in (own, *own.parents))


def _numbers(file: Path) -> list[int]:
    """Those in the file, if it can be read. No limit is written as "max" or -1, and so is left out."""
    try:
        return [int(word) for word in file.read_text().split() if word.isdigit()]
    except OSError:
        return []
