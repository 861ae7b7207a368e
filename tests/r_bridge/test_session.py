import multiprocessing
import os
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import r_bridge
from pychem import stats

ROOT = Path(__file__).parents[2]
TRIANGLE = np.array([3.0, 4.0, 5.0])


def python(code, **environment):
    bare = {name: value for name, value in os.environ.items() if name != "R_HOME"} | {"PATH": "/usr/bin:/bin"}
    done = subprocess.run([sys.executable, "-c", code], env=bare | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_package_lists_agree():
    lists = re.findall(r"(?:Imports|Suggests): (.*)", (ROOT / "DESCRIPTION_r_deps.txt").read_text())
    listed, for_tests = (each.split(", ") for each in lists)
    assert tuple(listed) == r_bridge.PACKAGES
    in_environment = re.findall(r"- r-(\w+)", (ROOT / "environment.yml").read_text())
    assert set(in_environment) == {"base", *map(str.lower, listed + for_tests)}


def test_importing_and_the_python_engine_start_no_r():
    code = (
        "import sys, pychem.cli; print({'numba', 'matplotlib', 'pandas'} & set(sys.modules));"
        "from pychem import phylo; phylo.nj([[0], [1], [3]], backend='python');"
        "print({'rpy2', 'matplotlib'} & set(sys.modules))"
    )
    assert python(code) == "set()\nset()\n"


def test_r_starts_on_a_thread_of_an_environment_that_is_not_activated(r):
    code = (
        "import concurrent.futures as c, r_bridge;"
        "print(c.ThreadPoolExecutor().submit(r_bridge.available, 'ape').result(), r_bridge.available('class'))"
    )
    assert python(code) == "True True\n"


def test_a_broken_r_home_leaves_the_python_engine_and_names_the_cure(r, tmp_path):
    code = (
        "import r_bridge; from pychem import stats;print(stats.nj([3, 4, 5]).engine.name, r_bridge.diagnose()[0].cure)"
    )
    assert python(code, R_HOME=str(tmp_path)) == "python Run: unset R_HOME\n"


def test_without_rpy2_asking_for_r_raises_with_the_cure():
    code = (
        "import sys; sys.modules['rpy2'] = None\nfrom pychem import stats\n"
        "try: stats.nj([3, 4, 5], backend='r')\nexcept RuntimeError as error: print(error)"
    )
    assert re.match("rpy2 is not installed.*install.* rpy2", python(code))


def test_a_missing_package_is_named_with_its_cure(r):
    with pytest.raises(r_bridge.RUnavailableError, match=r"notapackage does not load.*install.*notapackage"):
        r_bridge.versions("notapackage")


def test_errors_become_pythons_and_r_stays_usable(r):
    with pytest.raises(r_bridge.RError, match="missing values"):
        r_bridge.call("nj", np.array([1.0, np.nan, 2.0]), 3)
    assert r_bridge.call("nj", TRIANGLE, 3)["edge_length"].sum() == 6


def test_warnings_become_pythons(r):
    from r_bridge import session

    rinterface, functions = session._session()
    functions["warner"] = rinterface.evalr('function(x) { warning("mind the gap"); list(x = x) }')
    matrix = np.arange(6.0).reshape(2, 3).astype(">f8")
    with pytest.warns(r_bridge.RWarning, match="mind the gap"):
        np.testing.assert_array_equal(r_bridge.call("warner", matrix)["x"], matrix)


@pytest.mark.parametrize("value", ["system('ls')", np.ma.masked_array([1.0, 2.0], [True, False]), [2**40]])
def test_only_plain_numbers_reach_r(r, value):
    with pytest.raises((TypeError, OverflowError)):
        r_bridge.call("nj", value, 3)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("workers", ["threads", "fork", "spawn"])
def test_threads_and_processes_get_their_own_answers(r, workers, monkeypatch):
    monkeypatch.setenv("PYCHEM_BACKEND", "r")
    if workers == "threads":
        pool = ThreadPoolExecutor(8)
    else:
        pool = ProcessPoolExecutor(2, multiprocessing.get_context(workers))
    with pool:
        trees = list(pool.map(stats.nj, [TRIANGLE * scale for scale in range(200)]))
    assert [(tree.engine.name, tree.edge_length.sum()) for tree in trees] == [("r", 6 * k) for k in range(200)]
