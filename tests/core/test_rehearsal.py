import pytest

from pychem.core import rehearsal


@pytest.mark.parametrize(("count", "each"), [(10, 20.0), (100_000, 1e-3), (10**9, 1e-3)])
def test_a_rehearsal_is_short_and_sees_past_compiling_and_overhead(monkeypatch, count, each):
    clock, sizes = [0.0], []

    def work(n):
        clock[0] += (0.01 if sizes else 30) + each * n
        sizes.append(n)

    monkeypatch.setattr(rehearsal, "perf_counter", lambda: clock[0])
    assert rehearsal.seconds_for(count, work, tasks=1) == pytest.approx(count * each, rel=0.05)
    assert sum(sizes) <= max(2, 1.5 / each)


def test_no_work_is_not_rehearsed():
    assert rehearsal.seconds_for(0, pytest.fail, tasks=2) == 0
