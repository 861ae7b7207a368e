import graphlib
import subprocess
import sys

import grimp


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("pychem", "r_bridge", exclude_type_checking_imports=True, cache_dir=None)
    # `from package import sibling` counts as an import of the sibling alone.
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 100


def test_every_module_imports_without_what_windows_lacks():
    script = """
import importlib, os, pkgutil, sys
import astropy.table, filelock, matplotlib.figure, numba, pandas, sklearn.svm, typer, concurrent.futures.thread
import pychem
del os.register_at_fork
sys.modules["fcntl"] = sys.modules["resource"] = None
for module in pkgutil.walk_packages(pychem.__path__, "pychem."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
