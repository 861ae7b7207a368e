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


def loaded_by(*arguments):
    script = "import atexit, sys\nfrom pychem.cli import main\natexit.register(lambda: print(*sys.modules))\nmain()"
    done = subprocess.run([sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def test_small_commands_load_only_what_they_use(tmp_path):
    (stars := tmp_path / "stars.csv").write_text("id,[Fe/H],[Mg/Fe]\na,0.1,0.2\nb,-0.5,0.3\n")
    assert "numpy" not in loaded_by("--help")
    assert not loaded_by("describe", stars) & {"astropy", "matplotlib", "numba", "scipy"}
    loaded_by("evolve")  # This may have to compile.
    assert not loaded_by("evolve") & {"astropy", "matplotlib", "pandas", "rich.console", "scipy.linalg"}
