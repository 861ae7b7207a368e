"""Packages whose public names are imported on first use, so that a small job loads only what it needs."""

import importlib
import sys
from collections.abc import Callable, Collection, Mapping


def lazy_exports(
    package: str, exports: Mapping[str, Collection[str]]
) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """The package's ``__getattr__`` and ``__dir__``. ``exports`` has the names that each of its modules gives."""
    modules = {name: module for module, names in exports.items() for name in names}

    def load(name: str) -> object:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value = getattr(importlib.import_module(f"{package}.{modules[name]}"), name)
        setattr(sys.modules[package], name, value)
        return value

    return load, lambda: sorted(modules)
