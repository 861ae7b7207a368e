import platform
import sys

import pychem
import r_bridge

LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "matplotlib", "astropy", "ete3")


def doctor() -> None:
    """Say what is installed, and how to install what is not."""
    checks = [
        r_bridge.Check("pychem", pychem.__version__),
        r_bridge.Check("Python", f"{platform.python_version()} ({sys.executable})"),
        *map(_library, LIBRARIES),
    ]
    r_checks = r_bridge.diagnose()
    for check in checks + r_checks:
        print(f"{check.name:14}{check.version or f'missing. {check.problem}'}")
        if check.cure:
            print(f"{'':14}{check.cure}")
    if not all(check.version for check in checks):
        sys.exit("\nThe Python engine is incomplete.")
    if all(check.version for check in r_checks):
        print("\nBoth engines are ready.")
    else:
        print("\nThe Python engine is ready, and gives R's answers. Only --backend r needs what is missing.")


def _library(name: str) -> r_bridge.Check:
    import importlib.metadata

    try:
        return r_bridge.Check(name, importlib.metadata.version(name))
    except importlib.metadata.PackageNotFoundError:
        return r_bridge.Check(name, None, "It is required.", f"Run: {sys.executable} -m pip install {name}")
