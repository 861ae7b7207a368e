"""What a running command shows on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event
from rich.console import Console
from rich.progress import Progress, TaskID

from pychem.core import progress


class Bars:
    """Bars with the time left on a terminal; in a log, a line for each step and every ten seconds."""

    def __init__(self, bars: Progress) -> None:
        self.bars = bars
        self.tasks: dict[str, TaskID] = {}
        self.logged_at = bars.get_time()

    def start(self, unit: str, title: str, total: int) -> None:
        self.tasks[unit] = self.bars.add_task(title, total=total)
        self._log(f"{title} ({total:,} {unit})")

    def advance(self, unit: str, count: int) -> None:
        if unit not in self.tasks:
            return
        self.bars.advance(self.tasks[unit], count)
        if self.bars.get_time() - self.logged_at > 10:
            task = self.bars.tasks[self.tasks[unit]]
            left = f", about {task.time_remaining:,.0f} s left" if task.time_remaining else ""
            self._log(f"  {task.percentage:.0f}%{left}")

    def finish(self, unit: str) -> None:
        del self.tasks[unit]

    def say(self, sentence: str) -> None:
        self.bars.console.print(sentence)

    def _log(self, line: str) -> None:
        self.logged_at = self.bars.get_time()
        if not self.bars.console.is_terminal:
            self.bars.console.print(line)


class CompileNotice(event.Listener):
    def __init__(self, console: Console) -> None:
        self.console, self.given = console, False

    def on_start(self, _: Any) -> None:
        if not self.given:
            self.given = True
            self.console.print("Compiling for this processor. This happens once, and takes a few seconds.")

    def on_end(self, _: Any) -> None:
        pass


@contextmanager
def working() -> Iterator[None]:
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = Progress.get_default_columns()
    bars = Progress(*columns, console=console, disable=not console.is_terminal, redirect_stdout=False)
    with bars, progress.shown_on(Bars(bars)), event.install_listener("numba:compile", CompileNotice(console)):
        yield
