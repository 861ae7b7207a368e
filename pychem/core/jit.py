"""How hot loops are compiled."""

import contextlib
import functools
import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

# Compiled code allocates nothing, so numba's reference counting, an atomic operation per array, is off.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}

#: For the helpers of kernels, which compile faster without a Python entry point.
helper: Any = numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)
#: An unsigned index spares numba's check for a negative one, which would keep a loop scalar.
unsigned: Any = numba.uint64
signed: Any = numba.int64


def kernel(function: Callable[..., Any]) -> Any:
    """For loops that Python calls: cached on disk, and free of the GIL so that plain threads run them."""
    # numba notices a change to the kernel's own file only, and would keep old helpers after an upgrade.
    # Helpers from another folder count too, if they are imported as a module: `from pychem.stats import triangle`.
    modules = filter(inspect.ismodule, function.__globals__.values())
    borrowed = frozenset(Path(inspect.getfile(each)) for each in modules if each.__name__.startswith("pychem."))
    function.__qualname__ += f"_{_checksum(Path(inspect.getfile(function)).parent, borrowed):x}"
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # Neither the install nor the home folder can be written to.
        compiled._cache = _Cache(function)
    return compiled


class _Cache(FunctionCache):
    """numba's own first imports all that it can compile, and scipy.linalg. Finished code needs only its runtime."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


@functools.cache
def _checksum(folder: Path, borrowed: frozenset[Path]) -> int:
    own = [*sorted(folder.glob("*.py")), Path(__file__).with_name("simd.py")]
    sources = [*own, *sorted(borrowed.difference(own))]
    return zlib.crc32(b"".join(path.read_bytes() for path in sources))
