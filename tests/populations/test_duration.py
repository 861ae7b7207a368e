"""What `cluster` and `tree` foretell. Every trial takes a set time here."""

from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

from pychem import catalog, inference, phylo, populations
from pychem.core import progress
from pychem.studies import duration, trees
from pychem.studies import populations as groups


class ForetoldError(Exception):
    pass


def sample(n):
    return catalog.read(
        dict(zip(["fe_h", "mg_fe", "ca_fe"], np.random.default_rng(0).normal(0, 0.1, (3, n)), strict=True))
    )


@pytest.fixture
def foretold(monkeypatch):
    def stop(*said):
        raise ForetoldError(*said)

    def ask(study, n, slowness=1, threads=2, **options):
        def timed(work, repeats=3):
            work()
            return slowness * duration.LOOP_SECONDS

        monkeypatch.setattr(duration, "timed", timed)
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        with pytest.raises(ForetoldError) as raised:
            study.run(sample(n), **options)
        return raised.value.args

    monkeypatch.setenv("NUMBA_NUM_THREADS", str(numba.config.NUMBA_NUM_THREADS))  # So that no quota applies.
    monkeypatch.setattr(progress, "is_shown", lambda: True)
    monkeypatch.setattr(progress, "expect", stop)
    for module, name in [(inference, "count_histories"), (populations, "ward"), (phylo, "supported_nj")]:
        monkeypatch.setattr(module, name, lambda *_, **__: pytest.fail("The work began."))
    return ask


@pytest.mark.parametrize("study", [groups, trees])
def test_the_time_follows_the_job_and_the_computer(foretold, study):
    assert foretold(study, 200)[0] < progress.LONG
    seconds, advice = foretold(study, 5000, redraws=10_000)
    assert seconds > progress.LONG
    assert "--redraws" in advice
    assert foretold(study, 5000, redraws=10_000, slowness=3)[0] == pytest.approx(3 * seconds)
    assert seconds < foretold(study, 5000, redraws=10_000, threads=1)[0] < 2 * seconds
    with ThreadPoolExecutor(1) as executor:
        assert "this computer alone" in foretold(study, 200, executor=executor)[1]


def test_the_advice_names_what_takes_the_time(foretold):
    assert "--where" in foretold(trees, 5000, redraws=1)[1]
    assert "--subsample" in foretold(groups, 30_000, redraws=1)[1]
    assert "--assign" in foretold(groups, 200, redraws=1, verdict=False, assign=sample(50_000))[1]
    assert foretold(groups, 200, method="mixture")[0] > foretold(groups, 200)[0]
