import math

import pytest

from pychem.core import machine, memory, tasks

VERSION_1 = (
    "5:memory:/slurm/job_7/step_0\n4:cpu,cpuacct:/slurm/job_7\n1:name=systemd:/other\n",
    {
        "memory/slurm/job_7/step_0/memory.limit_in_bytes": "9223372036854771712",
        "memory/slurm/job_7/memory.limit_in_bytes": "4000000000",
        "cpu,cpuacct/slurm/job_7/cpu.cfs_quota_us": "50000",
        "cpu,cpuacct/slurm/job_7/cpu.cfs_period_us": "100000",
        "cpu,cpuacct/cpu.cfs_quota_us": "-1",
        "cpu,cpuacct/cpu.cfs_period_us": "100000",
    },
)
VERSION_2 = (
    "0::/job/step\n",
    {
        "job/step/memory.max": "max",
        "job/memory.max": "4000000000",
        "job/step/cpu.max": "max 100000",
        "cpu.max": "50000 100000",
    },
)


@pytest.fixture
def groups(tmp_path, monkeypatch):
    def lay_out(membership, files):
        for name, text in (files | {"membership": membership}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "GROUPS", tmp_path)
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    machine.cpu_quota.cache_clear()
    yield lay_out
    machine.cpu_quota.cache_clear()


@pytest.mark.parametrize("layout", [VERSION_1, VERSION_2], ids=["version 1", "version 2"])
def test_the_tightest_limit_of_any_enclosing_group_holds(groups, layout):
    groups(*layout)
    assert (machine.memory_limit(), machine.cpu_quota(), tasks.thread_count()) == (4e9, 0.5, 1)
    assert memory.free_memory() < 4e9


def test_without_control_groups_there_is_no_limit(groups):
    assert machine.memory_limit() == machine.cpu_quota() == math.inf
