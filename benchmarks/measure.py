"""Timing, and the rows of the table."""

import os
import re
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path
from typing import NamedTuple

HEADER = "| Job | pychem | Memory | Fastest peer | Ratio | Target |\n|---|---|---|---|---|---|"


def shared(name):
    return Path(__file__).parents[1] / os.environ.get("PYCHEM_SHARED", "../shared") / name


RED_CLUMP = shared("data/apogee/rc_dr14_27238.fits")


def cpu_seconds(job, budget=3.0):
    """The least CPU time, summed over threads, of two to seven runs. The first may compile."""
    times = []
    while len(times) < 2 or (sum(times) < budget and len(times) < 7):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
        if times[0] > 10:
            break
    return min(times)


def traced(job):
    """CPU time and peak memory. pychem's compiled code allocates nothing, so Python's tracer sees it all."""
    tracemalloc.start()
    start = time.process_time()
    job()
    result = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return result


def compare(name, job, peers=None, *, per=1, target=""):
    """A row for ``job`` beside the fastest of ``peers``, which are functions or times in seconds."""
    ours, memory = traced(job)
    if ours < 30:
        ours, memory = cpu_seconds(job), traced(job)[1]
    theirs = {peer: cpu_seconds(run) / per if callable(run) else run for peer, run in (peers or {}).items()}
    return row(name, ours / per, memory, theirs, target)


# A child's peak memory starts at its parent's, so a small process in between launches the command.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, "-m", "pychem", *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Spent(NamedTuple):
    seconds: float
    memory: float
    #: What the command said that it would take, such as "about 40 seconds".
    announced: list[str]


def run_command(*arguments, **environment):
    """The wall time and the peak resident memory of `pychem ...` in a new process."""
    command = [sys.executable, "-c", LAUNCHER, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, memory = map(float, done.stdout.split())
    announced = re.findall(r"will take (about [\d,.]+ \w+)", done.stderr)
    return Spent(seconds, memory * (1 if sys.platform == "darwin" else 1024), announced)


def command_row(name, *arguments, runs=1, peers=None, target="", **environment):
    """A row for the quickest of ``runs`` runs of a command. The first of several may compile."""
    spent = min(run_command(*arguments, **environment) for _ in range(runs))
    name += f" (announced: {', then '.join(spent.announced)})" if spent.announced else ""
    return row(name, spent.seconds, spent.memory, peers, target)


def row(name, seconds, memory, peers=None, target=""):
    peer = min(peers, key=peers.get) if peers else None
    versus = [f"{peer} {duration(peers[peer])}", f"{peers[peer] / seconds:,.1f}x"] if peer else ["", ""]
    return "| " + " | ".join([name, duration(seconds), f"{memory / 1e6:,.0f} MB", *versus, target]) + " |"


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{seconds * 1e3:.3g} ms"
