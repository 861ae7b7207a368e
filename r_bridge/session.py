"""The one embedded R of this process."""

import functools
import importlib.util
import os
import shutil
import signal
import threading
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from r_bridge import cures
from r_bridge.errors import RError, RUnavailableError, RWarning

if TYPE_CHECKING:
    import numpy as np

# R is not thread-safe. Holding the lock across a fork keeps a child from inheriting R in mid-call.
_lock = threading.RLock()
if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock._at_fork_reinit)  # type: ignore[attr-defined]


def call(function: str, *arguments: Any) -> dict[str, "np.ndarray"]:
    """Run a function of the shipped ``.R`` files and return its named list as arrays.

    Arguments are numbers or arrays of numbers, so no text of a user's ever reaches R.
    """
    from r_bridge.arrays import from_r, to_r  # Here, so that a command's --help needs no numpy.

    with _lock:
        r, functions = _session()
        outcome = functions["guarded"](functions[function], *(to_r(r, value) for value in arguments))
        value, error, raised = outcome
        for message in raised:
            warnings.warn(message, RWarning, stacklevel=2)
        if len(error):
            raise RError(f"R failed in {function}: {error[0]}")
        return {name: from_r(item) for name, item in zip(value.names, value, strict=True)}


def versions(*packages: str) -> dict[str, str]:
    """The versions of R, rpy2 and these packages. Raises RUnavailableError if any does not load."""
    with _lock:
        _session()
        return {"R": _version("base"), "rpy2": _rpy2_version()} | {name: _version(name) for name in packages}


def available(*packages: str) -> bool:
    try:
        versions(*packages)
    except RUnavailableError:
        return False
    return True


@functools.cache
def _rpy2_version() -> str:
    from importlib.metadata import version

    return version("rpy2")


@functools.cache
def _version(package: str) -> str:
    functions = _session()[1]
    value, error, _ = functions["guarded"](functions["loaded_version"], package)
    if len(error):
        raise RUnavailableError(f"The R package {package} does not load: {error[0]}.", cures.for_package(package))
    return value[0]


def _session() -> tuple[Any, Any]:
    started = _start()
    if isinstance(started, RUnavailableError):
        raise RUnavailableError(started.problem, started.cure)
    return started


@functools.cache
def _start() -> tuple[Any, Any] | RUnavailableError:
    """R can be started only once, so a failure is returned, to be cached like a success."""
    if importlib.util.find_spec("rpy2") is None:
        return RUnavailableError("rpy2 is not installed.", cures.for_r())
    if not os.environ.get("R_HOME") and cures.bundled_r_home().is_dir():
        os.environ["R_HOME"] = str(cures.bundled_r_home())
    home = os.environ.get("R_HOME")
    if home and not Path(home, "library", "base").is_dir():
        # R would end the whole process on finding this out.
        return RUnavailableError(f"R_HOME is {home}, which holds no R.", "Run: unset R_HOME")
    if not home and not shutil.which("R"):
        return RUnavailableError("R is not installed.", cures.for_r())
    try:
        r = _embed()
    except Exception as error:  # A mismatched R and rpy2 fail with many kinds of exception.
        return RUnavailableError(f"rpy2 cannot start R: {error}.", cures.for_r())
    functions = r.baseenv["new.env"](parent=r.baseenv)
    for script in sorted(Path(__file__).parent.glob("*.R")):
        r.baseenv["sys.source"](str(script), functions)
    return r, functions


def _embed() -> Any:
    on_interrupt = signal.getsignal(signal.SIGINT)
    with warnings.catch_warnings():
        # rpy2 remarks on R's environment variables and on threads; neither concerns the caller.
        warnings.simplefilter("ignore")
        from rpy2 import rinterface

        rinterface.initr()
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, on_interrupt)
    return rinterface
