import sys
import threading

from pychem.cli import console
from pychem.core import progress


def test_a_log_has_each_step_and_the_time_left(capsys, monkeypatch):
    now = 0
    monkeypatch.setattr(console.time, "monotonic", lambda: now)
    with console.working(), progress.step("Redrawing", 4000, "trees"):
        for now in (6, 12, 18):  # noqa: B007
            progress.advance("trees", 1000)
    assert capsys.readouterr().err == "Redrawing (4,000 trees)\n  50%, about 12 s left\n"


def test_a_terminal_has_bars_and_no_thread(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    threads = threading.active_count()
    with console.working(), progress.step("Fitting [/Fe]", 2, "stars"):
        progress.advance("stars")
        assert threading.active_count() == threads
    shown = capsys.readouterr().err
    assert "Fitting [/Fe]" in shown and "100%" in shown
