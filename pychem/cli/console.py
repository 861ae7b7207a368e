"""What a running command shows on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from numba.core import event

from pychem.core import progress


def _say(sentence: str) -> None:
    print(sentence, file=sys.stderr, flush=True)


@dataclass
class _Step:
    total: int
    started_at: float
    done: int = 0


class Log:
    """A line for each step, and one every ten seconds with the time left."""

    say = staticmethod(_say)

    def __init__(self) -> None:
        self.steps: dict[str, _Step] = {}
        self.logged_at = time.monotonic()

    def start(self, unit: str, title: str, total: int) -> None:
        self.logged_at = time.monotonic()
        self.steps[unit] = _Step(total, self.logged_at)
        _say(f"{title} ({total:,} {unit})")

    def advance(self, unit: str, count: int) -> None:
        if not (step := self.steps.get(unit)):
            return
        step.done += count
        if (now := time.monotonic()) - self.logged_at > 10 and 0 < step.done < step.total:
            self.logged_at, share = now, step.done / step.total
            _say(f"  {share:.0%}, about {(now - step.started_at) * (1 / share - 1):,.0f} s left")

    def finish(self, unit: str) -> None:
        del self.steps[unit]


class Bars:
    """A bar for each step, with the time left, for a terminal."""

    say = staticmethod(_say)

    def __init__(self, stack: ExitStack) -> None:
        from rich.console import Console
        from rich.progress import Progress, TaskID

        # No thread refreshes them, since a process with threads cannot safely fork to draw its figures.
        self.bars = stack.enter_context(
            Progress(console=Console(stderr=True, soft_wrap=True), auto_refresh=False, redirect_stdout=False)
        )
        self.tasks: dict[str, TaskID] = {}
        self.shown_at = time.monotonic()

    def start(self, unit: str, title: str, total: int) -> None:
        from rich.markup import escape

        self.tasks[unit] = self.bars.add_task(escape(title), total=total)

    def advance(self, unit: str, count: int) -> None:
        if unit not in self.tasks:
            return
        self.bars.advance(self.tasks[unit], count)
        if (now := time.monotonic()) - self.shown_at > 0.1:
            self.shown_at = now
            self.bars.refresh()

    def finish(self, unit: str) -> None:
        self.bars.update(self.tasks.pop(unit), total=1, completed=1, refresh=True)


class CompileNotice(event.Listener):
    given = False

    def on_start(self, _: Any) -> None:
        if not self.given:
            self.given = True
            _say("Compiling for this processor. This happens once, and takes a few seconds.")

    def on_end(self, _: Any) -> None:
        pass


@contextmanager
def working() -> Iterator[None]:
    with ExitStack() as stack:
        stack.enter_context(progress.shown_on(Bars(stack) if sys.stderr.isatty() else Log()))
        stack.enter_context(event.install_listener("numba:compile", CompileNotice()))
        yield
