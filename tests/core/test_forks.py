import os
import subprocess
import sys

import psutil
import pytest

from pychem.core import forks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

OPENING = """
import os, threading, time
from pychem.core import forks
forks.thread_count = lambda: 2
forks.allow()
parent = os.getpid()
"""


def printed(script):
    done = subprocess.run([sys.executable, "-c", OPENING + script], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_a_library_never_forks():
    assert list(forks.results_of([os.getpid] * 3)) == [os.getpid()] * 3


def test_a_command_does_its_jobs_elsewhere_and_in_order_unless_it_has_threads():
    script = """
jobs = [lambda k=k: (k, os.getpid() == parent) for k in range(3)]
print(*forks.results_of(jobs))
threading.Thread(target=time.sleep, args=[60], daemon=True).start()
print(*forks.results_of(jobs))
"""
    assert printed(script) == "(0, False) (1, False) (2, False)\n(0, True) (1, True) (2, True)"


def test_the_jobs_of_a_killed_copy_are_done_here():
    script = "print(*forks.results_of([lambda: 0, lambda: 1 if os.getpid() == parent else os._exit(9), lambda: 2]))"
    assert printed(script) == "0 1 2"


def test_no_copy_outlives_a_killed_command():
    script = "list(forks.results_of([lambda: (print(flush=True), time.sleep(600))] * 2))"
    with subprocess.Popen([sys.executable, "-c", OPENING + script], stdout=subprocess.PIPE) as command:
        command.stdout.read(2)
        copies = psutil.Process(command.pid).children()
        command.kill()
        command.communicate(timeout=30)  # The pipe closes only when every copy has ended.
    assert len(copies) == 2
