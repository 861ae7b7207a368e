"""Long steps announce themselves here. Nothing shows unless a display, such as a command's, listens."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol


class Display(Protocol):
    def start(self, unit: str, title: str, total: int) -> None: ...
    def advance(self, unit: str, count: int) -> None: ...
    def finish(self, unit: str) -> None: ...
    def say(self, sentence: str) -> None: ...


#: A job shorter than this, in seconds, is not worth a warning.
LONG = 30

_displays: list[Display] = []


@contextmanager
def shown_on(display: Display) -> Iterator[None]:
    _displays.append(display)
    try:
        yield
    finally:
        _displays.remove(display)


def is_shown() -> bool:
    return bool(_displays)


@contextmanager
def step(title: str, total: int, unit: str) -> Iterator[None]:
    """A step that is done when the code inside, on any thread, has advanced ``unit`` by ``total``."""
    for display in _displays:
        display.start(unit, title, total)
    yield
    for display in _displays:
        display.finish(unit)


def expect(seconds: float, how_to_shorten: str) -> None:
    """Before a long job, say how long it will take. ``how_to_shorten`` is a sentence that names an option."""
    if seconds > LONG:
        scale, unit = (3600, "hours") if seconds > 7200 else (60, "minutes") if seconds > 100 else (1, "seconds")
        for display in _displays:
            display.say(f"This will take about {float(f'{seconds / scale:.2g}'):,.0f} {unit}. {how_to_shorten}")


def advance(unit: str, count: int = 1) -> None:
    for display in _displays:
        display.advance(unit, count)
