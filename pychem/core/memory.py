"""Refusing at once what would not fit in memory."""

from pychem.core.errors import InputError
from pychem.core.machine import memory_limit


def free_memory() -> int:
    """Bytes that this process can still take, within any limit of a container or a batch system."""
    import psutil

    return int(min(psutil.virtual_memory().available, memory_limit() - psutil.Process().memory_info().rss))


def require_memory(size: float, job: str, instead: str) -> None:
    # Asking the system takes longer than a small job does.
    if size > 1e8 and size > (free := free_memory()):
        raise InputError(
            f"{job} needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is free. {instead}"
        )
