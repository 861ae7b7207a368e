import subprocess
import sys


def test_only_the_methods_in_use_are_loaded():
    script = """
import sys
from pychem import stats
stats.prcomp([[0, 1], [1, 3], [2, 2]], backend="python")
print(*sorted({"numba", "pandas", "rpy2", "scipy", "sklearn"} & sys.modules.keys()), "loaded")
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["loaded"]
